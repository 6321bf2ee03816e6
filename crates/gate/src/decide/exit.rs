//! The one exit by which a call may run: unopposed, at the client's prompt, on an earlier yes there,
//! or with a signature.
//!
//! Whatever a later verdict depends on is recorded here first. If that fails, the call is blocked
//! and its approval stays unused.

use std::collections::BTreeSet;

use vetogate_authority::{Authority, CallRequest, Log, LogEntry, LogStatus, VerifiedApproval};
use vetogate_effects::{Facts, Inquiry, Launch, OutsideText};
use vetogate_policy::Verdict;

use super::Ruling;
use super::judged::JudgedCall;
use crate::GateError;
use crate::agents::{MemberState, launch_of};
use crate::call_names::{call_key, start_key};
use crate::message::{offer_in_words, safe_line, stop_message};
use crate::opaque::{ApprovedChange, Watch};

/// Why a call may run.
pub(super) enum Basis<'a> {
    NoObjection,
    /// No hook runs between a yes at the prompt and the call, so all is recorded beforehand.
    Prompt,
    /// What the person has agreed to earlier in the session, in words.
    Remembered(BTreeSet<String>),
    Signature {
        authority: &'a Authority,
        approval: &'a VerifiedApproval,
        request: CallRequest<'a>,
        was_seen: bool,
        /// For the log, and for the agent if the signer gave a reason or changed the call.
        note: String,
    },
}

