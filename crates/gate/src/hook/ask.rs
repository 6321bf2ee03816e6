//! How an ask reaches a person. Every ask is settled here, and nowhere else.

use std::time::Duration;

use vetogate_authority::{Grants, Log, LogStatus, ProjectPolicy};
use vetogate_hosts::Answer;
use vetogate_policy::InboxUse;
use vetogate_sign::RequestBody;

use super::HookError;
use super::helper_request::{HelperRequest, Waited};
use super::judged::JudgedCall;
use crate::Presence;

const NO_DETOUR: &str = "Do not try another route";

impl JudgedCall<'_> {
    pub(super) fn ask(&self) -> Result<Answer, HookError> {
        let Some(deciders) = self.deciders()? else {
            return Ok(self.prompt().unwrap_or_else(|| self.refuse(&format!(
                "{}, so it is denied. {NO_DETOUR}: tell the person what you need. To approve such calls, they enrol a key with `vetogate signer add`.",
                self.obstacle()
            ))));
        };
        let shown = self.shown(&deciders)?;
        if self.is_relayed(&deciders)
            && let Err(cause) = HelperRequest::catch_up(shown.clone(), self.hook.system)
        {
            // An approval may have been revoked meanwhile, so none serves. A kill still does.
            let kill = self.standing_kill(&deciders, &shown)?;
            return Ok(kill.map_or_else(|| self.unfiled(&cause, &deciders), |it| self.killed(&it)));
        }
        if let Some(answer) = self.act_on_decisions(&deciders, &shown)? {
            return Ok(answer);
        }
        let wait = self.timeout(&deciders);
        if wait.is_zero()
            && let Some(prompt) = self.prompt()
        {
            return Ok(prompt);
        }
        self.file(HelperRequest { shown, wait, only_catch_up: false }, &deciders)
    }

    /// Whether the project's requests go to an inbox on another machine.
    fn is_relayed(&self, deciders: &ProjectPolicy) -> bool {
        self.hook.system.state.remote(&deciders.name).exists()
    }

    /// How long to wait for a signature: not at all, unless a person is taking requests.
    fn timeout(&self, deciders: &ProjectPolicy) -> Duration {
        let approvals = deciders.policy.approvals();
        let waits = self.always_signed(deciders)
            || self.is_relayed(deciders)
            || Presence::new(self.hook.system).takes_requests();
        if waits { approvals.wait } else { Duration::ZERO }
    }

    fn always_signed(&self, deciders: &ProjectPolicy) -> bool {
        let mut policies = self.evaluation.accepted.iter().chain([&deciders.policy]);
        policies.any(|policy| policy.approvals().inbox == InboxUse::Always)
    }

    fn needs_signature(&self) -> bool {
        let always =
            |policy: &vetogate_policy::Policy| policy.approvals().inbox == InboxUse::Always;
        self.evaluation.judgement.needs_signature()
            || self.evaluation.accepted.as_ref().is_some_and(always)
    }

    /// The host's own prompt, where a yes there serves and is sure to come from a person.
    fn prompt(&self) -> Option<Answer> {
        let (host, home) = (self.hook.host, &self.hook.system.home);
        let serves =
            !self.needs_signature() && host.prompt_reaches_person(home, &self.tool.client_cwd);
        serves.then(|| self.stop(self.entry(LogStatus::Asked), None))
    }

    fn obstacle(&self) -> String {
        if self.needs_signature() {
            return "A yes at a prompt does not serve for this, only a signature".to_owned();
        }
        let host = self.hook.host.title();
        format!("This needs a person's yes, and no prompt of {host} is sure to reach one here")
    }

    fn unfiled(&self, cause: &str, deciders: &ProjectPolicy) -> Answer {
        let prompt = (!self.always_signed(deciders)).then(|| self.prompt()).flatten();
        prompt.unwrap_or_else(|| self.refuse(&format!(
            "This needs a person's signature, and the request could not be filed: {cause}. {NO_DETOUR}: tell the person."
        )))
    }

    fn file(
        &self,
        helper_request: HelperRequest,
        deciders: &ProjectPolicy,
    ) -> Result<Answer, HookError> {
        let filed = match helper_request.start(self.hook.system) {
            Ok(filed) => filed,
            Err(cause) => return Ok(self.unfiled(&cause, deciders)),
        };
        let number = filed.number;
        let mut entry = self.entry(LogStatus::Waiting);
        entry.request = Some(number);
        let step = if self.is_relayed(deciders) {
            "sign it in the server's inbox".to_owned()
        } else {
            format!(
                "look at it with `vetogate show {number}` and sign it with `vetogate approve {number}`"
            )
        };
        let how = format!(
            "A person can {step}; after that, make exactly the same call again. {NO_DETOUR}."
        );
        if helper_request.wait.is_zero() {
            let clock = self.wrong_clock(deciders, &helper_request.shown);
            let why =
                format!("This is request {number}, which waits for a signature. {how}{clock}");
            return Ok(self.stop(entry, Some(&why)));
        }
        Log::new(self.hook.system).append(&entry)?;
        let why = match filed.wait() {
            Waited::Decided => match self.after_wait()? {
                Some(answer) => return Ok(answer),
                None => format!(
                    "Request {number} was decided, but no approval fits this call now: it was used or revoked, or what the person saw has changed. Make the call again to ask anew."
                ),
            },
            Waited::Unanswered => {
                format!(
                    "Nobody decided request {number} in time, so the call is denied for now. {how}"
                )
            }
            Waited::Failed(cause) => {
                format!("The wait for request {number} failed: {cause}. {how}")
            }
        };
        (entry.from, entry.to) = (LogStatus::Waiting, LogStatus::Denied);
        Ok(self.stop(entry, Some(&(why + &self.wrong_clock(deciders, &helper_request.shown)))))
    }

    /// A sentence to add if only its date keeps an approval from serving, or nothing.
    fn wrong_clock(&self, deciders: &ProjectPolicy, shown: &RequestBody) -> String {
        let made =
            Grants::new(self.hook.system).postdated(&deciders.trust(), shown.content.digest());
        made.map(|made| format!(
            " An approval of this call is dated {made:.0}, which is still to come here: this machine's clock or the signer's is wrong, and a person has to set it."
        )).unwrap_or_default()
    }

    /// Minutes may have passed, so the call is judged again against the machine as it is now.
    fn after_wait(&self) -> Result<Option<Answer>, HookError> {
        let facts = self.hook.facts();
        let now = JudgedCall::judge(self.hook, self.tool, &facts)?;
        if now.is_denied() {
            return Ok(Some(now.deny()));
        }
        let Some(deciders) = now.deciders()? else { return Ok(None) };
        let shown = now.shown(&deciders)?;
        now.act_on_decisions(&deciders, &shown)
    }
}
