//! One release, step by step: build, freeze, check, sign, deploy, confirm.

mod publishing;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use serde::Serialize;
use vetogate_authority::{LogEntry, LogStatus, person};
use vetogate_policy::sections::ship::Target;
use vetogate_requests::layout::Block;
use vetogate_requests::{Filing, section};
use vetogate_ship::release::{self, Frozen, Item, Recipe, Shipment, Shipping, told};
use vetogate_sign::{Kind, RequestBody, Section};
use vetogate_text::escape;

use super::signature::{self, Signature};
use super::{Choice, SEND_LOCK, as_typed, check_site, programs, review, site_report};
use crate::key::KeyFlag;
use crate::terminal::{BOLD, confirm, paint};
use crate::view;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub key: KeyFlag,
    /// Sign in an inbox, such as on your phone, and not at this prompt
    #[arg(long, conflicts_with = "key")]
    pub inbox: bool,
    /// How long to wait for a signature from an inbox before exiting with 3, such as 10m
    #[arg(long, value_name = "TIME")]
    pub wait: Option<SignedDuration>,
    /// Ship it although exactly this has been shipped before
    #[arg(long)]
    pub again: bool,
    /// Run changed build and deploy scripts without asking. The changes are still shown
    #[arg(long, short)]
    pub yes: bool,
}

pub struct Release<'a> {
    filing: &'a Filing,
    options: &'a Options,
    target: Option<&'a Target>,
    item: Item,
    request: Option<u64>,
}

/// How a release ended, unless it failed.
#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Ending {
    Waiting { request: u64 },
    AlreadyLive { url: String },
    HandedOver { request: u64, copy: PathBuf },
    Deployed { request: u64 },
    Live { request: u64, url: String, fetched: usize, of: usize },
}

fn step(name: &str, detail: &str) -> Result<()> {
    Ok(outln!("{} {}", paint(BOLD, name), escape(detail))?)
}

impl<'a> Release<'a> {
    pub fn new(filing: &'a Filing, choice: Choice<'a>, options: &'a Options) -> Self {
        Self { filing, options, target: choice.target, item: choice.item, request: None }
    }

    /// Whatever goes wrong is logged, with whether anything may have gone out.
    pub fn run(mut self) -> Result<Ending> {
        let ending = self.steps();
        if let Err(error) = &ending {
            let reason = format!("{error:#}");
            self.log(LogStatus::Failed, reason.lines().next().unwrap_or_default())?;
        }
        ending
    }

    fn steps(&mut self) -> Result<Ending> {
        let (filing, root) = (self.filing, self.filing.root()?);
        filing.ensure_signer(Kind::Release)?;
        if let Some(kill) = Shipping(filing).decisions(&self.item)?.kill() {
            bail!("{} {}", self.item.name, told(kill));
        }
        let recipe = self.target.map(|target| Recipe::read(root, target)).transpose()?;
        self.ensure_may_send(recipe.as_ref())?;
        let script_changes = self.show_scripts(recipe.as_ref())?;
        let build = self.target.and_then(|target| target.build.as_deref());
        if let Some(line) = build {
            step("Building", line)?;
            programs::build(line, root, &filing.project.policy)
                .context("the build failed, so nothing was shipped")?;
        }
        let mut frozen = self.item.freeze(root)?;
        if let Some(recipe) = recipe.as_ref().filter(|_| build.is_some() && self.is_site(&frozen)) {
            let publishing = recipe.section().text;
            frozen = signature::approved_build(filing, &self.item, &frozen, &publishing)?
                .unwrap_or(frozen);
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
        let publishing = recipe.iter().map(Recipe::section).chain(script_changes).collect();
        let shown = self.statement(&frozen, previous.as_ref(), verdict, publishing);
        let permit =
            match signature::obtain(filing, &mut self.item, &mut frozen, &shown, self.options)? {
                Signature::Awaited(request) => return Ok(Ending::Waiting { request }),
                Signature::Given(permit) => permit,
            };
        self.request = Some(permit.request);
        self.ensure_unchanged(recipe.as_ref())?;
        if let Some((recipe, name)) = recipe.as_ref().zip(self.target_name()) {
            recipe.remember(&filing.system, &filing.project.name, name)?;
        }
        self.publish(&frozen, previous.as_ref(), permit)
    }

    fn target_name(&self) -> Option<&'a str> {
        self.target.map(|target| target.name.as_str())
    }

