mod command;
mod drafting;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vetogate_authority::RequestStatus;
use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::proposal::{Proposal, says_the_same};
use vetogate_requests::Filing;
use vetogate_requests::proposals::{self, name_in_project};
use vetogate_setup::short;
use vetogate_sign::{RequestBody, RequestState};
use vetogate_sys::{Digest, Version, files};
use vetogate_text::escape;
use vetogate_text::markdown::Markdown;

use crate::filing::{self, FilingFlags};
use crate::terminal::{Exit, print_json};

/// Propose a change to an authority file, or a command to run later, for a person to sign
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
#[command(group = clap::ArgGroup::new("subject").required(true).args(["file", "target", "run"]))]
#[command(
    after_help = "A proposal is Markdown with target, action (add, change or remove), submitted-by and date in its front matter, and the sections Was, Becomes and Why. Why names its source."
)]
pub struct Args {
    /// The proposal to file
    #[arg(conflicts_with_all = ["action", "was", "becomes", "why", "source"])]
    file: Option<PathBuf>,
    /// Ask now for one run of this command, which you make once it is approved
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["action", "was", "becomes"])]
    run: Option<String>,
    #[command(flatten)]
    draft: drafting::Flags,
    #[command(flatten)]
    filing: FilingFlags,
}

/// The request that a proposal became. It cannot be worked out again once the target has changed.
#[derive(Serialize, Deserialize)]
struct Note {
    version: Version,
    shown: RequestBody,
}

pub fn run(Args { file, run, draft, filing: flags }: Args) -> Result<Exit> {
    let filing = filing::here()?;
    if let Some(command) = run {
        return command::queue(filing, &command, &draft.reason(), &flags);
    }
    let root = filing.root()?;
    let mut proposal = match &file {
        Some(file) => read(file)?,
        None => match draft.proposal(&flags.actor) {
            Ok(proposal) => proposal,
            Err(fault) => return crate::setup::usage(&escape(&fault.to_string())),
        },
    };
    proposal.target = name_in_project(root, &proposal.target)?;
    let filed = file_once(&filing, &proposal, &flags)?;
    let file = file.map_or_else(|| drafting::save(root, &proposal), Ok)?;
    let file = short(&file, Some(root), &filing.system);
    if flags.json {
        let mut report = filing::json_of(&filed);
        let more = [("file", file), ("target", proposal.target)];
        let more = more.map(|(key, value)| (key.to_owned(), value.into()));
        report.as_object_mut().context("the report is no object")?.extend(more);
        print_json(&report)?;
        return Ok(filing::exit_for(filed.state));
    }
    let stands = if filed.state == RequestState::Approved {
        "has been applied to"
    } else {
        "is a proposal for"
    };
    outln!("{file} {stands} {}.", escape(&proposal.target))?;
    filing::report(&filed, false)
}

fn read(file: &Path) -> Result<Proposal> {
    let page = files::parse_text(file, Markdown::MOST_BYTES, Markdown::parse)?;
    Proposal::read(&page).with_context(|| format!("{} is not a whole proposal", file.display()))
}

/// Files the proposal, unless its asker has yet to hear what became of it.
fn file_once(filing: &Filing, proposal: &Proposal, flags: &FilingFlags) -> Result<RequestStatus> {
    let (Filing { system, project, .. }, root) = (filing, filing.root()?);
    let Proposal { target, edit, why, .. } = proposal;
    let key = serde_json::json!([root, target, edit.was, edit.becomes, why]);
    let note = system.state.proposals().join(format!("{}.json", Digest::of(key.to_string())));
    let earlier = files::load_json::<Note>(&note).ok().flatten().map(|note| note.shown);
    // Hearing an approval applies it, so the target is read afterwards.
    let heard = earlier.as_ref().and_then(|shown| filing.hear(shown));
    let shown = match (heard, proposals::request(system, project, root, proposal)) {
        (Some((filed, _)), Err(_)) if filed.state == RequestState::Approved => return Ok(filed),
        (Some((filed, true)), _) if filed.state != RequestState::Approved => return Ok(filed),
        (Some((filed, _)), Ok(fresh)) if filed.state == RequestState::Waiting => {
            earlier.filter(|earlier| says_the_same(earlier, &fresh)).unwrap_or(fresh)
        }
        (_, fresh) => fresh?,
    };
    files::store_json(&note, &Note { version: Version, shown: shown.clone() })?;
    RecordOrigin::note(system, &shown, root)?;
    flags.file(filing, &shown)
}
