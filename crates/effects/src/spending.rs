//! Counting steps and memory against the limits, and giving up past them.

use crate::analysis::Analysis;
use crate::budget::{kind_bytes, origin_bytes, words_bytes};
use crate::limits::{MAX_HELD_BYTES, MAX_NESTING, MAX_STEPS};
use crate::{Effect, EffectKind, Operation, OperationKind};

impl Analysis<'_> {
    /// Gives up on the whole call. Unlike [`Self::unreadable`], this counts in every mode.
    pub fn give_up(&mut self, says: impl Into<String>) {
        if !std::mem::replace(&mut self.budget.has_given_up, true) {
            let kind = EffectKind::from(Operation::new(OperationKind::Unreadable, says));
            self.effects.push(Effect { kind, origin: self.origin.clone() });
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.budget.has_given_up
    }

    /// Counts steps, and says whether to go on. The next [`Self::spend`] gives up if need be.
    pub fn count(&self, steps: usize) -> bool {
        self.budget.steps.update(|taken| taken.saturating_add(steps));
        self.budget.steps.get() < MAX_STEPS && !self.has_given_up()
    }

    /// Counts work against the limit, and says whether to go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        if !self.count(steps) && !self.has_given_up() {
            self.give_up(format!("takes more than {MAX_STEPS} steps to read"));
        }
        !self.has_given_up()
    }

    /// Counts words that are handed on. They cost more the deeper they go, so that a long chain
    /// of wrappers is not read a hundred times over before it is refused.
    pub fn spend_on_words(&mut self, words: &[String]) -> bool {
        self.spend(words.len() * self.budget.depth * self.budget.depth / 32)
            && self.has_room(2 * words_bytes(words))
    }

    /// Counts memory that stays in use until the call has been judged, and says whether to go on.
    pub fn hold(&mut self, bytes: usize) -> bool {
        self.budget.held_bytes = self.budget.held_bytes.saturating_add(bytes);
        self.has_room(0)
    }

    pub fn room(&self) -> usize {
        let held = self.budget.held_bytes + self.planned.held_bytes() + self.copies.held_bytes();
        MAX_HELD_BYTES.saturating_sub(held)
    }

    /// Whether this much more memory may be used for a while. Gives up if not.
    pub fn has_room(&mut self, bytes: usize) -> bool {
        if bytes >= self.room() && !self.has_given_up() {
            self.give_up(format!("takes more than {} MiB to read", MAX_HELD_BYTES >> 20));
        }
        !self.has_given_up()
    }

    /// The same for something of which each level of nesting may have a copy.
    pub fn has_room_at_each_level(&mut self, bytes: usize) -> bool {
        self.has_room(bytes.saturating_mul(1 + self.budget.depth))
    }

    /// Reads something one level deeper, unless a limit has been reached.
    pub fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.budget.depth >= MAX_NESTING {
            self.give_up(format!("is nested more than {MAX_NESTING} levels deep"));
        }
        if !self.spend(1) {
            return None;
        }
        self.budget.depth += 1;
        let result = read(self);
        self.budget.depth -= 1;
        Some(result)
    }

    /// Counts an effect that is about to be recorded. What it shares with the last one is free.
    pub fn hold_effect(&mut self, effect: &Effect) -> bool {
        let last = self.effects.last().map(|last| &last.origin);
        let origin = match last {
            Some(last) if std::rc::Rc::ptr_eq(last, &effect.origin) => 0,
            _ => origin_bytes(&effect.origin, last.map(|it| &**it)),
        };
        self.hold(size_of::<Effect>() + origin + kind_bytes(&effect.kind, self.is_in_payload))
    }
}
