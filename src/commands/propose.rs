use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_authority::proposal::{EditAction, Incomplete};
use vetogate_requests::Filing;
use vetogate_requests::proposing::{ProposalFields, read_proposal};
use vetogate_setup::short;
use vetogate_text::escape;

use crate::filing::{self, FilingFlags};
use crate::setup::{current_folder, usage};
use crate::terminal::Exit;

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
    fields: Fields,
    #[command(flatten)]
    filing: FilingFlags,
}

#[derive(clap::Args)]
struct Fields {
    /// Write a proposal for this authority file, given from the project's root, and file it
    #[arg(long, value_name = "PATH", requires = "why")]
    target: Option<String>,
    /// add, change or remove [default: what --was and --becomes imply]
    #[arg(long)]
    action: Option<EditAction>,
    /// The text as it is now. With `--action add`, the text to add after
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    was: Option<String>,
    /// The new text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    becomes: Option<String>,
    /// The reason
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// Where that is known from: a message, a page or a figure
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// Who proposes it [default: the actor]
    #[arg(long, value_name = "NAME", requires = "target")]
    submitted_by: Option<String>,
}

impl Fields {
    fn reason(&self) -> String {
        let source = self.source.as_ref().map(|source| format!("Source: {source}"));
        Vec::from_iter(self.why.clone().into_iter().chain(source)).join("\n\n")
    }

    fn with_actor(self, actor: &str) -> ProposalFields {
        ProposalFields {
            why: self.reason(),
            target: self.target.unwrap_or_default(),
            action: self.action,
            was: self.was,
            becomes: self.becomes,
            submitted_by: self.submitted_by.unwrap_or_else(|| actor.to_owned()),
        }
    }
}

pub fn run(Args { file, run, fields, filing: flags }: Args) -> Result<Exit> {
    let filing = filing::here()?;
    if let Some(command) = run {
        return queue(filing, &command, &fields.reason(), &flags);
    }
    let root = filing.root()?;
    let mut proposal = match &file {
        Some(file) => read_proposal(file)?,
        None => match fields.with_actor(&flags.actor).proposal(filing.system.now()) {
            Ok(proposal) => proposal,
            Err(Incomplete::Malformed(fault)) => {
                return usage(&escape(&format!("{}; see --help for the flags", fault.why)));
            }
            Err(fault) => return usage(&escape(&fault.to_string())),
        },
    };
    let filed = filing.propose(&mut proposal, flags.wait(), filing::say_waiting)?;
    let file = file.map_or_else(|| filing.save_proposal(&proposal), Ok)?;
    let file = short(&file, Some(root), &filing.system);
    if flags.json {
        return filing::report_json(&filed, json!({"file": file, "target": proposal.target}));
    }
    let stands = if filed.is_used_approval() { "has been applied to" } else { "is a proposal for" };
    outln!("{file} {stands} {}.", escape(&proposal.target))?;
    filing::report(&filed, false)
}

fn queue(mut filing: Filing, command: &str, why: &str, flags: &FilingFlags) -> Result<Exit> {
    if command.trim().is_empty() {
        return usage("--run takes a command, in quotes");
    }
    let shown = filing.command_to_run(&current_folder()?, command, &flags.actor, why)?;
    let exit = filing::report(&flags.file(&filing, &shown)?, flags.json)?;
    if !flags.json && exit != Exit::Refused {
        let when = if exit == Exit::Done { "Now" } else { "Once it is approved," };
        outln!("Nothing has run. {when} run exactly that command in this folder.")?;
    }
    Ok(exit)
}
