//! Tests whose outcome the text alone decides. They keep `./run.sh test` from being judged by
//! the script's `deploy` branch.

use crate::shell::Shell;
use crate::shell::world::{ExitStatus, Io, World};
use crate::shell_syntax::{Word, bare_text};
use crate::word;

impl Shell<'_, '_> {
    pub(super) fn bracket_test(
        &mut self,
        name: &str,
        arguments: &[String],
        cwd: &str,
    ) -> ExitStatus {
        arguments.iter().for_each(|argument| self.refuse_code_in_subscript(argument));
        let mut words: Vec<&str> = arguments.iter().map(String::as_str).collect();
        words.pop_if(|last| name == "[" && *last == "]");
        let equal = |left: &str, right: &str| Some(left == right);
        self.status(&words, cwd, evaluate(&words, equal))
    }

    pub(super) fn double_bracket_test(
        &mut self,
        words: &[Word],
        world: &mut World,
        io: &Io,
    ) -> ExitStatus {
        let mut texts = Vec::new();
        let mut follows_equals = false;
        for word in words {
            let text = match follows_equals {
                true => self.pattern(word, world, io),
                false => self.text(word, world, io),
            };
            self.refuse_code_in_subscript(&text);
            self.refuse_code_in_subscript(world.variables.text(&text).unwrap_or_default());
            texts.push(text);
            follows_equals = matches!(bare_text(word), Some("=" | "==" | "!="));
        }
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let single = |words: &[&str]| evaluate(words, |left, right| world.matches(right, left));
        let outcome = match texts.contains(&"(") {
            true => None,
            false => combine(&texts, "||", true, |all| combine(all, "&&", false, single)),
        };
        self.status(&texts, &world.cwd, outcome)
    }

    fn status(&mut self, words: &[&str], cwd: &str, outcome: Option<bool>) -> ExitStatus {
        for pair in words.windows(2) {
            if let ["-e" | "-f" | "-s", path] = pair {
                self.analysis.tests_existence(cwd, path);
                self.analysis.tests_computed(cwd, path);
            }
        }
        self.analysis.settled(outcome).map_or(ExitStatus::Either, ExitStatus::of)
    }
}

/// Joins the outcomes of the terms between `operator`s, of which one `decisive` is enough.
fn combine(
    words: &[&str],
    operator: &str,
    decisive: bool,
    term: impl Fn(&[&str]) -> Option<bool>,
) -> Option<bool> {
    let outcomes: Vec<_> = words.split(|word| *word == operator).map(term).collect();
    if outcomes.contains(&Some(decisive)) {
        return Some(decisive);
    }
    (!outcomes.contains(&None)).then_some(!decisive)
}

fn evaluate(words: &[&str], equal: impl Fn(&str, &str) -> Option<bool>) -> Option<bool> {
    if !words.iter().all(|word| word::is_known(word)) {
        return None;
    }
    let (negated, words) = match words {
        ["!", rest @ ..] if rest.len() > 1 && rest.first() != Some(&"=") => (true, rest),
        _ => (false, words),
    };
    let outcome = match *words {
        ["-z", text] => text.is_empty(),
        ["-n", text] | [text] => !text.is_empty(),
        [left, "=" | "==", right] => equal(left, right)?,
        [left, "!=", right] => !equal(left, right)?,
        [left, operator, right] => {
            // In `[[ ]]` a leading zero means octal.
            let number = |text: &str| text.parse::<i64>().ok().filter(|it| it.to_string() == text);
            let order = number(left)?.cmp(&number(right)?);
            match operator {
                "-eq" => order.is_eq(),
                "-ne" => order.is_ne(),
                "-lt" => order.is_lt(),
                "-le" => order.is_le(),
                "-gt" => order.is_gt(),
                "-ge" => order.is_ge(),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(outcome != negated)
}
