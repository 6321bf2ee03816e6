//! The hosts' own deny rules and publish locks, which hold where the hook does not.

use vetogate_hosts::Host;
use vetogate_policy::mistyped;

use super::{RUN_INIT, Subject};
use crate::installed::{self, Installed};
use crate::report::Check;

const TOPIC: &str = "layers";

pub fn check(subject: &Subject, installed: &Installed) -> Vec<Check> {
    let layers = installed.layers(subject.root.as_deref());
    let mut checks = Vec::new();
    for (path, loss) in &layers {
        let name = subject.name(path);
        checks.extend(loss.iter().map(|it| Check::fail(TOPIC, format!("{name} {it}."), RUN_INIT)));
        if path.ends_with(".claude/settings.json") {
            let settings = installed::settings(Host::Claude, path).ok().flatten();
            checks.extend(
                settings.iter().flat_map(|it| mistyped(vetogate_effects::hosts::CLAUDE, it)).map(
                    |value| {
                        let what = format!("Claude Code ignores all of {name}, because {value}.");
                        Check::fail(TOPIC, what, "Correct that value.")
                    },
                ),
            );
        }
    }
    if checks.is_empty() && !layers.is_empty() {
        checks
            .push(Check::ok(TOPIC, "The clients' own deny rules and publish locks are in place."));
    }
    checks
}
