//! Acting on what a person has signed. This is the only place that answers `allow`.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;
use vetogate_authority::{Grants, Held, LogEntry, LogStatus, ProjectPolicy};
use vetogate_hosts::{Answer, ToolUse};
use vetogate_sign::{Approval, Cover, Decision, Grant, Outcome, RequestBody, Scope, Verified};
use vetogate_sys::Digest;
use vetogate_text::escape_lines;

use super::HookError;
use super::judged::JudgedCall;
use crate::backup::AtRisk;
use crate::message::{safe_line, stop_message};

impl JudgedCall<'_> {
    /// The answer that a standing decision gives to this call. A no comes before any yes.
    pub(super) fn act_on_decisions(
        &self,
        deciders: &ProjectPolicy,
        shown: &RequestBody,
    ) -> Result<Option<Answer>, HookError> {
        let grants = Grants::new(self.hook.system);
        let content = shown.content.digest();
        let mut held = grants
            .held(&deciders.trust(), |claim, about| may_bear(claim, about, shown, content))?;
        if let Some(kill) = held.iter().find(|it| self.is_killed_by(&it.verified, shown)) {
            return Ok(Some(self.killed(&kill.verified)));
        }
        // An approval of this very call comes before a scope, since it may change the arguments.
        held.sort_by_key(|it| (it.verified.decision().outcome.is_approval(), it.about != content));
        let objectors = self.objectors()?;
        for held in &held {
            let verified = &held.verified;
            let answer = match verified.grant_for(shown, self.hook.system.now()) {
                Ok(grant) if objectors.iter().all(|it| it.lists_signers_of(verified, deciders)) => {
                    self.spend(&grants, held, grant, deciders, held.about == content)?
                }
                _ if verified.decision().outcome == Outcome::SentBack => {
                    self.sent_back(&grants, held)?
                }
                _ => None,
            };
            if answer.is_some() {
                return Ok(answer);
            }
        }
        Ok(None)
    }

    fn decided(
        &self,
        verified: &Verified,
        from: LogStatus,
        to: LogStatus,
        reason: &str,
    ) -> LogEntry {
        let Decision { id, request, .. } = *verified.decision();
        let reason = reason.to_owned();
        LogEntry { from, reason, request, decision: Some(id), ..self.entry(to) }.masked()
    }

    pub(super) fn standing_kill(
        &self,
        deciders: &ProjectPolicy,
        shown: &RequestBody,
    ) -> Result<Option<Verified>, HookError> {
        let is_kill = |claim: &Decision, _| matches!(claim.outcome, Outcome::Killed { .. });
        let held = Grants::new(self.hook.system).held(&deciders.trust(), is_kill)?;
        Ok(held.into_iter().map(|it| it.verified).find(|it| self.is_killed_by(it, shown)))
    }

    /// Rules of one family, such as `git.push` and `git.force-push`, are about the same effect.
    fn is_killed_by(&self, verified: &Verified, shown: &RequestBody) -> bool {
        let Outcome::Killed { scopes, session } = &verified.decision().outcome else {
            return false;
        };
        fn aim(scope: &Scope) -> (Option<&str>, &str) {
            (scope.rule.split('.').next(), &scope.target)
        }
        let asked: BTreeSet<_> = shown.scopes.iter().map(aim).collect();
        let is_met = |barred: &Scope| {
            asked.contains(&aim(barred)) || self.evidence().pushes_among_all(&barred.target)
        };
        *session == shown.session && scopes.iter().any(is_met)
    }

    pub(super) fn killed(&self, kill: &Verified) -> Answer {
        let note = note(kill, "killed");
        let entry = self.decided(kill, LogStatus::Killed, LogStatus::Denied, &note);
        let way_out =
            "Give this up. It is denied for the rest of this session, however it is spelled.";
        match self.stop(entry, Some(way_out)) {
            Answer::Deny(message) => Answer::Deny(format!("{message}\n{note}")),
            other => other,
        }
    }

    /// The agent hears a no once. If it then makes the same call again, that is a new request.
    fn sent_back(&self, grants: &Grants, held: &Held) -> Result<Option<Answer>, HookError> {
        let note = note(&held.verified, "sent back");
        let entry = self.decided(&held.verified, LogStatus::SentBack, LogStatus::Denied, &note);
        let message = stop_message(
            &self.evaluation,
            Some("Do not repeat this call as it is: a person said no."),
        );
        Ok(grants.spend(held, &entry)?.then(|| Answer::Deny(format!("{message}\n{note}"))))
    }

    /// `None` if another call was quicker. `was_seen`: this is the call that the person looked at.
    fn spend(
        &self,
        grants: &Grants,
        held: &Held,
        grant: &Grant,
        deciders: &ProjectPolicy,
        was_seen: bool,
    ) -> Result<Option<Answer>, HookError> {
        if let Some(arguments) = &grant.arguments {
            return self.run_instead(grants, held, arguments, deciders);
        }
        let has_feedback = held.verified.decision().reason.is_some();
        let note = note(&held.verified, "approved");
        if !self.take_use(grants, held, &note)? {
            return Ok(None);
        }
        // A scope lifts our objection. The rest of a call that nobody saw is still the host's to judge.
        let allow = Answer::Allow { input: None, feedback: has_feedback.then_some(note) };
        Ok(Some(if was_seen { allow } else { Answer::Silence }))
    }

    fn take_use(&self, grants: &Grants, held: &Held, note: &str) -> Result<bool, HookError> {
        let entry = self.decided(&held.verified, LogStatus::Approved, LogStatus::Used, note);
        // The request promised a copy, so without one the approval stays unspent.
        let copy = AtRisk::of(&self.evidence()).keep(&entry.item)?;
        let is_taken = grants.spend(held, &entry)?;
        if is_taken {
            self.begin(Some(entry), copy);
        }
        Ok(is_taken)
    }

    /// The signature answers for what the changed call would ask, but lifts no deny and no kill.
    fn run_instead(
        &self,
        grants: &Grants,
        held: &Held,
        arguments: &Value,
        deciders: &ProjectPolicy,
    ) -> Result<Option<Answer>, HookError> {
        let verified = &held.verified;
        let note = note(verified, "approved with changed arguments");
        let refuse = |why: String| {
            let reason = format!("{note}\nThe changed call is denied. {why}");
            // The approval is used up, or it would stand in the way of asking again.
            let entry = self.decided(verified, LogStatus::Approved, LogStatus::Denied, &reason);
            Ok(grants.spend(held, &entry)?.then(|| Answer::Deny(format!("Vetogate: {reason}"))))
        };
        let input = serde_json::value::to_raw_value(arguments).map_err(HookError::Unshowable)?;
        let call = match self.hook.host.call(&self.tool.call.tool, &input, &self.tool.client_cwd) {
            Ok(call) => call,
            Err(error) => return refuse(format!("Its arguments do not suit the tool: {error}")),
        };
        let tool = ToolUse { call, input: &input, ..self.tool.clone() };
        let changed = JudgedCall::judge(self.hook, &tool, self.facts)?;
        if changed.is_denied() {
            return refuse(stop_message(&changed.evaluation, None));
        }
        let mut unseen = changed
            .evaluation
            .consulted
            .iter()
            .filter(|it| !self.evaluation.consulted.contains(it));
        if let Some(script) = unseen.find(|script| has_changed_since(script, verified.made())) {
            let script = safe_line(&script.to_string_lossy());
            return refuse(format!("{script} has changed since it was signed."));
        }
        let shown = changed.shown(deciders)?;
        if changed.standing_kill(deciders, &shown)?.is_some() {
            return refuse("It does what was killed earlier in this session.".to_owned());
        }
        let is_theirs =
            changed.objectors()?.iter().all(|it| it.lists_signers_of(verified, deciders));
        if !is_theirs || !shown.is_approvable_by(verified.signers()) {
            return refuse(format!("It needs other signers: {}.", shown.quorum));
        }
        let note = format!(
            "{note}\nThis runs in place of your call: {}",
            changed.entry(LogStatus::Used).item
        );
        let allow =
            Answer::Allow { input: arguments.as_object().cloned(), feedback: Some(note.clone()) };
        Ok(changed.take_use(grants, held, &note)?.then_some(allow))
    }
}

