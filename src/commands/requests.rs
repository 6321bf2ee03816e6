use std::collections::BTreeMap;

use anyhow::Result;
use vetogate_queue::{Request, Search};
use vetogate_requests::{Desk, block_on};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::shipping::disclosure::withheld;
use crate::terminal::{BOLD, DIM, Exit, WARN, paint, print_json};
use crate::view;

/// List the requests that wait for a person, by agent session
#[derive(clap::Args)]
pub struct Args {
    /// The last 50 in any state instead, newest first, that hold these words
    #[arg(long, value_name = "WORDS", num_args = 0..=1, default_missing_value = "")]
    history: Option<String>,
    /// Print JSON: an array of requests
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let desk = block_on(Desk::open(&System::from_env()?))?;
    let listing = match args.history.clone() {
        Some(words) => block_on(desk.queue().history(&Search { words, ..Search::default() }))?,
        None => block_on(desk.queue().waiting(None))?,
    };
    for number in &listing.unreadable {
        anstream::eprintln!("Request {number} is damaged: `vetogate show {number}` says how.");
    }
    if args.json {
        print_json(&listing.requests.iter().map(withheld).collect::<Vec<_>>())?;
    } else if listing.requests.is_empty() {
        outln!("{}", if args.history.is_some() { "No requests." } else { "Nothing is waiting." })?;
    } else {
        list(&desk, &listing.requests)?;
    }
    Ok(Exit::Done)
}

fn list(desk: &Desk, requests: &[Request]) -> Result<()> {
    let mut threads: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for request in requests {
        let shown = &request.shown;
        let sessions = threads.entry(&shown.project).or_default();
        sessions.entry((&shown.session, &shown.actor)).or_default().push(request);
    }
    for (project, sessions) in threads {
        let title =
            block_on(async { vetogate_requests::Result::<_>::Ok(desk.title(project).await) })?;
        for ((session, actor), requests) in sessions {
            let session = session.as_ref().map(|id| format!(", session {id}")).unwrap_or_default();
            outln!("{}", paint(BOLD, escape(&format!("{title}: {actor}{session}"))))?;
            for request in requests {
                let number = paint(WARN, format_args!("{:>4}", request.number));
                let about = paint(
                    DIM,
                    format_args!("({}, {})", standing(request), view::age(request.filed)),
                );
                outln!("{number}  {} {about}", escape(&request.shown.consequence))?;
            }
        }
    }
    Ok(())
}

fn standing(request: &Request) -> String {
    match (request.awaited, request.pending.is_empty()) {
        (_, false) => "needs another signer".to_owned(),
        (true, _) => "the agent is waiting".to_owned(),
        _ => serde_json::json!(request.state).as_str().unwrap_or_default().replace('-', " "),
    }
}
