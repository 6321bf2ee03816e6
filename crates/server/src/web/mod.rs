//! The pages that a person uses. The shell and its assets are public; all under `/web` that
//! shows or changes anything takes a [`Person`](person::Person).

mod assets;
mod blocks;
mod board;
mod card;
mod choice;
mod deciding;
mod gallery;
mod health;
mod history;
mod page;
pub mod pairing;
mod person;
pub(crate) mod preview;
mod progress;
mod registration;
mod roster;
mod session;
mod switches;
mod text;
mod waiting;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

use crate::App;

const MOST_BYTES_FROM_A_STRANGER: usize = 16 << 10;

pub(crate) fn routes() -> Router<App> {
    let for_strangers = Router::new()
        .route("/web/pass", post(session::pass))
        .route("/web/session", post(session::start))
        .route("/web/invitation", post(pairing::invitation))
        .route("/web/pairing", post(pairing::offer))
        .layer(DefaultBodyLimit::max(MOST_BYTES_FROM_A_STRANGER));
    Router::new()
        .route("/", get(assets::shell))
        .route("/board", get(assets::shell))
        .route("/report", get(assets::shell))
        .route("/history", get(assets::shell))
        .route("/pair", get(assets::shell))
        .route("/requests/{number}", get(assets::shell))
        .route("/assets/{name}", get(assets::asset))
        .route("/web/waiting", get(waiting::page))
        .route("/web/update", get(waiting::update))
        .route("/web/requests/{number}", get(waiting::one))
        .route("/preview/{number}/{until}/{seal}/", get(preview::file))
        .route("/preview/{number}/{until}/{seal}/{*path}", get(preview::file))
        .route("/web/board", get(board::page))
        .route("/web/report", get(health::page))
        .route("/web/history", get(history::page))
        .route("/web/draft", post(deciding::draft))
        .route("/web/submit", post(deciding::submit))
        .route("/web/away", post(switches::away))
        .route("/web/pause", post(switches::pause))
        .route("/web/resume", post(switches::resume))
        .merge(for_strangers)
}
