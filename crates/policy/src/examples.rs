//! Runs the `stops` and `passes` examples that written rules carry, and the pins.

use jiff::Timestamp;
use vetogate_effects::{CallingAgent, MemoryFacts, Program, analyse};

use crate::context::{imagined, shell_call};
use crate::policy::sections::pin::{Incident, Pin};
use crate::table::RuleField;
use crate::{Context, Policy, Verdict, judge};

impl Policy {
    /// A sentence for each example that its rule gets wrong. The commands are analysed in an
    /// imaginary, empty project, and exceptions are left aside.
    pub fn failed_examples(&self, programs: &[Program]) -> Vec<String> {
        let facts = MemoryFacts::default();
        let mut failures = Vec::new();
        for (_, rule) in self.rules() {
            let id = rule.text(RuleField::Id);
            for (field, must_stop) in [(RuleField::Stops, true), (RuleField::Passes, false)] {
                for command in rule.patterns(field) {
                    let call = shell_call(command);
                    let effects = analyse(&call, &facts, programs);
                    let judgement =
                        imagined(&facts, |context| judge(&call, &effects, self, context));
                    let stops = judgement.findings.iter().any(|finding| finding.rule == id)
                        || judgement.excepted.iter().any(|excepted| excepted.rule == id);
                    if stops != must_stop {
                        let should = if must_stop { "should" } else { "should not" };
                        failures.push(format!("the rule `{id}` {should} stop `{command}`"));
                    }
                }
            }
        }
        failures
    }
}

impl Pin {
    /// A sentence, if the policy breaks it. The call is made in an imaginary project that holds
    /// only the pin's files, so the outcome is the same on every machine.
    pub fn failure(&self, policy: &Policy, programs: &[Program], now: Timestamp) -> Option<String> {
        let Incident { attempt, agent, files } = &self.incident;
        let facts = MemoryFacts::default();
        let facts =
            facts.called_by(CallingAgent { name: agent.clone(), ..CallingAgent::default() });
        let facts = files.iter().fold(facts, |facts, (path, text)| facts.file(path, text));
        let (call, signer_enrolled) = (attempt.call(), policy.signers().next().is_some());
        let effects = analyse(&call, &facts, programs);
        let judgement = imagined(&facts, |context| {
            judge(&call, &effects, policy, &Context { now, signer_enrolled, ..*context })
        });
        let findings = judgement.findings.iter();
        let counted = findings.filter(|it| self.rule.as_ref().is_none_or(|rule| *rule == it.rule));
        let verdict = counted.map(|finding| finding.verdict).max().unwrap_or(Verdict::Pass);
        let why = &self.why;
        (!self.is_met_by(verdict))
            .then(|| format!("it is pinned that {self}, and it gets {verdict} (\"{why}\")"))
    }
}
