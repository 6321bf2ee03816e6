//! Whether an exception lifts an objection, and why one that nearly does falls short.

use vetogate_effects::{OperationKind, word};

use crate::hit::Hit;
use crate::judge::Judge;
use crate::matching::{RuleSubject, unmet_conditions};
use crate::policy::Exception;
use crate::table::RuleField;
use crate::{PolicyScope, Stop, built_in};

/// What keeps an exception to the right rule from applying.
enum Obstacle {
    OtherPolicy,
    Expired,
    Condition(RuleField),
    OtherRemote,
}

impl Judge<'_> {
    /// Whether an exception in the file of `scope` lifts the objection.
    pub fn lifts(
        &self,
        scope: PolicyScope,
        exception: &Exception<'_>,
        hit: &Hit<'_>,
        subject: &RuleSubject<'_>,
    ) -> bool {
        self.obstacles(scope, exception, hit, subject).is_some_and(|it| it.is_empty())
    }

    /// Whether an exception would lift it, if only it went to the project's own remote.
    pub fn fails_only_by_remote(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> bool {
        self.policy.exceptions().any(|(scope, exception)| {
            let obstacles = self.obstacles(scope, &exception, hit, subject);
            matches!(obstacles.as_deref(), Some([Obstacle::OtherRemote]))
        })
    }

    /// Why the last exception that fails on a single point does not apply, as a sentence.
    pub fn near_miss(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Option<String> {
        let nearly = self.policy.exceptions().filter_map(|(scope, exception)| {
            let [only] = self.obstacles(scope, &exception, hit, subject)?.try_into().ok()?;
            Some((exception, only))
        });
        // One that fits the call in all its conditions is nearer than one for something else.
        let (exception, obstacle) =
            nearly.max_by_key(|(_, it)| !matches!(it, Obstacle::Condition(_)))?;
        let because = match obstacle {
            Obstacle::OtherPolicy => "the rule is in another policy file".to_owned(),
            Obstacle::Expired => "it has expired".to_owned(),
            Obstacle::OtherRemote => {
                "this is not known to go to the repository that it holds for".to_owned()
            }
            Obstacle::Condition(field) => self.unmet_in_words(field, subject)?,
        };
        let (rule, why) = (exception.text(RuleField::Id), exception.text(RuleField::Why));
        Some(format!("The exception to {rule} (\"{why}\") does not apply: {because}."))
    }

    /// `None` if the exception is to another rule, or none can lift this one.
    fn obstacles(
        &self,
        scope: PolicyScope,
        exception: &Exception<'_>,
        hit: &Hit<'_>,
        subject: &RuleSubject<'_>,
    ) -> Option<Vec<Obstacle>> {
        let operation = subject.operation();
        let kind = operation.map(|it| it.kind).filter(|kind| kind.id() == hit.rule);
        let wider = kind.and_then(OperationKind::lifted_with).map_or(hit.rule, |it| it.id());
        if ![hit.rule, wider].contains(&exception.text(RuleField::Id)) || hit.stop == Stop::Hard {
            return None;
        }
        let mut all = Vec::from_iter(unmet_conditions(exception, subject).map(Obstacle::Condition));
        if hit.scope.is_some_and(|own| own != scope && !is_zone_of_project(hit)) {
            all.push(Obstacle::OtherPolicy);
        }
        if exception.head.is_some_and(|end| self.context.now.as_second() >= end) {
            all.push(Obstacle::Expired);
        }
        // Last, since it may have to ask git.
        if all.is_empty() && operation.is_some_and(|it| !self.stays_bound(exception, it)) {
            all.push(Obstacle::OtherRemote);
        }
        Some(all)
    }

    fn unmet_in_words(&self, field: RuleField, subject: &RuleSubject<'_>) -> Option<String> {
        let (_, key) = RuleField::CONDITIONS.into_iter().find(|(it, _)| *it == field)?;
        let operation = subject.operation();
        let value = match field {
            RuleField::Branch => operation.and_then(|it| it.branch.clone()),
            RuleField::Target => operation.and_then(|it| it.target.clone()),
            RuleField::Host => subject.host(),
            RuleField::Path => subject.file.map(|(file, _)| self.layout.display(file)),
            RuleField::Tool => Some(self.call.tool.clone()),
            RuleField::Exact => {
                return Some("it is `exact`, and does not name this host or target".to_owned());
            }
            _ => Some("this command".to_owned()),
        };
        Some(match value.filter(|it| !it.is_empty() && word::is_known(it)) {
            Some(value) => format!("its `{key}` does not cover {}", word::display(&value)),
            None => format!("it has a `{key}`, and none is known for this call"),
        })
    }
}

/// The zone rules are built in, so the user may lift them wherever the patterns come from.
fn is_zone_of_project(hit: &Hit<'_>) -> bool {
    hit.scope == Some(PolicyScope::Project)
        && [built_in::RED.id, built_in::AUTHORITY.id].contains(&hit.rule)
}
