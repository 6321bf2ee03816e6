//! The plans of a project on this machine, for the length of one call or the start of one sandbox.

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::rc::Rc;

use vetogate_policy::Policy;
use vetogate_policy::sections::decisions::{self as section, Closed};
use vetogate_sys::{Disk, FileError, Memo, files};

use super::branch::branch_in;
use super::evidence::LocalEvidence;
use super::{PlanCover, PullRequests};
use crate::decisions::{
    DETACHED, PlanCache, PlanRequirements, Record, RecordStore, Records, UnsignedPage, on_branch,
};
use crate::store::Store;
use crate::{Caching, Permit, RemoteInbox, RemoteState, SyncQuery};

/// Red-zone paths that may be changed.
#[derive(Debug, PartialEq)]
pub struct OpenPaths {
    /// Each starts at the project's root.
    pub patterns: Vec<String>,
}

pub struct LocalPlans<'a> {
    disk: &'a Disk<'a>,
    /// The only source of signers, and of the folder.
    accepted: &'a Policy,
    /// What signed statements call the project. `None` where nothing was accepted.
    project: Option<&'a str>,
    root: &'a Path,
    caching: Caching,
    github: &'a dyn PullRequests,
    /// `None` where nothing will run on the answer, so what was last heard is enough.
    inbox: Option<&'a dyn RemoteInbox>,
    store: OnceCell<RecordStore<'a>>,
    /// By the root of the worktree.
    records: Memo<Rc<Result<Records, String>>>,
    branches: Memo<String>,
    confirmations: Memo<Result<(), String>>,
    fetched: OnceCell<Result<bool, String>>,
    has_news: Cell<bool>,
}

impl<'a> LocalPlans<'a> {
    pub fn new(
        disk: &'a Disk<'a>,
        accepted: &'a Policy,
        project: Option<&'a str>,
        root: &'a Path,
        caching: Caching,
        github: &'a dyn PullRequests,
        inbox: Option<&'a dyn RemoteInbox>,
    ) -> Self {
        let (store, records, branches, confirmations, fetched, has_news) = Default::default();
        Self {
            disk,
            accepted,
            project,
            root,
            caching,
            github,
            inbox,
            store,
            records,
            branches,
            confirmations,
            fetched,
            has_news,
        }
    }

    /// Whether a fetch brought something, so that the call should be judged anew.
    pub fn has_news(&self) -> bool {
        self.has_news.get()
    }

    /// All that is open on the branch at hand. `edited` is the policy in the files, which can
    /// demand more signers and nothing else.
    pub fn permit_all(&self, edited: &Policy) -> Result<Permit<OpenPaths>, FileError> {
        let (records, branch) = (self.store().read()?, branch_in(self.disk, self.root));
        let mut requirements = self.requirements(self.accepted);
        requirements.quorum = requirements.quorum.and(edited.zone_quorum());
        let evidence = LocalEvidence {
            github: self.github,
            caching: self.caching,
            store: self.store(),
            policy: self.accepted,
            branch: &branch,
        };
        let covers = evidence.plans(&records, &requirements).all().into_iter();
        let confirmed = covers.filter(|cover| match cover {
            PlanCover::Signed(record, _) => self.confirm(record).is_ok(),
            PlanCover::Unsigned(..) => true,
        });
        Ok(Permit::new(OpenPaths { patterns: confirmed.flat_map(|it| it.patterns()).collect() }))
    }

    /// Fails with what an unsigned plan lacks at the policy's tier.
    pub fn check_tier(&self, plan: &UnsignedPage) -> Result<(), String> {
        let (records, branch) = (Records::default(), branch_in(self.disk, self.root));
        let evidence = LocalEvidence {
            github: self.github,
            caching: self.caching,
            store: self.store(),
            policy: self.accepted,
            branch: &branch,
        };
        evidence.plans(&records, &self.requirements(self.accepted)).meets_tier(plan).map(drop)
    }

