//! What differs between the hosts' permission rules.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toml_edit::Item;
use vetogate_policy::PolicyScope;
use vetogate_policy::flaws::Fault;
use vetogate_policy::portable::PortableRule;
use vetogate_sys::files;

use super::export::Export;
use super::rule::HostRule;
use super::source::{ProjectFolders, RulesSource};
use crate::settings::SettingsEdit;

/// The keys of a `[[rule]]` that say which calls it is about.
pub type RuleConditions = Vec<(&'static str, Item)>;

pub struct PermissionRules {
    pub files: RuleFiles,
    /// An error means that the host drops the file.
    pub read: fn(&RulesSource) -> Result<Vec<HostRule>>,
    /// Adds the rules that stop what these do. No translation can express an allow.
    pub export: fn(&mut Export, &[PortableRule], ProjectFolders<'_>),
    /// `None` where its rules cannot be turned into ours.
    pub importer: Option<Importer>,

    /// Why it does not load a file of rules, given all of its settings.
    pub unloaded: fn(&Path, &[Value], ProjectFolders<'_>) -> Option<RuleFlaw>,
    /// What is wrong in a file of rules that `read` does not show, each with its line.
    pub file_flaws: fn(&RulesSource) -> Vec<(usize, RuleFlaw)>,
    /// Why it accepts a rule and then does not use it. The problem goes on from the rule's name.
    pub rule_flaw: fn(&HostRule, ProjectFolders<'_>) -> Option<RuleFlaw>,
    /// A spelling of a command that gets past a rule on its leading words.
    pub evasion: fn(&str) -> String,
    /// No other rule can stop that spelling either.
    pub is_evasion_sure: bool,

    /// The events at which a user's own hook can block.
    pub blocking_events: &'static [&'static str],
    /// `"onFailure": "block"` makes any failure of a hook block.
    pub heeds_on_failure: bool,
    /// A printed denial counts whatever the hook exits with.
    pub heeds_denial_on_failure: bool,
}

/// Where the rules are, in a user's or a project's folder.
pub enum RuleFiles {
    /// In the settings files of these names, and in the machine's settings.
    Settings(&'static [&'static str]),
    Folder {
        name: &'static str,
        extension: &'static str,
    },
}

pub struct Importer {
    /// Conditions that match at least the same calls, or why there are none. The scope says whose
    /// settings hold the rule.
    pub conditions: fn(&HostRule, PolicyScope) -> Result<RuleConditions, &'static str>,
    /// The edit that takes the ask rule with this text out of its file.
    pub removal: fn(&str) -> SettingsEdit,
    /// The path pattern, if the rule is about changing files.
    pub edited_path: fn(&HostRule) -> Option<&str>,
}

pub struct RuleFlaw {
    pub kind: Fault,
    pub problem: &'static str,
    pub remedy: String,
}

impl RuleFiles {
    /// The files in one of the host's folders that can hold rules.
    pub fn within(&self, folder: &Path) -> Vec<PathBuf> {
        match *self {
            Self::Settings(names) => names.iter().map(|name| folder.join(name)).collect(),
            Self::Folder { name, extension } => {
                let mut found = files::children(&folder.join(name)).unwrap_or_default();
                found.retain(|it| it.is_file() && it.extension().is_some_and(|it| it == extension));
                found.sort();
                found
            }
        }
    }
}
