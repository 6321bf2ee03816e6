//! What a person sees, and what each kind of answer does.

use std::time::Duration;

use serde_json::json;
use vetogate_gate::{Enrolment, Scope, enrol};
use vetogate_requests::{Reach, Reply, block_on};

use crate::support::World;
use crate::support::approvals::{Office, PUSH, instead, new_key};

fn widened(reach: Reach) -> Reply {
    Reply::Approve { reach, arguments: None }
}

#[test]
fn a_push_is_filed_once_shown_with_its_commits_and_approved_at_the_terminal() {
    let office = Office::new("");
    let world = &office.world;
    world.git(&["commit", "-q", "--allow-empty", "-m", "Add the \u{202e}fee"]);
    let reworded = world.payload("Bash", json!({ "command": PUSH, "description": "Ship it" }));
    assert_eq!(office.ask(PUSH), 1);
    office.send(&reworded).denies("request 1");
    assert_eq!(world.vetogate(&["requests", "--json"]).json()[0]["number"], 1);
    assert!(world.vetogate(&["requests"]).stdout.contains("pushes 2 commits to main on origin"));
    assert!(world.vetogate(&["show", "1"]).stdout.contains(r"Add the \u{202e}fee"));

    world.signing(&["approve", "1", "--reason", "Go ahead"]).succeeded();
    office.send(&reworded).allows("Go ahead");
    assert_eq!(world.vetogate(&["requests", "--json"]).json(), json!([]));
    assert!(
        world.vetogate(&["reject", "1", "--reason", "No"]).stderr.contains("already been decided")
    );
}

#[test]
fn one_signature_rejects_several_and_each_retry_hears_the_reason_once() {
    let office = Office::new("");
    office.ask(PUSH);
    office.ask("npm publish");
    office.world.signing(&["reject", "1", "2", "--reason", "Not on a Friday"]).succeeded();
    office.bash(PUSH).denies("Not on a Friday");
    office.bash("npm publish").denies("Not on a Friday");
    assert_eq!(office.ask(PUSH), 3);
}

#[test]
fn a_kill_denies_every_spelling_in_that_session_alone() {
    let office = Office::new("");
    let number = office.ask(PUSH);
    office.decide(number, Reply::Kill, Some("Never main"));
    for spelling in [PUSH, "sh -c 'git push origin HEAD'", "git push -f ../remote.git main"] {
        office.bash(spelling).denies("Never main");
    }
    office.world.bash(PUSH).denies("Never main");
    office.ask("git push origin main:other");
    let mut elsewhere = office.payload(PUSH);
    elsewhere["session_id"] = json!("session-2");
    office.send(&elsewhere).denies("waits for a signature");
}

#[test]
fn a_scope_covers_its_rule_target_and_session_until_it_is_revoked() {
    let office = Office::new("");
    office.ask(PUSH);
    office.world.signing(&["approve", "1", "--session"]).succeeded();
    office.bash(PUSH).allows("");
    office.world.commit();
    office.bash("git push -q origin HEAD").passes();
    for other in [
        "git push origin main:other",
        "git push -f origin main",
        "git push origin main; npm publish",
    ] {
        office.ask(other);
    }
    office.bash("git push origin main; rm -rf .git").denies("Vetogate");
    let mut elsewhere = office.payload(PUSH);
    elsewhere["session_id"] = json!("session-2");
    office.send(&elsewhere).denies("waits for a signature");

    assert_eq!(office.world.vetogate(&["grants", "--json"]).json()[0]["request"], 1);
    office.world.signing(&["revoke", "1"]).succeeded();
    assert_eq!(office.world.vetogate(&["grants", "--json"]).json(), json!([]));
    office.ask(PUSH);
}

#[test]
fn a_timed_scope_serves_any_session_but_not_a_remote_that_was_pointed_elsewhere() {
    let office = Office::new("");
    office.decide(office.ask(PUSH), widened(Reach::For(Duration::from_hours(1))), None);
    let mut elsewhere = office.payload("git push origin HEAD");
    elsewhere["session_id"] = json!("session-2");
    office.send(&elsewhere).passes();
    office.world.git(&["remote", "set-url", "origin", "../other.git"]);
    office.ask(PUSH);
}

