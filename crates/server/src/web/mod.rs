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
pub mod pairing;
mod person;
pub(crate) mod preview;
mod registration;
mod session;
mod switches;
mod text;
mod waiting;

use std::net::IpAddr;

use askama::Template;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::response::Html;
use axum::routing::{get, post};
use tokio::sync::Semaphore;
use vetogate_sys::Digest;

use crate::{App, Failure, Rate};

const MOST_OPEN_PAGES: usize = 256;
const MOST_BYTES_FROM_A_STRANGER: usize = 16 << 10;

/// Strangers are counted apart from sessions, so that they cannot crowd out a signed-in person.
pub(crate) struct State {
    strangers: Rate<IpAddr>,
    sessions: Rate<Digest>,
    checked: session::Checked,
    open_pages: Semaphore,
}

impl Default for State {
    fn default() -> Self {
        Self {
            strangers: Rate::new(60, 10),
            // Enough to redraw the largest batch.
            sessions: Rate::new(600, 50),
            checked: session::Checked::default(),
            open_pages: Semaphore::new(MOST_OPEN_PAGES),
        }
    }
}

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

type Page = Result<Html<String>, Failure>;

fn render(template: &impl Template) -> Page {
    template.render().map(Html).map_err(Failure::internal)
}
