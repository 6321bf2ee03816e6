//! Letting text out of the private tier.

use vetogate_authority::{Authority, DISCLOSED_TEXT, DecisionStatus};
use vetogate_sign::{Kind, Outcome, RequestBody};
use vetogate_test_machine::{ADA, Answered, BOB, DAMAGES, DAY, HOUR, Machine, document};

use crate::support::Offline;

const TEXT: &str = "Sales rose by a tenth.";

fn disclosure(machine: &Machine, text: &str) -> RequestBody {
    document(machine, Kind::Disclosure, &[(DISCLOSED_TEXT, text)])
}

fn permit(machine: &Machine, Answered { shown, proof }: &Answered) -> Option<String> {
    Some(machine.authority().permit_disclosure(shown, proof).unwrap()?.text.clone())
}

fn released(machine: &Machine) -> Vec<String> {
    let all = Authority::disclosures(&machine.system(), &machine.accepted(), &Offline).unwrap();
    all.iter().map(|permit| permit.text.clone()).collect()
}

#[test]
fn a_text_that_is_released_stays_so_past_its_term_until_that_is_revoked() {
    let machine = Machine::new("");
    let approved = machine.approve(&disclosure(&machine, TEXT));
    assert!(released(&machine).is_empty());
    assert_eq!(permit(&machine, &approved).unwrap(), TEXT);
    machine.advance(400 * DAY);
    Authority::tidy(&machine.system(), machine.clock.now()).unwrap();
    assert_eq!(released(&machine), [TEXT]);
    assert_eq!(machine.status(&approved), DecisionStatus::InForce);
    assert_eq!(permit(&machine, &approved).unwrap(), TEXT);
    let in_force = machine.authority().in_force().unwrap();
    assert_eq!(Vec::from_iter(in_force.iter().map(|it| it.decision.id)), [approved.id()]);

    machine.revoke(&approved);
    assert_eq!(permit(&machine, &approved), None);
    assert!(released(&machine).is_empty());
    assert_eq!(machine.status(&approved), DecisionStatus::Revoked);
}

#[test]
fn nothing_is_released_but_by_an_approval_of_that_disclosure_that_is_in_force() {
    let machine = Machine::new("");
    let shown = disclosure(&machine, TEXT);
    let (approved, revoked) = (machine.approve(&shown), machine.approve(&shown));
    machine.revoke(&revoked);
    for refused in [
        revoked,
        machine.sign(&shown, machine.yes(&shown), &[&ADA]),
        machine.decide(&shown, Outcome::SentBack),
        Answered { shown: disclosure(&machine, "All of it."), proof: approved.proof.clone() },
        machine.approve(&document(&machine, Kind::Draft, &[(DISCLOSED_TEXT, TEXT)])),
    ] {
        assert_eq!(permit(&machine, &refused), None, "{refused:?}");
    }
    machine.advance(HOUR);
    assert_eq!(permit(&machine, &approved), None);
    assert!(released(&machine).is_empty());
}

#[test]
fn a_text_is_private_again_if_its_file_is_damaged_or_its_signer_has_left() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let approved = machine.approve(&disclosure(&machine, TEXT));
    let reword = |file: &_| machine.write(file, &machine.read(file).replace("tenth", "third"));
    for harm in [&DAMAGES[0] as &dyn Fn(&_), &DAMAGES[1], &DAMAGES[2], &reword] {
        permit(&machine, &approved).unwrap();
        assert_eq!(released(&machine), [TEXT]);
        harm(machine.stored(TEXT)[0].as_path());
        assert!(released(&machine).is_empty());
    }

    let refusal = machine.sign(&approved.shown, Outcome::SentBack, &[&ADA]);
    permit(&machine, &approved).unwrap();
    let planted = serde_json::json!({"version": 1, "shown": refusal.shown, "proof": refusal.proof});
    machine.write(&machine.stored(TEXT)[0], &planted.to_string());
    assert!(released(&machine).is_empty());

    permit(&machine, &approved).unwrap();
    machine.set_policy("", &[&BOB]);
    assert!(released(&machine).is_empty());
}
