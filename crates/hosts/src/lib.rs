//! Each agent client's payloads, answers and settings.

mod answer;
mod answering_hooks;
mod fields;
mod host;
mod locations;
mod payload;
mod process;
mod prompt;
mod tools;

pub use answer::{Answer, Reply};
pub use fields::PayloadError;
pub use host::Host;
pub use payload::{Event, Payload, Speaker, ToolUse};
pub use prompt::PROMPT_VARIABLE;
