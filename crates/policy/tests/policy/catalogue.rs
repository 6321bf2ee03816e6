//! The `stops` and `passes` of every built-in program, under the default policy.

use vetogate_effects::{MemoryFacts, Program, analyse};
use vetogate_policy::{Context, judge};

use crate::support::*;

#[test]
fn every_program_stops_and_passes_its_examples() {
    let (world, facts) = (World::new(), MemoryFacts::example());
    let (mut wrong, mut count) = (Vec::new(), 0);
    let families = concat!(env!("CARGO_MANIFEST_DIR"), "/../effects/programs");
    for family in std::fs::read_dir(families).unwrap() {
        for file in std::fs::read_dir(family.unwrap().path()).unwrap() {
            let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
            let program = Program::parse(&text).unwrap();
            for (commands, must_stop) in [(&program.stops, true), (&program.passes, false)] {
                for command in commands {
                    count += 1;
                    let call = shell(command);
                    let effects = analyse(&call, &facts, &[]);
                    let rules = ids(&world.in_context(|context| {
                        judge(
                            &call,
                            &effects,
                            &world.policy,
                            &Context { facts: &facts, ..*context },
                        )
                    }));
                    if rules.is_empty() == must_stop {
                        wrong.push(format!("{command}: stopped by [{rules}]"));
                    }
                }
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}
