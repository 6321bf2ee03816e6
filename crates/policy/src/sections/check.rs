//! `check`: how a built site is checked.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::listing::quoted;
use crate::policy::Layer;
use crate::syntax::error::Mistake;
use crate::syntax::patterns;
use crate::syntax::values::{Patterns, SpannedText};
use crate::table::RuleField;
use crate::{BuiltIn, Policy, PolicyChanges, PolicyScope};

pub use crate::policy::sections::check::{Check, CheckException, Section};

pub(crate) const RULES: &[BuiltIn] = &[];

const KB: u64 = 1000;
const MB: u64 = 1000 * KB;
const DEFAULT_BUDGETS: [(Check, u64); 4] = [
    (Check::PageSize, 3 * MB),
    (Check::ImageSize, 5 * MB),
    (Check::CodeSize, 5 * MB),
    (Check::FileSize, 100 * MB),
];

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "check"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// Whether links to other sites are fetched.
    #[serde(default)]
    outside_links: bool,
    #[serde(default)]
    budget: BudgetForm,
    #[serde(default)]
    command: Vec<CommandForm>,
    #[serde(default)]
    exception: Vec<ExceptionForm>,
}

/// The largest size of one file, such as "500 kB" or "2 MB".
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "CheckBudget"))]
#[serde(deny_unknown_fields)]
struct BudgetForm {
    /// An HTML page. The default is 3 MB.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    page: Option<SpannedText>,
    /// An image. The default is 5 MB.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    image: Option<SpannedText>,
    /// A script or a style sheet. The default is 5 MB.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    code: Option<SpannedText>,
    /// Any other file. The default is 100 MB.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    file: Option<SpannedText>,
}

/// A check of the project's own.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "CheckCommand"))]
#[serde(deny_unknown_fields)]
struct CommandForm {
    /// A shell command, run in the project's root with the site's folder in $VETOGATE_ARTIFACT.
    #[cfg_attr(test, schemars(with = "String"))]
    run: SpannedText,
}

/// Turns a check off, for the whole site or for part of it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "CheckException"))]
#[serde(deny_unknown_fields)]
struct ExceptionForm {
    check: Check,
    /// Only in these files. Patterns are as in .gitignore, from the site's folder.
    path: Option<Patterns>,
    /// Only for these addresses, as the page writes them. `*` is any text.
    address: Option<Patterns>,
    /// The reason, which every report repeats.
    #[cfg_attr(test, schemars(with = "String"))]
    why: SpannedText,
}

impl CheckException {
    fn covers(&self, other: &Self) -> bool {
        self.check == other.check
            && (self.paths.is_empty() || self.paths == other.paths)
            && (self.addresses.is_empty() || self.addresses == other.addresses)
    }

    fn describe(&self) -> String {
        format!("{}: {}", self.lifted(), self.why)
    }

    pub(crate) fn lifted(&self) -> String {
        let part = |word, list: &[String]| match list {
            [] => String::new(),
            _ => format!(" {word} {}", quoted(list.iter().map(String::as_str))),
        };
        let (paths, addresses) = (part("in", &self.paths), part("for", &self.addresses));
        format!("the site check `{}`{paths}{addresses}", self.check.name())
    }
}

impl Policy {
    fn check_sections(&self) -> impl Iterator<Item = &Section> {
        PolicyScope::BOTH.into_iter().map(|scope| &self.layer(scope).sections.check)
    }

    pub fn checks_outside_links(&self) -> bool {
        self.check_sections().any(|section| section.outside_links)
    }

    /// The most bytes that a file may have under one of the size checks.
    pub fn size_budget(&self, check: Check) -> u64 {
        let written = self.check_sections().filter_map(|it| it.budgets.get(&check).copied()).min();
        let default = DEFAULT_BUDGETS.iter().find(|(it, _)| *it == check).map(|(_, bytes)| *bytes);
        written.or(default).unwrap_or(u64::MAX)
    }

    pub fn check_commands(&self) -> impl Iterator<Item = &str> {
        self.check_sections().flat_map(|section| &section.commands).map(String::as_str)
    }

    /// The exceptions in force. A project cannot turn off what the user's own policy asks for.
    pub fn check_exceptions(&self) -> impl Iterator<Item = &CheckException> {
        let user = self.layer(PolicyScope::User);
        let own = &user.sections.check;
        let is_demanded = move |check| match check {
            Check::OutsideLink => own.outside_links,
            Check::Command => !own.commands.is_empty(),
            Check::PrivateFile => !user.private.is_empty(),
            Check::BlockedClaim => user.sections.ledger.path.is_some(),
            _ => own.budgets.contains_key(&check),
        };
        let project = self.layer(PolicyScope::Project).sections.check.exceptions.iter();
        own.exceptions.iter().chain(project.filter(move |it| !is_demanded(it.check)))
    }
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    let BudgetForm { page, image, code, file } = &form.budget;
    let mut budgets = BTreeMap::new();
    for ((check, _), written) in DEFAULT_BUDGETS.iter().zip([page, image, code, file]) {
        if let Some(text) = written {
            let mistake = || Mistake::at(text, "write a size such as \"500 kB\" or \"2 MB\"");
            budgets.insert(*check, bytes(text.get_ref()).ok_or_else(mistake)?);
        }
    }
    let commands = form.command.iter().map(|it| patterns::one(RuleField::Why, &it.run));
    let exceptions = form.exception.iter().map(|it| {
        Ok(CheckException {
            check: it.check,
            paths: patterns::condition(RuleField::Path, &it.path)?.1,
            addresses: patterns::condition(RuleField::Target, &it.address)?.1,
            why: patterns::one(RuleField::Why, &it.why)?,
        })
    });
    Ok(Section {
        outside_links: form.outside_links,
        budgets,
        commands: commands.collect::<Result<_, _>>()?,
        exceptions: exceptions.collect::<Result<_, Mistake>>()?,
    })
}

fn bytes(size: &str) -> Option<u64> {
    let (number, unit) = size.trim().split_at_checked(size.trim().find(char::is_alphabetic)?)?;
    let unit = match unit.to_ascii_lowercase().as_str() {
        "b" => 1,
        "kb" => KB,
        "mb" => MB,
        "gb" => 1000 * MB,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        _ => return None,
    };
    let bytes = number.trim().parse::<f64>().ok()? * unit as f64;
    (bytes >= 1.0).then_some(bytes as u64)
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    match (old.checks_outside_links(), new.checks_outside_links()) {
        (false, true) => changes.add(true, "checks a site's outside links".to_owned()),
        (true, false) => changes.add(false, "no longer checks a site's outside links".to_owned()),
        _ => {}
    }
    for (check, _) in DEFAULT_BUDGETS {
        let (before, after) = (old.size_budget(check), new.size_budget(check));
        if before != after {
            let name = check.name();
            let text = format!("changes the budget of `{name}` from {before} to {after} bytes");
            changes.add(after < before, text);
        }
    }
    for (from, to, is_removed) in [(new, old, false), (old, new, true)] {
        // A new command is code that will run as the person, so it is no plain tightening.
        for run in from.check_commands().filter(|run| to.check_commands().all(|it| it != *run)) {
            let verb = if is_removed { "no longer runs" } else { "runs" };
            changes.add(false, format!("{verb} `{run}` to check a site"));
        }
        let is_kept =
            |exception: &CheckException| to.check_exceptions().any(|it| it.covers(exception));
        for exception in from.check_exceptions().filter(|it| !is_kept(it)) {
            let verb = if is_removed { "removes or narrows the" } else { "makes an" };
            changes.add(is_removed, format!("{verb} exception to {}", exception.describe()));
        }
    }
}
