//! Checks the hosts' own deny rules and publish locks, which apply even if the hook does not run.

use std::path::Path;

use vetogate_hosts::Host;
use vetogate_policy::mistyped;

use crate::checked_folder::CheckedFolder;
use crate::installed::{Installed, RUN_INIT};
use crate::report::HealthCheck;

const TOPIC: &str = "layers";

pub fn check(checked: &CheckedFolder, installed: &Installed) -> Vec<HealthCheck> {
    let layers = installed.layers(checked.root.as_deref());
    let mut checks = Vec::new();
    for (path, loss) in &layers {
        let name = checked.name(path);
        checks.extend(
            loss.iter().map(|it| HealthCheck::fail(TOPIC, format!("{name} {it}."), RUN_INIT)),
        );
        for host in Host::ALL {
            let locations = host.locations();
            let is_hosts = path.ends_with(Path::new(host.folder_name()).join(locations.hook_file));
            let Some(Ok(Some(settings))) = is_hosts.then(|| locations.read(path)) else { continue };
            checks.extend(mistyped(locations.files, &settings).iter().map(|value| {
                let what = format!("{} ignores all of {name}, because {value}.", host.title());
                HealthCheck::fail(TOPIC, what, "Correct that value.")
            }));
        }
    }
    if checks.is_empty() && !layers.is_empty() {
        checks.push(HealthCheck::ok(
            TOPIC,
            "The clients' own deny rules and publish locks are in place.",
        ));
    }
    checks
}
