//! `fanout`: how many subagents may be started.

use serde::Deserialize;
use vetogate_effects::word::fits;

use crate::built_in::rules;
use crate::listing::quoted;
use crate::policy::Layer;
pub use crate::policy::sections::fanout::Section;
use crate::syntax::error::Mistake;
use crate::syntax::patterns::list;
use crate::syntax::values::Patterns;
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope};

const EXPENSIVE: [&str; 3] = ["opus", "fable", "-pro"];

rules! {
    LIMIT = "fanout.limit", Ask,
        "starts more subagents, at once or in an hour, than the policy allows",
        "Each subagent costs money, and nobody can follow that many.",
        "Wait for those that run, or do the work yourself. Else get a person's approval.";
    MODEL = "fanout.model", Deny,
        "starts a subagent or a workflow without naming its model, where the policy requires that",
        "A subagent would otherwise take its starter's model, whatever that costs.",
        "Name the cheapest model that can do the job, with `model`.";
}

/// The rule by which a subagent is over a limit.
pub const LIMIT_RULE: &str = LIMIT.id;

/// Limits on the subagents of one session.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "fanout"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// How many may run at once. 16 by default.
    at_once: Option<usize>,
    /// How many may be started in an hour. 30 by default.
    per_hour: Option<usize>,
    /// How many with an expensive model may run at once. 10, unless `at_once` is set.
    expensive_at_once: Option<usize>,
    /// How many with an expensive model may be started in an hour. 20, unless `per_hour` is set.
    expensive_per_hour: Option<usize>,
    /// Parts of the names of expensive models. "opus", "fable" and "-pro" by default.
    expensive: Option<Patterns>,
    /// A subagent or a workflow must name its model.
    #[serde(default)]
    require_model: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct FanoutLimit {
    /// Whether it limits subagents that run at once. Otherwise it limits starts in an hour.
    pub at_once: bool,
    pub only_expensive: bool,
    default: usize,
}

impl FanoutLimit {
    pub const ALL: [Self; 4] = [
        Self { at_once: false, only_expensive: false, default: 30 },
        Self { at_once: false, only_expensive: true, default: 20 },
        Self { at_once: true, only_expensive: false, default: 16 },
        Self { at_once: true, only_expensive: true, default: 10 },
    ];

    pub fn set_in(self, section: &Section) -> Option<usize> {
        match (self.at_once, self.only_expensive) {
            (true, false) => section.at_once,
            (true, true) => section.expensive_at_once,
            (false, false) => section.per_hour,
            (false, true) => section.expensive_per_hour,
        }
    }

    pub fn passed(self, total: usize, most: usize) -> String {
        format!("makes {total} {}, and the limit is {most}", self.counts())
    }

    fn counts(self) -> String {
        let which = if self.only_expensive { " with an expensive model" } else { "" };
        format!("subagents{which} {}", if self.at_once { "at once" } else { "in an hour" })
    }
}

pub(crate) fn compile(form: &Form, _: &Layer) -> Result<Section, Mistake> {
    let expensive =
        form.expensive.as_ref().map(|it| list(RuleField::Tool, Some(it))).transpose()?;
    Ok(Section {
        at_once: form.at_once,
        per_hour: form.per_hour,
        expensive_at_once: form.expensive_at_once,
        expensive_per_hour: form.expensive_per_hour,
        expensive: expensive.map(|names| names.iter().map(|it| it.to_lowercase()).collect()),
        require_model: form.require_model,
    })
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    for limit in FanoutLimit::ALL {
        // The general limit also holds for expensive models.
        let general =
            FanoutLimit::ALL.into_iter().find(|it| it.at_once == limit.at_once).unwrap_or(limit);
        let most = |policy: &Policy| {
            [limit, general].into_iter().filter_map(|it| policy.most_subagents(it)).min()
        };
        if let Some((before, after)) =
            most(old).zip(most(new)).filter(|(before, after)| before != after)
        {
            changes.add(
                after < before,
                format!("allows {after} {}, in place of {before}", limit.counts()),
            );
        }
    }
    let (before, after) = (old.expensive_models(), new.expensive_models());
    if before != after {
        let text = format!("counts these models as expensive: {}", quoted(after.iter().copied()));
        changes.add(before.iter().all(|it| after.contains(it)), text);
    }
    if old.requires_model() != new.requires_model() {
        let verb = if new.requires_model() { "requires" } else { "no longer requires" };
        changes.add(new.requires_model(), format!("{verb} that a subagent names its model"));
    }
}

impl Policy {
    fn fanouts(&self) -> impl Iterator<Item = &Section> {
        PolicyScope::BOTH.into_iter().map(|scope| &self.layer(scope).sections.fanout)
    }

    /// The limit in force. Setting a general limit turns off the default one for expensive models.
    pub(crate) fn most_subagents(&self, limit: FanoutLimit) -> Option<usize> {
        let set = |limit: FanoutLimit| self.fanouts().filter_map(|it| limit.set_in(it)).min();
        set(limit).or(set(FanoutLimit { only_expensive: false, ..limit })
            .is_none()
            .then_some(limit.default))
    }

    pub(crate) fn requires_model(&self) -> bool {
        self.fanouts().any(|it| it.require_model)
    }

    pub(crate) fn is_expensive(&self, model: &str) -> bool {
        let model = model.to_lowercase();
        self.expensive_models().iter().any(|part| fits(&format!("*{part}*"), &model))
    }

    fn expensive_models(&self) -> Vec<&str> {
        let mut lists = self.fanouts().filter_map(|it| it.expensive.as_ref()).peekable();
        match lists.peek() {
            Some(_) => lists.flatten().map(String::as_str).collect(),
            None => EXPENSIVE.to_vec(),
        }
    }
}
