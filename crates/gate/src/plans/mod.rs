//! Which plans open a red zone on this machine.

mod briefing;
mod tiers;

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::rc::Rc;

use vetogate_authority::Caching;
use vetogate_authority::decisions::{
    DETACHED, NO_GIT, PlanCache, PlanRequirements, Record, RecordStore, Records, Standing,
    on_branch,
};
use vetogate_policy::Policy;
use vetogate_policy::sections::decisions::{Closed, Plans, Tier};
use vetogate_sys::{Memo, System, files};

use crate::disk::DiskFacts;
pub(crate) use briefing::briefing;
pub use tiers::is_proven;

/// The plans of one project, for the length of one call.
pub(crate) struct PlanBook<'a> {
    facts: &'a DiskFacts<'a>,
    /// The only source of signers, and of the folder.
    accepted: &'a Policy,
    /// What signed statements call the project. `None` where nothing was accepted.
    project: Option<&'a str>,
    root: &'a Path,
    caching: Caching,
    store: OnceCell<RecordStore<'a>>,
    /// By the root of the worktree.
    read: Memo<Rc<Result<Records, String>>>,
    fetched: OnceCell<Result<bool, String>>,
    branches: Memo<String>,
    has_news: Cell<bool>,
}

impl<'a> PlanBook<'a> {
    pub fn new(
        facts: &'a DiskFacts<'a>,
        accepted: &'a Policy,
        project: Option<&'a str>,
        root: &'a Path,
        caching: Caching,
    ) -> Self {
        let (store, read, fetched, branches, has_news) = Default::default();
        Self { facts, accepted, project, root, caching, store, read, fetched, branches, has_news }
    }

    /// Whether a fetch brought something, so that the call should be judged anew.
    pub fn has_news(&self) -> bool {
        self.has_news.get()
    }

    fn store(&self) -> &RecordStore<'a> {
        self.store.get_or_init(|| RecordStore::of(self.facts.system, self.accepted, self.root))
    }

    /// Fetches a separate repository, once for the call.
    fn fetch(&self) -> Result<(), &str> {
        if self.caching == Caching::On && self.project.is_some() {
            let fetched = self.fetched.get_or_init(|| self.store().fetch());
            self.has_news.set(*fetched.as_ref().map_err(String::as_str)?);
        }
        Ok(())
    }

    /// What opens the path, or else sentences on what comes near.
    fn find(
        &self,
        policy: &Policy,
        root: &Path,
        branch: &str,
        path: &str,
    ) -> Result<String, Vec<String>> {
        let (project, now) = (self.project.ok_or_else(Vec::new)?, self.facts.system.now());
        let store = RecordStore::of(self.facts.system, self.accepted, root);
        let (quorum, settings) = (policy.zone_quorum(), policy.decisions());
        let signers = Vec::from_iter(self.accepted.signers());
        let proven = PlanCache::load(&store, &(project, signers, quorum, settings.lasts, branch));
        if let Some(summary) = proven.opening(path, now) {
            return Ok(summary.to_owned());
        }
        let mut is_fresh = false;
        let read = self.read.get(root, || {
            is_fresh = true;
            let read = store.read_current(branch, self.accepted.decisions().lasts, self.caching);
            Rc::new(read.map_err(|error| error.to_string()))
        });
        let all = read.as_ref().as_ref().map_err(|why| vec![format!("No plan counts: {why}.")])?;
        let requirements = PlanRequirements {
            quorum,
            longest: settings.lasts,
            ..PlanRequirements::of(self.accepted, project, now)
        };
        // The cache is stamped with the folder as it is now, so only a reading made since fits it.
        let remembers = is_fresh && self.caching == Caching::On;
        if remembers {
            store.note_closed(all, &requirements);
        }
        let near = match all.cover(&requirements, branch, path) {
            Ok((record, standing)) => {
                let summary = summary(record, &standing);
                if remembers {
                    proven.remember(all, &requirements, record, &summary);
                }
                return Ok(summary);
            }
            Err(near) => near,
        };
        let near = near.first().map(|(it, why)| format!("The {} {} {why}.", it.kind(), it.name));
        match settings.tier {
            Tier::Signed => Err(Vec::from_iter(near)),
            _ => tiers::opening(&store, policy, all, &requirements, branch, path, self.caching)
                .map_err(|note| near.into_iter().chain(note).collect()),
        }
    }
}

impl Plans for PlanBook<'_> {
    fn folder(&self) -> &Path {
        &self.store().folder
    }

    fn is_in_repository(&self, folder: &Path) -> bool {
        self.store().repository().is_some_and(|top| files::resolved(folder).starts_with(top))
    }

    fn opening(&self, policy: &Policy, root: &Path, path: &str) -> Result<String, Closed> {
        let branch = self.branches.get(root, || branch(self.facts, root));
        if self.store().is_stale() {
            // This is how a teammate's revocation arrives. Offline, what is here still counts.
            let _ = self.fetch();
        }
        self.find(policy, root, &branch, path).map_err(|mut notes| {
            if let Err(why) = self.fetch() {
                notes.push(format!("The decisions could not be fetched: {why}."));
            }
            if branch == DETACHED {
                notes.push("A plan is for a branch, so switch to one first.".to_owned());
            }
            let settings = self.accepted.decisions();
            if settings.is_outside() && !self.folder().exists() {
                notes.push(format!("The decisions are not cloned to {}.", settings.path));
            }
            Closed { place: on_branch(&branch), notes }
        })
    }
}

fn summary(record: &Record, standing: &Standing) -> String {
    let (kind, names) = (record.kind(), standing.verified.names());
    format!(
        "The {kind} {}, signed by {names}, opens it until {:.0}.",
        record.name, standing.expires
    )
}

/// The branch of the project at `root`, as records spell it.
pub fn branch_at(system: &System, root: &Path) -> String {
    branch(&DiskFacts::new(system, None), root)
}

/// A rebase detaches HEAD, yet resolving its conflicts is work on the branch.
fn branch(facts: &DiskFacts<'_>, root: &Path) -> String {
    let Some(checkout) = facts.checkout_of(root) else { return NO_GIT.to_owned() };
    facts.branch(&checkout).or_else(|| checkout.rebased()).unwrap_or_else(|| DETACHED.to_owned())
}
