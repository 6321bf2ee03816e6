//! Payloads captured from the real clients, and the tools that they declare.

#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use vetogate_effects::{Call, Content, ToolInput};
use vetogate_hosts::{Answer, Event, Host, Payload};

fn payload(tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": "/p", "tool_name": tool, "tool_input": input})
}

fn call_in(host: Host, payload: &[u8]) -> Call {
    match Payload::parse(host, payload).unwrap().event {
        Event::BeforeTool(tool) => tool.call,
        other => panic!("{other:?}"),
    }
}

fn tool_input(host: Host, tool: &str, input: Value) -> ToolInput {
    call_in(host, payload(tool, input).to_string().as_bytes()).tool_input
}

fn captured(host: Host, name: &str) -> Call {
    call_in(host, &fs::read(format!("tests/payloads/{host}/{name}.json")).unwrap())
}

#[test]
fn every_captured_payload_is_read_as_its_event_and_no_host_tool_is_unknown() {
    for host in Host::ALL {
        for file in fs::read_dir(format!("tests/payloads/{host}")).unwrap().map(Result::unwrap) {
            let (name, bytes) =
                (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
            let payload = Payload::parse(host, &bytes).unwrap();
            assert!(!payload.session.is_empty(), "{name}");
            match (name.split(['-', '.']).next().unwrap(), payload.event) {
                ("PreToolUse" | "BeforeTool", Event::BeforeTool(tool))
                | ("PostToolUse" | "PostToolUseFailure" | "AfterTool", Event::AfterTool(tool)) => {
                    assert_eq!(
                        matches!(tool.call.tool_input, ToolInput::Mcp { .. }),
                        name.contains("mcp_"),
                        "{name}"
                    );
                    assert_eq!(tool.id.is_some(), host != Host::Gemini, "{name}");
                }
                ("ConfigChange", Event::ConfigChange { path, .. }) => assert!(path.is_some()),
                ("SessionStart", Event::SessionStart { .. })
                | ("Stop" | "AfterAgent", Event::TurnEnd { continued: false, .. }) => {}
                ("UserPromptSubmit" | "BeforeAgent", Event::Prompt { text, .. }) => {
                    assert!(!text.is_empty(), "{name}");
                }
                ("SubagentStart", Event::SubagentStart { .. })
                | ("SubagentStop", Event::SubagentStop) => assert!(payload.agent.id.is_some()),
                (event, Event::Other) if !event.contains("Tool") => {}
                (_, event) => panic!("{name}: {event:?}"),
            }
        }
    }
}

#[test]
fn one_mcp_tool_is_the_same_call_on_every_host() {
    let claude = captured(Host::Claude, "PreToolUse-mcp__notes__add_note");
    assert_eq!(claude.tool, "mcp__notes__add_note");
    assert_eq!(captured(Host::Codex, "PreToolUse-mcp__notes__add_note"), claude);
    assert_eq!(captured(Host::Gemini, "BeforeTool-mcp_notes_add_note"), claude);
}

#[test]
fn a_command_in_a_subfolder_runs_there_on_every_host() {
    for (host, name) in [
        (Host::Claude, "PreToolUse-Bash-subdir"),
        (Host::Codex, "PreToolUse-Bash-subdir"),
        (Host::Gemini, "BeforeTool-run_shell_command-subdir"),
    ] {
        let call = captured(host, name);
        assert_eq!(call.cwd, Path::new("/home/user/project/sub"));
        assert!(
            matches!(call.tool_input, ToolInput::Shell { unhooked_input, .. } if unhooked_input == (host == Host::Codex))
        );
    }
}

#[test]
fn searches_follow_each_tools_defaults_and_modes() {
    let search = |host, tool, input| match tool_input(host, tool, input) {
        ToolInput::Search { pattern, glob, ignore_case, shows_lines, .. } => {
            (pattern, glob.unwrap_or_default(), ignore_case, shows_lines)
        }
        other => panic!("{other:?}"),
    };
    let expect = |pattern: &str, glob: &str, ignore_case, shows_lines| {
        (pattern.to_owned(), glob.to_owned(), ignore_case, shows_lines)
    };
    assert_eq!(
        search(Host::Claude, "Grep", json!({"pattern": "a"})),
        expect("a", "", false, false)
    );
    let content =
        json!({"pattern": "a", "output_mode": "content", "-i": true, "glob": "*.rs,.env *.{a,b}"});
    assert_eq!(
        search(Host::Claude, "Grep", content),
        expect("a", "{*.rs,.env,*.{a,b}}", true, true)
    );
    assert_eq!(
        search(Host::Gemini, "grep_search", json!({"pattern": "a.b", "fixed_strings": true})),
        expect(r"a\.b", "", true, true)
    );
    assert_eq!(
        search(Host::Gemini, "read_many_files", json!({"include": ["./.env*"]})),
        expect("", ".env*", false, true)
    );
}

#[test]
fn edits_keep_their_pieces_and_an_empty_old_text_creates() {
    let edits = json!({"file_path": "a", "edits": [{"old_string": "1", "new_string": "2"}, {"old_string": "3", "new_string": "4", "replace_all": true}]});
    let ToolInput::Write { content: Content::Substituted(pieces), .. } =
        tool_input(Host::Claude, "MultiEdit", edits)
    else {
        panic!()
    };
    assert_eq!(
        pieces.iter().map(|piece| (&*piece.new, piece.everywhere)).collect::<Vec<_>>(),
        [("2", false), ("4", true)]
    );
    let created = tool_input(
        Host::Gemini,
        "replace",
        json!({"file_path": "a", "old_string": "", "new_string": "x"}),
    );
    assert_eq!(
        created,
        ToolInput::Write { path: "a".into(), content: Content::Whole(Some("x".into())) }
    );
}

#[test]
fn hosted_tools_are_remote_unless_they_only_read_and_new_tools_are_not_trusted() {
    for (tool, changes, reads) in [
        ("Artifact", json!({"file_path": "a.html"}), json!({"action": "list"})),
        ("RemoteTrigger", json!({"action": "run"}), json!({"action": "get"})),
        ("Projects", json!({"method": "project_delete"}), json!({"method": "project_read"})),
    ] {
        assert!(
            matches!(tool_input(Host::Claude, tool, changes), ToolInput::Remote { .. }),
            "{tool}"
        );
        assert_eq!(tool_input(Host::Claude, tool, reads), ToolInput::Inert, "{tool}");
    }
    assert!(
        matches!(tool_input(Host::Claude, "SendInvoice", json!({})), ToolInput::Mcp { name, .. } if name == "SendInvoice")
    );
}

#[test]
fn a_bad_payload_names_its_fault() {
    let without = |field: &str| {
        let mut payload = payload("Bash", json!({"command": "ls"}));
        payload.as_object_mut().unwrap().remove(field);
        payload.to_string().into_bytes()
    };
    for (bytes, fault) in [
        (b" \n".to_vec(), "is empty"),
        (b"{\"a\": \"\xff\"}".to_vec(), "not UTF-8"),
        (b"{\"cwd\": ".to_vec(), "not a JSON object"),
        (without("hook_event_name"), "no `hook_event_name`"),
        (without("cwd"), "no `cwd`"),
        (without("tool_input"), "no `tool_input`"),
        (payload("Bash", json!({})).to_string().into_bytes(), "no `command`"),
        (
            payload("Read", json!({"file_path": 1})).to_string().into_bytes(),
            "`file_path` in the tool's input",
        ),
    ] {
        let error = Payload::parse(Host::Claude, &bytes).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn unknown_events_and_fields_are_ignored_whatever_they_hold() {
    let unknown = br#"{"hook_event_name": "Later", "cwd": 7, "tool_name": [], "session_id": {}}"#;
    assert!(matches!(Payload::parse(Host::Codex, unknown).unwrap().event, Event::Other));
    assert!(matches!(
        tool_input(Host::Claude, "Bash", json!({"command": "ls", "file_path": 7})),
        ToolInput::Shell { .. }
    ));
}

#[test]
fn codex_never_gets_an_answer_that_it_takes_for_a_failure() {
    let decision = |answer| {
        let body: Value =
            serde_json::from_str(&Host::Codex.reply(&answer).stdout).unwrap_or_default();
        body["hookSpecificOutput"]["permissionDecision"].as_str().map(str::to_owned)
    };
    assert_eq!(decision(Answer::Ask("why".into())).as_deref(), Some("deny"));
    assert!(Host::Codex.reply(&Answer::Deny(String::new())).stdout.contains("Vetogate"));
}
