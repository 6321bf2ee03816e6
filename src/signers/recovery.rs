//! Recovery after a lost key. It takes no signature, so it is confirmed, logged and shown to all.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use vetogate_authority::{Acceptance, person};
use vetogate_policy::Signer;
use vetogate_setup::{keys, signers};
use vetogate_text::escape;

use super::enrolment::{NewKey, SignerList};
use super::review;
use crate::terminal::{BAD, BOLD, Exit, GOOD, paint};

const CONSENT: &str = "restart trust";

impl SignerList<'_> {
    /// Gives one person a new key in place of all of theirs. The other signers stay.
    pub fn recover(&self, new: NewKey) -> Result<Exit> {
        let now = self.changed(|_| {})?;
        ensure!(now.has_signers(), "no signer is enrolled: run `vetogate signer add`");
        let listed = now.in_force.signers_of(self.owner);
        ensure!(!listed.is_empty(), "this policy lists no signer; for the user's, add --user");
        let only = listed.first().filter(|first| listed.iter().all(|it| it.name == first.name));
        let only = only.and_then(|signer| signers::parse_name(&signer.name).ok());
        let new = NewKey { name: new.name.or(only), ..new };
        let name = new.name()?;

        outln!("This gives {} a new key, and no signer signs for it.", escape(&name))?;
        if listed.iter().any(|signer| signer.name != name) {
            outln!(
                "There are other signers. It is better that one of them signs you in: `vetogate signer add`."
            )?;
        }
        outln!("It is logged and stays in the chain, and every teammate has to confirm it.")?;
        if !consents()? {
            return Ok(Exit::Refused);
        }
        // The old key file stays: its passphrase may be remembered, and other projects may list it.
        let unused = format!("{name}.{}", self.system.now().as_second());
        let key = new.open(self.system, &keys::path_for(self.system, &unused))?;
        let acceptance = self.changed(|signers| {
            signers.retain(|signer| signer.name != name);
            signers.push(Signer { name, key: key.public_key().to_string(), kinds: Vec::new() });
        })?;
        review::show_changes(&acceptance)?;
        let fingerprint = key.public_key().fingerprint();
        outln!("Teammates run: vetogate signer recover --trust {fingerprint}")?;
        self.trust_first(&acceptance, &key)
    }

    /// Follows a teammate who has recovered.
    pub fn follow(&self, fingerprint: &str) -> Result<Exit> {
        let acceptance = Acceptance::unchanged(self.system, self.scope)?.anchored(fingerprint)?;
        review::show_changes(&acceptance)?;
        if !consents()? {
            return Ok(Exit::Refused);
        }
        acceptance.accept_on_trust(&person(), None)?;
        outln!("{}", paint(GOOD, "Accepted."))?;
        Ok(Exit::Done)
    }
}

fn consents() -> Result<bool> {
    ensure!(io::stdin().is_terminal(), "recovery takes a person: run it in a terminal");
    outln!("To go on, type {}:", paint(BOLD, CONSENT))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if answer.trim() != CONSENT {
        outln!("{}", paint(BAD, "Nothing was changed."))?;
    }
    Ok(answer.trim() == CONSENT)
}
