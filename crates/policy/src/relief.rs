//! What would spare a person the same stop next time: a remembered yes, or an exception.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::built_in::INSTRUCTIONS;

/// A call that takes more exceptions than this gets none drafted.
pub(crate) const MOST_DRAFTS: usize = 8;
pub(crate) const TOO_MANY: &str = "it would take too many";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Relief {
    /// `None` where any part of it takes its own yes each time.
    pub repeats: Option<BTreeSet<Repeat>>,
    pub lift: Lift,
    /// Why an exception that nearly fits does not apply.
    pub near_miss: Option<String>,
}

/// Something that is harmless to do again, once a person has agreed to it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Repeat {
    pub rule: String,
    /// The host, file, repository, pull request or tool, the same however a call spells it.
    pub thing: String,
    /// `thing` is a folder that is in no repository, and stands for such folders in it too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_folder: bool,
    /// The names of the manifests that bind the agent. An agent with others shares no yes with it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub manifests: BTreeSet<String>,
    /// For a person: "reading on web-1".
    pub words: String,
}

/// The narrowest exceptions that together lift a stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lift {
    By(BTreeSet<ExceptionDraft>),
    /// Why there are none, as the words after "because".
    Not(String),
}

/// An exception's rule and conditions, as a policy file spells them.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExceptionDraft {
    pub rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

impl Relief {
    /// Makes this the relief for two objections at once.
    pub fn join(&mut self, other: Self) {
        match (&mut self.repeats, other.repeats) {
            (Some(own), Some(more)) => own.extend(more),
            (own, _) => *own = None,
        }
        self.lift.join(other.lift);
        self.near_miss = self.near_miss.take().or(other.near_miss);
    }
}

pub(crate) fn repeat(rule: &str, thing: &str, words: String) -> Repeat {
    let (rule, thing) = (rule.to_owned(), thing.to_owned());
    Repeat { rule, thing, is_folder: false, manifests: BTreeSet::new(), words }
}

impl Repeat {
    /// Whether a yes to this ends once the session reads another page, issue or mail.
    pub fn ends_with_outside_text(&self) -> bool {
        self.rule == INSTRUCTIONS.id
    }

    /// Whether a yes to this is a yes to the other.
    pub fn covers(&self, other: &Self) -> bool {
        let is_inside = self.is_folder && Path::new(&other.thing).starts_with(&self.thing);
        (&self.rule, &self.manifests, self.is_folder)
            == (&other.rule, &other.manifests, other.is_folder)
            && (self.thing == other.thing || is_inside)
    }
}

impl Default for Lift {
    fn default() -> Self {
        Self::not("none lifts that rule")
    }
}

impl Lift {
    pub fn not(reason: &str) -> Self {
        Self::Not(reason.to_owned())
    }

    pub(crate) fn join(&mut self, other: Self) {
        let Self::By(own) = self else { return };
        match other {
            Self::By(more) => own.extend(more),
            Self::Not(_) => return *self = other,
        }
        if own.len() > MOST_DRAFTS {
            *self = Self::not(TOO_MANY);
        }
    }
}

impl ExceptionDraft {
    /// Each condition that is set, with its key.
    pub fn conditions(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { rule: _, exact: _, tool, command, path, branch, host, target } = self;
        let keys = ["tool", "command", "path", "branch", "host", "target"];
        let pairs = keys.into_iter().zip([tool, command, path, branch, host, target]);
        pairs.filter_map(|(key, pattern)| Some((key, pattern.as_deref()?)))
    }
}
