//! Branches, loops and variables.

use std::rc::Rc;

use super::state::{Script, ScriptFlow};
use super::syntax::{Loop, Node};
use super::value::ScriptValue;
use crate::word::UNKNOWN;

impl Script<'_, '_> {
    pub(super) fn block(&mut self, nodes: &[Node]) -> ScriptValue {
        let mut last = ScriptValue::Unknown;
        for node in nodes {
            if self.flow == ScriptFlow::Running {
                last = self.evaluate(node);
            }
        }
        last
    }

    /// Reads two paths of which one is taken, and keeps what they agree on.
    pub(super) fn either(
        &mut self,
        first: impl FnOnce(&mut Self) -> ScriptValue,
        second: impl FnOnce(&mut Self) -> ScriptValue,
    ) -> ScriptValue {
        let (start, start_flow) = (self.scopes.clone(), self.flow);
        let first_value = first(self);
        let first_scopes = std::mem::replace(&mut self.scopes, start);
        let first_flow = std::mem::replace(&mut self.flow, start_flow);
        let second_value = second(self);
        let second_flow = self.flow;
        self.flow = first_flow.min(second_flow);
        // What is assigned before a `break` or a `return` may be seen further on.
        if second_flow == ScriptFlow::Ended {
            self.scopes = first_scopes;
        } else if first_flow != ScriptFlow::Ended {
            let mut merged = 0;
            for (ours, theirs) in self.scopes.iter_mut().zip(first_scopes) {
                if !Rc::ptr_eq(ours, &theirs) {
                    merged += theirs.len();
                    for (name, value) in Rc::unwrap_or_clone(theirs) {
                        let both = ours.get(&name).map_or(value.clone(), |it| value.or(it.clone()));
                        Rc::make_mut(ours).insert(name, both);
                    }
                }
            }
            self.spend(merged / 8);
        }
        match (first_flow, second_flow) {
            (ScriptFlow::Running, ScriptFlow::Running) => first_value.or(second_value),
            (ScriptFlow::Running, _) => first_value,
            _ => second_value,
        }
    }

    pub(super) fn perhaps(&mut self, read: impl FnOnce(&mut Self) -> ScriptValue) -> ScriptValue {
        let mut value = ScriptValue::Unknown;
        let keep = |script: &mut Self| {
            value = read(script);
            ScriptValue::Unknown
        };
        self.either(keep, |_| ScriptValue::Unknown);
        value
    }

    pub(super) fn choose(&mut self, [condition, then, otherwise]: &[Node; 3]) -> ScriptValue {
        let truth = self.evaluate(condition).truth();
        match self.analysis.settled(truth) {
            Some(true) => self.evaluate(then),
            Some(false) => self.evaluate(otherwise),
            None => self.either(|it| it.evaluate(then), |it| it.evaluate(otherwise)),
        }
    }

    /// Follows a loop, and returns the body's values as a comprehension would.
    pub(super) fn repeat(&mut self, each: &Loop) -> ScriptValue {
        let round = |script: &mut Self, item: ScriptValue| {
            script.bind(&each.target, item, false);
            let value = script.evaluate(&each.body);
            let is_skipped = script.flow == ScriptFlow::Skipped;
            if is_skipped {
                script.flow = ScriptFlow::Running;
            }
            (!is_skipped).then_some(value)
        };
        match self.evaluate(&each.items) {
            ScriptValue::List(items) if !items.is_empty() => {
                let mut values = Vec::new();
                for item in items.iter() {
                    if self.flow == ScriptFlow::Running && self.spend(1) {
                        values.extend(round(self, item.clone()));
                    }
                }
                ScriptValue::list(values)
            }
            items => {
                each.assigned.iter().for_each(|name| self.widen(name));
                let item = match items {
                    ScriptValue::Library(_) | ScriptValue::Contents(_) => items,
                    _ => ScriptValue::Unknown,
                };
                self.perhaps(|script| round(script, item).unwrap_or_default());
                ScriptValue::Unknown
            }
        }
    }

    /// A variable that a loop changes may have another value in a later round.
    fn widen(&mut self, name: &str) {
        let widened = match self.variable(name) {
            Some(ScriptValue::Text(text)) => ScriptValue::of(format!("{text}{UNKNOWN}")),
            Some(ScriptValue::Nothing | ScriptValue::Bool(_) | ScriptValue::Number(_)) => {
                ScriptValue::Unknown
            }
            _ => return,
        };
        self.set(name, widened, true);
    }

    pub(super) fn variable(&self, name: &str) -> Option<&ScriptValue> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn set(&mut self, name: &str, value: ScriptValue, outer: bool) {
        let holder = self.scopes.iter().rposition(|scope| outer && scope.contains_key(name));
        let place = holder.unwrap_or(self.scopes.len().saturating_sub(1));
        if let Some(scope) = self.scopes.get_mut(place) {
            Rc::make_mut(scope).insert(name.to_owned(), value);
        }
    }

    /// Assigns to a name, a member or a pattern of them.
    pub(super) fn bind(&mut self, target: &Node, value: ScriptValue, outer: bool) {
        match target {
            Node::Name(name) => self.set(name, value, outer),
            Node::Defaulted(target, default) => {
                let is_missing = matches!(value, ScriptValue::Nothing | ScriptValue::Unset);
                let value = if is_missing { self.evaluate(default) } else { value };
                self.bind(target, value, outer);
            }
            Node::List(targets) => {
                for (place, target) in (0..).zip(targets) {
                    match target {
                        Node::Spread(rest) => self.bind(rest, value.rest_from(place), outer),
                        _ => {
                            let item = self.index(&value, &ScriptValue::Number(place));
                            self.bind(target, item, outer);
                        }
                    }
                }
            }
            Node::Map(targets) => {
                for target in targets {
                    if let Node::Keyed(key, target) = target {
                        let key = self.evaluate(key).text();
                        let member = self.member(&value, &key);
                        self.bind(target, member, outer);
                    }
                }
            }
            Node::Member(holder, key) => self.store(holder, key, value),
            Node::Index(holder, key) => {
                let key = self.evaluate(key).text();
                self.store(holder, &key, value);
            }
            Node::Spread(rest) => self.bind(rest, value, outer),
            Node::Perhaps(targets) => {
                targets.iter().for_each(|it| self.bind(it, ScriptValue::Unknown, outer))
            }
            _ => {}
        }
    }

    fn store(&mut self, holder: &Node, key: &str, value: ScriptValue) {
        match (self.evaluate(holder), holder) {
            (ScriptValue::Instance(_), _) => drop(self.fields.insert(key.to_owned(), value)),
            (ScriptValue::Library(library), _) if &*library.module == "ENV" => {
                self.export(key, &value)
            }
            (ScriptValue::Map(entries), Node::Name(name)) if self.spend(entries.len() / 8) => {
                let others = entries.iter().filter(|(known, _)| known != key).cloned();
                self.set(
                    name,
                    ScriptValue::Map(others.chain([(key.to_owned(), value)]).collect()),
                    true,
                );
            }
            _ => {}
        }
    }
}
