//! What follows the signature: the copy goes out, and is looked for at its address.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use url::Url;
use vetogate_authority::items::{ApprovedRelease, DeployPass};
use vetogate_authority::{LogStatus, Permit};
use vetogate_ship::release::{Confirmation, Frozen, Live, Shipment};
use vetogate_sys::files;
use vetogate_text::escape;

use super::{Ending, Release, step};
use crate::shipping::programs;
use crate::terminal::{BAD, paint};

/// How long a host may take to serve a release. A server on this machine has no caches to clear.
const HOST_PATIENCE: Duration = Duration::from_secs(120);
const LOCAL_PATIENCE: Duration = Duration::from_secs(3);
const ONE_FETCH: Duration = Duration::from_secs(30);
const MOST_FAULTS_SHOWN: usize = 10;

impl Release<'_> {
    pub(super) fn publish(
        &mut self,
        frozen: &Frozen,
        previous: Option<&Frozen>,
        permit: Permit<ApprovedRelease>,
    ) -> Result<Ending> {
        let request = permit.request;
        ensure!(
            permit.fingerprint == frozen.manifest.fingerprint(),
            "this is not the copy that was signed"
        );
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
        step("Publishing", line)?;
        let pass = DeployPass::issue(&self.filing.system, permit)?;
        let artifact = frozen.hand_out(&pass.folder().join("artifact"))?;
        programs::deploy(line, self.filing.root()?, &artifact, &pass)
            .context("PUBLISHING FAILED, and some of it may have gone out")?;
        drop(pass);
        let Some(url) = self.url() else { return Ok(Ending::Deployed { request }) };
        step("Confirming", url)?;
        let usual =
            if vetogate_http::is_loopback(&url.parse()?) { LOCAL_PATIENCE } else { HOST_PATIENCE };
        let timeout = self.target.and_then(|target| target.wait).unwrap_or(usual);
        let Confirmation { fetched, of, faults } = self.confirm(url, frozen, previous, timeout)?;
        for fault in faults.iter().take(MOST_FAULTS_SHOWN) {
            outln!("  {} {}", paint(BAD, escape(&fault.address)), escape(&fault.problem))?;
        }
        ensure!(
            faults.is_empty(),
            "NOT LIVE: `{line}` said that it worked, but {} of {fetched} addresses at {url} do not \
             serve what you signed.\nSee that it uploads $VETOGATE_ARTIFACT to the right place. If \
             the host is only slow, give it longer with `wait = \"10m\"` in its [ship] section.",
            faults.len()
        );
        Ok(Ending::Live { request, url: url.to_owned(), fetched, of })
    }

    pub(super) fn confirm(
        &self,
        url: &str,
        release: &Frozen,
        previous: Option<&Frozen>,
        timeout: Duration,
    ) -> Result<Confirmation> {
        let address: Url = url.parse().with_context(|| format!("{url} is not a web address"))?;
        let client = |url: &Url| vetogate_http::agent(url, ONE_FETCH);
        Ok(Live { address: &address, release, previous, client: &client }.confirm(timeout))
    }
}
