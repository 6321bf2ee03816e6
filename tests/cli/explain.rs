//! `vetogate explain`.

use serde_json::json;

use crate::support::{VETOGATE, World, run};

#[test]
fn the_exit_code_is_the_verdict_and_outside_a_project_the_defaults_apply() {
    let world = World::new();
    for (command, code) in [("ls", 0), ("git push", 3), ("rm -rf ~", 1)] {
        assert_eq!(world.vetogate(&["explain", command]).code, code, "{command}");
    }
    assert!(!world.system().state.path().exists());
}

#[test]
fn the_offending_part_is_underlined_even_after_a_masked_secret() {
    let shown =
        World::guarded("").vetogate(&["explain", "export TOKEN=hunter2; git push; ls"]).stdout;
    let expected = "1 | export TOKEN=***; git push; ls\n  |                   ^^^^^^^^\n";
    assert!(shown.starts_with("ask[git.push]") && shown.contains(expected), "{shown}");
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn it_shows_how_an_effect_was_reached() {
    let world = World::guarded("");
    world.write("release.sh", "git push\n");
    let report = world.vetogate(&["explain", "--json", "ls; sh release.sh"]).json();
    assert_eq!(report["verdict"], "ask");
    assert_eq!(report["findings"][0]["span"], json!({"start": 4, "end": 17}));
    assert_eq!(report["findings"][0]["via"], json!(["sh release.sh", "git push"]));
}

#[test]
fn it_files_nothing_and_remembers_nothing() {
    let world = World::guarded("");
    assert_eq!(world.vetogate(&["explain", "git push"]).code, 3);
    world.vetogate(&["explain", "touch new.md"]).succeeded();
    assert_eq!(world.log().len(), 1);
    assert!(!world.system().state.sessions().exists() && !world.system().state.cache().exists());
}

#[test]
fn it_reads_the_payload_of_any_host() {
    let world = World::guarded("");
    let patch = "*** Begin Patch\n*** Delete File: db/migrations/0001_init.sql\n*** End Patch";
    let mut gemini = world.payload("read_file", json!({"file_path": ".env"}));
    gemini["hook_event_name"] = json!("BeforeTool");
    for (payload, kind) in [
        (world.payload("Read", json!({"file_path": world.project.join(".env")})), "read"),
        (world.payload("apply_patch", json!({"command": patch})), "delete"),
        (gemini, "read"),
    ] {
        let mut explain = world.command(VETOGATE);
        let ran = run(explain.args(["explain", "--json"]), payload.to_string().as_bytes());
        assert_eq!((ran.code, &ran.json()["effects"][0]["kind"]), (3, &json!(kind)), "{ran:?}");
    }
}
