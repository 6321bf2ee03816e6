//! A guarded project with a signer whose key is unlocked, and an agent that nobody watches.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use vetogate_authority::{AcceptTarget, Authority, enrol, project_at};
use vetogate_queue::Cursor;
use vetogate_requests::{Choice, Reply, Requests};
use vetogate_sign::Signed;
use vetogate_sign::private::SigningKey;

use crate::support::{Answer, Ran, World, run};

pub const PUSH: &str = "git push origin main";

pub struct ApprovalFixture {
    pub world: World,
    pub key: SigningKey,
    pub requests: Requests,
}

pub fn new_key(world: &World, name: &str) -> SigningKey {
    let path = world.system().state.keys().join(name);
    SigningKey::create(&path, name, || Ok("a passphrase for tests".to_owned().into())).unwrap()
}

impl ApprovalFixture {
    /// Its `main` is one commit ahead of `origin`.
    pub fn new(policy: &str) -> Self {
        let world = World::new();
        world.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
        world.git(&["remote", "add", "origin", "../remote.git"]);
        world.git(&["fetch", "-q", "origin"]);
        world.write("vetogate.toml", policy);
        world.accept(&world.project);
        let fixture = Self::around(world);
        fixture.world.commit();
        fixture
    }

    /// Enrols "ada" in a project that is already guarded.
    pub fn around(world: World) -> Self {
        let key = new_key(&world, "ada");
        let signer = vetogate_policy::Signer {
            name: "ada".into(),
            key: key.public_key().to_string(),
            kinds: Vec::new(),
        };
        enrol(&world.system(), AcceptTarget::Project(&world.project), signer, "test").unwrap();
        let requests = Requests::new(&world.system());
        Self { world, key, requests }
    }

    pub fn payload(&self, command: &str) -> Value {
        self.world.payload("Bash", json!({ "command": command }))
    }

    pub fn send(&self, payload: &Value) -> Answer {
        let mut hook = self.world.hook_command("claude");
        read(run(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0"), payload.to_string().as_bytes()))
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.send(&self.payload(command))
    }

    /// A hook that has been started, and still lacks the end of its input.
    pub fn start(&self, command: &str) -> Child {
        let mut hook = self.world.hook_command("claude");
        hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0");
        let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        write!(hook.stdin.as_mut().unwrap(), "{}", self.payload(command)).unwrap();
        hook
    }

    /// Makes a call that must end as a waiting request, and returns its number.
    #[track_caller]
    pub fn ask(&self, command: &str) -> u64 {
        let answer = self.bash(command);
        answer.denies("waits for a signature");
        let (_, rest) = answer.reason.split_once("vetogate approve ").unwrap();
        rest.split('`').next().unwrap().parse().unwrap()
    }

    /// Returns once an agent waits for this request.
    pub fn until_awaited(&self, number: u64) {
        let (queue, mut cursor) = (self.requests.queue().unwrap(), Cursor::default());
        while !queue.get(number).is_ok_and(|request| request.awaited) {
            let changes = queue.changes(cursor, Duration::from_secs(120)).unwrap();
            assert!(!changes.numbers.is_empty(), "nobody came to wait for request {number}");
            cursor = changes.cursor;
        }
        // The hook logs the wait while its helper is already waiting.
        let log = self.world.system().state.log();
        let mention = format!("\"request\":{number},");
        let is_logged = |_| {
            std::thread::sleep(Duration::from_millis(5));
            self.world.read(&log).contains(&mention)
        };
        assert!((0..10_000).any(is_logged), "request {number} was never logged");
    }

    pub fn signed(
        &self,
        key: &SigningKey,
        number: u64,
        reply: Reply,
        feedback: Option<&str>,
    ) -> Signed {
        let choice = Choice { number, reply, feedback: feedback.map(str::to_owned) };
        key.sign(self.requests.draft(&[choice]).unwrap()).unwrap()
    }

    pub fn decide(&self, number: u64, reply: Reply, feedback: Option<&str>) {
        self.requests.submit(&self.signed(&self.key, number, reply, feedback)).unwrap();
    }

    pub fn authority(&self) -> Authority {
        let system = self.world.system();
        Authority::of(&system, &project_at(&system, &self.world.project).unwrap().unwrap()).unwrap()
    }

    pub fn approve(&self, command: &str) -> u64 {
        let number = self.ask(command);
        self.decide(number, Reply::APPROVE, None);
        number
    }

    /// The statuses that the log shows for a request, in order.
    pub fn history(&self, number: u64) -> Vec<String> {
        let entries = self.world.log().into_iter().filter(|entry| entry["request"] == number);
        entries.map(|entry| entry["to"].as_str().unwrap().to_owned()).collect()
    }
}

pub fn instead(command: &str) -> Reply {
    let arguments = Some(json!({ "command": command }));
    Reply::Approve { reach: vetogate_requests::Reach::Once, arguments }
}

pub fn finish(hook: Child) -> Answer {
    let output = hook.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    read(Ran { code: output.status.code().unwrap(), stdout, stderr: String::new() })
}

/// An `allow` has no reason, so all that the hook said stands in for it.
fn read(ran: Ran) -> Answer {
    match ran.stdout.contains(r#""permissionDecision":"allow""#) {
        true => Answer { verdict: "allow".to_owned(), reason: ran.stdout },
        false => ran.answer(),
    }
}

impl Answer {
    #[track_caller]
    pub fn allows(&self, text: &str) {
        assert!(self.verdict == "allow" && self.reason.contains(text), "{self:#?}");
    }
}
