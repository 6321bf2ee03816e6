//! Drafting a statement, and submitting it once it is signed. No state is kept between the two, so
//! they may reach different servers.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use vetogate_queue::Error;
use vetogate_sign::Signed;

use super::choice::Filled;
use super::person::Person;
use crate::{App, Failure};

const MOST_AT_ONCE: usize = 256;

#[derive(Deserialize)]
pub struct Forms {
    choices: Vec<Filled>,
}

/// The statement to sign, provided that each request is still what the page shows.
pub async fn draft(
    State(app): State<App>,
    person: Person,
    Json(Forms { choices: forms }): Json<Forms>,
) -> Result<Json<Value>, Failure> {
    if forms.len() > MOST_AT_ONCE {
        return Err(Failure::invalid(format!("decide at most {MOST_AT_ONCE} requests at once")));
    }
    let mut choices = Vec::new();
    for form in &forms {
        choices.push(form.choice(&person.request(&app, form.number).await?.shown)?);
    }
    let statement = app.with_requests(move |it| it.draft(&choices)).await?;
    for (form, claim) in forms.iter().zip(statement.claims()) {
        if claim.shown != form.shown {
            return Err(Error::NotAsShown(form.number).into());
        }
    }
    Ok(Json(json!({ "statement": statement })))
}

pub async fn submit(
    State(app): State<App>,
    _: Person,
    Json(signed): Json<Signed>,
) -> Result<Json<Value>, Failure> {
    let decided = app.with_requests(move |it| it.submit(&signed)).await?;
    Ok(Json(json!({ "decided": decided.iter().map(|it| it.number).collect::<Vec<_>>() })))
}
