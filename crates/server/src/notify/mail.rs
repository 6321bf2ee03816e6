//! E-mail, through the user's own SMTP server.

use std::error::Error;

use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{SmtpTransport, Transport};

use super::{Message, NotifyChannel, TIMEOUT, Undelivered};

pub(super) fn send(
    channel: &NotifyChannel,
    from: &str,
    to: &str,
    message: &Message,
) -> Result<(), Undelivered> {
    let attempt = || -> Result<_, Box<dyn Error>> {
        let paragraphs = [Some(message.lines().join("\n")), message.link.clone()];
        let mail = lettre::Message::builder()
            .from(from.parse()?)
            .to(to.parse()?)
            .subject(&message.title)
            .message_id(None)
            .header(ContentType::TEXT_PLAIN)
            .body(paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))?;
        Ok(transport(channel)?.send(&mail)?)
    };
    attempt().map(drop).map_err(Undelivered::because)
}

/// `smtp://` means STARTTLS, and never falls back to the clear, unless the server is this machine.
fn transport(channel: &NotifyChannel) -> Result<SmtpTransport, lettre::transport::smtp::Error> {
    let mut address = channel.address.clone();
    if address.scheme() == "smtp" && !vetogate_http::is_loopback(&address) {
        address.set_query(Some("tls=required"));
    }
    let mut transport = SmtpTransport::from_url(address.as_str())?.timeout(Some(TIMEOUT));
    if let Some((user, password)) = channel.user.clone().zip(channel.secret.clone()) {
        transport = transport.credentials(Credentials::new(user, password));
    }
    Ok(transport.build())
}
