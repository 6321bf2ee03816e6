//! Real servers on one database, with many agents waiting on them. The benchmark uses this too.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rustix::process::{Pid, Signal, kill_process};
use vetogate_queue::{BlockingQueue, Error, Hosted, Location, Search};
use vetogate_requests::remote::Remote;
use vetogate_sign::{Content, Outcome, RequestBody, Signature, Signed, Statement, Trust};
use vetogate_sys::Id;

const TIMEOUT: Duration = Duration::from_secs(600);
/// How many agents may be in the middle of filing.
const FILING_AT_ONCE: usize = 8;

pub struct Server {
    pub url: String,
    pub process: Child,
}

impl Server {
    /// `vetogate serve` on this port, or with 0 on any.
    pub fn start(home: &Path, location: &Location, port: u16) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vetogate"));
        command.env_clear().env("HOME", home).current_dir(home);
        command.env("SSL_CERT_FILE", home.join("certificate.pem"));
        if let Location::Postgres(url) = location {
            command.env("VETOGATE_DATABASE", url);
        }
        command.args(["serve", "--listen", &format!("127.0.0.1:{port}")]);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        std::thread::spawn(|| lines.count());
        let address = first.split(' ').nth(2).unwrap().trim_end_matches('.');
        Self { url: format!("http://{address}"), process }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn push(project: &str, agent: usize) -> RequestBody {
    let content = Content::Call {
        tool: "Bash".into(),
        input: serde_json::json!({"command": format!("git push origin agent-{agent}")}),
        directory: "/shop".into(),
        facts: Vec::new(),
    };
    RequestBody::new(project, "claude", "pushes 3 commits to origin", content)
}

pub fn token(queue: &BlockingQueue, name: &str, project: &str) -> String {
    let trust = Trust { project: project.into(), signers: Vec::new() };
    queue.host(&Hosted { title: project.into(), trust }).unwrap();
    queue.create_token(name, project).unwrap()
}

/// Lets `agents` file and wait, then decides each request, twice at once. Returns the time from
/// the start of each decision's recording to its arrival, shortest first.
///
/// It panics if a request is lost, filed twice or decided twice, or if an agent hears anything but
/// the decision that stands. `halfway` runs while the agents file.
pub fn load_test(
    location: &Location,
    servers: &[Server],
    agents: usize,
    halfway: impl Fn() + Sync,
) -> Vec<Duration> {
    let queues =
        [(); 2].map(|()| BlockingQueue::open(location, &vetogate_sys::Clock::real()).unwrap());
    let token = token(&queues[0], "agents", "shop");
    let urls: Vec<_> = servers.iter().map(|server| server.url.parse().unwrap()).collect();
    let (filed, heard) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let agent = |index: usize| {
        let mut urls = urls.clone();
        urls.rotate_left(index % servers.len());
        let remote = Remote::new(urls, &token).unwrap();
        let number = remote.file(&push("shop", index), TIMEOUT).unwrap().number;
        if filed.fetch_add(1, Ordering::Relaxed) == agents / 2 {
            halfway();
        }
        let proof = remote.wait(number, TIMEOUT).unwrap().proof.unwrap();
        heard.lock().unwrap().push((number, proof.decision, Instant::now()));
    };
    let decided: Vec<_> = scope(|scope| {
        for index in 0..agents {
            until(|| filed.load(Ordering::Relaxed) + FILING_AT_ONCE > index, 1);
            scope.spawn(move || agent(index));
        }
        let waiting = || queues[0].waiting(None).unwrap().requests;
        until(|| waiting().iter().filter(|request| request.awaited).count() >= agents, 250);
        (1..=agents as u64).map(|number| decide_twice(&queues, number)).collect()
    });
    let heard = heard.into_inner().unwrap();
    assert_eq!(heard.iter().map(|(number, ..)| number).collect::<HashSet<_>>().len(), agents);
    let newest = queues[0].history(&Search { limit: 1, ..Search::default() }).unwrap();
    assert_eq!(newest.requests[0].number, agents as u64);
    let delay = |(number, decision, arrived): (u64, Id, Instant)| {
        let (standing, began) = decided[number as usize - 1];
        assert_eq!(decision, standing);
        arrived - began
    };
    let mut delays: Vec<_> = heard.into_iter().map(delay).collect();
    delays.sort();
    delays
}

/// An approval races a rejection. Servers do not verify signatures, so any text will do as one.
fn decide_twice(queues: &[BlockingQueue; 2], number: u64) -> (Id, Instant) {
    let request = queues[0].get(number).unwrap();
    let yes = Outcome::approve(&request.shown, Timestamp::now() + TIMEOUT).unwrap();
    let record = |queue: &BlockingQueue, outcome| {
        let decision = request.decision(outcome, None).unwrap();
        let statement = Statement::new(vec![decision.clone()], Timestamp::now()).unwrap();
        match queue.record(&Signed { statement, signature: Signature::Ssh("-".into()) }, "ada") {
            Err(Error::AlreadyDecided(_)) => None,
            recorded => recorded.map(|_| Some(decision.id)).unwrap(),
        }
    };
    let began = Instant::now();
    let (yes, no) = scope(|scope| {
        let no = scope.spawn(|| record(&queues[1], Outcome::SentBack));
        (record(&queues[0], yes), no.join().unwrap())
    });
    (yes.xor(no).expect("exactly one decision stands"), began)
}

fn until(holds: impl Fn() -> bool, milliseconds: u64) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < TIMEOUT, "the agents did not all come to wait");
        sleep(Duration::from_millis(milliseconds));
    }
}
