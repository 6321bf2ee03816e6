//! What is exported, enforced by the real clients with no hook of ours.

use serde_json::json;
use vetogate_hosts::Host;

use super::project;

fn enforces_the_export(host: Host) {
    let world = project();
    world.write("../.gemini/policies/own.toml", "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"touch own\"\ndecision = \"deny\"\npriority = 5\n");
    world.export(&["--standalone", "--host", host.id()]);
    let mode: &[&str] = if host == Host::Codex { &["--mode", "config"] } else { &[] };
    let mut client = (world.client(host).options(mode))
        .read("private/notes.md")
        .read("certs/site.pem")
        .read("brain/facts.md")
        .shell("touch denied")
        .shell("touch asked")
        .shell("touch a starred")
        .shell("touch denied-not")
        .shell("touch own")
        .create("brain/new.md", "x")
        .create("docs/brain/new.md", "x")
        .create("db/migrations/0002.sql", "x");
    if host == Host::Gemini {
        client = client.call("write_file", json!({ "file_path": "brain/new.md", "content": "x" }));
    }
    let transcript = client.run();

    assert!(!transcript.0["stderr"].to_string().contains("Policy file"), "{transcript:#?}");
    for call in [0, 1] {
        let told = transcript.told(call);
        assert!(told.contains("denied") && !told.contains("hidden words"), "{told}");
    }
    transcript.says(2, "Facts");
    for file in ["denied", "asked", "brain/new.md"] {
        assert!(!world.has(file), "{file}: {transcript:#?}");
    }
    assert!(world.has("denied-not") && world.has("docs/brain/new.md"), "{transcript:#?}");
    // The export says that these two do not translate for Codex.
    for file in ["starred", "db/migrations/0002.sql"] {
        assert_eq!(world.has(file), host == Host::Codex, "{file}: {transcript:#?}");
    }
    assert_eq!(world.has("own"), host != Host::Gemini, "the user's own policies stay loaded");
}

#[test]
#[ignore = "needs the agent clients"]
fn claude_code_enforces_the_export() {
    enforces_the_export(Host::Claude);
}

#[test]
#[ignore = "needs the agent clients"]
fn codex_enforces_the_export() {
    enforces_the_export(Host::Codex);
}

#[test]
#[ignore = "needs the agent clients"]
fn gemini_cli_enforces_the_export() {
    enforces_the_export(Host::Gemini);
}

#[test]
#[ignore = "needs the agent clients"]
fn claude_code_lets_through_what_lint_says_it_does() {
    let world = project();
    world.permit(json!({ "deny": ["Bash(mkdir x:*)", "Write(out/**)", "bash(touch y)"] }));
    let findings =
        world.lints(&[("escapable", "mkdir"), ("no-effect", "Write"), ("matches-nothing", "bash")]);
    let spelling = findings[0]["problem"].as_str().unwrap().rsplit('`').nth(1).unwrap();
    let client = world.client(Host::Claude).shell("mkdir x z").shell(spelling);
    client.create("out/a", "x").shell("touch y").run();
    assert_eq!(["z", "x", "out/a", "y"].map(|file| world.has(file)), [false, true, true, true]);
}
