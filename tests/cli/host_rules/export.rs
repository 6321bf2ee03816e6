use serde_json::{Value, json};
use vetogate_hosts::Host;

use super::{POLICY, SETTINGS, project};
use crate::support::World;

const ALL: [&str; 3] = ["--standalone", "--host", "claude,codex,gemini"];

fn permissions(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.read(SETTINGS)).unwrap()["permissions"].clone()
}

fn lists(world: &World, list: &str, rule: &str) -> bool {
    permissions(world)[list].as_array().is_some_and(|rules| rules.contains(&json!(rule)))
}

#[test]
fn beside_the_hook_only_hard_denies_are_exported() {
    let world = World::initialised(Host::Claude, &[]);
    world.write("vetogate.toml", POLICY);
    world.accept(&world.project);
    let report = world.export(&[]);
    assert!(lists(&world, "deny", "Read(/private/**)"));
    assert!(!lists(&world, "deny", "Bash(touch denied *)") && permissions(&world)["ask"].is_null());
    assert!(report["left_out"].to_string().contains("no-markers"));

    let report = world.export(&["--standalone"]);
    assert!(
        lists(&world, "deny", "Bash(touch denied *)") && lists(&world, "ask", "Bash(git push *)")
    );
    assert!(report["hosts"][0]["notes"].to_string().contains("after you have signed"));
    world.export(&[]);
    assert!(
        permissions(&world)["ask"].is_null() && lists(&world, "deny", "Bash(vetogate approve *)")
    );
}

#[test]
fn under_the_content_preset_a_push_is_hard_and_the_planners_tier_is_not() {
    let world = World::initialised(Host::Claude, &["--preset", "content"]);
    world.export(&[]);
    assert!(lists(&world, "deny", "Bash(git push *)") && lists(&world, "deny", "Read(/**/.env)"));
    assert!(!lists(&world, "deny", "Read(/private/**)"));
}

#[test]
fn exceptions_and_safe_lists_never_become_an_allow() {
    let loose = "[tools]\nBash = { safe = [\"ls\"] }\n\
        [[exception]]\nrule = \"no-markers\"\ncommand = \"touch denied here\"\nwhy = \"Fine.\"\n\
        [[exception]]\nrule = \"forge.open-pr\"\nwhy = \"Fine.\"\n";
    let world = World::guarded(&format!("{POLICY}{loose}"));
    let report = world.export(&ALL);
    for file in report["changed"].as_array().unwrap() {
        let text = world.read(file.as_str().unwrap());
        assert!(!text.contains("allow") && !text.contains("gh pr create"), "{text}");
    }
    assert!(lists(&world, "ask", "Bash(touch denied *)"));
    for rule in ["joined", "tools.Bash.unlisted", "no-markers", "forge.open-pr"] {
        assert!(report["left_out"].to_string().contains(rule), "{rule}: {report:#}");
    }
    let codex = report["hosts"][1]["left_out"].to_string();
    assert!(codex.contains("touch * starred") && codex.contains("migrations"), "{codex}");
}

#[test]
fn a_users_stricter_codex_sandbox_is_not_overruled() {
    let world = project();
    world.write("../.codex/config.toml", "sandbox_mode = \"read-only\"\n");
    let report = world.export(&ALL);
    assert!(!world.read(".codex/config.toml").contains("default_permissions"));
    assert!(report["hosts"][1]["notes"].to_string().contains("sandbox_mode"));
}

#[test]
fn a_second_export_changes_nothing_and_remove_restores_each_file() {
    let (world, own) =
        (project(), "{\r\n  \"permissions\": { \"deny\": [\"Bash(touch denied *)\"] }\r\n}\r\n");
    world.write(SETTINGS, own);
    world.commit();
    world.export(&[&ALL[..], &["--dry-run"]].concat());
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert_eq!(world.export(&ALL)["changed"].as_array().unwrap().len(), 5);
    assert_eq!(world.export(&ALL)["changed"], json!([]));
    world.lints(&[]);
    world.export(&["--remove"]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edit_that_is_not_accepted_takes_no_rule_from_the_host() {
    let world = project();
    world.write("vetogate.toml", "");
    assert!(world.export(&ALL)["notes"].to_string().contains("policy accept"));
    assert!(lists(&world, "deny", "Bash(touch denied *)"));
}

#[test]
fn broken_settings_or_a_link_out_of_the_project_stop_the_whole_export() {
    let world = project();
    let refuses = |reason: &str| {
        let ran = world.vetogate(&[&["policy", "export"], &ALL[..]].concat());
        assert!(ran.code == 1 && ran.stderr.contains(reason) && !world.has(SETTINGS), "{ran:#?}");
    };
    world.write(".gemini/settings.json", "{");
    refuses("settings.json cannot be used");
    std::os::unix::fs::symlink(&world.home, world.project.join(".codex")).unwrap();
    refuses("link out of the project");
}

#[test]
fn an_agent_may_look_at_an_export_and_must_ask_to_write_one() {
    let world = project();
    world.bash("vetogate policy export --dry-run; vetogate policy lint").passes();
    world.bash("vetogate policy export --remove").asks("settings.change");
    world.bash("vetogate policy import").asks("settings.change");
}
