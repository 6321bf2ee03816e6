//! Rules that never decide, because another one always does.

use vetogate_hosts::rules::HostRule;
use vetogate_policy::Verdict;
use vetogate_policy::flaws::Fault;

use super::Lint;

impl Lint<'_> {
    pub(super) fn overlaps(&mut self, rules: &[HostRule]) {
        // A `!` pattern takes paths out of the rules before it, which then cover less than they
        // say.
        let is_negation =
            |rule: &&HostRule| rule.pattern.as_deref().is_some_and(|it| it.starts_with('!'));
        let negated: Vec<_> = rules.iter().filter(is_negation).map(|rule| &rule.tool).collect();
        for (index, rule) in rules.iter().enumerate() {
            if rule.repeats(&self.bars) || negated.contains(&&rule.tool) {
                continue;
            }
            let wide = rules.iter().enumerate().find(|(other, wide)| {
                wide.covers(rule) && self.overrules(wide, rule, *other < index)
            });
            match wide {
                Some((_, wide)) => self.report_overlap(rule, wide),
                None => self.beaten_by_policy(rule),
            }
        }
    }

    fn overrules(&self, wide: &HostRule, rule: &HostRule, is_earlier: bool) -> bool {
        if wide.verdict != rule.verdict {
            // A user's rule that this project overrules still applies in other projects.
            return wide.rank > rule.rank && (self.is_projects(rule) || !self.is_projects(wide));
        }
        // A rule repeated in another file is not reported: that file may be shared with others.
        wide.file == rule.file && wide.rank >= rule.rank && (is_earlier || !rule.covers(wide))
    }

    fn report_overlap(&mut self, rule: &HostRule, wide: &HostRule) {
        let other = format!("the {} rule `{}` ({})", wide.kind(), wide.text, self.place_of(wide));
        let (fault, says) = match rule.verdict {
            verdict if verdict == wide.verdict => {
                (Fault::Shadowed, format!("adds nothing to {other}"))
            }
            Verdict::Pass => (Fault::BeatenAllow, format!("never applies: {other} beats it")),
            _ => (Fault::Shadowed, format!("never applies: {other} beats it")),
        };
        self.report_rule(
            fault,
            rule,
            &says,
            "Remove it, or narrow the other rule. Being more exact gives a rule no precedence.",
        );
    }

    fn beaten_by_policy(&mut self, rule: &HostRule) {
        let is_allow = rule.verdict == Verdict::Pass && self.is_projects(rule);
        // A dry run passes the hook, and so does a call for help.
        let is_inert =
            rule.command().is_some_and(|it| it.contains("--dry-run") || it.contains("--help"));
        let bar = self
            .bars
            .iter()
            .find(|bar| is_allow && !is_inert && !bar.excepted && rule.is_within(bar));
        if let Some(says) = bar
            .map(|bar| format!("never applies: Vetogate's rule `{}` stops these calls", bar.rule))
        {
            self.report_rule(
                Fault::BeatenAllow,
                rule,
                &says,
                "Remove it, or make an exception in vetogate.toml.",
            );
        }
    }
}
