//! What a signature at the terminal takes, and what it reaches.

use jiff::Timestamp;
use vetogate_requests::{Choice, Reply};
use vetogate_sign::{Outcome, Statement};

use crate::signers::PUSHES_PASS;
use crate::support::approvals::{ApprovalFixture, PUSH, instead};
use crate::support::files::await_file_clock;
use crate::support::terminal::{NEW_KEY, PASSPHRASE, UNLOCK};
use crate::support::{World, run};

fn with_two_signers(terms: &str) -> ApprovalFixture {
    let fixture = ApprovalFixture::new("");
    fixture.world.enrol("bob");
    fixture.world.append_to_policy(&format!(
        "\n[[rule]]\nid = \"pair\"\neffect = \"push\"\nverdict = \"ask\"\nwhy = \"Pairs.\"\n{terms}\n"
    ));
    fixture.world.accept(&fixture.world.project);
    fixture
}

#[test]
#[ignore = "needs Python"]
fn yes_answers_every_question_but_the_passphrase() {
    let world = World::guarded("");
    world.append_to_policy(PUSHES_PASS);
    world.at_terminal(&[], &["policy", "accept", "--yes"]).succeeded();
    world.bash(PUSH).passes();

    world.at_terminal(&NEW_KEY, &["signer", "add", "--name", "ada", "--yes"]).succeeded();
    world.append_to_policy(&PUSHES_PASS.replace("git.push", "git.force-push"));
    assert_eq!(world.vetogate(&["policy", "accept", "--yes"]).code, 1);
    let accepted = world.signing(&["policy", "accept", "--yes"]).succeeded().stdout;
    assert!(accepted.contains(UNLOCK.0) && !accepted.contains(PASSPHRASE), "{accepted}");
    world.vetogate(&["policy", "accept", "--dry-run", "--yes"]).succeeded();

    world.vetogate(&["away", "--yes"]).succeeded();
    world.vetogate(&["pause", "--yes"]).succeeded();
    assert_eq!(world.vetogate(&["resume", "--yes"]).code, 1);
    let cancelled = world.at_terminal(&[(UNLOCK.0, "a pass\x03")], &["approve", "1", "--yes"]);
    assert!(cancelled.code == 1 && cancelled.stdout.contains("cancelled"), "{cancelled:#?}");
    world.bash("touch notes.md").denies("paused");
    world.signing(&["approve", "1", "--yes"]).succeeded();
    world.bash("touch notes.md").passes();
}

#[test]
#[ignore = "needs jq"]
fn the_proof_that_show_prints_is_verified_by_ssh_keygen_as_the_manual_says() {
    let fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    let manual = include_str!("../../../docs/statements.md");
    let script = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    fixture.world.write("signer.pub", &fixture.key.public_key().to_string());
    let mut shell = fixture.world.command("sh");
    let script =
        format!("vetogate() {{ \"$0\" \"$@\"; }}\n{}", script.replace("show 12", "show 1"));
    let checked = run(shell.args(["-ec", &script, crate::support::VETOGATE]), b"").succeeded();
    assert!(checked.stdout.contains("Good \"vetogate\" signature for signer"), "{checked:#?}");
}

#[test]
#[ignore = "needs Python"]
fn the_same_command_again_signs_with_the_other_key_and_joins() {
    let fixture = with_two_signers("signatures = 2");
    let number = fixture.ask(PUSH).to_string();
    let approve = ["approve", &number, "--reason", "Reviewed"];
    assert_eq!(fixture.world.signing(&approve).code, 3);
    fixture.world.signing(&approve).succeeded();
    fixture.bash(PUSH).allows("ada, bob");
}

#[test]
#[ignore = "needs Python"]
fn a_second_signer_does_not_join_an_approval_that_grants_something_unseen() {
    let fixture = with_two_signers("signatures = 2");
    let request = |command| fixture.requests.queue().unwrap().get(fixture.ask(command)).unwrap();
    let (seen, unseen) = (request("git push origin main:review"), request(PUSH));
    let swapped = Outcome::approve(&unseen.shown, Timestamp::MAX).unwrap();
    let decision = seen.decision(swapped, None).unwrap();
    let reply = Reply::Join(decision.id);
    let statement = Statement::new(vec![decision], Timestamp::now()).unwrap();
    fixture.requests.submit(&fixture.key.sign(statement).unwrap()).unwrap();

    let join = Choice { number: seen.number, reply, feedback: None };
    assert!(fixture.requests.draft(&[join]).is_err());
    let plain = fixture.signed(&fixture.world.key("bob"), seen.number, Reply::APPROVE, None);
    fixture.requests.submit(&plain).unwrap();
    assert_eq!(fixture.ask(PUSH), unseen.number);
}

#[test]
#[ignore = "needs Python"]
fn one_signer_cannot_remove_a_rule_that_takes_someone_else() {
    let fixture = with_two_signers("independent = true");
    let policy = fixture.world.read("vetogate.toml");
    fixture.world.write("vetogate.toml", &policy.replace("independent = true", ""));
    let filed = fixture.world.signing(&["policy", "accept"]);
    assert!(filed.code == 3 && filed.stdout.contains("2 signatures"), "{filed:#?}");
}

#[test]
fn a_script_that_changed_arguments_name_must_be_as_it_was_when_they_were_signed() {
    let fixture = ApprovalFixture::new("");
    fixture.world.write("release.sh", "git push origin main:review\n");
    fixture.decide(fixture.ask(PUSH), instead("sh release.sh"), None);
    fixture.bash(PUSH).allows("sh release.sh");

    fixture.decide(fixture.ask(PUSH), instead("sh release.sh"), None);
    await_file_clock();
    fixture.world.write("release.sh", "npm publish\n");
    fixture.bash(PUSH).denies("release.sh has changed");
}

#[test]
fn a_killed_push_is_not_made_by_pushing_every_branch() {
    let fixture = ApprovalFixture::new("");
    fixture.decide(fixture.ask("git push origin main:review"), Reply::Kill, None);
    fixture.ask("git push --all origin");
    fixture.decide(fixture.ask(PUSH), Reply::Kill, None);
    for command in ["git push --all origin", "git push --mirror"] {
        fixture.bash(command).denies("killed");
    }
    fixture.ask("git push --all ../elsewhere.git");
}

#[test]
#[ignore = "needs Python"]
fn a_policy_request_from_a_second_clone_is_accepted_in_that_clone() {
    let ApprovalFixture { world, .. } = ApprovalFixture::new("");
    world.git(&["clone", "-q", ".", "../second"]);
    let second = world.home.join("second");
    world.accept(&second);
    let policy = second.join("vetogate.toml");
    let in_second = |arguments: &[&str]| {
        run(world.command(crate::support::VETOGATE).current_dir(&second).args(arguments), b"")
    };
    // The second time, the first clone is a version behind.
    for (number, rule) in [("1", "git.push"), ("2", "git.force-push")] {
        world.write(&policy, &(world.read(&policy) + &PUSHES_PASS.replace("git.push", rule)));
        assert_eq!(in_second(&["policy", "accept", "--request"]).code, 3);
        world.signing(&["approve", number]).succeeded();
        in_second(&["policy", "accept", "--dry-run"]).succeeded();
    }
    world.bash_in(&second, PUSH).passes();
    world.bash(PUSH).asks("git.push");
    assert_eq!(world.git(&["status", "--short"]), "");
}
