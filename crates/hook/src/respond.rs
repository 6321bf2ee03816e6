//! From the hook's arguments and payload to its reply.

use std::ffi::OsString;
use std::io::Read;

use vetogate_gate::{Caller, Helper, Identity, Ruling, TurnReport, decide};
use vetogate_hosts::{Answer, Event, EventKind, Host, Payload, Reply};
use vetogate_sys::{System, watchdog};

use crate::{HookError, HostClient, config_change, forward, probe};

const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

pub fn read_payload(input: impl Read) -> Result<Vec<u8>, HookError> {
    let mut bytes = Vec::with_capacity(4096);
    let length = input.take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes)?;
    if length as u64 > MAX_PAYLOAD_BYTES { Err(HookError::TooLarge) } else { Ok(bytes) }
}

pub fn respond(
    arguments: impl Iterator<Item = OsString>,
    input: impl Read,
) -> Result<Reply, HookError> {
    let mut arguments = arguments.peekable();
    let host = arguments.next().unwrap_or_default();
    let host: Host = host.to_string_lossy().parse().map_err(HookError::Usage)?;
    let confined_as = arguments.next_if(|word| word == "--agent").map(|_| {
        let name = arguments.next().and_then(|name| name.into_string().ok());
        name.ok_or_else(|| HookError::Usage("--agent takes a name".to_owned()))
    });
    let confined_as = confined_as.transpose()?;
    let system = System::from_pins(arguments)?;
    let bytes = read_payload(input)?;
    if let Some(socket) = vetogate_broker::socket(&system) {
        return forward::hook(&socket, host, &system.home, &bytes).map_err(HookError::Sandbox);
    }

    let payload = Payload::parse(host, &bytes)?;
    let (client, helper) = (HostClient { host, home: &system.home }, Helper(&system));
    if let Some(call) = probe::call_in(&payload) {
        let caller = Caller::new(&system, &client, &helper, "", Identity::default());
        return Ok(host.reply(&probe::answer(call, &caller)?));
    }
    probe::note_call(&system, host);
    if !matches!(payload.event, Event::BeforeTool(_) | Event::ConfigChange { .. }) {
        // There is nothing to block, and at the end of a turn to block is to make the agent go on.
        watchdog::set_exit_code(0);
    }
    let identity = Identity { speaker: payload.agent.clone(), confined_as };
    let caller = Caller::new(&system, &client, &helper, &payload.session, identity);
    let answer = match &payload.event {
        Event::BeforeTool(call) => Some(answer_to(decide(call, &caller)?)),
        Event::ConfigChange { cwd, path: Some(path), .. } => {
            return Ok(config_change::refusal(host, &caller, cwd, path)?.unwrap_or_default());
        }
        Event::AfterTool(call) => caller.after_tool(call).map(context(EventKind::AfterTool)),
        Event::SessionStart { cwd } => {
            caller.session_start(cwd).map(context(EventKind::SessionStart))
        }
        Event::Prompt { cwd, text } => caller.prompt(cwd, text).map(Answer::Notice),
        Event::SubagentStart { cwd } => {
            caller.subagent_start(cwd).map(context(EventKind::SubagentStart))
        }
        Event::SubagentStop => {
            caller.subagent_stop();
            None
        }
        // If the turn already goes on because of a hook, the agent is not held again.
        Event::TurnEnd { cwd, continued } => {
            caller.turn_end(cwd).map(|TurnReport { agent, person }| Answer::TurnEnd {
                agent: agent.filter(|_| !continued),
                person: Some(person),
            })
        }
        Event::ConfigChange { path: None, .. } | Event::Other => None,
    };
    Ok(host.reply(&answer.unwrap_or(Answer::Silence)))
}

fn answer_to(ruling: Ruling) -> Answer {
    match ruling {
        Ruling::Pass { note } => note.map_or(Answer::Silence, context(EventKind::BeforeTool)),
        Ruling::Ask(message) => Answer::Ask(message),
        Ruling::Deny(message) => Answer::Deny(message),
        Ruling::Allow { permit, was_seen: true, note } => Answer::Allow { permit, feedback: note },
        Ruling::Allow { was_seen: false, .. } => Answer::Silence,
    }
}

fn context(event: EventKind) -> impl Fn(String) -> Answer {
    move |text| Answer::Context { event, text }
}
