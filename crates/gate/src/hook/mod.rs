//! The hook: one payload in, one reply out.

mod ask;
mod config_change;
mod helper_request;
mod judged;
mod lifecycle;
pub mod probe;
mod process;
mod signed;
mod subagents;
mod tool;
mod turn_end;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use vetogate_authority::StateError;
use vetogate_hosts::{Answer, Event, EventKind, Host, Payload, PayloadError, Reply, Speaker};
use vetogate_sys::{FileError, System, SystemError};

use crate::message::safe_line;
use crate::session::{Session, prune};
use crate::{Identity, forward};
pub use helper_request::{HelperReply, HelperRequest};
pub use process::{block_on_panic, finish};
pub use tool::item;

pub const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error(
        "{0}; usage: vetogate-hook claude|codex|gemini [--agent NAME] [--home, --state, --config, --git PATH]"
    )]
    Usage(String),
    #[error(transparent)]
    System(#[from] SystemError),
    #[error("standard input cannot be read: {0}")]
    Input(#[from] io::Error),
    #[error("the payload is larger than 256 MiB")]
    TooLarge,
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error("the working directory {} does not exist; work from one that does", .0.display())]
    NoDirectory(PathBuf),
    #[error("it reads a private file, and the host names no session by which to remember that")]
    NoSession,
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("its arguments cannot be shown to a person: {0}")]
    Unshowable(serde_json::Error),
    #[error("`vetogate run` does not answer from outside the sandbox: {0}")]
    Sandbox(io::Error),
}

/// Answers the payload in `input`, given the hook's arguments. Whatever goes wrong blocks the call.
pub fn respond(arguments: impl Iterator<Item = OsString>, input: impl Read) -> Reply {
    try_respond(arguments, input).unwrap_or_else(|error| failure(&error))
}

/// The reply when no verdict could be reached.
fn failure(cause: &dyn std::fmt::Display) -> Reply {
    Reply::block(&format!(
        "Vetogate could not judge this call, so it is blocked: {}\nNext: if that is nothing you can put right, tell a person.",
        safe_line(&cause.to_string())
    ))
}

pub fn read_payload(input: impl Read) -> Result<Vec<u8>, HookError> {
    let mut bytes = Vec::with_capacity(4096);
    let length = input.take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes)?;
    if length as u64 > MAX_PAYLOAD_BYTES { Err(HookError::TooLarge) } else { Ok(bytes) }
}

fn try_respond(
    arguments: impl Iterator<Item = OsString>,
    input: impl Read,
) -> Result<Reply, HookError> {
    let mut arguments = arguments.peekable();
    let host = arguments.next().unwrap_or_default();
    let host: Host = host.to_string_lossy().parse().map_err(HookError::Usage)?;
    let name = arguments.next_if(|word| word == "--agent").map(|_| {
        let name = arguments.next().and_then(|name| name.into_string().ok());
        name.ok_or_else(|| HookError::Usage("--agent takes a name".to_owned()))
    });
    let name = name.transpose()?;
    let system = System::from_pins(arguments)?;
    let bytes = read_payload(input)?;
    if let Some(socket) = vetogate_broker::socket(&system) {
        return forward::hook(&socket, host, &system.home, &bytes).map_err(HookError::Sandbox);
    }
    let payload = Payload::parse(host, &bytes)?;
    if let Some(answer) = probe::answer(host, &system, &payload)? {
        return Ok(host.reply(&answer));
    }
    probe::note_call(&system, host);
    let hook =
        Hook::new(host, &system, &payload.session).hearing(&payload.agent).run_as(name.as_deref());
    match &payload.event {
        Event::BeforeTool(tool) => return Ok(host.reply(&hook.before_tool(tool)?)),
        Event::ConfigChange { cwd, path: Some(path), .. } => {
            if let Some(refusal) = hook.refuse_config_change(cwd, path)? {
                return Ok(refusal);
            }
        }
        Event::AfterTool(tool) => {
            let answer = match (hook.after_tool(tool), hook.after_subagent(tool)) {
                (Answer::Context { text, .. }, Some(news)) => {
                    Answer::Context { event: EventKind::AfterTool, text: format!("{text}\n{news}") }
                }
                (answer, news) => news
                    .map_or(answer, |text| Answer::Context { event: EventKind::AfterTool, text }),
            };
            prune(&system);
            return Ok(host.reply(&answer));
        }
        Event::SessionStart { cwd } => return Ok(host.reply(&hook.session_start(cwd))),
        Event::SubagentStart { cwd } => return Ok(host.reply(&hook.subagent_start(cwd))),
        Event::SubagentStop => hook.subagent_stop(),
        Event::TurnEnd { cwd, continued } => return Ok(host.reply(&hook.turn_end(cwd, *continued))),
        Event::ConfigChange { path: None, .. } | Event::Other => {}
    }
    Ok(host.reply(&Answer::Silence))
}

/// Who is calling.
pub struct Hook<'a> {
    host: Host,
    system: &'a System,
    session_id: &'a str,
    /// `None` if the host gave no id: such calls must not share a memory.
    pub session: Option<Session>,
    pub identity: Identity,
}

impl<'a> Hook<'a> {
    pub fn new(host: Host, system: &'a System, session_id: &'a str) -> Self {
        let session = (!session_id.is_empty()).then(|| Session::new(system, session_id));
        Self { host, system, session_id, session, identity: Identity::default() }
    }

    /// Takes the host's word for which of the session's agents is calling.
    pub fn hearing(mut self, speaker: &Speaker) -> Self {
        self.identity.speaker = speaker.clone();
        self
    }

    /// Holds every agent of the session to the manifest of this name.
    pub fn run_as(mut self, name: Option<&str>) -> Self {
        self.identity.confined_as = name.map(str::to_owned);
        self
    }

    /// The folder that the session started in, where that is known.
    pub fn start(&self) -> Option<PathBuf> {
        let variable = match self.host {
            Host::Claude => "CLAUDE_PROJECT_DIR",
            Host::Gemini => "GEMINI_PROJECT_DIR",
            Host::Codex => return self.session.as_ref()?.start(),
        };
        std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
    }

    /// Codex tells a hook only where each command runs, so its start has to be remembered.
    fn remember_start(&self, folder: &Path) {
        if let (Host::Codex, Some(session)) = (self.host, &self.session) {
            session.remember_start(folder);
        }
    }
}
