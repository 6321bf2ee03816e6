//! The oldest samples: a project and a state folder.

use std::fs;

use serde_json::{Value, json};

use super::{FIRST, SAMPLES, Sample};
use crate::support::World;

#[test]
fn the_frozen_log_policy_queue_and_records_open_anywhere() {
    check_what_never_expires(&Sample::moved(FIRST, ""));
}

fn check_what_never_expires(samples: &Sample) {
    let audit = samples.vetogate("log verify --json").succeeded().json();
    assert_eq!([&audit["entries"], &audit["statements"]["verified"]], [17, 6]);
    let entries = samples.vetogate("log --json").succeeded().stdout;
    let stored = fs::read_to_string(format!("{SAMPLES}/state/log.jsonl")).unwrap();
    assert_eq!(entries.lines().count(), 17);
    for (read, stored) in entries.lines().zip(stored.lines()) {
        let [read, mut stored] =
            [read, stored].map(|it| serde_json::from_str::<Value>(it).unwrap());
        stored.as_object_mut().unwrap().remove("hash");
        assert_eq!(read, stored);
    }

    samples.vetogate("policy accept --dry-run").succeeded().mentions("Nothing to accept");
    samples.bash("broker order buy ACME").answer().denies("no-live-trades");
    samples.vetogate("show 1").succeeded().mentions("npm publish").mentions("Signed by ada");
    assert_eq!(samples.each("decisions", "state").len(), 2);
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn every_frozen_sample_opens_whole() {
    let samples = Sample::as_made(FIRST, "");
    check_what_never_expires(&samples);
    assert_eq!(samples.each("requests", "number"), [6]);
    assert!(samples.each("grants", "request").contains(&json!(1)));
    assert_eq!(samples.each("decisions", "state"), ["in-force", "recorded"]);
    samples.bash("touch db/migrations/1.sql").answer().passes();
    samples.vetogate("board --json").succeeded().mentions("text-approved");
    samples.vetogate("restore 1").succeeded();
    assert_eq!(samples.world.read("notes.txt"), "only here\n");

    // A clone has the chain alone to go by.
    fs::remove_dir_all(samples.state()).unwrap();
    samples.vetogate("policy accept --dry-run").mentions("SHA256:");
}

#[test]
fn a_rule_whose_id_a_built_in_rule_has_taken_still_holds_and_replaces_nothing() {
    let rule =
        "[[rule]]\nid = 'guard.human-only'\ncommand = 'up'\nverdict = 'ask'\nwhy = 'It is live.'\n";
    let exception = "[[exception]]\nrule = 'guard.human-only'\ncommand = ['up test', 'vetogate']\nwhy = 'Safe.'\n";
    let world = World::guarded(&[rule, exception].concat());
    world.bash("up").asks("It is live.");
    world.bash("up test").passes();
    world.bash("vetogate approve 1").denies("guard.human-only");
}
