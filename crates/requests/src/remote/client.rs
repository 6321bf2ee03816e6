//! The blocking HTTP client of a remote inbox. It verifies nothing: its caller checks each proof.

use std::cell::Cell;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;
use vetogate_authority::RemoteState;
use vetogate_sign::{RequestBody, RequestReport, RequestState};
use vetogate_sys::{FileError, SecretFile, System, Version};
use vetogate_text::excerpt;

use super::wire::{Complaint, LONGEST_WAIT, NewRequest, SyncAnswer, SyncRequest, TokenIdentity};

/// The timeout for one server's response, on top of any long poll.
const ANSWERING: Duration = Duration::from_secs(5);
/// How long a waiting agent retries while no server answers. It is enough for a restart.
const OUTAGE: Duration = Duration::from_secs(15);
const BETWEEN_ROUNDS: Duration = Duration::from_millis(250);
const MOST_ANSWER_BYTES: u64 = 64 << 20;

/// The servers of one inbox, and a project's token for it. It has no `Debug`, which would print the
/// token.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    version: Version,
    pub servers: Vec<Url>,
    token: String,
    /// The server that answered last, which is tried first.
    #[serde(skip)]
    current: Cell<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("{0} would take the token in the clear: use https://, or http:// to localhost")]
    InTheClear(String),
    #[error("a token starts with vgt_, and is made by `vetogate token create` on the server")]
    NotAToken,
    #[error("no inbox server answers ({0})")]
    Unreachable(String),
    #[error("the inbox server refused: {0}")]
    Refused(String),
    #[error(
        "the file that names this project's inbox server is missing; a person has to run `vetogate remote set` again, or `vetogate remote remove`"
    )]
    Lost,
    #[error("request {0} was not filed from here")]
    NotFiledHere(u64),
}

type Result<T, E = RemoteError> = std::result::Result<T, E>;

impl Remote {
    pub fn new(servers: Vec<Url>, token: &str) -> Result<Self> {
        if let Some(server) = servers.iter().find(|server| !vetogate_http::is_private(server)) {
            return Err(RemoteError::InTheClear(server.to_string()));
        }
        let random = token.trim().strip_prefix("vgt_").ok_or(RemoteError::NotAToken)?;
        if !random.chars().all(|it| it.is_ascii_hexdigit()) {
            return Err(RemoteError::NotAToken);
        }
        let token = token.trim().to_owned();
        Ok(Self { version: Version, servers, token, current: Cell::new(0) })
    }

    /// Reads only the state folder, so that an agent cannot name a server in a project or a
    /// variable.
    pub fn load(system: &System, project: &str) -> Result<Option<Self>, FileError> {
        SecretFile(system.state.remote(project)).load()
    }

    pub fn save(&self, system: &System, project: &str) -> Result<(), FileError> {
        SecretFile(system.state.remote(project)).save(self)?;
        RemoteState::set_paused(system, project, RemoteState::is_paused(system, project))
    }

    /// Returns whether the project had a remote inbox.
    pub fn forget(system: &System, project: &str) -> Result<bool, FileError> {
        let had_one = RemoteState::is_remote(system, project);
        SecretFile(system.state.remote(project)).remove()?;
        RemoteState::forget(system, project).map(|()| had_one)
    }

    pub fn origins(&self) -> Vec<String> {
        self.servers.iter().map(|server| server.origin().ascii_serialization()).collect()
    }

    pub fn identity(&self) -> Result<TokenIdentity> {
        self.call("/api/v1/token", None, ANSWERING)
    }

    /// Idempotent: filing the same request again, on any server, returns the first.
    pub fn file(&self, shown: &RequestBody, waits: Duration) -> Result<RequestReport> {
        let request = NewRequest { shown: shown.clone(), expires_in: waits.as_secs() };
        self.call("/api/v1/requests", Some(&serde_json::json!(request).to_string()), ANSWERING)
    }

    pub fn sync(&self, request: &SyncRequest) -> Result<SyncAnswer> {
        self.call("/api/v1/sync", Some(&serde_json::json!(request).to_string()), ANSWERING)
    }

