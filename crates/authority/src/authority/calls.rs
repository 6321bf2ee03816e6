//! What people have decided about a tool call.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::Value;
use vetogate_effects::OperationKind;
use vetogate_sign::{Outcome, Quorum, RequestBody, Scope};
use vetogate_sys::{Digest, FileError};

use super::{Authority, VerifiedApproval};
use crate::store::{Decided, Key, Subject};
use crate::{
    DecisionStatus, LogEntry, Pause, Permit, ProjectPolicy, RemoteInbox, RemoteState, SyncError,
    SyncQuery,
};

/// How many approvals that fit one call are put to a remote inbox for confirmation.
const MOST_CANDIDATES: usize = 64;

/// A call that needs a yes, built from the machine as it is now.
#[derive(Clone, Copy)]
pub struct CallRequest<'a> {
    pub shown: &'a RequestBody,
    /// The projects that object to it. Whoever signs must be a signer in each.
    pub objectors: &'a [ProjectPolicy],
    /// Whether it may reach a scope that its own do not spell out, as `git push --all` does.
    pub also_reaches: &'a dyn Fn(&Scope) -> bool,
}

impl CallRequest<'_> {
    /// Whether a kill of these scopes bars it.
    fn meets(self, barred: &[Scope]) -> bool {
        let own: BTreeSet<_> =
            self.shown.scopes.iter().map(|it| (it.family(), &it.target)).collect();
        // A target that was worked out without git may be spelled otherwise now.
        let was_vague = barred.iter().any(|it| it.rule == OperationKind::Unknown.id());
        barred.iter().any(|it| {
            own.contains(&(it.family(), &it.target))
                || (was_vague && own.iter().any(|(family, _)| *family == it.family()))
                || (self.also_reaches)(it)
        })
    }
}

#[derive(Debug)]
pub enum CallAnswer {
    Paused,
    Killed(Decided),
    /// The remote inbox could not be asked. It holds no request whose kill would bar this call.
    Unreachable(String),
    /// There may be a no, and that cannot be found out. Not even a prompt may let the call run.
    MayBeKilled(String),
    /// Pass it to [`Authority::hear`], since the agent is told only once.
    SentBack(Decided),
    /// Pass it to [`Authority::permit_call`].
    Approved(VerifiedApproval),
    Undecided {
        /// The request whose approval was for this call before its facts changed.
        no_longer_fits: Option<u64>,
        /// The date of an approval that does not count because it lies in the future.
        postdated: Option<Timestamp>,
    },
}

/// Why an approval does not cover the call that would run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallObjection {
    Paused,
    Killed,
    OtherSigners(Quorum),
}

#[derive(Debug, PartialEq)]
pub struct AllowedCall {
    /// The tool's whole input, if the signer changed it.
    pub arguments: Option<Value>,
}

impl VerifiedApproval {
    /// The tool input that the signer put in place of the agent's.
    pub fn arguments(&self) -> Option<&Value> {
        self.verified.decision().grant()?.arguments.as_ref()
    }

    /// Whether the signer saw this very call, and not only one with the same rules and targets.
    pub fn was_for(&self, shown: &RequestBody) -> bool {
        self.about == shown.content.digest()
    }
}

impl Authority {
    /// A no comes before any yes, and an approval of this very call before a scope.
    pub fn answer(
        &self,
        call: CallRequest<'_>,
        inbox: &dyn RemoteInbox,
    ) -> Result<CallAnswer, FileError> {
        let content = call.shown.content.digest();
        let synced = self.sync(call, content, inbox)?;
        if self.is_paused(call) {
            return Ok(CallAnswer::Paused);
        }
        if let Some(kill) = self.kill_of(call)? {
            return Ok(CallAnswer::Killed(kill));
        }
        if let Some(veto) = self.vetoes_in_force(Subject::Call(content))?.into_iter().next() {
            return Ok(CallAnswer::SentBack(veto));
        }
        if let Some(doubt) = synced {
            return Ok(doubt);
        }
        let mut postdated = None;
        for approval in self.fitting(call, content)? {
            let approval = approval?;
            if self.is_usable(&approval)? {
                return Ok(CallAnswer::Approved(approval));
            }
            if self.is_postdated(&approval.verified) {
                postdated = Some(approval.verified.made());
            }
        }
        Ok(CallAnswer::Undecided {
            no_longer_fits: self.note_misfits(call.shown, content)?,
            postdated,
        })
    }

