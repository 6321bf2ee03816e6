//! Accepting a change by signature.
//!
//! The project's files and the user's are signed apart, so that the chain holds nothing private.

use vetogate_policy::{PolicyChanges, PolicyScope};
use vetogate_sign::{Content, Proof, RequestBody, Trust};
use vetogate_sys::System;

use super::{AcceptError, AcceptTarget, Acceptance, adopt, changes};
use crate::{ChainLink, PolicyVersion, ProjectPolicy, Sources, policy_quorum, signs_policy, trust};

/// A change to be signed, and those who may sign it.
#[derive(Debug)]
pub struct SigningStep {
    pub shown: RequestBody,
    pub trust: Trust,
}

impl Acceptance {
    /// The versions that the next has to follow. More than one is a fork.
    pub fn tips(&self) -> Vec<ChainLink> {
        self.base.chain.tips(&self.found)
    }

    /// What a signer has to sign next. Changes to both sets of files take two steps.
    pub fn next_step(&self, actor: &str) -> Result<SigningStep, AcceptError> {
        let is_users = self.root.is_none()
            || (self.loosened_by(PolicyScope::User) && !self.loosened_by(PolicyScope::Project));
        self.step(if is_users { PolicyScope::User } else { PolicyScope::Project }, actor)
    }

    /// The first version of a chain, for one of the signers that it lists to sign.
    pub fn first_step(&self, owner: PolicyScope, actor: &str) -> Result<SigningStep, AcceptError> {
        self.check_signers()?;
        let version = self.version(owner, true);
        let trust = trust(&version.project, self.current.policy.signers());
        Ok(SigningStep { shown: describe(&version, self.changes.clone(), actor)?, trust })
    }

    fn step(&self, owner: PolicyScope, actor: &str) -> Result<SigningStep, AcceptError> {
        self.check_signers()?;
        let proposed = self.with_only(owner);
        let mut changes = self.changes_from(&self.base.sources, &proposed)?;
        let mut trust = self.authority(owner);
        let mut quorum = policy_quorum(&self.in_force, &trust);
        let tips = if owner == PolicyScope::Project { self.tips() } else { Vec::new() };
        for tip in tips.iter().filter(|tip| !self.base.chain.has(tip)) {
            // Machines that followed the other side of the fork must accept this version too.
            let theirs = proposed.with(owner, &tip.version.files);
            let undone = self.changes_from(&theirs, &proposed)?.loosens.into_iter();
            let name = tip.path();
            changes.loosens.extend(undone.map(|it| format!("{it}, against {}", name.display())));
            let policy = tip.version.policy().unwrap_or_default();
            let theirs = crate::trust(&trust.project, policy.signers());
            trust.signers.retain(|ours| {
                theirs.signers.iter().any(|it| it.key == ours.key && signs_policy(it))
            });
            quorum = quorum.and(policy_quorum(&policy, &theirs));
        }
        let shown = describe(&self.version(owner, false), changes, actor)?;
        Ok(SigningStep { shown: RequestBody { quorum, ..shown }, trust })
    }

    /// Who signs changes to the owner's files: their own signers, or else those of the other files.
    fn authority(&self, owner: PolicyScope) -> Trust {
        let mut trust = match self.in_force.signers_of(owner) {
            [] => trust(&self.base.project, self.in_force.signers()),
            own => trust(&self.base.project, own),
        };
        trust.signers.retain(signs_policy);
        trust
    }

    pub(super) fn version(&self, owner: PolicyScope, on_trust: bool) -> PolicyVersion {
        let tips = if owner == PolicyScope::Project { self.tips() } else { Vec::new() };
        let last = tips.iter().map(|tip| tip.version.number).max();
        PolicyVersion {
            project: self.base.project.clone(),
            owner,
            number: last.unwrap_or(0).saturating_add(1),
            follows: match owner {
                PolicyScope::Project => tips.iter().map(|tip| tip.digest).collect(),
                PolicyScope::User => self.base.user_version.into_iter().collect(),
            },
            restarts_trust: on_trust && last.is_some(),
            files: self.sources.files(owner),
        }
    }

    fn has_accepted(&self, link: &ChainLink) -> bool {
        self.base.chain.has(link) || self.base.user_version == Some(link.digest)
    }

