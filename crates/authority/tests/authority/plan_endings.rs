//! A plan that is revoked or superseded stays closed: in an older checkout, after damage to the
//! record that ends it, and on a machine that has only the files, as in CI.

use std::fs;

use vetogate_authority::DecisionStatus;
use vetogate_authority::decisions::{PlanRequirements, Records, title};
use vetogate_sign::Outcome;
use vetogate_test_machine::{
    Answered, DAMAGES, Machine, RED_FILE, SECOND, files_below, flip_bit_of, plan,
};

use crate::support::{assert_closed, assert_open, await_cached, opening, record_files};

const OTHER_FILE: &str = "db/migrations/0002_refunds.sql";

fn supersede(machine: &Machine, earlier: &Answered) -> Answered {
    let line = format!("{} refunds", earlier.id());
    machine.approve(&plan(machine, OTHER_FILE, &[(title::SUPERSEDES, &line)]))
}

fn revoke(machine: &Machine, earlier: &Answered) -> Answered {
    machine.revoke(earlier)
}

/// Each way to end a plan, with what is then said of it.
type Ending = (fn(&Machine, &Answered) -> Answered, &'static str, DecisionStatus);
const ENDINGS: [Ending; 2] = [
    (revoke, "is revoked", DecisionStatus::Revoked),
    (supersede, "is superseded by", DecisionStatus::Replaced),
];

/// Leaves the project's files and the accepted policy, as a new clone has them.
fn forget_decisions(machine: &Machine) {
    let state = machine.system().state;
    for folder in [state.grants(), state.path().join("mirror"), state.cache()] {
        let _ = fs::remove_dir_all(folder);
    }
    let _ = fs::remove_file(state.log());
}

#[test]
fn a_plan_that_was_ended_here_stays_closed_in_an_older_checkout() {
    for (end, why, status) in ENDINGS {
        let machine = Machine::new("");
        let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
        await_cached(&machine, RED_FILE);
        end(&machine, &signed);
        assert_closed(&machine, RED_FILE, why);
        machine.git(&["reset", "-q", "--hard", "HEAD~"]);
        assert_closed(&machine, RED_FILE, "is revoked");
        assert_eq!(machine.status(&signed), status);
    }
}

#[test]
fn an_ending_that_came_with_a_pull_is_remembered_too() {
    for (end, why, status) in ENDINGS {
        let machine = Machine::new("");
        let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
        end(&machine, &signed);
        forget_decisions(&machine);
        assert_closed(&machine, RED_FILE, why);
        machine.git(&["reset", "-q", "--hard", "HEAD~"]);
        assert_closed(&machine, RED_FILE, "is revoked");
        assert_eq!(machine.status(&signed), status);
    }
}

#[test]
fn a_revocation_whose_record_is_not_here_yet_closes_a_cached_plan() {
    let machine = Machine::new("");
    let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
    await_cached(&machine, RED_FILE);
    let proof = machine.revocation(&signed, &vetogate_test_machine::ADA).proof;
    machine.authority().admit_veto(&proof, &Default::default()).unwrap();
    assert_closed(&machine, RED_FILE, "is revoked");
}

#[test]
fn an_ending_with_either_file_damaged_holds_on_a_machine_that_never_saw_it_whole() {
    for (end, ..) in ENDINGS {
        let machine = Machine::new("");
        let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
        let [page, signature] = record_files(&machine, &end(&machine, &signed));
        let flip = |file: &_| flip_bit_of(file, &signed.id().to_string());
        let harms =
            DAMAGES.iter().flat_map(|harm| [(&page, harm as &dyn Fn(&_)), (&signature, harm)]);
        for (file, harm) in harms.chain([(&signature, &flip as &dyn Fn(&_))]) {
            let whole = machine.read(file);
            harm(file.as_path());
            forget_decisions(&machine);
            assert_closed(&machine, RED_FILE, "The plan");
            machine.write(file, &whole);
        }

        // Nothing but that record kept it closed.
        [page, signature].iter().for_each(|file| DAMAGES[2](file));
        forget_decisions(&machine);
        assert_open(&machine, RED_FILE);
    }
}

#[test]
#[ignore = "slow"]
fn no_flipped_bit_in_the_signature_file_of_an_ending_opens_its_plan_in_ci() {
    for (end, ..) in ENDINGS {
        let machine = Machine::new("");
        let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
        let [_, signature] = record_files(&machine, &end(&machine, &signed));
        let project = machine.accepted();
        let requirements =
            PlanRequirements::of(&project.policy, &project.name, machine.clock.now());
        let mut files = files_below(signature.parent().unwrap());
        files.sort_by_key(|file| *file != signature);
        let named = |file: &std::path::PathBuf| {
            (file.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(file).unwrap())
        };
        let whole: Vec<_> = files.iter().map(named).collect();
        for place in 0..whole[0].1.len() {
            let mut files = whole.clone();
            files[0].1[place] ^= 1;
            let all = Records::read(files);
            let record = all.records().iter().find(|it| it.claim().id == signed.id()).unwrap();
            assert!(all.validate(record, &requirements).is_err(), "byte {place}");
        }
    }
}

#[test]
fn a_damaged_revocation_closes_no_other_plan_and_no_later_one_of_the_same_words() {
    let machine = Machine::new("");
    let shown = plan(&machine, RED_FILE, &[]);
    machine.approve(&plan(&machine, OTHER_FILE, &[(title::TITLE, "Wider ids")]));
    let revoked = machine.approve(&shown);
    let [_, signature] = record_files(&machine, &machine.revoke(&revoked));
    machine.advance(SECOND);
    machine.approve(&shown);
    let flip = |file: &_| flip_bit_of(file, &revoked.id().to_string());
    for harm in [&flip as &dyn Fn(&_), &DAMAGES[0]] {
        harm(signature.as_path());
        assert_open(&machine, RED_FILE);
        assert_open(&machine, OTHER_FILE);
    }
}

#[test]
fn a_revocation_is_recorded_although_the_note_of_where_its_plan_was_filed_is_lost() {
    for harm in DAMAGES {
        let machine = Machine::new("");
        let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
        harm(&machine.stored("\"written\"")[0]);
        machine.revoke(&signed);
        forget_decisions(&machine);
        assert_closed(&machine, RED_FILE, "is revoked");
    }
}

#[test]
fn taking_back_a_refusal_leaves_no_record_and_opens_nothing() {
    let machine = Machine::new("");
    machine.revoke(&machine.decide(&plan(&machine, RED_FILE, &[]), Outcome::SentBack));
    assert_eq!(opening(&machine, RED_FILE), Err(String::new()));
    let pages = files_below(&machine.project.join("decisions"));
    assert!(pages.iter().all(|file| file.extension().unwrap() != "md"), "{pages:?}");
}
