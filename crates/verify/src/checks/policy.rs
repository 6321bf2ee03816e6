//! The policy was not loosened without a signature.

use anyhow::Result;
use vetogate_authority::{Acceptance, ChainLink, PolicyChain, Sources, changes_between};
use vetogate_policy::PolicyScope;
use vetogate_sys::POLICY_FILE;

use crate::project::{ProjectUnderTest, sources_in};
use crate::report::CheckResult;

const SIGN: &str = "A signer of the base runs `vetogate policy accept --sign`, and commits the version that it writes.";
const FIRST: &str = "The base has no signer. Whoever runs this check can vouch for the first with --trust FINGERPRINT.";
const STRANGER: &str = "Remove it. After a lost key, whoever runs this check can vouch for the new one with --trust FINGERPRINT.";

pub fn check(project: &ProjectUnderTest<'_>) -> Result<Vec<CheckResult>> {
    let ProjectUnderTest { candidate, versions, .. } = project;
    let file = project.path(POLICY_FILE);
    let proposed = sources_in(&candidate.repo, &candidate.merged, project.root)?;
    if candidate.head.is_none() && is_accepted_here(project, &proposed) {
        return Ok(Vec::new());
    }
    let loosened_from =
        |before| changes_between(project.system, before, &proposed).map(|it| it.loosens);
    let mut loosens = match loosened_from(&project.sources) {
        Ok(loosens) => loosens,
        Err(broken) => {
            let path = project.path(&broken.file.to_string_lossy());
            return Ok(vec![CheckResult::fail(&path, broken.problem, "Repair it.")]);
        }
    };
    let is_removed = project.sources.project.is_some() && proposed.project.is_none();
    loosens.extend(is_removed.then(|| "removes the policy file".to_owned()));

    let anchored =
        project.options.trust.as_ref().and_then(|key| PolicyChain::anchored(&versions.found, key));
    let anchored = anchored.filter(|chain| chain.head().is_some_and(|it| !versions.base.has(it)));
    let advanced = anchored.or_else(|| versions.base.advanced(&versions.found));
    let has_signers = !project.requirements.trust.signers.is_empty();

    let strangers = advanced.as_ref().unwrap_or(&versions.base).strangers(&versions.found);
    let is_stranger = |link: &ChainLink| strangers.iter().any(|it| it.digest == link.digest);
    let unsigned = versions.added.iter().filter(|(_, link)| link.as_ref().is_none_or(is_stranger));
    let mut findings = Vec::from_iter(unsigned.map(|(path, _)| {
        let what = "is not a version of the policy that the base's signers signed";
        CheckResult::fail(path, what, if has_signers { STRANGER } else { FIRST })
    }));

    // Only a new version counts: an old one would undo every tightening made since.
    let signed = advanced.as_ref().and_then(PolicyChain::head).map(|head| &head.version);
    let files = signed.map(|version| Sources::default().with(PolicyScope::Project, &version.files));
    let beyond = files.as_ref().map(loosened_from).transpose()?;
    match signed.zip(beyond) {
        _ if loosens.is_empty() => {}
        Some((version, beyond)) if beyond.is_empty() && !is_removed => {
            let what = |it| format!("{it}, signed as version {}", version.number);
            findings.extend(loosens.iter().map(|it| CheckResult::pass(&file, what(it))));
        }
        signed => {
            let beyond = signed.map(|(_, beyond)| beyond).filter(|it| !it.is_empty());
            let next = if has_signers { SIGN } else { FIRST };
            let fail = |it| CheckResult::fail(&file, format!("{it}, without a signature"), next);
            findings.extend(beyond.unwrap_or(loosens).iter().map(fail));
        }
    }
    Ok(findings)
}

/// Whether this machine has accepted the staged policy. A pre-commit hook then lets it through,
/// even as a first enrolment.
fn is_accepted_here(project: &ProjectUnderTest<'_>, proposed: &Sources) -> bool {
    let root =
        project.candidate.repo.top.join(project.root).components().collect::<std::path::PathBuf>();
    let accepted =
        Acceptance::unchanged(project.system, vetogate_authority::AcceptTarget::Project(&root));
    accepted.is_ok_and(|accepted| {
        let is_known = |link: &ChainLink| accepted.base.chain.has(link);
        !accepted.first
            && project.versions.added.iter().all(|(_, link)| link.as_ref().is_some_and(is_known))
            && accepted.sources.files(PolicyScope::Project) == proposed.files(PolicyScope::Project)
    })
}
