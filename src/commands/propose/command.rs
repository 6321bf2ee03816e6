//! `propose --run`: asking now about a command, so that the agent can go on with other work.

use anyhow::Result;
use vetogate_gate::queued::{note_queued, request_to_run};
use vetogate_hosts::Host;
use vetogate_requests::Filing;
use vetogate_sign::RequestState;

use crate::filing::{self, FilingFlags};
use crate::setup::{current_folder, usage};
use crate::terminal::Exit;

pub fn queue(mut filing: Filing, command: &str, why: &str, flags: &FilingFlags) -> Result<Exit> {
    if command.trim().is_empty() {
        return usage("--run takes a command, in quotes");
    }
    // An approval is for one tool's call, so it has to name the tool that will run the command.
    let tool = Host::running_this().unwrap_or_default().protocol().tools.shell;
    let folder = current_folder()?;
    let mut shown = request_to_run(&filing.system, &mut filing.project, tool, &folder, command)?;
    shown.actor.clone_from(&flags.actor);
    if !why.is_empty() {
        let why = Vec::from_iter(why.split_whitespace()).join(" ");
        shown.consequence += &format!(". The asker's reason: {why}");
    }
    note_queued(&filing.system, &shown)?;
    let filed = flags.file(&filing, &shown)?;
    let exit = filing::report(&filed, flags.json)?;
    if !flags.json && exit != Exit::Refused {
        let when =
            if filed.state == RequestState::Approved { "Now" } else { "Once it is approved," };
        outln!("Nothing has run. {when} run exactly that command in this folder.")?;
    }
    Ok(exit)
}
