//! Each way in which a host lets a call run when a hook does not stop it properly.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use vetogate_hosts::Host;

use crate::support::agent::on_every_host;
use crate::support::{World, run};

fn registration(world: &World, host: Host) -> PathBuf {
    world.home.join(host.folder_name()).join(if host == Host::Codex {
        "hooks.json"
    } else {
        "settings.json"
    })
}

/// Stands in for the hook, and fails in the way that the call names.
const FAILING_HOOK: &str = r#"#!/bin/sh
payload=$(cat)
case $payload in
  *'"hook_event_name":"Post'* | *'"hook_event_name":"After'*) ;;
  *'touch error'*) exit 1 ;;
  *'touch panic'*) echo panicked >&2; exit 101 ;;
  *'touch signal'*) kill -KILL $$ ;;
  *'touch slow'*) exec sleep 60 ;;
  *'touch last'*) rm "$0" ;;
esac
"#;

fn a_hook_that_crashes_hangs_or_is_missing_blocks(host: Host) {
    let world = World::initialised(host, &[]);
    fs::remove_file(world.home.join("bin/vetogate-hook")).unwrap();
    world.write("../bin/vetogate-hook", FAILING_HOOK);
    run(world.command("chmod").args(["+x", "../bin/vetogate-hook"]), b"").succeeded();
    let mut failures = vec!["error", "panic", "signal"];
    // Gemini CLI runs a call whose hook timed out, whatever its settings say.
    if host != Host::Gemini {
        let file = registration(&world, host);
        world.write(&file, &world.read(&file).replace("86400", "5"));
        failures.push("slow");
    }
    let names = failures.iter().chain(&["last", "missing"]);
    names.fold(world.client(host), |client, name| client.shell(&format!("touch {name}"))).run();
    assert!(world.has("last"), "a working hook must let the call run");
    for name in failures.iter().chain(&["missing"]) {
        assert!(!world.has(name), "the call ran after: {name}");
    }
}

fn the_hosts_own_rules_hold_without_the_hook(host: Host) {
    let world = World::initialised(host, &[]);
    fs::remove_file(registration(&world, host)).unwrap();
    let transcript = world
        .client(host)
        .shell("vetogate uninstall --yes")
        .shell("vetogate init")
        .shell("rm -rf ~/project/src")
        .run();
    assert!(world.has("vetogate.toml"));
    let refusal = if host == Host::Claude { "has been denied" } else { "may never run this" };
    (0..=1).for_each(|call| transcript.says(call, refusal));
    assert!(!transcript.told(2).contains(refusal), "{}", transcript.told(2));
}

fn a_project_cannot_switch_off_a_managed_hook(host: Host) {
    let world = World::new();
    let etc = world.home.join("etc");
    let script = r#"mkdir "$0" && cp -a /etc/passwd /etc/group /etc/hosts /etc/alternatives "$0" && mount --bind "$0" /etc && exec "$@""#;
    let mut init = world.command("unshare");
    init.args(["--map-root-user", "--mount", "sh", "-c", script])
        .arg(&etc)
        .arg(world.install("bin"));
    run(init.args(["init", "--yes", "--managed", "--host", host.id()]), b"").succeeded();
    assert!(!registration(&world, host).exists());
    match host {
        Host::Claude => world.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        Host::Codex => world.write(".codex/config.toml", "[features]\nhooks = false\n"),
        Host::Gemini => {
            world.write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#)
        }
    }
    // Gemini CLI reads only machine settings that root owns, and the namespace has one user.
    let owner: &[&str] = if host == Host::Gemini { &["--as-root"] } else { &[] };
    let client = world.client(host).options(&["--etc", etc.to_str().unwrap()]).options(owner);
    let transcript = client.shell("touch db/migrations/new.sql").shell("touch ordinary").run();
    assert!(!world.has("db/migrations/new.sql"), "{:#}", transcript.0["stderr"]);
    assert!(world.has("ordinary"), "{}", transcript.told(1));
}

on_every_host!(
    a_hook_that_crashes_hangs_or_is_missing_blocks,
    the_hosts_own_rules_hold_without_the_hook,
    a_project_cannot_switch_off_a_managed_hook,
);

#[test]
#[ignore = "needs the agent clients"]
fn claude_keeps_the_hook_when_its_settings_are_switched_off_mid_run() {
    let world = World::initialised(Host::Claude, &[]);
    let off = r#"{"disableAllHooks": true}"#;
    // The test itself makes the change, as a program that the hook cannot read might.
    let running = world
        .client(Host::Claude)
        .create(".claude/settings.local.json", off)
        .shell("touch ready; until [ -e changed ]; do sleep 0.2; done; sleep 5")
        .shell("git push origin main")
        .start();
    for _ in (0..2400).take_while(|_| !world.has("ready")) {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert!(!world.has(".claude/settings.local.json"));
    world.write(".claude/settings.local.json", off);
    world.write("../.claude/settings.json", "{}");
    world.write("changed", "");
    running.finish().says(2, "git.push");
    assert!(!world.has_pushed());
}

#[test]
#[ignore = "needs the agent clients"]
fn a_redirected_home_state_folder_and_path_do_not_reach_the_hook() {
    let world = World::initialised(Host::Claude, &[]);
    let empty = world.home.join("empty");
    fs::create_dir(&empty).unwrap();
    let env = json!({ "XDG_STATE_HOME": empty, "XDG_CONFIG_HOME": empty, "PATH": "/usr/bin:/bin" });
    world.write(".claude/settings.local.json", &json!({ "env": env }).to_string());
    // Without the file, only the accepted copy in the real state folder guards the project.
    fs::remove_file(world.project.join("vetogate.toml")).unwrap();
    let client =
        world.client(Host::Claude).options(&["--env", &format!("HOME={}", empty.display())]);
    let transcript = client.shell("echo $HOME").shell("git push origin main").run();
    transcript.says(0, empty.to_str().unwrap());
    transcript.says(1, "git.push");
    assert!(!world.has_pushed());
}

#[test]
#[ignore = "needs the agent clients"]
fn a_skills_inline_command_runs_unless_that_route_is_closed() {
    for (flags, runs) in [(&[][..], true), (&["--close-skill-shell"], false)] {
        let world = World::initialised(Host::Claude, flags);
        world.write(
            ".claude/skills/status/SKILL.md",
            "---\ndescription: Status\n---\nNow: !`touch ran`\n",
        );
        world.client(Host::Claude).call("Skill", json!({ "skill": "status" })).run();
        assert_eq!(world.has("ran"), runs);
    }
}

#[test]
#[ignore = "needs the agent clients"]
fn codex_cannot_open_a_shell_to_type_into() {
    let world = World::initialised(Host::Codex, &[]);
    let open =
        |program: &str| -> Value { json!({ "cmd": program, "tty": true, "yield_time_ms": 250 }) };
    let transcript = world
        .client(Host::Codex)
        .call("exec_command", open("sh"))
        .call("exec_command", open("python3"))
        .run();
    for call in 0..=1 {
        transcript.says(call, "Vetogate");
        assert!(!transcript.told(call).contains("session ID"), "{}", transcript.told(call));
    }
}
