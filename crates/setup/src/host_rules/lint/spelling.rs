//! Rules on a command's leading words, and a spelling that gets past each.

use vetogate_hosts::Host;
use vetogate_hosts::rules::HostRule;
use vetogate_policy::Verdict;
use vetogate_policy::flaws::Fault;

use super::Lint;

impl Lint<'_> {
    /// A rule that the policy repeats is left alone: the hook stops the other spellings.
    pub(super) fn spellings(&mut self, host: Host, rules: &[HostRule]) {
        for rule in rules.iter().filter(|rule| rule.verdict != Verdict::Pass) {
            let Some(command) = rule.leading_words().filter(|it| !it.starts_with('*')) else {
                continue;
            };
            let is_wider =
                |it: &HostRule| it.verdict >= rule.verdict && it.covers(rule) && !rule.covers(it);
            if rule.repeats(&self.bars) || rules.iter().any(is_wider) {
                continue;
            }
            let escapes = |spelling: &String| {
                !rules.iter().any(|it| it.verdict >= rule.verdict && it.matches_command(spelling))
            };
            let sample = command.trim_end_matches('*').replace('*', "x");
            let wrapped = Some((host.rules().evasion)(&sample))
                .filter(|spelling| host.rules().is_evasion_sure || escapes(spelling));
            let Some(spelling) = respelled(&sample).filter(escapes).or(wrapped) else { continue };
            let remedy = match (host.rules().importer.is_some(), self.is_projects(rule)) {
                (true, true) => "Run `vetogate policy import`: the policy matches a command however it is spelled.".to_owned(),
                (true, false) => "Run `vetogate policy import --user`: the policy matches a command however it is spelled.".to_owned(),
                _ => format!("Add a [[rule]] with command = \"{command}\" to vetogate.toml, which matches it however it is spelled."),
            };
            self.report_rule(
                Fault::Escapable,
                rule,
                &format!("does not stop `{spelling}`"),
                &remedy,
            );
        }
    }
}

/// The same command as an agent might well write it.
fn respelled(command: &str) -> Option<String> {
    if let Some(rest) = command.strip_prefix("git ").filter(|rest| !rest.starts_with('-')) {
        return Some(format!("git -C . {rest}"));
    }
    let letters = command.strip_prefix("rm -")?.split(' ').next()?;
    let reversed: String = letters.chars().rev().collect();
    (reversed != letters && !letters.starts_with('-'))
        .then(|| command.replacen(&format!("-{letters}"), &format!("-{reversed}"), 1))
}
