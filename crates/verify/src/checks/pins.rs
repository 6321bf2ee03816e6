//! The pinned incidents still hold. A signature for a loosening does not excuse one.

use anyhow::Result;
use vetogate_policy::PolicyScope;
use vetogate_sys::POLICY_FILE;

use crate::project::{ProjectUnderTest, sources_in};
use crate::report::CheckResult;

const NEXT: &str = "Bring the rule back, or have a signer accept a policy without the pin. `vetogate policy test` runs this.";

pub fn check(project: &ProjectUnderTest<'_>) -> Result<Vec<CheckResult>> {
    let proposed = sources_in(&project.candidate.repo, &project.candidate.merged, project.root)?;
    // A file that does not parse, and a pin that is taken out, are for the check of the policy.
    let Ok(compiled) = proposed.compile(project.system, None) else { return Ok(Vec::new()) };
    let pins = compiled.policy.pins(PolicyScope::Project).iter();
    let failures = pins.filter_map(|pin| {
        pin.failure(&compiled.policy, &compiled.programs, project.requirements.now)
    });
    Ok(failures.map(|what| CheckResult::fail(&project.path(POLICY_FILE), what, NEXT)).collect())
}
