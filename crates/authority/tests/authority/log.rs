//! The statements that the log carries.

use serde_json::json;
use vetogate_authority::{DecisionSource, Log, LogEntry, LogStatus};
use vetogate_sign::{Decision, Outcome, Proof, Quorum, RequestBody, Statement};
use vetogate_test_machine::{ADA, BOB, DAMAGES, HOUR, Machine, files_below, push};

use crate::support::runs;

/// Approves them all with one signature, and gives the first of them the reason.
fn approve_together(machine: &Machine, all: &[RequestBody], reason: Option<&str>) {
    let decision = |(shown, number): (&RequestBody, u64)| {
        let reason = reason.filter(|_| number == 1);
        Decision::new(shown, Some(number), machine.yes(shown), reason).unwrap()
    };
    let decisions = all.iter().zip(1..).map(decision).collect();
    let signed = ADA.sign(Statement::new(decisions, machine.clock.now()).unwrap());
    let authority = machine.authority();
    for (shown, decision) in all.iter().zip(signed.statement.claims()) {
        let proof = Proof::new(decision.id, vec![signed.clone()]);
        authority.admit(&proof, shown, DecisionSource::ThisMachine).unwrap();
    }
}

fn last_expanded(machine: &Machine) -> LogEntry {
    let mut entry = machine.entries().pop().unwrap();
    Log::new(&machine.system()).expand(&mut entry);
    entry
}

#[test]
#[ignore = "slow"]
fn two_hundred_approvals_in_one_statement_take_under_a_megabyte_and_verify() {
    let machine = Machine::new("");
    let all: Vec<_> = (0..200).map(|number| push(&machine, &format!("b{number}"))).collect();
    approve_together(&machine, &all, None);
    let (system, signers) = (machine.system(), machine.accepted().trust().signers);
    let sizes = files_below(system.state.path()).into_iter().map(|it| it.symlink_metadata());
    let stored: u64 = sizes.map(|it| it.unwrap().len()).sum();
    assert!(stored < 1_000_000, "the log and all else take {stored} bytes");

    let log = Log::new(&system);
    let audit = log.verify_statements(&signers).unwrap();
    assert_eq!((audit.verified, audit.unlisted.len(), audit.fault), (200, 0, None));
    assert_eq!(log.verify().unwrap().fault, None);
    assert!(runs(&machine, &all[199]) && !runs(&machine, &all[199]) && runs(&machine, &all[0]));
}

#[test]
fn an_entry_that_shares_its_statement_is_expanded_to_a_proof_that_verifies() {
    let machine = Machine::new("");
    approve_together(&machine, &["a", "b"].map(|it| push(&machine, it)), None);
    let stored = machine.entries().pop().unwrap().statement.unwrap();
    assert!(serde_json::from_value::<Proof>(stored).is_err());
    let proof = serde_json::from_value(last_expanded(&machine).statement.unwrap()).unwrap();
    let verified = machine.accepted().trust().verify(&proof, &Quorum::ONE).unwrap();
    assert_eq!(verified.decision().request, Some(2));
}

#[test]
fn a_statement_that_holds_a_secret_verifies_and_is_neither_logged_nor_expanded() {
    const SECRET: &str = "hunter2hunter2";
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let arguments = json!({"command": "deploy", "env": {"API_TOKEN": SECRET}});
    machine.decide(&shown, Outcome::approve_changed(&shown, arguments, machine.clock.after(HOUR)));
    assert!(!json!(last_expanded(&machine)).to_string().contains(SECRET));
    let reason = format!("Use PASSWORD={SECRET} for it.");
    approve_together(&machine, &["a", "b"].map(|it| push(&machine, it)), Some(&reason));
    assert!(!json!(last_expanded(&machine)).to_string().contains(SECRET));

    assert!(!machine.read(machine.system().state.log()).contains(SECRET));
    let audit = Log::new(&machine.system()).verify_statements(&[]).unwrap();
    assert_eq!((audit.verified, audit.fault), (3, None));
}

#[test]
fn a_shared_statement_that_is_damaged_fails_the_audit_and_gives_nothing() {
    let machine = Machine::new("");
    let all = ["a", "b"].map(|it| push(&machine, it));
    approve_together(&machine, &all, None);
    let file = &files_below(&machine.system().state.statements())[0];
    let whole = machine.read(file);
    let replace = |file: &_| {
        let other = machine.sign(&all[0], machine.yes(&all[0]), &[&ADA]);
        machine.write(file, &json!(other.proof.signed[0]).to_string());
    };
    for harm in [&DAMAGES[1] as &dyn Fn(&_), &DAMAGES[2], &replace] {
        harm(file.as_path());
        let fault = Log::new(&machine.system()).verify_statements(&[]).unwrap().fault;
        assert!(fault.is_some() && !runs(&machine, &all[0]));
        assert_eq!(machine.authority().damage().unwrap().len(), 2);
        assert_eq!(last_expanded(&machine), machine.entries().pop().unwrap());
        machine.write(file, &whole);
    }
    assert!(runs(&machine, &all[0]));
}

#[test]
fn the_audit_names_keys_that_have_left_and_fails_on_an_entry_that_misquotes_its_statement() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    machine.kill(&push(&machine, "main"));
    machine.set_policy("", &[&BOB]);
    let (system, today) = (machine.system(), machine.accepted().trust().signers);
    let audit = Log::new(&system).verify_statements(&today).unwrap();
    assert_eq!((audit.verified, audit.unlisted.len(), audit.fault), (1, 1, None));

    let genuine = machine.entries().into_iter().find(|it| it.statement.is_some()).unwrap();
    let whole = machine.read(system.state.log());
    for misquoted in [
        LogEntry { to: LogStatus::Approved, ..genuine.clone() },
        LogEntry { request: Some(2), ..genuine.clone() },
        LogEntry { keys: vec![today[0].key.to_string()], ..genuine },
    ] {
        let entry = Log::new(&system).append(&misquoted).unwrap();
        let fault = Log::new(&system).verify_statements(&today).unwrap().fault;
        assert_eq!(fault.map(|it| it.entry), Some(entry), "{misquoted:?}");
        machine.write(system.state.log(), &whole);
    }
}
