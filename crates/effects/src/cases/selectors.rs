//! Selectors, which name words of a command: `$1`, `$@`, `--output`.

use crate::address::{host_of, is_local};
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::word::{self, FRAGMENT};

impl Analysis<'_> {
    pub(crate) fn selected(
        &self,
        selectors: &str,
        args: &Args<'_>,
        process: &Process,
    ) -> Vec<String> {
        let select = |selectors: &str| -> Vec<String> {
            let each = selectors.split_whitespace().map(|it| self.select_one(it, args, process));
            each.flatten().collect()
        };
        selectors.split("??").map(select).find(|words| !words.is_empty()).unwrap_or_default()
    }

    fn select_one(&self, selector: &str, args: &Args<'_>, process: &Process) -> Vec<String> {
        let literal = |text: &str| text.replace("{}", &FRAGMENT.to_string());
        if !selector.starts_with(['$', '-', '%']) {
            let in_home =
                selector.strip_prefix("~/").map(|rest| format!("{}/{rest}", self.home_word()));
            return vec![literal(in_home.as_deref().unwrap_or(selector))];
        }
        let (selector, suffix) = selector.split_once('+').unwrap_or((selector, ""));
        let (selector, marker) = selector.split_once('~').unwrap_or((selector, ""));
        let (marker, end) = marker.split_once('~').unwrap_or((marker, ""));
        let variable = selector.strip_prefix('%').and_then(|name| self.variable(name, process));
        let words: Vec<&str> = match selector.strip_prefix('$') {
            Some(range) => operands_in(range, args).unwrap_or_default(),
            None if selector.starts_with('%') => variable.as_deref().into_iter().collect(),
            None => args.values(selector).collect(),
        };
        let marked = words.into_iter().filter_map(|word| Some(word.split_once(marker)?.1));
        let marked = marked.filter_map(|word| word.split(|it| end.contains(it)).next());
        marked.map(|word| word.to_owned() + &literal(suffix)).collect()
    }

    /// A variable as a program would see it. An inherited value may be a secret, so the result
    /// reveals only whether it names this machine.
    pub(crate) fn variable(&self, name: &str, process: &Process) -> Option<String> {
        match process.variables.get(name) {
            Some(_) => process.variables.text(name).map(str::to_owned),
            None => self.facts.variable(name).map(|value| {
                let start = if names_this_machine(name, &value) { "localhost/" } else { "" };
                start.to_owned() + &word::unknown()
            }),
        }
    }
}

fn names_this_machine(name: &str, value: &str) -> bool {
    let is_address = name.ends_with("HOST") || value.contains("://") || value.starts_with("file:");
    // A database address can name further hosts in a list, or in a parameter.
    is_address
        && !value.contains(',')
        && !value.contains("host=")
        && !value.contains("hostaddr=")
        && is_local(&host_of(value))
}

fn operands_in<'w>(range: &str, args: &Args<'w>) -> Option<Vec<&'w str>> {
    let count = args.operands().len();
    let index = |number: &str| match number.strip_prefix('-') {
        Some(from_end) => count.checked_sub(from_end.parse().ok()?),
        None => number.parse::<usize>().ok()?.checked_sub(1),
    };
    let (start, end) = match range.split_once("..") {
        _ if range == "@" => (0, count),
        None => (index(range)?, index(range)? + 1),
        Some(("", end)) => (0, index(end)?),
        Some((start, "")) => (index(start)?, count),
        Some((start, end)) => (index(start)?, index(end)?),
    };
    Some(args.operands().take(end).skip(start).collect())
}
