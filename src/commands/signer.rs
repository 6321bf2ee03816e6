use std::path::PathBuf;

use anyhow::Result;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use vetogate_authority::{AcceptTarget, Acceptance, project_root};
use vetogate_policy::{Kind, PolicyScope};
use vetogate_sign::PublicKey;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::key::KeyFlag;
use crate::setup::current_folder;
use crate::signers::enrolment::{NewKey, SignerList};
use crate::signers::review;
use crate::terminal::{BOLD, DIM, Exit, paint, print_json};

/// Manage the people whose signature counts as a yes
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Work on the user's policy, not the project's
    #[arg(long, global = true)]
    user: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a protected key, or enrol one. After the first, a signer has to sign for it
    Add {
        #[command(flatten)]
        new: NewKey,
        /// Limit the key to these kinds of request, such as call,question
        #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind)]
        kinds: Vec<Kind>,
        /// Enrol the teammate who made this file by running `vetogate signer add`
        #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "key"])]
        from: Option<PathBuf>,
        /// The existing signer's private key [default: the one on this machine]
        #[arg(long, value_name = "FILE")]
        sign_with: Option<PathBuf>,
    },
    /// List the signers of the accepted policy
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a person, or one of their keys
    Remove {
        /// A name, or a key's fingerprint
        signer: String,
        #[command(flatten)]
        key: KeyFlag,
    },
    /// Get back in after a lost key or passphrase, without a signature
    Recover {
        #[command(flatten)]
        new: NewKey,
        /// Follow a teammate who has recovered, and whose new key has this fingerprint
        #[arg(long, value_name = "FINGERPRINT", conflicts_with_all = ["name", "key", "user"])]
        trust: Option<String>,
    },
}

fn kind(name: &str) -> Result<Kind, serde::de::value::Error> {
    Kind::deserialize(name.into_deserializer())
}

pub fn run(Args { command, user }: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let root = project_root(&system, &current_folder()?);
    let signers = SignerList {
        system: &system,
        scope: root.as_deref().map_or(AcceptTarget::User, AcceptTarget::Project),
        owner: if user || root.is_none() { PolicyScope::User } else { PolicyScope::Project },
    };
    match command {
        Command::Add { from: Some(file), kinds, sign_with: key, .. } => {
            signers.add_introduced(&file, &kinds, &KeyFlag { key })
        }
        Command::Add { new, kinds, sign_with: key, .. } => {
            signers.add(&new, &kinds, &KeyFlag { key })
        }
        Command::List { json } => list(&Acceptance::unchanged(&system, signers.scope)?, user, json),
        Command::Remove { signer, key } => signers.remove(&signer, &key),
        Command::Recover { trust: Some(fingerprint), .. } => signers.follow(&fingerprint),
        Command::Recover { new, .. } => signers.recover(new),
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    key: &'a str,
    /// `None` for a key that cannot be read.
    fingerprint: Option<String>,
    /// `None` is all.
    kinds: Option<&'a [Kind]>,
    policy: &'static str,
}

fn list(accepted: &Acceptance, only_users: bool, json: bool) -> Result<Exit> {
    let owners = [(PolicyScope::Project, "project"), (PolicyScope::User, "user")];
    let of = |(owner, policy)| {
        accepted.in_force.signers_of(owner).iter().map(move |signer| Listed {
            name: &signer.name,
            key: &signer.key,
            fingerprint: signer.key.parse::<PublicKey>().ok().map(|key| key.fingerprint()),
            kinds: (!signer.kinds.is_empty()).then_some(&signer.kinds),
            policy,
        })
    };
    let all: Vec<_> = owners.into_iter().skip(only_users.into()).flat_map(of).collect();
    if json {
        return print_json(&all).map(|()| Exit::Done);
    }
    if all.is_empty() {
        outln!("No signer is enrolled. Add one with `vetogate signer add`.")?;
    }
    let width = all.iter().map(|it| escape(it.name).chars().count()).max().unwrap_or(0);
    for Listed { name, fingerprint, kinds, policy, .. } in all {
        let kinds =
            kinds.map(|kinds| Vec::from_iter(kinds.iter().map(ToString::to_string)).join(", "));
        outln!(
            "{}  {}  {}  {}",
            paint(BOLD, format!("{:width$}", escape(name))),
            fingerprint.as_deref().unwrap_or("(a key that cannot be read)"),
            kinds.as_deref().unwrap_or("all requests"),
            paint(DIM, format_args!("in the {policy}'s policy"))
        )?;
    }
    review::show_restarts(&accepted.base.chain)?;
    review::show_chain(accepted)?;
    Ok(Exit::Done)
}
