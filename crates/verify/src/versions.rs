//! The signed versions of a project's policy: those in the base, and those that the branch adds.

use std::collections::BTreeSet;

use anyhow::Result;
use vetogate_authority::{
    CHAIN_FOLDER, ChainLink, PROJECT_FILE, PolicyChain, Sources, chain_folders, changes_between,
};
use vetogate_policy::{Policy, PolicyScope};
use vetogate_sys::System;

use crate::candidate::MergeCandidate;
use crate::decisions::CommittedDecisions;
use crate::git::GitRepo;
use crate::tree::{TreeEntry, folder_at};

pub struct Versions {
    pub base: PolicyChain,
    /// All of them, signed or not, oldest first.
    pub found: Vec<ChainLink>,
    /// The files that the branch adds among them, by their paths from the top.
    pub added: Vec<(String, Option<ChainLink>)>,
    /// Where they are in the repository under test, and the file that says which are the project's.
    folders: BTreeSet<String>,
    project_file: String,
}

impl Versions {
    pub fn read(
        system: &System,
        candidate: &MergeCandidate,
        root: &str,
        decisions: &CommittedDecisions,
        sources: &Sources,
        policy: &Policy,
    ) -> Result<Self> {
        let MergeCandidate { repo, base, merged, .. } = candidate;
        let project_file = format!("{root}{PROJECT_FILE}");
        let id = base.0.get(&project_file).or(merged.0.get(&project_file));
        let id = repo.contents(id.map(|entry| ((), entry)))?.remove(&()).unwrap_or_default();
        let named = chain_folders(sources.project.as_deref(), str::from_utf8(&id).ok());
        let in_decisions =
            named.last().and_then(|it| it.strip_prefix(policy.decisions().path).ok());
        let in_decisions =
            in_decisions.map(|rest| format!("{}{}/", decisions.folder, rest.display()));

        let in_project = in_decisions.clone().filter(|_| decisions.own.is_none());
        let folders: BTreeSet<_> =
            folder_at(root, CHAIN_FOLDER).into_iter().chain(in_project).collect();
        let all = folders.iter().flat_map(|folder| base.below(folder).map(move |it| (folder, it)));
        let mut trusted =
            links(repo, all.map(|(folder, (name, it))| (format!("{folder}{name}"), it)))?;
        let new = folders.iter().flat_map(|folder| {
            let new = base.changes(merged, folder).into_iter().filter(|it| it.before.is_none());
            new.filter_map(move |it| Some((format!("{folder}{}", it.path), it.after?)))
        });
        let added = links(repo, new)?;

        let mut apart = Vec::new();
        if let Some((own, folder)) = decisions.own.as_ref().zip(in_decisions) {
            apart = links(
                &own.repo,
                own.present.below(&folder).map(|(name, it)| (name.to_owned(), it)),
            )?;
        }
        let found = in_order([&trusted, &added, &apart].into_iter().flatten());
        let mut base = PolicyChain::as_found(&in_order(&trusted));
        if !apart.is_empty() {
            trusted.append(&mut apart);
            base = reached(system, &in_order(&trusted), sources, policy).or(base);
        }
        Ok(Self { base: base.unwrap_or_default(), found, added, folders, project_file })
    }

    /// Whether this path may never change once it is committed.
    pub fn is_kept_in(&self, path: &str) -> bool {
        path == self.project_file
            || (path.ends_with(".json") && self.folders.iter().any(|it| path.starts_with(it)))
    }
}

type VersionFile = (String, Option<ChainLink>);

fn links<'a>(
    repo: &GitRepo,
    files: impl Iterator<Item = (String, &'a TreeEntry)>,
) -> Result<Vec<VersionFile>> {
    let contents = repo.contents(files.filter(|(name, _)| name.ends_with(".json")))?;
    Ok(contents.into_iter().map(|(name, bytes)| (name, ChainLink::read([bytes]).pop())).collect())
}

fn in_order<'a>(files: impl IntoIterator<Item = &'a VersionFile>) -> Vec<ChainLink> {
    let mut links: Vec<_> = files.into_iter().filter_map(|(_, link)| link.clone()).collect();
    links.sort_by_key(|link| (link.version.number, *link.digest.as_bytes()));
    links
}

/// A separate repository has a new version before the branch that brings its files is merged. So
/// its chain counts only if the base's signers signed it, and only up to the base's own version.
fn reached(
    system: &System,
    found: &[ChainLink],
    base: &Sources,
    policy: &Policy,
) -> Option<PolicyChain> {
    let signers = vetogate_authority::trust("", policy.signers()).signers;
    let chains =
        signers.iter().filter_map(|it| PolicyChain::anchored(found, &it.key.fingerprint()));
    let whole = chains.max_by_key(|chain| chain.head().map(|head| head.version.number))?;
    let links = whole.links();
    let holds_base = |link: &ChainLink| {
        let signed = Sources::default().with(PolicyScope::Project, &link.version.files);
        changes_between(system, &signed, base).is_ok_and(|it| it.loosens.is_empty())
    };
    let files = base.files(PolicyScope::Project);
    let same = links.iter().rposition(|link| link.version.files == files);
    let last = same.or_else(|| links.iter().position(holds_base))?;
    PolicyChain::as_found(links.get(..=last)?)
}
