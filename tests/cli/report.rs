//! `vetogate report`: what an agent did in one session.

use std::fs;

use serde_json::{Value, json};
use vetogate_requests::Reply;

use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::files::files_holding;
use crate::support::session::{Agent, sh};
use crate::support::{VETOGATE, World, run};

const FEATURES: &str =
    "[[exception]]\nrule = 'git.push'\nbranch = 'feat/*'\nwhy = 'Review comes later.'\n";
const DENY: &str = "[[rule]]\nid = 'no-orders'\ncommand = 'broker *'\nverdict = 'deny'\nwhy = 'A person does that.'\n";
const PRIVATE_TIER: &str =
    "[zones]\nprivate = ['private/**']\n[agent.default]\nread = ['**', 'private/**']\n";

fn screen(world: &World) -> String {
    world.vetogate(&["report"]).succeeded().stdout
}

fn report(world: &World) -> Value {
    world.vetogate(&["report", "--json"]).succeeded().json()
}

/// Some fields of each item in a list, as one text an item.
fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| Vec::from_iter(keys.iter().map(|key| text(&item[key]))).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

fn files(report: &Value) -> Vec<String> {
    rows(&report["files"], &["change", "path"])
}

fn with_remote(policy: &str) -> World {
    let world = World::guarded(policy);
    sh(
        &world,
        "git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q",
    );
    world
}

#[test]
fn one_screen_tells_what_a_session_did_and_its_undo_takes_it_back() {
    let world = with_remote(&format!("{FEATURES}{DENY}"));
    let agent = Agent::start(&world, "3f2a91c0-77aa", "Add refunds\nand more words");
    agent.bash("git switch -qc feat/refunds && echo refund > src/refunds.py").passes();
    agent.opaquely("echo more >> src/app.py; rm README.md");
    agent.call(
        "npm install left-pad@1",
        Some(r#"echo '{"dependencies":{"left-pad":"1"}}' > package.json"#),
    );
    agent.pretend("curl https://docs.example.com/refunds").passes();
    agent.bash("git add -A && git commit -qm 'Add refunds'");
    agent.bash("git push -q origin feat/refunds").passes();
    agent.call("broker buy", None).denies("no-orders");
    agent.call("broker buy", None).denies("no-orders");
    agent.stop();

    let (text, id) = (screen(&world), world.git(&["rev-parse", "--short=7", "HEAD"]));
    let number = report(&world)["undo"]["snapshot"].to_string();
    assert!(text.starts_with("Session 3f2a91c0: 1 turn, "), "{text}");
    let expected = format!(
        "\
Task        Add refunds
Removed     README.md
Changed     src/app.py
Added       package.json, src/refunds.py
Commits     {} (pushed) Add refunds
Packages    left-pad in package.json
Installs    left-pad (asked of npm)
Hosts named docs.example.com
Exceptions  git.push, 1 call: Review comes later.
Stops       2 denied
            denied (no-orders, 2 times) Bash: broker buy
To go back  vetogate undo {number}
",
        id.trim()
    );
    assert_eq!(text.splitn(3, '\n').last().unwrap(), expected);
    world.vetogate(&["undo", &number, "--yes"]).succeeded();
    assert_eq!(world.read("README.md"), "# App\n");
    assert!(!world.project.join("src/refunds.py").exists());
}

#[test]
fn files_and_commits_are_the_net_of_all_turns_without_the_persons_own() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "a", "Only look");
    agent.stop();
    agent.prompt("First");
    agent.opaquely("echo 1 > scratch; echo 1 > kept; echo 1 > shared; echo 1 >> README.md");
    agent.stop();
    sh(
        &world,
        "echo mine > mine; echo mine >> shared; echo 2 >> src/app.py; git commit -qm Mine src",
    );
    agent.prompt("Second");
    agent.opaquely("rm scratch shared; echo 2 >> kept; git checkout -q README.md");
    agent.bash("git add kept && git commit -qm Draft");
    agent.stop();
    agent.prompt("Third");
    agent.bash("git commit -q --amend -m Final");
    agent.stop();
    world.write("later", "mine\n");

    let report = report(&world);
    assert_eq!(files(&report), ["added kept", "removed shared"]);
    assert_eq!(rows(&report["commits"], &["subject", "is_pushed"]), ["Final false"]);
    assert_eq!(rows(&report["prompts"], &["text"]), ["Only look", "First", "Second", "Third"]);
    assert_eq!(report["undo"]["snapshot"], report["prompts"][1]["snapshot"]);
    assert_eq!(report["is_open"], false);
}

