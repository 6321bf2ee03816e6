//! Where Claude Code keeps its files.

use vetogate_effects::hosts;

use crate::locations::Locations;
use crate::sandbox::{FOLDER, JSON, SandboxNeeds};

/// Tells a plugin's hook where the plugin is.
pub(super) const PLUGIN_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
/// The list of installed plugins, in the user's folder.
pub(super) const PLUGIN_LIST: &str = "plugins/installed_plugins.json";
/// It writes its commands for zsh where that is the user's shell, and else for bash.
const PREFIX_SHELL: &str = r#"shell=${CLAUDE_CODE_SHELL:-$SHELL}
case $shell in */bash | */zsh) ;; *) shell=bash ;; esac"#;

pub(super) const LOCATIONS: Locations = Locations {
    files: hosts::CLAUDE,
    settings: &["settings.json", "settings.local.json"],
    managed_settings: &["managed-settings.json"],
    managed_drop_ins: Some("managed-settings.d"),
    hook_file: "settings.json",
    managed_hook_file: "managed-settings.json",
    accepts_bom: true,
};

pub(super) const SANDBOX: SandboxNeeds = SandboxNeeds {
    settings: &[
        ("settings.json", JSON),
        ("plugins", FOLDER),
        ("skills", FOLDER),
        ("agents", FOLDER),
        ("commands", FOLDER),
    ],
    named: &["settings.local.json", ".claude.json", "hooks", "local", "scripts"],
    fresh: &["shell-snapshots", "session-env"],
    transcripts: &["projects", "file-history"],
    // Headless, it does not ask about trust.
    loaded_untrusted: &[".claude", ".mcp.json"],
    prefix_shell: Some(PREFIX_SHELL),
};
