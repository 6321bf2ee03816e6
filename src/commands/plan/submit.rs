use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use vetogate_authority::decisions::{
    RecordStore, RecordTerms, Sheet, UnsignedPage, on_branch, title,
};
use vetogate_authority::plans::LocalPlans;
use vetogate_authority::{Caching, ProjectPolicy};
use vetogate_gate::Helper;
use vetogate_policy::sections::decisions::Tier;
use vetogate_requests::{Filing, section};
use vetogate_sign::{Kind, Section};
use vetogate_sys::{Disk, files};
use vetogate_text::escape;
use vetogate_text::markdown::Markdown;

use crate::filing::{self, FilingFlags};
use crate::records::{self, Entry, in_brief};
use crate::terminal::{Exit, print_json};

/// Check a plan and put it before a person; run it again to hear the answer
#[derive(clap::Args)]
pub struct Args {
    /// The plan, as `vetogate plan new` began it
    file: PathBuf,
    /// Ask for a signature even where the policy's tier takes none
    #[arg(long)]
    sign: bool,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (store, settings) = (filing.store()?, filing.project.policy.decisions());
    let file = files::resolved(&std::path::absolute(&args.file)?);
    let name = file.file_stem().and_then(|name| name.to_str());
    let name = name.filter(|name| files::resolved(&store.page(name)) == file);
    if let Some(name) = name.filter(|name| store.signature(name).exists()) {
        return tell_of_record(&filing, name, args.filing.json);
    }
    let place = args.file.display();
    let sheet = Sheet::read(&files::parse_text(&args.file, Markdown::MOST_BYTES, Markdown::parse)?)
        .map_err(|faults| {
            let lines = faults.iter().map(|it| format!("\n{place}:{}: {}", it.line, it.why));
            anyhow!("the plan is not complete:{}", lines.collect::<String>())
        })?;
    sheet
        .check_expiry(filing.system.now(), settings.lasts)
        .map_err(|why| anyhow!("{place}: {why}"))?;
    if settings.tier != Tier::Signed && !args.sign {
        let name = name.with_context(|| {
            format!("at the tier `{}` a plan counts only in {}/", settings.tier, settings.path)
        })?;
        return tell_of_draft(&filing, name, args.filing.json);
    }

    let mut sections = sheet.sections.clone();
    let links = [repositories(&filing, &store, &sheet)?, superseded(&store, &sheet)?];
    let text = sections.iter().position(|it| it.title == title::EXPIRES).map_or(0, |at| at + 1);
    sections.splice(text..text, links.into_iter().filter(|it| !it.text.is_empty()));
    sections.extend(name.map(|name| section(title::SHEET, name)));
    let shown =
        filing.document(Kind::Plan, &args.filing.actor, &consequence(sheet.terms()), sections);
    let shown = filing.for_zone(shown)?;
    records::report(&filing, &shown, &args.filing.file(&filing, &shown)?, args.filing.json)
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
        let project = project.with_context(|| {
            format!("no project named {name:?} on this machine shares these decisions")
        })?;
        lines.insert(format!("{project} {name}"));
    }
    Ok(section(title::REPOSITORIES, Vec::from_iter(lines).join("\n")))
}

fn superseded(store: &RecordStore<'_>, sheet: &Sheet) -> Result<Section> {
    let mut lines = Vec::new();
    if !sheet.supersedes.is_empty() {
        let all = store.read()?;
        for name in &sheet.supersedes {
            let earlier = records::named(&all, name)?;
            ensure!(!earlier.terms().paths().is_empty(), "{name} is no plan or override");
            lines.push(format!("{} {name}", earlier.claim().id));
        }
    }
    Ok(section(title::SUPERSEDES, lines.join("\n")))
}

/// Signing has turned the sheet into a record.
fn tell_of_record(filing: &Filing, name: &str, as_json: bool) -> Result<Exit> {
    let (store, requirements) = (filing.store()?, filing.plan_requirements());
    let all = store.read()?;
    let record = records::named(&all, name)?;
    if let Err(why) = all.validate(record, &requirements) {
        bail!("the plan {name} {why}. Begin another with `vetogate plan new`");
    }
    let entry = Entry::of_record(&store, &all, &requirements, record);
    if as_json {
        print_json(&entry)?;
    } else {
        outln!("The plan is approved.")?;
        entry.print()?;
    }
    Ok(Exit::Done)
}

fn tell_of_draft(filing: &Filing, name: &str, as_json: bool) -> Result<Exit> {
    let policy = &filing.project.policy;
    let (disk, helper) = (Disk::new(&filing.system), Helper(&filing.system));
    let plans = LocalPlans::new(&disk, policy, None, filing.root()?, Caching::Off, &helper, None);
    let text =
        files::parse_text(&filing.store()?.page(name), Markdown::MOST_BYTES, str::parse::<String>)?;
    let lack = plans.check_tier(&UnsignedPage { name: name.to_owned(), text }).err();
    let tier = policy.decisions().tier;
    match (&lack, as_json) {
        (_, true) => {
            let state = if lack.is_some() { "waiting" } else { "in-force" };
            print_json(&json!({ "version": 1, "state": state, "tier": tier, "reason": lack }))?;
        }
        (Some(lack), _) => outln!("The plan is complete, and {}.", escape(lack))?,
        (None, _) => outln!("The plan is complete, and in force at the tier `{tier}`.")?,
    }
    if lack.is_some() && !as_json && tier == Tier::Github && filing.store()?.is_separate() {
        let path = escape(policy.decisions().path);
        outln!(
            "An agent cannot commit in {path}. Open that pull request from a clone of your own."
        )?;
    }
    Ok(if lack.is_some() { Exit::Waiting } else { Exit::Done })
}