    /// `runs` is the call that would really run, which has the signer's arguments if they gave any.
    pub fn objection(
        &self,
        approval: &VerifiedApproval,
        runs: CallRequest<'_>,
    ) -> Result<Option<CallObjection>, FileError> {
        Ok(if self.is_paused(runs) {
            Some(CallObjection::Paused)
        } else if self.kill_of(runs)?.is_some() {
            Some(CallObjection::Killed)
        } else {
            (!self.has_enough_signers(approval, runs))
                .then_some(CallObjection::OtherSigners(runs.shown.quorum))
        })
    }

    /// Uses the approval, and logs `entry` for that. `None` if it has stopped covering the call,
    /// as when another call has just used it.
    pub fn permit_call(
        &self,
        approval: &VerifiedApproval,
        runs: CallRequest<'_>,
        entry: &LogEntry,
    ) -> Result<Option<Permit<AllowedCall>>, FileError> {
        // The one in hand may have been found under other signers, or for another call.
        let Some(approval) = &self.approval(approval.id())? else { return Ok(None) };
        let covers = approval.arguments().is_some()
            || approval.verified.grant_for(runs.shown, self.store.system.now()).is_ok();
        let is_spent =
            covers && self.objection(approval, runs)?.is_none() && self.spend(approval, entry)?;
        Ok(is_spent.then(|| Permit::new(AllowedCall { arguments: approval.arguments().cloned() })))
    }

    /// Uses up an approval that cannot be acted on, so that the agent can ask again.
    pub fn discard(
        &self,
        approval: &VerifiedApproval,
        entry: &LogEntry,
    ) -> Result<bool, FileError> {
        self.spend(approval, entry)
    }

    /// Notes that the agent has been told of a call that was sent back. If it then makes the same
    /// call again, that is a new request.
    pub fn hear(&self, veto: &Decided, shown: &RequestBody) -> Result<(), FileError> {
        if veto.decision.outcome != Outcome::SentBack {
            return Ok(());
        }
        let _lock = self.store.lock()?;
        self.store.tallies.update(veto.decision.id, |tally| tally.uses = 1)?;
        self.store.vetoes.remove(
            &self.trust.project,
            Subject::Call(shown.content.digest()),
            veto.decision.id,
        )
    }

    /// An approval of exactly this content that has not been used, for telling an agent about.
    pub fn approval_of(&self, content: Digest) -> Result<Option<Decided>, FileError> {
        let find = |key| self.store.approvals.find(&self.trust.project, key);
        for id in [find(Key::Content(content))?, find(Key::ScopeSeenWith(content, None))?].concat()
        {
            if let Some(approval) = self.approval(id)?
                && self.approval_status(&approval.verified)? == DecisionStatus::InForce
            {
                return Ok(Some(approval.decided()));
            }
        }
        Ok(None)
    }

    fn is_paused(&self, call: CallRequest<'_>) -> bool {
        let system = &self.store.system;
        Pause::is_on(system)
            || self.projects_of(call).iter().any(|it| RemoteState::is_paused(system, it))
    }

