//! Submitting at the two gates, and reading the outcome.

use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::shipping::POST;

#[test]
#[ignore = "slow"]
fn a_draft_that_is_sent_back_returns_with_what_changed_and_then_passes_both_gates() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    world.submit_at("final", POST).is_refused_for("the text gate comes first");
    let first = world.submit_at("text", POST).waits();
    assert_eq!(world.submit_at("text", POST).waits(), first);
    assert_eq!(world.stage_of(POST), "text-waiting");

    fixture.decide(first, Reply::SendBack, Some("Say which day"));
    world.submit_at("text", POST).is_refused_for("Say which day");
    world.vetogate(&["board"]).mentions("Sent back").mentions("Say which day");

    world.write(POST, "# Rye\n\nThe rye loaf is back on Friday.\n");
    let second = fixture.pass_gate("text", POST);
    let shown = world.vetogate(&["show", &second.to_string()]);
    shown.mentions("-The rye loaf is back.").mentions("+The rye loaf is back on Friday.");
    shown.mentions("Say which day").mentions("Review");
    assert_eq!(world.submit_at("text", POST).succeeded().json()["signers"][0], "ada");

    fixture.pass_gate("final", POST);
    assert_eq!(world.stage_of(POST), "ready");
}

#[test]
#[ignore = "slow"]
fn changing_the_text_reopens_both_gates_and_changing_a_picture_only_the_final_one() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    let stands = || fixture.authority().has_approved_item(POST.as_ref()).unwrap();
    world.write("output/loaf.png", "one picture");
    world.submit_at("text", "output/").waits();
    assert!(!stands());
    fixture.pass_gate("text", "output");
    fixture.pass_gate("final", "./output");
    assert!(stands());

    world.write("output/.DS_Store", "left by a file manager");
    world.submit_at("final", "output").succeeded();
    world.write("output/loaf.png", "another picture");
    assert_eq!(world.stage_of("output"), "text-approved");
    world.submit_at("final", "output").waits();

    world.write(POST, "# Rye\r\n\r\nThe rye loaf is back.\r\n");
    assert_eq!(world.stage_of("output"), "open");
    world.submit_at("final", "output").is_refused_for("the text gate comes first");
}

#[test]
fn a_killed_draft_stays_killed_through_a_rewrite_until_the_kill_is_revoked() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    let number = world.submit_at("text", POST).waits();
    fixture.decide(number, Reply::Kill, Some("Not our story"));
    world.write(POST, "# Rye\n\nOther words.\n");
    assert_eq!(
        world.submit_at("text", POST).is_refused_for("Not our story").json()["state"],
        "killed"
    );
    world.vetogate(&["ship", POST]).is_refused_for("was killed");

    fixture.decide(number, Reply::Revoke, None);
    world.submit_at("text", POST).waits();
}

#[test]
fn what_cannot_be_signed_is_refused_with_the_cause() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    world.write("output/loaf.png", "a picture");
    world.write("../elsewhere.md", "Words");
    world.submit_at("text", "output/none.md").is_refused_for("there is no file or folder");
    world.submit_at("text", "../elsewhere.md").is_refused_for("is not in this project");
    world.submit_at("text", ".").is_refused_for("not the whole project");
    world.submit_at("text", "output/loaf.png").is_refused_for("holds no text");
    std::os::unix::fs::symlink("../.env", world.project.join("output/notes.md")).unwrap();
    world.submit_at("text", "output").is_refused_for("notes.md is a link");
    world.bash("vetogate submit .env --gate text").asks(".env");
    assert_eq!(world.vetogate(&["board", "--json"]).json()["items"], serde_json::json!([]));
}

#[test]
fn a_fix_goes_with_the_request_but_blocked_text_is_refused_even_after_its_approval() {
    let fixture = ApprovalFixture::with_draft("[ledger]\npath = 'ledger.md'\n");
    let world = &fixture.world;
    world.write("ledger.md", "## Facts\n");
    world.write(POST, "The award-winning rye. TODO\n");
    let number = fixture.pass_gate("text", POST);
    world.vetogate(&["show", &number.to_string()]).mentions("FIX");
    fixture.pass_gate("final", POST);

    world.write("ledger.md", "## Blocked\n### awards\nReason: None yet.\n- award-winning\n");
    world.vetogate(&["ship", POST]).is_refused_for("None yet.");
    world.write("output/next.md", "Award-winning buns.\n");
    world.submit_at("text", "output/next.md").is_refused_for("None yet.");
    assert!(!serde_json::json!(world.log()).to_string().contains("ward-winning"));
}
