//! One project of the repository: its changes, and the policy and signers that judge them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use vetogate_authority::decisions::PlanRequirements;
use vetogate_authority::{Files, Sources};
use vetogate_policy::{Policy, PolicyScope};
use vetogate_sys::{POLICY_FILE, System};
use vetogate_text::plain;

use crate::candidate::MergeCandidate;
use crate::decisions::CommittedDecisions;
use crate::git::GitRepo;
use crate::tree::{GitTree, TreeChange};
use crate::versions::Versions;

/// Options from whoever runs the check. None may come from the branch under test.
pub struct VerifyOptions {
    pub decisions: Option<PathBuf>,
    pub pull_request: Option<u64>,
    /// The fingerprint of a key that may sign a first enrolment or a recovery.
    pub trust: Option<String>,
}

pub struct ProjectUnderTest<'a> {
    pub system: &'a System,
    pub candidate: &'a MergeCandidate,
    pub options: &'a VerifyOptions,
    /// From the top of the repository: empty, or ending in a slash.
    pub root: &'a str,
    /// What the branch changes, by paths from the root.
    pub changes: Vec<TreeChange<'a>>,
    /// The base's policy files, and what they compile to. No user's own policy has a say.
    pub sources: Sources,
    pub policy: Policy,
    pub decisions: CommittedDecisions,
    pub versions: Versions,
    /// The signers, quorum and time that a record must satisfy.
    pub requirements: PlanRequirements,
}

impl<'a> ProjectUnderTest<'a> {
    pub fn open(
        system: &'a System,
        candidate: &'a MergeCandidate,
        root: &'a str,
        options: &'a VerifyOptions,
    ) -> Result<Self> {
        let sources = sources_in(&candidate.repo, &candidate.base, root)?;
        let compiled = sources.compile(system, Some(root.as_ref()));
        let policy = compiled.context("the base's policy does not parse")?.policy;
        let given = options.decisions.as_deref();
        let decisions =
            CommittedDecisions::open(system, candidate, root, policy.decisions().path, given)?;
        let versions = Versions::read(system, candidate, root, &decisions, &sources, &policy)?;

        let signed = versions.base.head().map(|head| &head.version);
        let name = signed.map_or("", |version| &version.project);
        let mut requirements = PlanRequirements::of(&policy, name, system.now());
        // A signer counts only if the file lists them and a signed version does too.
        let signed = signed.and_then(|version| version.policy()).unwrap_or_default();
        let enrolled = vetogate_authority::trust(name, signed.signers()).signers;
        requirements.trust.signers.retain(|signer| enrolled.contains(signer));

        let mut changes = candidate.base.changes(&candidate.merged, root);
        if let Some(incoming) = &candidate.incoming {
            changes.retain(|it| incoming.0.get(&format!("{root}{}", it.path)) != it.after);
        }
        Ok(Self {
            system,
            candidate,
            options,
            root,
            changes,
            sources,
            policy,
            decisions,
            versions,
            requirements,
        })
    }

    /// A path of the project, from the top of the repository.
    pub fn path(&self, inside: &str) -> String {
        format!("{}{inside}", self.root)
    }
}

/// The policy and program files that a tree holds for the project at `root`.
pub fn sources_in(repo: &GitRepo, tree: &GitTree, root: &str) -> Result<Sources> {
    let programs = tree
        .below(&format!("{root}.vetogate/"))
        .filter(|(path, _)| {
            let name = path.strip_prefix("programs/").unwrap_or_default();
            name.ends_with(".toml") && !name.starts_with('.') && !name.contains('/')
        })
        .collect::<Vec<_>>();
    let policy = tree.0.get(&format!("{root}{POLICY_FILE}")).map(|entry| (POLICY_FILE, entry));
    let text = |(name, bytes): (&str, Vec<u8>)| {
        let text =
            String::from_utf8(bytes).with_context(|| format!("{name} is not saved as UTF-8"));
        Ok((name.to_owned(), plain(text?)))
    };
    let texts = repo.contents(programs.into_iter().chain(policy))?.into_iter().map(text);
    Ok(Sources::default().with(PolicyScope::Project, &texts.collect::<Result<Files>>()?))
}