    /// The request once it is decided or has expired, or as it is when `timeout` is over.
    pub fn wait(&self, number: u64, timeout: Duration) -> Result<RequestReport> {
        let (start, mut down_since) = (Instant::now(), None);
        loop {
            let (round, left) = (Instant::now(), timeout.saturating_sub(start.elapsed()));
            // During an outage, poll without waiting, so that a server's return is seen at once.
            let held = if down_since.is_some() { Duration::ZERO } else { left.min(LONGEST_WAIT) };
            let polled = self.poll(number, held.as_secs_f64().ceil() as u64);
            match polled {
                _ if start.elapsed() >= timeout => return polled,
                Ok(report) if report.state != RequestState::Waiting => return Ok(report),
                Ok(_) if down_since.take().is_some() => continue,
                Ok(_) => {}
                Err(RemoteError::Unreachable(_))
                    if down_since.get_or_insert_with(Instant::now).elapsed() < OUTAGE => {}
                Err(error) => return Err(error),
            }
            sleep(BETWEEN_ROUNDS.saturating_sub(round.elapsed()));
        }
    }

    fn poll(&self, number: u64, seconds: u64) -> Result<RequestReport> {
        let path = format!("/api/v1/requests/{number}?wait={seconds}");
        self.call(&path, None, Duration::from_secs(seconds) + ANSWERING)
    }

    /// Tries each server once, until one answers or refuses.
    fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        body: Option<&str>,
        limit: Duration,
    ) -> Result<T> {
        let mut faults = Vec::new();
        let in_turn = self.servers.iter().enumerate().cycle().skip(self.current.get());
        for (index, server) in in_turn.take(self.servers.len()) {
            let fault = match self.exchange(server, path, body, limit) {
                Ok((200..300, text)) => match serde_json::from_str(&text) {
                    Ok(answer) => {
                        self.current.set(index);
                        return Ok(answer);
                    }
                    Err(error) => format!("its answer cannot be read: {error}"),
                },
                Ok((status, text)) => match (status, serde_json::from_str(&text)) {
                    (408 | 421 | 429 | 500.., Ok(Complaint { error })) => error,
                    (_, Ok(Complaint { error })) => {
                        return Err(RemoteError::Refused(excerpt(&error, 200)));
                    }
                    // A proxy, or something that is no inbox.
                    (_, Err(_)) => format!("status {status}"),
                },
                Err(error) => error.to_string(),
            };
            faults.push(format!(
                "{}: {}",
                server.origin().ascii_serialization(),
                excerpt(&fault, 200)
            ));
        }
        Err(RemoteError::Unreachable(faults.join("; ")))
    }

    fn exchange(
        &self,
        server: &Url,
        path: &str,
        body: Option<&str>,
        limit: Duration,
    ) -> Result<(u16, String), ureq::Error> {
        let url = server.origin().ascii_serialization() + path;
        let (agent, bearer) =
            (vetogate_http::agent(server, limit), format!("Bearer {}", self.token));
        let mut response = match body {
            Some(body) => {
                let request = agent.post(url).header("Authorization", bearer);
                request.content_type("application/json").send(body)?
            }
            None => agent.get(url).header("Authorization", bearer).call()?,
        };
        let text = response.body_mut().with_config().limit(MOST_ANSWER_BYTES).read_to_string()?;
        Ok((response.status().as_u16(), text))
    }
}

/// Calls the health check of the inbox at `origin`. The error says what came back in place of "ok".
pub fn check_health(origin: &str, timeout: Duration) -> Result<(), String> {
    let attempt = || -> Result<(), Box<dyn std::error::Error>> {
        let url = Url::parse(origin)?.join("/health")?;
        let mut response = vetogate_http::agent(&url, timeout).get(url.as_str()).call()?;
        match response.body_mut().read_to_string()?.trim() {
            "ok" => Ok(()),
            other => Err(format!("{} {}", response.status(), excerpt(other, 120)).into()),
        }
    };
    attempt().map_err(|error| error.to_string())
}
