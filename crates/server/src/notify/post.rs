//! The services that take JSON over HTTP. No text of a message goes into a header.

use std::time::Duration;

use base64ct::{Base64, Encoding};
use serde_json::{Value, json};
use url::Url;
use vetogate_text::excerpt;

use super::channel::topic;
use super::{Message, NotifyChannel, TIMEOUT, Undelivered};

pub(super) fn ntfy(channel: &NotifyChannel, message: &Message) -> Result<(), Undelivered> {
    let (server, topic) = topic(&channel.address).ok_or(Undelivered::because("no topic"))?;
    let body = json!({
        "topic": topic,
        "title": message.title,
        "message": message.lines().join("\n"),
        "click": message.link,
        "priority": 4,
    });
    post(channel, &server, &body)
}

/// Summaries go into `plain_text`, where Slack reads no markup, mention or link.
pub(super) fn slack(channel: &NotifyChannel, message: &Message) -> Result<(), Undelivered> {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let heading = match &message.link {
        Some(link) => format!("*<{}|{}>*", escaped(link), message.title),
        None => format!("*{}*", message.title),
    };
    let plain =
        |line: String| json!({"type": "plain_text", "text": escaped(&line), "emoji": false});
    let texts = [json!({"type": "mrkdwn", "text": heading})].into_iter();
    let texts = texts.chain(message.lines().into_iter().map(plain));
    let blocks: Vec<_> = texts.map(|text| json!({"type": "section", "text": text})).collect();
    let body = json!({"text": message.title, "blocks": blocks, "unfurl_links": false});
    post(channel, &channel.address, &body)
}

pub(super) fn webhook(channel: &NotifyChannel, message: &Message) -> Result<(), Undelivered> {
    let Message { title, link, count, requests, failures } = message;
    let mut body =
        json!({"version": 1, "title": title, "link": link, "count": count, "requests": requests});
    if let Some(body) = body.as_object_mut().filter(|_| !failures.is_empty()) {
        body.insert("failures".to_owned(), json!(failures));
    }
    post(channel, &channel.address, &body)
}

fn post(channel: &NotifyChannel, url: &Url, body: &Value) -> Result<(), Undelivered> {
    let mut request = vetogate_http::agent(url, TIMEOUT).post(url.as_str());
    if let Some(secret) = &channel.secret {
        let basic = |user| Base64::encode_string(format!("{user}:{secret}").as_bytes());
        let authorization = match &channel.user {
            Some(user) => format!("Basic {}", basic(user)),
            None => format!("Bearer {secret}"),
        };
        request = request.header("Authorization", authorization);
    }
    let sent = request.content_type("application/json").send(body.to_string());
    let mut response = sent.map_err(Undelivered::because)?;
    if response.status().is_success() {
        return Ok(());
    }
    let seconds =
        response.headers().get("Retry-After").and_then(|it| it.to_str().ok()?.parse().ok());
    let said = response.body_mut().with_config().limit(4096).read_to_string().unwrap_or_default();
    let why = format!("{} {}", response.status(), excerpt(redacted(channel, said).trim(), 200));
    Err(Undelivered { why: why.trim().to_owned(), retry_after: seconds.map(Duration::from_secs) })
}

/// An error page may repeat the address or the credential that it was sent.
fn redacted(channel: &NotifyChannel, text: String) -> String {
    let address = &channel.address;
    let last = address.path().rsplit('/').find(|segment| !segment.is_empty());
    let secrets = [channel.secret.as_deref(), address.query(), Some(address.path()), last];
    let secrets = secrets.into_iter().flatten().filter(|secret| secret.len() > 1);
    secrets.fold(text, |text, secret| text.replace(secret, "***"))
}
