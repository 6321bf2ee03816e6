//! What the commands about content share: naming an item, asking about it, and the log.

mod checking;
mod choice;
pub mod disclosure;
mod programs;
mod release;
mod signature;
pub mod site_report;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus};
use vetogate_queue::State;
use vetogate_requests::remote::RemoteError;
use vetogate_requests::remote::wire::Standing;
use vetogate_requests::{Desk, block_on, take_in};
use vetogate_ship::release::{Answer, Decisions, Frozen, Heard, Item, Ruling, Submission};
use vetogate_ship::review::Review;
use vetogate_sign::RequestBody;
use vetogate_sys::files;

use crate::filing::{Filing, attend};
use crate::relayed::Relay;
use crate::setup::current_folder;
pub use checking::{check_site, review_item, warn_of_hidden_tier};
pub use choice::Choice;
pub use programs::{PUBLISH_LOCK, SEND_LOCK, is_on};
pub use release::{Ending, Options, Release};

impl Filing {
    /// The record of the file or folder at a path that was typed.
    pub fn item_at(&self, path: &Path) -> Result<Item> {
        let whole = files::resolved(&current_folder()?.join(path));
        let name = whole.strip_prefix(self.root()?).ok().and_then(Path::to_str);
        let name = name.with_context(|| format!("{} is not in this project", path.display()))?;
        ensure!(!name.is_empty(), "name one piece of work, and not the whole project");
        self.item(name)
    }

    pub fn item(&self, name: &str) -> Result<Item> {
        Ok(Item::open(&self.system, &self.project.name, name)?)
    }

    pub fn items(&self) -> Result<Vec<Item>> {
        Ok(Item::all(&self.system, &self.project.name)?)
    }

    /// Asks the queue, here or on the team's server, about every request of these items.
    pub fn decisions<'a>(
        &self,
        items: impl IntoIterator<Item = &'a Item> + Clone,
    ) -> Result<Decisions> {
        let relay = Relay::of(&self.system, &self.project.name)?;
        let desk = block_on(Desk::open(&self.system))?;
        let mut heard = HashMap::new();
        for submission in items.clone().into_iter().flat_map(|item| &item.submissions) {
            let Submission { number, shown, .. } = submission;
            let local = block_on(desk.queue().get(*number)).ok().filter(|it| it.shown == *shown);
            let standing = match (local, &relay) {
                (Some(request), _) => Some(request.into()),
                (None, Some(relay)) => self.fetch(relay, submission)?,
                (None, None) => None,
            };
            heard.extend(match standing {
                Some(Standing { proof: Some(proof), .. }) => Some((*number, Heard::Decided(proof))),
                Some(Standing { state: State::Waiting, .. }) => Some((*number, Heard::Waiting)),
                _ => None,
            });
        }
        Ok(Decisions::gather(&self.system, &self.project, items, heard)?)
    }

    /// A server that cannot be reached may know of a revocation, so that is an error.
    fn fetch(&self, relay: &Relay<'_>, submission: &Submission) -> Result<Option<Standing>> {
        let standing = match relay.remote.look(submission.number) {
            Err(RemoteError::Refused(_)) => return Ok(None),
            other => other?,
        };
        let is_forged = standing.proof.as_ref().is_some_and(|proof| {
            take_in(&self.system, &self.project, &submission.shown, proof).is_err()
        });
        Ok((!is_forged).then_some(standing))
    }

    /// Puts the frozen item in the inbox, and returns the request's number.
    pub fn submit(&self, item: &mut Item, frozen: &mut Frozen, shown: &RequestBody) -> Result<u64> {
        self.ensure_signer(shown.content.kind())?;
        item.submit(frozen, shown, || {
            let mut number = 0;
            attend(&self.system, shown, Duration::ZERO, |filed| number = filed)?;
            anyhow::Ok(number)
        })
    }

    pub fn wait_for(&self, number: u64, timeout: Duration) -> Result<()> {
        match Relay::of(&self.system, &self.project.name)? {
            Some(relay) => drop(relay.remote.wait(number, timeout)?),
            None => {
                let desk = block_on(Desk::open(&self.system))?;
                let request = block_on(desk.queue().wait(number, timeout))?;
                // Whoever decided may not have put the approval in force yet.
                block_on(desk.settle(&request))?;
            }
        }
        Ok(())
    }

    /// Reviews the frozen bytes. Text that must never appear is refused, and logged.
    pub fn review(&self, item: &Item, frozen: &Frozen, actor: &str) -> Result<Review> {
        let root = self.root()?;
        let review =
            review_item(&self.project.policy, root, &root.join(&item.name), &frozen.path())?;
        if review.is_refused() {
            let reason = "it holds text that must never appear";
            self.log(self.entry(&item.name, actor, LogStatus::Denied, reason))?;
            bail!("{} is refused: {reason}.\n{review}", item.name);
        }
        Ok(review)
    }

    pub fn entry(&self, item: &str, actor: &str, to: LogStatus, reason: &str) -> LogEntry {
        LogEntry {
            actor: actor.to_owned(),
            reason: reason.to_owned(),
            project: self.project.root.clone(),
            ..LogEntry::new(Checkpoint::Ship, item, to)
        }
    }

    pub fn log(&self, entry: LogEntry) -> Result<()> {
        Log::new(&self.system).append(&entry)?;
        Ok(())
    }

    /// Uses up an approval. False if someone else was first.
    pub fn spend(&self, item: &Item, ruling: &Ruling<'_>, reason: &str) -> Result<bool> {
        let Some(held) = ruling.held else { return Ok(false) };
        let entry = LogEntry {
            from: LogStatus::Approved,
            request: Some(ruling.submission.number),
            decision: Some(held.verified.decision().id),
            ..self.entry(&item.name, &vetogate_authority::person(), LogStatus::Used, reason)
        };
        Ok(vetogate_authority::Grants::new(&self.system).spend(held, &entry)?)
    }
}

/// What became of a request, as the rest of a sentence that starts with the item.
pub fn told(ruling: &Ruling<'_>) -> String {
    let number = ruling.submission.number;
    let by = ruling.verified.as_ref().map(|it| it.names()).unwrap_or_default();
    let reason = ruling.reason().map(|it| format!(" They said: {it}")).unwrap_or_default();
    match ruling.answer {
        Answer::Waiting => format!("waits for a person, as request {number}."),
        Answer::Approved => format!("is approved by {by} (request {number}).{reason}"),
        Answer::SentBack => format!("was sent back by {by} (request {number}).{reason}"),
        Answer::Killed => format!(
            "was killed by {by} (request {number}), and stays so until a person runs \
             `vetogate revoke {number}`.{reason}"
        ),
    }
}

/// A path from the project's root, ready to be pasted into a command in the current folder.
pub fn as_typed(root: &Path, name: &str) -> String {
    let whole = root.join(name);
    let here = current_folder().unwrap_or_default();
    let path = whole.strip_prefix(here).ok().filter(|it| *it != Path::new("")).unwrap_or(&whole);
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| name.to_owned(), |quoted| quoted.into_owned())
}
