//! A hook whose requests go to a server on another machine.

use std::sync::mpsc::channel;
use std::thread::scope;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use vetogate_requests::remote::Remote;
use vetogate_requests::{Choice, Reach, Reply, Requests};
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Decision, Outcome, Proof, RequestBody, Statement};

use crate::support::mock::{Mock, eventually, free_port};
use crate::support::servers::{Server, push};
use crate::support::{Answer, VETOGATE, World, run};

const PUBLISH: &str = "npm publish";

/// An agent's machine, and a server's that has no checkout of the project.
struct Team {
    agent: World,
    server_world: World,
    server: Server,
    key: SigningKey,
}

/// The hook's answer to Claude Code. An allow need not give a reason.
fn ask(agent: &World, command: &str) -> Answer {
    let ran = agent.hook("claude", agent.payload("Bash", json!({"command": command})).to_string());
    if ran.stdout.contains(r#""permissionDecision":"allow""#) {
        return Answer { verdict: "allow".to_owned(), reason: String::new() };
    }
    ran.answer()
}

fn connect(agent: &World, servers: &[&str], token: &str) {
    let mut set = agent.command(VETOGATE);
    run(set.args(["remote", "set"]).args(servers), token.as_bytes()).succeeded();
}

impl Team {
    fn new(wait: &str) -> Self {
        let (agent, server_world) =
            (World::guarded(&format!("[approvals]\nwait = {wait:?}\n")), World::new());
        agent.enrol("ada");
        server_world.write("card.json", &agent.vetogate(&["remote", "card"]).succeeded().stdout);
        let token =
            server_world.vetogate(&["token", "create", "ci", "--card", "card.json"]).succeeded();
        let (server, _) = server_world.relay();
        let dead = format!("http://127.0.0.1:{}", free_port());
        connect(&agent, &[&dead, &server.url], &token.stdout);
        Self { key: agent.key("ada"), agent, server_world, server }
    }

    fn decide(&self, number: u64, reply: Reply, feedback: Option<&str>) {
        let requests = Requests::new(&self.server_world.system());
        eventually(|| requests.queue().unwrap().get(number).ok());
        let choice = Choice { number, reply, feedback: feedback.map(str::to_owned) };
        let statement = requests.draft(&[choice]).unwrap();
        requests.submit(&self.key.sign(statement).unwrap()).unwrap();
    }

    /// What the hook answers when this is decided while it waits.
    fn publish(&self, number: u64, reply: Reply, feedback: Option<&str>) -> Answer {
        let agent = &self.agent;
        scope(|scope| {
            let hook = scope.spawn(|| ask(agent, PUBLISH));
            self.decide(number, reply, feedback);
            hook.join().unwrap()
        })
    }
}

#[test]
#[ignore = "needs Python"]
fn a_remote_approval_runs_once_and_a_rejection_brings_its_reason() {
    let team = Team::new("1m");
    assert_eq!(team.publish(1, Reply::APPROVE, None).verdict, "allow");
    team.publish(2, Reply::SendBack, Some("not on a Friday")).denies("not on a Friday");
    assert!(!team.agent.system().state.queue().exists());
}

#[test]
#[ignore = "needs Python"]
fn a_retry_collects_a_late_approval_and_hears_of_its_revocation() {
    let team = Team::new("1s");
    ask(&team.agent, PUBLISH).denies("Nobody decided request 1");
    team.decide(
        1,
        Reply::Approve { reach: Reach::For(Duration::from_secs(600)), arguments: None },
        None,
    );
    for _ in 0..2 {
        assert_eq!(ask(&team.agent, PUBLISH).verdict, "allow");
    }
    team.decide(1, Reply::Revoke, None);
    ask(&team.agent, PUBLISH).denies("Nobody decided request 2");
}

#[test]
#[ignore = "needs Python"]
fn a_remote_approval_gives_nothing_on_a_server_that_has_the_project_too() {
    let server_world = World::guarded("");
    server_world.enrol("ada");
    let token = server_world.vetogate(&["token", "create", "ci"]).succeeded().stdout;
    let project = server_world.vetogate(&["remote", "card"]).json()["project"].take();
    let (server, _) = server_world.relay();
    let remote = Remote::new(vec![server.url.parse().unwrap()], &token).unwrap();
    remote.file(&push(project.as_str().unwrap(), 0), Duration::from_mins(10)).unwrap();
    server_world.signing(&["approve", "1"]).succeeded();
    assert!(remote.wait(1, Duration::ZERO).unwrap().proof.is_some());
    assert_eq!(server_world.vetogate(&["grants", "--json"]).json(), json!([]));
}

#[test]
#[ignore = "needs Python"]
fn a_proposal_that_is_signed_on_the_server_is_applied_where_it_was_made() {
    use crate::proposals::{AFTER, BEFORE, PAGE, POLICY, PRICES};
    let team = Team::new("1s");
    team.agent.write("vetogate.toml", &(team.agent.read("vetogate.toml") + POLICY));
    team.agent.write(PRICES, BEFORE);
    assert_eq!(team.agent.propose(PAGE).code, 3);
    team.decide(1, Reply::APPROVE, None);
    assert_eq!(team.agent.propose(PAGE).succeeded().json()["request"], 1);
    assert_eq!(team.agent.read(PRICES), AFTER);
}