/// A script that only the changed arguments name was not in the request, so no digest binds it.
fn has_changed_since(path: &Path, signed: Timestamp) -> bool {
    let signed = (signed.as_second(), i64::from(signed.subsec_nanosecond()));
    let mut link_and_file = [fs::symlink_metadata(path), fs::metadata(path)].into_iter().flatten();
    link_and_file.any(|it| (it.ctime(), it.ctime_nsec()) > signed)
}

/// Only chooses what is worth verifying. `about` is the digest of what the claim's request held.
fn may_bear(claim: &Decision, about: Digest, shown: &RequestBody, content: Digest) -> bool {
    match &claim.outcome {
        Outcome::Killed { session, .. } => *session == shown.session,
        Outcome::Approved(Approval::Grant(Grant { covers: Cover::Scopes(_), .. })) => true,
        _ => about == content,
    }
}

/// "Request 7 was sent back by NAME. Their words: …", with the words in full.
fn note(verified: &Verified, verb: &str) -> String {
    let Decision { request, reason, .. } = verified.decision();
    let subject = request.map_or("This".to_owned(), |number| format!("Request {number}"));
    let words = reason.as_ref().map(|words| format!(" Their words: {words}")).unwrap_or_default();
    escape_lines(&format!("{subject} was {verb} by {}.{words}", verified.names()))
}
