//! Putting a document before a person, and telling its asker what came of it.

mod filed;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use vetogate_authority::{Checkpoint, Grants, Log, LogEntry, LogStatus, ProjectPolicy, project_at};
use vetogate_queue::State;
use vetogate_requests::remote::wire::Standing;
use vetogate_requests::{Desk, Reply, block_on};
use vetogate_sign::{Approval, Content, Kind, Outcome, RequestBody, Section, Verified};
use vetogate_sys::{System, Version, files};

pub use self::filed::Filed;
use crate::deciding::Deciding;
use crate::key::KeyFlag;
use crate::relayed::Relay;
use crate::setup::current_folder;

#[derive(clap::Args)]
pub struct FilingFlags {
    /// How long to wait for the decision before exiting with 3, such as 30s or 10m
    #[arg(long, value_name = "TIME", default_value = "0s")]
    pub wait: SignedDuration,
    /// Who asks, as the person will see it
    #[arg(long, value_name = "NAME", default_value = "an agent")]
    pub actor: String,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl FilingFlags {
    pub fn wait(&self) -> Duration {
        self.wait.try_into().unwrap_or_default()
    }
}

pub fn section(title: &str, text: impl Into<String>) -> Section {
    Section { title: title.to_owned(), text: text.into() }
}

/// The project that requests are filed for.
pub struct Filing {
    pub system: System,
    pub project: ProjectPolicy,
}

/// Which request a document became. It only locates: a decision counts once it is verified.
#[derive(Serialize, Deserialize)]
struct Note {
    version: Version,
    number: u64,
    is_told: bool,
}

impl Filing {
    pub fn here() -> Result<Self> {
        let system = System::from_env()?;
        let project = project_at(&system, &current_folder()?)?;
        let project =
            project.context("no accepted policy holds this folder: run `vetogate init`")?;
        Ok(Self { system, project })
    }

    pub fn root(&self) -> Result<&Path> {
        self.project.root.as_deref().context("this folder is in no project: run `vetogate init`")
    }

    pub fn document(
        &self,
        kind: Kind,
        actor: &str,
        consequence: &str,
        sections: Vec<Section>,
    ) -> RequestBody {
        let content = Content::Document { kind, sections };
        let person = self.project.person(&self.system);
        RequestBody { person, ..RequestBody::new(&self.project.name, actor, consequence, content) }
    }

    /// Files `shown` and waits. Filed again, it is the same request for as long as that waits, has
    /// an outcome that its asker has not heard, or has an approval that can still be used.
    pub fn file(&self, shown: &RequestBody, wait: Duration) -> Result<Filed> {
        self.ensure_signer(shown.content.kind())?;
        if let Some(filed) = self.earlier(shown)? {
            return Ok(filed);
        }
        let mut number = 0;
        attend(&self.system, shown, Duration::ZERO, |filed| number = filed)?;
        // The desk leaves calls for the hook to log, and the hook did not see this one.
        let is_new = self.note(shown).is_none_or(|note| note.number != number);
        if is_new && shown.content.kind() == Kind::Call {
            Log::new(&self.system).append(&LogEntry {
                actor: shown.actor.clone(),
                project: self.project.root.clone(),
                request: Some(number),
                ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, LogStatus::Waiting)
            })?;
        }
        self.noted(shown, Filed { number, state: State::Waiting, decided: None })?;
        if !wait.is_zero() {
            writeln!(io::stderr(), "Request {number} waits for a person.")?;
        }
        self.noted(shown, self.outcome(number, shown, wait)?)
    }

    /// Files `shown` on this machine, and has the person at the terminal approve it.
    pub fn sign(&self, shown: &RequestBody, key: &KeyFlag, reason: Option<&str>) -> Result<Filed> {
        self.ensure_signer(shown.content.kind())?;
        let desk = block_on(Desk::open(&self.system))?;
        let number = block_on(desk.file(shown))?.number;
        let deciding = Deciding { numbers: vec![number], key: KeyFlag { key: key.key.clone() } };
        deciding.decide(reason, |_| Ok(Reply::APPROVE))?;
        self.verified(block_on(desk.queue().get(number))?.into(), shown)
    }