#[test]
#[ignore = "needs Python"]
fn a_question_goes_to_the_server_and_its_answer_can_be_fetched_later() {
    let team = Team::new("1s");
    assert_eq!(team.agent.vetogate(&["ask", "--confirm", "ship", "Ship it?"]).code, 3);
    let yes = serde_json::from_value(json!({"ship": true})).unwrap();
    team.decide(1, Reply::Answer(yes), None);
    let answered = team.agent.vetogate(&["ask", "--request", "1"]).succeeded().json();
    assert_eq!(answered["answers"], json!({"ship": true}));
}

#[test]
#[ignore = "needs Python"]
fn with_the_server_down_calls_pass_and_asks_go_to_the_prompt_or_are_denied() {
    let team = Team::new("1m");
    let for_an_hour =
        Reply::Approve { reach: Reach::For(Duration::from_secs(3600)), arguments: None };
    assert_eq!(team.publish(1, for_an_hour, None).verdict, "allow");
    let Team { agent, server, .. } = team;
    drop(server);
    agent.bash("ls").passes();
    // The approval might have been revoked, so it does not serve.
    agent.bash(PUBLISH).asks("publish");
    let payload = agent.payload("Bash", json!({"command": "git push"})).to_string();
    agent.hook("codex", payload).answer().denies("no inbox server answers");
    assert_eq!(agent.vetogate(&["remote", "status"]).code, 1);
}

#[test]
#[ignore = "needs Python"]
fn a_server_that_invents_alters_or_replays_gets_nothing_past_the_hook() {
    let (agent, stranger) = (World::guarded(""), World::guarded(""));
    let [ada, impostor] = [&agent, &stranger].map(|world| {
        world.enrol("ada");
        world.key("ada")
    });
    let project = agent.vetogate(&["remote", "card"]).json()["project"].take();
    let ((filings, filed), (proofs, proof)) = (channel::<RequestBody>(), channel::<Value>());
    let decided = std::cell::RefCell::new(None::<Value>);
    let server = Mock::start(move |request| {
        let answer = if request.head.contains("/api/v1/token") {
            json!({"name": "ci", "project": project})
        } else if request.head.contains("/api/v1/sync") {
            json!({"paused": false, "requests": Vec::from_iter(&*decided.borrow()), "vetoes": []})
        } else if request.head.starts_with("POST") {
            filings.send(serde_json::from_value(request.body["shown"].clone()).unwrap()).unwrap();
            json!({"number": 1, "state": "waiting"})
        } else if request.head.contains("wait=0") {
            json!({"number": 1, "state": "expired"})
        } else {
            let report = json!({"number": 1, "state": "approved", "proof": proof.recv().unwrap()});
            decided.borrow_mut().insert(report).clone()
        };
        ("200 OK", answer.to_string())
    });
    connect(&agent, &[&server.url], "vgt_00");

    let approval = |key: &SigningKey, shown: &RequestBody| {
        let outcome = Outcome::approve(shown, Timestamp::now() + Duration::from_secs(600)).unwrap();
        let decision = Decision::new(shown, Some(1), outcome, Some("fine")).unwrap();
        let statement = Statement::new(vec![decision.clone()], Timestamp::now()).unwrap();
        json!(Proof::new(decision.id, vec![key.sign(statement).unwrap()]))
    };
    let answered = |command: &str, forge: &dyn Fn(&RequestBody) -> Value| {
        scope(|scope| {
            let hook = scope.spawn(|| ask(&agent, command));
            proofs.send(forge(&filed.recv_timeout(Duration::from_secs(60)).unwrap())).unwrap();
            hook.join().unwrap()
        })
    };
    let refused = "does not verify";
    assert_eq!(answered(PUBLISH, &|_| Value::Null).verdict, "deny");
    answered(PUBLISH, &|shown| approval(&impostor, shown)).denies(refused);
    let altered = |shown: &RequestBody| approval(&ada, shown).to_string().replace("fine", "sure");
    answered(PUBLISH, &|shown| serde_json::from_str(&altered(shown)).unwrap()).denies(refused);
    let elsewhere =
        |shown: &RequestBody| RequestBody { session: Some("another".into()), ..shown.clone() };
    answered(PUBLISH, &|shown| approval(&ada, &elsewhere(shown))).denies(refused);

    let genuine = std::cell::OnceCell::new();
    let replay = |shown: &RequestBody| genuine.get_or_init(|| approval(&ada, shown)).clone();
    assert_eq!(answered(PUBLISH, &replay).verdict, "allow");
    answered(PUBLISH, &replay).denies("it was used");
    answered("cargo publish", &replay).denies(refused);
}

