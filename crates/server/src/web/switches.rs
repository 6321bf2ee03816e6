//! Away and pause. Neither lets anything through, so a session is enough; resuming is signed.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vetogate_authority::Pause;
use vetogate_gate::Presence;
use vetogate_requests::{Choice, Reply, Requests};
use vetogate_sign::Content;
use vetogate_sys::Id;

use super::person::Person;
use crate::{App, Failure};

pub struct Switches {
    pub away: bool,
    pub pause: Option<Pause>,
}

impl Switches {
    pub fn offered_to(person: &Person, app: &App) -> Result<Option<Self>, Failure> {
        let pause = Pause::current(&app.system).map_err(Failure::internal)?;
        Ok(person.is_local().then(|| Self { away: Presence::new(&app.system).is_away(), pause }))
    }
}

fn allow(person: &Person) -> Result<(), Failure> {
    let refusal = || Failure::forbidden("only a signer of the server's own machine may do this");
    person.is_local().then_some(()).ok_or_else(refusal)
}

#[derive(Deserialize)]
pub struct Away {
    on: bool,
}

pub async fn away(
    State(app): State<App>,
    person: Person,
    Json(Away { on }): Json<Away>,
) -> Result<Json<Value>, Failure> {
    allow(&person)?;
    Presence::new(&app.system).set_away(on, &person.name).map_err(Failure::internal)?;
    Ok(Json(json!({})))
}

pub async fn pause(State(app): State<App>, person: Person) -> Result<Json<Value>, Failure> {
    allow(&person)?;
    app.with_requests(move |it| Ok(Pause::begin(it.system(), &person.name)?)).await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
pub struct Resume {
    /// The pause that the page shows.
    pause: Id,
}

/// The statement that ends the pause.
pub async fn resume(
    State(app): State<App>,
    person: Person,
    Json(Resume { pause }): Json<Resume>,
) -> Result<Json<Value>, Failure> {
    allow(&person)?;
    let over = || Failure::new(StatusCode::CONFLICT, "that pause is already over");
    let number = app.with_requests(Requests::request_resume).await?.ok_or_else(over)?;
    if app.queue.get(number).await?.shown.content != (Content::Resume { pause }) {
        return Err(over());
    }
    let choice = Choice { number, reply: Reply::APPROVE, feedback: None };
    Ok(Json(json!({ "statement": app.with_requests(move |it| it.draft(&[choice])).await? })))
}