    /// Hears from the remote inbox of each project that has a say. Returns the answer to give if
    /// one could not be heard.
    fn sync(
        &self,
        call: CallRequest<'_>,
        content: Digest,
        inbox: &dyn RemoteInbox,
    ) -> Result<Option<CallAnswer>, FileError> {
        let mut unreachable = None;
        let is_remote = |it: &&str| RemoteState::is_remote(&self.store.system, it);
        for project in self.projects_of(call).into_iter().filter(is_remote) {
            let (is_own, mut requests) = (project == self.trust.project, Vec::new());
            if is_own {
                for approval in self.fitting(call, content)?.take(MOST_CANDIDATES) {
                    requests.extend(self.store.tallies.get(approval?.id())?.remote);
                }
                self.confirmed().clear();
            }
            let (project, session) = (project.to_owned(), call.shown.session.clone());
            match inbox.sync(&SyncQuery { project, session, content: Some(content), requests }) {
                Ok(confirmed) if is_own => self.confirmed().extend(confirmed),
                Ok(_) => {}
                Err(SyncError::Unreachable { why, unheard }) if !call.meets(&unheard) => {
                    unreachable = Some(CallAnswer::Unreachable(why));
                }
                Err(error) => return Ok(Some(CallAnswer::MayBeKilled(error.to_string()))),
            }
        }
        Ok(unreachable)
    }

    fn projects_of<'a>(&'a self, call: CallRequest<'a>) -> BTreeSet<&'a str> {
        let objectors = call.objectors.iter().map(|it| it.name.as_str());
        objectors.chain([self.trust.project.as_str()]).collect()
    }

    /// One call can span projects and is killed in only one, so a session's kills hold in all.
    fn kill_of(&self, call: CallRequest<'_>) -> Result<Option<Decided>, FileError> {
        let session = call.shown.session.as_deref();
        for kill in self.store.vetoes.about_anywhere(Subject::Session(session))? {
            if let Outcome::Killed { scopes, .. } = &kill.decision.outcome
                && (session.is_some() || self.projects_of(call).contains(&*kill.decision.project))
                && call.meets(scopes)
                && self.veto_status(&kill)? == DecisionStatus::InForce
            {
                return Ok(Some(kill));
            }
        }
        Ok(None)
    }

    /// The approvals whose signed terms cover the call. Each is verified only when it is reached.
    fn fitting<'a>(
        &'a self,
        call: CallRequest<'a>,
        content: Digest,
    ) -> Result<impl Iterator<Item = Result<VerifiedApproval, FileError>> + 'a, FileError> {
        let (approvals, project) = (&self.store.approvals, &self.trust.project);
        let mut exact = Vec::new();
        for id in approvals.find(project, Key::Content(content))? {
            exact.extend(self.approval(id)?);
        }
        exact.sort_by_key(|approval| approval.verified.made());
        let sessions = BTreeSet::from([call.shown.session.as_deref(), None]);
        let seen = sessions.iter().map(|session| Key::ScopeSeenWith(content, *session));
        // A scope must name every target of the call, so it is found under the first.
        let first = call.shown.scopes.first();
        let others = sessions.iter().filter_map(|session| Some(Key::Scope(first?, *session)));
        let mut scopes = Vec::new();
        for key in seen.chain(others) {
            scopes.extend(approvals.find(project, key)?);
        }
        let scopes = scopes.into_iter().filter_map(|id| self.approval(id).transpose());
        let now = self.store.system.now();
        let fits = move |it: &VerifiedApproval| {
            it.verified.grant_for(call.shown, now).is_ok() && self.has_enough_signers(it, call)
        };
        Ok(exact.into_iter().map(Ok).chain(scopes).filter(move |it| it.as_ref().map_or(true, fits)))
    }

    fn has_enough_signers(&self, approval: &VerifiedApproval, call: CallRequest<'_>) -> bool {
        call.shown.is_approvable_by(approval.verified.signers())
            && call.objectors.iter().all(|it| it.lists_signers_of(&approval.verified, &self.trust))
    }

    /// Notes the approvals of this call that were signed for other facts. Returns one's request.
    fn note_misfits(&self, shown: &RequestBody, content: Digest) -> Result<Option<u64>, FileError> {
        let Some(call) = shown.content.digest_without_facts() else { return Ok(None) };
        let mut latest = None;
        for id in self.store.approvals.find(&self.trust.project, Key::Call(call))? {
            if let Some(approval) = self.approval(id)?.filter(|it| it.about != content)
                && self.approval_status(&approval.verified)? == DecisionStatus::InForce
            {
                self.store.approvals.note_misfit(id, true);
                latest = latest.max(approval.verified.decision().request);
            }
        }
        Ok(latest)
    }
}
