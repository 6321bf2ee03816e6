//! Which models a subagent or a workflow is given, and how many agents a workflow starts.

use std::path::Path;

use vetogate_text::front_matter::FrontMatter;

use crate::{Inquiry, Launch, WorkflowScript, hosts, word};

impl Launch {
    /// The model of the subagent, or of each `agent(…)` in the workflow. `None` where none is named.
    pub fn models(&self, facts: &Inquiry<'_>, cwd: &Path) -> Vec<Option<String>> {
        match self {
            Self::Subagent { name, model, .. } => {
                let definition = || kept(facts, cwd, &format!("agents/{}.md", name.as_ref()?));
                let model = model.clone().or_else(|| defined_model(&definition()?));
                vec![model.filter(|it| it != "inherit" && !it.is_empty())]
            }
            Self::Workflow(script) => {
                script.text(facts, cwd).map_or_else(|| vec![None], |it| models_in(&it))
            }
        }
    }

    /// How many agents it starts, as far as that can be seen beforehand.
    pub fn size(&self, facts: &Inquiry<'_>, cwd: &Path) -> usize {
        let Self::Workflow(script) = self else { return 1 };
        let text = script.text(facts, cwd).unwrap_or_default();
        let tokens: Vec<_> = tokens(&text).collect();
        let rounds = tokens.windows(5).filter_map(|five| match *five {
            [_, "{", "length", ":", count]
            | [_, "Array", "(", count, ")"]
            | [";", _, "<", count, ";"]
            | [_, "<", "=", count, ";"] => count.parse().ok(),
            _ => None,
        });
        rounds.chain([models_in(&text).len(), 1]).max().unwrap_or(1)
    }
}

impl WorkflowScript {
    fn text(&self, facts: &Inquiry<'_>, cwd: &Path) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::File(path) => facts.text(&cwd.join(path)),
            Self::Named(name) => kept(facts, cwd, &format!("workflows/{name}.js")),
        }
    }
}

/// A file among a host's settings for the project, or else for the user.
fn kept(facts: &Inquiry<'_>, cwd: &Path, name: &str) -> Option<String> {
    let folders = cwd.ancestors().chain([facts.home()]);
    let defining = hosts::ALL.iter().filter(|host| host.defines_agents);
    let mut settings = folders.flat_map(|it| defining.clone().map(|host| it.join(host.folder)));
    settings.find_map(|it| facts.text(&it.join(name)))
}

/// The `model` in the front matter of an agent's definition.
fn defined_model(definition: &str) -> Option<String> {
    FrontMatter::of(definition)?.value("model")
}

/// A model that is worked out at run time counts as named, and its name is not known.
fn models_in(script: &str) -> Vec<Option<String>> {
    let (mut models, mut open) = (Vec::new(), Vec::new());
    let mut tokens = tokens(script).peekable();
    let mut last = "";
    while let Some(token) = tokens.next() {
        match token {
            // Each open bracket knows the call that it stands in.
            "(" if last == "agent" => {
                open.push(Some(models.len()));
                models.push(None);
            }
            "(" => open.push(open.last().copied().flatten()),
            ")" => drop(open.pop()),
            "model" | "'model'" | "\"model\"" if matches!(last, "{" | ",") => {
                let value = tokens
                    .next_if_eq(&":")
                    .and_then(|_| tokens.peek())
                    .filter(|it| it.starts_with(['\'', '"', '`']));
                let name = value
                    .map_or_else(word::unknown, |it| it.trim_matches(['\'', '"', '`']).to_owned());
                if let Some(model) =
                    open.last().copied().flatten().and_then(|call| models.get_mut(call))
                {
                    *model = Some(name);
                }
            }
            _ => {}
        }
        last = token;
    }
    models
}

/// The names, strings and marks of a JavaScript text, without its comments.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let all = std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
        let end = match first {
            '\'' | '"' | '`' => {
                let mut is_escaped = true;
                let closes = |letter: char| {
                    let was_escaped = std::mem::replace(&mut is_escaped, false);
                    is_escaped = letter == '\\' && !was_escaped;
                    !was_escaped && (letter == first || (letter == '\n' && first != '`'))
                };
                rest.find(closes).map(|at| at + 1)
            }
            _ if rest.starts_with("//") => rest.find('\n'),
            _ if rest.starts_with("/*") => rest.find("*/").map(|at| at + 2),
            _ if is_name(first) => rest.find(|letter| !is_name(letter)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at_checked(end.unwrap_or(rest.len()))?;
        rest = after;
        Some(token)
    });
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*"))
}
