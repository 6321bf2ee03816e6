//! Checking a new passkey (Web Authentication, "Registering a New Credential"). No attestation is
//! asked for: the pairing link says whose device this is, and any make of device will do.

use base64ct::{Base64UrlUnpadded, Encoding};
use serde::Deserialize;
use vetogate_sign::{ClientData, Passkey};
use vetogate_sys::Digest;

use crate::InboxAddress;

const USER_PRESENT: u8 = 0x01;
const USER_VERIFIED: u8 = 0x04;
const HAS_CREDENTIAL: u8 = 0x40;
/// The signature counter and the authenticator's model lie between the flags and the credential.
const SKIPPED_BYTES: usize = 4 + 16;
const UNREADABLE: &str = "the new passkey cannot be read";

/// What `navigator.credentials.create` returns, in base64url.
#[derive(Deserialize)]
pub struct Registration {
    credential_id: String,
    public_key: String,
    authenticator_data: String,
    client_data_json: String,
}

impl Registration {
    pub fn check(&self, challenge: &Digest, site: &InboxAddress) -> Result<Passkey, String> {
        let decode = |text| Base64UrlUnpadded::decode_vec(text).or(Err(UNREADABLE));
        let client: ClientData =
            serde_json::from_slice(&decode(&self.client_data_json)?).or(Err(UNREADABLE))?;
        let authenticator = decode(&self.authenticator_data)?;
        let (party, flags, credential) = parts_of(&authenticator).ok_or(UNREADABLE)?;
        let host = url::Url::parse(&client.origin).or(Err(UNREADABLE))?;
        let host = host.host_str().ok_or(UNREADABLE)?;

        let checks = [
            (client.r#type == "webauthn.create", "this is not a new passkey"),
            (decode(&client.challenge)? == challenge.as_bytes(), "the passkey is for another link"),
            (
                site.has_origin(&client.origin) && !client.is_framed(),
                "the passkey was made on another site",
            ),
            (party == Digest::of(host).as_bytes(), "the passkey belongs to another host"),
            (flags & USER_PRESENT != 0, "nobody was at the device"),
            (flags & USER_VERIFIED != 0, "the device did not ask for a fingerprint, face or PIN"),
            (flags & HAS_CREDENTIAL != 0 && credential == decode(&self.credential_id)?, UNREADABLE),
        ];
        if let Some((_, why)) = checks.into_iter().find(|(holds, _)| !holds) {
            return Err(why.to_owned());
        }
        Passkey::new(&client.origin, &self.credential_id, &self.public_key)
            .map_err(|error| error.to_string())
    }
}

/// The relying party's digest, the flags and the credential's id.
fn parts_of(authenticator: &[u8]) -> Option<(&[u8; 32], u8, &[u8])> {
    let (party, rest) = authenticator.split_first_chunk()?;
    let (flags, rest) = rest.split_first()?;
    let (length, rest) = rest.get(SKIPPED_BYTES..)?.split_first_chunk()?;
    Some((party, *flags, rest.get(..usize::from(u16::from_be_bytes(*length)))?))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The first Ed25519 key of RFC 8032, as a SubjectPublicKeyInfo.
    const KEY: &str = "MCowBQYDK2VwAyEA11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo";

    fn check(change: Value, party: &str, flags: u8, id: u8) -> Result<Passkey, String> {
        let (encode, challenge) = (Base64UrlUnpadded::encode_string, Digest::of("link"));
        let mut client = json!({
            "type": "webauthn.create",
            "challenge": encode(challenge.as_bytes()),
            "origin": "http://localhost:8386",
        });
        client.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let party = Digest::of(party);
        let data = [&party.as_bytes()[..], &[flags], &[0; SKIPPED_BYTES], &[0, 1, id]].concat();
        let registration = Registration {
            credential_id: encode(&[7]),
            public_key: KEY.to_owned(),
            authenticator_data: encode(&data),
            client_data_json: encode(client.to_string().as_bytes()),
        };
        registration.check(&challenge, &InboxAddress::new(8386, None))
    }

    #[test]
    fn a_registration_with_any_one_part_wrong_is_refused() {
        assert_eq!(
            check(json!({}), "localhost", 0x45, 7).unwrap().origin(),
            "http://localhost:8386"
        );
        for (change, party, flags, id, why) in [
            (json!({"type": "webauthn.get"}), "localhost", 0x45, 7, "not a new"),
            (json!({"challenge": "AAAA"}), "localhost", 0x45, 7, "another link"),
            (json!({"origin": "http://localhost:3000"}), "localhost", 0x45, 7, "another site"),
            (json!({"crossOrigin": true}), "localhost", 0x45, 7, "another site"),
            (json!({}), "example.com", 0x45, 7, "another host"),
            (json!({}), "localhost", 0x44, 7, "nobody"),
            (json!({}), "localhost", 0x41, 7, "fingerprint"),
            (json!({}), "localhost", 0x45, 8, "cannot be read"),
        ] {
            assert!(check(change, party, flags, id).unwrap_err().contains(why), "{why}");
        }
    }
}
