//! A policy as rules that a host enforces itself. No translation can express an allow.

pub mod claude;
pub mod codex;
mod gemini;
pub mod writing;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use vetogate_hosts::Host;
use vetogate_policy::portable::{Bar, Barred, LeftOut, Portable};
use vetogate_policy::{Policy, Scope, built_in_rules};
use vetogate_sys::Clock;

use super::reading::Source;
use super::settings_files;
use crate::hook;
use crate::layers::syntax;
use crate::receipt::Addition;

/// What one host is given.
#[derive(Serialize)]
pub struct Export {
    pub host: Host,
    /// In the host's own syntax.
    pub rules: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub files: Vec<(PathBuf, Addition)>,
}

/// The project that is exported to.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub home: &'a Path,
    pub root: &'a Path,
}

/// What to export, and what no host is given. Without `standalone`, that is only the hard denies.
pub fn choose(policy: &Policy, standalone: bool) -> Portable {
    let Portable { bars, mut left_out } = policy.portable(&[Scope::Project], Clock::real().now());
    let (mut bars, held): (Vec<_>, Vec<_>) =
        bars.into_iter().partition(|bar| bar.hard || standalone);
    let mut leave = |rules: BTreeSet<&str>, reason: &str| {
        let rule = Vec::from_iter(rules).join(", ");
        left_out.extend((!rule.is_empty()).then(|| LeftOut { rule, reason: reason.to_owned() }));
    };
    leave(
        held.iter().map(|bar| bar.rule.as_str()).collect(),
        "not hard denies, so they take --standalone",
    );
    leave(
        bars.iter().filter(|bar| bar.excepted).map(|bar| bar.rule.as_str()).collect(),
        "an exception would take an allow rule, so the host asks about the excepted calls too",
    );
    let outside: Vec<_> = bars.iter().filter_map(outside_the_project).collect();
    bars.extend(outside);
    Portable { bars, left_out }
}

/// In a written rule, `/srv/**` is also that folder of the machine.
fn outside_the_project(bar: &Bar) -> Option<Bar> {
    let outside = |path: &str| {
        let first = path.strip_prefix('/')?.split('/').next()?;
        let is_written = built_in_rules().all(|rule| rule.id != bar.rule);
        (is_written && Path::new("/").join(first).is_dir()).then(|| format!("/{path}"))
    };
    let what = match &bar.what {
        Barred::Read(path) => Barred::Read(outside(path)?),
        Barred::Write(path) => Barred::Write(outside(path)?),
        _ => return None,
    };
    Some(Bar { what, ..bar.clone() })
}

impl Export {
    pub fn empty(host: Host) -> Self {
        Self { host, rules: Vec::new(), left_out: Vec::new(), notes: Vec::new(), files: Vec::new() }
    }

    pub fn new(host: Host, bars: &[Bar], site: Site<'_>) -> Self {
        let mut export = Self::empty(host);
        match host {
            Host::Claude => claude::add(&mut export, bars, site),
            Host::Codex => codex::add(&mut export, bars, site),
            Host::Gemini => gemini::add(&mut export, bars, site),
        }
        if bars.iter().any(|bar| !bar.hard) && site.has_hook(host) {
            let title = host.title();
            export.notes.push(format!("The hook is installed, and {title}'s own rules stop a call even after you have signed it."));
        }
        export
    }

    fn leave_out(&mut self, bar: &Bar, reason: &str) {
        let what = match &bar.what {
            Barred::Command(words) => words.join(" "),
            Barred::Read(it) | Barred::Write(it) | Barred::Host(it) | Barred::Tool(it) => {
                it.clone()
            }
        };
        let reason = reason.to_owned();
        // The files of secrets are many, and nobody wrote them in the policy.
        let rule = if bar.rule.starts_with("secret.") {
            bar.rule.clone()
        } else {
            format!("{} `{what}`", bar.rule)
        };
        let left = LeftOut { rule, reason };
        if !self.left_out.contains(&left) {
            self.left_out.push(left);
        }
    }
}

impl Site<'_> {
    /// The settings that the host loads here, as far as they can be read.
    fn settings(self, host: Host) -> impl Iterator<Item = (PathBuf, Value)> {
        settings_files(host, self.home, self.root).into_iter().filter_map(move |file| {
            let settings = syntax(host, &file).parse(&Source::read(&file).ok()?.text).ok()?;
            Some((file, settings))
        })
    }

    fn has_hook(self, host: Host) -> bool {
        self.settings(host).any(|(_, it)| {
            it.get("hooks").is_some_and(|hooks| hooks.to_string().contains(hook::NAME))
        })
    }
}

/// Hosts that match a command's text cannot tell how such a word will be quoted.
fn as_text(words: &[String]) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "*-_./:=@%+,~".contains(letter);
    match words.iter().all(|word| !word.is_empty() && word.chars().all(is_plain)) {
        true => Ok(words.join(" ")),
        false => Err("the host matches a command's text, and this one needs quotes"),
    }
}

fn message(bar: &Bar) -> String {
    format!("Vetogate ({}): {}", bar.rule, Vec::from_iter(bar.why.split_whitespace()).join(" "))
}
