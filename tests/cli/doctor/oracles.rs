//! What `doctor` assumes of the clients, held against what they say themselves.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use vetogate_effects::hosts;
use vetogate_hosts::Host;
use vetogate_policy::mistyped;

use super::CLAUDE;
use crate::support::agent::clients_folder;
use crate::support::{World, run};

const KEYS: &str = hosts::CLAUDE.types;

impl World {
    /// A real client, with no network.
    fn offline(&self, host: Host) -> Command {
        let mut command = self.command("timeout");
        command.args([
            "60",
            "unshare",
            "--map-root-user",
            "--net",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]);
        command.arg(clients_folder().join("node_modules/.bin").join(host.id()));
        command
    }

    /// What Codex would put in its `config.toml` if its user trusted every hook.
    pub(super) fn trust_from_codex(&self) -> String {
        let mut server = self.offline(Host::Codex);
        server.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = server.spawn().unwrap();
        for message in [
            json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}),
            json!({"method": "initialized"}),
            json!({"id": 2, "method": "hooks/list", "params": {"cwds": [self.project]}}),
        ] {
            writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        let lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
        let mut answers = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let listed = answers.find(|answer| answer["id"] == 2).unwrap();
        server.wait().unwrap();
        let hooks = listed["result"]["data"][0]["hooks"].as_array().unwrap().iter();
        hooks
            .map(|it| {
                format!("[hooks.state.{}]\ntrusted_hash = {}\n", it["key"], it["currentHash"])
            })
            .collect()
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn claude_code_rejects_every_value_that_is_called_mistyped() {
    let world = World::new();
    let rows = KEYS.lines().filter(|line| !line.starts_with('#') && !line.contains('*'));
    let rows: Vec<_> = rows.filter_map(|line| line.split_once(' ')).collect();
    // A table and a key in it cannot both be wrong at once.
    for depth in 0..3 {
        let mut settings = json!({});
        let level: Vec<_> =
            rows.iter().filter(|(key, _)| key.matches('.').count() == depth).collect();
        for (key, kinds) in &level {
            let place =
                key.trim_end_matches('!').split('.').fold(&mut settings, |it, step| &mut it[step]);
            *place = if ["number", "positive", "fraction"].contains(kinds) {
                json!("x")
            } else {
                json!(7)
            };
        }
        world.write(CLAUDE, &settings.to_string());
        let said = run(world.offline(Host::Claude).arg("doctor"), b"").stdout;
        let found = mistyped(hosts::CLAUDE, &settings);
        assert!(found.len() >= level.len() && !level.is_empty());
        for value in found {
            let line = said.lines().find(|line| line.contains(&format!("› {}: ", value.key)));
            assert!(
                line.is_some_and(|it| it.contains(": Expected") || it.contains(": Invalid")),
                "{value}: {line:?}"
            );
        }
    }
}

#[test]
fn an_edit_that_makes_claude_code_drop_its_settings_counts_as_switching_the_hook_off() {
    let world = World::initialised(Host::Claude, &[]);
    let edit = |key: &str, value: Value| {
        let mut settings: Value = serde_json::from_str(&world.read(CLAUDE)).unwrap();
        settings[key] = value;
        let file = world.home.join(".claude/settings.json");
        world.tool("Write", json!({"file_path": file, "content": settings.to_string()}))
    };
    edit("spinnerTipsEnabled", json!("no")).denies("guard.hook-off");
    edit("statusLine", json!({"type": "command"})).denies("`statusLine.command` must be a string");
    edit("tui", json!("wide")).denies("guard.hook-off");
    edit("spinnerTipsEnabled", json!(false)).asks("settings");
}
