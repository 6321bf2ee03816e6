use anyhow::{Result, ensure};
use jiff::SignedDuration;
use vetogate_authority::decisions::{RecordTerms, on_branch, title};
use vetogate_authority::plans::branch_at;
use vetogate_requests::records::{in_brief, pattern_for};
use vetogate_requests::section;
use vetogate_sign::Kind;

use crate::filing::{self, FilingFlags};
use crate::records;
use crate::terminal::Exit;

/// Ask a person to open a red zone for a short time, without a plan
#[derive(clap::Args)]
pub struct Args {
    /// Why this cannot wait for a plan; it is kept among the decisions
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The files, folders or patterns to open [default: every red zone]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// How long it lasts once it is signed, at most 24h
    #[arg(long = "for", value_name = "TIME", default_value = "1h")]
    time: SignedDuration,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let reason = args.reason.trim();
    ensure!(!reason.is_empty(), "an override needs a reason");
    let filing = filing::here()?;
    let root = filing.root()?;
    let paths = args.paths.iter().map(|it| pattern_for(root, it)).collect::<Result<Vec<_>, _>>()?;
    let (what, paths) = match paths.is_empty() {
        true => ("every red zone".to_owned(), "**".to_owned()),
        false => (in_brief(&paths), paths.join("\n")),
    };
    let (branch, time) = (branch_at(&filing.system, root), args.time);
    let consequence =
        format!("opens {what} on {} for {time:#}, without a plan", on_branch(&branch));
    let sections = vec![
        section(title::TITLE, reason.lines().next().unwrap_or(reason)),
        section("Reason", reason),
        section(title::PATHS, paths),
        section(title::BRANCH, branch),
        section(title::LASTS, format!("{time:#}")),
    ];
    let shown = filing.document(Kind::Override, &args.filing.actor, &consequence, sections);
    let longest = RecordTerms::of(&shown).longest(filing.project.policy.decisions().lasts);
    let longest = SignedDuration::try_from(longest)?;
    ensure!(time.is_positive() && time <= longest, "an override lasts at most {longest:#}");
    let shown = filing.for_zone(shown)?;
    records::file_and_report(&filing, &shown, &args.filing)
}