    fn store(&self) -> &RecordStore<'a> {
        self.store.get_or_init(|| RecordStore::of(self.disk.system, self.accepted, self.root))
    }

    /// The signers are those of the accepted policy, whatever `policy` says.
    fn requirements(&self, policy: &Policy) -> PlanRequirements {
        let accepted = PlanRequirements::of(
            self.accepted,
            self.project.unwrap_or_default(),
            self.disk.system.now(),
        );
        PlanRequirements {
            quorum: policy.zone_quorum(),
            longest: policy.decisions().lasts,
            ..accepted
        }
    }

    /// Fetches a separate repository, once for the call.
    fn fetch(&self) -> Result<(), &str> {
        if self.caching == Caching::On && self.project.is_some() {
            let fetched = self.fetched.get_or_init(|| self.store().fetch());
            self.has_news.set(*fetched.as_ref().map_err(String::as_str)?);
        }
        Ok(())
    }

    /// A plan that was signed in a remote inbox may have been revoked there. The error is the rest
    /// of a sentence that starts with its name.
    fn confirm(&self, record: &Record) -> Result<(), String> {
        let (system, id) = (self.disk.system, record.claim().id);
        let Some((inbox, project)) = self.inbox.zip(self.project) else { return Ok(()) };
        let ask = || {
            let tallies =
                Store::open(system).map_err(|error| format!("cannot be checked: {error}"))?.tallies;
            let tally = || tallies.get(id).map_err(|error| format!("cannot be checked: {error}"));
            let Some(number) = tally()?.remote else { return Ok(()) };
            let query = SyncQuery {
                project: project.to_owned(),
                session: None,
                content: None,
                requests: vec![number],
            };
            match inbox.sync(&query) {
                Ok(confirmed) if confirmed.contains(&id) && !tally()?.revoked => Ok(()),
                _ if tally()?.revoked => Err("is revoked".to_owned()),
                Ok(_) => Err("was signed in an inbox that no longer knows it".to_owned()),
                Err(why) => Err(format!("may have been revoked in its inbox, and {why}")),
            }
        };
        if RemoteState::is_possible(system) {
            self.confirmations.get(id.to_string(), ask)
        } else {
            Ok(())
        }
    }

    /// A sentence on what opens the path, or else sentences on the plans that almost do.
    fn find(
        &self,
        policy: &Policy,
        root: &Path,
        branch: &str,
        path: &str,
    ) -> Result<String, Vec<String>> {
        let (project, system) = (self.project.ok_or_else(Vec::new)?, self.disk.system);
        let store = RecordStore::of(system, self.accepted, root);
        let signers = Vec::from_iter(self.accepted.signers());
        let terms = (project, signers, policy.zone_quorum(), policy.decisions().lasts, branch);
        let cache = PlanCache::load(&store, &terms);
        if let Some(summary) = cache.opening(path, system.now()) {
            return Ok(summary.to_owned());
        }

        let mut is_fresh = false;
        let read = self.records.get(root, || {
            is_fresh = true;
            let read = store.read_current(branch, self.accepted.decisions().lasts, self.caching);
            Rc::new(read.map_err(|error| error.to_string()))
        });
        let records =
            read.as_ref().as_ref().map_err(|why| vec![format!("No plan counts: {why}.")])?;
        let requirements = self.requirements(policy);
        // The cache is stamped with the folder as it is now, so only a reading made since fits it.
        let remembers = is_fresh && self.caching == Caching::On;
        if remembers {
            store.note_closed(records, &requirements);
        }
        let about = |record: &Record, why: &dyn std::fmt::Display| {
            format!("The {} {} {why}.", record.kind(), record.name)
        };
        let evidence = LocalEvidence {
            github: self.github,
            caching: self.caching,
            store: &store,
            policy,
            branch,
        };
        match evidence.plans(records, &requirements).cover(path) {
            Ok(PlanCover::Signed(record, valid)) => {
                self.confirm(record).map_err(|why| vec![about(record, &why)])?;
                let (names, end) = (valid.verified.names(), valid.expires);
                let summary = format!(
                    "The {} {}, signed by {names}, opens it until {end:.0}.",
                    record.kind(),
                    record.name
                );
                if remembers {
                    cache.remember(records, &requirements, record, &summary);
                }
                Ok(summary)
            }
            Ok(PlanCover::Unsigned(plan, _)) => Ok(format!(
                "The plan {} opens it, at the tier `{}`.",
                plan.name,
                policy.decisions().tier
            )),
            Err(miss) => {
                let signed = miss.records.first().map(|(record, why)| about(record, why));
                let unsigned =
                    miss.unsigned.map(|(plan, why)| format!("The plan {} {why}.", plan.name));
                Err(signed.into_iter().chain(unsigned).collect())
            }
        }
    }
}

impl section::PlanLookup for LocalPlans<'_> {
    fn folder(&self) -> &Path {
        &self.store().folder
    }

    fn is_in_repository(&self, folder: &Path) -> bool {
        self.store().repository().is_some_and(|top| files::resolved(folder).starts_with(top))
    }

    fn opening(&self, policy: &Policy, root: &Path, path: &str) -> Result<String, Closed> {
        let branch = self.branches.get(root, || branch_in(self.disk, root));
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
            if settings.is_outside() && !self.store().folder.exists() {
                notes.push(format!("The decisions are not cloned to {}.", settings.path));
            }
            Closed { place: on_branch(&branch), notes }
        })
    }
}
