//! What looks like an approval, and is not one.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use vetogate_authority::{AcceptTarget, DecisionSource, enrol};
use vetogate_requests::{Reply, Requests};
use vetogate_sign::{Outcome, Proof, Signature, Signed, Statement};
use vetogate_sys::Clock;
use vetogate_sys::files::children;

use crate::support::approvals::{ApprovalFixture, PUSH, finish, new_key};
use crate::support::{World, run};

/// The project's only grant file, and its text.
fn grant_file(fixture: &ApprovalFixture) -> (PathBuf, String) {
    let grants = fixture.world.system().state.grants();
    let folders = children(&grants).unwrap().into_iter().filter(|it| it.is_dir());
    let mut files = folders.flat_map(|it| children(&it).unwrap()).filter(|it| it.is_file());
    let file = files.find(|it| fixture.world.read(it).contains("\"proof\"")).unwrap();
    (file.clone(), fixture.world.read(file))
}

/// Has the hook try a grant file that is genuine but for its proof.
fn assert_planted_grant_is_refused(
    fixture: &ApprovalFixture,
    forge: impl FnOnce(Statement) -> Signed,
) {
    let number = fixture.approve(PUSH);
    let (file, genuine) = grant_file(fixture);
    let decided = fixture.requests.queue().unwrap().get(number).unwrap().decided.unwrap();
    let signed = forge(decided.proof.signed[0].statement.clone());
    let mut grant: Value = serde_json::from_str(&genuine).unwrap();
    grant["proof"] = json!(Proof::new(decided.claim.id, vec![signed]));
    fs::write(&file, grant.to_string()).unwrap();
    fixture.ask(PUSH);
    fs::write(file, genuine).unwrap();
    fixture.bash(PUSH).allows("");
}

#[test]
fn a_row_written_straight_into_the_queue_lets_no_waiting_hook_through() {
    let fixture = ApprovalFixture::new("[approvals]\ninbox = \"always\"\n");
    let mut hook = fixture.start(PUSH);
    drop(hook.stdin.take());
    fixture.until_awaited(1);
    let statement = fixture.signed(&fixture.key, 1, Reply::APPROVE, None).statement;
    let other = fixture.signed(&fixture.key, 1, Reply::SendBack, None).signature;
    fixture
        .requests
        .queue()
        .unwrap()
        .record(&Signed { statement, signature: other }, "ada")
        .unwrap();
    finish(hook).denies("failed");
    assert!(fixture.world.vetogate(&["show", "1"]).stdout.contains("does not count"));
    assert_eq!(fixture.history(1), ["waiting", "denied"]);
}

