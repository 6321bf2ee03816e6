//! Git's name for the contents of a file.

use std::path::Path;

use vetogate_effects::MachineFacts;

/// A larger file is not hashed, and so is never found clean.
pub const MAX_HASHED_BYTES: usize = 4 << 20;

/// What `git hash-object` would print for the file. `None` if it is too large or cannot be read.
pub fn blob_of(path: &Path, facts: &dyn MachineFacts) -> Option<String> {
    let bytes = facts.bytes(path, MAX_HASHED_BYTES + 1).ok()??;
    (bytes.len() <= MAX_HASHED_BYTES).then(|| blob_of_bytes(&bytes))
}

pub fn blob_of_bytes(bytes: &[u8]) -> String {
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
    hash.update(bytes);
    hash.digest().to_string()
}
