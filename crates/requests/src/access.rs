//! Connecting an agent's machine to an inbox on another: the server's tokens, and the agent's choice
//! of server. Every change is logged.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use url::Url;
use vetogate_authority::{
    Checkpoint, Log, LogEntry, LogStatus, ProjectPolicy, StateError, person, project_at,
};
use vetogate_queue::{BlockingQueue, Hosted};
use vetogate_sys::{FileError, System, files};
use vetogate_text::{escape, plain};

use crate::remote::{Remote, RemoteError};

const MOST_CARD_BYTES: usize = 1 << 20;

type Result<T, E = AccessError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("this folder is not guarded: run `vetogate init` in the project first")]
    NotGuarded,
    #[error("the project has no signer: add one with `vetogate signer add`")]
    NoSigner,
    #[error("{} is no card", .0.display())]
    BadCard(PathBuf, #[source] io::Error),
    #[error("that token is for another project")]
    OtherProject,
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error(transparent)]
    Queue(#[from] vetogate_queue::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
}

/// The accepted policy of the project that holds `folder`.
pub fn guarded_project(system: &System, folder: &Path) -> Result<ProjectPolicy> {
    project_at(system, folder)?.ok_or(AccessError::NotGuarded)
}

/// A project's card holds what a server must know of it: its name and its signers.
pub fn card_of(project: &ProjectPolicy) -> Result<Hosted> {
    let card = Hosted { title: project.title(), trust: project.trust() };
    if card.trust.signers.is_empty() { Err(AccessError::NoSigner) } else { Ok(card) }
}

pub fn read_card(file: &Path) -> Result<Hosted> {
    let read = || {
        let bytes = files::read_all(File::open(file)?, MOST_CARD_BYTES)?;
        Ok(serde_json::from_str(&plain(String::from_utf8(bytes).map_err(io::Error::other)?))?)
    };
    read().map_err(|error| AccessError::BadCard(file.to_owned(), error))
}

/// A sentence that names the project's signers, escaped.
pub fn who_decides(Hosted { title, trust }: &Hosted) -> String {
    let names: BTreeSet<_> = trust.signers.iter().map(|it| it.name.as_str()).collect();
    escape(&format!("Requests for {title} go to: {}.", Vec::from_iter(names).join(", ")))
}

/// Sends the project's requests to these servers from now on, if one of them accepts the token for
/// this project. Returns what it logged.
pub fn connect(system: &System, card: &Hosted, servers: Vec<Url>, token: &str) -> Result<String> {
    let remote = Remote::new(servers, token)?;
    if remote.identity()?.project != card.trust.project {
        return Err(AccessError::OtherProject);
    }
    remote.save(system, &card.trust.project)?;
    let change = format!("Requests for {} go to {}", card.title, remote.origins().join(", "));
    log(system, &change, LogStatus::Accepted)?;
    Ok(change)
}

/// Keeps the project's requests on this machine from now on.
pub fn disconnect(system: &System, card: &Hosted) -> Result<()> {
    if Remote::forget(system, &card.trust.project)? {
        log(system, &format!("the remote inbox of {}", card.title), LogStatus::Removed)?;
    }
    Ok(())
}

/// The tokens with which remote agents file requests in this server's queue.
pub struct ServerTokens<'a> {
    pub system: &'a System,
    pub queue: &'a BlockingQueue,
}

impl ServerTokens<'_> {
    /// Returns the secret, which is not stored.
    pub fn create(&self, name: &str, card: &Hosted) -> Result<String> {
        self.queue.host(card)?;
        let secret = self.queue.create_token(name, &card.trust.project)?;
        log(self.system, &format!("token {name} for {}", card.title), LogStatus::Accepted)?;
        Ok(secret)
    }

    pub fn update_signers(&self, card: &Hosted) -> Result<()> {
        self.queue.host(card)?;
        log(self.system, &who_decides(card), LogStatus::Accepted)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        self.queue.revoke_token(name)?;
        log(self.system, &format!("token {name}"), LogStatus::Revoked)
    }
}

fn log(system: &System, item: &str, to: LogStatus) -> Result<()> {
    let entry = LogEntry { actor: person(), ..LogEntry::new(Checkpoint::Setup, item, to) };
    Ok(Log::new(system).append(&entry).map(drop)?)
}
