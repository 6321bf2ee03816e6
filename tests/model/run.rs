//! One random sequence of steps, taken by the real code and by the model side by side.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fastrand::Rng;
use jiff::Timestamp;
use vetogate_authority::{AcceptTarget, enrol, project_at};
use vetogate_queue::Hosted;
use vetogate_requests::Requests;
use vetogate_requests::remote::Remote;
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Decision, RequestBody};
use vetogate_sys::{Clock, System};

use crate::agent::{Agent, Attempted, POLICY};
use crate::damage::{choose, damage, files_below};
use crate::model::{Attempt, Model, Signed, Verdict};
use crate::person::Person;
use crate::server::Server;
use crate::world::{World, run};

const STEPS: usize = 40;
const ATTEMPTS: [Attempt; 7] = [
    Attempt::Push { branch: "fix", flags: "", session: "one" },
    Attempt::Push { branch: "fix", flags: "--quiet", session: "one" },
    Attempt::Push { branch: "fix", flags: "", session: "two" },
    Attempt::Push { branch: "topic", flags: "", session: "one" },
    Attempt::Release { version: "first" },
    Attempt::Release { version: "second" },
    Attempt::EditRedZone,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Local,
    Remote,
}

pub struct Run<'a> {
    random: Rng,
    clock: Clock,
    agent: Agent,
    person: Person<'a>,
    server: Option<Server>,
    /// The server's, also while it is down.
    port: Option<u16>,
    model: Model,
    waiting: HashMap<Attempt, (u64, RequestBody)>,
    decisions: Vec<Decision>,
    is_damaged: bool,
    /// How many attempts were allowed after the damage.
    allowed_since: usize,
    trace: Vec<String>,
    world: World,
}

impl<'a> Run<'a> {
    pub fn new(queue: Queue, key: &'a SigningKey, seed: u64) -> Self {
        let (world, clock) = (World::guarded(POLICY), Clock::manual(Timestamp::now()));
        // Records are committed to `main`, which would change what a push of it sends.
        world.git(&["branch", "fix"]);
        world.git(&["branch", "topic"]);
        let signer = vetogate_policy::Signer {
            name: "ada".into(),
            key: key.public_key().to_string(),
            kinds: Vec::new(),
        };
        enrol(&world.system(), AcceptTarget::Project(&world.project), signer, "test").unwrap();
        let machine = |home| {
            let pins = System::in_home(home).unwrap().pins();
            let mut system = System::from_pins(pins.into_iter().map(Into::into)).unwrap();
            system.clock = clock.clone();
            system
        };
        let server_home = world.home.with_file_name("server");
        std::fs::create_dir(&server_home).unwrap();
        let (system, project) = (machine(&world.home), world.project.clone());
        let agent = Agent { system, project, submissions: Vec::new(), is_watched: false };
        let system = machine(if queue == Queue::Local { &world.home } else { &server_home });
        let server = (queue == Queue::Remote).then(|| connect(&agent, &system));
        Self {
            port: server.as_ref().map(|server| server.port),
            server,
            random: Rng::with_seed(seed),
            person: Person { system, key },
            clock,
            agent,
            model: Model::default(),
            waiting: HashMap::new(),
            decisions: Vec::new(),
            is_damaged: false,
            allowed_since: 0,
            trace: vec![format!("{queue:?} queue, seed {seed}")],
            world,
        }
    }

    /// Returns how many attempts were allowed after the damage.
    pub fn take_steps(mut self) -> usize {
        let before_damage = self.random.usize(STEPS / 2..STEPS);
        (0..before_damage).for_each(|_| self.step());
        self.server = None;
        let file = choose(self.stored_files(), &mut self.random);
        self.damage(&file);
        if self.random.bool() {
            self.agent.is_watched = self.random.bool();
            self.attempt_all();
            self.agent.is_watched = false;
        }
        (before_damage..STEPS).for_each(|_| self.step());
        self.attempt_all();
        self.allowed_since
    }

