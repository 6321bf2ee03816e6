use std::io::Write;

use anyhow::Result;
use vetogate_authority::decisions::{Record, UnsignedPage};
use vetogate_requests::records::ListedRecord;
use vetogate_text::{escape, excerpt};

use crate::terminal::{DIM, Exit, WARN, paint, print_json};
use crate::{filing, records};

const MOST_LISTED: usize = 20;
const MOST_LINES: usize = 3;
const MOST_LINE_BYTES: usize = 200;

/// List and search the plans, overrides and other decisions on record
#[derive(clap::Args)]
pub struct Args {
    /// Only those that hold all of these words, in any case
    words: Vec<String>,
    /// List more than the newest 20
    #[arg(long)]
    all: bool,
    /// Print JSON: an array of all that fit, newest first
    #[arg(long)]
    json: bool,
}

enum Page<'a> {
    Signed(&'a Record),
    Unsigned(&'a UnsignedPage),
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (store, requirements) = (filing.store()?, filing.plan_requirements());
    if let Err(why) = store.fetch() {
        warn(&format!("The decisions could not be fetched: {why}"))?;
    }
    if store.is_ahead() {
        warn(&format!("{} has commits that are not pushed.", store.folder.display()))?;
    }
    let all = store.read()?;
    for name in all.unreadable() {
        warn(&format!("The signature of {name} is damaged or of a newer format, so it is void."))?;
    }
    let words = args.words.join(" ").to_lowercase();
    let words: Vec<_> = words.split_whitespace().collect();
    // What was signed is searched, whatever the Markdown has been changed to.
    let signed = all.records().iter().rev().map(|it| (&it.name, it.markdown(), Page::Signed(it)));
    let drafts =
        all.drafts().iter().rev().map(|it| (&it.name, it.text.clone(), Page::Unsigned(it)));
    let fitting = signed.chain(drafts).filter(|(name, text, _)| {
        let text = format!("{name}\n{text}").to_lowercase();
        words.iter().all(|word| text.contains(word))
    });
    let fitting: Vec<_> = fitting.collect();
    let entry = |page: &Page<'_>| match page {
        Page::Signed(record) => ListedRecord::of_record(&store, &all, &requirements, record),
        Page::Unsigned(draft) => ListedRecord::of_draft(&store, draft),
    };
    if args.json {
        print_json(&Vec::from_iter(fitting.iter().map(|(.., page)| entry(page))))?;
        return Ok(Exit::Done);
    }
    let most = if args.all { usize::MAX } else { MOST_LISTED };
    for (_, text, page) in fitting.iter().take(most) {
        records::print(&entry(page))?;
        let holds_one = |line: &&str| words.iter().any(|word| line.to_lowercase().contains(word));
        for line in text.lines().filter(holds_one).take(MOST_LINES) {
            outln!("  {}{}", paint(DIM, "│ "), escape(&excerpt(line, MOST_LINE_BYTES)))?;
        }
        outln!()?;
    }
    match (fitting.len(), words.is_empty()) {
        (0, true) => outln!("Nothing has been decided yet.")?,
        (0, false) => outln!("No decision holds these words.")?,
        (count, _) if count > most => outln!("And {} more: `--all` lists them.", count - most)?,
        _ => {}
    }
    Ok(Exit::Done)
}

fn warn(text: &str) -> std::io::Result<()> {
    writeln!(anstream::stderr(), "{} {}", paint(WARN, "warning:"), escape(text))
}
