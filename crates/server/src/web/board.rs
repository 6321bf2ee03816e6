//! Where each draft and release of this machine's projects stands.

use std::collections::HashMap;

use askama::Template;
use axum::extract::State;
use vetogate_authority::ProjectPolicy;
use vetogate_queue::State as RequestState;
use vetogate_ship::release::{Decisions, Heard, Item, ReleaseError, Row, Stage, board};

use super::page::{Page, render};
use super::person::Person;
use super::text::text;
use crate::{App, Failure};

#[derive(Template)]
#[template(path = "board.html")]
struct Boards {
    /// Each project that has items, by its title.
    projects: Vec<(String, Vec<Row>)>,
}

pub async fn page(State(app): State<App>, person: Person) -> Page {
    let mut projects = Vec::new();
    for project in person.projects() {
        let local = ProjectPolicy::named(&app.system, &project.trust.project);
        let Some(local) = local.map_err(Failure::internal)? else { continue };
        let rows = rows(&app, &person, local).await?;
        if !rows.is_empty() && projects.iter().all(|(title, _)| *title != project.title) {
            projects.push((project.title.clone(), rows));
        }
    }
    render(&Boards { projects })
}

async fn rows(app: &App, person: &Person, project: ProjectPolicy) -> Result<Vec<Row>, Failure> {
    let mut items = Item::all(&app.system, &project.name).map_err(Failure::internal)?;
    items.retain(|item| item.submissions.iter().any(|it| person.role(&it.shown).is_some()));
    let mut heard = HashMap::new();
    for submission in items.iter().flat_map(|item| &item.submissions) {
        let Ok(request) = app.queue.get(submission.number).await else { continue };
        let waiting = (request.state == RequestState::Waiting).then_some(Heard::Waiting);
        let decided = request.ruling().map(|ruling| Heard::Decided(ruling.proof.clone()));
        heard.extend(decided.or(waiting).map(|it| (request.number, it)));
    }
    let system = app.system.clone();
    let rows = tokio::task::spawn_blocking(move || -> Result<_, ReleaseError> {
        let decisions = Decisions::gather(&system, &project, &items, heard)?;
        Ok(project.root.map(|root| board(&root, &items, &decisions)).unwrap_or_default())
    });
    rows.await.map_err(Failure::internal)?.map_err(Failure::internal)
}

fn columns(rows: &[Row]) -> impl Iterator<Item = (Stage, &[Row])> {
    let columns = rows.chunk_by(|one, next| one.stage == next.stage);
    columns.filter_map(|column| Some((column.first()?.stage, column)))
}

/// A class in the style sheet.
fn tone(stage: &Stage) -> &'static str {
    match stage {
        Stage::Failed | Stage::Killed | Stage::SentBack => "bad",
        Stage::TextWaiting | Stage::FinalWaiting => "warn",
        Stage::Ready | Stage::Shipped => "good",
        Stage::TextApproved | Stage::Open => "",
    }
}
