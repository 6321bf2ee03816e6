//! Opening a key file, and signing with it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ssh_key::private::KeypairData;
use ssh_key::{HashAlg, LineEnding, PrivateKey};
use zeroize::Zeroizing;

use super::{KeyError, OpenSsh, Passphrase, shield};
use crate::{BadSignature, NAMESPACE, PublicKey, Signature, Signed, Statement, ssh};

/// Five times the file of the largest RSA key that OpenSSH makes.
const MOST_BYTES: u16 = u16::MAX;

/// A key that has been shown to need a human. Its secret is wiped when it is dropped.
pub struct SigningKey {
    public: PublicKey,
    holder: Holder,
}

enum Holder {
    /// Boxed, so that moving the key leaves no copies behind.
    Memory(Box<PrivateKey>),
    SecurityKey {
        file: PathBuf,
        openssh: OpenSsh,
    },
}

/// The public half of a private key file, to find a person's key without a passphrase.
/// It shows no protection: to enrol a key, unlock it.
pub fn public_key_of(path: &Path) -> Result<PublicKey, KeyError> {
    Ok(PublicKey::from_ssh(read(path)?.public_key().key_data())?)
}

impl SigningKey {
    /// `ask` is called only if the file is encrypted.
    pub fn unlock(
        path: &Path,
        openssh: &OpenSsh,
        ask: impl FnOnce() -> io::Result<Passphrase>,
    ) -> Result<Self, KeyError> {
        let mut key = read(path)?;
        let public = PublicKey::from_ssh(key.public_key().key_data())?;
        if !ssh::is_security_key(key.public_key().key_data()) {
            if !key.is_encrypted() {
                return Err(KeyError::Unprotected);
            }
            if openssh.agent_holds(&key.public_key().to_bytes()?).map_err(KeyError::Agent)? {
                return Err(KeyError::InAgent);
            }
        }
        if key.is_encrypted() {
            let passphrase = shield::passphrase(ask)?;
            key = key.decrypt(passphrase.as_bytes()).or(Err(KeyError::WrongPassphrase))?;
        }
        let flags = match key.key_data() {
            KeypairData::SkEd25519(handle) => handle.flags(),
            KeypairData::SkEcdsaSha2NistP256(handle) => handle.flags(),
            _ => return Self::in_memory(key),
        };
        if flags & ssh::USER_PRESENT == 0 {
            return Err(KeyError::NoTouch);
        }
        let holder = Holder::SecurityKey { file: path.to_owned(), openssh: openssh.clone() };
        Ok(Self { public, holder })
    }

    pub(super) fn in_memory(key: PrivateKey) -> Result<Self, KeyError> {
        let public = PublicKey::from_ssh(key.public_key().key_data())?;
        Ok(Self { public, holder: Holder::Memory(Box::new(key)) })
    }

    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// If so, signing runs ssh-keygen, which uses the terminal to ask for the touch or a PIN.
    pub fn needs_touch(&self) -> bool {
        matches!(self.holder, Holder::SecurityKey { .. })
    }

    pub fn sign(&self, statement: Statement) -> Result<Signed, KeyError> {
        let message = statement.text().as_bytes();
        let signature = Signature::Ssh(match &self.holder {
            Holder::Memory(key) => {
                key.sign(NAMESPACE, HashAlg::Sha512, message)?.to_pem(LineEnding::LF)?
            }
            Holder::SecurityKey { file, openssh } => {
                openssh.sign(file, message).map_err(KeyError::SecurityKey)?
            }
        });
        // The human learns now, and not from a stalled agent, that a signature will not count.
        if !self.public.made(&signature, statement.text())? {
            return Err(BadSignature::Mismatch.into());
        }
        Ok(Signed { statement, signature })
    }
}

fn read(path: &Path) -> Result<PrivateKey, KeyError> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(MOST_BYTES.into()));
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES.into()).read_to_end(&mut bytes))
        .map_err(|cause| KeyError::File { path: path.to_owned(), cause })?;
    let text = str::from_utf8(&bytes).or(Err(KeyError::Format))?.trim();
    if text.parse::<PublicKey>().is_ok() {
        return Err(KeyError::PublicOnly);
    }
    PrivateKey::from_openssh(text).or(Err(KeyError::Format))
}
