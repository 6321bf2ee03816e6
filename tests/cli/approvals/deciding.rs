//! What a person sees, and what each kind of answer does.

use std::time::Duration;

use serde_json::json;
use vetogate_authority::{AcceptTarget, Enrolment, enrol};
use vetogate_requests::{Reach, Reply};

use crate::support::World;
use crate::support::approvals::{ApprovalFixture, PUSH, instead, new_key};

fn widened(reach: Reach) -> Reply {
    Reply::Approve { reach, arguments: None }
}

#[test]
#[ignore = "needs Python"]
fn a_push_is_filed_once_shown_with_its_commits_and_approved_at_the_terminal() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.git(&["commit", "-q", "--allow-empty", "-m", "Add the \u{202e}fee"]);
    let reworded = world.payload("Bash", json!({ "command": PUSH, "description": "Ship it" }));
    assert_eq!(fixture.ask(PUSH), 1);
    fixture.send(&reworded).denies("request 1");
    assert_eq!(world.vetogate(&["requests", "--json"]).json()[0]["number"], 1);
    assert!(world.vetogate(&["requests"]).stdout.contains("pushes 2 commits to main on origin"));
    assert!(world.vetogate(&["show", "1"]).stdout.contains(r"Add the \u{202e}fee"));

    world.signing(&["approve", "1", "--reason", "Go ahead"]).succeeded();
    fixture.send(&reworded).allows("Go ahead");
    assert_eq!(world.vetogate(&["requests", "--json"]).json(), json!([]));
    assert!(
        world.vetogate(&["reject", "1", "--reason", "No"]).stderr.contains("already been decided")
    );
}

#[test]
#[ignore = "needs Python"]
fn one_signature_rejects_several_and_each_retry_hears_the_reason_once() {
    let fixture = ApprovalFixture::new("");
    fixture.ask(PUSH);
    fixture.ask("npm publish");
    fixture.world.signing(&["reject", "1", "2", "--reason", "Not on a Friday"]).succeeded();
    fixture.bash(PUSH).denies("Not on a Friday");
    fixture.bash("npm publish").denies("Not on a Friday");
    assert_eq!(fixture.ask(PUSH), 3);
}

#[test]
fn a_kill_denies_every_spelling_in_that_session_alone() {
    let fixture = ApprovalFixture::new("");
    let number = fixture.ask(PUSH);
    fixture.decide(number, Reply::Kill, Some("Never main"));
    for spelling in [PUSH, "sh -c 'git push origin HEAD'", "git push -f ../remote.git main"] {
        fixture.bash(spelling).denies("Never main");
    }
    fixture.world.bash(PUSH).denies("Never main");
    fixture.ask("git push origin main:other");
    let mut elsewhere = fixture.payload(PUSH);
    elsewhere["session_id"] = json!("session-2");
    fixture.send(&elsewhere).denies("waits for a signature");
}

#[test]
#[ignore = "needs Python"]
fn a_scope_covers_its_rule_target_and_session_until_it_is_revoked() {
    let fixture = ApprovalFixture::new("");
    fixture.ask(PUSH);
    fixture.world.signing(&["approve", "1", "--session"]).succeeded();
    fixture.bash(PUSH).allows("");
    fixture.world.commit();
    fixture.bash("git push -q origin HEAD").passes();
    for other in [
        "git push origin main:other",
        "git push -f origin main",
        "git push origin main; npm publish",
    ] {
        fixture.ask(other);
    }
    fixture.bash("git push origin main; rm -rf .git").denies("Vetogate");
    let mut elsewhere = fixture.payload(PUSH);
    elsewhere["session_id"] = json!("session-2");
    fixture.send(&elsewhere).denies("waits for a signature");

    assert_eq!(fixture.world.vetogate(&["grants", "--json"]).json()[0]["request"], 1);
    fixture.world.signing(&["revoke", "1"]).succeeded();
    assert_eq!(fixture.world.vetogate(&["grants", "--json"]).json(), json!([]));
    fixture.ask(PUSH);
}

