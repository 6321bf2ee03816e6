//! Claude Code's permission rules.

use vetogate_policy::Verdict;
use vetogate_policy::portable::{PortableRule, PortableTarget};

use super::locations::LOCATIONS;
use crate::rules::{Export, ProjectFolders, as_text};
use crate::settings::{Addition, SettingsEdit, SettingsSyntax};

pub(super) fn add(export: &mut Export, bars: &[PortableRule], folders: ProjectFolders<'_>) {
    let mut edits = Vec::new();
    for bar in bars {
        let list = if bar.verdict == Verdict::Deny { "deny" } else { "ask" };
        match rules(&bar.what) {
            Ok(rules) => {
                export.rules.extend(rules.iter().map(|rule| format!("{list} {rule}")));
                edits.extend(
                    rules.into_iter().map(|rule| SettingsEdit::add(&["permissions", list], rule)),
                );
            }
            Err(reason) => export.leave_out(bar, reason),
        }
    }
    let file = folders.root.join(LOCATIONS.files.folder).join("settings.json");
    export.files.push((file, Addition::Settings(SettingsSyntax::Json, edits)));
}

fn rules(what: &PortableTarget) -> Result<Vec<String>, &'static str> {
    Ok(match what {
        PortableTarget::Command(words) => {
            let text = as_text(words)?;
            // A trailing ` *` also matches no argument, but only if the pattern has no other `*`.
            let bare = text.contains('*').then(|| format!("Bash({text})"));
            [format!("Bash({text} *)")].into_iter().chain(bare).collect()
        }
        PortableTarget::Read(path) => vec![format!("Read({path})")],
        PortableTarget::Write(path) => vec![format!("Edit({path})")],
        PortableTarget::Host(host) => vec![format!("WebFetch(domain:{host})")],
        PortableTarget::Tool(tool) if tool.contains(['(', ')']) => {
            return Err("no tool has this name");
        }
        PortableTarget::Tool(tool) => vec![tool.clone()],
    })
}
