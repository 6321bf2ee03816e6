//! Every signed field of a request reaches its layout.

use serde_json::{Value, json};
use vetogate_requests::layout::{Block, RequestLayout, ShortArgument, answer_type};
use vetogate_sign::{Content, Form, Kind, Question, Quorum, RequestBody, Scope, Section};
use vetogate_sys::{Digest, Id, Version};

/// Hands out texts of which none is part of another.
#[derive(Default)]
struct Markers(u32);

impl Markers {
    fn next(&mut self) -> String {
        self.0 += 1;
        format!("<{}>", self.0)
    }

    fn two<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        vec![make(self), make(self)]
    }

    fn sections(&mut self) -> Vec<Section> {
        self.two(|it| Section { title: it.next(), text: it.two(Self::next).join("\n") })
    }

    fn inputs(&mut self) -> Vec<Value> {
        vec![
            json!({self.next(): self.next(), self.next(): {self.next(): [self.next()]}}),
            json!({"command": self.next(), self.next(): self.next().repeat(40)}),
            json!({"new_string": self.next(), self.next(): self.next(), "old_string": self.next()}),
            json!({"old_string": self.next(), "new_string": [self.next()]}),
            json!({"new_string": self.next()}),
            json!([self.next()]),
            json!(self.next()),
            json!({}),
        ]
    }

    fn contents(&mut self) -> Vec<Content> {
        let forms = [Form::Confirm, Form::Text, Form::Choice { options: self.two(Self::next) }];
        let questions = forms.map(|form| Question { name: self.next(), prompt: self.next(), form });
        let mut all = vec![
            Content::Questions {
                id: Id::random().unwrap(),
                questions: questions.to_vec().try_into().unwrap(),
            },
            Content::Policy {
                text: self.next(),
                previous: Some(Digest::of(self.next())),
                loosens: self.two(Self::next),
                tightens: self.two(Self::next),
            },
            Content::Resume { pause: Id::random().unwrap() },
        ];
        for input in self.inputs() {
            let (tool, directory, facts) = (self.next(), self.next(), self.sections());
            all.push(Content::Call { tool, input, directory, facts });
        }
        for &kind in Kind::ALL {
            all.push(Content::Document { kind, sections: self.sections() });
        }
        all
    }

    fn request(&mut self, content: Content) -> RequestBody {
        RequestBody {
            version: Version,
            project: self.next(),
            session: Some(self.next()),
            actor: self.next(),
            person: Some(self.next()),
            consequence: self.next(),
            scopes: self.two(|it| Scope { rule: it.next(), target: it.next() }),
            quorum: Quorum { signatures: 2, independent: true },
            content,
        }
    }
}

/// The texts in the JSON that is signed. A kind and a question's type are shown in other words.
fn signed_texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => text.lines().collect(),
        Value::Array(items) => items.iter().flat_map(signed_texts).collect(),
        Value::Object(fields) => {
            let values = fields.iter().filter(|(key, _)| !["kind", "type"].contains(&key.as_str()));
            let keys = fields.keys().map(String::as_str).filter(|key| key.starts_with('<'));
            values.flat_map(|(_, value)| signed_texts(value)).chain(keys).collect()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}

fn plain(content: Content) -> RequestBody {
    RequestBody::new("project", "claude", "does it", content)
}

fn edit_lines(old: &str, new: &str) -> Vec<String> {
    match &Block::arguments("Edit", &json!({"old_string": old, "new_string": new}))[..] {
        [Block::Text { lines, .. }] => lines.iter().map(|line| line.text.clone()).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_signed_text_of_every_content_is_in_the_layout() {
    let mut markers = Markers::default();
    for content in markers.contents() {
        let request = markers.request(content);
        let (signed, layout) = (json!(request), format!("{:?}", RequestLayout::of(&request)));
        let texts = signed_texts(&signed);
        assert!(texts.len() >= 10, "{signed}");
        for text in texts {
            assert!(layout.contains(text), "{text} of {signed} is not in {layout}");
        }
    }
}

#[test]
fn requests_that_differ_only_in_kind_quorum_or_type_of_answer_look_different() {
    let document = |kind| plain(Content::Document { kind, sections: Vec::new() });
    let mut requests = Vec::from_iter(Kind::ALL.iter().copied().map(document));
    for (signatures, independent) in [(1, true), (2, false), (2, true), (3, false)] {
        let quorum = Quorum { signatures, independent };
        requests.push(RequestBody { quorum, ..document(Kind::Plan) });
    }
    let layouts = Vec::from_iter(requests.iter().map(RequestLayout::of));
    for (place, layout) in layouts.iter().enumerate() {
        assert!(!layouts[..place].contains(layout), "{layout:?}");
    }
    let choice = |options: [&str; 2]| Form::Choice { options: options.map(Into::into).to_vec() };
    assert_ne!(answer_type(&choice(["a, b", "c"])), answer_type(&choice(["a", "b, c"])));
    assert_ne!(answer_type(&Form::Confirm), answer_type(&Form::Text));
}

#[test]
fn a_document_that_claims_the_kind_of_other_content_starts_with_a_warning() {
    let warns = |&kind: &Kind| {
        let sections = Markers::default().sections();
        let blocks = RequestLayout::of(&plain(Content::Document { kind, sections })).blocks;
        matches!(blocks[0], Block::Warning(_))
    };
    let warned = Vec::from_iter(Kind::ALL.iter().copied().filter(warns));
    assert_eq!(warned, [Kind::Call, Kind::Question, Kind::Policy, Kind::Resume]);
}

#[test]
fn both_sides_of_an_edit_can_be_read_back_from_its_diff() {
    let many = |word: &str| (0..5000).map(|it| format!("{word} {it}\n")).collect::<String>();
    let texts = ["", "\n", "a", "a\n", "a\r\n", "a\na", "a\nb\na\n", "+ a\n- b\n  c"];
    let mut pairs = vec![(many("old"), many("new"))];
    pairs.extend(texts.iter().flat_map(|old| texts.map(|new| (old.to_string(), new.to_owned()))));
    for (old, new) in pairs {
        let lines = edit_lines(&old, &new);
        let without = |sign| {
            let kept = lines.iter().filter(|line| !line.starts_with(sign));
            Vec::from_iter(kept.map(|line| line.split_at(2).1)).join("\n")
        };
        assert_eq!((without('+'), without('-')), (old, new));
    }
}

#[test]
fn a_small_change_in_a_long_edit_marks_only_its_own_lines() {
    let old: String = (0..5000).map(|it| format!("line {it}.\n")).collect();
    let mut lines = edit_lines(&old, &old.replace("line 2500.", "other"));
    lines.retain(|line| !line.starts_with(' '));
    assert_eq!(lines, ["- line 2500.", "+ other"]);
}

#[test]
fn short_arguments_share_a_block_and_a_command_has_its_own() {
    let blocks = Block::arguments("Bash", &json!({"command": "ls", "timeout": 5, "why": "look"}));
    let field = |name: &str, value: &str| ShortArgument { name: name.into(), value: value.into() };
    let fields = vec![field("timeout", "5"), field("why", "look")];
    let short = Block::Fields { title: "Bash".into(), fields };
    assert_eq!(blocks, [Block::text("Bash: command", "ls"), short]);
}
