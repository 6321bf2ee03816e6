//! Changes in a zone that a person's yes or an exception let through. They are not asked about a
//! second time, for as long as the file stays as that call left it.
//!
//! Nothing here reports a failure: what could not be remembered only leads to a question later.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_authority::ApprovedContents;
use vetogate_effects::{Effect, EffectKind, Entry, Inquiry, MachineFacts, Selection};
use vetogate_policy::{Judgement, Policy};
use vetogate_sys::Version;
use vetogate_sys::files::{self, Keep};

use super::turn::{changed_at, content_of};
use crate::{DiskFacts, Session};

/// The paths that one such call is about to change or commit.
#[derive(Serialize, Deserialize)]
pub struct ApprovedChange {
    version: Version,
    changed: Vec<PathBuf>,
    committed: Vec<PathBuf>,
}

impl ApprovedChange {
    pub fn note(
        session: &Session,
        call: impl Fn() -> String,
        (effects, judgement): (&[Effect], &Judgement),
        policy: &Policy,
        facts: &DiskFacts<'_>,
    ) {
        let is_zone = |rule: &str| rule.starts_with("zone.");
        // A change that a plan allowed is checked again later, since the plan may be revoked.
        if !judgement.findings.iter().any(|it| is_zone(&it.rule))
            && !judgement.excepted.iter().any(|it| is_zone(&it.rule) && policy.makes(it))
        {
            return;
        }
        let mut change = Self { version: Version, changed: Vec::new(), committed: Vec::new() };
        for effect in effects {
            match &effect.kind {
                EffectKind::Write { target, .. } | EffectKind::Delete { target, .. } => {
                    change.changed.extend(target.known_part().map(Path::to_owned));
                }
                EffectKind::Commit(paths) => change.committed.extend(paths.iter().cloned()),
                EffectKind::CommitChanges { root, with_unstaged } => {
                    change
                        .committed
                        .extend(Inquiry::of_machine(facts).to_commit(root, *with_unstaged));
                }
                _ => {}
            }
        }
        let store =
            |bytes: Vec<u8>| files::replace(&Self::file(session, &call()), &bytes, Keep::AsCache);
        let _ = serde_json::to_vec(&change).map(store);
    }

    /// The call has run.
    pub fn settle(session: &Session, call: &str, facts: &DiskFacts<'_>) {
        let file = Self::file(session, call);
        let Ok(Some(Self { changed, committed, .. })) = files::load_json(&file) else { return };
        let began = changed_at(&file);
        let mut paths = committed;
        for path in changed {
            if facts.entry(&path) == Ok(Some(Entry::Folder)) {
                let visit =
                    |file: PathBuf, _| paths.extend((changed_at(&file) >= began).then_some(file));
                let _ = Selection::below(&path).walk(
                    &Inquiry::of_machine(facts),
                    |it| !it.ends_with(".git"),
                    visit,
                );
            } else {
                paths.push(path);
            }
        }
        for path in paths {
            ApprovedContents(facts.system).record(&path, &content_of(facts, &path));
        }
        let _ = files::remove(&file);
    }

    fn file(session: &Session, call: &str) -> PathBuf {
        session.file(&format!("passing-{}", files::name_for(call)))
    }
}

/// Whether the file is as such a call left it, in any session. A folder's removal counts for its files.
pub fn holds(facts: &DiskFacts<'_>, path: &Path) -> bool {
    let gone = path.ancestors().skip(1).take_while(|folder| facts.entry(folder) == Ok(None));
    [path]
        .into_iter()
        .chain(gone)
        .any(|path| ApprovedContents(facts.system).holds(path, || content_of(facts, path)))
}
