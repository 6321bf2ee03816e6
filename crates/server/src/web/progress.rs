//! A request together with what has become of it, as `authority` says.

use vetogate_authority::DecisionStatus;
use vetogate_queue::Request;
use vetogate_ship::release::statuses;
use vetogate_sys::Id;

use crate::{App, Failure};

pub struct Progress {
    pub request: Request,
    pub status: DecisionStatus,
    /// The approvals that another signature could still complete.
    pub joinable: Vec<Id>,
}

impl Progress {
    pub async fn of(app: &App, listed: Vec<Request>) -> Result<Vec<Self>, Failure> {
        if listed.is_empty() {
            return Ok(Vec::new());
        }
        app.with_requests(move |requests| {
            let statuses = statuses(requests, &listed);
            let progress = |(request, status): (Request, _)| {
                let joinable = requests.joinable(&request)?.iter().map(|it| it.id).collect();
                Ok(Self { request, status, joinable })
            };
            listed.into_iter().zip(statuses).map(progress).collect()
        })
        .await
    }

    /// For the status line of a request that still waits. An open page asks for that every two
    /// seconds, which is too often to hash a draft's files.
    pub fn waiting(request: Request) -> Self {
        Self { request, status: DecisionStatus::Waiting, joinable: Vec::new() }
    }
}
