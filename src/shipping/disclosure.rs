//! The texts that a person has let out of the private tier.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vetogate_authority::{ProjectPolicy, project_at};
use vetogate_policy::Policy;
use vetogate_queue::Request;
use vetogate_ship::private::Passages;
use vetogate_sign::{Content, Kind, Proof, RequestBody};
use vetogate_sys::{System, Version, files};

use crate::filing::Filing;

/// The title of the section that holds the text.
pub const TEXT: &str = "All that leaves the private tier";

/// It outlasts the grant, since the text stays released.
#[derive(Serialize, Deserialize)]
struct Disclosure {
    version: Version,
    shown: RequestBody,
    proof: Proof,
}

/// Keeps the approval, and writes the approved text to a new file `to`.
pub fn release(
    office: &Filing,
    shown: &RequestBody,
    proof: &Proof,
    to: Option<&Path>,
) -> Result<()> {
    let file =
        folder(&office.system, &office.project).join(format!("{}.json", shown.content.digest()));
    files::store_json(
        &file,
        &Disclosure { version: Version, shown: shown.clone(), proof: proof.clone() },
    )?;
    let Some((to, text)) = to.zip(text_of(shown)) else { return Ok(()) };
    let write = || {
        to.parent().map(fs::create_dir_all).transpose()?;
        let written = File::create_new(to)?.write_all(text.as_bytes());
        written.inspect_err(|_| drop(fs::remove_file(to)))
    };
    write().with_context(|| format!("cannot write {}", to.display()))
}

/// The private text of the project at `root`, less what has been released.
pub fn passages(root: &Path, policy: &Policy) -> Result<Passages> {
    if !policy.has_private_tier() {
        return Ok(Passages::default());
    }
    let system = System::from_env()?;
    let mut released = Vec::new();
    if let Some(project) = project_at(&system, root)? {
        let trust = project.trust();
        let stored = files::children(&folder(&system, &project))?;
        for it in stored.iter().filter_map(|file| files::load_json::<Disclosure>(file).ok()?) {
            let verified = trust.verify_for(&it.proof, &it.shown);
            if verified.is_ok_and(|verified| verified.decision().outcome.is_approval()) {
                released.extend(text_of(&it.shown).map(str::to_owned));
            }
        }
    }
    Ok(Passages::load(policy, root, &system.home, released)?)
}

/// The request as a command that agents may run shows it.
pub fn withheld(request: &Request) -> Request {
    let mut request = request.clone();
    if let Content::Document { kind: Kind::Disclosure, sections } = &mut request.shown.content {
        let note = "Private. A person reads it in their inbox, or with `vetogate approve`.";
        sections.iter_mut().for_each(|section| note.clone_into(&mut section.text));
    }
    request
}

fn text_of(shown: &RequestBody) -> Option<&str> {
    let Content::Document { kind: Kind::Disclosure, sections } = &shown.content else {
        return None;
    };
    Some(&sections.iter().find(|section| section.title == TEXT)?.text)
}

fn folder(system: &System, project: &ProjectPolicy) -> PathBuf {
    system.state.disclosures(&project.name)
}
