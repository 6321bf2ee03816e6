use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use vetogate_ship::release::{AtGate, ContentGate, Shipping, told};
use vetogate_sign::{Kind, RequestState};
use vetogate_text::escape_lines;
use vetogate_verify::CodeSubmission;

use crate::filing::{self, FilingFlags};
use crate::records;
use crate::setup::usage;
use crate::terminal::{Exit, GOOD, paint, print_json};

/// Put work before a person at a gate, or read what they decided
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder; at the code gate, a commit or a range
    path: Option<PathBuf>,
    /// Which gate it goes through
    #[arg(long)]
    gate: Gate,
    #[command(flatten)]
    filing: FilingFlags,
    /// At the code gate: what the branch will be merged into, by default the main branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// At the code gate: what the reviewer should know about the change
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Gate {
    /// The words, before anything is produced from them
    Text,
    /// Every byte, as it will be published
    Final,
    /// A finished change to code
    Code,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.gate {
        Gate::Code => submit_code(&args),
        Gate::Text => submit_content(&args, ContentGate::Text),
        Gate::Final => submit_content(&args, ContentGate::Final),
    }
}

fn submit_code(args: &Args) -> Result<Exit> {
    let filing = filing::here()?;
    let revisions =
        args.path.as_deref().map_or(Some(""), Path::to_str).context("this is no revision")?;
    let submission =
        CodeSubmission { revisions, base: args.base.as_deref(), reason: args.reason.as_deref() };
    let Some(diff) = submission.unsigned_diff(&filing.system, &filing.project, filing.root()?)?
    else {
        match args.filing.json {
            true => print_json(&json!({ "version": 1, "state": "approved" }))?,
            false => outln!("{}", paint(GOOD, "This diff is signed."))?,
        }
        return Ok(Exit::Done);
    };
    let shown = filing.document(Kind::Code, &args.filing.actor, &diff.consequence, diff.sections);
    records::file_and_report(&filing, &filing.for_zone(shown)?, &args.filing)
}

fn submit_content(Args { path, filing: flags, .. }: &Args, gate: ContentGate) -> Result<Exit> {
    let Some(path) = path else { return usage("name the file or folder to submit") };
    let filing = filing::here()?;
    let submitted = Shipping(&filing).submit_at(gate, path, &flags.actor, flags.wait())?;
    let AtGate { item, status, review } = &submitted;
    let printed = if flags.json {
        print_json(&json!({
            "version": 1,
            "item": item,
            "gate": if gate == ContentGate::Text { "text" } else { "final" },
            "request": status.number,
            "state": status.state,
            "reason": status.reason(),
            "signers": Vec::from_iter(status.decided.iter().flat_map(|it| &it.signers)),
            "review": review,
        }))
    } else {
        report(&submitted, gate, &Shipping(&filing).as_typed(item))
    };
    let exit = filing::exit_for(status.state);
    if exit == Exit::Done { printed.map(|()| exit) } else { Ok(exit) }
}

fn report(AtGate { item, status, review }: &AtGate, gate: ContentGate, typed: &str) -> Result<()> {
    if let Some(review) = review.as_ref().filter(|review| !review.passes()) {
        outln!("{}", escape_lines(review.to_string().trim_end()))?;
    }
    let next = match (status.state, gate) {
        (RequestState::Waiting, _) => {
            "Run this command again to hear the answer; `--wait 10m` waits for it.".to_owned()
        }
        (RequestState::Approved, ContentGate::Text) => format!(
            "If it is finished, leave it: a person publishes it with `vetogate ship`. If there is \
             more to make, run `vetogate produce {typed} -- COMMAND`, then \
             `vetogate submit {typed} --gate final`. Changing the text reopens this gate."
        ),
        (RequestState::Approved, _) => {
            "Leave it as it is. A person publishes it with `vetogate ship`.".to_owned()
        }
        (RequestState::SentBack | RequestState::Expired | RequestState::Revoked, _) => {
            "Change it, and submit it again.".to_owned()
        }
        (RequestState::Killed, _) => "Do no more work on it.".to_owned(),
    };
    let what = if gate == ContentGate::Text { "The text of" } else { "The final version of" };
    Ok(outln!("{}", escape_lines(&format!("{what} {item} {}\n{next}", told(status))))?)
}
