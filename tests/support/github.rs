//! As much of GitHub's REST API as approvals take, on this machine, over a real repository.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use url::Url;

use crate::support::World;
use crate::support::mock::{Mock, Received};

pub const TOKEN: &str = "a-token-for-tests";

pub struct MockGithub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

/// One pull request, number 7, from `feat` into `main`, by the account `agent`.
#[derive(Default)]
pub struct State {
    project: PathBuf,
    url: String,
    pub reviews: Vec<Value>,
    pub is_closed: bool,
    /// The plan was merged from a branch of another name.
    pub is_merged: bool,
    /// The status line and headers of every answer, if it is not the usual one.
    pub refusal: Option<&'static str>,
    pub requests: usize,
}

impl MockGithub {
    pub fn start(world: &World) -> Self {
        let state =
            Arc::new(Mutex::new(State { project: world.project.clone(), ..State::default() }));
        let served = state.clone();
        let url = Mock::start(move |request| served.lock().unwrap().answer(request)).url;
        state.lock().unwrap().url.clone_from(&url);
        Self { url, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Adds a review of what is on `feat` now.
    pub fn review(&self, login: &str, verdict: &str) {
        let mut state = self.state();
        let commit = state.head();
        state
            .reviews
            .push(json!({ "user": account(login), "state": verdict, "commit_id": commit }));
    }
}

fn account(login: &str) -> Value {
    json!({ "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" } })
}

impl State {
    fn git(&self, arguments: &[&str]) -> Option<String> {
        let output =
            Command::new("git").arg("-C").arg(&self.project).args(arguments).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    fn head(&self) -> String {
        self.git(&["rev-parse", "feat"]).unwrap().trim().to_owned()
    }

    fn pull(&self) -> Value {
        json!({
            "number": 7,
            "state": if self.is_closed || self.is_merged { "closed" } else { "open" },
            "merged_at": self.is_merged.then_some("2027-01-01T00:00:00Z"),
            "user": account("agent"),
            "head": { "sha": self.head() },
        })
    }

    fn answer(&mut self, request: &Received) -> (&'static str, String) {
        self.requests += 1;
        if !request.head.contains(&format!("Bearer {TOKEN}")) {
            return ("401 Unauthorized", json!({ "message": "Bad credentials" }).to_string());
        }
        if let Some(refusal) = self.refusal {
            return (refusal, json!({ "message": "No" }).to_string());
        }
        let url: Url =
            format!("{}{}", self.url, request.head.split(' ').nth(1).unwrap()).parse().unwrap();
        let query = |key| url.query_pairs().find(|it| it.0 == key).map(|it| it.1.into_owned());
        let path: Vec<_> =
            url.path().trim_start_matches("/repos/acme/app").split('/').skip(1).collect();
        let body = match path.as_slice() {
            ["user"] => account("Lead"),
            ["pulls"] if query("head").unwrap() == "acme:feat" && !self.is_merged => {
                json!([self.pull()])
            }
            ["commits"] if self.is_merged => json!([{ "sha": "merged" }]),
            ["pulls" | "commits"] => json!([]),
            ["commits", "merged", "pulls"] => json!([self.pull()]),
            ["pulls", "7"] => self.pull(),
            ["pulls", "7", "files"] => {
                let names = self.git(&["diff", "--name-only", "main...feat"]).unwrap();
                names.lines().map(|name| json!({ "filename": name })).collect()
            }
            ["pulls", "7", "reviews"] => {
                return self.page(query("page").map_or(1, |it| it.parse().unwrap()));
            }
            ["collaborators"] => json!([account("Lead")]),
            ["collaborators", login, "permission"] => {
                json!({ "permission": if *login == "visitor" { "read" } else { "write" } })
            }
            ["contents", file @ ..] => {
                let text =
                    self.git(&["show", &format!("{}:{}", query("ref").unwrap(), file.join("/"))]);
                return text.map_or(("404 Not Found", String::new()), |text| ("200 OK", text));
            }
            ["git", "trees", commit] => {
                let format =
                    r#"--format={"path":"%(path)","mode":"%(objectmode)","sha":"%(objectname)"}"#;
                let listing = self.git(&["ls-tree", "-r", format, commit]).unwrap();
                let tree: Value = listing.lines().map(|it| it.parse::<Value>().unwrap()).collect();
                json!({ "tree": tree, "truncated": false })
            }
            _ => return ("404 Not Found", String::new()),
        };
        ("200 OK", body.to_string())
    }

    fn page(&self, number: usize) -> (&'static str, String) {
        let link = |page, relation| {
            format!("<{}/repos/acme/app/pulls/7/reviews?page={page}>; rel=\"{relation}\"", self.url)
        };
        let mut head = format!("200 OK\r\nLink: {}", link(1, "first"));
        if self.reviews.len() > number * 100 {
            head += &format!(", {}", link(number + 1, "next"));
        }
        (
            head.leak(),
            json!(self.reviews.chunks(100).nth(number - 1).unwrap_or_default()).to_string(),
        )
    }
}
