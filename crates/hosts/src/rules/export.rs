//! A policy's rules in a host's own syntax.

use std::path::PathBuf;

use serde::Serialize;
use vetogate_policy::portable::{LeftOut, PortableRule, PortableTarget};

use crate::settings::Addition;

/// What one host is given.
#[derive(Default, Serialize)]
pub struct Export {
    /// In the host's own syntax.
    pub rules: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub files: Vec<(PathBuf, Addition)>,
}

impl Export {
    pub(crate) fn leave_out(&mut self, bar: &PortableRule, reason: &str) {
        let what = match &bar.what {
            PortableTarget::Command(words) => words.join(" "),
            PortableTarget::Read(it)
            | PortableTarget::Write(it)
            | PortableTarget::Host(it)
            | PortableTarget::Tool(it) => it.clone(),
        };
        let reason = reason.to_owned();
        // The built-in rules on secrets name many files, so only the rule is reported.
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

/// Hosts that match a command's text cannot tell how such a word will be quoted.
pub(crate) fn as_text(words: &[String]) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "*-_./:=@%+,~".contains(letter);
    match words.iter().all(|word| !word.is_empty() && word.chars().all(is_plain)) {
        true => Ok(words.join(" ")),
        false => Err("the host matches a command's text, and this one needs quotes"),
    }
}

pub(crate) fn message(bar: &PortableRule) -> String {
    format!("Vetogate ({}): {}", bar.rule, Vec::from_iter(bar.why.split_whitespace()).join(" "))
}
