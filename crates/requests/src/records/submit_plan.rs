//! Checking a plan, and turning it into a request.

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_authority::decisions::{
    RecordStore, RecordTerms, Sheet, UnsignedPage, on_branch, title,
};
use vetogate_authority::plans::LocalPlans;
use vetogate_authority::{Caching, ProjectPolicy};
use vetogate_gate::Helper;
use vetogate_policy::sections::decisions::Tier;
use vetogate_sign::{Kind, RequestBody, Section};
use vetogate_sys::{Disk, files};
use vetogate_text::markdown::Markdown;

use super::error::{RecordError, Result};
use super::listing::{ListedRecord, named};
use super::paths::in_brief;
use crate::{Filing, section};

#[derive(Debug)]
pub enum SubmittedPlan {
    /// It is signed already, and in force.
    Signed(Box<ListedRecord>),
    /// The policy's tier takes no signature. `lacks` is what the tier still asks for.
    Unsigned { tier: Tier, lacks: Option<String> },
    /// It takes a signature on this request, which is not filed yet.
    ToSign(Box<RequestBody>),
}

impl SubmittedPlan {
    /// With `always_sign` it takes a signature at any tier.
    pub fn read(filing: &Filing, file: &Path, actor: &str, always_sign: bool) -> Result<Self> {
        let (store, settings) = (filing.store()?, filing.project.policy.decisions());
        let resolved = files::resolved(&std::path::absolute(file)?);
        // It has a name only if it lies in the decisions folder.
        let name = resolved.file_stem().and_then(|name| name.to_str());
        let name = name.filter(|name| files::resolved(&store.page(name)) == resolved);
        if let Some(name) = name.filter(|name| store.signature(name).exists()) {
            return Self::signed(filing, name);
        }
        let place = || file.display().to_string();
        let sheet = Sheet::read(&files::parse_text(file, Markdown::MOST_BYTES, Markdown::parse)?)
            .map_err(|faults| RecordError::IncompletePlan { file: place(), faults })?;
        sheet
            .check_expiry(filing.system.now(), settings.lasts)
            .map_err(|why| RecordError::BadExpiry { file: place(), why })?;
        if settings.tier != Tier::Signed && !always_sign {
            let (tier, folder) = (settings.tier, settings.path.to_owned());
            return Self::unsigned(
                filing,
                name.ok_or(RecordError::OutsideFolder { tier, folder })?,
            );
        }

        let mut sections = sheet.sections.clone();
        let links = [repositories(filing, &store, &sheet)?, superseded(&store, &sheet)?];
        let text = sections.iter().position(|it| it.title == title::EXPIRES).map_or(0, |at| at + 1);
        sections.splice(text..text, links.into_iter().filter(|it| !it.text.is_empty()));
        sections.extend(name.map(|name| section(title::SHEET, name)));
        let shown = filing.document(Kind::Plan, actor, &consequence(sheet.terms()), sections);
        Ok(Self::ToSign(Box::new(filing.for_zone(shown)?)))
    }

    fn signed(filing: &Filing, name: &str) -> Result<Self> {
        let (store, requirements) = (filing.store()?, filing.plan_requirements());
        let all = store.read()?;
        let record = named(&all, name)?;
        all.validate(record, &requirements)
            .map_err(|why| RecordError::VoidPlan { name: name.to_owned(), why })?;
        Ok(Self::Signed(Box::new(ListedRecord::of_record(&store, &all, &requirements, record))))
    }

    fn unsigned(filing: &Filing, name: &str) -> Result<Self> {
        let (policy, root) = (&filing.project.policy, filing.root()?);
        let (disk, helper) = (Disk::new(&filing.system), Helper(&filing.system));
        let plans = LocalPlans::new(&disk, policy, None, root, Caching::Off, &helper, None);
        let file = filing.store()?.page(name);
        let text = files::parse_text(&file, Markdown::MOST_BYTES, str::parse::<String>)?;
        let lacks = plans.check_tier(&UnsignedPage { name: name.to_owned(), text }).err();
        Ok(Self::Unsigned { tier: policy.decisions().tier, lacks })
    }
}

fn consequence(terms: RecordTerms<'_>) -> String {
    let [name, branch, day] = [title::TITLE, title::BRANCH, title::EXPIRES]
        .map(|it| terms.section(it).unwrap_or_default());
    let (paths, place) = (in_brief(&terms.paths()), on_branch(branch));
    format!("opens {paths} on {place} until {day}, for the plan \"{name}\"")
}

/// A folder can be given any name, so what is signed is each project's id.
fn repositories(filing: &Filing, store: &RecordStore<'_>, sheet: &Sheet) -> Result<Section> {
    let mut lines = BTreeSet::new();
    for name in &sheet.repositories {
        let shares = |other: &ProjectPolicy| {
            let theirs =
                other.root.as_ref().map(|it| RecordStore::of(&filing.system, &other.policy, it));
            theirs.is_some_and(|it| it.folder == store.folder && it.project_name() == *name)
        };
        let project = match *name == store.project_name() {
            true => Some(filing.project.name.clone()),
            false => ProjectPolicy::all(&filing.system)?.into_iter().find(shares).map(|it| it.name),
        };
        let project = project.ok_or_else(|| RecordError::UnknownRepository(name.clone()))?;
        lines.insert(format!("{project} {name}"));
    }
    Ok(section(title::REPOSITORIES, Vec::from_iter(lines).join("\n")))
}

fn superseded(store: &RecordStore<'_>, sheet: &Sheet) -> Result<Section> {
    let mut lines = Vec::new();
    if !sheet.supersedes.is_empty() {
        let all = store.read()?;
        for name in &sheet.supersedes {
            let earlier = named(&all, name)?;
            if earlier.terms().paths().is_empty() {
                return Err(RecordError::OpensNothing(name.clone()));
            }
            lines.push(format!("{} {name}", earlier.claim().id));
        }
    }
    Ok(section(title::SUPERSEDES, lines.join("\n")))
}