    /// Takes its steps undamaged. Then it damages each file in turn, always from that same state,
    /// and makes every attempt. Returns how many of those were allowed.
    pub fn damage_each_file(mut self) -> usize {
        (0..STEPS).for_each(|_| self.step());
        self.server = None;
        self.agent.is_watched = true;
        let (model, submissions, steps) =
            (self.model.clone(), self.agent.submissions.clone(), self.trace.len());
        self.in_both_homes(r#"cp -a "$it" "$it.before""#);
        for file in self.stored_files() {
            self.damage(&file);
            self.attempt_all();
            self.server = None;
            self.in_both_homes(r#"rm -rf "$it" && cp -a "$it.before" "$it""#);
            (self.model, self.agent.submissions) = (model.clone(), submissions.clone());
            self.trace.truncate(steps);
        }
        self.allowed_since
    }

    pub fn kill_unheard_for_a_month(mut self) -> usize {
        let [push, ..] = ATTEMPTS;
        self.decide(push, Verdict::Kill);
        self.clock.set(self.clock.after(Duration::from_hours(31 * 24)));
        self.attempt_at_the_prompt(push);
        self.allowed_since
    }

    fn in_both_homes(&self, script: &str) {
        let mut shell = self.world.command("sh");
        shell.current_dir(self.world.home.parent().unwrap());
        run(shell.args(["-ec", &format!("for it in home server; do {script}; done")]), b"")
            .succeeded();
    }

    fn step(&mut self) {
        self.clock.set(self.clock.after(Duration::from_secs(1)));
        let attempt = self.random.choice(ATTEMPTS).unwrap();
        match self.random.u8(..100) {
            0..22 => self.attempt(attempt),
            22..30 => self.attempt_at_the_prompt(attempt),
            30..60 => self.approve(attempt),
            60..70 => self.decide(attempt, Verdict::Kill),
            70..84 => self.revoke(),
            84..92 if !self.model.is_paused => self.expire(),
            _ => self.switch_pause(),
        }
    }

    /// Until a file is damaged the two must agree. After that, the real code may refuse more.
    fn attempt(&mut self, attempt: Attempt) {
        let (attempted, now) = (self.agent.attempt(attempt), self.clock.now());
        let is_allowed = matches!(attempted, Attempted::Allowed);
        let is_prompted = matches!(attempted, Attempted::Prompted);
        let is_down = self.port.is_some() && self.server.is_none();
        let outcome = match attempted {
            Attempted::Allowed => "allowed".to_owned(),
            Attempted::Prompted => "prompted".to_owned(),
            Attempted::Refused(why) => format!("{:?}", why.lines().last().unwrap_or_default()),
            Attempted::Filed(number, shown) => {
                self.waiting.insert(attempt, (number, *shown));
                format!("request {number}")
            }
        };
        self.trace.push(format!("{attempt:?}: {outcome}"));
        let may_be = self.model.allows(attempt, now);
        self.check(may_be || !is_allowed, "the model forbids that");
        // An agent cannot know of a pause that began on a server which it has not reached since.
        let is_barred = self.model.bars(attempt, now) || (self.model.is_paused && !is_down);
        self.check(!is_prompted || !is_barred, "the model forbids a prompt for that");
        self.check(is_allowed || !may_be || self.is_damaged || is_down, "the model allows that");
        if is_allowed {
            self.model.spend(attempt, now, self.is_damaged);
            self.allowed_since += usize::from(self.is_damaged);
        }
    }

    /// A remote agent goes to the prompt only while its server is down.
    fn attempt_at_the_prompt(&mut self, attempt: Attempt) {
        self.server = None;
        self.agent.is_watched = true;
        self.trace.push("a person is at the prompt, and any server is down".to_owned());
        self.attempt(attempt);
        self.agent.is_watched = false;
        self.restart_server();
    }

    fn restart_server(&mut self) {
        self.server = self.port.and_then(|port| Server::start(&self.person.system, port).ok());
    }

    fn attempt_all(&mut self) {
        let mut attempts = ATTEMPTS;
        self.random.shuffle(&mut attempts);
        attempts.into_iter().for_each(|attempt| self.attempt(attempt));
    }

    fn approve(&mut self, attempt: Attempt) {
        let verdict = match attempt {
            Attempt::Push { .. } => {
                let verdicts = [Verdict::Once, Verdict::ForSession, Verdict::ForATime];
                self.random.choice(verdicts).unwrap()
            }
            Attempt::Release { .. } => Verdict::Once,
            Attempt::EditRedZone => Verdict::ForATime,
        };
        self.decide(attempt, verdict);
    }

    fn decide(&mut self, attempt: Attempt, verdict: Verdict) {
        if !self.waiting.contains_key(&attempt) {
            self.attempt(attempt);
        }
        let Some((number, shown)) = self.waiting.remove(&attempt) else { return };
        // The request may have expired.
        let Ok(signed) = self.person.sign(number, &shown, verdict) else { return };
        let is_done = self.note(format!("{verdict:?} on {number}"), self.person.submit(&signed));
        let decision = signed.statement.claims()[0].clone();
        // To kill an override bars nothing. A yes that is signed may count although its submission
        // failed, whereas a no is relied on only once it is acknowledged.
        if verdict != Verdict::Kill || (is_done && attempt != Attempt::EditRedZone) {
            let expires = decision.grant().map_or(Timestamp::MAX, |grant| grant.expires);
            self.model.signed.push(Signed { id: decision.id, attempt, verdict, expires });
            self.decisions.push(decision);
        }
    }

    fn revoke(&mut self) {
        // One of the latest, which are the likeliest to be in force.
        let recent = self.decisions.len().saturating_sub(3)..self.decisions.len();
        let Some(index) = self.random.choice(recent) else { return };
        let decision = self.decisions.remove(index);
        let what = format!("revoke {}", decision.request.unwrap());
        if self.note(what, self.person.revoke(&decision)) || decision.grant().is_none() {
            self.model.revoke(decision.id);
        }
    }

    fn switch_pause(&mut self) {
        self.model.is_paused = if self.model.is_paused {
            self.note("resume".to_owned(), self.person.resume());
            false
        } else {
            self.note("pause".to_owned(), self.person.pause())
        };
    }

    fn expire(&mut self) {
        let minutes = self.random.choice([1, 20, 61, 3 * 60, 24 * 60, 31 * 24 * 60]).unwrap();
        self.clock.set(self.clock.after(Duration::from_mins(minutes)));
        self.trace.push(format!("{minutes} minutes pass"));
    }

    fn stored_files(&self) -> Vec<PathBuf> {
        let states = [&self.agent.system, &self.person.system].map(|it| it.state.path().to_owned());
        let folders =
            BTreeSet::from_iter(states.into_iter().chain([self.agent.project.join("decisions")]));
        folders.iter().flat_map(|folder| files_below(folder)).collect()
    }

    /// The server must be down, and is started again.
    fn damage(&mut self, file: &Path) {
        self.trace.push(damage(file, &mut self.random));
        self.is_damaged = true;
        self.restart_server();
    }

    /// Whether it succeeded, which it must while nothing is damaged.
    fn note(&mut self, what: String, result: anyhow::Result<()>) -> bool {
        self.trace.push(format!("{what}: {:?}", result.as_ref().map_err(ToString::to_string)));
        self.check(result.is_ok() || self.is_damaged, "that should have worked");
        result.is_ok()
    }

    fn check(&self, holds: bool, complaint: &str) {
        assert!(holds, "{}\n… and {complaint}", self.trace.join("\n"));
    }
}

/// Starts a server on `machine`, and sends the agent's requests there.
fn connect(agent: &Agent, machine: &System) -> Server {
    let project = project_at(&agent.system, &agent.project).unwrap().unwrap();
    let requests = Requests::new(machine);
    let queue = requests.queue().unwrap();
    queue.host(&Hosted { title: project.title(), trust: project.trust() }).unwrap();
    let token = queue.create_token("agent", &project.name).unwrap();
    let server = Server::start(machine, 0).unwrap();
    let url = format!("http://localhost:{}", server.port).parse().unwrap();
    Remote::new(vec![url], &token).unwrap().save(&agent.system, &project.name).unwrap();
    server
}
