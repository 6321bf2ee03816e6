//! Runs the `stops` and `passes` examples that written rules carry.

use std::path::Path;

use jiff::Timestamp;
use vetogate_effects::{Action, Call, MemoryFacts, Program, analyse};

use crate::table::Field;
use crate::{Context, OwnPaths, Policy, judge};

impl Policy {
    /// A sentence for each example that its rule gets wrong. The commands are analysed in an
    /// imaginary, empty project, and exceptions are left aside.
    pub fn failed_examples(&self, programs: &[Program]) -> Vec<String> {
        let (facts, own) = (MemoryFacts::default(), OwnPaths::default());
        let context = Context {
            facts: &facts,
            project: Some(Path::new(MemoryFacts::PROJECT)),
            scratch: &[],
            own: &own,
            signer_enrolled: false,
            ignores_case: false,
            now: Timestamp::UNIX_EPOCH,
        };
        let mut failures = Vec::new();
        for (_, rule) in self.rules() {
            let id = rule.text(Field::Id);
            for (field, must_stop) in [(Field::Stops, true), (Field::Passes, false)] {
                for command in rule.patterns(field) {
                    let action =
                        Action::Shell { command: command.to_owned(), unhooked_input: false };
                    let call =
                        Call { tool: "Bash".to_owned(), cwd: MemoryFacts::PROJECT.into(), action };
                    let judgement = judge(&call, &analyse(&call, &facts, programs), self, &context);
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
