//! Making a passphrase-protected Ed25519 key.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use getrandom::SysRng;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};
use zeroize::Zeroizing;

use super::{KeyError, Passphrase, SigningKey, shield};

impl SigningKey {
    /// Writes a new key to `path`, which must not exist, and returns it unlocked.
    pub fn create(
        path: &Path,
        comment: &str,
        ask: impl FnOnce() -> io::Result<Passphrase>,
    ) -> Result<Self, KeyError> {
        let passphrase = shield::passphrase(ask)?;
        let mut seed = Zeroizing::new([0; 32]);
        getrandom::fill(seed.as_mut()).or(Err(ssh_key::Error::RngFailure))?;
        let key = PrivateKey::new(Ed25519Keypair::from_seed(&seed).into(), comment)?;
        let text = key.encrypt(&mut SysRng, passphrase.as_bytes())?.to_openssh(LineEnding::LF)?;
        write_new(path, &text).map_err(|cause| KeyError::File { path: path.to_owned(), cause })?;
        Self::in_memory(key)
    }
}

/// ssh-key's own writer would replace an existing key, and keep that file's mode.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
    // Part of a key would stand in the way of the next try.
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    written.inspect_err(|_| drop(std::fs::remove_file(&path)))?;
    File::open(folder)?.sync_all()
}
