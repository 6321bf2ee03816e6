//! Runs the `examples` of every program. `PROGRAMS=git` narrows it to the files with that in
//! their path. The policy's tests run `stops` and `passes`.
#![allow(clippy::unwrap_used)]

use vetogate_effects::{MemoryFacts, Program};

#[test]
fn every_example_has_exactly_the_effects_it_lists() {
    let wanted = std::env::var("PROGRAMS").unwrap_or_default();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");
    let (mut failures, mut count) = (Vec::new(), 0);
    for family in std::fs::read_dir(folder).unwrap() {
        for file in std::fs::read_dir(family.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            if !path.to_string_lossy().contains(&wanted) {
                continue;
            }
            let program = Program::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
            if program.examples.len() + program.stops.len() + program.passes.len() < 2 {
                failures.push(format!("{}: needs examples on both sides", path.display()));
            }
            for (command, expected) in &program.examples {
                count += 1;
                let found = MemoryFacts::example().outline(command);
                if found != *expected {
                    failures
                        .push(format!("{command}\n    listed: {expected}\n    found:  {found}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} of {count} failed:\n{}", failures.len(), failures.join("\n"));
    assert!(count > 0 || !wanted.is_empty());
}