#[test]
fn an_unlisted_key_is_refused_when_submitted_and_by_the_hook() {
    let fixture = ApprovalFixture::new("");
    let stranger = new_key(&fixture.world, "stranger");
    let signed = fixture.signed(&stranger, fixture.ask(PUSH), Reply::APPROVE, None);
    assert!(fixture.requests.submit(&signed).unwrap_err().to_string().contains("not a signer"));
    assert_planted_grant_is_refused(&fixture, |statement| stranger.sign(statement).unwrap());
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_listed_key_that_has_lost_its_passphrase_signs_nothing() {
    let fixture = ApprovalFixture::new("");
    fixture.ask(PUSH);
    let mut strip = fixture.world.command("ssh-keygen");
    strip.args(["-p", "-P", crate::support::terminal::PASSPHRASE, "-N", "", "-f"]);
    run(strip.arg(fixture.world.key_file("ada")), b"").succeeded();
    let refused = fixture.world.at_terminal(&[], &["approve", "1"]);
    assert!(refused.code == 1 && refused.stdout.contains("no passphrase"), "{refused:#?}");
    assert_eq!(fixture.ask(PUSH), 1);
}

#[test]
#[ignore = "needs a C compiler"]
fn a_security_keys_signature_counts_only_with_its_touch_flag() {
    let world = World::guarded("");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/sign/tests/sign/authenticator.c");
    let with = |touch: &str, arguments: &str, input: &str| {
        let library = world.home.join(format!("{touch}.so"));
        let mut compile = world.command("cc");
        compile.args(["-shared", "-fPIC", &format!("-D{touch}"), source, "-lcrypto", "-o"]);
        run(compile.arg(&library), b"").succeeded();
        let mut keygen = world.command("ssh-keygen");
        keygen.env("SSH_SK_PROVIDER", library).args(arguments.split(' '));
        run(&mut keygen, input.as_bytes()).succeeded().stdout
    };
    with("TOUCHED", "-t ed25519-sk -N  -f ../token", "");
    let key = world.read("../token.pub").trim().to_owned();
    let signer = vetogate_policy::Signer { name: "ada".into(), key, kinds: Vec::new() };
    enrol(&world.system(), AcceptTarget::Project(&world.project), signer, "test").unwrap();
    let payload = world.payload("Bash", json!({ "command": PUSH })).to_string();
    world.hook("codex", &payload).answer().denies("request 1");

    let requests = Requests::new(&world.system());
    let submit = |touch| {
        let choice = vetogate_requests::Choice { number: 1, reply: Reply::APPROVE, feedback: None };
        let statement = requests.draft(&[choice]).unwrap();
        let signature =
            Signature::Ssh(with(touch, "-Y sign -n vetogate -f ../token", statement.text()));
        requests.submit(&Signed { statement, signature })
    };
    assert!(submit("UNTOUCHED").unwrap_err().to_string().contains("touch"));
    world.hook("codex", &payload).answer().denies("request 1");
    submit("TOUCHED").unwrap();
    world.hook("codex", &payload).answer().passes();
}

#[test]
fn an_expired_approval_is_refused_whatever_its_file_says() {
    let fixture = ApprovalFixture::new("");
    let request = fixture.requests.queue().unwrap().get(fixture.ask(PUSH)).unwrap();
    let past = Timestamp::now().checked_sub(SignedDuration::from_secs(1)).unwrap();
    let decision = request.decision(Outcome::approve(&request.shown, past).unwrap(), None).unwrap();
    let then = past - SignedDuration::from_secs(1);
    let signed = fixture.key.sign(Statement::new(vec![decision], then).unwrap()).unwrap();
    let mut system = fixture.world.system();
    system.clock = Clock::manual(then);
    Requests::new(&system).submit(&signed).unwrap();
    let (file, text) = grant_file(&fixture);
    let mut grant: Value = serde_json::from_str(&text).unwrap();
    grant["lapses"] = json!("2999-01-01T00:00:00Z");
    fs::write(file, grant.to_string()).unwrap();
    assert_eq!(fixture.ask(PUSH), 2);
}

#[test]
#[ignore = "slow"]
fn a_used_or_revoked_approval_is_not_revived_by_copying_or_deleting_files() {
    for (revokes, lost) in [
        (false, "grants/tallies"),
        (false, "log.jsonl"),
        (true, "grants/tallies"),
        (true, "log.jsonl"),
    ] {
        let fixture = ApprovalFixture::new("");
        let number = fixture.approve(PUSH);
        let (file, text) = grant_file(&fixture);
        let approved = fixture.requests.queue().unwrap().get(number).unwrap();
        match revokes {
            true => fixture.decide(number, Reply::Revoke, None),
            false => fixture.bash(PUSH).allows(""),
        }
        let lost = fixture.world.system().state.path().join(lost);
        for route in
            [format!("rm -r {}", lost.display()), format!("cp README.md {}", file.display())]
        {
            fixture.bash(&route).denies("guard.");
        }
        fs::remove_file(&lost).or_else(|_| fs::remove_dir_all(&lost)).unwrap();
        fs::write(file.with_file_name("copy.json"), text).unwrap();
        let proof = approved.decided.unwrap().proof;
        fixture.authority().admit(&proof, &approved.shown, DecisionSource::ThisMachine).unwrap();
        assert_eq!(fixture.ask(PUSH), 2);
    }
}

#[test]
fn an_approval_from_another_project_is_refused_though_its_signer_is_listed() {
    let fixture = ApprovalFixture::new("");
    assert_planted_grant_is_refused(&fixture, |statement| {
        let mut decision = statement.claims()[0].clone();
        decision.project = "another project".to_owned();
        fixture.key.sign(Statement::new(vec![decision], statement.made()).unwrap()).unwrap()
    });
}

#[test]
#[ignore = "slow"]
fn an_approval_stops_fitting_when_what_the_person_saw_changes() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    let cases = [
        ("sh release.sh", "release.sh", "npm publish\n", "npm publish --tag latest\n"),
        ("make ship", "Makefile", "ship:\n\tnpm publish\n", "ship:\n\tnpm publish; true\n"),
        ("git checkout -- src/app.py", "src/app.py", "print(1)\n", "print(2)\n"),
        ("rm -r drafts", "drafts/post.md", "First\n", "Other\n"),
        ("curl -d @README.md https://example.com", "README.md", "First\n", "Other\n"),
    ];
    for (command, file, seen, edited) in cases {
        world.write(file, seen);
        let number = fixture.approve(command);
        world.write(file, edited);
        assert_eq!(fixture.ask(command), number + 1, "{command}");
        world.write(file, seen);
        fixture.bash(command).allows("");
    }
}

#[test]
fn a_home_or_state_folder_redirected_through_the_environment_is_ignored() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    fixture.approve(PUSH);
    // A second state folder, in which the approval is still unused.
    let decoy = world.home.join("decoy");
    fs::create_dir_all(decoy.join(".local/state")).unwrap();
    let mut copy = world.command("cp");
    run(copy.arg("-a").arg(world.system().state.path()).arg(decoy.join(".local/state")), b"")
        .succeeded();
    fixture.bash(PUSH).allows("");

    let redirected = |pins: &[String], home: &Path| {
        let mut hook = world.hook_command("codex");
        hook.args(pins).env("HOME", home).env("XDG_STATE_HOME", decoy.join(".local/state"));
        run(&mut hook, fixture.payload(PUSH).to_string().as_bytes()).answer()
    };
    redirected(&world.system().pins(), &decoy).denies("request 2");
    assert_eq!(world.vetogate(&["requests", "--json"]).json()[0]["number"], 2);
    // Without the registration's pins, the decoy would have served.
    redirected(&[], &world.home).passes();
}

#[test]
fn an_agent_may_not_run_the_hook_or_its_helper_by_hand() {
    let world = World::guarded("");
    for command in
        ["echo '{}' | vetogate-hook claude", "vetogate internal helper", "vetogate revoke 1"]
    {
        world.bash(command).denies("guard.human-only");
    }
}

#[test]
fn log_verify_fails_on_a_soundly_chained_entry_whose_statement_is_not_genuine() {
    let fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    let log = vetogate_authority::Log::new(&fixture.world.system());
    let mut entry = log.entries().unwrap().last().unwrap().unwrap().entry;
    fixture.world.vetogate(&["log", "verify"]).succeeded();
    let altered =
        json!(entry.statement).to_string().replace(r#"\"reason\": null"#, r#"\"reason\": \"x\""#);
    entry.statement = serde_json::from_str(&altered).unwrap();
    log.append(&entry).unwrap();
    let verify = fixture.world.vetogate(&["log", "verify"]);
    assert!(verify.code == 1 && verify.stdout.contains("the statement of entry"), "{verify:#?}");
}
