//! The waiting requests, sent again whenever they may have changed.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use vetogate_queue::Request;
use vetogate_requests::{Requests, Result};

/// Expiry, and an agent that has stopped waiting, are no events in the queue.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Update {
    pub requests: Vec<Request>,
    /// What a person calls each project.
    pub titles: HashMap<String, String>,
    pub unreadable: usize,
}

pub fn start(requests: Requests) -> Receiver<Result<Update>> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        loop {
            let watch = || {
                let cursor = requests.queue()?.cursor()?;
                let is_heard = sender.send(Ok(list(&requests)?)).is_ok();
                requests.queue()?.changes(cursor, LOOK_AGAIN)?;
                Ok::<_, vetogate_requests::Error>(is_heard)
            };
            match watch().or_else(|error| sender.send(Err(error)).map(|()| false)) {
                Ok(true) => {}
                Ok(false) => thread::sleep(LOOK_AGAIN),
                Err(_) => return,
            }
        }
    });
    receiver
}

fn list(requests: &Requests) -> Result<Update> {
    let listing = requests.queue()?.waiting(None)?;
    let mut titles = HashMap::new();
    for project in listing.requests.iter().map(|request| &request.shown.project) {
        if !titles.contains_key(project) {
            titles.insert(project.clone(), requests.title(project));
        }
    }
    Ok(Update { requests: listing.requests, titles, unreadable: listing.unreadable.len() })
}
