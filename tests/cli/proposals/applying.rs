//! What approval does to the target, the log and the records.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use jiff::Timestamp;
use serde_json::json;
use vetogate_authority::decisions::{PlanRequirements, RecordStore};
use vetogate_authority::project_at;
use vetogate_authority::proposal::SignedEdits;
use vetogate_requests::Reply;

use super::{AFTER, BEFORE, FILE, PAGE, POLICY, PRICES, fixture};
use crate::support::approvals::ApprovalFixture;
use crate::support::{VETOGATE, World, run};

fn is_accounted_for(world: &World, before: &str, after: &str) -> bool {
    let project = project_at(&world.system(), &world.project).unwrap().unwrap();
    let all = RecordStore::of(&world.system(), &project.policy, &world.project).read().unwrap();
    let bar = PlanRequirements::of(&project.policy, &project.name, Timestamp::now());
    SignedEdits::of(&all, &bar, PRICES).lead(Some(before.as_bytes()), Some(after.as_bytes()))
}

#[test]
#[ignore = "needs Python"]
fn a_blocked_edit_becomes_a_diff_that_a_signature_applies_and_logs() {
    let fixture = fixture();
    let (world, path) = (&fixture.world, fixture.world.project.join(PRICES));
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    fixture.bash("sed -i s/10/12/ brain/prices.md").denies("vetogate propose");
    world.tool("Write", json!({"file_path": FILE, "content": PAGE})).passes();
    fixture.bash("vetogate propose proposals/basic.md").passes();

    for _ in 0..2 {
        assert_eq!(world.propose(PAGE).waiting()["request"], 1);
    }
    assert_eq!(world.read(PRICES), BEFORE);
    let coloured = run(world.command(VETOGATE).args(["show", "1"]).env("CLICOLOR_FORCE", "1"), b"");
    assert!(coloured.stdout.contains("\x1b[31m-- Basic costs $10."), "{coloured:?}");
    assert!(coloured.stdout.contains("\x1b[32m+- Basic costs $12."), "{coloured:?}");
    assert!(!is_accounted_for(world, BEFORE, AFTER));

    world.signing(&["approve", "1", "--reason", "That is right"]).succeeded();
    assert_eq!(world.read(PRICES), AFTER);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    for _ in 0..2 {
        assert_eq!(world.propose(PAGE).succeeded().json()["reason"], "That is right");
    }
    assert_eq!(fixture.history(1), ["waiting", "approved", "used"]);
    world.vetogate(&["log", "verify"]).succeeded();
    assert!(is_accounted_for(world, BEFORE, AFTER));

    // The approval is used up, so undoing the change by hand does not bring it back.
    world.write(PRICES, BEFORE);
    assert_eq!(world.propose(PAGE).waiting()["request"], 2);
    assert_eq!(world.read(PRICES), BEFORE);
}

#[test]
#[ignore = "needs Python"]
fn one_signature_applies_several_proposals_for_one_file() {
    let world = fixture().world;
    world.propose(PAGE).waiting();
    world.propose_edit(PRICES, &["--was", "- Team costs $40."]);
    let added = world.propose_edit(PRICES, &["--becomes", "- Agency costs $90."]);
    world.propose_edit("brain/new/voice.md", &["--becomes", "## Why\n\nBe plain."]);
    world.signing(&["approve", "1", "2", "3", "4"]).succeeded();

    let all = "# Prices\n\n- Basic costs $12.\n- Agency costs $90.\n";
    assert_eq!(world.read(PRICES), all);
    assert_eq!(world.read("brain/new/voice.md"), "## Why\n\nBe plain.\n");
    let again = world.vetogate(&["propose", added["file"].as_str().unwrap()]).succeeded();
    assert!(again.stdout.contains("has been applied to brain/prices.md"), "{again:?}");
    assert!(is_accounted_for(&world, BEFORE, all));
    assert!(!is_accounted_for(&world, BEFORE, &all.replace("90", "9")));
}

#[test]
#[ignore = "needs Python"]
fn a_proposal_covers_an_earlier_edit_only_if_a_person_signed_for_that() {
    let fixture = fixture();
    let world = &fixture.world;
    world.write(PRICES, &BEFORE.replace("40", "4"));
    fixture.sign(&world.propose(PAGE).waiting());
    assert!(!is_accounted_for(world, BEFORE, &world.read(PRICES)));

    world.signing(&["approve", "--mine", PRICES, "--reason", "My own edit"]).succeeded();
    fixture.sign(&world.propose_edit(PRICES, &["--was", "- Basic costs $12."]));
    assert!(is_accounted_for(world, BEFORE, &world.read(PRICES)));
}