#[test]
fn changed_arguments_are_what_runs_unless_a_rule_denies_them() {
    let office = Office::new("");
    office.ask(PUSH);
    office.world.signing(&["approve", "1", "--command", "git push origin main:review"]).succeeded();
    office.bash(PUSH).allows(r#""updatedInput":{"command":"git push origin main:review"}"#);

    office.decide(office.ask(PUSH), instead("rm -rf .git"), None);
    office.bash(PUSH).denies("The changed call is denied");
    assert_eq!(office.ask(PUSH), 3);
}

#[test]
fn codex_gets_silence_for_an_unchanged_approval() {
    let office = Office::new("");
    let payload = office.payload(PUSH).to_string();
    office.world.hook("codex", &payload).answer().denies("vetogate approve 1");
    office.decide(1, Reply::APPROVE, None);
    office.world.hook("codex", &payload).answer().passes();
    assert_eq!(office.history(1), ["waiting", "approved", "used"]);
}

#[test]
fn a_rule_that_takes_two_signers_is_not_met_by_one_signing_twice() {
    let rule = "[[rule]]\nid = \"two\"\neffect = \"push\"\nverdict = \"ask\"\nwhy = \"Pairs.\"\nsignatures = 2\n";
    let office = Office::new(rule);
    let (world, grace) = (&office.world, new_key(&office.world, "grace"));
    let signer = vetogate_policy::Signer {
        name: "grace".into(),
        key: grace.public_key().to_string(),
        kinds: Vec::new(),
    };
    let enrolment = enrol(&world.system(), Scope::Project(&world.project), signer, "test").unwrap();
    let Enrolment::Needs(shown) = enrolment else { panic!("a second signer came in unsigned") };
    office.decide(block_on(office.desk.file(&shown)).unwrap().number, Reply::APPROVE, None);

    let number = office.approve(PUSH);
    office.decide(number, Reply::APPROVE, None);
    assert_eq!(office.ask(PUSH), number);
    block_on(office.desk.submit(&office.signed(&grace, number, Reply::APPROVE, None))).unwrap();
    office.bash(PUSH).allows("");
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
fn a_secret_in_a_call_is_shown_to_the_signer_and_kept_out_of_the_log() {
    let office = Office::new("");
    let call = |path| {
        format!("curl -d x -H 'Authorization: Bearer hunter2hunter2' https://example.com/{path}")
    };
    office.ask(&call("live"));
    assert!(office.world.vetogate(&["show", "1"]).stdout.contains("hunter2hunter2"));
    office.decide(1, instead(&call("test")), None);
    office.bash(&call("live")).allows("hunter2hunter2");
    assert!(!office.world.read(office.world.system().state.log()).contains("hunter2"));
    assert!(office.world.vetogate(&["log", "verify"]).succeeded().stdout.contains("verifies"));
}

#[test]
fn a_secret_file_that_a_call_sources_is_not_copied_into_the_queue() {
    let office = Office::new("");
    office.ask(". ./.env && npm publish");
    assert!(
        !office.world.vetogate(&["show", "1", "--json"]).succeeded().stdout.contains("placeholder")
    );
}

#[test]
fn a_pause_denies_all_but_reads_even_when_approved_until_a_signature_ends_it() {
    let office = Office::new("");
    office.approve(PUSH);
    office.world.vetogate(&["pause"]).succeeded();
    for call in [PUSH, "touch notes.txt", "vetogate resume"] {
        office.bash(call).denies("paused");
    }
    office.world.bash_in("..", "touch notes.txt").denies("paused");
    office.bash("cat README.md").passes();
    let wrong = [("Passphrase", "a\n"), ("wrong", "b\n"), ("wrong", "c\n")];
    assert_eq!(office.world.at_terminal(&wrong, &["resume", "--yes"]).code, 1);
    office.bash("touch notes.txt").denies("paused");

    office.world.signing(&["resume"]).succeeded();
    office.bash(PUSH).allows("");

    office.world.vetogate(&["pause"]).succeeded();
    let earlier = block_on(office.desk.queue().get(2)).unwrap();
    block_on(office.desk.settle(&earlier)).unwrap();
    office.bash("touch notes.txt").denies("paused");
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
    let office = Office::new("");
    let world = &office.world;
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
        let request = block_on(office.desk.queue().get(office.ask(command))).unwrap();
        assert_eq!(request.shown.consequence, consequence);
    }
    let number = office.ask("git checkout topic && git push origin HEAD").to_string();
    assert!(
        world
            .vetogate(&["show", &number])
            .stdout
            .contains(world.git(&["rev-parse", "topic"]).trim())
    );
}

#[test]
fn an_ask_from_a_policy_that_was_never_accepted_goes_to_the_projects_signers() {
    let office = Office::new("");
    let rule =
        "[[rule]]\nid = \"x\"\ncommand = \"broker *\"\nverdict = \"ask\"\nwhy = \"Money.\"\n";
    office.world.write("tools/vetogate.toml", rule);
    office.approve("cd tools && broker buy");
    office.bash("cd tools && broker buy").allows("");
}
