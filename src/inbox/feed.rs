//! The waiting requests, sent again whenever they may have changed.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use vetogate_queue::Request;
use vetogate_requests::{Desk, Result, block_on};

/// Expiry, and an agent that has stopped waiting, are no events in the queue.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Update {
    pub requests: Vec<Request>,
    /// What a person calls each project.
    pub titles: HashMap<String, String>,
    pub unreadable: usize,
}

pub fn start(desk: Desk) -> Receiver<Result<Update>> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        loop {
            let watch = async {
                let cursor = desk.queue().cursor().await?;
                let is_heard = sender.send(Ok(list(&desk).await?)).is_ok();
                desk.queue().changes(cursor, LOOK_AGAIN).await?;
                Ok::<_, vetogate_requests::Error>(is_heard)
            };
            match block_on(watch).or_else(|error| sender.send(Err(error)).map(|()| false)) {
                Ok(true) => {}
                Ok(false) => thread::sleep(LOOK_AGAIN),
                Err(_) => return,
            }
        }
    });
    receiver
}

async fn list(desk: &Desk) -> Result<Update> {
    let listing = desk.queue().waiting(None).await?;
    let mut titles = HashMap::new();
    for project in listing.requests.iter().map(|request| &request.shown.project) {
        if !titles.contains_key(project) {
            titles.insert(project.clone(), desk.title(project).await);
        }
    }
    Ok(Update { requests: listing.requests, titles, unreadable: listing.unreadable.len() })
}
