//! Telling people that a request waits. A message holds a summary and a link, and decides nothing.

mod channel;
mod health;
mod mail;
mod message;
mod notifier;
mod post;
mod send;

use std::time::Duration;

pub use channel::{BadChannel, Channels, NotifyChannel, Service};
pub use health::unhealthy;
pub use message::Message;
pub use notifier::failures;
pub(crate) use notifier::run;

/// How long a service may take over one message.
const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Undelivered {
    why: String,
    /// How long the service asked to be left alone.
    retry_after: Option<Duration>,
}

impl Undelivered {
    fn because(why: impl ToString) -> Self {
        Self { why: why.to_string(), retry_after: None }
    }
}