#[test]
#[ignore = "needs Python"]
fn a_token_is_never_sent_in_the_clear_or_kept_for_another_project() {
    let team = Team::new("1m");
    let other = World::guarded("");
    other.enrol("bob");
    let token = team.server_world.vetogate(&["token", "create", "b", "--card", "card.json"]).stdout;
    for (server, cause) in
        [("http://inbox.invalid", "in the clear"), (&team.server.url, "another project")]
    {
        let ran = run(other.command(VETOGATE).args(["remote", "set", server]), token.as_bytes());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_draft_passes_both_gates_on_the_server_and_its_approval_is_spent_once() {
    let team = Team::new("1s");
    let agent = &team.agent;
    for gate in ["text", "final"] {
        team.decide(agent.submit_at(gate, "README.md").waits(), Reply::APPROVE, None);
    }
    let require = || agent.vetogate_with(&["PUBLISH_ENABLED"], &["require", "README.md"]);
    require().succeeded();
    require().is_refused_for("has been spent");
}

/// Files `command` and has it decided after the agent has stopped waiting.
fn decided_late(team: &Team, command: &str, number: u64, reply: Reply) {
    ask(&team.agent, command).denies(&format!("Nobody decided request {number}"));
    team.decide(number, reply, None);
}

const FOR_AN_HOUR: Reply =
    Reply::Approve { reach: Reach::For(Duration::from_hours(1)), arguments: None };

#[test]
#[ignore = "needs Python"]
fn an_approval_that_the_agent_has_fetched_and_not_used_can_still_be_revoked() {
    let team = Team::new("1s");
    decided_late(&team, "git push origin main", 1, Reply::APPROVE);
    // A call with the same target makes the agent fetch it.
    ask(&team.agent, "git push --quiet origin main").denies("Nobody decided request 2");
    team.decide(1, Reply::Revoke, None);
    ask(&team.agent, "git push origin main").denies("Nobody decided request 3");
}

#[test]
#[ignore = "needs Python"]
fn a_revoked_plan_stops_opening_its_paths_on_a_remote_agent() {
    let team = Team::new("1s");
    let (agent, path) = (&team.agent, crate::plans::OLD);
    let asking = ["override", "--reason", "A hotfix.", path];
    team.decide(agent.file_request(&asking), Reply::APPROVE, None);
    agent.vetogate(&asking).succeeded();
    agent.append_to(path).passes();
    team.decide(1, Reply::Revoke, None);
    agent.append_to(path).denies("revoked");
}

#[test]
#[ignore = "needs Python"]
fn a_pause_on_the_server_stops_a_remote_agent_until_it_is_ended() {
    let team = Team::new("1s");
    decided_late(&team, PUBLISH, 1, FOR_AN_HOUR);
    assert_eq!(ask(&team.agent, PUBLISH).verdict, "allow");

    team.server_world.vetogate(&["pause"]).succeeded();
    ask(&team.agent, PUBLISH).denies("pause");
    team.agent.bash("touch new.md").denies("pause");
    team.agent.bash("cat README.md").passes();

    team.server_world.vetogate(&["resume", "--yes"]).succeeded();
    team.agent.bash("touch new.md").passes();
    assert_eq!(ask(&team.agent, PUBLISH).verdict, "allow");
}

#[test]
#[ignore = "needs Python"]
fn a_pause_on_the_server_reaches_an_agent_that_asks_nothing() {
    let team = Team::new("1s");
    team.agent.bash("touch new.md").passes();
    team.server_world.vetogate(&["pause"]).succeeded();
    eventually(|| (team.agent.bash("touch new.md").verdict == "deny").then_some(()));
}

#[test]
#[ignore = "needs Python"]
fn a_remote_kill_that_cannot_be_stored_at_first_is_not_forgotten() {
    let team = Team::new("1s");
    let (agent, push) = (&team.agent, "git push origin main");
    ask(agent, push).denies("Nobody decided request 1");
    decided_late(&team, "git push --quiet origin main", 2, Reply::Kill);
    let grants = agent.system().state.grants();
    let aside = agent.home.join("grants");
    let had_any = std::fs::rename(&grants, &aside).is_ok();
    agent.write(&grants, "");
    assert_eq!(agent.bash(push).verdict, "deny");
    std::fs::remove_file(&grants).unwrap();
    assert_eq!(std::fs::rename(aside, &grants).is_ok(), had_any);

    team.decide(1, FOR_AN_HOUR, None);
    ask(agent, push).denies("was killed");
}

#[test]
#[ignore = "needs Python"]
fn a_remote_kill_that_was_not_heard_or_not_stored_leads_to_no_prompt() {
    let team = Team::new("1s");
    decided_late(&team, PUBLISH, 1, Reply::Kill);
    let Team { agent, server, .. } = team;
    let vetoes = agent.system().state.vetoes();
    vetoes.paths().iter().for_each(|folder| agent.write(folder, ""));
    assert_eq!(agent.bash(PUBLISH).verdict, "deny");
    vetoes.paths().iter().for_each(|folder| std::fs::remove_file(folder).unwrap());

    drop(server);
    agent.bash(PUBLISH).denies("may have said no");
    agent.bash("git push origin main").asks("git.push");
}
