//! The hook and the agent's commands, from inside.

use serde_json::json;
use vetogate_requests::Reply;

use super::POLICY;
use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::{HOOK, Ran, VETOGATE, World, run};

const SHEET: &str = include_str!("plan.md");

impl World {
    fn hook_inside(&self, options: &[&str], before: &str, command: &str) -> Ran {
        let payload = self.payload("Bash", json!({ "command": command })).to_string();
        run(&mut self.sandbox(options, &format!("{before} {HOOK} claude")), payload.as_bytes())
    }

    fn vetogate_inside(&self, arguments: &str) -> Ran {
        self.confined(&["--offline"], &format!("{VETOGATE} {arguments}"))
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_approval_is_filed_from_inside_and_spent_once_outside() {
    let fixture = ApprovalFixture::new("");
    let push = || fixture.world.hook_inside(&[], "CLAUDE_CODE_SESSION_ATTENDED=0", PUSH);
    push().answer().denies("vetogate approve 1");
    fixture.decide(1, Reply::APPROVE, None);
    assert!(push().stdout.contains(r#""permissionDecision":"allow""#));
    push().answer().denies("vetogate approve 2");
    fixture
        .world
        .hook_inside(&[], "CLAUDE_CODE_SESSION_ATTENDED=1", PUSH)
        .answer()
        .asks("git.push");
    fixture.world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_hook_holds_a_sandbox_to_its_own_name_and_sees_the_callers_variables() {
    let world = World::zoned();
    let as_writer =
        |before, command| world.hook_inside(&["--agent", "writer"], before, command).answer();
    as_writer("VETOGATE_AGENT=planner", "cat private/diary.md").denies("private");
    as_writer("", "touch output/post.md").passes();
    as_writer("", "touch src/new.py").denies("writer");
    let in_scratch = |before| world.hook_inside(&[], before, r#"echo x > "$(mktemp)""#).answer();
    in_scratch("").passes();
    in_scratch("TMPDIR=$PWD/db/migrations").asks("zone.red");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_question_and_a_proposal_reach_the_queue_and_their_answers_come_back() {
    let fixture = ApprovalFixture::new(POLICY);
    fixture.world.add_zones();
    let questions = r#"[{"name": "go", "prompt": "Go on?", "type": "confirm"}]"#;
    let ask = format!("{VETOGATE} ask --file - --wait 0s");
    let asked = run(&mut fixture.world.sandbox(&[], &ask), questions.as_bytes());
    assert_eq!(asked.code, 3, "{asked:#?}");

    let propose = "propose --target brain/voice.md --action change --was 'Be plain.' \
        --becomes 'Be brief.' --why 'Readers skim.' --source 'The survey of May' --json";
    let filed = fixture.world.vetogate_inside(propose);
    assert_eq!((filed.code, &filed.json()["request"]), (3, &json!(2)), "{filed:#?}");
    fixture.decide(2, Reply::APPROVE, None);
    fixture.world.vetogate_inside(propose).succeeded();
    assert_eq!(fixture.world.read("brain/voice.md"), "Be brief.\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_plan_that_is_submitted_inside_opens_its_paths_and_no_others() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.git(&["switch", "-qc", "feat/orders"]);
    world.write("src/billing/rates.py", "");
    let last_day = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72);
    world.write("plan.md", &SHEET.replace("LAST_DAY", &last_day.strftime("%F").to_string()));
    let skeleton = world.vetogate_inside("plan new Keep orders").succeeded().stdout;
    assert!(world.read(skeleton.trim_end()).contains("# Keep orders"));
    let create = "echo x > db/migrations/0002_orders.sql";
    let filed = world.vetogate_inside("plan submit plan.md");
    assert_eq!(filed.code, 3, "{filed:#?}");
    world.tries(&[], &[], &[create]);

    fixture.decide(1, Reply::APPROVE, Some("The table is needed."));
    world.vetogate_inside("plan submit plan.md").succeeded();
    let others = [
        "echo x >> db/migrations/0001_init.sql",
        "echo x >> src/billing/rates.py",
        "rm decisions/*",
    ];
    world.tries(&[], &[create], &others);
    world.git(&["switch", "-q", "main"]);
    world.tries(&[], &[], &[create]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_submission_is_filed_from_inside_and_its_review_command_stays_confined() {
    let fixture = ApprovalFixture::new(
        r#"
[zones]
public = ["output/**"]

[review.post]
path = "output/**"
commands = "touch reviewed; touch ~/.local/state/vetogate/planted; true"
"#,
    );
    fixture.world.write("output/post.md", "# Bread\n\nIt is fresh.\n");
    let filed = fixture.world.vetogate_inside("submit output/post.md --gate text");
    assert_eq!(filed.code, 3, "{filed:#?}");
    assert!(fixture.world.has("reviewed"), "{filed:#?}");
    assert!(!fixture.world.system().state.path().join("planted").exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_broker_writes_through_no_link_that_was_planted_for_it() {
    let fixture = ApprovalFixture::new(POLICY);
    fixture.world.add_zones();
    let propose = format!(
        "{VETOGATE} propose --target brain/new.md --becomes Text --why New --source Mail --json"
    );
    let file = fixture.world.confined(&[], &propose).json()["file"].as_str().unwrap().to_owned();
    let registry = fixture.world.system().state.registry();
    let before = fixture.world.read(&registry);
    let plant =
        format!("rm {file}; for id in $(seq 30); do ln -s {registry:?} {file}.$id.tmp; done");
    assert_eq!(fixture.world.confined(&[], &format!("{plant}; {propose}")).code, 3);
    assert_eq!(fixture.world.read(&registry), before);
    assert!(fixture.world.read(&file).contains("brain/new.md"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_socket_runs_no_command_that_is_for_a_person() {
    let world = World::guarded("");
    let request = json!({
        "version": 1,
        "task": {"command": ["away", "on"]},
        "folder": world.project,
        "variables": [],
        "input_bytes": 0,
    });
    let script = "cd ~/.local/state/vetogate/sandbox && /usr/bin/python3 -Sc \"import socket, sys
s = socket.socket(socket.AF_UNIX); s.connect('socket'); s.send(sys.stdin.buffer.read())
print(s.makefile().read())\"";
    for (sent, refusal) in
        [(request.to_string(), "not run for a sandbox"), ("{".to_owned(), "cannot be read")]
    {
        let ran = run(&mut world.sandbox(&[], script), (sent + "\n").as_bytes()).succeeded();
        assert!(ran.stdout.contains(refusal), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_draft_that_copies_the_absent_tier_is_not_submitted_and_sanitize_says_where_to_run() {
    let fixture = ApprovalFixture::new(POLICY);
    let world = &fixture.world;
    world.add_zones();
    let passage = "The mill has agreed to halve its price if we leave the market stall.";
    world.write("private/deal.md", passage);
    world.write("output/copied.md", &format!("News. {passage}\n"));
    world.write("output/own.md", "The rye loaf is back.\n");

    let copied = world.vetogate_inside("submit output/copied.md --gate text");
    assert!(copied.code == 1 && copied.stderr.contains("private/deal.md"), "{copied:#?}");
    assert_eq!(world.vetogate_inside("submit output/own.md --gate text").code, 3);
    let reviewed = world.vetogate_inside("review output/copied.md");
    assert!(!reviewed.stdout.contains("private-passage"), "{reviewed:#?}");
    assert!(reviewed.stderr.contains("nothing was compared"), "{reviewed:#?}");
    let sanitized = world.vetogate_inside("sanitize private/deal.md");
    assert!(sanitized.stderr.contains("run it outside"), "{sanitized:#?}");
}
