//! One try at a tool call, judged, and the answers that it can get.

use vetogate_authority::{Log, LogEntry, LogStatus, Pause, ProjectPolicy, project_at};
use vetogate_effects::word;
use vetogate_hosts::{Answer, ToolUse};
use vetogate_policy::{Finding, Verdict, judge_paused};
use vetogate_sign::RequestBody;

use super::tool::{call_key, item};
use super::{Hook, HookError};
use crate::backup::AtRisk;
use crate::evidence::Evidence;
use crate::message::{safe_line, stop_message, what};
use crate::{DiskFacts, Evaluation, Purpose, rule};

pub struct JudgedCall<'a> {
    pub hook: &'a Hook<'a>,
    pub tool: &'a ToolUse<'a>,
    pub facts: &'a DiskFacts<'a>,
    pub evaluation: Evaluation,
}

impl<'a> JudgedCall<'a> {
    pub fn judge(
        hook: &'a Hook<'a>,
        tool: &'a ToolUse<'a>,
        facts: &'a DiskFacts<'a>,
    ) -> Result<Self, HookError> {
        let start = hook.start();
        let began_in = start.as_deref().unwrap_or(&tool.client_cwd);
        let mut evaluation = rule(&tool.call, Some(began_in), facts, Purpose::Guard)?;
        if start.is_none() && evaluation.project.is_some() {
            hook.remember_start(&tool.client_cwd);
        }
        if Pause::is_on(hook.system) {
            evaluation.judgement.merge(judge_paused(&tool.call, &evaluation.effects));
        }
        Ok(Self { hook, tool, facts, evaluation })
    }

    pub fn is_denied(&self) -> bool {
        self.evaluation.judgement.verdict() == Verdict::Deny
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence { call: &self.tool.call, evaluation: &self.evaluation, facts: self.facts }
    }

    /// The project whose signers decide: the last to object, so that a write into another project
    /// is that one's to approve. `None` while it has no signer.
    pub fn deciders(&self) -> Result<Option<ProjectPolicy>, HookError> {
        if let Some(objector) = self.objectors()?.pop() {
            return Ok(Some(objector));
        }
        // Only a policy without signers objects, such as one in a subfolder that was never accepted.
        let folder = self.evaluation.project.as_deref().unwrap_or(&self.tool.call.cwd);
        Ok(project_at(self.hook.system, folder)?.filter(has_signers))
    }

    /// The projects that object and have signers, each by its accepted policy.
    pub fn objectors(&self) -> Result<Vec<ProjectPolicy>, HookError> {
        let mut projects = Vec::new();
        for objector in &self.evaluation.objectors {
            let project =
                ProjectPolicy::load(self.hook.system, &objector.id, objector.root.as_deref())?;
            projects.extend(project.filter(has_signers));
        }
        Ok(projects)
    }

    pub fn shown(&self, deciders: &ProjectPolicy) -> Result<RequestBody, HookError> {
        let input = serde_json::from_str(self.tool.input.get()).map_err(HookError::Unshowable)?;
        let mut shown = self.evidence().shown(&deciders.name, &self.actor(), input);
        shown.session = self.hook.session_name();
        shown.person =
            shown.quorum.independent.then(|| deciders.person(self.hook.system)).flatten();
        Ok(shown)
    }

    fn actor(&self) -> String {
        match &self.tool.agent {
            Some(agent) => format!("{}/{agent}", self.hook.host),
            None => self.hook.host.to_string(),
        }
    }

    /// It is masked here already, since the entry of an ask also waits in the session's journal.
    pub fn entry(&self, to: LogStatus) -> LogEntry {
        let findings = &self.evaluation.judgement.findings;
        let mut entry = self.hook.entry(item(&self.tool.call), to);
        entry.reason = word::display(&findings.iter().map(what).collect::<Vec<_>>().join(" "));
        if findings.iter().any(Finding::hides_call) {
            let reasons = findings.iter().filter(|it| it.hides_call());
            entry.item =
                format!("{}: (left out, since it may hold blocked text)", self.tool.call.tool);
            entry.reason =
                reasons.map(|it| format!("This {}.", it.what)).collect::<Vec<_>>().join(" ");
        }
        entry.rule = findings.first().map(|finding| finding.rule.to_string());
        entry.project.clone_from(&self.evaluation.project);
        entry.actor = self.actor();
        entry.masked()
    }

    /// Notes that the call may run. `yes` is the entry that the log follows up once it has.
    pub fn begin(&self, yes: Option<LogEntry>, copy: Option<u64>) {
        if let Some(session) = &self.hook.session {
            session.begin(&call_key(self.tool), &self.evaluation.effects, self.facts, yes, copy);
            self.watch(session);
        }
    }

    /// Keeps a copy of the earlier drafts that a passing call rewrites.
    pub fn keep_drafts(&self) -> Result<Option<u64>, HookError> {
        if self.evaluation.judgement.revised_drafts.is_empty() {
            return Ok(None);
        }
        Ok(AtRisk::of_drafts(&self.evidence()).keep(&self.entry(LogStatus::Ran).item)?)
    }

    pub fn deny(&self) -> Answer {
        self.stop(self.entry(LogStatus::Denied), None)
    }

    pub fn refuse(&self, way_out: &str) -> Answer {
        self.stop(self.entry(LogStatus::Denied), Some(way_out))
    }

    /// Logs a stop and words it. Only an entry that says `Asked` leads to the host's prompt.
    pub fn stop(&self, entry: LogEntry, way_out: Option<&str>) -> Answer {
        let message = stop_message(&self.evaluation, way_out);
        if let Err(error) = Log::new(self.hook.system).append(&entry) {
            let cause = safe_line(&error.to_string());
            return Answer::Deny(format!(
                "{message}\nBlocked, since a stop must be logged: {cause}. Tell a person."
            ));
        }
        if entry.to != LogStatus::Asked {
            return Answer::Deny(message);
        }
        // No hook runs between a yes at the prompt and the call, so the copy is made now.
        let at_risk = AtRisk::of(&self.evidence());
        let kept = at_risk.keep(&entry.item);
        let note = match &kept {
            Ok(_) => at_risk.promise(),
            Err(error) => Some(format!("No copy could be kept of what would be lost: {error}")),
        };
        self.begin(Some(entry), kept.ok().flatten());
        Answer::Ask(
            note.into_iter().fold(message, |text, it| format!("{text}\nNote: {}", safe_line(&it))),
        )
    }
}

fn has_signers(project: &ProjectPolicy) -> bool {
    project.policy.signers().next().is_some()
}
