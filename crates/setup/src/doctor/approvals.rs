//! Checks that someone can sign an approval in the way that the policy requires.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use vetogate_authority::{Authority, Damage, ProjectPolicy, RemoteState};
use vetogate_policy::{InboxUse, Kind};
use vetogate_queue::{BlockingQueue, Location};
use vetogate_requests::remote::{Remote, check_health};
use vetogate_sys::System;
use vetogate_text::counted;
use vetogate_verify::github::setup::{self, SetupProblem};

use crate::checked_folder::CheckedFolder;
use crate::keys::{self, names};
use crate::phone::service::ServiceManager;
use crate::report::HealthCheck;

const TOPIC: &str = "approvals";
const TIMEOUT: Duration = Duration::from_secs(3);
const ADD_SIGNER: &str = "Run `vetogate signer add`.";

pub fn check(checked: &CheckedFolder) -> Result<Vec<HealthCheck>> {
    let Some(project) = &checked.project else { return Ok(Vec::new()) };
    let system = &checked.system;
    let mut checks = vec![signing(system, project)?];
    if system.state.queue().exists() {
        BlockingQueue::open(&Location::Sqlite(system.state.queue()), &system.clock)?;
    }
    checks.extend(Authority::of(system, project)?.damage()?.into_iter().map(damaged));
    if RemoteState::is_paused(system, &project.name) {
        let what = "The inbox server had paused all agents when it was last heard from.";
        checks.push(HealthCheck::advice(TOPIC, what, "`vetogate resume` on the server ends that."));
    }
    let on_github = checked.root.as_deref().and_then(|root| setup::problem(system, root));
    checks.extend(on_github.map(|SetupProblem { what, is_fatal }| {
        let check = if is_fatal { HealthCheck::fail } else { HealthCheck::advice };
        check(
            TOPIC,
            what,
            "See `[github]` in the policy, and the token that `gh` or GH_TOKEN gives.",
        )
    }));
    Ok(checks)
}

fn damaged(damage: Damage) -> HealthCheck {
    match damage {
        Damage::OneCopy(file) => HealthCheck::fail(
            TOPIC,
            format!(
                "One of the two copies of {} was damaged or missing. The no still held, and the copy is restored.",
                file.display()
            ),
            "Find out what changed the state folder, then run this again.",
        ),
        Damage::BothCopies([one, other]) => HealthCheck::fail(
            TOPIC,
            format!(
                "Both copies of a no are damaged, so whatever it may be about is denied: {} and {}.",
                one.display(),
                other.display()
            ),
            "Restore one from a backup, or remove both to lift it. `vetogate log` shows the kills.",
        ),
        Damage::Approval(file) => HealthCheck::fail(
            TOPIC,
            format!("The approval in {} is damaged, and gives nothing.", file.display()),
            "Remove that file. The agent will ask again.",
        ),
    }
}

fn signing(system: &System, project: &ProjectPolicy) -> Result<HealthCheck> {
    let (policy, signers) = (&project.policy, project.trust().signers);
    let needed = usize::from(policy.most_signatures());
    if signers.is_empty() {
        return Ok(if policy.approvals().inbox == InboxUse::Always || needed > 1 {
            HealthCheck::fail(
                TOPIC,
                "The policy demands signatures, and no signer is enrolled.",
                ADD_SIGNER,
            )
        } else {
            let what = "No signer is enrolled, so a yes can only come from a client's prompt. Unattended sessions and some clients have none.";
            HealthCheck::advice(TOPIC, what, ADD_SIGNER)
        });
    }
    let people: BTreeSet<_> = signers.iter().map(|signer| &signer.name).collect();
    if people.len() < needed {
        let have = counted(people.len(), "signer");
        let what = format!("An approval can take {needed} signatures, and there is only {have}.");
        return Ok(HealthCheck::fail(TOPIC, what, ADD_SIGNER));
    }
    if !signers.iter().any(|signer| signer.may_sign(Kind::Call)) {
        let what = "No signer may decide a call.";
        return Ok(HealthCheck::fail(TOPIC, what, "Add `call` to a signer's `kinds`."));
    }
    if let Some(remote) = Remote::load(system, &project.name)? {
        return Ok(match remote.identity() {
            Ok(_) => {
                HealthCheck::ok(TOPIC, "The inbox server answers, and takes this machine's token.")
            }
            Err(error) => {
                let what = format!("Requests cannot reach the inbox server: {error}.");
                HealthCheck::fail(TOPIC, what, "Start it, or run `vetogate remote set` again.")
            }
        });
    }
    if let Some((_, name)) = keys::find(system, &signers) {
        return Ok(HealthCheck::ok(TOPIC, format!("{name} can sign with a key on this machine.")));
    }
    let passkeys = signers.iter().filter_map(|signer| signer.key.as_passkey());
    let sites: BTreeSet<_> = passkeys.map(|passkey| passkey.origin().to_string()).collect();
    if !sites.is_empty() {
        return Ok(inbox(system, &sites));
    }
    Ok(match project.person(system) {
        Some(name) => HealthCheck::fail(
            TOPIC,
            format!("The key of {name} is no longer on this machine."),
            "Put it back, or enrol a new one with `vetogate signer add`.",
        ),
        None => HealthCheck::advice(
            TOPIC,
            format!(
                "No key of {} is on this machine, so nothing can be signed here.",
                names(&signers)
            ),
            "Run `vetogate signer add`, or `vetogate remote set` to use your team's inbox.",
        ),
    })
}

/// A passkey signs only at the address that it was made for.
fn inbox(system: &System, sites: &BTreeSet<String>) -> HealthCheck {
    if let Some(site) = sites.iter().find(|site| check_health(site, TIMEOUT).is_ok()) {
        return HealthCheck::ok(
            TOPIC,
            format!("The inbox answers at {site}, where a passkey can sign."),
        );
    }
    let what = "Only a passkey can sign here, and the inbox does not answer at its address.";
    match [ServiceManager::Systemd, ServiceManager::Launchd]
        .iter()
        .any(|it| it.file(system).exists())
    {
        true => HealthCheck::fail(TOPIC, what, "Run `vetogate phone` again."),
        false => HealthCheck::advice(
            TOPIC,
            what,
            "Run `vetogate serve`, or `vetogate phone` to keep it up.",
        ),
    }
}
