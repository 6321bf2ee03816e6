//! The snapshots of a session that has lost work, and whose last turn is still open.

use serde_json::json;

use super::{LATEST, Sample};

#[test]
#[ignore = "needs faketime and user namespaces"]
fn each_kind_of_lost_work_comes_back() {
    let sample = Sample::as_made(LATEST, "snapshots");
    sample.vetogate("restore 2 --lost").succeeded();
    let world = &sample.world;
    assert_eq!(world.read("link"), "only here\n");
    assert_eq!(world.read("README.md"), "# App\nstaged\nunstaged\n");
    let in_git = world.git(&["show", "idea:idea.md", "stash:README.md", ":README.md"]);
    assert_eq!(in_git, "idea\n# App\nstashed\n# App\nstaged\n");
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn the_open_turn_ends_with_its_notice_and_the_report_tells_the_whole_session() {
    let sample = Sample::as_made(LATEST, "snapshots");
    let ended = sample.event("first", json!({ "hook_event_name": "Stop" }));
    ended.mentions("after `Bash: prune`: moved.md");
    let report = sample.vetogate("report first").succeeded();
    report.mentions("Tidy up").mentions("rich (asked of pip)").mentions("example.com");
}
