//! The steps of a release up to its signature.

use std::time::Duration;

use vetogate_authority::{LogEntry, LogStatus, person};
use vetogate_policy::sections::ship::ShipTarget;
use vetogate_requests::{Filing, section};
use vetogate_sign::{Kind, RequestBody, Section};

use super::choice::ShipChoice;
use super::error::{PublishError, Result};
use super::operator::{Ending, Operator, PublishEvent, PublishOptions};
use super::programs;
use crate::check::{CheckOptions, check_site};
use crate::release::{
    self, Frozen, ReleaseItem, SEND_LOCK, ShipRecipe, Shipment, Shipping, is_on, told,
};

pub struct Publication<'a> {
    pub(super) filing: &'a Filing,
    pub(super) operator: &'a dyn Operator,
    pub(super) options: PublishOptions,
    pub(super) target: Option<&'a ShipTarget>,
    pub(super) item: ReleaseItem,
    /// Set once its approval has been used up.
    request: Option<u64>,
}

impl<'a> Publication<'a> {
    pub fn new(
        filing: &'a Filing,
        ShipChoice { item, target }: ShipChoice<'a>,
        operator: &'a dyn Operator,
        options: PublishOptions,
    ) -> Self {
        Self { filing, operator, options, target, item, request: None }
    }

    /// Whatever goes wrong is logged, with whether anything may have gone out.
    pub fn run(mut self) -> Result<Ending> {
        let ending = self.steps();
        if let Err(error) = &ending {
            let reason = error.with_causes();
            self.log(LogStatus::Failed, reason.lines().next().unwrap_or_default())?;
        }
        ending
    }

    fn steps(&mut self) -> Result<Ending> {
        let (filing, root) = (self.filing, self.filing.root()?);
        filing.ensure_signer(Kind::Release)?;
        if let Some(kill) = Shipping(filing).decisions(&self.item)?.kill() {
            return Err(PublishError::Killed {
                item: self.item.name.clone(),
                decision: told(kill),
            });
        }
        let recipe = self.target.map(|target| ShipRecipe::read(root, target)).transpose()?;
        self.ensure_may_send(recipe.as_ref())?;
        let script_changes = self.show_scripts(recipe.as_ref())?;
        let build = self.target.and_then(|target| target.build.as_deref());
        if let Some(line) = build {
            self.operator.tell(PublishEvent::Building { command: line })?;
            programs::build(line, root, &filing.project.policy).map_err(PublishError::Build)?;
        }
        let mut frozen = self.item.freeze(root)?;
        if let Some(recipe) = recipe.as_ref().filter(|_| build.is_some() && self.is_site(&frozen)) {
            let publishing = recipe.section().text;
            frozen = self.approved_build(&frozen, &publishing)?.unwrap_or(frozen);
        }
        let verdict = self.check(&frozen)?;
        let last = self.item.last_shipped(self.target_name()).cloned();
        if let Some(last) =
            last.as_ref().filter(|it| it.fingerprint == frozen.manifest.fingerprint())
            && let Some(ending) = self.repeat(last, &frozen)?
        {
            return Ok(ending);
        }
        self.ensure_unchanged(recipe.as_ref())?;
        let previous = last.and_then(|last| self.item.copy(&last.fingerprint));
        let publishing = recipe.iter().map(ShipRecipe::section).chain(script_changes).collect();
        let shown = self.request_body(&frozen, previous.as_ref(), verdict, publishing);
        let permit = match self.obtain_permit(&mut frozen, &shown)? {
            Ok(permit) => permit,
            Err(request) => return Ok(Ending::Waiting { request }),
        };
        self.request = Some(permit.request);
        self.ensure_unchanged(recipe.as_ref())?;
        if let Some((recipe, name)) = recipe.as_ref().zip(self.target_name()) {
            recipe.remember(&filing.system, &filing.project.name, name)?;
        }
        self.publish(&frozen, previous.as_ref(), permit)
    }