    fn deploy_line(&self) -> Option<&'a str> {
        self.target?.deploy.as_deref()
    }

    fn url(&self) -> Option<&'a str> {
        self.target?.url.as_deref()
    }

    /// Found out only by the script, a closed lock would cost a signature.
    fn ensure_may_send(&self, recipe: Option<&Recipe>) -> Result<()> {
        let list = self.target.filter(|it| it.artifact.is_none() && it.url.is_none());
        if let Some(list) = list.filter(|_| recipe.is_some_and(Recipe::sends)) {
            ensure!(
                programs::is_on(SEND_LOCK),
                "this goes to real people, and nothing was sent. If you mean it, run:\n  \
                 {SEND_LOCK}=1 vetogate ship {} {}",
                list.name,
                as_typed(self.filing.root()?, &self.item.name)
            );
        }
        Ok(())
    }

    /// The scripts run as the person, so what is new in them is shown before any of them starts.
    fn show_scripts(&self, recipe: Option<&Recipe>) -> Result<Vec<Section>> {
        let Some((recipe, name)) = recipe.zip(self.target_name()) else { return Ok(Vec::new()) };
        let last = Recipe::last(&self.filing.system, &self.filing.project.name, name)?;
        let changes = recipe.changes(last.as_ref());
        let mut lines =
            changes.iter().flat_map(|it| view::lines(&Block::text(&it.title, &it.text)));
        lines.try_for_each(|line| outln!("{}", line.painted()))?;
        if last.is_some() && !changes.is_empty() && !self.options.yes {
            let question = "The way this is built or published has changed, as shown. Run it?";
            let is_wanted =
                confirm(question).context("the scripts have changed; --yes runs them")?;
            ensure!(is_wanted, "you did not accept the changed scripts, so nothing was run");
        }
        Ok(changes)
    }

    fn ensure_unchanged(&self, recipe: Option<&Recipe>) -> Result<()> {
        let root = self.filing.root()?;
        let now = self.target.map(|target| Recipe::read(root, target)).transpose()?;
        ensure!(
            now.as_ref() == recipe,
            "a build or deploy script changed just now, so nothing was shipped. \
             Run this again to see the change"
        );
        Ok(())
    }

    fn is_site(&self, frozen: &Frozen) -> bool {
        let is_served = self.target.is_some_and(|it| it.artifact.is_some() && it.url.is_some());
        frozen.manifest.is_folder && (is_served || frozen.manifest.files.contains_key("index.html"))
    }

    /// The copy is checked, and not the folder, which an agent may still be writing to.
    fn check(&self, frozen: &Frozen) -> Result<Section> {
        step("Checking", &self.item.name)?;
        if !self.is_site(frozen) {
            let review = review(self.filing, &self.item, frozen, &person())?;
            return Ok(section("Review", review.to_string()));
        }
        let (root, policy) = (self.filing.root()?, &self.filing.project.policy);
        let (outside_links, may_run_commands) = (false, true);
        let report =
            check_site(&frozen.path(), root, policy, self.url(), outside_links, may_run_commands)?;
        site_report::print_text(&report, false)?;
        ensure!(
            report.passed(),
            "the checks found faults, so nothing was shipped: {}",
            report.summary()
        );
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
            _ => bail!(
                "exactly this was shipped on {}. To do that a second time, add --again",
                last.time
                    .to_zoned_datetime(jiff::tz::TimeZone::system())
                    .strftime("%-d %B %Y at %H:%M")
            ),
        }
    }

    fn statement(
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

    fn log(&self, to: LogStatus, reason: &str) -> Result<()> {
        let from = if self.request.is_some() { LogStatus::Used } else { LogStatus::Proposed };
        let entry = Shipping(self.filing).entry(&self.item.name, &person(), to, reason);
        Ok(Shipping(self.filing).log(LogEntry { from, request: self.request, ..entry })?)
    }
}
