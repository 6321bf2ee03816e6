//! A project with drafts and a signer, and a web server for what it ships.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::mock::{Daemon, free_port};
use crate::support::{Ran, VETOGATE, World, run};

pub const POST: &str = "output/post.md";

pub fn page(title: &str, body: &str) -> String {
    format!(
        "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\"><title>{title}</title>\
         <meta name=\"viewport\" content=\"width=device-width\">\
         <meta name=\"description\" content=\"{title}, from the bakery\"></head>\
         <body><h1>{title}</h1><p>{body}</p></body></html>\n"
    )
}

impl World {
    pub fn write_program(&self, path: &str, text: &str) {
        self.write(path, text);
        fs::set_permissions(self.project.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Serves `www` in the home, and returns the server with its address.
    pub fn web_server(&self) -> (Daemon, String) {
        let port = free_port();
        fs::create_dir_all(self.home.join("www")).unwrap();
        let mut server = self.command("python3");
        server.args(["-m", "http.server", "-b", "127.0.0.1", "-d", "../www", &port.to_string()]);
        (Daemon::start(&mut server, port), format!("http://127.0.0.1:{port}"))
    }

    /// Runs `vetogate` with these variables set to 1.
    pub fn vetogate_with(&self, switches: &[&str], arguments: &[&str]) -> Ran {
        let switches = switches.iter().map(|name| (name, "1"));
        run(self.command(VETOGATE).envs(switches).args(arguments), b"")
    }

    pub fn submit_at(&self, gate: &str, path: &str) -> Ran {
        self.vetogate(&["submit", path, "--gate", gate, "--json"])
    }

    pub fn stage_of(&self, item: &str) -> Value {
        self.vetogate(&["board", item, "--json"]).json()["items"][0]["stage"].clone()
    }

    /// The reasons of the log's entries with this status.
    pub fn logged_as(&self, status: &str) -> Vec<String> {
        let entries = self.log().into_iter().filter(|entry| entry["to"] == status);
        entries.map(|entry| entry["reason"].as_str().unwrap().to_owned()).collect()
    }
}

impl ApprovalFixture {
    pub fn with_draft(policy: &str) -> Self {
        let fixture = Self::new(policy);
        fixture.world.write(POST, "# Rye\n\nThe rye loaf is back.\n");
        fixture
    }

    /// Submits it, and approves the request.
    #[track_caller]
    pub fn pass_gate(&self, gate: &str, path: &str) -> u64 {
        let number = self.world.submit_at(gate, path).waits();
        self.decide(number, Reply::APPROVE, None);
        number
    }

    /// Runs `ship` until it waits, approves that from the inbox, and runs it again.
    #[track_caller]
    pub fn ship_signed(&self, switches: &[&str], arguments: &[&str]) -> Ran {
        let arguments = [&["ship", "--json"], arguments].concat();
        self.decide(self.world.vetogate_with(switches, &arguments).waits(), Reply::APPROVE, None);
        self.world.vetogate_with(switches, &arguments)
    }
}

impl Ran {
    /// The number of the request that it left waiting.
    #[track_caller]
    pub fn waits(&self) -> u64 {
        assert_eq!(self.code, 3, "{self:#?}");
        self.json()["request"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn is_refused_for(&self, words: &str) -> &Self {
        assert_eq!(self.code, 1, "{self:#?}");
        self.mentions(words)
    }

    #[track_caller]
    pub fn mentions(&self, words: &str) -> &Self {
        assert!(self.stdout.contains(words) || self.stderr.contains(words), "{words}: {self:#?}");
        self
    }
}
