//! Why a public key or a signature is refused.

pub(crate) const LEAST_RSA_BITS: u32 = 2048;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadKey {
    #[error("this is not a public key: {0}")]
    Unreadable(String),
    #[error("a signer's key must be Ed25519, ECDSA, or RSA of at least {LEAST_RSA_BITS} bits")]
    Unsupported,
    #[error("{0:?} is not a passkey origin: use https://HOST[:PORT] or http://localhost[:PORT]")]
    Origin(String),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadSignature {
    #[error("the signature cannot be read")]
    Unreadable,
    #[error("the signature does not match the statement")]
    Mismatch,
    #[error("the signature was made for another purpose")]
    OtherPurpose,
    #[error("the signature was made on another site")]
    OtherOrigin,
    #[error("the key was not touched")]
    NotTouched,
    #[error("the passkey did not verify its user")]
    UserNotVerified,
}
