//! A full disk and a read-only home, each in a mount namespace of its own.

use super::{Faulty, NOTED, NOTES, REMOVE, SHIP};
use crate::proposals::{AFTER, BEFORE, FILE, PRICES};
use crate::support::World;
use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::shipping::POST;

/// Runs the command on a copy of the home that fills a small tmpfs, and keeps what it left there.
pub(super) const FULL: &str = r#"set -e
disk=$HOME.disk folder=$PWD
mkdir -p "$disk" && mount -t tmpfs -o size=4m none "$disk" && cp -a "$HOME" "$disk/home"
cat /dev/zero >"$disk/filler" 2>/dev/null || mount --bind "$disk/home" "$HOME"
(cd "$folder" && exec "$@") && code=0 || code=$?
umount "$HOME" && rm -rf "$HOME" && cp -a "$disk/home" "$HOME"
exit $code"#;
const READ_ONLY: &str = r#"mount --bind -o ro "$HOME" "$HOME" && cd "$PWD" && exec "$@""#;

impl World {
    pub(super) fn mounted(&self, script: &str) -> Faulty<'_> {
        self.through(&["unshare", "--map-root-user", "--mount", "bash", "-c", script, "bash"])
    }
}

fn work_goes_on_and_nothing_is_lost_or_let_through(script: &str, cause: &str, remedy: &str) {
    let mut fixture = ApprovalFixture::furnished();
    let [proposal, _] = fixture.world.file_documents();
    fixture.approve(REMOVE);
    fixture.agree(fixture.world.vetogate(&SHIP).waits());
    fixture.close();

    let faulty = fixture.world.mounted(script);
    faulty.bash("cargo test && echo done > result.txt").answer().passes();
    faulty.bash("rm -rf ~").answer().denies("delete.vital");
    faulty.bash(PUSH).answer().denies("free space and is not read-only");
    // The request promised a copy.
    let blocked = faulty.bash(REMOVE).answer();
    blocked.denies(cause);
    blocked.denies(remedy);
    faulty.vetogate(&["propose", FILE]).is_refused_for(cause).mentions(remedy);
    faulty.vetogate(&["submit", POST, "--gate", "text"]).is_refused_for(cause).mentions(remedy);
    faulty.vetogate(&SHIP).is_refused_for("a person has to");
    faulty.vetogate(&["init", "--yes", "--host", "claude"]).is_refused_for(cause).mentions(remedy);
    faulty.vetogate(&["log", "verify"]).succeeded();
    assert!(!fixture.world.has("../sent"));
    assert_eq!([fixture.world.read(PRICES), fixture.world.read(NOTES)], [BEFORE, NOTED]);

    fixture.reopen();
    fixture.bash(REMOVE).allows("");
    fixture.world.vetogate(&SHIP).succeeded();
    fixture.agree(proposal);
    assert_eq!([fixture.world.read(PRICES), fixture.world.read("../sent")], [AFTER, "sent\n"]);
    fixture.world.log_verifies();
}

#[test]
#[ignore = "needs user namespaces"]
fn on_a_full_disk_work_goes_on_and_nothing_is_lost_or_let_through() {
    work_goes_on_and_nothing_is_lost_or_let_through(FULL, "No space left", "free some space");
}

#[test]
#[ignore = "needs user namespaces"]
fn in_a_read_only_home_work_goes_on_and_nothing_is_lost_or_let_through() {
    work_goes_on_and_nothing_is_lost_or_let_through(READ_ONLY, "Read-only", "make it writable");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_pause_takes_hold_on_a_full_disk_and_can_be_ended_later() {
    let world = World::guarded("");
    world.mounted(FULL).vetogate(&["pause"]).succeeded().mentions("Paused.");
    world.bash("touch new.md").denies("paused");
    world.vetogate(&["resume", "--yes"]).succeeded();
    world.bash("touch new.md").passes();
}

#[test]
#[ignore = "needs user namespaces"]
fn a_restore_on_a_full_disk_says_so_and_keeps_the_copy() {
    let fixture = ApprovalFixture::furnished();
    fixture.remove_notes();
    fixture.close();
    let world = &fixture.world;
    world.mounted(FULL).vetogate(&["restore", "1"]).is_refused_for("No space left");
    assert!(!world.has(NOTES));
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(world.read(NOTES), NOTED);
}