#[test]
fn a_commit_that_was_only_pulled_is_not_the_agents() {
    let world = with_remote("");
    world.git(&["branch", "old"]);
    let agent = Agent::start(&world, "a", "Update");
    sh(
        &world,
        "cd ..; git clone -q remote.git other; cd other; git commit -q --allow-empty -m Theirs; git push -q",
    );
    agent.opaquely(
        "git commit -q --allow-empty -m Ours; git pull -q --rebase origin main; git branch -qD old",
    );
    agent.stop();
    let report = report(&world);
    assert_eq!(rows(&report["commits"], &["subject"]), ["Ours"]);
    assert_eq!(report["removed_refs"], json!(["the branch old"]));
}

#[test]
fn what_is_committed_and_pushed_in_another_worktree_meanwhile_is_not_the_agents() {
    let world = with_remote("");
    world.git(&["worktree", "add", "-q", "../side"]);
    let agent = Agent::start(&world, "a", "Work");
    sh(
        &world,
        "cd ../side; touch theirs; git add -A; git commit -qm Theirs; git push -q origin side",
    );
    agent.opaquely(
        "git switch -qc gone; git commit -q --allow-empty -m Ours; git push -q origin gone
        git switch -q main; git branch -qD gone",
    );
    agent.stop();
    let report = report(&world);
    assert_eq!(rows(&report["commits"], &["subject", "is_pushed"]), ["Ours true"]);
    assert_eq!(report["files"], json!([]));
}

#[test]
fn lost_work_and_a_change_outside_the_project_are_shown() {
    let world = World::guarded("");
    world.write("notes.md", "only here\n");
    world.write("../elsewhere/list.txt", "one\n");
    let agent = Agent::start(&world, "a", "Tidy");
    agent.opaquely("rm notes.md");
    agent.bash("echo two >> ../elsewhere/list.txt");
    agent.stop();

    let (report, outside) = (report(&world), world.home.join("elsewhere/list.txt"));
    assert_eq!(
        files(&report),
        [format!("changed {}", outside.display()), "removed notes.md".into()]
    );
    let number = report["lost"][0]["snapshot"].to_string();
    let line = format!("Lost        `vetogate restore {number} --lost` brings back notes.md\n");
    assert!(screen(&world).contains(&line), "{}", screen(&world));
    world.vetogate(&["restore", &number, "--lost"]).succeeded();
    assert_eq!(world.read("notes.md"), "only here\n");
}

#[test]
fn a_turn_that_has_not_ended_is_reported_as_far_as_it_got() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "a", "Work");
    assert!(screen(&world).contains("Files       None changed.\n"));
    assert_eq!(report(&world)["undo"], Value::Null);
    agent.call("some-tool", None).passes();
    sh(&world, "echo half > half.txt; git add half.txt; git commit -qm Half");
    assert_eq!(files(&report(&world)), ["added half.txt"]);
    let text = screen(&world);
    assert!(
        text.contains("still running, or was interrupted") && text.contains(" Half\n"),
        "{text}"
    );
}

