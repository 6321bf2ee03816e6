//! A host's own ask rules. They prompt at the laptop even for a call that was signed elsewhere.
//!
//! Those in Claude Code's project settings can move into the policy. The rest are pointed out.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vetogate_hosts::Host;
use vetogate_policy::{Scope, Verdict};

use crate::document::Syntax;
use crate::edit::Edit;
use crate::host_rules::import::{self, Imported};
use crate::host_rules::reading::{rule_files, rules_in};
use crate::plan::{Plan, Wanted};
use crate::receipt::Addition;

const ASK: [&str; 2] = ["permissions", "ask"];

pub struct AskRule {
    file: PathBuf,
    pub rule: String,
    /// The same as a `[[rule]]` of the policy.
    table: Imported,
}

/// The rules that can be taken over. `notes` gains a line about each file with others.
pub fn find(hosts: &[Host], root: &Path, home: &Path, notes: &mut Vec<String>) -> Vec<AskRule> {
    let mut found = Vec::new();
    for &host in hosts {
        let own = root.join(host.folder_name());
        for file in [&own, &host.user_folder(home)].into_iter().flat_map(|it| rule_files(host, it))
        {
            let mut staying = 0;
            let is_movable =
                host == Host::Claude && file.canonicalize().is_ok_and(|it| it.starts_with(&own));
            let rules = rules_in(host, &file).unwrap_or_default();
            for rule in rules.into_iter().filter(|rule| rule.verdict == Verdict::Ask) {
                let moves = is_movable && !rule.names_outside_path();
                match import::translate(&rule, Scope::Project).ok().filter(|_| moves) {
                    Some(table) => {
                        found.push(AskRule { file: file.clone(), rule: rule.text, table })
                    }
                    None => staying += 1,
                }
            }
            if staying > 0 {
                notes.push(format!(
                    "{} has ask rules ({staying}) that init cannot take over. {} prompts for those calls even after you have signed them.",
                    file.display(),
                    host.title()
                ));
            }
        }
    }
    found
}

/// The policy with those of the rules that it lacks.
pub fn added_to(policy: &str, rules: &[AskRule]) -> String {
    import::added_to(policy, rules.iter().map(|rule| &rule.table))
}

/// Has `files` take the rules out of the host's settings, with those that an earlier run took.
pub fn take_out(
    rules: &[AskRule],
    root: &Path,
    plan: &Plan,
    files: &mut Vec<Wanted>,
) -> Result<()> {
    for path in rule_files(Host::Claude, &root.join(Host::Claude.folder_name())) {
        let mut edits = plan.taken_from(&path)?;
        edits.extend(
            rules.iter().filter(|it| it.file == path).map(|it| Edit::take(&ASK, &*it.rule)),
        );
        match files.iter_mut().find(|wanted| wanted.path == path) {
            Some(Wanted { addition: Addition::Settings(_, others), .. }) => others.extend(edits),
            _ if edits.is_empty() => {}
            _ => files.push(Wanted {
                path,
                project: Some(root.to_owned()),
                holds: "ask rules, now in the policy",
                addition: Addition::Settings(Syntax::Json, edits),
            }),
        }
    }
    Ok(())
}
