//! The person who runs `vetogate ship`, at a terminal.

use std::io::{self, IsTerminal};

use vetogate_requests::Filing;
use vetogate_requests::layout::Block;
use vetogate_ship::publish::{Operator, PublishEvent};
use vetogate_ship::release::told;
use vetogate_sign::{RequestBody, Signer};
use vetogate_text::escape;

use super::site_report::{self, warn_of_hidden_tier};
use crate::deciding::sign_here;
use crate::key::KeyFlag;
use crate::terminal::{BAD, BOLD, GOOD, WARN, confirm, paint};
use crate::view;

const MOST_FAULTS_SHOWN: usize = 10;

pub struct TerminalOperator<'a> {
    pub filing: &'a Filing,
    pub key: &'a KeyFlag,
    /// They sign in an inbox even if their key is here.
    pub prefers_inbox: bool,
}

impl Operator for TerminalOperator<'_> {
    fn tell(&self, event: PublishEvent<'_>) -> io::Result<()> {
        let step = |name, detail| outln!("{} {}", paint(BOLD, name), escape(detail));
        match event {
            PublishEvent::ScriptChanges(changes) => {
                let blocks = changes.iter().map(|it| Block::text(&it.title, &it.text));
                blocks.flat_map(|it| view::lines(&it)).try_for_each(|it| outln!("{}", it.painted()))
            }
            PublishEvent::Building { command } => step("Building", command),
            PublishEvent::UsesApprovedBuild => {
                outln!("This build differs only in its time stamps, so the approved one goes out.")
            }
            PublishEvent::Checking { item, is_site } => {
                step("Checking", item)?;
                if is_site {
                    warn_of_hidden_tier(&self.filing.system, &self.filing.project.policy);
                }
                Ok(())
            }
            PublishEvent::Checked(report) => site_report::print_text(report, false).map_err(as_io),
            PublishEvent::AlreadySigned { item, status } => {
                outln!("{} {}", paint(GOOD, "Signed."), escape(&format!("{item} {}", told(status))))
            }
            PublishEvent::WaitingInInbox { request } => {
                let notice = format!(
                    "Request {request} is in your inbox. Approve it there, and this goes on."
                );
                outln!("{}", paint(WARN, notice))
            }
            PublishEvent::Publishing { command } => step("Publishing", command),
            PublishEvent::Confirming { url } => step("Confirming", url),
            PublishEvent::NotLive(faults) => {
                faults.iter().take(MOST_FAULTS_SHOWN).try_for_each(|it| {
                    outln!("  {} {}", paint(BAD, escape(&it.address)), escape(&it.problem))
                })
            }
        }
    }

    fn accepts_scripts(&self) -> io::Result<bool> {
        confirm("The way this is built or published has changed, as shown. Run it?").map_err(as_io)
    }

    fn signs_here(&self, signers: &[Signer]) -> io::Result<bool> {
        let has_key = self.key.find(&self.filing.system, signers).map_err(as_io)?.is_some();
        Ok(has_key && !self.prefers_inbox && (io::stdin().is_terminal() || self.key.key.is_some()))
    }

    fn sign(&self, shown: &RequestBody) -> io::Result<()> {
        outln!()?;
        sign_here(self.filing, shown, self.key, None).map(drop).map_err(as_io)
    }
}

fn as_io(error: anyhow::Error) -> io::Error {
    io::Error::other(format!("{error:#}"))
}
