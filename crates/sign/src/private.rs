//! Private keys: making, unlocking and signing. Verification uses none of this.
//!
//! The agent runs as the same user as the human, so a key that it could use alone is refused.

mod create;
mod openssh;
mod shield;
mod unlock;

use std::io;
use std::path::PathBuf;

pub use openssh::OpenSsh;
pub use unlock::{SigningKey, public_key_of};

/// Wiped when dropped.
pub type Passphrase = zeroize::Zeroizing<String>;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "this is a public key, which does not show how it is protected; give the private key's file"
    )]
    PublicOnly,
    #[error(
        "this is not a private key in OpenSSH's format; `ssh-keygen -p -f FILE` converts an older one"
    )]
    Format,
    #[error(
        "this key has no passphrase, so an agent could sign with it; add one with `ssh-keygen -p -f FILE`"
    )]
    Unprotected,
    #[error(
        "this security key signs without a touch (no-touch-required), so an agent could sign with it"
    )]
    NoTouch,
    #[error(
        "this key is loaded in ssh-agent, where any program can sign with it; remove it with `ssh-add -d FILE`, or use a key of its own for Vetogate"
    )]
    InAgent,
    #[error("ssh-agent did not say which keys it holds: {0}")]
    Agent(io::Error),
    #[error("the passphrase is empty")]
    EmptyPassphrase,
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    #[error("the passphrase could not be read: {0}")]
    Prompt(io::Error),
    #[error("this process cannot keep a key from other programs: {0}")]
    Exposed(io::Error),
    #[error("the security key did not sign: {0}")]
    SecurityKey(io::Error),
    #[error(transparent)]
    Key(#[from] crate::BadKey),
    #[error(transparent)]
    Signature(#[from] crate::BadSignature),
    #[error("the key cannot be used: {0}")]
    Crypto(#[from] ssh_key::Error),
}
