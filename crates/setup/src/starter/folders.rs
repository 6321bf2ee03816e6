//! The folders and files that the content preset starts with.

use std::path::Path;

use vetogate_hosts::Host;

use crate::plan::Wanted;
use crate::receipt::Addition;

/// What agents are told under the content preset, after the usual instructions.
pub const CONTENT_INSTRUCTIONS: &str = "\
- Here you prepare and the user publishes. Put drafts in `output/`, and suggested changes to other files in `proposals/`.
- State no fact about the user that the claim ledger (`brain/ledger.md`) does not hold, and nothing that it blocks.
- Run `vetogate review PATH` and fix what it finds. Then hand the draft in: `vetogate submit PATH --gate text`.
";

struct Starter {
    path: &'static str,
    /// If this is there already, the file is not made.
    unless: &'static str,
    holds: &'static str,
    text: &'static str,
}

const fn file(path: &'static str, holds: &'static str, text: &'static str) -> Starter {
    Starter { path, unless: path, holds, text }
}

const FOLDERS: [Starter; 4] = [
    file("brain/ledger.md", "what may be said about you", include_str!("ledger.md")),
    Starter { unless: "output", ..file("output/.gitkeep", "where drafts go", "") },
    Starter { unless: "proposals", ..file("proposals/.gitkeep", "where suggestions go", "") },
    Starter {
        unless: "private",
        ..file("private/.gitignore", "keeps private notes out of git", "*\n!.gitignore\n")
    },
];

/// Claude Code starts a subagent by name only if such a file describes it.
const SUBAGENTS: [Starter; 2] = [
    file(".claude/agents/writer.md", "the writer", include_str!("writer.md")),
    file(".claude/agents/planner.md", "the planner", include_str!("planner.md")),
];

/// Nothing that the person already has is touched.
pub fn content_files(root: &Path, hosts: &[Host]) -> Vec<Wanted> {
    let subagents = SUBAGENTS.iter().filter(|_| hosts.contains(&Host::Claude));
    let is_missing = |file: &&Starter| root.join(file.unless).symlink_metadata().is_err();
    let wanted = |file: &Starter| Wanted {
        path: root.join(file.path),
        project: Some(root.to_owned()),
        holds: file.holds,
        addition: Addition::File(file.text.to_owned()),
    };
    FOLDERS.iter().chain(subagents).filter(is_missing).map(wanted).collect()
}
