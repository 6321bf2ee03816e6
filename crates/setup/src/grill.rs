//! The plugin's grill, for projects that have no plugin installed.

use std::path::Path;

use vetogate_hosts::Host;

use crate::plan::Wanted;
use crate::receipt::Addition;

const SKILL: &str = include_str!("../../../plugin/skills/grill/SKILL.md");
const NAME: &str = "name: grill\n";

pub fn wanted(host: Host, root: &Path) -> Wanted {
    let (path, name) = match host {
        // A command is named after its path, so this one is `/vetogate:grill`, as in the plugin.
        Host::Claude => (".claude/commands/vetogate/grill.md", ""),
        Host::Codex | Host::Gemini => {
            (".agents/skills/vetogate-grill/SKILL.md", "name: vetogate-grill\n")
        }
    };
    Wanted {
        path: root.join(path),
        project: Some(root.to_owned()),
        holds: "guidance for plans",
        addition: Addition::File(SKILL.replacen(NAME, name, 1)),
    }
}
