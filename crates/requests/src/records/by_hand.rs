//! A person's signature on what they changed by hand. It opens nothing for an agent.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use vetogate_authority::decisions::{files_section, title};
use vetogate_authority::person;
use vetogate_authority::plans::branch_at;
use vetogate_authority::proposal::SignedEdits;
use vetogate_effects::{FileState, MachineFacts};
use vetogate_gate::DiskFacts;
use vetogate_sign::{Kind, RequestBody, Section};
use vetogate_sys::{FileError, Git, System, files};

use super::error::{RecordError, Result};
use super::paths::{from_root, in_brief};
use crate::{Filing, section};

/// By path from the project's root. `None` is a file that is gone.
type Contents = BTreeMap<String, Option<Vec<u8>>>;

impl Filing {
    /// The request that signs for these files and folders exactly as they are now.
    pub fn hand_edits(&self, typed: &[PathBuf]) -> Result<RequestBody> {
        let (root, facts) = (self.root()?, DiskFacts::new(&self.system));
        let mut contents = Contents::new();
        for typed in typed {
            for path in files_at(&facts, root, typed)? {
                let name = from_root(root, &path)?;
                contents.insert(name, content(&path).map_err(FileError::on("read", &path))?);
            }
        }
        let named = |(path, bytes): (&String, &Option<_>)| match bytes {
            Some(_) => path.clone(),
            None => format!("the removal of {path}"),
        };
        let what = in_brief(&Vec::from_iter(contents.iter().map(named)));
        let mut sections = vec![
            section(title::TITLE, format!("By hand: {what}")),
            section(title::BRANCH, branch_at(&self.system, root)),
            files_section(contents.iter().map(|(path, bytes)| (path.as_str(), bytes.as_deref()))),
        ];
        sections.extend(undone_proposals(self, &contents)?);
        let consequence =
            format!("signs for {what}, exactly as on the disk now, and opens nothing");
        Ok(self.for_zone(self.document(Kind::Override, &person(), &consequence, sections))?)
    }
}

/// Supersedes the proposals that the hand edit undoes. Otherwise an agent could make the same
/// change again, and the old signature would cover it.
fn undone_proposals(filing: &Filing, contents: &Contents) -> Result<Option<Section>> {
    let (all, requirements, root) =
        (filing.store()?.read()?, filing.plan_requirements(), filing.root()?);
    let mut lines = Vec::new();
    for (path, content) in contents {
        let earlier = || committed(&filing.system, root, path);
        let undone =
            SignedEdits::of(&all, &requirements, path).taken_back(content.as_deref(), earlier);
        lines.extend(undone.iter().map(|it| format!("{} {}", it.claim().id, it.name)));
    }
    Ok((!lines.is_empty()).then(|| section(title::SUPERSEDES, lines.join("\n"))))
}

/// The file's latest versions in git. A project need not use git, so a failure gives none.
fn committed(system: &System, root: &Path, path: &str) -> Vec<Vec<u8>> {
    let git = Git::as_user(system, root);
    let commits = git.text(&["log", "--max-count=20", "--format=%H", "--", path]);
    let version = |commit| git.bytes(&["cat-file", "blob", &format!("{commit}:./{path}")]).ok();
    commits.unwrap_or_default().lines().filter_map(version).collect()
}

/// A folder stands for the files in it that have uncommitted changes.
fn files_at(facts: &DiskFacts<'_>, root: &Path, typed: &Path) -> Result<Vec<PathBuf>> {
    let path = root.join(from_root(root, typed)?);
    if !path.is_dir() || path.is_symlink() {
        return Ok(vec![path]);
    }
    let changes =
        facts.repository(&path)?.map(|it| facts.changes(&it.root)).transpose()?.unwrap_or_default();
    let changed =
        changes.iter().filter(|it| it.state != FileState::Ignored && it.path.starts_with(&path));
    let changed: Vec<_> = changed.map(|change| change.path.clone()).collect();
    if changed.is_empty() {
        return Err(RecordError::NoChanges(typed.to_owned()));
    }
    Ok(changed)
}

/// As git would store it: a link's content is where it leads.
fn content(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    match fs::read_link(path) {
        Ok(target) => Ok(Some(target.into_os_string().into_vec())),
        Err(_) => files::if_present(files::read(path, usize::MAX)),
    }
}
