//! Digests as text.

pub use hex::encode as hex;
use vetogate_sign::Digest;

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Digest::of(bytes).to_string()
}
