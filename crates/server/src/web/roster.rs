//! Who may sign in.

use vetogate_authority::{MACHINE, ProjectPolicy};
use vetogate_queue::Hosted;
use vetogate_sign::{Passkey, Signer, Trust};

use crate::{App, Failure};

/// The signers of every project that this server knows.
pub struct Roster(pub Vec<RosterProject>);

pub struct RosterProject {
    pub title: String,
    pub trust: Trust,
}

impl Roster {
    pub async fn load(app: &App) -> Result<Self, Failure> {
        let projects = ProjectPolicy::all(&app.system).map_err(Failure::internal)?;
        let mut projects: Vec<_> = projects
            .iter()
            .map(|it| RosterProject { title: it.title(), trust: it.trust() })
            .collect();
        let trust = ProjectPolicy::everyone(&app.system, MACHINE).map_err(Failure::internal)?;
        projects.push(RosterProject { title: "this machine".to_owned(), trust });
        for Hosted { title, trust } in app.queue.hosted().await? {
            // This machine's own accepted policy counts, whatever the database says.
            if projects.iter().all(|known| known.trust.project != trust.project) {
                projects.push(RosterProject { title, trust });
            }
        }
        Ok(Self(projects))
    }

    pub fn signers(&self) -> impl Iterator<Item = &Signer> {
        self.0.iter().flat_map(|project| &project.trust.signers)
    }

    pub fn passkeys(&self) -> impl Iterator<Item = &Passkey> {
        self.signers().filter_map(|signer| signer.key.as_passkey())
    }
}
