//! A kill holds however the same thing is reached, and what it did is told truly.

use serde_json::{Value, json};
use vetogate_authority::{AcceptTarget, enrol};
use vetogate_requests::Reply;

use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::shipping::POST;
use crate::support::{Answer, run};

const READ_NEIGHBOUR: &str = "cat ../other/.env";

/// With a second project beside the first, under the same signer.
fn with_neighbour() -> ApprovalFixture {
    let fixture = ApprovalFixture::new("");
    let (world, key) = (&fixture.world, fixture.key.public_key().to_string());
    let other = world.home.join("other");
    world.write("../other/vetogate.toml", "");
    world.write("../other/.env", "API_KEY=placeholder\n");
    world.accept(&other);
    let signer = vetogate_policy::Signer { name: "ada".into(), key, kinds: Vec::new() };
    enrol(&world.system(), AcceptTarget::Project(&other), signer, "test").unwrap();
    fixture
}

fn without_git(fixture: &ApprovalFixture, is_attended: &str, command: &str) -> Answer {
    let mut hook = fixture.world.hook_command("claude");
    hook.args(["--git", "/gone/git"]).env("CLAUDE_CODE_SESSION_ATTENDED", is_attended);
    run(&mut hook, fixture.payload(command).to_string().as_bytes()).answer()
}

fn status(fixture: &ApprovalFixture, number: u64) -> Value {
    fixture.world.vetogate(&["show", &number.to_string(), "--json"]).json()["status"].take()
}

#[test]
fn a_kill_holds_when_the_call_also_reaches_another_project() {
    let (fixture, both) = (with_neighbour(), format!("{PUSH}; {READ_NEIGHBOUR}"));
    fixture.decide(fixture.ask(PUSH), Reply::Kill, Some("never"));
    fixture.world.bash(&both).denies("was killed");
    fixture.world.bash(READ_NEIGHBOUR).asks("secret");

    let fixture = with_neighbour();
    fixture.decide(fixture.ask(&both), Reply::Kill, Some("never"));
    fixture.world.bash(PUSH).denies("was killed");
}

#[test]
fn a_kill_holds_when_the_target_cannot_be_worked_out() {
    let fixture = ApprovalFixture::new("");
    fixture.decide(fixture.ask(PUSH), Reply::Kill, Some("never"));
    for command in [PUSH, "git push"] {
        without_git(&fixture, "1", command).denies("was killed");
    }
    fixture.world.bash("git push origin $(./which-branch)").denies("was killed");
    fixture.world.bash("git push origin main:topic").asks("git.push");
    without_git(&fixture, "1", "npm publish").asks("publish");
}

#[test]
fn a_kill_that_was_signed_while_git_was_gone_holds_once_it_is_back() {
    let fixture = ApprovalFixture::new("");
    without_git(&fixture, "0", PUSH).denies("request 1");
    fixture.decide(1, Reply::Kill, Some("never"));
    fixture.world.bash(PUSH).denies("was killed");
}

#[test]
fn a_killed_draft_bars_the_folder_that_holds_it_and_a_killed_folder_its_files() {
    let fixture = ApprovalFixture::with_draft("");
    let (world, folder) = (&fixture.world, POST.rsplit_once('/').unwrap().0);
    let (other, text) = (format!("{folder}/other.md"), "# Spelt\n\nA new loaf.\n");
    world.write(&other, text);
    fixture.decide(world.submit_at("text", POST).waits(), Reply::Kill, Some("never"));
    world.vetogate(&["submit", folder, "--gate", "text"]).is_refused_for(POST);

    std::fs::remove_file(world.project.join(POST)).unwrap();
    fixture.decide(world.submit_at("text", folder).waits(), Reply::Kill, Some("nor this"));
    world.vetogate(&["submit", &other, "--gate", "text"]).is_refused_for("nor this");
}

#[test]
fn a_killed_draft_stays_in_force_when_edited_and_replaces_its_earlier_approval() {
    let fixture = ApprovalFixture::with_draft("");
    let approved = fixture.pass_gate("text", POST);
    let killed = fixture.world.submit_at("final", POST).waits();
    fixture.decide(killed, Reply::Kill, Some("never publish this"));
    assert_eq!(status(&fixture, approved), json!("replaced"));
    fixture.world.write(POST, "# Spelt\n\nA new loaf.\n");
    assert_eq!(status(&fixture, killed), json!("in-force"));
    fixture.world.vetogate(&["show", &killed.to_string()]).mentions("never publish this");
}

#[test]
#[ignore = "needs Python"]
fn a_revocation_that_comes_after_the_call_has_run_says_so() {
    let fixture = ApprovalFixture::new("");
    let (used, unused) = (fixture.approve(PUSH), fixture.approve("npm publish"));
    fixture.bash(PUSH).allows("");
    let revoke = |number: u64| fixture.world.signing(&["revoke", &number.to_string()]).succeeded();
    revoke(used).mentions("already been used");
    assert!(!revoke(unused).stdout.contains("already been used"));
    assert_eq!([used, unused].map(|it| status(&fixture, it)), ["used", "revoked"]);
}
