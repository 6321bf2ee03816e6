//! Filing requests and waiting for decisions. Only [`Requests::remote`] chooses between the local
//! queue and a remote one.

use std::time::Duration;

use vetogate_authority::items::Submission;
use vetogate_authority::{
    Authority, Checkpoint, DecisionSource, ItemDecisions, Log, LogEntry, LogStatus, MACHINE, Pause,
    ProjectPolicy, RemoteInbox, RemoteState, RequestStatus, SyncError, SyncQuery,
};
use vetogate_gate::Inbox;
use vetogate_queue::Error as QueueError;
use vetogate_sign::{Content, Kind, Proof, Refusal, RequestBody, RequestReport};
use vetogate_sys::Id;

use crate::remote::{Remote, RemoteError};
use crate::remote_queue::RemoteQueue;
use crate::{Error, Requests, Result, consequence, periods};

impl Requests {
    /// The inbox on another machine that the project's requests go to, if there is one.
    fn remote<'a>(&'a self, project: &'a str) -> Result<Option<RemoteQueue<'a>>> {
        match Remote::load(&self.system, project)? {
            Some(server) => Ok(Some(RemoteQueue { system: &self.system, project, server })),
            None if RemoteState::is_remote(&self.system, project) => Err(RemoteError::Lost.into()),
            None => Ok(None),
        }
    }

    /// Files a request, unless the same one is waiting, and returns its number.
    pub fn file(&self, shown: &RequestBody) -> Result<u64> {
        match self.remote(&shown.project)? {
            Some(remote) => remote.file(shown, periods::waits(shown)),
            None => self.file_here(shown),
        }
    }

