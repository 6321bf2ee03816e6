//! What an agent client keeps in its own folder, which it must be able to write.

use std::path::{Path, PathBuf};

use vetogate_hosts::Host;

/// What Claude Code loads from a project, headless even from one that nobody has trusted.
pub(crate) const OF_CLAUDE: [&str; 2] = [".claude", ".mcp.json"];
/// A client's settings may name a script that lies beside them, such as a status line.
const SCRIPTS: [&str; 6] = ["sh", "py", "js", "mjs", "ts", "rb"];

const JSON: Option<&str> = Some("{}\n");
const TEXT: Option<&str> = Some("");
const FOLDER: Option<&str> = None;

pub(crate) struct ClientFiles {
    /// Settings, and whatever else can declare a hook or a server, each with its placeholder's
    /// text.
    pub settings: &'static [(&'static str, Option<&'static str>)],
    /// Read-only like `settings`, but without a placeholder: a client loads them only if told to.
    pub named: &'static [&'static str],
    /// Scripts that the client's shells load, also those of sessions outside the sandbox.
    pub fresh: &'static [&'static str],
    pub login: &'static [&'static str],
    /// Past conversations, which hold whatever was read in them.
    pub transcripts: &'static [&'static str],
}

pub(crate) fn files_of(host: Host) -> ClientFiles {
    match host {
        Host::Claude => ClientFiles {
            settings: &[
                ("settings.json", JSON),
                ("plugins", FOLDER),
                ("skills", FOLDER),
                ("agents", FOLDER),
                ("commands", FOLDER),
            ],
            named: &["settings.local.json", ".claude.json", "hooks", "local", "scripts"],
            fresh: &["shell-snapshots", "session-env"],
            login: &[".credentials.json"],
            transcripts: &["projects", "file-history"],
        },
        Host::Codex => ClientFiles {
            settings: &[
                ("config.toml", TEXT),
                ("hooks.json", JSON),
                (".env", TEXT),
                ("rules", FOLDER),
                ("plugins", FOLDER),
            ],
            named: &["hooks", "managed_config.toml"],
            fresh: &["shell_snapshots"],
            login: &["auth.json"],
            transcripts: &["sessions", "archived_sessions"],
        },
        Host::Gemini => ClientFiles {
            settings: &[
                ("settings.json", JSON),
                ("trustedFolders.json", JSON),
                (".env", TEXT),
                ("extensions", FOLDER),
                ("policies", FOLDER),
                ("commands", FOLDER),
            ],
            named: &["hooks"],
            fresh: &[],
            login: &["oauth_creds.json", "mcp-oauth-tokens.json"],
            transcripts: &["tmp", "history"],
        },
    }
}

pub(crate) fn scripts_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let children = vetogate_sys::files::children(folder).unwrap_or_default().into_iter();
    children.filter(|it| it.extension().is_some_and(|kind| SCRIPTS.iter().any(|it| kind == *it)))
}
