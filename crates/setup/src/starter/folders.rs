//! The folders and files that the content preset starts with.

use std::path::Path;

use vetogate_hosts::Host;
use vetogate_hosts::install::WantedFile;
use vetogate_hosts::settings::Addition;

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

/// For a host that starts a subagent by name only if a file describes it. The paths start at its
/// folder of agents.
const SUBAGENTS: [Starter; 2] = [
    file("writer.md", "the writer", include_str!("writer.md")),
    file("planner.md", "the planner", include_str!("planner.md")),
];

/// Nothing that the person already has is touched.
pub fn content_files(root: &Path, hosts: &[Host]) -> Vec<WantedFile> {
    let agents_folders = hosts.iter().filter_map(|host| host.installer().agents_folder);
    let subagents = agents_folders.flat_map(|folder| SUBAGENTS.iter().map(move |it| (folder, it)));
    let wanted = |(folder, file): (&str, &Starter)| {
        let path = Path::new(folder).join(file.path);
        let is_missing = root.join(folder).join(file.unless).symlink_metadata().is_err();
        let text = Addition::File(file.text.to_owned());
        is_missing.then(|| WantedFile::in_project(root, path, file.holds, text))
    };
    FOLDERS.iter().map(|file| ("", file)).chain(subagents).filter_map(wanted).collect()
}
