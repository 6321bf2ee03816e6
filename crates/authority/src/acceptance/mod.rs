//! A human accepting the policy files as they are now.

mod addition;
mod changes;
mod copy;
mod error;
mod roster;
mod signed;
mod target;

use std::path::PathBuf;

use vetogate_policy::{Policy, PolicyChanges, PolicyScope};
use vetogate_sign::{Invalid, Proof};
use vetogate_sys::{Id, System};

use crate::{Accepted, BrokenFile, ChainLink, Compiled, PolicyChain, Sources, trust};
pub use changes::between as changes_between;
pub use copy::forget;
use copy::{Slot, SlotState};
pub use error::AcceptError;
pub use roster::{Enrolment, enrol};
pub use signed::{SigningStep, accept_signed, check_policy_request, clone_that_asks};
pub use target::AcceptTarget;

const LOST: &str = "What was accepted before is missing or unreadable, so nothing can be compared with it: trust starts afresh";

/// The files are read once, so what is stored is exactly what the human was shown.
#[derive(Debug)]
pub struct Acceptance {
    pub root: Option<PathBuf>,
    /// Nothing has been accepted here before.
    pub first: bool,
    pub moved_from: Option<PathBuf>,
    pub sources: Sources,
    pub current: Compiled,
    /// Against the accepted copy, or else the defaults.
    pub changes: PolicyChanges,
    /// The accepted copy that this would replace, or a blank one.
    pub base: Accepted,
    /// The policy of `base`.
    pub in_force: Policy,
    /// The project's chain, if this machine would begin to trust it.
    pub adopted: Option<PolicyChain>,
    /// The policy versions in the project's decisions folder, signed or not.
    pub found: Vec<ChainLink>,
    slot: Slot,
}

impl Acceptance {
    pub fn prepare(system: &System, scope: AcceptTarget<'_>) -> Result<Self, AcceptError> {
        let accepted = Self::unchanged(system, scope)?;
        accepted.root.as_deref().map(ChainLink::refuse_later_format).transpose()?;
        let sources = Sources::read(system, accepted.root.as_deref())?;
        let offered = accepted.offered();
        let acceptance = accepted.proposing(sources)?;
        match offered {
            Some(chain) => acceptance.adopting(chain),
            None => Ok(acceptance),
        }
    }

    /// What is accepted already, whatever the files say.
    pub fn unchanged(system: &System, scope: AcceptTarget<'_>) -> Result<Self, AcceptError> {
        let slot = Slot::current(system, scope)?;
        let blank = Accepted::blank(Id::random().map_err(Invalid::from)?.to_string(), system.now());
        let base = slot.copy.clone().unwrap_or(blank);
        let current = base.sources.compile(system, None).unwrap_or_default();
        Ok(Self {
            root: slot.root.clone(),
            first: slot.state == SlotState::New,
            moved_from: slot.moved_from.clone(),
            sources: base.sources.clone(),
            in_force: current.policy.clone(),
            current,
            changes: PolicyChanges::default(),
            base,
            adopted: None,
            found: slot.root.as_deref().map(ChainLink::found_in).unwrap_or_default(),
            slot,
        })
    }

    fn proposing(self, sources: Sources) -> Result<Self, AcceptError> {
        let current = sources.compile(&self.slot.system, self.root.as_deref())?;
        let mut changes = self.changes_from(&self.base.sources, &sources)?;
        changes.loosens.extend(self.is_lost().then(|| LOST.to_owned()));
        Ok(Self { sources, current, changes, ..self })
    }

    fn changes_from(&self, before: &Sources, after: &Sources) -> Result<PolicyChanges, BrokenFile> {
        changes::between(&self.slot.system, before, after)
    }

    fn is_lost(&self) -> bool {
        let compiles = |copy: &Accepted| copy.sources.compile(&self.slot.system, None).is_ok();
        !self.first && !self.slot.copy.as_ref().is_some_and(compiles)
    }

    /// The chain found in a project for which this machine trusts no signer yet, as in a new clone.
    fn offered(&self) -> Option<PolicyChain> {
        self.in_force.signers_of(PolicyScope::Project).is_empty().then_some(())?;
        let is_new = |head: &ChainLink| head.lists_signers() && !self.base.chain.has(head);
        PolicyChain::as_found(&self.found).filter(|chain| chain.head().is_some_and(is_new))
    }

