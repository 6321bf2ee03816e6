//! Each way in which a hook is silently absent or switched off makes `doctor` fail and name it.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use vetogate_hosts::Host;

use super::{CLAUDE, CODEX, GEMINI};
use crate::support::{VETOGATE, World, run};

const LOCAL: &str = ".claude/settings.local.json";
const PROJECT: &str = ".claude/settings.json";
const HOOK: &str = "../bin/vetogate-hook";

impl World {
    /// Shows that `doctor` names what was done to a file, and then puts the file back.
    #[track_caller]
    fn names(&self, text: &str, file: &str, harm: impl FnOnce(&Self)) {
        let before = fs::read_to_string(self.project.join(file));
        harm(self);
        self.doctor().fails_with(text);
        match before {
            Ok(before) => self.write(file, &before),
            Err(_) => fs::remove_file(self.project.join(file)).unwrap(),
        }
    }

    #[track_caller]
    fn names_text(&self, text: &str, file: &str, content: &str) {
        self.names(text, file, |world| world.write(file, content));
    }

    #[track_caller]
    fn names_change(&self, text: &str, file: &str, change: impl FnOnce(&mut Value)) {
        self.names(text, file, |world| world.change_json(file, change));
    }
}

fn handler(settings: &mut Value) -> &mut Value {
    let event =
        if settings["hooks"].get("BeforeTool").is_some() { "BeforeTool" } else { "PreToolUse" };
    &mut settings["hooks"][event][0]["hooks"][0]
}

fn remove(table: &mut Value, key: &str) -> Value {
    table.as_object_mut().unwrap().remove(key).unwrap()
}

#[test]
fn a_settings_file_that_is_deleted_emptied_or_corrupt() {
    for (host, file) in [(Host::Claude, CLAUDE), (Host::Codex, CODEX), (Host::Gemini, GEMINI)] {
        let world = World::initialised(host, &[]);
        world.names("is gone", file, |it| fs::remove_file(it.project.join(file)).unwrap());
        world.names_text("no longer registered in", file, "");
        world.names_text("cannot read", file, "{\"hooks\": ");
        if host != Host::Claude {
            world.names_text("byte-order mark", file, &format!("\u{feff}{}", world.read(file)));
        }
    }
}