#[test]
fn a_session_is_chosen_by_the_start_of_its_id_from_any_worktree() {
    let world = World::guarded(DENY);
    let refused = |arguments: &[&str], text: &str| {
        let ran = world.vetogate(arguments);
        assert!(ran.code == 1 && ran.stderr.contains(text), "{ran:?}");
    };
    refused(&["report"], "no agent session is recorded");
    world.git(&["worktree", "add", "-q", "../side"]);
    for (id, file) in [("abc", "one"), ("abc-2", "two")] {
        let agent = Agent::start(&world, id, file);
        agent.bash(&format!("echo x > {file}"));
        agent.pretend(&format!("curl https://{file}.example.com"));
        agent.call(&format!("broker {file}"), None);
        agent.stop();
    }
    Agent(&world, "just-opened").event("SessionStart", json!({ "source": "startup" }));
    assert!(screen(&world).contains("\nOthers      abc ("));
    for (arguments, file) in [(&[][..], "two"), (&["abc-"], "two"), (&["abc"], "one")] {
        let mut command = world.command(VETOGATE);
        command.args(["report", "--json"]).args(arguments).current_dir(world.home.join("side"));
        let report = run(&mut command, b"").succeeded().json();
        assert_eq!(files(&report), [format!("added {file}")]);
        assert_eq!(rows(&report["hosts"], &["name"]), [format!("{file}.example.com")]);
        assert_eq!(rows(&report["stops"], &["item"]), [format!("Bash: broker {file}")]);
        assert_eq!(report["undo"]["takes_others"], file == "one");
        assert_eq!(report["is_shared"], false);
    }
    refused(&["report", "ab"], "several sessions start with `ab`: choose one of abc-2, abc");
    refused(&["report", "x"], "no session in this project starts with `x`");
}

#[test]
fn two_sessions_at_once_in_one_folder_are_said_to_be_mixed() {
    let world = World::guarded("");
    let agents = ["a", "b"].map(|id| Agent::start(&world, id, "Work"));
    agents.iter().for_each(|it| drop(it.stop()));
    for id in ["a", "b"] {
        let text = world.vetogate(&["report", id]).succeeded().stdout;
        assert!(text.contains("Another session worked here meanwhile"), "{text}");
    }
}

#[test]
fn a_call_at_the_prompt_counts_only_if_it_ran() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "a", "Send");
    let send = |host: &str| format!("curl -d x https://{host}.example.com");
    agent.call(&send("refused"), None).asks("http.send");
    agent.call(&send("allowed"), None).asks("http.send");
    agent.pretend(&send("allowed")).asks("http.send");
    let report = report(&world);
    assert_eq!(rows(&report["hosts"], &["name", "calls"]), ["allowed.example.com 1"]);
    assert_eq!(rows(&report["stops"], &["outcome"]), ["asked", "asked", "ran"]);
}

#[test]
fn each_request_is_one_stop_with_its_decision() {
    let fixture = ApprovalFixture::new("");
    let agent = Agent::start(&fixture.world, "session-1", "Ship");
    let approved = fixture.approve(PUSH);
    fixture.bash(PUSH).allows("");
    let mut ran = fixture.payload(PUSH);
    ran["hook_event_name"] = json!("PostToolUse");
    fixture.world.hook("claude", ran.to_string());
    let killed = fixture.ask("npm publish");
    fixture.decide(killed, Reply::Kill, Some("Not today."));
    fixture.bash("npm publish").denies("Not today.");
    let waiting = fixture.ask("cargo publish --no-verify && sudo true");
    agent.stop();

    let stops = rows(&report(&fixture.world)["stops"], &["request", "outcome", "by", "reason"]);
    let expected = [
        format!("{approved} ran ada null"),
        format!("{killed} killed ada Not today."),
        format!("{waiting} undecided null null"),
    ];
    assert_eq!(stops, expected);
    let text = screen(&fixture.world);
    assert!(
        text.contains("1 undecided, 1 killed, 1 approved and run\n            undecided ("),
        "{text}"
    );
}

