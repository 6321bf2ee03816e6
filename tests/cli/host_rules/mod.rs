//! `policy lint`, `policy export` and `policy import`.

mod clients;
mod export;
mod import;
mod lint;

use serde_json::{Value, json};

use crate::support::World;

const SETTINGS: &str = ".claude/settings.json";

const POLICY: &str = r#"
[zones]
authority = ["brain/**"]
private = ["private/**"]

[[rule]]
id = "no-markers"
command = ["touch denied", "touch * starred"]
verdict = "deny"
why = "A person makes these."

[[rule]]
id = "markers-ask"
command = "touch asked"
verdict = "ask"
why = "A person agrees to these."

[[rule]]
id = "keys"
effect = "read"
path = "*.pem"
verdict = "deny"
why = "They are keys."

[[rule]]
id = "joined"
command = "curl"
host = "example.com"
verdict = "deny"
why = "Not that site."
"#;

/// A project under [`POLICY`], with no hook.
fn project() -> World {
    let world = World::guarded(POLICY);
    world.write("brain/facts.md", "Facts\n");
    world.write("private/notes.md", "hidden words\n");
    world.write("certs/site.pem", "hidden words\n");
    world
}

impl World {
    fn permit(&self, permissions: Value) {
        self.write(SETTINGS, &format!("{:#}\n", json!({ "permissions": permissions })));
    }

    fn export(&self, flags: &[&str]) -> Value {
        self.vetogate(&[&["policy", "export", "--json"], flags].concat()).succeeded().json()
    }

    /// Asserts the findings of `policy lint`: each kind, and a text on the line that it names.
    #[track_caller]
    fn lints(&self, expected: &[(&str, &str)]) -> Value {
        let ran = self.vetogate(&["policy", "lint", "--json"]);
        let findings = ran.json()["findings"].clone();
        assert_eq!(findings.as_array().unwrap().len(), expected.len(), "{findings:#}");
        for (finding, (kind, text)) in findings.as_array().unwrap().iter().zip(expected) {
            let file = self.read(finding["file"].as_str().unwrap());
            let line = file.lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap();
            assert!(
                finding["kind"] == *kind && line.contains(text),
                "{kind} at {text}: {line}: {finding:#}"
            );
            assert_ne!(finding["remedy"], "");
        }
        assert_eq!(ran.code, i32::from(!expected.is_empty()));
        findings
    }
}
