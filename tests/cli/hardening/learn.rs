use serde_json::{Value, json};
use vetogate_requests::Reply;

use crate::support::World;
use crate::support::approvals::ApprovalFixture;

fn names(report: &Value) -> Vec<&str> {
    report["drafts"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

/// Asks at the host's prompt, where the person says yes or no, unless their yes is remembered.
fn prompted(world: &World, command: &str, runs: bool) {
    let mut payload = world.payload("Bash", json!({ "command": command }));
    assert_ne!(world.hook("claude", payload.to_string()).answer().verdict, "deny");
    if runs {
        payload["hook_event_name"] = json!("PostToolUse");
        world.hook("claude", payload.to_string()).succeeded();
    }
}

#[test]
#[ignore = "slow"]
fn a_reason_given_three_times_becomes_a_review_rule_or_a_proposal_once_signed() {
    let fixture =
        ApprovalFixture::new("[zones]\nauthority = ['brain/**']\npublic = ['output/**']\n");
    let world = &fixture.world;
    let reasons = [
        "Don't say \"artisanal\".",
        "The tone is too formal",
        "Never use “Artisanal”, please",
        "Tone too formal again.",
        "Wrong price",
        "drop \"artisanal\"",
        "the tone is still too formal",
        "Wrong price",
    ];
    for (reason, number) in reasons.into_iter().zip(1..) {
        let post = format!("output/posts/{number}.md");
        world.write(&post, "Our artisanal bread.\n");
        assert_eq!(world.vetogate(&["submit", &post, "--gate", "text"]).code, 3);
        fixture.decide(number, Reply::SendBack, Some(reason));
    }
    world.vetogate(&["review", "output/posts/1.md"]).succeeded();

    let report = world.vetogate(&["learn", "--json"]).json();
    assert_eq!(names(&report), ["no-artisanal", "the-tone-is-too-formal"]);
    assert_eq!(world.vetogate(&["learn", "--json"]).json()["requests"], report["requests"]);
    for request in report["requests"].as_array().unwrap() {
        fixture.decide(request["request"].as_u64().unwrap(), Reply::APPROVE, None);
    }
    assert_eq!(world.vetogate(&["review", "output/posts/1.md"]).code, 1);
    assert_eq!(world.read("brain/lessons.md"), "- The tone is too formal\n");
    assert_eq!(names(&world.vetogate(&["learn", "--json"]).succeeded().json()), [""; 0]);
}

#[test]
fn only_a_question_that_always_got_a_yes_becomes_an_exception_and_a_narrow_one() {
    let world = World::guarded("");
    for round in 0..5 {
        prompted(
            &world,
            &format!("git commit --allow-empty -m {round} && git push -u origin HEAD:docs"),
            true,
        );
        prompted(&world, "npm publish", true);
        prompted(&world, "cat .env", true);
    }
    prompted(&world, "npm publish", false);
    let fixture = ApprovalFixture::around(world);
    let world = &fixture.world;

    let report = world.vetogate(&["learn", "--json"]).json();
    assert_eq!(names(&report), ["allow-git-push-docs"]);
    let shown = world.vetogate(&["learn", "--dry-run"]).stdout;
    for why in
        ["`npm publish` was approved 5 times, but one question", "no exception to secret.read"]
    {
        assert!(shown.contains(why) && report["left_out"].to_string().contains(why), "{shown}");
    }
    world.bash("git push origin HEAD:docs").asks("");
    fixture.decide(report["requests"][0]["request"].as_u64().unwrap(), Reply::APPROVE, None);
    world.bash("git push origin HEAD:docs").passes();
    for wider in ["HEAD:main", "HEAD:docs HEAD:main", "HEAD:docs --force"] {
        world.bash(&format!("git push origin {wider}")).asks("");
    }
}

#[test]
fn calls_that_differ_in_an_id_or_a_name_add_up_to_one_narrow_exception() {
    let world = World::guarded("");
    world.git(&["remote", "add", "origin", "git@github.com:acme/7.git"]);
    let reply = |request, comment| {
        format!(
            "gh api -X POST repos/acme/7/pulls/{request}/comments/{comment}/replies -f body=No{comment}"
        )
    };
    for round in 1..=5 {
        world.git(&["switch", "-qc", &format!("chore/tidy-{round}")]);
        for command in [
            "git push".to_owned(),
            reply(4, round),
            format!("ssh web-1 'journalctl -u app{round}'"),
            format!("git push origin HEAD:release/{round}"),
            format!("git push origin HEAD:fix/{round}"),
            format!("gh pr merge {round}"),
            format!("ssh db-{round} uptime"),
        ] {
            prompted(&world, &command, true);
        }
    }
    prompted(&world, "git push origin HEAD:fix/6", false);
    world.git(&["switch", "-q", "main"]);

    let report = world.vetogate(&["learn", "--write", "--json"]).succeeded().json();
    assert_eq!(names(&report).len(), 3, "{report:#}");
    world.accept(&world.project);
    for same in ["git push origin HEAD:chore/other", &reply(9, 99), "ssh web-1 'df -h'"] {
        world.bash(same).passes();
    }
    for other in [
        "git push",
        "git push -f origin HEAD:chore/other",
        "git push https://example.net/a.git HEAD:chore/other",
        &reply(9, 99).replace("acme/7", "acme/8"),
        "gh pr merge 6",
        "ssh web-1 reboot",
        "ssh web-2 uptime",
    ] {
        world.bash(other).asks("");
    }
    assert_eq!(names(&world.vetogate(&["learn", "--json"]).json()), [""; 0]);
}

#[test]
fn the_numbers_of_a_pipelines_runs_add_up_and_those_of_workflows_do_not() {
    let world = World::guarded("");
    let rerun = |run| format!("gh run rerun {run} --failed");
    let by_api = |run| format!("gh api -X POST repos/acme/7/actions/runs/{run}/rerun");
    for run in 100..105 {
        for command in [rerun(run), by_api(run), format!("gh workflow run {run}")] {
            prompted(&world, &command, true);
        }
    }
    world.vetogate(&["learn", "--write"]).succeeded();
    world.accept(&world.project);
    world.bash(&rerun(999)).passes();
    world.bash(&by_api(999)).passes();
    for other in [
        "gh run rerun 999",
        "gh run rerun 999 --failed -R other/app",
        "gh run rerun --repo=other/app --failed",
        "gh run delete 999",
        "gh workflow run 999",
        &by_api(999).replace("acme/7", "acme/8"),
    ] {
        world.bash(other).asks("");
    }
}

#[test]
fn an_incident_is_drafted_from_a_command_a_tool_or_the_log_and_written_as_the_file_is_saved() {
    let world = World::guarded("\u{feff}version = 1\r\n");
    world.bash("npm publish").asks("");
    let entry = format!("log:{}", world.log().last().unwrap()["number"]);
    let drafted = |flags: &[&str]| {
        let report = world.vetogate(&[&["learn", "--dry-run", "--json", "--from"], flags].concat());
        report.succeeded().json()["drafts"][0]["policy"].as_str().unwrap().to_owned()
    };
    assert!(drafted(&[&entry, "--verdict", "ask"]).starts_with("[[pin]]"));
    assert!(drafted(&[&entry]).contains("id = \"no-npm-publish\""));
    assert!(drafted(&["mcp__notes__list"]).contains("tool = \"mcp__notes__list\""));
    assert!(drafted(&["rm notes"]).contains("command = \"rm notes\""));
    assert!(!drafted(&["broker sell https://me:hunter2hunter2@example.com"]).contains("hunter2"));
    assert!(
        world.vetogate(&["learn", "--from", "broker sell; mailer send"]).stderr.contains("--match")
    );

    assert_eq!(world.vetogate(&["learn", "--from", "broker sell"]).code, 3);
    world.bash("vetogate learn --from 'broker sell' --write").denies("person");
    let written = world
        .vetogate(&["learn", "--from", "broker sell", "--why", "a\"\n[[signer]]", "--write"])
        .succeeded();
    assert!(written.stdout.contains("applies at once"), "{written:#?}");
    assert!(!world.read("vetogate.toml").replace("\r\n", "").contains('\n'));
    world.bash("broker sell ACME").denies("no-broker-sell");
    world.vetogate(&["policy", "test"]).succeeded();
}

#[test]
fn a_drafted_rule_aims_at_what_did_the_harm_and_spares_ordinary_work() {
    let world = World::guarded("");
    for (incident, again, ordinary) in [
        ("git commit --no-verify -qm wip", "git commit -m fix --no-verify", "git commit -m fix"),
        ("git reset -q --soft HEAD~3", "git reset --soft HEAD~1", "git reset README.md"),
        ("cat > rates.yml <<END\nrate: 0\nEND", "echo 1 >> rates.yml", "cat README.md > copy.md"),
        ("terraform apply -auto-approve", "terraform apply", "terraform plan"),
        ("npx prisma db seed", "prisma db seed", "npx prisma db pull"),
        ("python3 scripts/wipe.py", "./scripts/wipe.py", "python3 src/app.py"),
    ] {
        world.vetogate(&["learn", "--from", incident, "--why", "Learnt.", "--write"]).succeeded();
        world.accept(&world.project);
        world.bash(again).denies("Learnt.");
        world.bash(ordinary).passes();
    }
    let elsewhere = world.vetogate(&["learn", "--from", "cat > ~/.profile"]);
    assert!(elsewhere.code == 1 && elsewhere.stderr.contains("`path`"), "{elsewhere:#?}");
}