#[test]
fn packages_come_from_manifests_whatever_changed_them() {
    let world = World::guarded("");
    let manifests = [
        (
            "web/package.json",
            r#"{"dependencies":{"old":"1"}}"#,
            r#"{"dependencies":{"old":"2"},"devDependencies":{"@a/b":"1"}}"#,
        ),
        (
            "Cargo.toml",
            "[dependencies]\nold = '1'",
            "[dependencies]\nold = '1'\n[target.'cfg(unix)'.dev-dependencies]\nc = { package = 'libc' }",
        ),
        (
            "pyproject.toml",
            "",
            "[project]\ndependencies = ['httpx[h2]>=1']\n[dependency-groups]\ndev = ['ruff']\n[tool.poetry.dependencies]\npython = '3'",
        ),
        ("requirements.txt", "old==1\n", "old==2\n# why\n-r other.txt\nflask ~= 3\n"),
        (
            "go.mod",
            "module m\n",
            "module m\nrequire (\n\tx.org/a v1\n\tx.org/b v1 // indirect\n)\ngo 1.22\n",
        ),
        ("Gemfile", "gem 'old'\n", "gem 'old'\ngem \"rake\", '13'\n"),
        ("composer.json", "not JSON", r#"{"require":{"a/was-there":"1"}}"#),
    ];
    manifests.iter().for_each(|(path, before, _)| world.write(path, before));
    world.commit();
    let agent = Agent::start(&world, "a", "Try one");
    agent.opaquely("echo tried > requirements.txt");
    agent.stop();
    agent.prompt("Add them");
    manifests.iter().for_each(|(path, _, after)| world.write(path, after));
    agent.stop();
    let names = rows(&report(&world)["packages"], &["name"]);
    assert_eq!(names, ["libc", "rake", "x.org/a", "httpx", "ruff", "flask", "@a/b"]);
}

#[test]
fn an_install_command_gives_only_the_names_of_packages_and_other_calls_store_nothing() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "a", "Install");
    for command in [
        "ls",
        "npm ci",
        "npm install --dry-run no",
        "pip install -r requirements.txt -e . ./local dist/a.whl",
        "echo npm install no",
        "curl http://localhost:3000",
    ] {
        agent.pretend(command);
    }
    assert!(files_holding(&world.system().state.sessions(), "\"installs\"").is_empty());
    assert!(files_holding(&world.system().state.sessions(), "\"hosts\"").is_empty());
    for command in [
        "npm i -D @types/node@22 --tag next",
        "python3 -m pip install -U 'requests>=2' --trusted-host no",
        "cargo add serde --features derive",
        "uv pip install rich",
        "sudo apt-get install -y jq",
    ] {
        agent.pretend(command);
    }
    let installs = rows(&report(&world)["installs"], &["program", "name"]);
    assert_eq!(
        installs,
        ["apt-get jq", "cargo serde", "npm @types/node", "pip requests", "uv rich"]
    );
}

#[test]
fn no_secret_is_shown_or_left_where_agents_read() {
    let world = World::guarded(DENY);
    let agent = Agent::start(&world, "a", "Deploy with ghp_hunter2hunter2hunter2");
    agent.pretend("curl 'https://me:hunter2@api.example.com/hunter2?t=hunter2'");
    agent.pretend("pip install git+https://hunter2@git.example.com/a.git");
    agent.pretend("npm install --auth hunter2 ghp_hunter2hunter2hunter2");
    agent.call("broker --password hunter2", None).denies("no-orders");
    agent.opaquely(
        "echo 'https://hunter2@example.com/a.zip' > requirements.txt; touch ghp_hunter2hunter2hunter2
        git commit -q --allow-empty -m 'Set API_TOKEN=hunter2'",
    );
    agent.stop();
    for text in [screen(&world), report(&world).to_string()] {
        assert!(!text.contains("hunter2"), "{text}");
        for shown in ["Deploy with ***", "api.example.com", "(from an address)", "API_TOKEN=***"] {
            assert!(text.contains(shown), "{shown}: {text}");
        }
    }
    let holding = files_holding(&world.system().state.sessions(), "hunter2");
    assert!(holding.is_empty(), "{holding:?}");
}

