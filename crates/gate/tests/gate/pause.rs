//! A pause, here or on the server that the project's requests go to, denies all but reads.

use vetogate_authority::{DecisionStatus, Pause};
use vetogate_sys::Clock;
use vetogate_test_machine::{DAMAGES, Machine, SECOND};

use crate::agent::{ASKED, Agent, Assertions};
use crate::fakes::set_remote;

const WRITE: &str = "touch new.md";

#[test]
fn a_pause_denies_writes_asks_and_approved_calls_and_lets_reads_pass() {
    let machine = Machine::new("");
    let approved = machine.approve(&Agent::unwatched(&machine).ask(ASKED));
    let agent = Agent::watched(&machine);
    Pause::begin(&machine.system(), "ada").unwrap();
    for line in [WRITE, "sudo true", ASKED] {
        agent.run(line).denies("pause");
    }
    agent.run("cat README.md").passes();
    assert_eq!(machine.status(&approved), DecisionStatus::InForce);
    assert!(agent.inbox.filed.borrow().is_empty());
}

#[test]
fn no_approval_of_a_read_counts_during_a_pause() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine);
    machine.approve(&agent.ask("cat .env"));
    Pause::begin(&machine.system(), "ada").unwrap();
    agent.run("cat .env").denies("pause");
}

#[test]
fn a_pause_holds_where_nothing_is_guarded_and_outlasts_damage_to_its_files() {
    let machine = Machine::unguarded(Clock::real());
    let (agent, system) = (Agent::watched(&machine), machine.system());
    agent.run(ASKED).passes();
    let pause = Pause::begin(&system, "ada").unwrap();
    let copies = machine.stored(&pause.id.to_string());
    DAMAGES[2](&copies[0]);
    DAMAGES[0](&copies[1]);
    agent.run(WRITE).denies("pause");
    Pause::begin(&system, "ada").unwrap().end_unsigned(&system, "ada").unwrap();
    agent.run(WRITE).passes();
}

#[test]
fn a_servers_pause_holds_until_that_server_says_that_it_has_ended() {
    let machine = Machine::new("");
    set_remote(&machine, true);
    let mut agent = Agent::watched(&machine);
    agent.run(WRITE).denies("pause");
    agent.inbox.on_sync = Box::new(|| set_remote(&machine, false));
    agent.inbox.is_down = true;
    agent.run(WRITE).denies("pause");
    agent.run(ASKED).denies("pause");
    agent.run("cat README.md").passes();
    agent.inbox.is_down = false;
    agent.run(WRITE).passes();
}

#[test]
fn an_ask_hears_of_a_servers_pause_before_it_is_filed() {
    let machine = Machine::new("");
    set_remote(&machine, false);
    let mut agent = Agent::watched(&machine);
    agent.inbox.on_sync = Box::new(|| set_remote(&machine, true));
    agent.run(ASKED).denies("paused");
    assert!(agent.inbox.filed.borrow().is_empty());
}

#[test]
fn a_passing_call_asks_its_server_about_a_pause_in_the_background_and_not_each_time() {
    let machine = Machine::new("");
    let mut agent = Agent::watched(&machine);
    agent.inbox.on_sync = Box::new(|| panic!("a passing call waited for the server"));
    let syncs_after = |line| {
        agent.run(line).passes();
        agent.inbox.background_syncs.borrow().len()
    };
    assert_eq!(syncs_after(WRITE), 0);
    set_remote(&machine, false);
    assert_eq!((syncs_after("cat README.md"), syncs_after(WRITE)), (0, 1));

    // The last sync is dated by a file, and so by the real clock.
    let files = vetogate_test_machine::files_below(&machine.system().state.cache());
    let last = files.iter().find(|it| it.to_str().unwrap().contains("synced-")).unwrap();
    machine.clock.set(last.metadata().unwrap().modified().unwrap().try_into().unwrap());
    machine.advance(9 * SECOND);
    assert_eq!(syncs_after(WRITE), 1);
    machine.advance(SECOND);
    assert_eq!(syncs_after(WRITE), 2);
}
