//! The `stops` and `passes` of every built-in program, under the default policy.

use vetogate_effects::{MemoryFacts, Program, analyse};

use crate::support::*;

#[test]
fn every_program_stops_and_passes_its_examples() {
    let world = World {
        memory: MemoryFacts::example().file(".git/HEAD", "ref: refs/heads/main\n"),
        ..World::new()
    };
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
                    let rules = ids(&world.judge_call(&call, &analyse(&call, &world, &[])));
                    if rules.is_empty() == must_stop {
                        wrong.push(format!("{command}: stopped by [{rules}]"));
                    }
                }
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}
