//! Telling remote agents what was decided, revoked and paused while they were not waiting.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use vetogate_authority::{Pause, RequestSummary};
use vetogate_queue::Request;
use vetogate_requests::remote::wire::{MOST_SYNCED, SyncAnswer, SyncRequest, Veto};
use vetogate_sign::Outcome;

use super::body::read_json;
use super::caller::TokenHolder;
use crate::{App, Failure};

const SHARE_PAUSE_EVERY: Duration = Duration::from_secs(1);

pub(super) async fn answer(
    State(app): State<App>,
    TokenHolder { token, .. }: TokenHolder,
    body: Body,
) -> Result<Json<SyncAnswer>, Failure> {
    let SyncRequest { session, content, requests } = read_json(&app, body).await?;
    if requests.len() > MOST_SYNCED {
        return Err(Failure::invalid(format!("ask about at most {MOST_SYNCED} requests")));
    }
    // Approvals are read before rejections, so that the response never holds an approval without a
    // kill that was signed before it.
    let requests =
        app.queue.of_token(&token, &requests).await?.iter().map(Request::report).collect();
    let vetoed = app.queue.vetoed(&token, session.as_deref(), content.is_none()).await?;
    let veto = |it: &Request| {
        let (request, first) = (RequestSummary::of(&it.shown), it.decided.as_ref()?);
        let bears = first.claim.outcome != Outcome::SentBack || request.content == content;
        Some(Veto { request, proof: it.latest_decision().filter(|_| bears)?.proof.clone() })
    };
    let vetoes = vetoed.iter().filter_map(veto).collect();
    Ok(Json(SyncAnswer { paused: share_pause(&app).await?, requests, vetoes }))
}

/// Shares this machine's pause through the database, also while no agent calls this server.
pub(crate) async fn keep_sharing_pause(app: App) {
    loop {
        // An error here comes up again, and is reported, on an agent's next sync.
        let _ = share_pause(&app).await;
        if tokio::time::timeout(SHARE_PAUSE_EVERY, app.stopped()).await.is_ok() {
            return;
        }
    }
}

/// Whether this machine, or that of another server, is paused.
async fn share_pause(app: &App) -> Result<bool, Failure> {
    let mut shared = app.queue.pauses().await?;
    // Clear every pause, since one may belong to a server that no longer exists. A server that is
    // still paused adds its own again.
    if shared.iter().any(|id| Pause::has_ended(&app.system, *id)) {
        app.queue.clear_pauses().await?;
        shared.clear();
    }
    if let Some(own) =
        Pause::current(&app.system).ok().flatten().filter(|it| !shared.contains(&it.id))
    {
        app.queue.add_pause(own.id).await?;
    }
    Ok(Pause::is_on(&app.system) || !shared.is_empty())
}