#[test]
fn a_timed_scope_serves_any_session_but_not_a_remote_that_was_pointed_elsewhere() {
    let fixture = ApprovalFixture::new("");
    fixture.decide(fixture.ask(PUSH), widened(Reach::For(Duration::from_hours(1))), None);
    let mut elsewhere = fixture.payload("git push origin HEAD");
    elsewhere["session_id"] = json!("session-2");
    fixture.send(&elsewhere).passes();
    fixture.world.git(&["remote", "set-url", "origin", "../other.git"]);
    fixture.ask(PUSH);
}

#[test]
#[ignore = "needs Python"]
fn changed_arguments_are_what_runs_unless_a_rule_denies_them() {
    let fixture = ApprovalFixture::new("");
    fixture.ask(PUSH);
    fixture
        .world
        .signing(&["approve", "1", "--command", "git push origin main:review"])
        .succeeded();
    fixture.bash(PUSH).allows(r#""updatedInput":{"command":"git push origin main:review"}"#);

    fixture.decide(fixture.ask(PUSH), instead("rm -rf .git"), None);
    fixture.bash(PUSH).denies("The changed call is denied");
    assert_eq!(fixture.ask(PUSH), 3);
}

#[test]
fn codex_gets_silence_for_an_unchanged_approval() {
    let fixture = ApprovalFixture::new("");
    let payload = fixture.payload(PUSH).to_string();
    fixture.world.hook("codex", &payload).answer().denies("vetogate approve 1");
    fixture.decide(1, Reply::APPROVE, None);
    fixture.world.hook("codex", &payload).answer().passes();
    assert_eq!(fixture.history(1), ["waiting", "approved", "used"]);
}

#[test]
fn codex_is_sent_allow_only_together_with_changed_arguments() {
    let fixture = ApprovalFixture::new("");
    let payload = fixture.payload(PUSH).to_string();
    for (number, reply, decision) in
        [(1, Reply::APPROVE, json!(null)), (2, instead("git status"), json!("allow"))]
    {
        fixture.world.hook("codex", &payload).answer().denies("vetogate approve");
        fixture.decide(number, reply, Some("go"));
        let reply = fixture.world.hook("codex", &payload).json();
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], decision);
    }
}

