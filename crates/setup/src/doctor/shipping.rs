//! The two gates before publishing, and the lock in each script that publishes.

use std::path::Path;

use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::sections::preset::Preset;
use vetogate_policy::{Kind, Policy};
use vetogate_ship::release::ReleaseItem;
use vetogate_sys::files;

use crate::checked_folder::CheckedFolder;
use crate::report::HealthCheck;
use crate::scripts;

const MOST_SCRIPT_BYTES: usize = 2 << 20;

pub fn check(checked: &CheckedFolder) -> Vec<HealthCheck> {
    let Some((project, root)) = checked.project.as_ref().zip(checked.root.as_deref()) else {
        return Vec::new();
    };
    let policy = &project.policy;
    let publishes = policy.follows(Preset::Content) || policy.ship_targets().next().is_some();
    let mut checks = if publishes { gates(policy) } else { Vec::new() };
    if let Err(error) = ReleaseItem::all(&checked.system, &project.name) {
        let what = format!("The record of a draft or release cannot be read: {error:#}.");
        let remedy = "Move that file aside, and submit the item again. A kill of it still holds.";
        checks.push(HealthCheck::fail("gates", what, remedy));
    }
    let mut scripts: Vec<_> = scripts::find(root).into_iter().map(|it| it.name).collect();
    scripts.retain(|name| root.join(name).is_file());
    for target in policy.ship_targets() {
        let Some(deploy) = target.deploy.as_deref() else { continue };
        let is_run = |path: &&String| path.rsplit('/').next().is_some_and(|it| deploy.contains(it));
        scripts.extend(target.scripts.iter().filter(is_run).cloned());
    }
    scripts.sort();
    scripts.dedup();
    checks.extend(scripts.iter().map(|name| lock(root, name)));
    checks
}

fn gates(policy: &Policy) -> Vec<HealthCheck> {
    const TOPIC: &str = "gates";
    if policy.signers().next().is_none() {
        let what = "Nobody can sign at the text gate or the final gate, so nothing can be shipped.";
        return vec![HealthCheck::advice(TOPIC, what, "Run `vetogate signer add`.")];
    }
    let gate = |(name, kind): (&str, Kind)| match policy.signers().find(|it| it.may_sign(kind)) {
        Some(signer) => {
            HealthCheck::ok(TOPIC, format!("{} can sign at the {name} gate.", signer.name))
        }
        None => HealthCheck::fail(
            TOPIC,
            format!("No signer may decide at the {name} gate."),
            format!("Add `{kind}` to a signer's `kinds`."),
        ),
    };
    [("text", Kind::Draft), ("final", Kind::Release)].map(gate).into()
}

/// The script is read, never run: one that lacks its lock would publish.
fn lock(root: &Path, name: &str) -> HealthCheck {
    const TOPIC: &str = "lock";
    let text = match files::read(&root.join(name), MOST_SCRIPT_BYTES) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) => {
            let what = format!("The deploy script {name} cannot be read: {error}.");
            return HealthCheck::fail(TOPIC, what, "Restore it, or correct `[ship]`.");
        }
    };
    let is_comment = |line: &str| ["#", "//", "*", "/*"].iter().any(|it| line.starts_with(it));
    let code: Vec<_> = text.lines().map(str::trim).filter(|line| !is_comment(line)).collect();
    let requires =
        |code: &str| code.replace(|it: char| !it.is_alphanumeric(), "").contains("vetogaterequire");
    let is_ignored = |line: &str| line.ends_with("|| true") || line.ends_with("|| :");
    let variable = PUBLISH_LOCKS.iter().find(|lock| code.iter().any(|it| it.contains(**lock)));
    let remedy = "Start it with `vetogate require \"$VETOGATE_ARTIFACT\" || exit 1`.";
    if code.iter().any(|line| requires(line) && is_ignored(line)) {
        HealthCheck::fail(TOPIC, format!("{name} goes on when `vetogate require` refuses."), remedy)
    } else if requires(&code.concat()) {
        HealthCheck::ok(TOPIC, format!("{name} calls `vetogate require`."))
    } else if let Some(variable) = variable {
        HealthCheck::ok(TOPIC, format!("{name} looks at {variable}."))
    } else {
        HealthCheck::advice(TOPIC, format!("{name} checks no publish lock."), remedy)
    }
}
