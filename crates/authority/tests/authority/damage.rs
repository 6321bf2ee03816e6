//! Damage to stored decisions opens nothing, and is reported. Tidying removes only what has ended.

use std::fs;

use vetogate_authority::{Authority, Damage};
use vetogate_sign::Outcome;
use vetogate_test_machine::{ADA, BOB, DAMAGES, HOUR, Machine, files_below, flip_bit_of, push};

use crate::support::{Offline, is_killed, request, runs};

fn damage(machine: &Machine) -> Vec<Damage> {
    machine.authority().damage().unwrap()
}

#[test]
fn a_damaged_approval_gives_nothing_and_is_reported_until_it_is_taken_in_again() {
    let machine = Machine::new("");
    let approved = machine.approve(&push(&machine, "main"));
    let file = &machine.stored("\"lapses\"")[0];
    let digest = approved.decision().shown.to_string();
    let flip = |file: &_| flip_bit_of(file, &digest);
    for harm in [&DAMAGES[0] as &dyn Fn(&_), &DAMAGES[1], &flip] {
        harm(file.as_path());
        assert!(!runs(&machine, &approved.shown));
        assert_eq!(damage(&machine), [Damage::Approval(file.clone())]);
        machine.admit(approved.clone());
        assert_eq!(damage(&machine), []);
    }
    assert!(runs(&machine, &approved.shown));
}

#[test]
fn the_approval_of_a_signer_who_has_left_is_no_damage() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    machine.approve(&push(&machine, "main"));
    machine.set_policy("", &[&BOB]);
    assert_eq!(damage(&machine), []);
}

#[test]
fn either_copy_of_a_kill_holds_and_restores_the_other() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.kill(&shown);
    let copies = machine.stored("\"checksum\"");
    assert_eq!(copies.len(), 2);
    let retarget = |file: &_| machine.write(file, &machine.read(file).replace("main", "mail"));
    let harms = [&DAMAGES[0] as &dyn Fn(&_), &DAMAGES[1], &DAMAGES[2], &retarget];
    for (copy, harm) in copies.iter().flat_map(|copy| harms.map(|harm| (copy, harm))) {
        harm(copy.as_path());
        assert!(is_killed(&machine, &shown));
        harm(copy.as_path());
        assert_eq!(damage(&machine), [Damage::OneCopy(copies[0].clone())]);
        assert_eq!(damage(&machine), []);
    }
}

#[test]
fn a_kill_with_both_copies_damaged_is_an_error_for_the_calls_of_its_session() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.approve(&shown);
    machine.kill(&shown);
    machine.stored("\"checksum\"").iter().for_each(|copy| DAMAGES[1](copy));
    assert!(machine.authority().answer(request(&shown), &Offline).is_err());
    assert!(matches!(machine.authority().damage().unwrap()[..], [Damage::BothCopies(_)]));
}

#[test]
fn a_use_and_a_revocation_outlast_damage_to_both_copies_of_their_count() {
    let machine = Machine::new("");
    let [spent, revoked] = ["a", "b"].map(|branch| machine.approve(&push(&machine, branch)));
    assert!(runs(&machine, &spent.shown));
    machine.revoke(&revoked);
    let counts = machine.stored("\"revoked\"");
    assert_eq!(counts.len(), 4);
    counts.iter().for_each(|copy| DAMAGES[0](copy));
    for ended in [spent, revoked] {
        assert!(!runs(&machine, &machine.admit(ended).shown));
    }
}

#[test]
fn of_two_counts_that_disagree_the_one_that_allows_less_holds() {
    let machine = Machine::new("");
    let [spent, revoked] = ["a", "b"].map(|branch| machine.approve(&push(&machine, branch)));
    assert!(runs(&machine, &spent.shown));
    machine.revoke(&revoked);
    for ended in [spent, revoked] {
        let mut copies = machine.stored("\"revoked\"");
        copies.retain(|copy| copy.ends_with(format!("{}.json", ended.id())));
        assert_eq!(copies.len(), 2);
        for copy in copies {
            machine.write(copy, r#"{"version": 1, "uses": 0, "revoked": false}"#);
            assert!(!runs(&machine, &machine.admit(ended.clone()).shown));
        }
    }
}

#[test]
fn the_log_brings_back_kills_uses_and_revocations_if_all_their_files_are_lost() {
    let machine = Machine::new("");
    let [spent, revoked] = ["a", "b"].map(|branch| machine.approve(&push(&machine, branch)));
    let killed = machine.kill(&push(&machine, "c"));
    assert!(runs(&machine, &spent.shown));
    machine.revoke(&revoked);
    for folder in ["grants", "mirror"] {
        fs::remove_dir_all(machine.system().state.path().join(folder)).unwrap();
    }
    assert!(is_killed(&machine, &killed.shown));
    for ended in [spent, revoked] {
        assert!(!runs(&machine, &machine.admit(ended).shown));
    }
}

#[test]
fn an_approval_that_cannot_be_logged_gives_nothing_and_a_kill_still_holds() {
    let machine = Machine::new("");
    let (approved, killed) = (push(&machine, "a"), push(&machine, "b"));
    let (authority, log) = (machine.authority(), machine.system().state.log());
    fs::remove_file(&log).unwrap();
    fs::create_dir(&log).unwrap();
    for (shown, outcome) in [(&approved, machine.yes(&approved)), (&killed, Outcome::kill(&killed))]
    {
        let proof = machine.sign(shown, outcome, &[&ADA]).proof;
        let source = vetogate_authority::DecisionSource::ThisMachine;
        assert!(authority.admit(&proof, shown, source).is_err());
    }
    fs::remove_dir(&log).unwrap();
    assert!(!runs(&machine, &approved));
    assert!(is_killed(&machine, &killed));
}

#[test]
fn tidying_removes_what_is_kept_for_expired_approvals_and_nothing_else() {
    let machine = Machine::new("");
    let (expired, killed) = (machine.approve(&push(&machine, "a")), push(&machine, "b"));
    let (spent, shown) = (machine.approve(&push(&machine, "c")), push(&machine, "d"));
    machine.kill(&killed);
    machine.decide(&shown, Outcome::approve_until(&shown, machine.clock.after(2 * HOUR)));
    assert!(runs(&machine, &spent.shown));

    // The clock may be wrong, so an approval's count must outlast its file.
    let system = machine.system();
    Authority::tidy(&system, machine.clock.after(HOUR)).unwrap();
    let left = files_below(&system.state.grants());
    let left = left.iter().filter(|file| !file.is_symlink()).map(|it| it.display().to_string());
    assert!(!left.collect::<String>().contains(&expired.id().to_string()));
    assert!(!runs(&machine, &machine.admit(spent).shown));
    assert!(runs(&machine, &shown) && is_killed(&machine, &killed));
}