#[test]
fn a_proposal_that_is_sent_back_writes_nothing_and_its_asker_hears_why_once() {
    let fixture = fixture();
    fixture.world.propose(PAGE).waiting();
    fixture.decide(1, Reply::SendBack, Some("That was a one-off"));
    let told = fixture.world.vetogate(&["propose", FILE]);
    assert!(told.code == 1 && told.stdout.contains("That was a one-off"), "{told:?}");
    assert_eq!(fixture.world.read(PRICES), BEFORE);
    assert_eq!(fixture.world.propose(PAGE).waiting()["request"], 2);
}

#[test]
fn an_agent_that_may_only_write_proposals_gets_its_change() {
    let fixture =
        ApprovalFixture::new(&format!("{POLICY}[agent.default]\nwrite = [\"proposals/**\"]\n"));
    fixture.world.write(PRICES, BEFORE);
    fixture.bash("vetogate propose proposals/basic.md").passes();
    fixture.sign(&fixture.world.propose(PAGE).waiting());
    assert_eq!(fixture.world.read(PRICES), AFTER);
}

#[test]
fn a_waiting_asker_ends_once_the_change_is_made() {
    let fixture = fixture();
    let world = &fixture.world;
    world.write(FILE, PAGE);
    std::thread::scope(|scope| {
        let asker = scope.spawn(|| world.vetogate(&["propose", FILE, "--wait", "1m"]));
        crate::support::mock::eventually(|| {
            (world.vetogate(&["show", "1"]).code == 0).then_some(())
        });
        fixture.decide(1, Reply::APPROVE, None);
        asker.join().unwrap().succeeded();
    });
    assert_eq!(world.read(PRICES), AFTER);
    assert_eq!(fixture.history(1), ["waiting", "approved", "used"]);
}

#[test]
fn a_proposal_from_a_worktree_is_applied_there() {
    let fixture = fixture();
    let world = &fixture.world;
    world.git(&["worktree", "add", "-q", "../twin"]);
    world.write("../twin/p.md", PAGE);
    let mut propose = world.command(VETOGATE);
    propose.current_dir(world.home.join("twin/brain")).args(["propose", "../p.md", "--json"]);
    fixture.sign(&run(&mut propose, b"").waiting());
    assert_eq!([world.read("../twin/brain/prices.md"), world.read(PRICES)], [AFTER, BEFORE]);
}

#[test]
#[ignore = "needs Python"]
fn a_target_that_cannot_be_written_is_whole_and_is_changed_once_it_can_be() {
    let world = fixture().world;
    let mode = |mode| fs::set_permissions(world.project.join(PRICES), Permissions::from_mode(mode));
    world.propose(PAGE).waiting();
    mode(0o444).unwrap();
    assert!(world.signing(&["approve", "1"]).stdout.contains("it is read-only"));
    assert_eq!(world.read(PRICES), BEFORE);
    mode(0o644).unwrap();
    world.propose(PAGE).succeeded();
    assert_eq!(world.read(PRICES), AFTER);
}

#[test]
#[ignore = "needs Python"]
fn a_kill_between_writing_and_logging_is_made_good_by_the_next_command() {
    let world = fixture().world;
    let mode = |mode| fs::set_permissions(world.project.join(PRICES), Permissions::from_mode(mode));
    world.propose(PAGE).waiting();
    // This leaves the approval to the next process, which the log's lock then holds up.
    mode(0o444).unwrap();
    world.signing(&["approve", "1"]);
    mode(0o644).unwrap();
    let state = world.system().state.path().to_owned();
    let log = fs::File::open(state.join("log.jsonl")).unwrap();
    log.lock().unwrap();
    let mut applying = world.command(VETOGATE).arg("requests").spawn().unwrap();
    crate::support::mock::eventually(|| (world.read(PRICES) == AFTER).then_some(()));
    applying.kill().unwrap();
    applying.wait().unwrap();
    drop(log);
    assert_eq!(world.read(PRICES), AFTER);
    assert!(!is_accounted_for(&world, BEFORE, AFTER));

    world.vetogate(&["requests"]).succeeded();
    assert_eq!(world.read(PRICES), AFTER);
    assert_eq!(world.log().iter().filter(|it| it["to"] == "used").count(), 1);
    assert!(is_accounted_for(&world, BEFORE, AFTER));
}