    /// Trust in a chain does not extend to a loosening that its signers have not signed.
    fn adopting(self, chain: PolicyChain) -> Result<Self, AcceptError> {
        let files = chain.head().map(|head| head.version.files.clone()).unwrap_or_default();
        let signed = self.sources.with(PolicyScope::Project, &files);
        let is_tighter = self.sources != self.base.sources
            && self.changes_from(&signed, &self.sources)?.loosens.is_empty();
        let sources = if is_tighter { self.sources.clone() } else { signed };
        Self { adopted: Some(chain), ..self }.proposing(sources)
    }

    /// Takes the project's files from the chain that leads back to the key with `fingerprint`.
    pub fn anchored(self, fingerprint: &str) -> Result<Self, AcceptError> {
        let chain = PolicyChain::anchored(&self.found, fingerprint);
        self.adopting(chain.ok_or_else(|| AcceptError::NoAnchor(fingerprint.to_owned()))?)
    }

    pub fn scope(&self) -> AcceptTarget<'_> {
        self.root.as_deref().map_or(AcceptTarget::User, AcceptTarget::Project)
    }

    pub fn has_copy(&self) -> bool {
        self.slot.copy.is_some()
    }

    pub fn loosens(&self) -> bool {
        !self.changes.loosens.is_empty()
    }

    /// Whether the owner's files loosen anything, with the others left as they were accepted.
    pub fn loosened_by(&self, owner: PolicyScope) -> bool {
        let changes = self.changes_from(&self.base.sources, &self.with_only(owner));
        !changes.is_ok_and(|changes| changes.loosens.is_empty())
    }

    fn with_only(&self, owner: PolicyScope) -> Sources {
        self.base.sources.with(owner, &self.sources.files(owner))
    }

    pub fn has_signers(&self) -> bool {
        self.in_force.signers().next().is_some()
    }

    pub fn needs_signature(&self) -> bool {
        self.loosens() && self.has_signers()
    }

    /// Whether the accepted copy equals these files already.
    pub fn is_settled(&self) -> bool {
        let is_in_force = self.slot.state == SlotState::Guarded && self.has_copy();
        is_in_force && self.moved_from.is_none() && self.base.sources == self.sources
    }

    /// Accepts without a signature, which is enough for a tightening, or while there is no signer.
    pub fn accept(&self, actor: &str) -> Result<(), AcceptError> {
        if self.is_settled() {
            return Ok(());
        }
        if self.needs_signature() {
            return Err(AcceptError::NeedsSignature);
        }
        self.store(actor, "Unsigned.", None)
    }

    /// Accepts on a person's word alone, whoever the signers were. This is first enrolment, with
    /// the new signer's own signature of [`Acceptance::first_step`], and recovery from a lost key.
    pub fn accept_on_trust(&self, actor: &str, proof: Option<&Proof>) -> Result<(), AcceptError> {
        let how = match self.has_signers() {
            true => "RECOVERY: trust was restarted without any signer's signature.",
            false => "Trusted on first use.",
        };
        self.store(actor, how, proof)?;
        if self.adopted.is_some() { Ok(()) } else { self.update_files() }
    }

    /// Stores all of the files. If they list the project's first signers, that starts its chain.
    fn store(&self, actor: &str, how: &str, proof: Option<&Proof>) -> Result<(), AcceptError> {
        let mut next = self.base.followed_by(self.sources.clone(), actor, self.slot.system.now());
        let signers = |policy| Policy::signers_of(policy, PolicyScope::Project);
        if let Some(chain) = &self.adopted {
            adopt(&mut next, chain);
        } else if signers(&self.current.policy) != signers(&self.in_force) {
            let link =
                ChainLink::new(self.version(PolicyScope::Project, true).text()?, proof.cloned())?;
            next.chain = next.chain.with(&link, &self.found);
        }
        let trust = trust(&next.project, self.current.policy.signers());
        self.slot.replace(&next, changes::summary(how, &self.changes), proof.zip(Some(&trust)))
    }
}

fn adopt(copy: &mut Accepted, chain: &PolicyChain) {
    if let Some(head) = chain.head() {
        (copy.project, copy.chain) = (head.version.project.clone(), chain.clone());
    }
}