#[test]
fn no_text_that_could_quote_the_private_tier_is_shown() {
    let world = World::guarded(&format!("{DENY}{PRIVATE_TIER}"));
    world.write("private/deal.md", "The stonemill halves its price.\n");
    let agent = Agent::start(&world, "a", "Think about the stonemill");
    agent.pretend("curl https://before.example.com").passes();
    agent.call("broker early", None).denies("no-orders");
    assert!(screen(&world).contains("broker early"));
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "private/deal.md" } });
    assert!(agent.event("PreToolUse", read).stdout.contains("has been read"));
    agent.call("broker stonemill", None).denies("no-orders");
    agent.pretend("cargo add stonemill");
    agent.opaquely("echo stonemill > requirements.txt; git commit -q --allow-empty -m stonemill");
    agent.stop();
    for text in [screen(&world), report(&world).to_string()] {
        assert!(!text.contains("stonemill"), "{text}");
        for shown in ["before.example.com", "no-orders", "requirements.txt"] {
            assert!(text.contains(shown), "{shown}: {text}");
        }
    }
    assert_eq!(rows(&report(&world)["commits"], &["subject"]), ["null"]);
    assert!(files_holding(&world.system().state.sessions(), "stonemill").is_empty());
}

#[test]
fn an_agent_may_not_run_it() {
    let world = World::guarded("");
    world.bash("vetogate report --json").denies("guard.human-only");
    world.bash("vetogate report --help").passes();
}

#[test]
fn a_large_session_fits_one_screen_and_cannot_steer_the_terminal() {
    let world = World::guarded(DENY);
    let agent = Agent::start(&world, "\x1b[2Ja", "Go \x1b[31m\u{202e}");
    agent.opaquely(
        r#"touch "$(printf 'a\033[2J\nStops')" "$(printf 'b\377')"
        for n in $(seq 30); do touch file-$n; git commit -q --allow-empty -m "$(printf '\033[H%0200d' $n)"; done"#,
    );
    for number in 0..10 {
        agent.call(&format!("broker '\x1b[1A' {number}"), None).denies("no-orders");
    }
    agent.stop();
    let mut command = world.command(VETOGATE);
    let coloured = run(command.arg("report").env("CLICOLOR_FORCE", "1"), b"").succeeded().stdout;
    let text = coloured.replace("\x1b[1m", "").replace("\x1b[0m", "");
    assert!(!text.contains(['\x1b', '\u{202e}']) && text.contains(r"a\u{1b}[2J\nStops"), "{text}");
    assert!(
        text.lines().count() <= 24 && text.lines().all(|it| it.chars().count() <= 100),
        "{text}"
    );
    assert!(text.contains("and 27 more, which --json lists"), "{text}");
    let report = report(&world);
    let lengths = ["files", "commits", "stops"].map(|list| report[list].as_array().unwrap().len());
    assert_eq!(lengths, [32, 30, 10]);
}

#[test]
fn its_stops_are_found_amid_a_long_log() {
    let world = World::guarded(DENY);
    let agent = Agent::start(&world, "a", "Work");
    agent.call("broker first", None);
    let log = world.system().state.log();
    let (own, mut other) = (fs::read_to_string(&log).unwrap(), world.log().pop().unwrap());
    other["session"] = json!("another");
    let recent = format!("{other}\n").repeat(1000);
    other["time"] = json!("2020-01-01T00:00:00Z");
    let old = format!("{other}\n").repeat(5000);
    fs::write(&log, format!("{old}{own}{recent}not an entry\n")).unwrap();
    agent.call("broker last", None);
    let stops = rows(&report(&world)["stops"], &["item", "times"]);
    assert_eq!(stops, ["Bash: broker first 1", "Bash: broker last 1"]);
}

#[test]
fn a_damaged_snapshot_is_named_and_the_rest_is_still_told() {
    let world = World::guarded(DENY);
    let agent = Agent::start(&world, "a", "Work");
    agent.opaquely("echo x > new");
    agent.call("broker buy", None);
    agent.stop();
    for store in fs::read_dir(world.system().state.snapshots()).unwrap() {
        let _ = fs::remove_dir_all(store.unwrap().path().join("objects"));
    }
    let text = screen(&world);
    assert!(
        text.contains("Not known   What followed snapshot") && text.contains("broker buy"),
        "{text}"
    );
    assert!(!text.contains("None changed"), "{text}");
}
