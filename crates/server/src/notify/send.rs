//! Handing a message to the service behind a channel.

use super::{Message, NotifyChannel, Service, Undelivered, mail, post};

impl NotifyChannel {
    /// Sends once, without retrying. It blocks.
    pub fn send(&self, message: &Message) -> Result<(), Undelivered> {
        self.check().map_err(Undelivered::because)?;
        match &self.service {
            Service::Ntfy => post::ntfy(self, message),
            Service::Email { from, to } => mail::send(self, from, to, message),
            Service::Slack => post::slack(self, message),
            Service::Webhook => post::webhook(self, message),
        }
    }
}
