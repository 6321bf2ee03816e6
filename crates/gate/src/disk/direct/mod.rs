//! Shortcuts that read git's own files, since starting git takes longer than all else in a call.
//!
//! Each covers the usual layout alone and gives `None` for anything else. Git is then asked.

mod added;
mod head;
mod ignores;
mod objects;
mod refs;
mod shortcuts;
mod staged;
mod status;
#[cfg(test)]
mod status_tests;
#[cfg(test)]
mod tests;
mod unstaged;

pub use added::Added;
pub use refs::is_missing;
pub use shortcuts::Shortcuts;

/// The SHA-1 that names an object.
pub type Id = [u8; 20];

fn parse_id(text: &[u8]) -> Option<Id> {
    hex::FromHex::from_hex(text.trim_ascii()).ok()
}
