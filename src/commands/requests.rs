use std::collections::BTreeMap;

use anyhow::Result;
use vetogate_authority::DecisionStatus;
use vetogate_queue::{Request, Search};
use vetogate_requests::{Requests, withheld};
use vetogate_ship::release::statuses;
use vetogate_sys::System;
use vetogate_text::escape;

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
    let requests = Requests::new(&System::from_env()?);
    let listing = match args.history.clone() {
        Some(words) => requests.queue()?.history(&Search { words, ..Search::default() })?,
        None => requests.queue()?.waiting(None)?,
    };
    for number in &listing.unreadable {
        anstream::eprintln!("Request {number} is damaged: `vetogate show {number}` says how.");
    }
    let listed = listing.requests.iter().zip(statuses(&requests, &listing.requests));
    let listed: Vec<_> = listed
        .map(|(it, status)| view::RequestWithStatus { request: withheld(it), status })
        .collect();
    if args.json {
        print_json(&listed)?;
    } else if listing.requests.is_empty() {
        outln!("{}", if args.history.is_some() { "No requests." } else { "Nothing is waiting." })?;
    } else {
        list(&requests, &listed)?;
    }
    Ok(Exit::Done)
}

fn list(requests: &Requests, listed: &[view::RequestWithStatus]) -> Result<()> {
    let mut threads: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for request in listed {
        let shown = &request.request.shown;
        let sessions = threads.entry(&shown.project).or_default();
        sessions.entry((&shown.session, &shown.actor)).or_default().push(request);
    }
    for (project, sessions) in threads {
        let title = requests.title(project);
        for ((session, actor), listed) in sessions {
            let session = session.as_ref().map(|id| format!(", session {id}")).unwrap_or_default();
            outln!("{}", paint(BOLD, escape(&format!("{title}: {actor}{session}"))))?;
            for view::RequestWithStatus { request, status } in listed {
                let number = paint(WARN, format_args!("{:>4}", request.number));
                let about = paint(
                    DIM,
                    format_args!("({}, {})", in_words(request, *status), view::age(request.filed)),
                );
                outln!("{number}  {} {about}", escape(&request.shown.consequence))?;
            }
        }
    }
    Ok(())
}

fn in_words(request: &Request, status: DecisionStatus) -> String {
    match (request.awaited, request.pending.is_empty()) {
        (_, false) => "needs another signer".to_owned(),
        (true, _) => "the agent is waiting".to_owned(),
        _ if status.adds_to(request.state) => format!("{}, {status}", request.state),
        _ => request.state.to_string(),
    }
}
