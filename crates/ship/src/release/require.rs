//! `vetogate require`: whether a publish script may go on with exactly these bytes.

use std::path::Path;

use serde::Serialize;
use vetogate_authority::items::{
    ApprovedRelease, DeployPass, PASS_VARIABLE, PassRefusal, ReleaseRequest,
};
use vetogate_authority::{LogStatus, Permit, person};
use vetogate_requests::Filing;
use vetogate_sign::Kind;
use vetogate_sys::System;

use super::environment::{PUBLISH_LOCK, SEND_LOCK, is_on};
use super::{FileManifest, Result, Shipment, Shipping, told};

/// What a script is about to do.
pub struct PublishAttempt<'a> {
    /// Where the script runs, which says whose approvals count.
    pub folder: &'a Path,
    pub path: &'a Path,
    /// It sends to people.
    pub sends: bool,
    /// It says that those are the real recipients.
    pub is_real: bool,
}

/// A condition for publishing that is not met.
#[derive(Debug, Serialize)]
pub struct ClosedLock {
    pub lock: &'static str,
    pub why: String,
}

enum Clearance {
    /// An approval has been used up for it.
    Permitted(Permit<ApprovedRelease>),
    /// An approval is in force, and was left unused.
    Available,
    /// Why there is none.
    Refused(String),
}

impl PublishAttempt<'_> {
    /// Uses up the final approval if every other condition is met. Otherwise it lists all that
    /// are not, and uses up nothing.
    pub fn permit(
        &self,
        system: &System,
    ) -> Result<Result<Permit<ApprovedRelease>, Vec<ClosedLock>>> {
        let mut closed = self.closed_switches();
        let (fingerprint, may_use) =
            (FileManifest::of(self.path)?.fingerprint(), closed.is_empty());
        let clearance = match self.by_pass(system, &fingerprint, may_use)? {
            Some(clearance) => clearance,
            None => {
                let filing = Filing::at(system.clone(), self.folder)?;
                by_approval(Shipping(&filing), &fingerprint, may_use)?
            }
        };
        match clearance {
            Clearance::Permitted(permit) => return Ok(Ok(permit)),
            Clearance::Available => {}
            Clearance::Refused(why) => closed.push(ClosedLock { lock: "final approval", why }),
        }
        Ok(Err(closed))
    }

    /// A deploy script may run outside any project, and then nothing is logged.
    pub fn log_refusal(&self, system: &System, closed: &[ClosedLock]) -> Result<()> {
        let Ok(filing) = Filing::at(system.clone(), self.folder) else { return Ok(()) };
        let reason =
            format!("missing {}", Vec::from_iter(closed.iter().map(|it| it.lock)).join(", "));
        let (shipping, path) = (Shipping(&filing), self.path.display().to_string());
        shipping.log(shipping.entry(&path, &person(), LogStatus::Denied, &reason))
    }

    fn closed_switches(&self) -> Vec<ClosedLock> {
        let set = |name| format!("only a person sets {name}=1, when they mean it to go out");
        let switches = [
            (!is_on(PUBLISH_LOCK), PUBLISH_LOCK, set(PUBLISH_LOCK)),
            (self.sends && !is_on(SEND_LOCK), SEND_LOCK, set(SEND_LOCK)),
            (
                self.sends && !self.is_real,
                "--not-a-test",
                "without it this counts as a test".into(),
            ),
        ];
        let closed = switches.into_iter().filter(|(is_closed, ..)| *is_closed);
        closed.map(|(_, lock, why)| ClosedLock { lock, why }).collect()
    }

    /// `None` unless `vetogate ship` is running this script.
    fn by_pass(
        &self,
        system: &System,
        fingerprint: &str,
        may_use: bool,
    ) -> Result<Option<Clearance>> {
        let Ok(id) = std::env::var(PASS_VARIABLE) else { return Ok(None) };
        let cleared = match may_use {
            true => {
                DeployPass::redeem(system, &id, fingerprint, self.sends).map(Clearance::Permitted)
            }
            false => DeployPass::check(system, &id, fingerprint).map(|_| Clearance::Available),
        };
        match cleared {
            Ok(clearance) => Ok(Some(clearance)),
            Err(PassRefusal::NotRunning) => Ok(None),
            Err(PassRefusal::File(error)) => Err(error.into()),
            Err(refusal) => Ok(Some(Clearance::Refused(refusal.to_string()))),
        }
    }
}

/// Looks for a final approval of these bytes, under whatever path they were submitted.
fn by_approval(shipping: Shipping<'_>, fingerprint: &str, may_use: bool) -> Result<Clearance> {
    let is_final =
        |it: ReleaseRequest<'_>| it.kind() == Kind::Release && it.covers() == Some(fingerprint);
    let mut items = shipping.items()?;
    items.retain(|item| item.submissions.iter().any(|it| is_final(it.release_request())));
    let mut why = "no final approval covers exactly these bytes. It takes `vetogate submit PATH \
                   --gate final`, and a person's yes"
        .to_owned();
    for item in &mut items {
        let permit = match shipping.decisions(item)?.latest(is_final) {
            Some(status) if !status.is_approval_in_force() => {
                why = format!("{} {}", item.name, told(status));
                continue;
            }
            Some(_) if !may_use => return Ok(Clearance::Available),
            Some(status) => shipping.permit(item, status, "lets a publish script go on")?,
            None => None,
        };
        let Some(permit) = permit else {
            why = format!(
                "the approval of {} has been spent, was taken back or ran out. \
                 Publishing it again takes a new one",
                item.name
            );
            continue;
        };
        let shipment = Shipment {
            time: shipping.0.system.now(),
            target: None,
            fingerprint: permit.fingerprint.clone(),
            request: Some(permit.request),
            is_done: true,
        };
        item.change(|item| item.shipments.push(shipment))?;
        return Ok(Clearance::Permitted(permit));
    }
    Ok(Clearance::Refused(why))
}
