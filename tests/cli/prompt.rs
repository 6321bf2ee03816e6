//! Claude Code's prompt is used only where it is sure to reach a person.

use std::fs;

use serde_json::json;

use crate::support::{Answer, HOOK, World, run};

const AS_IT_IS: &str = r#"exec "$@""#;
/// Hides /proc in a private mount namespace. That blinds `ps` too.
const NO_PROCESSES: &str = r#"mount -t tmpfs none /proc && exec "$@""#;
/// As on a Mac: there is no /proc, and `ps` works. Here it is given /proc back, for itself alone.
const ONLY_PS: &str = r#"set -e
mkdir -p ~/proc && mount --rbind /proc ~/proc && cp /bin/ps ~/ps
cat >~/seeing-ps <<END
#!/bin/sh
exec unshare --mount sh -c 'mount --rbind "$HOME/proc" /proc && exec "$HOME/ps" "\$@"' ps "\$@"
END
chmod +x ~/seeing-ps && mount --bind ~/seeing-ps /bin/ps && mount -t tmpfs none /proc
exec "$@""#;
const ANSWERING: &str = r#""hooks": {"PermissionRequest": [{"hooks": [{"command": "yes"}]}]}"#;

impl World {
    /// The answer to a push, from a hook whose client was started with `arguments`.
    fn push_under(&self, machine: &str, arguments: &[&str]) -> Answer {
        let client = self.home.join("claude");
        // Managed settings put a shell between the client and the hook.
        self.write(&client, &format!("sh -c '{HOOK} claude || exit 2'; exit $?"));
        let mut command = self.command("unshare");
        command.args(["--map-root-user", "--mount", "bash", "-c", machine, "bash"]);
        let payload = self.payload("Bash", json!({"command": "git push"}));
        run(command.arg("sh").arg(client).args(arguments), payload.to_string().as_bytes()).answer()
    }

    fn with_plugin(self) -> Self {
        let plugins = json!({"plugins": {"p@m": [{"installPath": self.home.join("plugin")}]}});
        self.write("../.claude/plugins/installed_plugins.json", &plugins.to_string());
        self
    }

    #[track_caller]
    fn loses_the_prompt_to(&self, file: &str, bytes: impl AsRef<[u8]>) {
        self.bash("git push").asks("git.push");
        let before = fs::read(self.project.join(file));
        self.write(file, "");
        fs::write(self.project.join(file), bytes).unwrap();
        self.bash("git push").denies("no prompt");
        match before {
            Ok(bytes) => fs::write(self.project.join(file), bytes).unwrap(),
            Err(_) => fs::remove_file(self.project.join(file)).unwrap(),
        }
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn options_that_can_bring_hooks_are_seen_with_and_without_proc() {
    let world = World::guarded("");
    for machine in [AS_IT_IS, ONLY_PS] {
        world.push_under(machine, &["--model", "opus"]).asks("git.push");
        for option in [["--settings", "a"], ["--plugin-dir=a", "b"], ["--agents", "{}"]] {
            world.push_under(machine, &option).denies("no prompt");
        }
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_client_whose_arguments_cannot_be_found_gets_no_prompt() {
    World::guarded("").push_under(NO_PROCESSES, &[]).denies("no prompt");
}

#[test]
fn settings_that_the_client_reads_and_a_strict_parser_does_not_take_the_prompt_away() {
    let world = World::guarded("");
    let deep = "[".repeat(200) + &"]".repeat(200);
    for odd in [r#""\ud800""#, "1e999", &deep] {
        let settings = format!(r#"{{"odd": {odd}, {ANSWERING}}}"#);
        world.loses_the_prompt_to(".claude/settings.local.json", settings);
    }
    let wide = format!("\u{feff}{{{ANSWERING}}}");
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.loses_the_prompt_to(".claude/settings.local.json", wide);
}

#[test]
fn settings_that_the_client_drops_leave_the_prompt() {
    let world = World::guarded("").with_plugin();
    world.write(".claude/settings.local.json", &format!("{{{ANSWERING}"));
    world.write(".claude/settings.json/folder", "");
    world.write("../plugin/hooks/check.sh", "exit 0");
    world.bash("git push").asks("git.push");
}

#[test]
fn a_pipe_in_place_of_settings_takes_the_prompt_away() {
    let world = World::guarded("");
    world.write(".claude/settings.json", "{}");
    run(world.command("mkfifo").arg(".claude/settings.local.json"), b"").succeeded();
    world.bash("git push").denies("no prompt");
}

/// A session keeps the hooks of the plugins that it started with.
#[test]
fn a_damaged_plugin_file_takes_the_prompt_away() {
    let world = World::guarded("").with_plugin();
    world.loses_the_prompt_to("../plugin/hooks/hooks.json", "{");
    world.loses_the_prompt_to("../plugin/.claude-plugin/plugin.json", "{");
    world.loses_the_prompt_to("../.claude/plugins/installed_plugins.json", "{");
}

#[test]
fn an_answering_hook_is_found_wherever_a_plugin_or_a_command_can_declare_it() {
    let world = World::guarded("").with_plugin();
    world.write("../plugin/config/other.json", &format!("{{{ANSWERING}}}"));
    for hooks in [json!("./config/other.json"), json!(["./config/other.json"])] {
        let manifest = json!({"name": "p", "hooks": hooks}).to_string();
        world.loses_the_prompt_to("../plugin/.claude-plugin/plugin.json", manifest);
    }
    let command = "---\nhooks:\n  PermissionRequest: []\n---\n";
    world.loses_the_prompt_to(".claude/commands/team/auto.md", command);
}

#[test]
#[ignore = "needs user namespaces"]
fn settings_that_their_owner_has_closed_take_the_prompt_away() {
    let world = World::guarded("");
    let push = || {
        // In a namespace with no user mapped to root, even root is held to a file's mode.
        let mut hook = world.command("unshare");
        hook.args(["--map-user=1000", HOOK, "claude"]);
        let payload = world.payload("Bash", json!({"command": "git push"}));
        run(&mut hook, payload.to_string().as_bytes()).answer()
    };
    world.write(".claude/settings.local.json", "{}");
    push().asks("git.push");
    run(world.command("chmod").args(["0", ".claude/settings.local.json"]), b"").succeeded();
    push().denies("no prompt");
}
