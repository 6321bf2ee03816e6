//! Where each draft and release of this machine's projects stands.

use askama::Template;
use axum::extract::State;
use vetogate_authority::{Authority, ProjectPolicy};
use vetogate_ship::release::{BoardRow, ReleaseItem, Stage, board};

use super::page::{Page, render};
use super::person::Person;
use super::text::text;
use crate::{App, Failure};

#[derive(Template)]
#[template(path = "board.html")]
struct Boards {
    /// Each project that has items, by its title.
    projects: Vec<(String, Vec<BoardRow>)>,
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

async fn rows(
    app: &App,
    person: &Person,
    project: ProjectPolicy,
) -> Result<Vec<BoardRow>, Failure> {
    let mut items = ReleaseItem::all(&app.system, &project.name).map_err(Failure::internal)?;
    items.retain(|item| item.submissions.iter().any(|it| person.role(&it.shown).is_some()));
    app.with_requests(move |requests| {
        let authority = Authority::of(requests.system(), &project)?;
        let decided = |item: ReleaseItem| {
            requests.item(&authority, &item.name, &item.submissions).map(|it| (item, it))
        };
        let items =
            items.into_iter().map(decided).collect::<vetogate_requests::Result<Vec<_>>>()?;
        Ok(project.root.map(|root| board(&root, &items)).unwrap_or_default())
    })
    .await
}

fn columns(rows: &[BoardRow]) -> impl Iterator<Item = (Stage, &[BoardRow])> {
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
