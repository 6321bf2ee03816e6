//! Assertions signed by the openssl program, so that no code is shared with the verifier.

use std::fs;
use std::process::Command;

use base64ct::{Base64UrlUnpadded, Encoding};
use serde_json::{Value, json};
use vetogate_sign::*;
use vetogate_sys::Digest;

use crate::support::*;

const ORIGIN: &str = "https://inbox.example:8443";
const ES256: &str = "EC -pkeyopt ec_paramgen_curve:P-256";
const PRESENT_AND_VERIFIED: u8 = 0x05;

fn encode(bytes: &[u8]) -> String {
    Base64UrlUnpadded::encode_string(bytes)
}

struct Authenticator(KeyFolder);

impl Authenticator {
    fn new(algorithm: &str) -> Self {
        let authenticator = Self(KeyFolder::empty());
        authenticator.openssl(&format!("genpkey -out key -algorithm {algorithm}"));
        authenticator
    }

    fn openssl(&self, arguments: &str) -> Vec<u8> {
        succeed(Command::new("openssl").args(arguments.split(' ')).current_dir(&self.0.0)).stdout
    }

    fn key(&self, origin: &str) -> Result<PublicKey, BadKey> {
        let der = self.openssl("pkey -in key -pubout -outform DER");
        format!("passkey-v1 {origin} AQID {}", encode(&der)).parse()
    }

    fn sign(&self, changes: &Value, party: &str, flags: u8) -> Signed {
        let statement = statement(&[&approval()]);
        let challenge = encode(statement.digest().as_bytes());
        let mut client = json!({"type": "webauthn.get", "challenge": challenge, "origin": ORIGIN});
        client.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let client = client.to_string();
        let data = [Digest::of(party).as_bytes().as_slice(), &[flags, 0, 0, 0, 7]].concat();
        let message = [data.as_slice(), Digest::of(&client).as_bytes()].concat();
        fs::write(self.0.path("message"), message).unwrap();
        let assertion = Assertion {
            credential_id: "AQID".into(),
            authenticator_data: encode(&data),
            client_data_json: encode(client.as_bytes()),
            signature: encode(&self.openssl("pkeyutl -sign -rawin -inkey key -in message")),
        };
        Signed { statement, signature: Signature::Passkey(assertion) }
    }
}

#[test]
#[ignore = "needs OpenSSL"]
fn each_algorithm_verifies_with_its_own_key_and_no_other() {
    for algorithm in [ES256, "ED25519", "RSA"] {
        let authenticator = Authenticator::new(algorithm);
        let key = authenticator.key(ORIGIN).unwrap();
        assert_eq!(key.to_string().parse(), Ok(key.clone()));
        let extra = json!({"crossOrigin": false, "added_by_the_browser": "anything"});
        let signed = authenticator.sign(&extra, "inbox.example", PRESENT_AND_VERIFIED);
        assert_eq!(refusal(&key, &signed), None, "{algorithm}");
        let other = Authenticator::new(algorithm).key(ORIGIN).unwrap();
        assert_eq!(refusal(&other, &signed), Some(BadSignature::Mismatch.into()));
    }
}

#[test]
#[ignore = "needs OpenSSL"]
fn a_genuine_assertion_with_one_thing_wrong_is_refused() {
    use BadSignature::*;
    let authenticator = Authenticator::new(ES256);
    let key = authenticator.key(ORIGIN).unwrap();
    let check = |changes: Value, party, flags, expected: BadSignature| {
        let signed = authenticator.sign(&changes, party, flags);
        assert_eq!(refusal(&key, &signed), Some(expected.into()), "{changes} {party} {flags}");
    };
    for (changes, expected) in [
        (json!({"type": "webauthn.create"}), OtherPurpose),
        (json!({"challenge": encode(&[0; 32])}), Mismatch),
        (json!({"origin": "https://inbox.example"}), OtherOrigin),
        (json!({"origin": "https://inbox.example:8444"}), OtherOrigin),
        (json!({"crossOrigin": true}), OtherOrigin),
        (json!({"topOrigin": "https://other.example"}), OtherOrigin),
    ] {
        check(changes, "inbox.example", PRESENT_AND_VERIFIED, expected);
    }
    check(json!({}), "example", PRESENT_AND_VERIFIED, OtherOrigin);
    check(json!({}), "inbox.example", 0x04, NotTouched);
    check(json!({}), "inbox.example", 0x01, UserNotVerified);
}

#[test]
#[ignore = "needs OpenSSL"]
fn an_origin_that_no_browser_would_report_and_a_weak_key_are_refused() {
    let authenticator = Authenticator::new(ES256);
    assert!(authenticator.key("http://localhost:7878").is_ok());
    for origin in [
        "http://inbox.example",
        "https://inbox.example/",
        "https://inbox.example:443",
        "https://Inbox.example",
        "https://127.0.0.1",
    ] {
        assert_eq!(authenticator.key(origin), Err(BadKey::Origin(origin.into())));
    }
    let weak = Authenticator::new("RSA -pkeyopt rsa_keygen_bits:1024");
    assert_eq!(weak.key(ORIGIN), Err(BadKey::Unsupported));
}
