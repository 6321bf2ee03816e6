use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use vetogate_authority::{LogEntry, LogStatus};
use vetogate_requests::Filing;
use vetogate_ship::release::{Item, Manifest, Medium, Producing, Shipping, told};
use vetogate_sign::{Kind, RequestState};
use vetogate_sys::files;

use crate::filing;
use crate::shipping::as_typed;
use crate::terminal::Exit;

const ACTOR: &str = "produce";

/// The steps of `produce` that need the state. They start nothing, so a sandbox may forward them
#[derive(clap::Args)]
pub struct Args {
    step: Step,
    path: PathBuf,
    /// The fingerprint of the copy that the command gets
    #[arg(long)]
    fingerprint: String,
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Step {
    Begins,
    Ran,
    Failed,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (root, mut item) = (filing.root()?, Shipping(&filing).item_at(&args.path)?);
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let subject = format!("{}: {}", item.name, words.join(" "));
    let now = Manifest::of(&root.join(&item.name));
    if args.step == Step::Begins {
        let now = now?;
        anyhow::ensure!(now.fingerprint() == args.fingerprint, "{} changed just now", item.name);
        let cleared = approval(&filing, &item, &now)
            .and_then(|it| ensure_no_other_draft(&filing, &item, &args.command).map(|()| it));
        if let Err(error) = &cleared {
            Shipping(&filing).log(Shipping(&filing).entry(
                &subject,
                ACTOR,
                LogStatus::Denied,
                &error.to_string(),
            ))?;
        }
        let producing = cleared?;
        item.change(|item| item.producing = Some(producing))?;
        return Ok(Exit::Done);
    }
    let Producing { request, text } = item.producing.clone().context("no production has begun")?;
    if let Ok(mut now) = now {
        // Captions or a page that production makes in the folder must not reopen the text gate.
        now.files.retain(|name, _| !text.contains(name));
        item.change(|item| item.produced = now.files)?;
    }
    let to = if args.step == Step::Ran { LogStatus::Ran } else { LogStatus::Failed };
    let entry = Shipping(&filing).entry(&subject, ACTOR, to, "on approved text");
    Shipping(&filing).log(LogEntry {
        from: LogStatus::Approved,
        request: Some(request),
        ..entry
    })?;
    Ok(Exit::Done)
}

/// The request that approved the text as it is now.
fn approval(filing: &Filing, item: &Item, now: &Manifest) -> Result<Producing> {
    let name = &item.name;
    let text = now.text(&item.produced).with_context(|| format!("{name} holds no text"))?;
    let decisions = Shipping(&filing).decisions(item)?;
    let why = match decisions.at_gate(Kind::Draft, &text.fingerprint()) {
        Some(status) if status.state == RequestState::Approved => {
            let text = text.files.into_keys().collect();
            return Ok(Producing { request: status.number, text });
        }
        Some(status) => told(status),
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