    /// The change that a request is about, worked out afresh: whoever filed it may have lied.
    fn requested(
        self,
        shown: &RequestBody,
        link: &ChainLink,
    ) -> Result<(Self, SigningStep), AcceptError> {
        let sources = self.base.sources.with(link.version.owner, &link.version.files);
        let acceptance = self.proposing(sources)?;
        let step = acceptance.step(link.version.owner, &shown.actor)?;
        if step.shown != *shown {
            return Err(AcceptError::Misdescribed);
        }
        Ok((acceptance, step))
    }
}

fn version_in(shown: &RequestBody) -> Result<ChainLink, AcceptError> {
    match &shown.content {
        Content::Policy { text, .. } => Ok(ChainLink::new(text.clone(), None)?),
        _ => Err(AcceptError::Misdescribed),
    }
}

fn describe(
    version: &PolicyVersion,
    changes: PolicyChanges,
    actor: &str,
) -> Result<RequestBody, AcceptError> {
    let subject = match version.owner {
        PolicyScope::Project => "the project's policy",
        PolicyScope::User => "the user's policy",
    };
    let PolicyChanges { loosens, tightens } = changes;
    let consequence = match loosens.as_slice() {
        [] => format!("signs {subject}, and loosens nothing"),
        [only] => format!("loosens {subject}: {only}"),
        several => format!("loosens {subject} in {} ways", several.len()),
    };
    let previous = version.follows.first().copied();
    let content = Content::Policy { text: version.text()?, previous, loosens, tightens };
    Ok(RequestBody::new(&version.project, actor, &consequence, content))
}

/// Finds the clone that filed a policy request. The request names none, as it is valid in all.
pub fn clone_that_asks(system: &System, shown: &RequestBody) -> Result<ProjectPolicy, AcceptError> {
    let link = version_in(shown)?;
    let likeness = |clone: &ProjectPolicy| {
        let accepted = Acceptance::unchanged(system, AcceptTarget::of(clone)).ok()?;
        let holds_the_files = Sources::read(system, clone.root.as_deref())
            .is_ok_and(|files| files.files(link.version.owner) == link.version.files);
        let has_accepted = accepted.has_accepted(&link);
        let fits = has_accepted || accepted.requested(shown, &link).is_ok();
        Some((fits, holds_the_files, has_accepted))
    };
    let clones = ProjectPolicy::clones(system, &shown.project)?;
    clones.into_iter().rev().max_by_key(likeness).ok_or(AcceptError::NotAccepted)
}

/// Fails unless a policy request describes the change that it would really make.
pub fn check_policy_request(
    system: &System,
    scope: AcceptTarget<'_>,
    shown: &RequestBody,
) -> Result<(), AcceptError> {
    Acceptance::unchanged(system, scope)?.requested(shown, &version_in(shown)?).map(drop)
}

/// Puts the version in `shown` in force, if `proof` is its approval by the present signers.
/// Doing it again changes nothing.
pub fn accept_signed(
    system: &System,
    scope: AcceptTarget<'_>,
    shown: &RequestBody,
    proof: &Proof,
) -> Result<(), AcceptError> {
    let (accepted, link) =
        (Acceptance::unchanged(system, scope)?, version_in(shown)?.signed(proof.clone()));
    if accepted.has_accepted(&link) {
        return Ok(());
    }
    let (acceptance, step) = accepted.requested(shown, &link)?;
    let verified = step.trust.verify(proof, &step.shown.quorum)?;
    if !link.is_accepted_by(&verified) {
        return Err(AcceptError::Misdescribed);
    }
    let mut next =
        acceptance.base.followed_by(acceptance.sources.clone(), &verified.names(), system.now());
    match (link.version.owner, acceptance.offered()) {
        (PolicyScope::User, _) => next.user_version = Some(link.digest),
        // The user's own signer has agreed to trust the project's.
        (PolicyScope::Project, Some(chain)) if acceptance.has_signers_of(&chain) => {
            adopt(&mut next, &chain)
        }
        (PolicyScope::Project, _) => next.chain = next.chain.with(&link, &acceptance.found),
    }
    acceptance.slot.replace(
        &next,
        changes::summary("Signed.", &acceptance.changes),
        Some((proof, &step.trust)),
    )?;
    acceptance.write_addition()?;
    acceptance.update_files()
}
