//! Everything that Vetogate knows about each agent client.
//!
//! Each client has a folder here, which fills in one [`Description`](description::Description).
//! Code elsewhere asks a [`Host`] for a part of that, and never which host it is.

mod answer;
mod claude;
mod codex;
mod description;
pub mod doctor;
mod events;
mod fields;
mod gemini;
mod host;
pub mod install;
mod locations;
mod oversized;
mod payload;
mod process;
mod protocol;
pub mod rules;
pub mod sandbox;
pub mod settings;
mod tools;
pub mod transcripts;

pub use answer::{Answer, Reply};
pub use description::Demo;
pub use events::{EventKind, Events};
pub use fields::PayloadError;
pub use host::{DEMO, DEMO_HOST, Host, PROMPT_VARIABLE};
pub use locations::Locations;
pub use oversized::MAX_INPUT_BYTES;
pub use payload::{Event, Payload, Speaker, ToolUse};
pub use process::HOOK;
pub use protocol::{ConfigChange, Protocol};
pub use tools::Tools;
