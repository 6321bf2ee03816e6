//! A look into git's settings files, which spares most calls a run of git.

use std::path::PathBuf;

use vetogate_effects::MAX_TEXT_BYTES;
use vetogate_sys::{Checkout, System, files};

/// The person's own folder for git, which holds `config` and `ignore`.
pub fn user_folder(system: &System) -> PathBuf {
    system.config.with_file_name("git")
}

/// Whether the settings may hold one of these words, which are in lower case.
pub fn may_mention(system: &System, checkout: &Checkout, words: &[&str]) -> bool {
    let Some(own) = checkout.settings_files() else { return true };
    let others = [
        system.home.join(".gitconfig"),
        user_folder(system).join("config"),
        "/etc/gitconfig".into(),
    ];
    own.iter().chain(&others).any(|file| {
        match files::if_present(files::read(file, MAX_TEXT_BYTES)) {
            Ok(None) => false,
            Ok(Some(bytes)) => {
                let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
                bytes.len() == MAX_TEXT_BYTES
                    || text.contains("[include")
                    || words.iter().any(|word| text.contains(word))
            }
            Err(_) => file.exists(),
        }
    })
}
