//! The grill, as a Claude Code plugin and as `init` installs it, in the real clients.

use serde_json::json;
use vetogate_hosts::Host;

use crate::support::agent::{clients_folder, on_every_host};
use crate::support::{Ran, World, run};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const GUIDANCE: &str = "where it is most likely wrong";
const SHARED: &str = ".agents/skills/vetogate-grill/SKILL.md";

fn claude_plugin(world: &World, arguments: &[&str]) -> Ran {
    let mut claude = world.command(clients_folder().join("node_modules/.bin/claude"));
    claude.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    run(claude.arg("plugin").args(arguments), b"").succeeded()
}

#[test]
#[ignore = "needs the agent clients"]
fn the_plugin_passes_strict_validation_and_installs_from_its_marketplace() {
    let world = World::new();
    // A copy in the scratch home, which is all that a client under test can see.
    let mut copy = world.command("cp");
    copy.current_dir(REPOSITORY).args(["-R", ".claude-plugin", "plugin"]);
    world.write("../market/README.md", "");
    run(copy.arg(world.home.join("market")), b"").succeeded();
    for folder in ["../market", "../market/plugin"] {
        claude_plugin(&world, &["validate", "--strict", folder]);
    }
    claude_plugin(&world, &["marketplace", "add", "../market"]);
    claude_plugin(&world, &["install", "vetogate@vetogate"]);
    let client = world.client(Host::Claude).call("Skill", json!({"skill": "vetogate:grill"}));
    client.run().says(0, GUIDANCE);
}

#[test]
fn the_plugin_has_the_version_of_the_executables() {
    let manifest = include_str!("../../../plugin/.claude-plugin/plugin.json");
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

fn the_client_offers_the_grill_after_init(host: Host) {
    let world = World::initialised(host, &[]);
    let requests = world.home.join("requests.jsonl");
    let client = world.client(host).options(&["--log", requests.to_str().unwrap()]);
    let client = match host {
        Host::Claude => client.call("Skill", json!({"skill": "vetogate:grill"})),
        Host::Codex => client.read(SHARED),
        Host::Gemini => client.call("activate_skill", json!({"name": "vetogate-grill"})),
    };
    client.run().says(0, GUIDANCE);
    let requests = world.read(requests);
    let before_any_call = requests.lines().filter(|request| !request.contains(GUIDANCE));
    let name = if host == Host::Claude { "vetogate:grill" } else { "vetogate-grill" };
    assert!(String::from_iter(before_any_call).contains(name), "{name} was not offered");
}

on_every_host!(the_client_offers_the_grill_after_init);

#[test]
fn guidance_that_a_person_edited_outlasts_init_and_uninstall() {
    let world = World::new();
    let init = ["init", "--yes", "--host", "claude", "--host", "codex"];
    world.vetogate(&init).succeeded();
    let edited = world.read(SHARED) + "Ask about refunds.\n";
    world.write(SHARED, &edited);
    assert!(world.vetogate(&init).succeeded().stdout.contains("SKILL.md differs"));
    world.vetogate(&["uninstall", "--yes"]).succeeded();
    assert_eq!(world.read(SHARED), edited);
    assert!(!world.has(".claude"));
}
