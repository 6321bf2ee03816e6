//! Checking WebAuthn assertions offline (Web Authentication, "Verifying an Authentication
//! Assertion"). Binary values are unpadded base64url, as in a credential's `toJSON()`.

use std::fmt;

use base64ct::{Base64Unpadded, Base64UrlUnpadded, Encoding};
use p256::ecdsa::signature::Verifier;
use p256::pkcs8::DecodePublicKey;
use rsa::traits::PublicKeyParts;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use vetogate_sys::Digest;

use crate::key_error::LEAST_RSA_BITS;
use crate::ssh::USER_PRESENT;
use crate::{BadKey, BadSignature};

pub(crate) const LABEL: &str = "passkey-v1";
const USER_VERIFIED: u8 = 0x04;

#[derive(Debug, Clone, PartialEq)]
pub struct Passkey {
    origin: String,
    host: String,
    credential_id: String,
    der: Vec<u8>,
    key: Key,
}

#[derive(Debug, Clone, PartialEq)]
enum Key {
    Es256(p256::ecdsa::VerifyingKey),
    EdDsa(ed25519_dalek::VerifyingKey),
    Rs256(rsa::PublicKey),
}

/// What `navigator.credentials.get` returns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    pub credential_id: String,
    pub authenticator_data: String,
    pub client_data_json: String,
    pub signature: String,
}

/// What the browser says about the page that asked for a passkey.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientData {
    pub r#type: String,
    pub challenge: String,
    pub origin: String,
    #[serde(default)]
    cross_origin: bool,
    top_origin: Option<String>,
}

impl ClientData {
    pub fn is_framed(&self) -> bool {
        self.cross_origin || self.top_origin.is_some()
    }
}

impl Passkey {
    /// `public_key` is a SubjectPublicKeyInfo, as from the browser's `getPublicKey()`.
    /// The relying party is the origin's host.
    pub fn new(origin: &str, credential_id: &str, public_key: &str) -> Result<Self, BadKey> {
        let host = host_of(origin).ok_or_else(|| BadKey::Origin(origin.to_owned()))?;
        let bytes = |text| match decode(text) {
            Ok(bytes) if !bytes.is_empty() => Ok(bytes),
            _ => Err(BadKey::Unreadable("a passkey's id and key are base64url".to_owned())),
        };
        bytes(credential_id)?;
        let der = bytes(public_key)?;
        Ok(Self {
            origin: origin.to_owned(),
            host: host.to_owned(),
            credential_id: credential_id.to_owned(),
            key: Key::from_der(&der).ok_or(BadKey::Unsupported)?,
            der,
        })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn credential_id(&self) -> &str {
        &self.credential_id
    }

    pub(crate) fn fingerprint(&self) -> String {
        format!("SHA256:{}", Base64Unpadded::encode_string(Digest::of(&self.der).as_bytes()))
    }

    /// Checks that a present, verified user signed `challenge` at this passkey's origin.
    pub fn verify(&self, challenge: &Digest, assertion: &Assertion) -> Result<(), BadSignature> {
        let client_json = decode(&assertion.client_data_json)?;
        let authenticator = decode(&assertion.authenticator_data)?;
        let message = [authenticator.as_slice(), Digest::of(&client_json).as_bytes()].concat();
        self.key
            .verify(&message, &decode(&assertion.signature)?)
            .or(Err(BadSignature::Mismatch))?;

        let client: ClientData =
            serde_json::from_slice(&client_json).or(Err(BadSignature::Unreadable))?;
        let Some((party, [flags, _, _, _, _, ..])) = authenticator.split_first_chunk() else {
            return Err(BadSignature::Unreadable);
        };
        if client.r#type != "webauthn.get" {
            Err(BadSignature::OtherPurpose)
        } else if decode(&client.challenge)? != challenge.as_bytes() {
            Err(BadSignature::Mismatch)
        } else if client.origin != self.origin
            || client.is_framed()
            || party != Digest::of(&self.host).as_bytes()
        {
            Err(BadSignature::OtherOrigin)
        } else if flags & USER_PRESENT == 0 {
            Err(BadSignature::NotTouched)
        } else if flags & USER_VERIFIED == 0 {
            Err(BadSignature::UserNotVerified)
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Passkey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = Base64UrlUnpadded::encode_string(&self.der);
        write!(formatter, "{LABEL} {} {} {key}", self.origin, self.credential_id)
    }
}

impl Key {
    fn from_der(der: &[u8]) -> Option<Self> {
        if let Ok(key) = p256::ecdsa::VerifyingKey::from_public_key_der(der) {
            return Some(Self::Es256(key));
        }
        if let Ok(key) = ed25519_dalek::VerifyingKey::from_public_key_der(der) {
            return Some(Self::EdDsa(key));
        }
        let key = rsa::PublicKey::from_public_key_der(der).ok()?;
        (key.n().bit_width() >= LEAST_RSA_BITS).then_some(Self::Rs256(key))
    }

    fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), p256::ecdsa::Error> {
        match self {
            Self::Es256(key) => key.verify(message, &p256::ecdsa::Signature::from_der(signature)?),
            Self::EdDsa(key) => key.verify_strict(message, &signature.try_into()?),
            Self::Rs256(key) => rsa::pkcs1v15::VerifyingKey::<Sha256>::new(key.clone())
                .verify(message, &rsa::pkcs1v15::Signature::try_from(signature)?),
        }
    }
}

fn decode(text: &str) -> Result<Vec<u8>, BadSignature> {
    Base64UrlUnpadded::decode_vec(text).or(Err(BadSignature::Unreadable))
}

/// The host of a secure origin that is spelled as a browser spells it. No other could ever match.
fn host_of(origin: &str) -> Option<&str> {
    let (scheme, authority) = origin.split_once("://")?;
    let (host, port) = match authority.split_once(':') {
        Some((host, port)) => (host, Some(port.parse::<u16>().ok()?)),
        None => (authority, None),
    };
    let secure = match scheme {
        "https" => port != Some(443),
        "http" => port != Some(80) && host.rsplit('.').next() == Some("localhost"),
        _ => false,
    };
    let is_domain =
        host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
            && host.bytes().any(|byte| byte.is_ascii_lowercase());
    (secure && is_domain).then_some(host)
}
