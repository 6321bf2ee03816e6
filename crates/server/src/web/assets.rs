//! The empty HTML page that every address serves, and the static files that are compiled in.

use askama::Template;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::page::{Page, render};
use crate::{App, Failure};

macro_rules! assets {
    ($($content_type:literal: $($name:literal),+;)+) => {
        &[$($(($name, $content_type, include_bytes!(concat!("../../assets/", $name)))),+),+]
    };
}

const ASSETS: &[(&str, &str, &[u8])] = assets! {
    "application/manifest+json": "manifest.json";
    "image/png": "icon-192.png", "icon-512.png";
    "image/svg+xml": "icon.svg";
    "text/css; charset=utf-8": "base.css", "health.css", "items.css", "requests.css";
    "text/javascript; charset=utf-8":
        "deciding.js", "live.js", "main.js", "page.js", "pairing.js", "passkey.js", "server.js";
};

#[derive(Template)]
#[template(path = "shell.html")]
struct ShellPage {
    url: String,
}

pub async fn shell(State(app): State<App>) -> Page {
    render(&ShellPage { url: app.site.url() })
}

pub async fn asset(Path(wanted): Path<String>) -> Result<impl IntoResponse, Failure> {
    let found = ASSETS.iter().find(|(name, ..)| *name == wanted);
    let (_, content_type, bytes) =
        found.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "there is no such file"))?;
    Ok(([(CONTENT_TYPE, *content_type)], *bytes))
}
