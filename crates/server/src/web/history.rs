//! Past requests, newest first.

use askama::Template;
use axum::extract::{Query, State};
use serde::Deserialize;
use vetogate_queue::Search;
use vetogate_sign::Kind;

use super::card::Card;
use super::page::{Page, render};
use super::person::Person;
use super::progress::Progress;
use super::roster::RosterProject;
use super::text::text;
use crate::App;

const ENOUGH: usize = 25;
/// The most pages of the queue that one response searches for this person's requests.
const MOST_PAGES: usize = 20;

#[derive(Deserialize)]
pub struct HistoryQuery {
    #[serde(default)]
    words: String,
    project: Option<String>,
    kind: Option<Kind>,
    before: Option<u64>,
}

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    wanted: &'a HistoryQuery,
    projects: Vec<&'a RosterProject>,
    cards: Vec<Card<'a>>,
    older: Option<String>,
}

pub async fn page(
    State(app): State<App>,
    person: Person,
    Query(wanted): Query<HistoryQuery>,
) -> Page {
    let mut search = Search {
        words: wanted.words.clone(),
        project: wanted.project.clone(),
        kind: wanted.kind,
        before: wanted.before,
        ..Search::default()
    };
    let mut requests = Vec::new();
    for _ in 0..MOST_PAGES {
        let page = app.queue.history(&search).await?;
        requests.extend(page.requests.into_iter().filter(|it| person.role(&it.shown).is_some()));
        search.before = page.next;
        if page.next.is_none() || requests.len() >= ENOUGH {
            break;
        }
    }
    let listed = Progress::of(&app, requests).await?;
    render(&HistoryPage {
        wanted: &wanted,
        projects: person.projects().collect(),
        cards: listed.iter().filter_map(|progress| Card::new(progress, &person)).collect(),
        older: search.before.map(|before| wanted.link(before)),
    })
}

impl HistoryQuery {
    fn is_for(&self, kind: &Kind) -> bool {
        self.kind.as_ref() == Some(kind)
    }

    fn link(&self, before: u64) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.append_pair("words", &self.words).append_pair("before", &before.to_string());
        query.extend_pairs(self.project.iter().map(|project| ("project", project)));
        query.extend_pairs(self.kind.map(|kind| ("kind", kind.to_string())));
        format!("/history?{}", query.finish())
    }
}
