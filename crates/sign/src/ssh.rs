//! Checking SSHSIG signatures (OpenSSH's PROTOCOL.sshsig and PROTOCOL.u2f).

use ssh_key::public::KeyData;
use ssh_key::{Algorithm, SshSig};

use crate::BadSignature;
use crate::key_error::LEAST_RSA_BITS;

/// Keeps a signature made for git or for a file from serving here.
pub const NAMESPACE: &str = "vetogate";

/// Asked for in a security key's file, and reported in each of its signatures.
pub(crate) const USER_PRESENT: u8 = 0x01;

pub(crate) fn is_security_key(key: &KeyData) -> bool {
    key.is_sk_ed25519() || key.is_sk_ecdsa_p256()
}

pub(crate) fn is_supported(key: &KeyData) -> bool {
    let strong_rsa = key.rsa().is_some_and(|rsa| rsa.key_size() >= LEAST_RSA_BITS);
    key.is_ed25519() || key.is_ecdsa() || strong_rsa || is_security_key(key)
}

/// Whether `key` signed `message`; `Ok(false)` if the signature names another key.
pub(crate) fn made(key: &KeyData, armoured: &str, message: &[u8]) -> Result<bool, BadSignature> {
    let signature = SshSig::from_pem(armoured).map_err(|_| BadSignature::Unreadable)?;
    if signature.public_key() != key {
        return Ok(false);
    }
    if signature.namespace() != NAMESPACE {
        return Err(BadSignature::OtherPurpose);
    }
    // OpenSSH refuses RSA with SHA-1 here, and a signature of another type than its key.
    let suits_key = match signature.algorithm() {
        Algorithm::Rsa { hash } => key.is_rsa() && hash.is_some(),
        algorithm => algorithm == key.algorithm(),
    };
    let public = ssh_key::PublicKey::from(key.clone());
    if !suits_key || public.verify(NAMESPACE, message, &signature).is_err() {
        return Err(BadSignature::Mismatch);
    }
    // ssh-key verifies that the flags were signed, but not what they say.
    if is_security_key(key) && !was_touched(&signature) {
        return Err(BadSignature::NotTouched);
    }
    Ok(true)
}

/// A security key's signature ends with a byte of flags and a four-byte counter.
fn was_touched(signature: &SshSig) -> bool {
    matches!(signature.signature_bytes(), [.., flags, _, _, _, _] if flags & USER_PRESENT != 0)
}
