//! `require`, the lock inside a publish script.

use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::shipping::POST;

const BOTH: &[&str] = &["PUBLISH_ENABLED", "SEND_ENABLED"];

#[test]
#[ignore = "slow"]
fn each_missing_lock_is_named_and_a_refusal_spends_nothing() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    let missing = |switches: &[&str], flags: &[&str]| {
        let ran = world.vetogate_with(switches, &[&["require", POST, "--json"], flags].concat());
        let all = ran.json()["missing"].as_array().unwrap().clone();
        assert_eq!(ran.code, i32::from(!all.is_empty()));
        Vec::from_iter(all.iter().map(|it| it["lock"].as_str().unwrap())).join(", ")
    };
    assert_eq!(
        missing(&[], &["--send"]),
        "PUBLISH_ENABLED, SEND_ENABLED, --not-a-test, final approval"
    );
    fixture.pass_gate("text", POST);
    assert_eq!(missing(BOTH, &[]), "final approval");
    fixture.pass_gate("final", POST);
    assert_eq!(missing(&[], &[]), "PUBLISH_ENABLED");
    assert_eq!(missing(&BOTH[..1], &["--send", "--not-a-test"]), "SEND_ENABLED");
    assert_eq!(missing(BOTH, &["--send"]), "--not-a-test");
    assert_eq!(missing(BOTH, &["--send", "--not-a-test"]), "");
    world.vetogate_with(BOTH, &["require", POST]).is_refused_for("has been spent");
    assert_eq!(world.stage_of(POST), "shipped");
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
#[ignore = "slow"]
fn an_approval_fits_only_its_bytes_and_one_of_many_racing_scripts_gets_it() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    fixture.pass_gate("text", POST);
    let revoked = fixture.pass_gate("final", POST);
    fixture.decide(revoked, Reply::Revoke, None);
    world.vetogate_with(BOTH, &["require", POST]).is_refused_for("taken back");

    fixture.pass_gate("final", POST);
    world.write("copy.md", &world.read(POST));
    world.write(POST, &(world.read(POST) + " "));
    world.vetogate_with(BOTH, &["require", POST]).is_refused_for("exactly these bytes");
    let codes = std::thread::scope(|scope| {
        let racers =
            [(); 4].map(|()| scope.spawn(|| world.vetogate_with(BOTH, &["require", "copy.md"])));
        racers.map(|racer| racer.join().unwrap().code)
    });
    assert_eq!(codes.iter().filter(|code| **code == 0).count(), 1, "{codes:?}");
}

#[test]
#[ignore = "slow"]
fn a_deploy_gets_through_once_with_the_signed_copy_and_its_pass_ends_with_it() {
    let fixture = ApprovalFixture::with_draft("[ship.list]\ndeploy = 'sh send.sh'\n");
    let world = &fixture.world;
    let script = r#"echo "$VETOGATE_RELEASE" > pass
        for file in README.md "$VETOGATE_ARTIFACT" "$VETOGATE_ARTIFACT"; do
            vetogate require "$file" --send --not-a-test; printf "$? " >> codes
        done"#;
    world.write("send.sh", script);
    fixture.pass_gate("text", POST);
    fixture.pass_gate("final", POST);
    let unlocked = format!("SEND_ENABLED=1 vetogate ship list {POST}");
    world.vetogate(&["ship", "list", POST]).is_refused_for(&unlocked);
    fixture.ship_signed(&["SEND_ENABLED"], &["list", POST]).succeeded();
    assert_eq!(world.read("codes"), "1 0 1 ");

    let mut late = world.command(crate::support::VETOGATE);
    late.env("VETOGATE_RELEASE", world.read("pass").trim()).env("PUBLISH_ENABLED", "1");
    crate::support::run(late.args(["require", POST]), b"").is_refused_for("has been spent");
    world.vetogate_with(BOTH, &["ship", "list", POST]).is_refused_for("add --again");
}
