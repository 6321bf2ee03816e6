//! Who may decide a project's requests.

use std::path::PathBuf;

use vetogate_authority::{MACHINE, ProjectPolicy};
use vetogate_queue::{Hosted, Request};
use vetogate_sign::Trust;

use crate::{Desk, Result};

#[derive(Clone)]
pub(crate) struct Authority {
    pub trust: Trust,
    pub title: String,
    /// `None` unless the project is on this machine. Other decisions are only carried.
    pub project: Option<ProjectPolicy>,
}

impl Authority {
    pub fn root(&self) -> Option<PathBuf> {
        self.project.as_ref()?.root.clone()
    }
}

impl Desk {
    pub(crate) async fn authority(&self, project: &str) -> Result<Authority> {
        let name = project.to_owned();
        let local = self.on_disk(move |system| {
            if name == MACHINE {
                let trust = ProjectPolicy::everyone(system, MACHINE)?;
                return Ok(Some(Authority { trust, title: "this machine".into(), project: None }));
            }
            Ok(ProjectPolicy::named(system, &name)?.map(|project| Authority {
                trust: project.trust(),
                title: project.title(),
                project: Some(project),
            }))
        });
        match local.await? {
            Some(authority) => Ok(authority),
            None => self.hosted(project).await,
        }
    }

    /// A project whose files are not on this machine.
    async fn hosted(&self, project: &str) -> Result<Authority> {
        let known = self.queue.hosted().await?.into_iter().find(|it| it.trust.project == project);
        let Hosted { title, trust } = known.unwrap_or_else(|| Hosted {
            title: project.to_owned(),
            trust: Trust { project: project.to_owned(), signers: Vec::new() },
        });
        Ok(Authority { trust, title, project: None })
    }

    /// The project's signers, by its accepted policy.
    pub async fn trust(&self, project: &str) -> Result<Trust> {
        Ok(self.authority(project).await?.trust)
    }

    /// What a person calls the project.
    pub async fn title(&self, project: &str) -> String {
        self.authority(project).await.map_or_else(|_| project.to_owned(), |it| it.title)
    }

    pub async fn may_decide(&self, request: &Request, signer: &str) -> bool {
        let kind = request.shown.content.kind();
        let signers =
            self.trust(&request.shown.project).await.into_iter().flat_map(|it| it.signers);
        signers.filter(|it| it.name == signer).any(|it| it.may_sign(kind))
    }
}
