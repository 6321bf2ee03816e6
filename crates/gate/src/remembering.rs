//! Not asking a person the same harmless thing twice in one session.

use std::collections::BTreeSet;

use vetogate_authority::Pause;
use vetogate_hosts::ToolUse;
use vetogate_policy::{InboxUse, Repeat, Verdict};
use vetogate_sys::{Digest, System};

use crate::call_names::item;
use crate::session::{PolicyVersions, Question, policy_version};
use crate::{Caller, Evaluation, Session};

/// A question names all that its yes is remembered for, so it offers no more than these.
const MOST_OFFERED: usize = 4;
const MOST_WORDS_BYTES: usize = 300;

impl Evaluation {
    /// What a yes at the client's prompt would be remembered for.
    pub fn offers(&self) -> BTreeSet<&Repeat> {
        let repeats = self.judgement.findings.iter().flat_map(|it| &it.relief.repeats).flatten();
        let repeats: BTreeSet<_> =
            repeats.filter(|it| it.words.len() <= MOST_WORDS_BYTES).collect();
        if self.may_remember() && repeats.len() <= MOST_OFFERED { repeats } else { BTreeSet::new() }
    }

    /// What the session's earlier yeses were for, if they cover all that this call asks about.
    pub fn remembered(&self, system: &System, session: &Session) -> Option<BTreeSet<String>> {
        let findings = &self.judgement.findings;
        findings.iter().all(|it| it.relief.repeats.is_some()).then_some(())?;
        let agreed = self.agreed(system, session)?;
        let wanted = findings.iter().flat_map(|it| &it.relief.repeats).flatten();
        wanted.map(agreed).collect()
    }

    /// The same call, less what the person has agreed to already. A no to that question is then
    /// none to those things. `None` if that changes nothing, or leaves nothing to ask.
    pub(crate) fn still_open(&self, system: &System, session: &Session) -> Option<Self> {
        self.judgement.findings.iter().any(|it| it.relief.repeats.is_some()).then_some(())?;
        let agreed = self.agreed(system, session)?;
        let mut findings = self.judgement.findings.clone();
        findings.retain_mut(|finding| {
            finding.relief.repeats.as_mut().is_none_or(|repeats| {
                repeats.retain(|it| agreed(it).is_none());
                !repeats.is_empty()
            })
        });
        (!findings.is_empty() && findings != self.judgement.findings).then(|| {
            let mut open = self.clone();
            open.judgement.findings = findings;
            open
        })
    }

    /// Gives the words of the yes that covers something. `None` if no yes counts for this call.
    fn agreed(
        &self,
        system: &System,
        session: &Session,
    ) -> Option<impl Fn(&Repeat) -> Option<String> + use<>> {
        if !self.may_remember() || Pause::is_on(system) {
            return None;
        }
        let (yeses, policies) = (session.yeses(system), self.policy_versions(system)?);
        Some(move |wanted: &Repeat| {
            let question = yeses.covering(wanted).filter(|it| it.policies == policies)?;
            question.repeats.iter().find(|it| it.covers(wanted)).map(|it| it.words.clone())
        })
    }

    /// While the policy files differ from the accepted copy, no digest stands for the policy.
    fn may_remember(&self) -> bool {
        self.judgement.verdict() == Verdict::Ask
            && !self.judgement.needs_signature()
            && self.caveats.is_empty()
            && !self.objectors.is_empty()
            && self.accepted.as_ref().is_some_and(|it| it.approvals().inbox != InboxUse::Always)
    }

    fn policy_versions(&self, system: &System) -> Option<PolicyVersions> {
        self.objectors.iter().map(|it| policy_version(system, &it.id)).collect()
    }
}

impl Caller<'_> {
    /// Notes a question that goes to the prompt. Returns what a yes will be remembered for.
    pub(crate) fn offer_to_remember<'e>(
        &self,
        tool: &ToolUse<'_>,
        evaluation: &'e Evaluation,
        actor: String,
    ) -> Option<BTreeSet<&'e Repeat>> {
        let offers = Some(evaluation.offers()).filter(|it| !it.is_empty())?;
        let question = Question {
            version: Default::default(),
            call: self.question_key(tool)?,
            time: self.system.now(),
            session: self.session_name()?,
            actor,
            project: evaluation.project.clone(),
            policies: evaluation.policy_versions(self.system)?,
            repeats: offers.iter().copied().cloned().collect(),
        };
        self.session.as_ref()?.note_question(question).ok().map(|()| offers)
    }

    /// Notes that a call which went to the prompt has ended.
    pub(crate) fn remember_yes(&self, session: &Session, tool: &ToolUse<'_>) {
        // A refused call is not reported as failed, but one may be broken off before it starts.
        let has_run = !tool.interrupted || tool.duration.is_some();
        if let Some(call) = self.question_key(tool).filter(|_| has_run) {
            session.note_yes(call);
        }
    }

    /// `None` unless the end of this call proves a yes. Without an id, the end of a later call in
    /// the same words could pass for that of one which the person refused.
    fn question_key(&self, tool: &ToolUse<'_>) -> Option<Digest> {
        let id =
            tool.id.as_ref().filter(|it| !it.is_empty() && self.client.run_proves_yes(tool))?;
        Some(Digest::of(format!("{id}\n{}", item(&tool.call))))
    }
}
