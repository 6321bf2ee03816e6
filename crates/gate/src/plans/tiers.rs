//! Plans that count without a signature, where the policy says that less will do.

use vetogate_authority::Caching;
use vetogate_authority::decisions::{PlanRequirements, RecordStore, Records};
use vetogate_policy::Policy;
use vetogate_policy::sections::decisions::Tier;

/// What opens the path, or else a sentence on the plan that comes nearest.
pub(super) fn opening(
    store: &RecordStore<'_>,
    policy: &Policy,
    all: &Records,
    requirements: &PlanRequirements,
    branch: &str,
    path: &str,
    caching: Caching,
) -> Result<String, Option<String>> {
    let repository = store.is_outside.then(|| store.project_name());
    let mut lack = None;
    for draft in all.sheets_for(repository.as_deref(), branch, path, requirements) {
        let (name, tier) = (&draft.name, policy.decisions().tier);
        match is_proven(store, policy, name, caching) {
            Ok(()) => return Ok(format!("The plan {name} opens it, at the tier `{tier}`.")),
            Err(why) => lack = Some(format!("The plan {name} {why}.")),
        }
    }
    Err(lack)
}

/// Whether the draft of this name meets the policy's tier. Else what it lacks, as the rest of a
/// sentence that starts with its name.
pub fn is_proven(
    store: &RecordStore<'_>,
    policy: &Policy,
    name: &str,
    caching: Caching,
) -> Result<(), String> {
    let settings = policy.decisions();
    match settings.tier {
        Tier::File => Ok(()),
        Tier::Commit => {
            let committers = store.committers(name).ok_or("waits for a person to commit it")?;
            match committers.iter().find(|it| settings.agent_emails.contains(&it.as_str())) {
                Some(agent) => Err(format!("was committed by {agent}, which is an agent")),
                None => Ok(()),
            }
        }
        Tier::Github => crate::github::approval(store, policy, name, caching)
            .map_err(|why| format!("waits for the approval of its pull request: {why}")),
        Tier::Signed => Err("waits for a signature".to_owned()),
    }
}
