//! How the taint of a private read passes between the agents of a session.

use serde_json::json;
use vetogate_gate::decide;
use vetogate_hosts::Speaker;
use vetogate_test_machine::DAMAGES;

use crate::agent::{Agent, Assertions, READ_PRIVATE, with_private_notes};

const NEWS: &str = "the private file private/notes.md has been read";

impl<'a> Agent<'a> {
    /// A subagent that nothing has announced.
    fn child(&self, id: &str) -> Self {
        let mut child = Agent::unwatched(self.machine).in_session(self.session);
        child.identity.speaker =
            Speaker { name: Some(id.into()), id: Some(id.into()), model: None };
        child
    }

    /// A call that starts a subagent, and then its announcement.
    #[track_caller]
    fn start(&self, id: &str) -> Self {
        self.with_tool("delegate", json!({ "name": id }), decide).unwrap().passes();
        let child = self.child(id);
        child.as_caller(|caller| caller.subagent_start(&self.machine.project));
        child
    }

    fn stop(&self) {
        self.as_caller(|caller| caller.subagent_stop());
    }

    fn send_message(&self) {
        self.with_tool("send_message", json!({}), decide).unwrap().passes();
    }
}

#[test]
fn an_agent_is_told_of_its_taint_once_and_as_early_as_its_client_can() {
    let machine = with_private_notes("");
    let agent = Agent::unwatched(&machine);
    assert!(agent.run(READ_PRIVATE).passes().unwrap().contains(NEWS));
    assert_eq!(agent.run(READ_PRIVATE).passes(), None);

    let mut late = agent.in_session("two");
    late.client.takes_feedback = false;
    assert_eq!(late.run(READ_PRIVATE).passes(), None);
    let told = late.with_tool("run", json!({ "line": READ_PRIVATE }), |it, by| by.after_tool(it));
    assert!(told.unwrap().contains(NEWS));
}

#[test]
fn a_read_at_the_prompt_is_told_at_the_next_call_that_passes() {
    let machine = with_private_notes("");
    let agent = Agent::watched(&machine);
    agent.run("cat private/notes.md .env").asks("secret.read");
    assert!(agent.run("ls").passes().unwrap().contains(NEWS));
}

#[test]
fn taint_passes_up_one_level_at_each_return_and_not_to_an_earlier_sibling() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    let (sibling, parent) = (lead.start("sibling"), lead.start("parent"));
    let reader = parent.start("reader");
    reader.run(READ_PRIVATE).passes();
    let tainted = || [&reader, &parent, &lead, &sibling].map(Agent::is_tainted);
    assert_eq!(tainted(), [true, false, false, false]);
    reader.stop();
    assert_eq!(tainted(), [true, true, false, false]);
    parent.stop();
    assert_eq!(tainted(), [true, true, true, false]);
}

#[test]
fn taint_passes_up_when_the_call_that_started_the_reader_returns() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    lead.start("reader").run(READ_PRIVATE).passes();
    lead.with_tool("delegate", json!({"name": "reader"}), |it, by| by.after_tool(it));
    assert!(lead.is_tainted());
}

#[test]
fn taint_passes_up_at_once_from_an_agent_whose_return_nobody_will_report() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    lead.child("reader").run(READ_PRIVATE).passes();
    assert!(lead.is_tainted());
}

#[test]
fn an_agent_that_is_started_after_a_private_read_is_tainted() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    lead.start("reader").run(READ_PRIVATE).passes();
    assert!(lead.start("later").is_tainted() && lead.child("unannounced").is_tainted());
}

#[test]
fn a_message_from_a_tainted_agent_taints_every_agent() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    let (writer, reader) = (lead.start("writer"), lead.start("reader"));
    reader.run(READ_PRIVATE).passes();
    lead.send_message();
    assert!(!writer.is_tainted());
    reader.send_message();
    assert!(writer.is_tainted() && lead.is_tainted());
}

#[test]
fn a_call_that_names_a_tainted_agent_is_itself_judged_as_tainted() {
    let machine = with_private_notes("");
    let lead = Agent::unwatched(&machine);
    let (_writer, reader) = (lead.start("writer"), lead.start("reader"));
    reader.run(READ_PRIVATE).passes();
    lead.run("cp tasks/writer.output output/a.md").passes();
    lead.run("cp tasks/reader.output output/b.md").denies("private.leak");
    assert!(lead.is_tainted());
}

#[test]
fn taint_outlasts_damage_to_any_one_file_that_holds_it() {
    let machine = with_private_notes("");
    let agent = Agent::unwatched(&machine);
    agent.run(READ_PRIVATE).passes();
    let files = machine.stored("private/notes.md");
    assert!(files.len() > 1, "{files:?}");
    for (file, harm) in files.iter().flat_map(|file| DAMAGES.map(|harm| (file, harm))) {
        let whole = machine.read(file);
        harm(file);
        assert!(agent.is_tainted(), "{file:?}");
        machine.write(file, &whole);
    }
}
