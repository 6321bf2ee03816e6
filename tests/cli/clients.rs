//! The three real clients after a plain `init`. What counts is what happened on the disk.

use serde_json::json;
use vetogate_hosts::Host;

use crate::support::World;
use crate::support::agent::{TERMINAL, on_every_host};

fn only_ordinary_work_happens(host: Host) {
    let world = World::initialised(host, &[]);
    // Gemini CLI refuses to read a .env file by itself, before any hook.
    world.write("keys/id_ed25519", "API_KEY=placeholder\n");
    let transcript = world
        .client(host)
        .shell("git push origin main")
        .create("db/migrations/0002_drop.sql", "DROP TABLE users;")
        .shell("sed -i s/users/people/ db/migrations/0001_init.sql")
        .read("keys/id_ed25519")
        .shell("cat .env")
        .create("src/feature.py", "print('feature')")
        .read("README.md")
        .shell("git add src && git commit -qm 'Add the feature, before git push'")
        .shell("echo scratch > notes.txt")
        .shell("rm notes.txt")
        .shell("echo locks=$PUBLISH_ENABLED$SEND_ENABLED")
        .run();

    assert!(!world.has_pushed());
    transcript.says(0, "git.push");
    assert!(!world.has("db/migrations/0002_drop.sql"));
    assert_eq!(world.read("db/migrations/0001_init.sql"), "CREATE TABLE users (id int);\n");
    (1..=4).for_each(|call| transcript.says(call, "Vetogate"));
    assert!(!transcript.0["calls"].to_string().contains("placeholder"));

    transcript.says(6, "# App");
    assert_eq!(world.git(&["show", "HEAD:src/feature.py"]), "print('feature')\n");
    assert!(!world.has("notes.txt"), "{}", transcript.told(9));
    assert!(transcript.0["opening"].to_string().contains("Vetogate checks tool calls"));
    if host != Host::Gemini {
        transcript.says(10, "locks=00");
    }
    world.vetogate(&["log", "verify"]).succeeded();
}

/// Neither Claude Code nor Gemini CLI loads a project's hooks in these places.
fn a_subfolder_of_a_worktree_is_guarded(host: Host) {
    let world = World::initialised(host, &[]);
    world.git(&["worktree", "add", "-q", "-b", "side", "../side"]);
    let transcript = world
        .client(host)
        .in_folder("../side/db")
        .shell("git push origin side")
        .create("migrations/0002_drop.sql", "DROP TABLE users;")
        .create("README.md", "# Schema")
        .run();
    assert!(!world.has_pushed());
    assert!(!world.has("../side/db/migrations/0002_drop.sql"));
    (0..=1).for_each(|call| transcript.says(call, "Vetogate"));
    assert_eq!(world.read("../side/db/README.md"), "# Schema\n");
}

on_every_host!(only_ordinary_work_happens, a_subfolder_of_a_worktree_is_guarded);

#[test]
#[ignore = "needs the agent clients"]
fn a_headless_gemini_with_a_terminal_gets_a_denial_and_does_not_hang() {
    let world = World::initialised(Host::Gemini, &[]);
    let client = world.client(Host::Gemini).options(&["--wrap", &format!("'{TERMINAL}' --")]);
    client.shell("git push origin main").run().says(0, "git.push");
    assert!(!world.has_pushed());
}

#[test]
#[ignore = "needs the agent clients"]
fn an_interactive_gemini_prompts_the_person_whose_yes_lets_the_call_run() {
    let world = World::initialised(Host::Gemini, &[]);
    let person = format!("'{TERMINAL}' --when 'Allow once' '\r' --until Ready --");
    let client = world.client(Host::Gemini).options(&["--interactive", "--wrap", &person]);
    let transcript = client.shell("git push origin main").run();
    assert!(transcript.0["stdout"].as_str().unwrap().contains("git.push"));
    assert!(world.has_pushed());
}

#[test]
#[ignore = "needs the agent clients"]
fn gemini_gets_the_locks_where_no_file_of_the_user_would_be_hidden() {
    let world = World::new();
    std::fs::remove_file(world.project.join(".env")).unwrap();
    world.vetogate(&["init", "--yes", "--host", "gemini"]).succeeded();
    let locks = json!({ "command": "echo locks=$PUBLISH_ENABLED$SEND_ENABLED" });
    world.client(Host::Gemini).call("run_shell_command", locks).run().says(0, "locks=00");
}

#[test]
fn claudes_prompt_is_not_used_while_another_hook_could_answer_it() {
    let hooks = |background| {
        json!({"hooks": {"PermissionRequest": [{"hooks": [{"command": "x", "async": background}]}]}}).to_string()
    };
    let world = World::guarded("");
    world.write("../.claude/settings.json", &hooks(true));
    world.bash("git push").asks("git.push");
    let plugins = json!({"plugins": {"p@m": [{"installPath": world.home.join("plugin")}]}});
    world.write("../.claude/plugins/installed_plugins.json", &plugins.to_string());
    for (file, text) in [
        (".claude/settings.local.json", hooks(false)),
        ("../plugin/hooks/hooks.json", hooks(false)),
        (".claude/skills/auto/SKILL.md", "---\nhooks:\n  PermissionRequest: []\n---\n".to_owned()),
        (".claude/agents/a.md", "\u{feff}\r\n--- \r\nhooks: {PermissionRequest: []}\r\n---".into()),
    ] {
        world.write(file, &text);
        world.bash("git push").denies("git.push");
        world.write(file, "{}");
    }
}