    /// Files it in the local queue even if the project has a remote inbox: for requests that are
    /// signed at this terminal, or take effect only on this machine.
    pub fn file_here(&self, shown: &RequestBody) -> Result<u64> {
        let filed = self.queue()?.file(shown, self.system.clock.after(periods::waits(shown)))?;
        // A tool call is logged by the hook that stopped it.
        if filed.is_new && shown.content.kind() != Kind::Call {
            let entry = LogEntry {
                actor: shown.actor.clone(),
                session: shown.session.clone(),
                project: self.deciders(&shown.project, false)?.project.and_then(|it| it.root),
                request: Some(filed.number),
                ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, LogStatus::Waiting)
            };
            Log::new(&self.system).append(&entry)?;
        }
        Ok(filed.number)
    }

    /// Files the request to end the pause, if agents are paused.
    pub fn request_resume(&self) -> Result<Option<u64>> {
        let Some(pause) = Pause::current(&self.system)? else { return Ok(None) };
        let consequence = format!("lets every agent work again, paused since {:.0}", pause.time);
        let content = Content::Resume { pause: pause.id };
        self.file_here(&RequestBody::new(MACHINE, &pause.actor, &consequence, content)).map(Some)
    }

    /// The body of a request that this machine filed.
    pub fn filed_as(&self, project: &str, number: u64) -> Result<RequestBody> {
        match self.remote(project)? {
            Some(remote) => remote.filed_as(number),
            None => Ok(self.queue()?.get(number)?.shown),
        }
    }

    /// Waits until the request is decided or `timeout` is over. A decision is verified against the
    /// asker's own `shown`, whatever the queue holds, and put in force.
    pub fn wait(
        &self,
        project: &ProjectPolicy,
        authority: &Authority,
        number: u64,
        shown: &RequestBody,
        timeout: Duration,
    ) -> Result<RequestStatus> {
        let remote = match self.remote(&shown.project)? {
            Some(remote) if self.report_here(number, shown)?.is_none() => Some(remote),
            _ => None,
        };
        let (report, source) = match &remote {
            Some(remote) => {
                (remote.server.wait(number, timeout)?, DecisionSource::RemoteInbox(number))
            }
            None => {
                let request = self.queue()?.wait(number, timeout)?;
                // A replaced queue may hold another request under this number. A decided one fails
                // to verify below.
                if request.decided.is_none() && request.shown.digest() != shown.digest() {
                    return Err(Refusal::NotAsShown.into());
                }
                (request.report(), DecisionSource::ThisMachine)
            }
        };
        if let Some(proof) = &report.proof {
            self.take_in(project, authority, shown, proof, source)?;
            remote.map(|remote| remote.note_decided(number, shown, proof)).transpose()?;
        }
        Ok(authority.status(shown, &report)?)
    }

    fn take_in(
        &self,
        project: &ProjectPolicy,
        authority: &Authority,
        shown: &RequestBody,
        proof: &Proof,
        source: DecisionSource,
    ) -> Result<()> {
        let verified = authority.admit(proof, shown, source)?;
        consequence::apply(&self.system, Some(project), authority, shown, &verified, proof)
    }

    /// What this machine's queue says of the request, if that is where it was filed.
    fn report_here(&self, number: u64, shown: &RequestBody) -> Result<Option<RequestReport>> {
        if !self.has_queue() {
            return Ok(None);
        }
        match self.queue()?.get(number) {
            Ok(request) => {
                Ok((request.shown == *shown && !request.came_by_token).then(|| request.report()))
            }
            Err(QueueError::NotFound(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// The decisions on a draft or release. It fails if a queue cannot be reached, since that queue
    /// may hold a rejection.
    pub fn item(
        &self,
        authority: &Authority,
        name: &str,
        submissions: &[Submission],
    ) -> Result<ItemDecisions> {
        let project = &authority.trust().project;
        let mut reports = Vec::new();
        for Submission { number, shown, .. } in submissions {
            reports.push(
                self.report_here(*number, shown)?.map(|it| (it, DecisionSource::ThisMachine)),
            );
        }
        if let Some(remote) = self.remote(project)? {
            let mut elsewhere: Vec<_> =
                submissions.iter().zip(&mut reports).filter(|(_, it)| it.is_none()).collect();
            let requests = elsewhere.iter().map(|(it, _)| it.number).collect();
            let query =
                SyncQuery { project: project.clone(), session: None, content: None, requests };
            let fetched = remote.sync(authority, &query, |_, _, _| Ok(()))?;
            for (Submission { number, .. }, report) in &mut elsewhere {
                let found = fetched.iter().find(|it| it.number == *number);
                **report = found.map(|it| (it.clone(), DecisionSource::RemoteInbox(*number)));
            }
        }
        for (submission, (report, source)) in
            submissions.iter().zip(&reports).filter_map(|(a, b)| Some((a, b.as_ref()?)))
        {
            let admitted =
                report.proof.as_ref().map(|it| authority.admit(it, &submission.shown, *source));
            Error::unless_refused(admitted.transpose().map_err(Error::from))?;
        }
        let reports = reports.into_iter().map(|it| Some(it?.0));
        Ok(authority.item(name, submissions.iter().cloned().zip(reports))?)
    }

    fn open_project(&self, name: &str) -> Result<(ProjectPolicy, Authority)> {
        let project = ProjectPolicy::named(&self.system, name)?.ok_or(Error::NoProject)?;
        let authority = Authority::of(&self.system, &project)?;
        Ok((project, authority))
    }

    fn confirmed(&self, query: &SyncQuery) -> Result<Vec<Id>> {
        let Some(remote) = self.remote(&query.project)? else { return Ok(Vec::new()) };
        let (project, authority) = self.open_project(&query.project)?;
        let take_in =
            |shown: &_, proof: &_, source| self.take_in(&project, &authority, shown, proof, source);
        let reports = remote.sync(&authority, query, take_in)?;
        let proofs = reports.iter().filter_map(|report| report.proof.as_ref()?.claim());
        Ok(proofs.filter(|claim| claim.outcome.is_approval()).map(|claim| claim.id).collect())
    }
}

impl RemoteInbox for Requests {
    fn sync(&self, query: &SyncQuery) -> Result<Vec<Id>, SyncError> {
        self.confirmed(query).map_err(|error| {
            let unheard =
                || self.remote(&query.project).ok()??.unheard(query.session.as_deref()).ok();
            match matches!(error, Error::Remote(_)).then(unheard).flatten() {
                Some(unheard) => SyncError::Unreachable { why: error.to_string(), unheard },
                None => SyncError::Local(error.to_string()),
            }
        })
    }
}

impl Inbox for Requests {
    fn file(&self, shown: &RequestBody) -> Result<u64, String> {
        Requests::file(self, shown).map_err(|error| error.to_string())
    }

    fn wait(&self, number: u64, shown: &RequestBody, timeout: Duration) -> Result<bool, String> {
        let wait = |(project, authority)| {
            Requests::wait(self, &project, &authority, number, shown, timeout)
        };
        match self.open_project(&shown.project).and_then(wait) {
            Ok(status) => Ok(status.decided.is_some()),
            Err(Error::Refused(why)) => Err(format!("the answer does not verify: {why}")),
            Err(error) => Err(error.to_string()),
        }
    }

    fn sync_in_background(&self, query: SyncQuery) {
        let requests = self.clone();
        // If no thread can be started, the next call syncs.
        let _ = std::thread::Builder::new().spawn(move || requests.sync(&query));
    }
}
