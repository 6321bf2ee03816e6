//! The steps after the signature, which take its permit: deploying, and confirming that it is live.

use std::time::Duration;

use url::Url;
use vetogate_authority::items::{ApprovedRelease, DeployPass};
use vetogate_authority::{LogStatus, Permit};
use vetogate_sys::files;

use super::error::{PublishError, Result};
use super::operator::{Ending, PublishEvent};
use super::programs;
use super::steps::Publication;
use crate::release::{Confirmation, Frozen, Live, Shipment};

/// How long a host may take to serve a release. A server on this machine has no caches to clear.
const HOST_TIMEOUT: Duration = Duration::from_secs(120);
const LOCAL_TIMEOUT: Duration = Duration::from_secs(3);
const ONE_FETCH: Duration = Duration::from_secs(30);

impl Publication<'_> {
    pub(super) fn publish(
        &mut self,
        frozen: &Frozen,
        previous: Option<&Frozen>,
        permit: Permit<ApprovedRelease>,
    ) -> Result<Ending> {
        let request = permit.request;
        if permit.fingerprint != frozen.manifest.fingerprint() {
            return Err(PublishError::OtherCopy);
        }
        let shipment = Shipment {
            time: self.filing.system.now(),
            target: self.target_name().map(str::to_owned),
            fingerprint: frozen.manifest.fingerprint(),
            request: Some(request),
            is_done: false,
        };
        self.item.change(|item| item.shipments.push(shipment))?;
        let (ending, how) = match self.deploy_line() {
            Some(line) => (self.deploy(line, frozen, previous, permit)?, "deployed"),
            None => (self.hand_over(frozen, request)?, "handed over, to be posted by hand"),
        };
        self.item.change(|item| {
            let own = item.shipments.iter_mut().rfind(|it| it.request == Some(request));
            own.into_iter().for_each(|shipment| shipment.is_done = true);
        })?;
        self.log(LogStatus::Shipped, &format!("{how}: {}", frozen.manifest.fingerprint()))?;
        Ok(ending)
    }

    fn hand_over(&self, frozen: &Frozen, request: u64) -> Result<Ending> {
        let shipped = self.filing.system.state.shipping(&self.filing.project.name).join("shipped");
        let folder = shipped
            .join(format!("{}-{request}", self.filing.system.now().strftime("%Y-%m-%d-%H%M%S")));
        files::create_folder(&shipped)?;
        Ok(Ending::HandedOver { request, copy: frozen.hand_out(&folder)? })
    }

    fn deploy(
        &self,
        line: &str,
        frozen: &Frozen,
        previous: Option<&Frozen>,
        permit: Permit<ApprovedRelease>,
    ) -> Result<Ending> {
        let request = permit.request;
        self.operator.tell(PublishEvent::Publishing { command: line })?;
        let pass = DeployPass::issue(&self.filing.system, permit)?;
        let artifact = frozen.hand_out(&pass.folder().join("artifact"))?;
        programs::deploy(line, self.filing.root()?, &artifact, &pass)
            .map_err(PublishError::Deploy)?;
        drop(pass);
        let Some(url) = self.url() else { return Ok(Ending::Deployed { request }) };
        self.operator.tell(PublishEvent::Confirming { url })?;
        let usual =
            if vetogate_http::is_loopback(&parse(url)?) { LOCAL_TIMEOUT } else { HOST_TIMEOUT };
        let timeout = self.target.and_then(|target| target.wait).unwrap_or(usual);
        let Confirmation { fetched, of, faults } = self.confirm(url, frozen, previous, timeout)?;
        let url = url.to_owned();
        if !faults.is_empty() {
            self.operator.tell(PublishEvent::NotLive(&faults))?;
            let (command, wrong) = (line.to_owned(), faults.len());
            return Err(PublishError::NotLive { command, url, wrong, fetched });
        }
        Ok(Ending::Live { request, url, fetched, of })
    }

    pub(super) fn confirm(
        &self,
        url: &str,
        release: &Frozen,
        previous: Option<&Frozen>,
        timeout: Duration,
    ) -> Result<Confirmation> {
        let address = parse(url)?;
        let client = |url: &Url| vetogate_http::agent(url, ONE_FETCH);
        Ok(Live { address: &address, release, previous, client: &client }.confirm(timeout))
    }
}

fn parse(url: &str) -> Result<Url> {
    url.parse().map_err(|why| PublishError::BadUrl(url.to_owned(), why))
}