    pub(super) fn target_name(&self) -> Option<&'a str> {
        self.target.map(|target| target.name.as_str())
    }

    pub(super) fn deploy_line(&self) -> Option<&'a str> {
        self.target?.deploy.as_deref()
    }

    pub(super) fn url(&self) -> Option<&'a str> {
        self.target?.url.as_deref()
    }

    /// The script's own `require` would refuse too, but only after the approval is used up.
    fn ensure_may_send(&self, recipe: Option<&ShipRecipe>) -> Result<()> {
        let list = self.target.filter(|it| it.artifact.is_none() && it.url.is_none());
        match list.filter(|_| recipe.is_some_and(ShipRecipe::sends) && !is_on(SEND_LOCK)) {
            Some(list) => Err(PublishError::SendingLocked {
                list: list.name.clone(),
                typed: Shipping(self.filing).as_typed(&self.item.name),
            }),
            None => Ok(()),
        }
    }

    /// The scripts run as the person, so what is new in them is shown before any of them starts.
    fn show_scripts(&self, recipe: Option<&ShipRecipe>) -> Result<Vec<Section>> {
        let Some((recipe, name)) = recipe.zip(self.target_name()) else { return Ok(Vec::new()) };
        let last = ShipRecipe::last(&self.filing.system, &self.filing.project.name, name)?;
        let changes = recipe.changes(last.as_ref());
        self.operator.tell(PublishEvent::ScriptChanges(&changes))?;
        let must_ask = last.is_some() && !changes.is_empty() && !self.options.accepts_scripts;
        if must_ask
            && !self.operator.accepts_scripts().map_err(PublishError::ScriptsNotConfirmed)?
        {
            return Err(PublishError::ScriptsRefused);
        }
        Ok(changes)
    }

    fn ensure_unchanged(&self, recipe: Option<&ShipRecipe>) -> Result<()> {
        let root = self.filing.root()?;
        let now = self.target.map(|target| ShipRecipe::read(root, target)).transpose()?;
        (now.as_ref() == recipe).then_some(()).ok_or(PublishError::ScriptsJustChanged)
    }

    fn is_site(&self, frozen: &Frozen) -> bool {
        let is_served = self.target.is_some_and(|it| it.artifact.is_some() && it.url.is_some());
        frozen.manifest.is_folder && (is_served || frozen.manifest.files.contains_key("index.html"))
    }

    /// The copy is checked, and not the folder, which an agent may still be writing to.
    fn check(&self, frozen: &Frozen) -> Result<Section> {
        let (filing, is_site) = (self.filing, self.is_site(frozen));
        self.operator.tell(PublishEvent::Checking { item: &self.item.name, is_site })?;
        if !is_site {
            let review = Shipping(filing).review(&self.item, frozen, &person())?;
            return Ok(section("Review", review.to_string()));
        }
        let (root, policy) = (filing.root()?, &filing.project.policy);
        let options =
            CheckOptions { url: self.url(), outside_links: false, may_run_commands: true };
        let report = check_site(&filing.system, &frozen.path(), root, policy, options)?;
        self.operator.tell(PublishEvent::Checked(&report))?;
        if !report.passed() {
            return Err(PublishError::Faults { summary: report.summary() });
        }
        Ok(section("Checks", report.summary()))
    }

    /// What to do about bytes that were shipped before. `None` ships them again.
    fn repeat(&self, last: &Shipment, frozen: &Frozen) -> Result<Option<Ending>> {
        match (self.options.again, self.deploy_line(), self.url()) {
            (true, ..) => Ok(None),
            (_, Some(_), Some(url)) => {
                let is_live = self.confirm(url, frozen, None, Duration::ZERO)?.faults.is_empty();
                Ok(is_live.then(|| Ending::AlreadyLive { url: url.to_owned() }))
            }
            _ => Err(PublishError::AlreadyShipped(last.time)),
        }
    }

    fn request_body(
        &self,
        frozen: &Frozen,
        previous: Option<&Frozen>,
        verdict: Section,
        publishing: Vec<Section>,
    ) -> RequestBody {
        let name = &self.item.name;
        let consequence = match (self.deploy_line().and(self.target_name()), self.url()) {
            (Some(_), Some(url)) if self.is_site(frozen) => {
                format!("publishes the site in {name}/ at {url}")
            }
            (Some(_), Some(url)) => format!("publishes {name} at {url}"),
            (Some(target), None) => format!("sends {name} to {target}"),
            (None, _) => format!("releases {name} to be posted by hand"),
        };
        let mut sections = Vec::new();
        sections.extend(previous.iter().flat_map(|old| release::since_last_release(old, frozen)));
        if !self.is_site(frozen) {
            sections.extend(release::contents(frozen));
        } else if previous.is_none() {
            sections.push(release::inventory(&frozen.manifest));
        }
        sections.extend(publishing);
        // Warnings come after the text, so that they are still on the screen at the prompt.
        sections.push(verdict);
        if self.item.shipments.last().is_some_and(|it| !it.is_done) {
            sections.push(section(
                "Take care",
                "The last try did not finish. Some of it may have gone out.",
            ));
        }
        sections.extend(release::binding(name, &frozen.manifest, None));
        self.filing.document(Kind::Release, &person(), &consequence, sections)
    }

    pub(super) fn log(&self, to: LogStatus, reason: &str) -> Result<()> {
        let from = if self.request.is_some() { LogStatus::Used } else { LogStatus::Proposed };
        let entry = Shipping(self.filing).entry(&self.item.name, &person(), to, reason);
        Ok(Shipping(self.filing).log(LogEntry { from, request: self.request, ..entry })?)
    }
}
