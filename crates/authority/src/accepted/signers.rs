//! The keys and the quorum with which a policy's signatures are verified.

use std::collections::BTreeSet;

use vetogate_policy::Policy;
use vetogate_sign::{Kind, Quorum, Signer, Trust};

/// A signer whose key cannot be read is left out, and so signs nothing.
pub fn trust<'a>(
    project: &str,
    listed: impl IntoIterator<Item = &'a vetogate_policy::Signer>,
) -> Trust {
    let signer = |listed: &vetogate_policy::Signer| {
        Some(Signer {
            name: listed.name.clone(),
            key: listed.key.parse().ok()?,
            kinds: (!listed.kinds.is_empty()).then(|| listed.kinds.clone()),
        })
    };
    Trust { project: project.to_owned(), signers: listed.into_iter().filter_map(signer).collect() }
}

pub fn signs_policy(signer: &Signer) -> bool {
    signer.may_sign(Kind::Policy)
}

/// A rule that takes two signers would mean little if one could remove it. So a change takes as
/// many as any rule does, as far as there are that many.
pub fn policy_quorum(policy: &Policy, trust: &Trust) -> Quorum {
    let able = trust.signers.iter().filter(|signer| signs_policy(signer));
    let people = able.map(|signer| &signer.name).collect::<BTreeSet<_>>().len();
    let count = policy.most_signatures().min(people.try_into().unwrap_or(u8::MAX));
    Quorum { signatures: count.max(1), independent: false }
}
