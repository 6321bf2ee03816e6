//! A host's own ask rules, which show its prompt even for a call that was already signed.
//!
//! Those in a project's settings can move into the policy, if the host has an importer. The rest
//! are reported.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vetogate_hosts::Host;
use vetogate_hosts::install::WantedFile;
use vetogate_hosts::settings::Addition;
use vetogate_policy::{PolicyScope, Verdict};

use crate::host_rules::import::{self, RuleTable};
use crate::host_rules::reading::rules_in;
use crate::transaction::Transaction;

pub struct AskRule {
    host: Host,
    file: PathBuf,
    pub rule: String,
    /// The same as a `[[rule]]` of the policy.
    table: RuleTable,
}

/// The rules that can be taken over. `notes` gains a line about each file with others.
pub fn find(hosts: &[Host], root: &Path, home: &Path, notes: &mut Vec<String>) -> Vec<AskRule> {
    let mut found = Vec::new();
    for &host in hosts {
        let own = root.join(host.folder_name());
        for file in
            [&own, &host.user_folder(home)].into_iter().flat_map(|it| host.rules().files.within(it))
        {
            let mut staying = 0;
            let is_movable = file.canonicalize().is_ok_and(|it| it.starts_with(&own));
            let rules = rules_in(host, &file).unwrap_or_default();
            for rule in rules.into_iter().filter(|rule| rule.verdict == Verdict::Ask) {
                let moves = is_movable && !rule.names_outside_path();
                match import::translate(host, &rule, PolicyScope::Project).ok().filter(|_| moves) {
                    Some(table) => {
                        found.push(AskRule { host, file: file.clone(), rule: rule.text, table })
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

/// The titles of the hosts whose rules these are.
pub fn owners(rules: &[AskRule]) -> String {
    Host::listed(|host| rules.iter().any(|rule| rule.host == host).then(|| host.title()))
}

/// The policy with those of the rules that it lacks.
pub fn added_to(policy: &str, rules: &[AskRule]) -> String {
    import::added_to(policy, rules.iter().map(|rule| &rule.table))
}

/// Has `files` take the rules out of the host's settings, with those that an earlier run took.
pub fn take_out(
    host: Host,
    rules: &[AskRule],
    root: &Path,
    transaction: &Transaction,
    files: &mut Vec<WantedFile>,
) -> Result<()> {
    let Some(importer) = &host.rules().importer else { return Ok(()) };
    for path in host.rules().files.within(&root.join(host.folder_name())) {
        let mut edits = transaction.taken_from(&path)?;
        edits.extend(
            rules.iter().filter(|it| it.file == path).map(|it| (importer.removal)(&it.rule)),
        );
        match files.iter_mut().find(|wanted| wanted.path == path) {
            Some(WantedFile { addition: Addition::Settings(_, others), .. }) => {
                others.extend(edits)
            }
            _ if edits.is_empty() => {}
            _ => files.push(WantedFile {
                path: path.clone(),
                project: Some(root.to_owned()),
                holds: "ask rules, now in the policy",
                addition: Addition::Settings(host.locations().syntax(&path), edits),
            }),
        }
    }
    Ok(())
}
