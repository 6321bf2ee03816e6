//! A person's signature on what they changed by hand. It opens nothing for an agent.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vetogate_authority::decisions::{files_section, title};
use vetogate_authority::person;
use vetogate_authority::plans::branch_at;
use vetogate_authority::proposal::SignedEdits;
use vetogate_effects::{Facts, FileState};
use vetogate_gate::DiskFacts;
use vetogate_requests::{Filing, section};
use vetogate_sign::{Kind, Section};
use vetogate_sys::{System, files};
use vetogate_verify::GitRepo;

use super::in_brief;
use super::paths::from_root;
use crate::deciding::sign_here;
use crate::filing;
use crate::key::KeyFlag;
use crate::terminal::Exit;

pub fn sign(typed: &[PathBuf], key: &KeyFlag, reason: Option<&str>) -> Result<Exit> {
    let filing = filing::here()?;
    let root = filing.root()?;
    let facts = DiskFacts::new(&filing.system, None);
    let mut contents = BTreeMap::new();
    for typed in typed {
        for path in files_at(&facts, root, typed)? {
            let name = from_root(root, &path)?;
            contents.insert(
                name,
                content(&path).with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
    }
    let named = |(path, bytes): (&String, &Option<_>)| match bytes {
        Some(_) => path.clone(),
        None => format!("the removal of {path}"),
    };
    let what = in_brief(&Vec::from_iter(contents.iter().map(named)));
    let mut sections = vec![
        section(title::TITLE, format!("By hand: {what}")),
        section(title::BRANCH, branch_at(&filing.system, root)),
        files_section(contents.iter().map(|(path, bytes)| (path.as_str(), bytes.as_deref()))),
    ];
    sections.extend(taken_back(&filing, &contents)?);
    let consequence = format!("signs for {what}, exactly as on the disk now, and opens nothing");
    let shown =
        filing.for_zone(filing.document(Kind::Override, &person(), &consequence, sections))?;
    sign_here(&filing, &shown, key, reason)
}

/// Ends the proposals that the hand edit undoes, so that none can cover its change a second time.
fn taken_back(
    filing: &Filing,
    contents: &BTreeMap<String, Option<Vec<u8>>>,
) -> Result<Option<Section>> {
    let (all, requirements, root) =
        (filing.store()?.read()?, filing.plan_requirements(), filing.root()?);
    let mut lines = Vec::new();
    for (path, content) in contents {
        let earlier = || committed(&filing.system, root, path).unwrap_or_default();
        let undone =
            SignedEdits::of(&all, &requirements, path).taken_back(content.as_deref(), earlier);
        lines.extend(undone.iter().map(|it| format!("{} {}", it.claim().id, it.name)));
    }
    Ok((!lines.is_empty()).then(|| section(title::SUPERSEDES, lines.join("\n"))))
}

/// The file's latest versions in git.
fn committed(system: &System, root: &Path, path: &str) -> Result<Vec<Vec<u8>>> {
    let (repo, folder) = GitRepo::holding(system, root)?;
    let path = format!("{folder}{path}");
    let commits = repo.text(&["log", "--max-count=20", "--format=%H", "--", &path])?;
    let version = |commit| repo.bytes(&["cat-file", "blob", &format!("{commit}:{path}")]).ok();
    Ok(commits.lines().filter_map(version).collect())
}

/// A folder stands for the files in it that have uncommitted changes.
fn files_at(facts: &DiskFacts<'_>, root: &Path, typed: &Path) -> Result<Vec<PathBuf>> {
    let path = root.join(from_root(root, typed)?);
    if !path.is_dir() || path.is_symlink() {
        return Ok(vec![path]);
    }
    let changes =
        facts.repository(&path).and_then(|it| facts.changes(&it.root)).unwrap_or_default();
    let changed =
        changes.iter().filter(|it| it.state != FileState::Ignored && it.path.starts_with(&path));
    let changed: Vec<_> = changed.map(|change| change.path.clone()).collect();
    ensure!(!changed.is_empty(), "git sees no change in {}: name the files", typed.display());
    Ok(changed)
}

/// As git would store it: a link's content is where it leads.
fn content(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    match fs::read_link(path) {
        Ok(target) => Ok(Some(target.into_os_string().into_vec())),
        Err(_) => files::if_present(files::read(path, usize::MAX)),
    }
}
