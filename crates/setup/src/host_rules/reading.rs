//! Reading a host's rules from its files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use vetogate_hosts::Host;
use vetogate_hosts::rules::{HostRule, MAX_RULES, RulesSource};

pub fn rules_in(host: Host, file: &Path) -> Result<Vec<HostRule>> {
    let rules = (host.rules().read)(&RulesSource::read(file)?).and_then(within_limit);
    rules.with_context(|| format!("cannot read the rules in {}", file.display()))
}

pub fn within_limit(rules: Vec<HostRule>) -> Result<Vec<HostRule>> {
    ensure!(rules.len() <= MAX_RULES, "there are more than {MAX_RULES} rules");
    Ok(rules)
}