    pub fn ensure_signer(&self, kind: Kind) -> Result<()> {
        ensure!(
            self.project.trust().signers.iter().any(|signer| signer.may_sign(kind)),
            "nobody could sign this {kind}: a person has to run `vetogate signer add` first"
        );
        Ok(())
    }

    /// The request that `shown` last became, and whether it has been decided since it was last heard of.
    pub fn hear(&self, shown: &RequestBody) -> Option<(Filed, bool)> {
        let note = self.note(shown)?;
        // The queue may have been replaced since, and then the number is another request's.
        let filed = self.outcome(note.number, shown, Duration::ZERO).ok()?;
        let is_news = filed.decided.is_some() && !note.is_told;
        Some((self.noted(shown, filed).ok()?, is_news))
    }

    fn note(&self, shown: &RequestBody) -> Option<Note> {
        files::load_json(&self.note_file(shown)).ok()?
    }

    /// The decision on the same document, if it still bears on filing it.
    fn earlier(&self, shown: &RequestBody) -> Result<Option<Filed>> {
        let Some((filed, is_news)) = self.hear(shown) else { return Ok(None) };
        let Some((verified, _)) = &filed.decided else { return Ok(None) };
        let decision = verified.decision();
        let stands = match &decision.outcome {
            Outcome::Approved(Approval::Grant(grant)) if grant.expires <= self.system.now() => {
                false
            }
            // The hook may have spent a call's approval before its asker heard of it.
            Outcome::Approved(_) if !is_news || decision.kind == Kind::Call => {
                let grants = Grants::new(&self.system);
                !grants.held(&self.project.trust(), |it, _| it.id == decision.id)?.is_empty()
            }
            _ => is_news,
        };
        Ok(stands.then_some(filed))
    }

    fn outcome(&self, number: u64, shown: &RequestBody, wait: Duration) -> Result<Filed> {
        let standing = match Relay::of(&self.system, &shown.project)? {
            Some(relay) => {
                relay.remote.wait(number, wait)?;
                relay.catch_up(shown)?;
                relay.remote.look(number)?
            }
            None => {
                let desk = block_on(Desk::open(&self.system))?;
                block_on(desk.queue().wait(number, wait))?.into()
            }
        };
        self.verified(standing, shown)
    }

    fn verified(&self, standing: Standing, shown: &RequestBody) -> Result<Filed> {
        let Standing { number, state, proof } = standing;
        let Some(proof) = proof else {
            let state = if state == State::Expired { state } else { State::Waiting };
            return Ok(Filed { number, state, decided: None });
        };
        let verified = vetogate_requests::take_in(&self.system, &self.project, shown, &proof)?;
        let state = match verified.decision().outcome {
            Outcome::Approved(_) => State::Approved,
            Outcome::SentBack => State::SentBack,
            Outcome::Killed { .. } => State::Killed,
            Outcome::Revoked(_) => State::Revoked,
        };
        Ok(Filed { number, state, decided: Some((verified, proof)) })
    }

    fn noted(&self, shown: &RequestBody, filed: Filed) -> Result<Filed> {
        let note =
            Note { version: Version, number: filed.number, is_told: filed.decided.is_some() };
        files::store_json(&self.note_file(shown), &note)?;
        Ok(filed)
    }

    fn note_file(&self, shown: &RequestBody) -> PathBuf {
        self.system.state.filed().join(format!("{}.json", shown.digest()))
    }
}

/// Files a request, tells `filed` its number, and waits. A decision comes back verified against
/// the accepted policy, and in force.
pub fn attend(
    system: &System,
    shown: &RequestBody,
    wait: Duration,
    filed: impl FnOnce(u64),
) -> Result<Option<Verified>> {
    if let Some(relay) = Relay::of(system, &shown.project)? {
        return relay.attend(shown, wait, filed);
    }
    let desk = block_on(Desk::open(system))?;
    let number = block_on(desk.file(shown))?.number;
    filed(number);
    if wait.is_zero() {
        return Ok(None);
    }
    let mut request = block_on(desk.queue().wait(number, wait))?;
    // The row could have been rewritten meanwhile.
    request.shown = shown.clone();
    Ok(block_on(desk.settle(&request))?)
}
