//! Plans, proposals, the hook and CI together, over several branches.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;

const VOICE: &str = "brain/voice.md";

impl ApprovalFixture {
    fn reword(&self, was: &str, becomes: &str) {
        let flags =
            ["--was", was, "--becomes", becomes, "--why", "Asked for.", "--source", "a call"];
        self.have_signed(&[&["propose", "--target", VOICE], flags.as_slice()].concat());
        self.world.bash("git commit -am Reword").passes();
        self.world.commit();
    }

    fn edit_by_hand(&self, text: &str) {
        self.world.save(VOICE, text);
        self.as_signer(&["approve", "--mine", VOICE]);
    }
}

impl World {
    /// Verifies `feat`, squashes it into `main`, and begins it anew from there.
    #[track_caller]
    fn squash(&self) {
        self.verify(&[]).verifies("");
        self.git(&["switch", "-q", "main"]);
        self.git(&["merge", "-q", "--squash", "feat"]);
        self.commit();
        self.git(&["switch", "-qC", "feat"]);
    }

    #[track_caller]
    fn cannot_go_back_to(&self, text: &str) {
        self.write(VOICE, text);
        self.bash("git commit -am Restore").denies("zone.authority");
        self.commit();
        self.verify(&[]).finds("nobody signed");
        self.git(&["reset", "-q", "--hard", "main"]);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_proposal_that_was_undone_does_not_cover_its_change_again() {
    let fixture = on_branch(BRAIN);
    let world = &fixture.world;
    fixture.reword("plain", "warm");
    world.squash();
    fixture.reword("warm", "plain");
    world.squash();
    world.cannot_go_back_to("Be warm.\n");

    fixture.reword("plain", "warm");
    world.squash();
    fixture.edit_by_hand("Be plain.\n");
    world.squash();
    world.cannot_go_back_to("Be warm.\n");

    fixture.reword("plain", "brief");
    fixture.reword("brief", "kind");
    world.squash();
    world.cannot_go_back_to("Be brief.\n");
    world.cannot_go_back_to("Be plain.\n");
}

#[test]
#[ignore = "needs Python"]
fn a_proposal_outlasts_later_signed_changes_to_other_lines_that_are_merged_first() {
    let fixture = on_branch(BRAIN);
    let world = &fixture.world;
    let text = format!("Be plain.\n{}Use lists.\n", "\n".repeat(9));
    fixture.edit_by_hand(&text);
    world.squash();
    fixture.reword("plain", "warm");
    world.on_main(|| fixture.reword("lists", "tables"));
    world.verify(&[]).verifies("signed proposals lead to it");
    world.on_main(|| fixture.edit_by_hand(&text.replace("lists", "prose")));
    world.verify(&[]).verifies("signed proposals lead to it");
}

#[test]
fn the_git_hook_lets_a_covered_branch_be_squashed_and_nothing_ride_along() {
    let fixture = on_branch("");
    let world = &fixture.world;
    let hook = world.project.join(".git/hooks/pre-commit");
    world.write(&hook, &format!("#!/bin/sh\nexec '{VETOGATE}' verify --staged\n"));
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    fixture.open_by_plan(MIGRATION);
    world.save(MIGRATION, "SELECT 1;\n");
    world.git(&["switch", "-q", "main"]);
    world.git(&["merge", "-q", "--squash", "feat"]);
    world.write(FIRST, "DROP TABLE users;\n");
    let refused = run(world.command("git").args(["commit", "-am", "Refunds"]), b"");
    assert!(refused.code == 1 && refused.stderr.contains(FIRST), "{refused:#?}");
    world.git(&["checkout", FIRST]);
    world.git(&["commit", "-qm", "Refunds"]);
}

#[test]
fn a_plan_that_is_revoked_from_main_fails_its_branch() {
    let fixture = on_branch("");
    let world = &fixture.world;
    let number = fixture.open_by_plan(MIGRATION);
    world.save(MIGRATION, "SELECT 1;\n");
    world.on_main(|| fixture.decide(number, Reply::Revoke, Some("Not this quarter.")));
    world.verify(&[]).finds("is revoked");
}
