//! The file with which a teammate asks to become a signer.
//!
//! A public key says nothing of how its private half is kept. Vetogate signs an introduction only
//! with a key that it has just seen to need a person, so that signature is the evidence.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use vetogate_authority::{publish, trust};
use vetogate_policy::Signer;
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Content, Proof, Quorum, RequestBody};
use vetogate_sys::{System, Version, files};
use vetogate_text::plain;

use crate::signers::approve_policy;

const FOLDER: &str = "decisions/introductions";
const MOST_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Introduction {
    version: Version,
    signer: Signer,
    proof: Proof,
}

/// The text that is signed. It is not a valid policy version, so the signature cannot be reused.
fn text(signer: &Signer) -> String {
    format!("Please enrol {}", json!(signer))
}

/// Returns the file's name from the project's root.
pub fn write(
    system: &System,
    root: &Path,
    project: &str,
    signer: &Signer,
    key: &SigningKey,
) -> Result<PathBuf> {
    let (loosens, tightens) = (Vec::new(), Vec::new());
    let content = Content::Policy { text: text(signer), previous: None, loosens, tightens };
    let proof = approve_policy(
        system,
        key,
        &RequestBody::new(project, &signer.name, "introduces a signer", content),
    )?;
    let name = Path::new(FOLDER).join(format!("{}.json", signer.name));
    publish(root, &name, &Introduction { version: Version, signer: signer.clone(), proof })?;
    Ok(name)
}

pub fn read(path: &Path, project: &str) -> Result<Signer> {
    let parse = || -> Result<Signer> {
        let file = plain(files::read_text(path, MOST_BYTES)?);
        let Introduction { signer, proof, .. } = serde_json::from_str(&file)?;
        let own_key = trust(project, [&Signer { kinds: Vec::new(), ..signer.clone() }]);
        let verified = own_key.verify(&proof, &Quorum::ONE).ok();
        ensure!(
            verified.is_some_and(|it| it.accepts_policy(&text(&signer), None)),
            "it has been changed, or is for another project"
        );
        Ok(signer)
    };
    parse().with_context(|| format!("{} does not introduce a signer", path.display()))
}
