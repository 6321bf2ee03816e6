//! Does for the hook what needs the queue or the network.

use std::io;
use std::time::Duration;

use anyhow::Result;
use vetogate_authority::RemoteInbox;
use vetogate_authority::plans::PullRequests;
use vetogate_gate::{HelperRequest, Inbox};
use vetogate_requests::Requests;
use vetogate_sys::{Channel, System};
use vetogate_verify::github::GitHub;

use crate::terminal::Exit;

pub fn run(system: &System) -> Result<Exit> {
    let (mut hook, requests) = (Channel::to_parent()?, Requests::new(system));
    match hook.receive(Duration::from_secs(30))? {
        HelperRequest::File(shown) => hook.send(&Inbox::file(&requests, &shown)),
        HelperRequest::Wait { number, shown, timeout } => {
            // Once the hook is gone, the inbox should not go on saying that an agent waits.
            let mut from_hook = hook.stream().try_clone()?;
            from_hook.set_read_timeout(None)?;
            std::thread::spawn(move || {
                let _ = io::copy(&mut from_hook, &mut io::sink());
                std::process::exit(Exit::Refused as i32)
            });
            hook.send(&Inbox::wait(&requests, number, &shown, timeout))
        }
        HelperRequest::Sync(query) => hook.send(&requests.sync(&query)),
        HelperRequest::PullRequest(inquiry) => hook.send(&Ok::<_, String>(GitHub.state(&inquiry))),
    }?;
    Ok(Exit::Done)
}
