use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};
use vetogate_queue::Request;
use vetogate_requests::{Reach, Reply};
use vetogate_sign::{Content, Kind};
use vetogate_text::duration;

use crate::deciding::Deciding;
use crate::records::{mine, overturn};
use crate::terminal::Exit;

/// Sign a yes to requests
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deciding: Deciding,
    /// Feedback for the agent, and the record of why; a plan needs one
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Put your own answer in place of one of a plan's; give it once for each
    #[arg(long, value_name = "NUMBER=TEXT", value_parser = overturn)]
    #[arg(conflicts_with_all = ["command", "arguments", "join"])]
    overturn: Vec<(String, String)>,
    /// Sign for files that you changed by hand, exactly as they are now
    #[arg(long, value_name = "PATH", num_args = 1..)]
    #[arg(conflicts_with_all = ["numbers", "overturn", "Terms"])]
    mine: Vec<PathBuf>,
    #[command(flatten)]
    terms: Terms,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Terms {
    /// Run this command in place of the agent's
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,
    /// Run the tool with this JSON object as its whole input
    #[arg(long, value_name = "JSON", value_parser = object)]
    arguments: Option<Map<String, Value>>,
    /// Also allow the same rule and target for the rest of this agent session
    #[arg(long)]
    session: bool,
    /// Also allow the same rule and target for this long: 30m, 2h, 7d
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// Add your signature to the approval that another signer began, on their terms
    #[arg(long, conflicts_with = "reason")]
    join: bool,
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    duration::parse(text).ok_or("give a time such as 30m, 2h or 7d")
}

pub fn run(args: Args) -> Result<Exit> {
    if !args.mine.is_empty() {
        return mine::sign(&args.mine, &args.deciding.key, args.reason.as_deref());
    }
    args.deciding.decide(args.reason.as_deref(), |request| match args.terms.reply(request)? {
        Reply::Approve { reach, .. } if !args.overturn.is_empty() => {
            ensure!(
                request.shown.content.kind() == Kind::Plan,
                "only a plan has answers to overturn"
            );
            Ok(Reply::Approve { reach, arguments: Some(args.overturn.iter().cloned().collect()) })
        }
        reply => Ok(reply),
    })
}

impl Terms {
    fn reply(&self, request: &Request) -> Result<Reply> {
        if self.join {
            let begun = request.pending.last().map(|ruling| Reply::Join(ruling.claim.id));
            return begun.context("no other signer has begun to approve this");
        }
        let arguments = match (&self.command, &request.shown.content) {
            (_, Content::Questions { .. }) => {
                bail!("questions take answers: give them in `vetogate inbox`")
            }
            (None, _) => self.arguments.clone(),
            (Some(command), Content::Call { input: Value::Object(input), .. })
                if input.contains_key("command") =>
            {
                let mut input = input.clone();
                input.insert("command".to_owned(), command.as_str().into());
                Some(input)
            }
            (Some(_), _) => bail!("request {} runs no command; see --arguments", request.number),
        };
        let reach = match (self.session, self.time) {
            (true, _) => Reach::Session,
            (_, Some(time)) => Reach::For(time),
            _ => Reach::Once,
        };
        Ok(Reply::Approve { reach, arguments: arguments.map(Value::Object) })
    }
}
