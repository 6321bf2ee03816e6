//! Where Gemini CLI keeps its files.

use vetogate_effects::hosts;

use crate::locations::Locations;
use crate::sandbox::{FOLDER, JSON, SandboxNeeds, TEXT};

pub(super) const LOCATIONS: Locations = Locations {
    files: hosts::GEMINI,
    settings: &["settings.json"],
    managed_settings: &["settings.json", "system-defaults.json"],
    managed_drop_ins: None,
    hook_file: "settings.json",
    managed_hook_file: "settings.json",
    accepts_bom: false,
};

pub(super) const SANDBOX: SandboxNeeds = SandboxNeeds {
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
    transcripts: &["tmp", "history"],
    loaded_untrusted: &[],
    prefix_shell: None,
};
