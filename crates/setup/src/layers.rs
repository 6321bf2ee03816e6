//! What `init` puts in a project: the policy, and each host's instructions, deny rules and locks.
//!
//! None of it names a path of this machine or needs an executable of ours.

use std::path::Path;

use vetogate_hosts::Host;
use vetogate_hosts::install::{ProjectSetup, WantedFile};
use vetogate_hosts::settings::{Addition, MarkedBlock};
use vetogate_sys::POLICY_FILE;

const INSTRUCTIONS: &str = "\
## Vetogate

Vetogate checks tool calls in this project against `vetogate.toml`.

- When it stops a call, read the reason and take the way out that it names, or tell the user. Never try for the same effect by another route.
- Pushing, publishing, sending, deploying, reading a secret and discarding unsaved work need a person's yes, unless an exception in `vetogate.toml` covers them, as one may for topic branches and pull requests.
- Leave `vetogate.toml`, agent settings and git hooks to the user. `PUBLISH_ENABLED` and `SEND_ENABLED` stay 0.
- A red zone opens with a signed plan: use Vetogate's grill skill to write one. An authority file changes through `vetogate propose`.
- `vetogate explain 'COMMAND'` gives the verdict on a command without running it.
";

/// The plugin's skill for plans, which a project without the plugin gets as a file.
const PLAN_SKILL: &str = include_str!("../../../plugin/skills/grill/SKILL.md");
const PLAN_SKILL_NAME: &str = "name: grill\n";

pub fn policy(root: &Path, text: String) -> WantedFile {
    WantedFile::in_project(root, POLICY_FILE, "policy", Addition::File(text))
}

/// `preset` is the preset's own instructions. `notes` gains what the person has to do instead.
pub fn project(
    host: Host,
    project: &ProjectSetup<'_>,
    preset: &str,
    notes: &mut Vec<String>,
) -> Vec<WantedFile> {
    let (root, installer) = (project.root, host.installer());
    let instructions = Addition::Block(MarkedBlock::markdown([INSTRUCTIONS, preset].concat()));
    let name = installer.plan_skill.name.map(|name| format!("name: {name}\n")).unwrap_or_default();
    let skill = Addition::File(PLAN_SKILL.replacen(PLAN_SKILL_NAME, &name, 1));
    let mut files = vec![
        WantedFile::in_project(root, (installer.instructions)(root), "instructions", instructions),
        WantedFile::in_project(root, installer.plan_skill.path, "guidance for plans", skill),
    ];
    files.extend((installer.project_files)(project, notes));
    files
}
