//! Enforces the limits on each agent: its manifests, the private tier and fan-out.

mod changing;
mod git_words;
mod history;
mod outward;
mod own_commands;
mod reading;
mod rights;
mod routes;
mod starting;

use vetogate_effects::Effect;

pub use rights::Rights;

use crate::hit::Hit;
use crate::judge::Judge;

impl Judge<'_> {
    /// Comes after the call's plain reads and searches have been judged, since what it may write
    /// and send depends on all that it reads.
    pub(crate) fn confine(&mut self, effects: &[Effect]) {
        self.fan_out();
        if !self.policy.has_private_tier() && self.limits.held.is_empty() {
            return;
        }
        self.indirect_reads(effects);
        for effect in effects {
            self.confine_change(effect);
            self.confine_start(effect);
        }
        self.confine_outward(effects);
    }

    /// Records an objection that does not concern a file.
    fn object_to(&mut self, hit: Hit<'_>, effect: Option<&Effect>) {
        let target = hit.what.clone();
        self.report(hit, &self.subject(effect), target);
    }
}
