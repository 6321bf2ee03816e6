//! Turns the modes of `[tools]` into ordinary rules.

use std::collections::BTreeMap;

use vetogate_effects::word::fits;

use super::form::{Every, Mode};
use crate::policy::Demand;
use crate::syntax::error::Mistake;
use crate::syntax::patterns;
use crate::syntax::values::SpannedText;
use crate::table::{RuleField, Table};
use crate::{Quorum, Verdict};

pub(crate) const TOOL_RULE_PREFIX: &str = "tools.";

pub(super) fn compile(
    tools: &BTreeMap<SpannedText, Mode>,
    rules: &mut Table<Demand>,
) -> Result<(), Mistake> {
    for (name, mode) in tools {
        let tool = patterns::one(RuleField::Tool, name)?;
        // The entry that names a tool more exactly decides for it.
        let others = tools.iter().filter(|(_, mode)| !matches!(mode, Mode::Every(Every::All)));
        let narrower: Vec<_> = others
            .map(|(other, _)| other.get_ref().trim().to_owned())
            .filter(|other| fits(&tool, other) && !fits(other, &tool))
            .collect();
        let mut ask = |suffix: &str, why: &str, commands: &[(RuleField, Vec<String>)]| {
            let fields = [
                (RuleField::Id, vec![format!("{TOOL_RULE_PREFIX}{tool}{suffix}")]),
                (RuleField::Why, vec![why.to_owned()]),
                (RuleField::Tool, vec![tool.clone()]),
                (RuleField::OtherTool, narrower.clone()),
            ];
            let demand = Demand { verdict: Verdict::Ask, quorum: Quorum::ONE };
            rules.push(demand, &[&fields, commands].concat());
        };
        match mode {
            Mode::Every(Every::None) => {}
            Mode::Every(Every::All) => {
                ask("", "The policy asks about every call of this tool.", &[])
            }
            Mode::Lists(lists) => {
                let safe = patterns::list(RuleField::SafeCommand, lists.safe.as_ref())?;
                let dangerous = patterns::list(RuleField::Command, lists.dangerous.as_ref())?;
                if !dangerous.is_empty() {
                    let why = "The policy lists this command as dangerous.";
                    ask(".dangerous", why, &[(RuleField::Command, dangerous)]);
                }
                let unlisted =
                    [(RuleField::Command, vec!["*".to_owned()]), (RuleField::SafeCommand, safe)];
                ask(".unlisted", "The policy does not list this command as safe.", &unlisted);
            }
        }
    }
    Ok(())
}
