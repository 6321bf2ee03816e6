//! Adding and removing a signer.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use vetogate_authority::{AcceptTarget, Acceptance, person};
use vetogate_policy::{Kind, PolicyScope, Signer};
use vetogate_setup::{introduction, keys, signers};
use vetogate_sign::PublicKey;
use vetogate_sign::private::SigningKey;
use vetogate_sys::System;
use vetogate_text::escape;

use super::{review, signature};
use crate::key::{self, KeyFlag};
use crate::terminal::{DIM, Exit, GOOD, paint};

/// The list of signers that a command is about.
pub struct SignerList<'a> {
    pub system: &'a System,
    pub scope: AcceptTarget<'a>,
    pub owner: PolicyScope,
}

#[derive(clap::Args, Default)]
pub struct NewKey {
    /// The person's name. Keys under one name count as one signer [default: $USER]
    #[arg(long, value_parser = signers::parse_name)]
    pub name: Option<String>,
    /// Use this passphrase-protected or security key, in place of making one
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
}

impl NewKey {
    pub fn name(&self) -> Result<String> {
        let own =
            || signers::parse_name(&person()).ok().context("give the signer a name with --name");
        self.name.clone().map_or_else(own, Ok)
    }

    /// Unlocks the key at `usual` or the one that was named, or makes one at `usual`.
    pub fn open(&self, system: &System, usual: &Path) -> Result<SigningKey> {
        let (name, path) = (self.name()?, self.key.as_deref().unwrap_or(usual));
        let key = if self.key.is_some() || path.exists() {
            key::open(path, &name)?
        } else {
            key::create(path, &name)?
        };
        keys::remember(system, &name, path, &key)?;
        let path = paint(DIM, escape(&path.to_string_lossy()));
        outln!("Key {} {path}", key.public_key().fingerprint())?;
        Ok(key)
    }
}

impl SignerList<'_> {
    pub fn changed(&self, change: impl FnOnce(&mut Vec<Signer>)) -> Result<Acceptance> {
        Ok(Acceptance::of_signers(self.system, self.scope, self.owner, change)?)
    }

    /// Enrols a key of this machine's person.
    pub fn add(&self, new: &NewKey, kinds: &[Kind], signing_key: &KeyFlag) -> Result<Exit> {
        let (now, name) = (self.changed(|_| {})?, new.name()?);
        let entry = |key: &PublicKey| Signer {
            name: name.clone(),
            key: key.to_string(),
            kinds: kinds.to_vec(),
        };
        if let Some(public) = new.key.as_deref().map_or(Ok(None), signers::public_key_in)? {
            ensure!(now.has_signers(), "the first signer has to sign: give the private key's file");
            return self.enrol_signed(entry(&public), signing_key);
        }
        let key = new.open(self.system, &keys::path_for(self.system, &name))?;
        let signer = entry(key.public_key());
        if !now.has_signers() {
            return self.trust_first(&self.changed(|signers| signers.push(signer))?, &key);
        }
        let exit = self.enrol_signed(signer.clone(), signing_key)?;
        if let (Exit::Waiting, PolicyScope::Project, Some(root)) = (exit, self.owner, &now.root) {
            let file = introduction::write(self.system, root, &now.base.project, &signer, &key)?;
            outln!(
                "If they work on another machine, commit or send {0}, and tell them your fingerprint.\n\
                 They run: vetogate signer add --from {0}",
                shlex::try_quote(&file.to_string_lossy())?
            )?;
        }
        Ok(exit)
    }

    pub fn add_introduced(
        &self,
        file: &Path,
        kinds: &[Kind],
        signing_key: &KeyFlag,
    ) -> Result<Exit> {
        let mut signer = introduction::read(file, &self.changed(|_| {})?.base.project)?;
        if !kinds.is_empty() {
            signer.kinds = kinds.to_vec();
        }
        let fingerprint = signer.key.parse::<PublicKey>()?.fingerprint();
        outln!("Ask {} whether this is their fingerprint: {fingerprint}", escape(&signer.name))?;
        self.enrol_signed(signer, signing_key)
    }

    fn enrol_signed(&self, signer: Signer, signing_key: &KeyFlag) -> Result<Exit> {
        self.sign(&self.changed(|signers| signers.push(signer))?, signing_key, "Enrolled.")
    }

    /// The new key signs the version that lists it, which shows that it works.
    pub fn trust_first(&self, acceptance: &Acceptance, key: &SigningKey) -> Result<Exit> {
        let proof = signers::approve_policy(
            self.system,
            key,
            &acceptance.first_step(self.owner, &person())?.shown,
        )?;
        acceptance.accept_on_trust(&person(), Some(&proof))?;
        signature::remind_to_commit(self.system, acceptance)?;
        outln!("{} A loosening of the policy now takes a signature.", paint(GOOD, "Enrolled."))?;
        Ok(Exit::Done)
    }

    /// `who` is a name, which stands for all of that person's keys, or a fingerprint.
    pub fn remove(&self, who: &str, signing_key: &KeyFlag) -> Result<Exit> {
        let has_key =
            |it: &Signer| it.key.parse::<PublicKey>().is_ok_and(|key| key.fingerprint() == who);
        let goes = |signer: &Signer| signer.name == who || has_key(signer);
        let acceptance = self.changed(|signers| signers.retain(|signer| !goes(signer)))?;
        if !acceptance.in_force.signers_of(self.owner).iter().any(goes) {
            bail!("this policy has no signer {who:?}: see `vetogate signer list`, and --user");
        }
        if acceptance.current.policy.signers().next().is_none() {
            outln!(
                "This is the last signer. Without one, a yes at the terminal loosens the policy."
            )?;
        }
        self.sign(&acceptance, signing_key, "Removed.")
    }

    fn sign(&self, acceptance: &Acceptance, signing_key: &KeyFlag, done: &str) -> Result<Exit> {
        review::show_changes(acceptance)?;
        let exit = signature::obtain(self.system, acceptance, Some(signing_key))?;
        if exit == Exit::Done {
            outln!("{}", paint(GOOD, done))?;
        }
        Ok(exit)
    }
}