impl JudgedCall<'_> {
    pub(super) fn pass(&self) -> Result<Ruling, GateError> {
        Ok(self.let_run(Basis::NoObjection)?.unwrap_or_else(|| self.deny()))
    }

    /// `None` if the approval has stopped covering the call, as when another call has just used it.
    pub(super) fn let_run(&self, basis: Basis<'_>) -> Result<Option<Ruling>, GateError> {
        let can_tell = self.caller.client.takes_feedback_before_tool();
        let news = self.record_reads(can_tell && matches!(basis, Basis::NoObjection))?;
        self.caller.enter_turn(&self.tool.call);
        let (ruling, yes, snapshot) = match basis {
            Basis::NoObjection | Basis::Remembered(_) => {
                if let Basis::Remembered(agreed) = basis {
                    let agreed = Vec::from_iter(agreed).join("; ");
                    let reason =
                        format!("An earlier yes at the host's prompt covers it: {agreed}.");
                    let entry = LogEntry { reason, ..self.entry(LogStatus::Remembered) };
                    Log::new(self.caller.system).append(&entry)?;
                }
                let snapshot = self.caller.save_before_passing(
                    &self.tool.call,
                    &self.evaluation,
                    self.facts,
                )?;
                (Ruling::Pass { note: news }, None, snapshot)
            }
            Basis::Prompt => {
                let open = self.less_agreed();
                let asked = open.as_ref().unwrap_or(self);
                let (entry, mut message) =
                    (asked.entry(LogStatus::Asked), stop_message(&asked.evaluation, None));
                let hint = match self.log_stop(&entry, &message) {
                    Ok(hint) => hint,
                    Err(refusal) => return Ok(Some(refusal)),
                };
                let at_risk = self.evidence().at_risk();
                let snapshot = at_risk.keep(self.caller);
                let note = match &snapshot {
                    Ok(_) => at_risk.promise(),
                    Err(error) => {
                        Some(format!("No copy could be kept of what would be lost: {error}"))
                    }
                };
                let offers =
                    self.caller.offer_to_remember(self.tool, &asked.evaluation, self.actor());
                let offers = offers.into_iter().flatten().map(offer_in_words);
                for note in note.into_iter().chain(offers).chain(hint) {
                    message += &format!("\nNote: {}", safe_line(&note));
                }
                (Ruling::Ask(message), Some(entry), snapshot.ok().flatten())
            }
            Basis::Signature { authority, approval, request, was_seen, note } => {
                let decided = approval.decided();
                let entry = self.entry_about(&decided, LogStatus::Approved, LogStatus::Used, &note);
                // The request promised a copy, so without one the approval stays unused.
                let snapshot = self.evidence().at_risk().keep(self.caller)?;
                let Some(permit) = authority.permit_call(approval, request, &entry)? else {
                    return Ok(None);
                };
                let is_news = decided.decision.reason.is_some() || permit.arguments.is_some();
                (
                    Ruling::Allow { permit, was_seen, note: is_news.then_some(note) },
                    Some(entry),
                    snapshot,
                )
            }
        };
        let asked = yes.as_ref().filter(|_| matches!(ruling, Ruling::Ask(_)));
        self.caller.record_activity(&self.evaluation, asked);
        self.record_writes(yes, snapshot);
        Ok(Some(ruling))
    }

    /// The call as the prompt asks about it, if earlier yeses cover a part of it.
    fn less_agreed(&self) -> Option<Self> {
        let (system, session) = (self.caller.system, self.caller.session.as_ref()?);
        Some(Self { evaluation: self.evaluation.still_open(system, session)?, ..*self })
    }

    /// Records the private files and web pages that the call reads, and the agents that it starts
    /// or talks to. Returns the news of the agent's taint, if it `can_tell` and has not been told.
    fn record_reads(&self, can_tell: bool) -> Result<Option<String>, GateError> {
        let (caller, call) = (self.caller, &self.tool.call);
        if let Some(session) = &caller.session {
            // Where nothing is guarded there may be no state folder to write in.
            session.follow_browser(call).or_else(|error| {
                self.evaluation.accepted.as_ref().map_or(Ok(()), |_| Err(error))
            })?;
        }
        let Some(policy) = &self.evaluation.accepted else { return Ok(None) };
        let (read, identity) = (&self.evaluation.judgement.reads_private, &caller.identity);
        let Some(session) = &caller.session else {
            return read.as_ref().map_or(Ok(None), |_| Err(GateError::NoSession));
        };
        if let Some(text) = OutsideText::read_by(call, &self.evaluation.effects) {
            session.note_outside_text(text)?;
        }
        let launch = launch_of(call);
        let is_watched =
            policy.has_private_tier() && (identity.speaker.id.is_some() || session.has_agents());
        if read.is_none() && launch.is_none() && !is_watched {
            return Ok(None);
        }
        let named =
            launch.map(|it| it.models(&Inquiry::new(self.facts), &call.cwd)).unwrap_or_default();
        let models =
            named.into_iter().filter_map(|it| it.or(identity.speaker.model.clone())).collect();
        let state = match self.verdict() {
            Verdict::Pass if caller.client.announces_subagents() => MemberState::Expected,
            Verdict::Pass => MemberState::Running,
            Verdict::Ask | Verdict::Deny => MemberState::Asked,
        };
        Ok(session.change_agents(caller.system, |agents| {
            agents.enter(identity);
            read.iter().for_each(|file| agents.taint(identity, file));
            if self.tool.carries_message() {
                agents.spread(identity);
            }
            match launch {
                Some(Launch::Subagent { name, .. }) => {
                    agents.expect(identity, start_key(self.tool), name.clone(), models, state)
                }
                Some(Launch::Workflow(_)) => {
                    agents.expect_workflow(identity, start_key(self.tool), models, state)
                }
                None => {}
            }
            can_tell.then(|| agents.news_for(identity))?
        })?)
    }

    /// Notes the files that the call changes. What is not noted only leads to a question later.
    /// `yes` is the entry that the log follows up once the call has run.
    fn record_writes(&self, yes: Option<LogEntry>, snapshot: Option<u64>) {
        let (evaluation, facts) = (&self.evaluation, self.facts);
        let Some((session, policy)) =
            self.caller.session.as_ref().zip(evaluation.accepted.as_ref())
        else {
            return;
        };
        session.journal.begin(
            &call_key(self.tool),
            &evaluation.effects,
            facts.machine(),
            yes,
            snapshot,
        );
        let Some(root) = &evaluation.project else { return };
        if evaluation.is_opaque(&self.tool.call) {
            Watch::new(session, facts).begin(root);
        }
        let judged = (evaluation.effects.as_slice(), &evaluation.judgement);
        ApprovedChange::note(session, || call_key(self.tool), judged, policy, facts);
    }
}
