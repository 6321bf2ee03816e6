//! Where notifications go.

use lettre::message::Mailbox;
use serde::{Deserialize, Serialize};
use url::Url;
use vetogate_sys::{Digest, FileError, SecretFile, System, Version};

/// It has no `Debug`: the address of a topic or a webhook is itself a credential.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NotifyChannel {
    pub name: String,
    /// Notifies only of the requests that this signer may decide. `None` is every request.
    pub signer: Option<String>,
    pub service: Service,
    pub address: Url,
    pub user: Option<String>,
    /// The user's password, or without a user, a bearer token.
    pub secret: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    Ntfy,
    Email { from: String, to: String },
    Slack,
    Webhook,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadChannel {
    #[error("the address must start with {0}")]
    Scheme(&'static str),
    #[error("leave the user and password out of the address, and give them apart")]
    CredentialInAddress,
    #[error("over http:// the credential would travel in the clear; use https://")]
    InTheClear,
    #[error("the address must end in a topic of up to 64 letters, digits, - and _")]
    Topic,
    #[error("{0:?} is not an e-mail address")]
    Mailbox(String),
    #[error("a mail server takes a user and a password, or neither")]
    HalfLogin,
}

impl NotifyChannel {
    pub fn check(&self) -> Result<(), BadChannel> {
        let address = &self.address;
        let unless = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let has_scheme =
            |schemes: [&str; 2]| address.has_host() && schemes.contains(&address.scheme());
        let is_bare = address.username().is_empty() && address.password().is_none();
        unless(is_bare, BadChannel::CredentialInAddress)?;
        if let Service::Email { from, to } = &self.service {
            unless(has_scheme(["smtp", "smtps"]), BadChannel::Scheme("smtps:// or smtp://"))?;
            for text in [from, to] {
                unless(text.parse::<Mailbox>().is_ok(), BadChannel::Mailbox(text.clone()))?;
            }
            return unless(self.user.is_some() == self.secret.is_some(), BadChannel::HalfLogin);
        }
        unless(has_scheme(["http", "https"]), BadChannel::Scheme("https:// or http://"))?;
        let has_credential = self.secret.is_some() || self.service == Service::Slack;
        unless(!has_credential || vetogate_http::is_private(address), BadChannel::InTheClear)?;
        unless(self.service != Service::Ntfy || topic(address).is_some(), BadChannel::Topic)
    }

    /// Identifies the channel across servers, whatever each one calls it.
    pub fn id(&self) -> String {
        let identity = serde_json::json!([self.service, self.address, self.signer]);
        Digest::of(identity.to_string()).to_string()
    }

    /// Its destination for display, without the secret part of the address.
    pub fn destination(&self) -> String {
        let host = self.address.host_str().unwrap_or_default();
        match &self.service {
            Service::Ntfy => format!("ntfy at {host}"),
            Service::Email { to, .. } => format!("e-mail to {to}"),
            Service::Slack => format!("Slack at {host}"),
            Service::Webhook => format!("webhook at {host}"),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channels {
    version: Version,
    pub channels: Vec<NotifyChannel>,
}

impl Channels {
    pub fn load(system: &System) -> Result<Self, FileError> {
        Ok(file(system).load()?.unwrap_or(Self { version: Version, channels: Vec::new() }))
    }

    pub fn save(&self, system: &System) -> Result<(), FileError> {
        file(system).save(self)
    }
}

/// The root of an ntfy server and the topic, from the topic's address.
pub(super) fn topic(address: &Url) -> Option<(Url, &str)> {
    let (root, topic) = address.path().trim_end_matches('/').rsplit_once('/')?;
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
    let mut server = address.clone();
    server.set_path(&format!("{root}/"));
    ((1..=64).contains(&topic.len()) && topic.chars().all(is_allowed)).then_some((server, topic))
}

fn file(system: &System) -> SecretFile {
    SecretFile(system.state.notification_channels())
}
