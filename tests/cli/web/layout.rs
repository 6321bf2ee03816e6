//! The terminal and the web show the same request, and the same fate of its decision.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vetogate_authority::project_at;
use vetogate_requests::Requests;
use vetogate_sign::Kind;

use super::{Inbox, file, verdict};
use crate::support::World;
use crate::support::shipping::POST;

/// The words that start with `mark`.
fn markers(text: &str) -> BTreeSet<&str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| it.starts_with("mark")).collect()
}

fn contents() -> Vec<Value> {
    let sections = json!([{"title": "markTitle", "text": "markText\nmarkMoreText"}]);
    let input = json!({
        "file_path": "markPath",
        "old_string": "markKept\nmarkOld",
        "new_string": "markKept\nmarkNew",
        "nested": {"markKey": ["markItem"]},
    });
    let questions = json!([
        {"name": "markYes", "prompt": "markAskYes", "type": "confirm"},
        {"name": "markPick", "prompt": "markAskPick", "type": "choice", "options": ["markA", "markB"]},
        {"name": "markFree", "prompt": "markAskFree", "type": "text"},
    ]);
    vec![
        json!({"call": {"tool": "markTool", "input": input, "directory": "markDir", "facts": sections}}),
        json!({"questions": {"id": "a".repeat(32), "questions": questions}}),
        json!({"policy": {
            "text": "markPolicy", "previous": "b".repeat(64),
            "loosens": ["markLoose"], "tightens": ["markTight"],
        }}),
        json!({"resume": {"pause": "c".repeat(32)}}),
        json!({"document": {"kind": "override", "sections": sections}}),
    ]
}

#[test]
#[ignore = "needs Python and Chromium"]
fn the_terminal_and_the_web_show_every_marker_of_every_content() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let project = project_at(&world.system(), &world.project).unwrap().unwrap().name;
    for content in contents() {
        let body = json!({
            "version": 1, "project": project, "session": "markSession", "actor": "markActor",
            "person": "markPerson", "consequence": "does markConsequence",
            "scopes": [{"rule": "markRule", "target": "markTarget"}],
            "quorum": {"signatures": 1, "independent": false}, "content": content,
        });
        let shown = serde_json::from_value(body.clone()).unwrap();
        let number = Requests::new(&world.system()).file_here(&shown).unwrap();

        let terminal = world.vetogate(&["show", &number.to_string()]).succeeded().stdout;
        phone.open(&format!("{}/requests/{number}", inbox.url));
        let web = phone.sees(".request", "markConsequence");
        let signed = body.to_string().replace(r"\n", " ");
        assert_eq!(markers(&terminal), markers(&signed), "{terminal}");
        assert_eq!(markers(&web), markers(&signed), "{web}");
        if shown.content.kind() == Kind::Call {
            assert!(terminal.contains("│   markKept\n│ - markOld\n│ + markNew\n"), "{terminal}");
        }
    }
    assert_eq!(phone.complaints, [""; 0]);
}

#[test]
#[ignore = "needs Python and Chromium"]
fn the_page_and_the_history_say_what_became_of_each_decision() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    for command in ["npm publish", "cargo publish", "sudo true"] {
        file(&world, command);
    }
    for path in [POST, "output/other.md"] {
        world.write(path, "The rye loaf is back.\n");
        world.submit_at("text", path).waits();
    }
    let approve = |number| format!("document.querySelector('#request-{number} [value=approve]')");
    for number in 1..=5 {
        phone.until(&format!("{}.click() ?? true", approve(number)));
        phone.sees(&format!("#request-{number} .status"), "in force");
    }
    assert_eq!(verdict(&world, "cargo publish"), "allow");
    phone.click("#request-3 summary");
    phone.decide(3, "revoke", "Revoked");
    for path in [POST, "output/other.md"] {
        world.write(path, "The wheat loaf is back.\n");
    }
    world.submit_at("text", POST).waits();

    let fates = ["in force", "used", "revoked", "replaced", "no longer fits"];
    for (number, fate) in (1..).zip(fates) {
        let terminal = world.vetogate(&["show", &number.to_string(), "--json"]).json();
        assert_eq!(terminal["status"], fate.replace(' ', "-"));
        phone.open(&format!("{}/requests/{number}", inbox.url));
        assert!(phone.sees(".status", "ed").to_lowercase().ends_with(fate), "{number}");
        // Changing a draft back would put its approval in force again.
        let can_revoke = !["used", "revoked"].contains(&fate);
        assert_eq!(phone.count("[value=revoke]"), u64::from(can_revoke), "{fate}");
        phone.open(&format!("{}/history", inbox.url));
        let row = phone.sees(&format!(".history [href='/requests/{number}']"), "#");
        assert!(row.to_lowercase().contains(fate), "{row}");
    }
    let kinds = "[...document.querySelector('[name=kind]').options].slice(1).map(it => it.text)";
    assert_eq!(phone.eval(kinds), json!(Kind::ALL));
}
