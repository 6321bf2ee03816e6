//! Whatever was there, and whatever a program did to it, `undo` brings it back.

use super::Picture;
use super::generate::Generator;
use crate::support::session::Agent;
use crate::support::{World, run, seeds};

/// What is wrong after `undo`, or after undoing that in turn.
fn faults(seed: u64) -> Option<String> {
    let (world, mut generator) = (World::guarded(""), Generator::new(seed));
    let (work, harm) = (generator.work(), generator.harm());
    run(world.command("sh").args(["-c", &work]), b"");
    let before = Picture::of(&world);

    let agent = Agent::start(&world, "session", "Tidy up");
    world.write("../harm.sh", &harm);
    agent.opaquely("sh ../harm.sh || true");
    agent.stop();
    let harmed = Picture::of(&world);

    let undone = world.vetogate(&["undo", "--yes", "--json"]);
    let mut faults = before.differences(&world);
    if undone.code != 0 && before != harmed {
        faults += "undo failed\n";
    }
    if faults.is_empty() && before != harmed {
        // No repository is ever deleted, so one that has come back stays.
        let has_all_repositories = before
            .0
            .keys()
            .filter(|it| it.contains(".git\" "))
            .all(|it| harmed.0.get(it).is_some_and(|answer| !answer.starts_with("128")));
        if has_all_repositories {
            world.vetogate(&["undo", &undone.json()["snapshot"].to_string(), "--yes"]);
            faults = harmed.differences(&world).replace("  was", "  before the undo");
        }
    }
    (!faults.is_empty()).then(|| format!("seed {seed}\n{work}\n{harm}\n{undone:?}\n{faults}"))
}

fn check(seeds: impl Iterator<Item = u64>) {
    let faults = Vec::from_iter(seeds.filter_map(faults));
    assert!(faults.is_empty(), "{} seeds failed\n{}", faults.len(), faults.join("\n"));
}

#[test]
#[ignore = "slow"]
fn undo_brings_back_random_work_after_random_harm() {
    check(1..=8);
}

#[test]
#[ignore = "takes a minute"]
fn undo_brings_back_random_work_with_more_seeds() {
    check(seeds(9..=60));
}
