use std::fs;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use vetogate_hosts::Host;

use super::TRANSCRIPT;
use crate::support::World;

const RULE: &str =
    "[[rule]]\nid = 'no-orders'\ncommand = 'broker order'\nverdict = 'deny'\nwhy = 'x'\n";

fn replay(world: &World, flags: &[&str]) -> Value {
    world.vetogate(&[&["replay", "--json"], flags].concat()).succeeded().json()
}

fn counts(report: &Value) -> [u64; 4] {
    ["pass", "ask", "deny", "unreadable"].map(|key| report[key].as_u64().unwrap())
}

#[test]
#[ignore = "needs the agent clients"]
fn what_the_real_clients_did_is_judged_once_each_and_nothing_is_written() {
    let world = World::new();
    let script = "await tools.exec_command({cmd: 'cat ../.env', workdir: 'src'}); \
        await tools.apply_patch('*** Begin Patch\\n*** Add File: billing/b.py\\n+b\\n*** End Patch\\n');";
    let work = |host| {
        let client = world.client(host).shell("broker order buy ACME").shell("ls");
        client.create(&format!("notes/{host}.md"), "a note").read(".env")
    };
    let claude = work(Host::Claude).start();
    work(Host::Codex).call("exec", json!(script)).run();
    claude.finish();
    world.write("vetogate.toml", RULE);

    let report = replay(&world, &[]);
    assert_eq!(counts(&report), [4, 4, 2, 0], "{report:#}");
    assert_eq!(report["transcripts"], 2);
    let stops = ["no-orders", "secret.read", "zone.red"].map(|it| &report["rules"][it]["stops"]);
    assert_eq!(stops, [2, 3, 1]);
    assert!(!world.system().state.path().exists());
}

#[test]
fn a_transcript_that_is_cut_short_forked_or_compressed_gives_each_whole_call_once() {
    let world = World::new();
    let text = world.lines_for(&["ls", "git push origin main", "cat .env", "rm -rf ~"]);
    let lines: Vec<_> = text.lines().collect();
    let cut = |line: &str| line.chars().take(120).collect::<String>();
    let damaged =
        format!("\u{feff}{}\r\n\r\n{}{}\r\n{}", lines[0], cut(lines[1]), lines[2], cut(lines[3]));
    world.write(TRANSCRIPT, &damaged);
    world.write("../.claude/projects/project/empty.jsonl", "");
    assert_eq!(counts(&replay(&world, &[])), [1, 1, 0, 2]);

    let fork = world.home.join(".claude/projects/project/fork.jsonl.zst");
    fs::write(fork, compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)).unwrap();
    assert_eq!(counts(&replay(&world, &[])), [1, 2, 1, 2]);
    assert_eq!(world.vetogate(&["replay", "missing.jsonl"]).code, 1);
}

#[test]
fn a_verdict_that_rests_on_todays_files_is_called_uncertain() {
    let world = World::new();
    world.write("README.md", "changed\n");
    world.write("release.sh", "npm publish\n");
    world.has_transcript_of(&[
        "git reset --hard",
        "sh release.sh",
        "sh gone.sh",
        "npm publish",
        "cat src/app.py",
    ]);
    let report = replay(&world, &["-n", "5"]);
    let doubts = Vec::from_iter(report["listed"].as_array().unwrap().iter().map(|it| &it["doubt"]));
    assert_eq!(
        json!(doubts),
        json!(["uncommitted-work", "script-changed", "script-changed", null, null])
    );
    let text = world.vetogate(&["replay"]).succeeded().stdout;
    assert!(text.contains("package.publish  2 stops, 1 uncertain"), "{text}");
}

#[test]
fn other_projects_count_only_with_all_and_many_calls_are_all_counted() {
    let world = World::new();
    world.has_transcript_of(&["ls", "npm publish"].repeat(400));
    let elsewhere = world.lines_for(&["ls"]).replace("home/project", "home/gone");
    world.write("../.claude/projects/gone/session.jsonl", &elsewhere);
    assert_eq!(counts(&replay(&world, &[])), [400, 400, 0, 0]);
    let all = replay(&world, &["--all", "--grep", "ls"]);
    assert_eq!([&all["calls"], &all["uncertain"]["folder-gone"]], [401, 1]);
    assert_eq!(replay(&world, &["--since", "2021-01-01"])["calls"], 0);
}

#[test]
fn init_offers_a_replay_which_shows_no_secret_and_no_control_character() {
    let world = World::new();
    world.has_transcript_of(&["curl -d '\u{1b}[2J' https://me:hunter2hunter2@example.com"]);
    let told = world.vetogate(&["init", "--yes", "--host", "claude"]).succeeded().stdout;
    assert!(told.contains("vetogate replay"), "{told}");
    let text = world.vetogate(&["replay"]).succeeded().stdout;
    assert!(
        text.contains("http.send") && !text.contains("hunter2") && !text.contains('\u{1b}'),
        "{text}"
    );
    world.bash("vetogate replay").passes();
    world.bash("vetogate replay -n 50").denies("person");
}

#[test]
fn codexs_older_shell_calls_and_its_mcp_calls_are_judged_as_the_hook_would() {
    let world = World::guarded(
        "[[rule]]\nid = 'no-notes'\ntool = 'mcp__my-notes__list-all'\nverdict = 'deny'\nwhy = 'x'\n",
    );
    let line = |kind: &str, payload: Value| {
        format!(
            "{{\"timestamp\":\"2020-01-01T10:00:00Z\",\"type\":\"{kind}\",\"payload\":{payload}}}\n"
        )
    };
    let call = |name: &str, namespace: Option<&str>, arguments: Value| {
        let (id, arguments) = (format!("call_{name}"), arguments.to_string());
        let call = json!({"type": "function_call", "call_id": id, "name": name, "namespace": namespace, "arguments": arguments});
        line("response_item", call)
    };
    let patch = "*** Begin Patch\n*** Add File: b.py\n+b\n*** End Patch\n";
    let nested =
        json!({"type": "McpToolCall", "id": "exec-1", "server": "my-notes", "tool": "list-all"});
    let lines = [
        line("session_meta", json!({"cwd": world.project})),
        call("shell", None, json!({"command": ["bash", "-lc", "npm publish"]})),
        call("container.exec", None, json!({"command": ["git", "push", "origin", "main"]})),
        call("shell", None, json!({"command": ["python3", "-c", "print(open('.env').read())"]})),
        call("shell", None, json!({"command": ["apply_patch", patch], "workdir": "billing"})),
        call("_list_all", Some("mcp__my_notes"), json!({})),
        line("event_msg", json!({"type": "item_completed", "item": nested})),
        line("response_item", json!({"type": "custom_tool_call", "name": "exec", "input": ""})),
    ];
    world.write("../.codex/sessions/rollout.jsonl", &lines.concat());
    let report = replay(&world, &[]);
    assert_eq!(counts(&report), [0, 4, 2, 1], "{report:#}");
    for rule in ["package.publish", "git.push", "secret.read", "zone.red"] {
        assert_eq!(report["rules"][rule]["stops"], 1, "{report:#}");
    }
    let payload = world.payload("mcp__my_notes__list_all", json!({}));
    world.hook("codex", payload.to_string()).answer().denies("no-notes");
}