#[test]
fn an_executable_that_is_moved_or_fails_in_a_way_that_lets_calls_run() {
    let world = World::initialised(Host::Claude, &[]);
    fs::rename(world.project.join(HOOK), world.home.join("moved")).unwrap();
    world.doctor().fails_with("it was moved or removed");
    let without_event = r#"{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "x"}}"#;
    for (body, named) in [
        ("exit 0", "lets `vetogate uninstall --yes` through"),
        ("exit 1", "exit status: 1"),
        ("kill -KILL $$", "SIGKILL"),
        ("echo denied", "takes for no denial"),
        (r#"echo '{"hookSpecificOutput": {'"#, "takes for no denial"),
        ("exit 2", "exit status: 2"),
        (&format!("echo '{without_event}'"), "takes for no denial"),
        ("echo no >&2; exit 2", "stops even `pwd`"),
    ] {
        world.put_script(HOOK, body);
        world.doctor().fails_with(named);
    }
    world.set_mode(HOOK, 0o644);
    world.doctor().fails_with("not executable");
}

#[test]
fn claude_settings_that_switch_hooks_off_or_drop_their_file() {
    let world = World::initialised(Host::Claude, &[]);
    for file in [LOCAL, PROJECT, CLAUDE] {
        let named = format!("`disableAllHooks` in {}", file.replace("..", "~"));
        world.names_change(&named, file, |it| it["disableAllHooks"] = json!(true));
    }
    let named = "hook included, because `permissions.allow` must be a list";
    world.names_change(named, CLAUDE, |it| it["permissions"]["allow"] = json!("x"));
    world.names_change("`cleanupPeriodDays`", CLAUDE, |it| it["cleanupPeriodDays"] = json!("30"));
    world.names_change("all of .claude/settings.json", PROJECT, |it| it["verbose"] = json!("yes"));
    for (variable, flag) in
        [("CLAUDE_CODE_SIMPLE", "--bare"), ("CLAUDE_CODE_SAFE_MODE", "--safe-mode")]
    {
        world.names_change(flag, LOCAL, |it| it["env"][variable] = json!("1"));
        run(world.with_stand_ins(&["doctor", "--json"]).env(variable, "1"), b"").fails_with(flag);
    }
    let mut elsewhere = world.with_stand_ins(&["doctor", "--json"]);
    run(elsewhere.env("CLAUDE_CONFIG_DIR", world.home.join("other")), b"")
        .fails_with("from ~/other");
    // Neither an unknown key nor one whose wrong value the client shrugs off is an alarm.
    world.change_json(CLAUDE, |it| (it["unknown"], it["theme"]) = (json!(1), json!(1)));
    world.doctor().succeeded();
}

#[test]
fn a_claude_registration_that_misses_calls_or_can_be_replaced() {
    let world = World::initialised(Host::Claude, &[]);
    world.names_change("matcher `Edit`", CLAUDE, |it| {
        it["hooks"]["PreToolUse"][0]["matcher"] = json!("Edit")
    });
    world.names_change("`if`", CLAUDE, |it| handler(it)["if"] = json!("Bash(git *)"));
    world.names_change("`async`", CLAUDE, |it| handler(it)["async"] = json!(true));
    world.names_change("onFailure", CLAUDE, |it| drop(remove(handler(it), "onFailure")));
    world.names_change("`PATH`", CLAUDE, |it| handler(it)["command"] = json!("vetogate-hook"));
    world.names_change("another state folder", CLAUDE, |it| {
        handler(it)["args"][4] = json!(world.home)
    });
    world.names_change("for ConfigChange", CLAUDE, |it| {
        drop(remove(&mut it["hooks"], "ConfigChange"))
    });
    world.names_change("The hook for ConfigChange", CLAUDE, |it| {
        it["hooks"]["ConfigChange"][0]["hooks"][0]["command"] = json!("/gone/vetogate-hook")
    });
    world.names_change("The hook for PostToolUse", CLAUDE, |it| {
        it["hooks"]["PostToolUse"][0]["matcher"] = json!("Edit")
    });
    world.names_change("CLAUDE_CODE_SHELL_PREFIX", CLAUDE, |it| {
        it["env"]["CLAUDE_CODE_SHELL_PREFIX"] = json!("true");
        remove(handler(it), "args");
    });
    world.put_script("../stand-ins/claude", "echo '2.1.280 (Claude Code)'");
    world.doctor().fails_with("2.1.280 is too old to fail closed");
    world.put_script("../stand-ins/claude", "echo '2.1.295 (Claude Code)'");
    world.doctor().succeeded();
}

#[test]
fn a_claude_hook_that_is_only_in_the_project_or_in_a_disabled_plugin() {
    let world = World::initialised(Host::Claude, &[]);
    let mut hooks = Value::Null;
    world.change_json(CLAUDE, |it| hooks = remove(it, "hooks"));
    world.names_change("starts in a subfolder", PROJECT, |it| it["hooks"] = hooks.clone());

    let installs = json!({"plugins": {"guard@team": [{"installPath": world.home.join("plugin")}]}});
    world.write("../.claude/plugins/installed_plugins.json", &installs.to_string());
    world.write("../plugin/hooks/hooks.json", &json!({"hooks": hooks}).to_string());
    world.change_json(CLAUDE, |it| it["enabledPlugins"]["guard@team"] = json!(true));
    world.doctor().succeeded();
    let named = "`enabledPlugins` in .claude/settings.json";
    world.names_change(named, PROJECT, |it| it["enabledPlugins"]["guard@team"] = json!(false));
}

#[test]
#[ignore = "needs the agent clients"]
fn a_real_session_that_skipped_the_hook_by_a_flag() {
    let world = World::initialised(Host::Claude, &[]);
    let client = world.client(Host::Claude).options(&["--env", "CLAUDE_CODE_SAFE_MODE=1"]);
    client.shell("git push origin main").run();
    assert!(world.has_pushed());
    let named = "never called the hook, as under `--bare` or `--safe-mode`";
    world.doctor().fails_with(named).fails_with("has not called it yet");
    world.bash("ls").passes();
    world.doctor().succeeded();
    for file in ["called-by-claude", "setup.json"] {
        let file = fs::File::open(world.system().state.path().join(file)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(3)).unwrap();
    }
    world.doctor().fails_with(named).fails_with("last called it 3 hours ago");
}

#[test]
fn events_that_an_earlier_init_did_not_register_are_advice_until_it_runs_again() {
    const LATER: [&str; 4] = ["UserPromptSubmit", "Stop", "SubagentStart", "SubagentStop"];
    let world = World::initialised(Host::Claude, &[]);
    world
        .change_json(CLAUDE, |it| LATER.iter().for_each(|key| drop(remove(&mut it["hooks"], key))));
    world.change_json(world.system().state.setup().to_str().unwrap(), |record| {
        for receipt in record["files"].as_object_mut().unwrap().values_mut() {
            if let Some(Value::Array(edits)) = receipt.pointer_mut("/added/settings/1") {
                edits.retain(|edit| !LATER.iter().any(|event| edit["hook"]["event"] == *event));
            }
        }
    });
    world
        .doctor()
        .succeeded()
        .has_check("advice", "for UserPromptSubmit, Stop, SubagentStart, SubagentStop");
    world.vetogate(&["init", "--yes", "--host", "claude"]).succeeded();
    assert!(!world.doctor().succeeded().stdout.contains("SubagentStop"));
}

#[test]
#[ignore = "needs bash and user namespaces"]
fn a_codex_hook_that_is_untrusted_changed_disabled_or_switched_off() {
    const CONFIG: &str = "../.codex/config.toml";
    let world = World::initialised(Host::Codex, &[]);
    world.doctor().fails_with("is not trusted, so Codex skips it for PreToolUse");
    let trust = world.trust_from_codex();
    world.write(CONFIG, &trust);
    world.doctor().succeeded();

    world.names_change("changed since it was trusted", CODEX, |it| {
        handler(it)["timeout"] = json!(600)
    });
    world.names_change("ignores the hook's `args`", CODEX, |it| handler(it)["args"] = json!([]));
    world.names_text(
        "is disabled",
        CONFIG,
        &trust.replacen("trusted_hash", "enabled = false\ntrusted_hash", 1),
    );
    let off = "[features]\nhooks = false\n";
    world.names_text("`features.hooks` in .codex/config.toml", ".codex/config.toml", off);
    world.names_text("`features.hooks` in ~/.codex/config.toml", CONFIG, &(trust.clone() + off));
    fs::rename(world.project.join(CODEX), world.project.join(".codex/hooks.json")).unwrap();
    world.doctor().fails_with("does not trust this project");
}

#[test]
#[ignore = "needs bash"]
fn a_gemini_hook_that_is_switched_off_untrusted_or_fails_open() {
    const OWN: &str = ".gemini/settings.json";
    const FOLDERS: &str = "../.gemini/trustedFolders.json";
    let world = World::initialised(Host::Gemini, &[]);
    world.names_text("`hooksConfig.enabled`", OWN, r#"{"hooksConfig": {"enabled": false}}"#);
    world.names_text(
        "`hooksConfig.disabled`",
        OWN,
        r#"{"hooksConfig": {"disabled": ["vetogate"]}}"#,
    );
    world.names_change("in milliseconds", GEMINI, |it| handler(it)["timeout"] = json!(86_400));
    world.names_change("`exit 2`", GEMINI, |it| {
        let command =
            handler(it)["command"].as_str().unwrap().split(" || ").next().unwrap().to_owned();
        handler(it)["command"] = json!(command);
    });
    let kept = world.home.join("kept");
    fs::rename(world.project.join(HOOK), &kept).unwrap();
    let for_claude = r#"{"hookSpecificOutput": {"hookEventName": "BeforeTool", "permissionDecision": "deny", "permissionDecisionReason": "x"}}"#;
    world.put_script(HOOK, &format!("echo '{for_claude}'"));
    world.doctor().fails_with("what Gemini CLI takes for no denial");
    fs::rename(kept, world.project.join(HOOK)).unwrap();
    let (home, project) = (world.home.to_str().unwrap(), world.project.to_str().unwrap());
    world.write(FOLDERS, &json!({home: "DO_NOT_TRUST"}).to_string());
    world.doctor().fails_with("DO_NOT_TRUST");
    world.change_json(FOLDERS, |it| it[project] = json!("TRUST_FOLDER"));
    world.doctor().succeeded();
    let nested = json!({"hooksConfig": {"enabled": false}}).to_string();
    world.write("src/.gemini/settings.json", &nested);
    world.vetogate(&["doctor", "--json", "-C", "src"]).fails_with("src/.gemini/settings.json");
}

#[test]
#[ignore = "needs user namespaces"]
fn the_machines_settings_shut_out_other_hooks_and_keep_their_own() {
    let script = r#"mkdir -p "$0" && cp -au /etc/passwd /etc/group /etc/alternatives "$0" && mount --bind "$0" /etc && exec "$@""#;
    let in_machine = |world: &World, arguments: &[&str]| {
        let mut command = world.command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", script]);
        run(command.arg(world.home.join("etc")).arg(VETOGATE).args(arguments), b"")
    };
    for (host, file, text) in [
        (
            Host::Claude,
            "claude-code/managed-settings.d/10.json",
            r#"{"allowManagedHooksOnly": true}"#,
        ),
        (Host::Codex, "codex/requirements.toml", "allow_managed_hooks_only = true\n"),
    ] {
        let world = World::initialised(host, &[]);
        world.write(format!("../etc/{file}"), text);
        in_machine(&world, &["doctor", "--json"])
            .fails_with(&format!("/etc/{file} switches the hook off"));
        in_machine(&world, &["init", "--yes", "--managed", "--host", host.id()]).succeeded();
        world.write(LOCAL, r#"{"disableAllHooks": true}"#);
        in_machine(&world, &["doctor", "--json"]).succeeded();
    }
}
