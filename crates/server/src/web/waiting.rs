//! What is waiting, and how an open page learns of changes.

use std::time::Duration;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use vetogate_queue::{Cursor, Request};

use super::card::Card;
use super::page::{Page, render};
use super::person::Person;
use super::progress::Progress;
use super::switches::Switches;
use super::text::text;
use crate::{App, Failure};

/// The oldest are shown, and the rest follow as those are decided.
const MOST_CARDS: usize = 100;
/// Expiry, away and pause cause no event in the queue, so a long poll ends after this.
const TIMEOUT: Duration = Duration::from_secs(2);
/// Folds a burst of changes into one answer.
const SETTLE: Duration = Duration::from_millis(100);

/// The requests of one agent session in one project.
struct Thread<'a> {
    title: &'a str,
    first: &'a Request,
    cards: Vec<Card<'a>>,
}

fn threads<'a>(listed: &'a [Progress], person: &'a Person) -> Vec<Thread<'a>> {
    let mut threads: Vec<Thread> = Vec::new();
    for card in listed.iter().filter_map(|progress| Card::new(progress, person)) {
        let key = thread_key(card.request);
        match threads.iter_mut().find(|thread| thread_key(thread.first) == key) {
            Some(thread) => thread.cards.push(card),
            None => threads.push(Thread {
                title: &card.project.title,
                first: card.request,
                cards: vec![card],
            }),
        }
    }
    threads
}

fn thread_key(Request { shown, .. }: &Request) -> (&str, &str, Option<&str>) {
    (&shown.project, &shown.actor, shown.session.as_deref())
}

impl Thread<'_> {
    fn key(&self) -> String {
        format!("{:?}", thread_key(self.first))
    }
}

async fn waiting_for(person: &Person, app: &App) -> Result<Vec<Request>, Failure> {
    let mut requests = app.queue.waiting(None).await?.requests;
    requests.retain(|request| person.role(&request.shown).is_some());
    Ok(requests)
}

#[derive(Template)]
#[template(path = "waiting.html")]
struct WaitingPage<'a> {
    is_list: bool,
    switches: Option<Switches>,
    threads: Vec<Thread<'a>>,
}

pub async fn page(State(app): State<App>, person: Person) -> Page {
    let mut requests = waiting_for(&person, &app).await?;
    requests.truncate(MOST_CARDS);
    let listed = Progress::of(&app, requests).await?;
    let threads = threads(&listed, &person);
    render(&WaitingPage { is_list: true, switches: Switches::offered_to(&person, &app)?, threads })
}

pub async fn one(State(app): State<App>, person: Person, Path(number): Path<u64>) -> Page {
    let listed = Progress::of(&app, vec![person.request(&app, number).await?]).await?;
    render(&WaitingPage { is_list: false, switches: None, threads: threads(&listed, &person) })
}

#[derive(Deserialize)]
pub struct Following {
    /// `None` on the page's first poll.
    cursor: Option<i64>,
    /// The numbers of the undecided requests on the page, with commas between.
    open: String,
    /// Whether the page is the list of waiting requests, to which new ones are added.
    list: bool,
}

#[derive(Template)]
#[template(path = "update.html")]
struct PageUpdate<'a> {
    cursor: i64,
    name: &'a str,
    waiting: usize,
    left_out: usize,
    failures: Vec<String>,
    switches: Option<Switches>,
    statuses: Vec<Card<'a>>,
    threads: Vec<Thread<'a>>,
}

pub async fn update(State(app): State<App>, person: Person, Query(page): Query<Following>) -> Page {
    let open: Vec<u64> = page.open.split(',').filter_map(|it| it.parse().ok()).collect();
    if open.len() > MOST_CARDS {
        return Err(Failure::invalid(format!("a page follows at most {MOST_CARDS} requests")));
    }
    if let Some(cursor) = page.cursor {
        wait_for_news(&app, Cursor(cursor)).await?;
    }
    let person = person.again(&app).await?;
    let Cursor(cursor) = app.queue.cursor().await?;
    let waiting = waiting_for(&person, &app).await?;
    let count = waiting.len();
    let (known, mut new): (Vec<_>, Vec<_>) =
        waiting.into_iter().partition(|it| open.contains(&it.number));
    let mut closed = Vec::new();
    for number in open.iter().filter(|number| known.iter().all(|it| it.number != **number)) {
        closed.extend(app.queue.get(*number).await.ok());
    }
    let room = if page.list { MOST_CARDS - known.len() } else { 0 };
    let left_out = new.len().saturating_sub(room);
    new.truncate(room);
    let (mut followed, new) = (Progress::of(&app, closed).await?, Progress::of(&app, new).await?);
    followed.extend(known.into_iter().map(Progress::waiting));
    render(&PageUpdate {
        cursor,
        name: &person.name,
        waiting: count,
        left_out,
        failures: crate::notify::failures(&app).await,
        switches: Switches::offered_to(&person, &app)?,
        statuses: followed.iter().filter_map(|it| Card::new(it, &person)).collect(),
        threads: threads(&new, &person),
    })
}

async fn wait_for_news(app: &App, cursor: Cursor) -> Result<(), Failure> {
    let full = |_| Failure::new(StatusCode::TOO_MANY_REQUESTS, "too many pages are open");
    let _place = app.web.open_pages.try_acquire().map_err(full)?;
    tokio::select! {
        () = app.stopped() => {}
        changes = app.queue.changes(cursor, TIMEOUT) => drop(changes?),
    }
    tokio::time::sleep(SETTLE).await;
    Ok(())
}
