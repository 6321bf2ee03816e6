//! The real ssh-keygen, with a security key made of software.

use std::os::unix::fs::symlink;
use std::process::Command;

use vetogate_sign::private::{KeyError, OpenSsh, SigningKey};
use vetogate_sign::*;

use crate::support::*;

fn security_key(compiler_flag: &str, options: &str) -> KeyFolder {
    let folder = KeyFolder::empty();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sign/authenticator.c");
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", compiler_flag, source, "-lcrypto", "-o"]);
    succeed(compile.arg(folder.path("authenticator.so")));
    symlink(source.replace("authenticator.c", "ssh-keygen.sh"), folder.path("keygen")).unwrap();
    let mut enrol = Command::new(folder.path("keygen"));
    enrol.args(["-t", "ed25519-sk", "-N", "", "-O", options, "-f"]);
    succeed(enrol.arg(folder.path("key")));
    folder
}

fn open(folder: &KeyFolder) -> Result<SigningKey, KeyError> {
    let openssh = OpenSsh { keygen: folder.path("keygen"), agent: None };
    SigningKey::unlock(&folder.path("key"), &openssh, || panic!("there is no passphrase"))
}

#[test]
#[ignore = "needs a C compiler"]
fn a_touched_security_key_signs_through_ssh_keygen() {
    let folder = security_key("-DTOUCHED", "application=ssh:");
    let key = open(&folder).unwrap();
    assert!(key.needs_touch());
    let signed = key.sign(statement(&[&approval()])).unwrap();
    assert_eq!(refusal(key.public_key(), &signed), None);
    folder.assert_keygen_verifies(key.public_key(), &signed);
}

#[test]
#[ignore = "needs a C compiler"]
fn a_no_touch_required_key_is_refused_and_so_is_its_signature() {
    let folder = security_key("-DTOUCHED", "no-touch-required");
    assert!(matches!(open(&folder), Err(KeyError::NoTouch)));
    let signed = folder.keygen_signs("vetogate", |keygen| {
        keygen.env("SSH_SK_PROVIDER", folder.path("authenticator.so"));
    });
    assert_eq!(refusal(&folder.public_key(), &signed), Some(BadSignature::NotTouched.into()));
}

#[test]
#[ignore = "needs a C compiler"]
fn a_key_that_reports_no_touch_fails_at_signing() {
    let folder = security_key("-DUNTOUCHED", "application=ssh:");
    let signed = open(&folder).unwrap().sign(statement(&[&approval()]));
    assert!(matches!(signed, Err(KeyError::Signature(BadSignature::NotTouched))));
}
