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

/// The timeout for sending one message.
const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Undelivered {
    why: String,
    /// The delay that the service asked for before a retry.
    retry_after: Option<Duration>,
}

impl Undelivered {
    fn because(why: impl ToString) -> Self {
        Self { why: why.to_string(), retry_after: None }
    }
}
