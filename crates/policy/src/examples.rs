//! Runs the `stops` and `passes` examples that written rules carry.

use std::path::Path;

use jiff::Timestamp;
use vetogate_effects::{Call, MemoryFacts, Program, analyse};

use crate::table::Field;
use crate::{Context, OwnPaths, Policy, judge};

/// Hands `work` the context of an imaginary project.
pub(crate) fn imagined<T>(facts: &MemoryFacts, work: impl FnOnce(&Context<'_>) -> T) -> T {
    work(&Context {
        facts,
        project: Some(Path::new(MemoryFacts::PROJECT)),
        scratch: &[],
        own: &OwnPaths::default(),
        signer_enrolled: false,
        ignores_case: false,
        now: Timestamp::UNIX_EPOCH,
    })
}

/// A command that is run in that project.
pub(crate) fn shell_call(command: &str) -> Call {
    Call::shell(command, MemoryFacts::PROJECT)
}

impl Policy {
    /// A sentence for each example that its rule gets wrong. The commands are analysed in an
    /// imaginary, empty project, and exceptions are left aside.
    pub fn failed_examples(&self, programs: &[Program]) -> Vec<String> {
        let facts = MemoryFacts::default();
        let mut failures = Vec::new();
        for (_, rule) in self.rules() {
            let id = rule.text(Field::Id);
            for (field, must_stop) in [(Field::Stops, true), (Field::Passes, false)] {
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
