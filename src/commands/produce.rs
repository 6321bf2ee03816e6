use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use vetogate_records::{LogEntry, Status, files};
use vetogate_ship::release::{Answer, Item, Manifest, Medium};
use vetogate_sign::Kind;

use crate::filing::Filing;
use crate::shipping::{as_typed, told, without_publishing};
use crate::terminal::Exit;

const TEXT_VARIABLE: &str = "VETOGATE_TEXT";
const ACTOR: &str = "produce";

/// Run slow or paid production, but only on text that a person has approved
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder whose text was approved. The command finds a copy in $VETOGATE_TEXT
    path: PathBuf,
    /// The command, after `--`
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = Filing::here()?;
    let (root, mut item) = (filing.root()?, filing.item_at(&args.path)?);
    let frozen = item.freeze(root)?;
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let entry = |to, reason: &str| {
        filing.entry(&format!("{}: {}", args.path.display(), words.join(" ")), ACTOR, to, reason)
    };
    let request = approval(&filing, &item, &frozen.manifest)
        .and_then(|request| ensure_no_other_draft(&filing, &item, &args.command).map(|()| request))
        .or_else(|error| filing.log(entry(Status::Denied, &error.to_string())).and(Err(error)))?;

    let (program, arguments) = args.command.split_first().context("name a command after `--`")?;
    let mut command = Command::new(program);
    command.args(arguments).env(TEXT_VARIABLE, frozen.path());
    let status = without_publishing(&mut command, &filing.charter.policy).status();
    let status = status.with_context(|| format!("{} could not be started", program.display()))?;
    note_products(&mut item, &frozen.manifest, root)?;
    let to = if status.success() { Status::Ran } else { Status::Failed };
    let from = Status::Approved;
    filing.log(LogEntry { from, request: Some(request), ..entry(to, &status.to_string()) })?;
    anyhow::ensure!(status.success(), "{} failed ({status})", program.display());
    Ok(Exit::Done)
}

/// The request that approved the text as it is now.
fn approval(filing: &Filing, item: &Item, now: &Manifest) -> Result<u64> {
    let name = &item.name;
    let text = now.text(&item.produced).with_context(|| format!("{name} holds no text"))?;
    let decisions = filing.decisions([item])?;
    let why = match decisions.at_gate(item, Kind::Draft, &text) {
        Some(ruling) if ruling.answer == Answer::Approved => return Ok(ruling.submission.number),
        Some(ruling) => told(&ruling),
        None => format!(
            "is not approved as it is now. Submit it with `vetogate submit {} --gate text`.",
            as_typed(filing.root()?, name)
        ),
    };
    bail!("nothing was produced: the text of {name} {why}")
}

/// One draft's approval must not pay for another's production.
fn ensure_no_other_draft(filing: &Filing, item: &Item, command: &[OsString]) -> Result<()> {
    let root = filing.root()?;
    let own = root.join(&item.name);
    let area =
        Path::new(&item.name).iter().next().map(|top| root.join(top)).filter(|it| *it != own);
    let words = command.iter().filter_map(|word| word.to_str());
    for word in words.flat_map(|word| [word, word.rsplit(['=', '@']).next().unwrap_or(word)]) {
        let path = files::resolved(&std::path::absolute(word).unwrap_or_default());
        let is_draft = matches!(Medium::of(word), Medium::Markdown) || word.ends_with(".txt");
        let is_beside =
            path.starts_with(area.as_deref().unwrap_or(root)) && !path.starts_with(&own);
        if is_draft && is_beside && path.is_file() {
            bail!(
                "nothing was produced: the command names {word}, which the approval of {} does not \
                 cover. Put both in one folder, and submit that.",
                item.name
            );
        }
    }
    Ok(())
}

/// Captions or a page that production makes in the folder must not reopen the text gate.
fn note_products(item: &mut Item, before: &Manifest, root: &Path) -> Result<()> {
    let Ok(after) = Manifest::of(&root.join(&item.name)) else { return Ok(()) };
    Ok(item.change(|item| {
        let earlier = std::mem::take(&mut item.produced);
        let is_product =
            |name: &String| before.files.get(name).is_none_or(|it| earlier.get(name) == Some(it));
        item.produced = after.files.into_iter().filter(|(name, _)| is_product(name)).collect();
    })?)
}
