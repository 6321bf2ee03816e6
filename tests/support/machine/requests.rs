//! Requests of each kind, in the machine's project.

use serde_json::json;
use vetogate_authority::decisions::title as record;
use vetogate_authority::items::title as item;
use vetogate_sign::{Content, Form, Kind, Question, RequestBody, Scope, Section};
use vetogate_sys::Id;

use crate::Machine;

/// The default policy has it in the red zone.
pub const RED_FILE: &str = "db/migrations/0001_init.sql";

fn request(machine: &Machine, consequence: &str, content: Content) -> RequestBody {
    RequestBody::new(&machine.accepted().name, "agent", consequence, content)
}

/// A shell command in the session "one", about which `rule` asks.
pub fn call(machine: &Machine, command: &str, rule: &str, target: &str) -> RequestBody {
    let content = Content::Call {
        tool: "Bash".to_owned(),
        input: json!({ "command": command }),
        directory: machine.project.display().to_string(),
        facts: Vec::new(),
    };
    let scopes = vec![Scope { rule: rule.to_owned(), target: target.to_owned() }];
    RequestBody { session: Some("one".to_owned()), scopes, ..request(machine, command, content) }
}

pub fn push(machine: &Machine, branch: &str) -> RequestBody {
    call(machine, &format!("git push origin {branch}"), "git.push", &format!("origin {branch}"))
}

/// `sections` holds each one's title and text.
pub fn document(machine: &Machine, kind: Kind, sections: &[(&str, &str)]) -> RequestBody {
    let section =
        |&(title, text): &(&str, &str)| Section { title: title.into(), text: text.into() };
    let sections = sections.iter().map(section).collect();
    request(machine, &format!("signs a {kind}"), Content::Document { kind, sections })
}

/// A plan for `main` that opens `path`. A section in `more` replaces one of the same title.
pub fn plan(machine: &Machine, path: &str, more: &[(&str, &str)]) -> RequestBody {
    let mut sections =
        vec![(record::TITLE, "Refunds"), (record::PATHS, path), (record::BRANCH, "main")];
    sections.retain(|(title, _)| more.iter().all(|(other, _)| other != title));
    document(machine, Kind::Plan, &[&sections, more].concat())
}

/// A draft or a release of one version of the item `name`.
pub fn release(machine: &Machine, kind: Kind, name: &str, fingerprint: &str) -> RequestBody {
    let sections = [
        (item::ITEM, name),
        (item::FINGERPRINT, fingerprint),
        (item::TEXT_FINGERPRINT, fingerprint),
    ];
    document(machine, kind, &sections)
}

/// One question named "go", to be answered yes or no.
pub fn question(machine: &Machine) -> RequestBody {
    let question = Question { name: "go".into(), prompt: "Go on?".into(), form: Form::Confirm };
    let questions = vec![question].try_into().unwrap();
    request(machine, "asks", Content::Questions { id: Id::random().unwrap(), questions })
}
