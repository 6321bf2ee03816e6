//! Making a signed proposal's edit, exactly once.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use vetogate_authority::proposal::Proposal;
use vetogate_authority::{Authority, Checkpoint, LogEntry, LogStatus, ProjectPolicy};
use vetogate_sign::{RequestBody, Verified};
use vetogate_sys::{Digest, FileError, Lock, System, Version, files};

use super::target::ProposalTarget;
use super::{ProposalError, Trial, Unfit, origin};

/// Stored before the target is written, so that a crash in between does not apply the edit twice.
#[derive(Serialize, Deserialize)]
struct WriteIntent {
    version: Version,
    before: Option<Digest>,
    after: Option<Digest>,
}

/// Uses up the approval, and logs what became of it. Doing it again changes nothing.
pub fn apply(
    system: &System,
    project: &ProjectPolicy,
    authority: &Authority,
    shown: &RequestBody,
    verified: &Verified,
) -> Result<(), ProposalError> {
    let name = Proposal::of(shown).ok_or(ProposalError::NoProposal)?.target;
    let root = &origin(system, project, shown)?;
    let decision = verified.decision();
    let _lock = Lock::take(&system.state.proposals().join("lock"))?;
    let note = system.state.proposals().join(format!("applying-{}.json", decision.id));
    if authority.was_applied(decision.id)? {
        return Ok(files::remove(&note)?);
    }
    let approval = authority.proposal_approval(decision.id, shown)?;
    // An edit that was made before a crash is logged even if its approval has expired since.
    let outcome = match (interrupted(system, root, &name, files::load_if_sound(&note)?), &approval)
    {
        (Some(intent), _) => Ok(intent),
        (None, None) => return Err(Unfit::Lapsed.for_target(&name)),
        (None, Some(_)) => {
            Trial::of_request(system, project, root, shown).and_then(|it| write(it, &note))
        }
    };
    let (to, reason) = match &outcome {
        Ok(WriteIntent { before, after, .. }) => {
            let [before, after] = [before, after].map(|it| it.map(|digest| digest.to_string()));
            let [before, after] = [before, after].map(|it| it.unwrap_or("no file".into()));
            (LogStatus::Used, format!("Applied. SHA-256 before: {before}, after: {after}"))
        }
        Err(refusal @ ProposalError::Refused { .. }) => (LogStatus::Denied, refusal.to_string()),
        // After an I/O error the approval is kept, so that a later run can apply it.
        Err(_) => return outcome.map(drop),
    };
    let entry = LogEntry {
        from: LogStatus::Approved,
        reason,
        actor: verified.names(),
        project: Some(root.to_owned()),
        request: decision.request,
        decision: Some(decision.id),
        ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, to)
    };
    authority.close_proposal(decision.id, outcome.is_ok(), &entry)?;
    files::remove(&note)?;
    outcome.map(drop)
}

/// The edit that an earlier process made, if it died before logging it.
fn interrupted(
    system: &System,
    root: &Path,
    name: &str,
    noted: Option<WriteIntent>,
) -> Option<WriteIntent> {
    let intent = noted?;
    let now = ProposalTarget::open(system, root, name).ok()?.text.map(Digest::of);
    (now == intent.after).then_some(intent)
}

fn write(Trial { target, after, .. }: Trial, note: &Path) -> Result<WriteIntent, ProposalError> {
    let digest = |text: &Option<String>| text.as_ref().map(Digest::of);
    let intent =
        WriteIntent { version: Version, before: digest(&target.text), after: digest(&after) };
    files::store_json(note, &intent)?;
    let written = match &after {
        Some(text) => files::rewrite(&target.path, text, None),
        None => fs::remove_file(&target.path),
    };
    written.map_err(FileError::on("write", &target.path))?;
    Ok(intent)
}
