//! Anyone may pause. Only a signature on that very pause ends it.

use vetogate_authority::{CallAnswer, MACHINE, Pause};
use vetogate_sign::{Content, Outcome, RequestBody};
use vetogate_test_machine::{ADA, Answered, DAMAGES, EVE, Machine, push};

use crate::support::{answer, approval, request, runs, used};

fn resumption(pause: &Pause) -> RequestBody {
    RequestBody::new(MACHINE, "test", "resumes", Content::Resume { pause: pause.id })
}

/// Whether agents work again after it.
fn resumes(machine: &Machine, Answered { shown, proof }: &Answered) -> bool {
    let _ = Pause::end(&machine.system(), proof, shown);
    !Pause::is_on(&machine.system())
}

#[test]
fn a_pause_holds_back_an_approval_in_hand_and_leaves_it_unused() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.approve(&shown);
    let in_hand = approval(&machine, &shown);
    let resume = resumption(&Pause::begin(&machine.system(), "test").unwrap());
    assert!(matches!(answer(&machine, &shown), CallAnswer::Paused));
    assert_eq!(machine.authority().permit_call(&in_hand, request(&shown), &used()).unwrap(), None);
    assert!(resumes(&machine, &machine.sign(&resume, machine.yes(&resume), &[&ADA])));
    assert!(runs(&machine, &shown));
}

#[test]
fn a_stranger_a_refusal_and_the_end_of_an_earlier_pause_end_nothing() {
    let machine = Machine::new("");
    let system = machine.system();
    let first = Pause::begin(&system, "test").unwrap();
    assert_eq!(Pause::begin(&system, "again").unwrap(), first);
    let shown = resumption(&first);
    assert!(!resumes(&machine, &machine.sign(&shown, machine.yes(&shown), &[&EVE])));
    assert!(!resumes(&machine, &machine.sign(&shown, Outcome::SentBack, &[&ADA])));
    assert!(!Pause::has_ended(&system, first.id));
    let signed = machine.sign(&shown, machine.yes(&shown), &[&ADA]);
    assert!(resumes(&machine, &signed));

    Pause::begin(&system, "test").unwrap();
    assert!(!resumes(&machine, &signed));
    assert!(Pause::has_ended(&system, first.id));
}

#[test]
fn a_persons_word_ends_a_pause_only_where_it_is_certain_that_nobody_can_sign() {
    let machine = Machine::new("");
    let system = machine.system();
    let pause = Pause::begin(&system, "test").unwrap();
    assert!(pause.end_unsigned(&system, "test").is_err());
    let mut files = vetogate_test_machine::files_below(&system.state.accepted());
    files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    for file in files.iter().chain([&system.state.registry()]) {
        let whole = machine.read(file);
        DAMAGES[2](file);
        assert!(pause.end_unsigned(&system, "test").is_err(), "{file:?}");
        machine.write(file, &whole);
    }
    machine.set_policy("", &[]);
    pause.end_unsigned(&system, "test").unwrap();
    assert!(!Pause::is_on(&system));
}
