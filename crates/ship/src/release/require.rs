//! Whether a publish script may go on with exactly these bytes.

use vetogate_authority::Permit;
use vetogate_authority::items::{ApprovedRelease, ReleaseRequest};
use vetogate_sign::{Kind, RequestState};

use super::{Result, Shipment, Shipping, told};

pub enum Clearance {
    /// An approval has been used up for it.
    Permitted(Permit<ApprovedRelease>),
    /// An approval stands, and was left unused.
    Available,
    /// Why there is none.
    Refused(String),
}

impl Shipping<'_> {
    /// Looks for a final approval of these bytes, wherever they lie now.
    pub fn clearance(self, fingerprint: &str, may_use: bool) -> Result<Clearance> {
        let is_final =
            |it: ReleaseRequest<'_>| it.kind() == Kind::Release && it.covers() == Some(fingerprint);
        let mut items = self.items()?;
        items.retain(|item| item.submissions.iter().any(|it| is_final(it.release_request())));
        let mut why =
            "no final approval covers exactly these bytes. It takes `vetogate submit PATH \
                       --gate final`, and a person's yes"
                .to_owned();
        for item in &mut items {
            let permit = match self.decisions(item)?.latest(is_final) {
                Some(status) if status.state != RequestState::Approved => {
                    why = format!("{} {}", item.name, told(status));
                    continue;
                }
                Some(_) if !may_use => return Ok(Clearance::Available),
                Some(status) => self.permit(item, status, "lets a publish script go on")?,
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
                time: self.0.system.now(),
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
}
