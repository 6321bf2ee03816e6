//! A clock that jumps, and is then put right.

use vetogate_requests::Reply;

use super::{Faulty, NOTED, NOTES};
use crate::plans::OLD;
use crate::support::World;
use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::files::files_below;

impl World {
    /// `time` is an offset such as `+400d`, or `@` and a moment. Files keep their true times.
    pub(super) fn at(&self, time: &str) -> Faulty<'_> {
        let settings = ["NO_FAKE_STAT=1", "TZ=UTC"];
        self.through(
            &[&["env"], &settings[..], &["faketime", "--exclude-monotonic", "-f", time]].concat(),
        )
    }
}

#[test]
#[ignore = "needs faketime"]
fn a_jump_ahead_ends_approvals_while_it_lasts_and_erases_no_copy_kill_or_session() {
    let fixture = ApprovalFixture::furnished();
    let world = &fixture.world;
    fixture.remove_notes();
    fixture.agree(world.file_documents()[1]);
    fixture.approve("npm publish");
    fixture.decide(fixture.ask(PUSH), Reply::Kill, None);
    let sessions = || std::fs::read_dir(world.system().state.sessions()).unwrap().count();
    let before = sessions();

    let ahead = world.at("+400d");
    ahead.bash("npm publish").answer().denies("waits for a signature");
    ahead.bash(&format!("echo >> {OLD}")).answer().denies("zone.red");
    ahead.bash("ls").answer().passes();
    ahead.hook("PostToolUse", "ls").succeeded();

    assert!(sessions() >= before);
    fixture.bash(PUSH).denies("was killed");
    world.append_to(OLD).passes();
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(world.read(NOTES), NOTED);
    world.log_verifies();
}

#[test]
#[ignore = "needs faketime"]
fn a_copy_is_erased_once_it_had_run_out_at_the_last_tidying_too() {
    let fixture = ApprovalFixture::furnished();
    let world = &fixture.world;
    fixture.remove_notes();
    let tidied = std::fs::File::open(world.system().state.sessions().join("pruned")).unwrap();
    let later = std::time::SystemTime::now() + std::time::Duration::from_hours(15 * 24);
    tidied.set_modified(later).unwrap();
    world.at("+17d").hook("PostToolUse", "ls").succeeded();
    let stored = files_below(&world.system().state.snapshots());
    assert!(!stored.iter().any(|it| std::fs::read(it).unwrap() == NOTED.as_bytes()), "{stored:?}");
}

#[test]
#[ignore = "needs faketime"]
fn an_approval_from_the_future_does_not_serve_and_the_stop_names_the_clock() {
    let fixture = ApprovalFixture::furnished();
    fixture.approve(PUSH);
    fixture.world.at("-400d").bash(PUSH).answer().denies("clock");
    fixture.bash(PUSH).allows("");
    fixture.world.log_verifies();
}