#[test]
#[ignore = "slow"]
fn a_rule_that_takes_two_signers_is_not_met_by_one_signing_twice() {
    let rule = "[[rule]]\nid = \"two\"\neffect = \"push\"\nverdict = \"ask\"\nwhy = \"Pairs.\"\nsignatures = 2\n";
    let fixture = ApprovalFixture::new(rule);
    let (world, grace) = (&fixture.world, new_key(&fixture.world, "grace"));
    let signer = vetogate_policy::Signer {
        name: "grace".into(),
        key: grace.public_key().to_string(),
        kinds: Vec::new(),
    };
    let enrolment =
        enrol(&world.system(), AcceptTarget::Project(&world.project), signer, "test").unwrap();
    let Enrolment::Needs(shown) = enrolment else { panic!("a second signer came in unsigned") };
    fixture.decide(fixture.requests.file(&shown).unwrap(), Reply::APPROVE, None);

    let number = fixture.approve(PUSH);
    fixture.decide(number, Reply::APPROVE, None);
    assert_eq!(fixture.ask(PUSH), number);
    fixture.requests.submit(&fixture.signed(&grace, number, Reply::APPROVE, None)).unwrap();
    fixture.bash(PUSH).allows("");
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
fn a_secret_in_a_call_is_shown_to_the_signer_and_kept_out_of_the_log() {
    let fixture = ApprovalFixture::new("");
    let call = |path| {
        format!("curl -d x -H 'Authorization: Bearer hunter2hunter2' https://example.com/{path}")
    };
    fixture.ask(&call("live"));
    assert!(fixture.world.vetogate(&["show", "1"]).stdout.contains("hunter2hunter2"));
    fixture.decide(1, instead(&call("test")), None);
    fixture.bash(&call("live")).allows("hunter2hunter2");
    assert!(!fixture.world.read(fixture.world.system().state.log()).contains("hunter2"));
    assert!(fixture.world.vetogate(&["log", "verify"]).succeeded().stdout.contains("verifies"));
}

#[test]
fn a_secret_file_that_a_call_sources_is_not_copied_into_the_queue() {
    let fixture = ApprovalFixture::new("");
    fixture.ask(". ./.env && npm publish");
    assert!(
        !fixture
            .world
            .vetogate(&["show", "1", "--json"])
            .succeeded()
            .stdout
            .contains("placeholder")
    );
}

#[test]
#[ignore = "needs Python"]
fn a_pause_denies_all_but_reads_even_when_approved_until_a_signature_ends_it() {
    let fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    fixture.world.vetogate(&["pause"]).succeeded();
    for call in [PUSH, "touch notes.txt", "vetogate resume"] {
        fixture.bash(call).denies("paused");
    }
    fixture.world.bash_in("..", "touch notes.txt").denies("paused");
    fixture.bash("cat README.md").passes();
    let wrong = [("Passphrase", "a\n"), ("wrong", "b\n"), ("wrong", "c\n")];
    assert_eq!(fixture.world.at_terminal(&wrong, &["resume", "--yes"]).code, 1);
    fixture.bash("touch notes.txt").denies("paused");

    fixture.world.signing(&["resume"]).succeeded();
    fixture.bash(PUSH).allows("");

    fixture.world.vetogate(&["pause"]).succeeded();
    let earlier = fixture.requests.queue().unwrap().get(2).unwrap();
    fixture.requests.submit(&earlier.decided.unwrap().proof.signed[0]).unwrap();
    fixture.bash("touch notes.txt").denies("paused");
}

#[test]
fn without_a_signer_the_deny_says_how_to_enrol_one() {
    let world = World::guarded("");
    let payload = world.payload("Bash", json!({ "command": PUSH })).to_string();
    world.hook("codex", payload).answer().denies("vetogate signer add");
    assert!(world.vetogate(&["away"]).stderr.contains("vetogate signer add"));
}

#[test]
fn a_push_is_described_by_the_commits_that_it_would_really_send_or_lose() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.git(&["push", "-q", "origin", "main"]);
    world.git(&["branch", "old", "main~"]);
    world.git(&["checkout", "-q", "-b", "topic"]);
    world.commit();
    world.commit();
    world.git(&["checkout", "-q", "main"]);
    world.commit();
    for (command, consequence) in [
        ("git push origin topic", "pushes 2 commits to topic on origin"),
        ("git checkout -b new && git push origin new", "pushes 1 commit to new on origin"),
        ("git push -f origin old:main", "overwrites main on origin, which loses 1 commit"),
        ("git push origin :main", "deletes main from origin, which loses 2 commits"),
    ] {
        let request = fixture.requests.queue().unwrap().get(fixture.ask(command)).unwrap();
        assert_eq!(request.shown.consequence, consequence);
    }
    let number = fixture.ask("git checkout topic && git push origin HEAD").to_string();
    assert!(
        world
            .vetogate(&["show", &number])
            .stdout
            .contains(world.git(&["rev-parse", "topic"]).trim())
    );
}

#[test]
fn an_ask_from_a_policy_that_was_never_accepted_goes_to_the_projects_signers() {
    let fixture = ApprovalFixture::new("");
    let rule =
        "[[rule]]\nid = \"x\"\ncommand = \"broker *\"\nverdict = \"ask\"\nwhy = \"Money.\"\n";
    fixture.world.write("tools/vetogate.toml", rule);
    fixture.approve("cd tools && broker buy");
    fixture.bash("cd tools && broker buy").allows("");
}
