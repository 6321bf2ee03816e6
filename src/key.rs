//! Finding a person's key on this machine, and signing with it at the terminal.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use vetogate_setup::keys::{self, names};
use vetogate_sign::private::{KeyError, OpenSsh, SigningKey, public_key_of};
use vetogate_sign::{Decision, Signed, Signer, Statement};
use vetogate_sys::{Clock, System};
use vetogate_text::escape;

use crate::passphrase;

const TRIES: usize = 3;
/// An agent that copies the key file can guess its passphrase offline.
const LEAST_CHARACTERS: usize = 8;

#[derive(clap::Args, Default)]
pub struct KeyFlag {
    /// The private key to sign with [default: the signer's key that is on this machine]
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
}

impl KeyFlag {
    /// The file and the name of one of `signers`, if this machine has such a key.
    pub fn find<'a>(
        &self,
        system: &System,
        signers: &'a [Signer],
    ) -> Result<Option<(PathBuf, &'a str)>> {
        let holder = |key| signers.iter().find(|signer| signer.key == key).map(|it| &*it.name);
        if let Some(path) = &self.key {
            let name = holder(public_key_of(path)?).with_context(|| {
                format!("{} is not the key of a signer who may sign this", path.display())
            })?;
            return Ok(Some((path.clone(), name)));
        }
        Ok(keys::find(system, signers))
    }

    pub fn unlock(&self, system: &System, signers: &[Signer]) -> Result<SigningKey> {
        ensure!(!signers.is_empty(), "no signer is enrolled: run `vetogate signer add`");
        let Some((path, name)) = self.find(system, signers)? else {
            bail!("found no key of {} on this machine: name its file with --key", names(signers));
        };
        open(&path, name)
    }
}

/// Unlocks the key. One that needs neither a passphrase nor a touch is refused.
pub fn open(path: &Path, name: &str) -> Result<SigningKey> {
    let mut prompt = format!("Passphrase for {}: ", escape(name));
    let mut tries = 1;
    loop {
        match SigningKey::unlock(path, &OpenSsh::from_environment(), || passphrase::ask(&prompt)) {
            Err(KeyError::WrongPassphrase) if tries < TRIES => tries += 1,
            other => return Ok(other?),
        }
        prompt = format!("That is wrong. Passphrase for {}: ", escape(name));
    }
}

pub fn create(path: &Path, name: &str) -> Result<SigningKey> {
    let choose = || {
        let chosen = passphrase::ask(&format!("New passphrase for {}: ", escape(name)))?;
        if chosen.chars().count() < LEAST_CHARACTERS {
            return Err(io::Error::other(format!("use at least {LEAST_CHARACTERS} characters")));
        }
        if passphrase::ask("The same passphrase again: ")? != chosen {
            return Err(io::Error::other("the two do not match"));
        }
        Ok(chosen)
    };
    SigningKey::create(path, name, choose).map_err(|error| match error {
        KeyError::Prompt(why) => anyhow::anyhow!("no key was made: {why}"),
        other => other.into(),
    })
}

pub fn sign(key: &SigningKey, decisions: Vec<Decision>) -> Result<Signed> {
    Ok(key.sign(Statement::new(decisions, Clock::real().now())?)?)
}
