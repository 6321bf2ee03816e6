//! The task that watches the queue and sends. The queue remembers what each channel was told.

use std::time::Duration;

use tokio::task::{JoinSet, spawn_blocking};
use vetogate_queue::{ChannelFailure, Error, Result};

use super::{Channels, Message, NotifyChannel, Undelivered};
use crate::App;
use crate::warning::warn;

/// Requests that come within one round go out as one message.
const ROUND: Duration = Duration::from_secs(1);
/// So do those that follow a message within this time.
const QUIET: Duration = Duration::from_secs(10);
/// If a server dies while it sends, another takes over after this long.
const LEASE: Duration = Duration::from_secs(120);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_secs(300);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

pub(crate) async fn run(app: App) {
    let mut deliveries = JoinSet::new();
    let mut last_fault = None;
    loop {
        tokio::select! {
            () = app.stopped() => break,
            () = tokio::time::sleep(ROUND) => {}
        }
        while deliveries.try_join_next().is_some() {}
        let fault = start(&app, &mut deliveries).await.err().map(|error| error.to_string());
        if let Some(fault) = fault.as_ref().filter(|_| fault != last_fault) {
            warn(&format!("no notifications go out: {fault}"));
        }
        last_fault = fault;
    }
    deliveries.join_all().await;
}

/// The channels are read each round, so a change to them needs no restart.
async fn start(
    app: &App,
    deliveries: &mut JoinSet<()>,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    for channel in Channels::load(&app.system)?.channels {
        // Read before claiming, since a claim takes the database's write lock.
        if app.queue.unnotified(&channel.id()).await?.is_empty() {
            continue;
        }
        let numbers = app.queue.claim_unnotified(&channel.id(), LEASE).await?;
        let app = app.clone();
        deliveries.spawn(async move {
            if let Err(error) = deliver(&app, &channel, &numbers).await {
                warn(&format!("notifying {}: {error}", channel.name));
            }
        });
    }
    Ok(())
}

async fn deliver(app: &App, channel: &NotifyChannel, numbers: &[u64]) -> Result<()> {
    let (id, Some(&last)) = (channel.id(), numbers.last()) else { return Ok(()) };
    let message = compose(app, channel, numbers).await?;
    if message.count == 0 {
        return app.queue.notified(&id, last, Duration::ZERO).await;
    }
    let sender = channel.clone();
    let sent = spawn_blocking(move || sender.send(&message)).await;
    let Err(Undelivered { why, retry_after }) =
        sent.unwrap_or_else(|error| Err(Undelivered::because(error)))
    else {
        return app.queue.notified(&id, last, QUIET).await;
    };
    let earlier = app.queue.failure(&id).await?.map_or(0, |failure| failure.attempts);
    let backoff = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(earlier)).min(LAST_RETRY);
    let retry = backoff.max(retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER));
    warn(&format!("notifying {} failed: {why}; next try in {} s", channel.name, retry.as_secs()));
    app.queue.notify_failed(&id, &why, retry).await
}

async fn compose(app: &App, channel: &NotifyChannel, numbers: &[u64]) -> Result<Message> {
    let mut message = Message::empty();
    for &number in numbers {
        let request = match app.queue.get(number).await {
            Err(Error::Unreadable { .. }) => continue,
            request => request?,
        };
        let signer = channel.signer.clone();
        let theirs = app.with_requests(move |requests| {
            let is_theirs = signer.is_none_or(|signer| requests.may_decide(&request, &signer));
            Ok(is_theirs.then(|| (requests.title(&request.shown.project), request)))
        });
        if let Some((title, request)) =
            theirs.await.map_err(|it| Error::Database(it.to_string()))?
        {
            message.add(&request, &title, &app.site);
        }
    }
    Ok(message)
}

/// A sentence for each channel whose messages do not go out.
pub async fn failures(app: &App) -> Vec<String> {
    let channels = match Channels::load(&app.system) {
        Ok(channels) => channels.channels,
        Err(error) => return vec![format!("No notifications go out: {error}")],
    };
    let mut sentences = Vec::new();
    for channel in channels {
        if let Ok(Some(ChannelFailure { why, .. })) = app.queue.failure(&channel.id()).await {
            sentences.push(format!("Notifications to {} are failing: {why}", channel.name));
        }
    }
    sentences
}
