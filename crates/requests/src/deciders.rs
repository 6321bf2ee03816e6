//! Who may decide a project's requests, and what their decisions have become.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use serde::Serialize;
use vetogate_authority::{Authority, MACHINE, ProjectPolicy, RequestStatus};
use vetogate_queue::{Hosted, Request};
use vetogate_sign::{Decision, Outcome, Trust};

use crate::{Requests, Result, terms};

/// No agent client reports that a session is over, so a session's kills are listed for this long.
const KILLS_LISTED_FOR: Duration = Duration::from_hours(30 * 24);

pub(crate) struct Deciders {
    pub authority: Authority,
    pub title: String,
    /// `None` unless the decision takes effect in a project on this machine.
    pub project: Option<ProjectPolicy>,
}

impl Deciders {
    pub fn joinable(&self, Request { shown, pending, .. }: &Request) -> Vec<Decision> {
        pending.iter().filter_map(|it| self.authority.joinable(shown, &it.proof)).collect()
    }
}

/// An approval or a kill that is in force.
#[derive(Debug, Clone, Serialize)]
pub struct DecisionInForce {
    /// The number that `vetogate revoke` takes.
    pub request: Option<u64>,
    /// The project's title.
    pub project: String,
    /// What was asked.
    pub consequence: String,
    pub terms: String,
    pub signers: BTreeSet<String>,
    pub decision: Decision,
    /// It is a kill whose agent session is probably over.
    #[serde(skip)]
    pub is_dormant: bool,
}

impl Requests {
    pub(crate) fn deciders(&self, project: &str, is_carried: bool) -> Result<Deciders> {
        let system = &self.system;
        let carrying = |trust, title| {
            Ok(Deciders { authority: Authority::carrying(system, trust)?, title, project: None })
        };
        if project == MACHINE {
            return carrying(ProjectPolicy::everyone(system, MACHINE)?, "this machine".to_owned());
        }
        match ProjectPolicy::named(system, project)? {
            Some(local) if is_carried => carrying(local.trust(), local.title()),
            Some(local) => Ok(Deciders {
                authority: Authority::of(system, &local)?,
                title: local.title(),
                project: Some(local),
            }),
            None => {
                let known =
                    self.queue()?.hosted()?.into_iter().find(|it| it.trust.project == project);
                let Hosted { title, trust } = known.unwrap_or_else(|| Hosted {
                    title: project.to_owned(),
                    trust: Trust { project: project.to_owned(), signers: Vec::new() },
                });
                carrying(trust, title)
            }
        }
    }

    /// The project's signers, by its accepted policy.
    pub fn trust(&self, project: &str) -> Result<Trust> {
        Ok(self.deciders(project, false)?.authority.trust().clone())
    }

    /// The project's display name.
    pub fn title(&self, project: &str) -> String {
        self.deciders(project, false).map_or_else(|_| project.to_owned(), |it| it.title)
    }

    pub fn may_decide(&self, request: &Request, signer: &str) -> bool {
        let signers = self.trust(&request.shown.project).into_iter().flat_map(|it| it.signers);
        signers.filter(|it| it.name == signer).any(|it| it.may_sign(request.shown.content.kind()))
    }

    /// The approvals of a request that another signature could still complete.
    pub fn joinable(&self, request: &Request) -> Result<Vec<Decision>> {
        if request.pending.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.deciders(&request.shown.project, false)?.joinable(request))
    }

    /// What has become of each request. An error for one does not affect the others.
    pub fn statuses<'a>(
        &self,
        requests: impl IntoIterator<Item = &'a Request>,
    ) -> Vec<Result<RequestStatus>> {
        let mut known = DecidersCache::new(self);
        let status = |request: &Request| {
            Ok(known.of(request)?.authority.status(&request.shown, &request.report())?)
        };
        requests.into_iter().map(status).collect()
    }

    /// The approvals and kills that are in force on this machine.
    pub fn grants(&self) -> Result<Vec<DecisionInForce>> {
        let (mut grants, mut seen) = (Vec::new(), HashSet::new());
        let dormant_before = self.system.now().checked_sub(KILLS_LISTED_FOR).unwrap_or_default();
        for project in ProjectPolicy::all(&self.system)? {
            let in_force = Authority::of(&self.system, &project)?.in_force()?;
            // Two clones of a project hold the same decisions, so list each once.
            grants.extend(in_force.into_iter().filter(|it| seen.insert(it.decision.id)).map(
                |it| DecisionInForce {
                    request: it.decision.request,
                    project: project.title(),
                    terms: terms(&it.decision),
                    is_dormant: it.made < dormant_before
                        && matches!(it.decision.outcome, Outcome::Killed { session: Some(_), .. }),
                    consequence: it.consequence,
                    signers: it.signers,
                    decision: it.decision,
                },
            ));
        }
        Ok(grants)
    }
}

/// Loads each project's policy once for a batch of requests.
pub(crate) struct DecidersCache<'a> {
    requests: &'a Requests,
    known: std::collections::HashMap<(String, bool), Deciders>,
}

impl<'a> DecidersCache<'a> {
    pub fn new(requests: &'a Requests) -> Self {
        Self { requests, known: Default::default() }
    }

    /// A decision for a remote agent takes effect on its machine, even if this one has a clone of
    /// the project.
    pub fn of(&mut self, request: &Request) -> Result<&Deciders> {
        self.named(&request.shown.project, request.came_by_token)
    }

    pub fn named(&mut self, project: &str, is_carried: bool) -> Result<&Deciders> {
        use std::collections::hash_map::Entry;
        Ok(match self.known.entry((project.to_owned(), is_carried)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.requests.deciders(project, is_carried)?),
        })
    }
}
