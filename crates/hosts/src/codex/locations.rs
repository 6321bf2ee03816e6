//! Where Codex keeps its files.

use vetogate_effects::hosts;

use crate::locations::Locations;
use crate::sandbox::{FOLDER, JSON, SandboxNeeds, TEXT};

pub(super) const LOCATIONS: Locations = Locations {
    files: hosts::CODEX,
    settings: &["hooks.json", "config.toml"],
    managed_settings: &["requirements.toml", "config.toml"],
    managed_drop_ins: None,
    hook_file: "hooks.json",
    managed_hook_file: "requirements.toml",
    accepts_bom: false,
};

pub(super) const SANDBOX: SandboxNeeds = SandboxNeeds {
    settings: &[
        ("config.toml", TEXT),
        ("hooks.json", JSON),
        (".env", TEXT),
        ("rules", FOLDER),
        ("plugins", FOLDER),
    ],
    named: &["hooks", "managed_config.toml"],
    fresh: &["shell_snapshots"],
    transcripts: &["sessions", "archived_sessions"],
    loaded_untrusted: &[],
    prefix_shell: None,
};
