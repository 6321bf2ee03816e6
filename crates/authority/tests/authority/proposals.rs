//! The one use of a proposal's approval.

use vetogate_authority::{DecisionStatus, LogEntry, LogStatus};
use vetogate_sign::{Kind, RequestBody};
use vetogate_test_machine::{Answered, HOUR, Machine, document};

use crate::support::used;

fn proposal(machine: &Machine, becomes: &str) -> RequestBody {
    document(machine, Kind::Proposal, &[("Becomes", becomes)])
}

fn may_apply(machine: &Machine, answered: &Answered) -> bool {
    machine.authority().proposal_approval(answered.id(), &answered.shown).unwrap().is_some()
}

fn close(machine: &Machine, answered: &Answered, is_applied: bool) {
    let entry =
        LogEntry { request: Some(answered.number()), decision: Some(answered.id()), ..used() };
    machine.authority().close_proposal(answered.id(), is_applied, &entry).unwrap();
}

#[test]
fn an_approval_covers_its_own_edit_while_it_is_in_force() {
    let machine = Machine::new("");
    let [approved, revoked] = ["12", "13"].map(|it| machine.approve(&proposal(&machine, it)));
    machine.revoke(&revoked);
    assert!(may_apply(&machine, &approved) && !may_apply(&machine, &revoked));
    assert!(!may_apply(&machine, &Answered { shown: revoked.shown, ..approved.clone() }));
    let signed_at = machine.clock.now();
    for time in [signed_at - HOUR, signed_at + HOUR] {
        machine.clock.set(time);
        assert!(!may_apply(&machine, &approved), "{time}");
    }
}

#[test]
fn a_proposal_that_is_applied_is_logged_once_and_cannot_be_applied_again() {
    let machine = Machine::new("");
    let approved = machine.approve(&proposal(&machine, "12"));
    assert!(!machine.authority().was_applied(approved.id()).unwrap());
    (0..2).for_each(|_| close(&machine, &approved, true));
    assert!(machine.authority().was_applied(approved.id()).unwrap());
    assert!(!may_apply(&machine, &machine.admit(approved)));
    assert_eq!(machine.history(1), [LogStatus::Approved, LogStatus::Used]);
}

#[test]
fn a_proposal_that_did_not_fit_is_ended_for_good() {
    let machine = Machine::new("");
    let approved = machine.approve(&proposal(&machine, "12"));
    close(&machine, &approved, false);
    assert!(!machine.authority().was_applied(approved.id()).unwrap());
    assert_eq!(machine.status(&approved), DecisionStatus::NoLongerFits);
    assert!(!may_apply(&machine, &machine.admit(approved)));
}
