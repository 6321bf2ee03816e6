//! What enrolling a signer takes, apart from talking to the person.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use vetogate_authority::{Acceptance, PROJECT_FILE};
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Decision, Outcome, Proof, PublicKey, RequestBody, Statement};
use vetogate_sys::{System, files};

/// A name is also a file's name.
pub fn parse_name(text: &str) -> Result<String, String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " ._-@'".contains(letter);
    let fits = text.starts_with(char::is_alphanumeric) && text.len() <= 100;
    (fits && text.chars().all(is_plain)).then(|| text.trim_end().to_owned()).ok_or_else(|| {
        "a name starts with a letter or digit, and has at most 100 of those, spaces and . _ - @ '".to_owned()
    })
}

/// The key in this file, if it is a public one. Only a passkey or a security key is enrolled by its
/// public half, since each of their signatures shows that a person was there.
pub fn public_key_in(path: &Path) -> Result<Option<PublicKey>> {
    let bytes = files::read(path, u16::MAX.into()).unwrap_or_default();
    let Ok(key) = String::from_utf8_lossy(&bytes).parse::<PublicKey>() else { return Ok(None) };
    ensure!(
        key.as_passkey().is_some() || key.to_string().starts_with("sk-"),
        "a public key does not show that it has a passphrase. Give the private key's file, or \
             have its owner run `vetogate signer add` in their clone and enrol the result with --from"
    );
    Ok(Some(key))
}

/// The signed approval of a version of the policy. It is not queued, and does not expire.
pub fn approve_policy(system: &System, key: &SigningKey, shown: &RequestBody) -> Result<Proof> {
    let decision = Decision::new(shown, None, Outcome::approve(shown, Timestamp::MAX)?, None)?;
    let id = decision.id;
    Ok(Proof::new(id, vec![key.sign(Statement::new(vec![decision], system.now())?)?]))
}

/// What must be committed with the policy file, if storing `before` has added a signed version.
pub fn path_to_commit(system: &System, before: &Acceptance) -> Result<Option<PathBuf>> {
    let now = Acceptance::unchanged(system, before.scope())?;
    let folders = now.root.iter().flat_map(|root| root.ancestors());
    let mut folders = folders.take_while(|folder| !system.home.starts_with(folder));
    let is_due = now.found.len() > before.found.len() && folders.any(|it| it.join(".git").exists());
    let is_outside = now.in_force.decisions().is_outside();
    let last = now.found.last().filter(|_| is_due);
    Ok(last.map(|last| if is_outside { PROJECT_FILE.into() } else { last.folder() }))
}
