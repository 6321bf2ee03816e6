//! A signer's public key and signature, in either form.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ssh_key::HashAlg;
use ssh_key::public::KeyData;
use vetogate_sys::Digest;

use crate::{Assertion, BadKey, BadSignature, Passkey, passkey, ssh};

/// Parses from, and displays as, the one line that the policy lists.
#[derive(Debug, Clone, PartialEq)]
pub struct PublicKey(Form);

#[derive(Debug, Clone, PartialEq)]
enum Form {
    Ssh(KeyData),
    Passkey(Passkey),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signature {
    /// Armoured SSHSIG, as `ssh-keygen -Y sign` writes it.
    Ssh(String),
    Passkey(Assertion),
}

impl PublicKey {
    pub(crate) fn from_ssh(key: &KeyData) -> Result<Self, BadKey> {
        if ssh::is_supported(key) {
            Ok(Self(Form::Ssh(key.clone())))
        } else {
            Err(BadKey::Unsupported)
        }
    }

    /// `SHA256:…`; for an SSH key, what `ssh-keygen -l` prints.
    pub fn fingerprint(&self) -> String {
        match &self.0 {
            Form::Ssh(key) => key.fingerprint(HashAlg::Sha256).to_string(),
            Form::Passkey(key) => key.fingerprint(),
        }
    }

    pub fn as_passkey(&self) -> Option<&Passkey> {
        match &self.0 {
            Form::Ssh(_) => None,
            Form::Passkey(key) => Some(key),
        }
    }

    /// Whether this key made the signature over `text`; `Ok(false)` if the signature names another key.
    pub(crate) fn made(&self, signature: &Signature, text: &str) -> Result<bool, BadSignature> {
        match (&self.0, signature) {
            (Form::Ssh(key), Signature::Ssh(armoured)) => ssh::made(key, armoured, text.as_bytes()),
            (Form::Passkey(key), Signature::Passkey(assertion))
                if key.credential_id() == assertion.credential_id =>
            {
                key.verify(&Digest::of(text), assertion).map(|()| true)
            }
            _ => Ok(false),
        }
    }
}

impl From<Passkey> for PublicKey {
    fn from(key: Passkey) -> Self {
        Self(Form::Passkey(key))
    }
}

impl FromStr for PublicKey {
    type Err = BadKey;

    fn from_str(line: &str) -> Result<Self, BadKey> {
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            [passkey::LABEL, origin, id, key] => Passkey::new(origin, id, key).map(Self::from),
            _ => match ssh_key::PublicKey::from_openssh(line.trim()) {
                Ok(key) => Self::from_ssh(key.key_data()),
                Err(error) => Err(BadKey::Unreadable(error.to_string())),
            },
        }
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Ssh(key) => {
                let line = ssh_key::PublicKey::from(key.clone()).to_openssh();
                formatter.write_str(&line.map_err(|_| fmt::Error)?)
            }
            Form::Passkey(key) => key.fmt(formatter),
        }
    }
}
