//! Which models a subagent or a workflow is given.

use std::path::Path;

use crate::{Facts, Launch, Script, word};

impl Launch {
    /// The model of the subagent, or of each `agent(…)` in the workflow. `None` where none is named.
    pub fn models(&self, facts: &dyn Facts, cwd: &Path) -> Vec<Option<String>> {
        let kept = |name: String| {
            let folders = cwd.ancestors().chain([facts.home()]);
            folders
                .flat_map(|it| [".claude", ".gemini"].map(|host| it.join(host)))
                .find_map(|it| facts.text(&it.join(&name)))
        };
        let script = match self {
            Self::Subagent { name, model, .. } => {
                let defined = || defined_model(&kept(format!("agents/{}.md", name.as_ref()?))?);
                return vec![
                    model.clone().or_else(defined).filter(|it| it != "inherit" && !it.is_empty()),
                ];
            }
            Self::Workflow(Script::Text(text)) => Some(text.clone()),
            Self::Workflow(Script::File(path)) => facts.text(&cwd.join(path)),
            Self::Workflow(Script::Named(name)) => kept(format!("workflows/{name}.js")),
        };
        script.map_or_else(|| vec![None], |script| models_in(&script))
    }
}

/// The `model` in the front matter of an agent's definition.
fn defined_model(definition: &str) -> Option<String> {
    let matter =
        definition.trim_start_matches('\u{feff}').strip_prefix("---")?.split("\n---").next()?;
    let value = matter.lines().find_map(|line| line.strip_prefix("model:"))?;
    Some(value.trim().trim_matches(['"', '\'']).to_owned())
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
