//! The policy that a new project starts with.

use super::scripts::Script;

/// What a person chose for a new policy.
#[derive(Default)]
pub struct Choices {
    pub scripts: Vec<Script>,
    /// Globs of the branches that take a plain push without a question.
    pub branches: Vec<String>,
    pub pull_requests: bool,
    pub databases: Vec<String>,
}

const HEAD: &str = r#"# What an AI agent may do here without a person's yes. The built-in rules already
# ask about pushes, publishing, secrets and losing work; this file adds to them.
#
# Try a command:  vetogate explain 'git push'
# After an edit:  vetogate policy accept    (until then, it can only add stops)
version = 1

# Paths match as in .gitignore.
# [zones]
"#;

const RULE_EXAMPLE: &str = r#"
# A rule of your own:
# [[rule]]
# id = "no-live-trades"
# command = "broker order *"
# verdict = "deny"
# why = "Trades are placed by a person."
"#;

const EXCEPTION_EXAMPLE: &str = r#"
# An exception needs its reason:
# [[exception]]
# rule = "git.push"
# branch = "feat/*"
# why = "Review happens on the pull request."
"#;

impl Choices {
    pub fn policy(&self) -> String {
        let mut text = format!("{HEAD}# red = {}\n", list(vetogate_policy::DEFAULT_RED));
        if self.scripts.is_empty() {
            text += RULE_EXAMPLE;
        } else {
            let lines = self.scripts.iter().map(|script| {
                let words: Vec<_> = script.commands.iter().map(string).collect();
                format!("  {},\n", words.join(", "))
            });
            text += &format!(
                "\n# Running these asks. Reading, editing and linting them does not.\n[[rule]]\nid = \"publishing-scripts\"\n\
                 command = [\n{}]\nverdict = \"ask\"\nwhy = \"This script publishes, sends or deploys.\"\n",
                lines.collect::<String>()
            );
        }
        let exceptions = self.exceptions();
        text + if exceptions.is_empty() { EXCEPTION_EXAMPLE } else { &exceptions }
    }

    fn exceptions(&self) -> String {
        let mut text = String::new();
        let mut add = |rule: &str, condition: String, why: &str| {
            text += &format!("\n[[exception]]\nrule = \"{rule}\"\n{condition}why = \"{why}\"\n");
        };
        if !self.branches.is_empty() {
            add(
                "git.push",
                format!("branch = {}\n", list(&self.branches)),
                "Review happens on the pull request.",
            );
        }
        if self.pull_requests {
            add("forge.open-pr", String::new(), "Opening a pull request is how review starts.");
        }
        if !self.databases.is_empty() {
            add(
                "db.change",
                format!("target = {}\n", list(&self.databases)),
                "It is a development database.",
            );
        }
        text
    }
}

fn string(text: impl AsRef<str>) -> String {
    toml::Value::from(text.as_ref()).to_string()
}

fn list(items: &[impl AsRef<str>]) -> String {
    format!("[{}]", items.iter().map(string).collect::<Vec<_>>().join(", "))
}
