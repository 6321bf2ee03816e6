mod search;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use vetogate_authority::{Log, LogStatus, Logged, MACHINE, ProjectPolicy};
use vetogate_effects::word::fits;
use vetogate_sys::System;
use vetogate_text::escape;

use self::search::Search;
use crate::terminal::{BAD, DIM, Exit, GOOD, WARN, paint, print_json};

/// Show the stops and decisions so far, oldest first
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    filter: Filter,
    /// Only the last N entries that match
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
    /// Print JSON: one entry a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check that no line was edited, removed or reordered, and verify the signed statements
    Verify,
}

#[derive(clap::Args)]
struct Filter {
    /// Only this rule; `*` stands for any text
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only entries that end in this status, such as denied, asked or approved
    #[arg(long, value_name = "STATUS")]
    to: Option<LogStatus>,
    /// Only the agent session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this actor; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only projects in this folder
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    project: Option<PathBuf>,
    /// Only from this date or time on, or from this long ago: 2027-01-31, 2h, 7d
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only before this date or time, or before this long ago
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<Timestamp>,
    /// Only entries whose item or reason holds this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
}

impl Filter {
    fn takes(&self, Logged { time, entry, .. }: &Logged) -> bool {
        let rule = entry.rule.as_deref().unwrap_or_default();
        let session = entry.session.as_deref().unwrap_or_default();
        let in_folder = |folder| entry.project.as_ref().is_some_and(|it| it.starts_with(folder));
        let mentions = |text: &str| entry.item.contains(text) || entry.reason.contains(text);
        self.rule.as_ref().is_none_or(|pattern| fits(pattern, rule))
            && self.to.is_none_or(|status| status == entry.to)
            && self.session.as_ref().is_none_or(|start| session.starts_with(start))
            && self.actor.as_ref().is_none_or(|pattern| fits(pattern, &entry.actor))
            && self.project.as_ref().is_none_or(in_folder)
            && self.is_in_time(*time)
            && self.grep.as_deref().is_none_or(mentions)
    }

    fn is_in_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }
}

/// A project that is gone still has entries, so the folder need not exist.
fn folder(text: &str) -> std::io::Result<PathBuf> {
    std::fs::canonicalize(text).or_else(|_| std::path::absolute(text))
}

pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    text.parse()
        .or_else(|_| local().or_else(|_| ago()).map(|zoned| zoned.timestamp()))
        .map_err(|_| "give a date (2027-01-31), a time (2027-01-31T09:30) or an age (2h, 7d)")
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let log = Log::new(&system);
    match args.command {
        Some(Command::Verify) => verify(&log, &system, args.json),
        None => list(&log, &args),
    }
}

fn list(log: &Log, args: &Args) -> Result<Exit> {
    let zone = TimeZone::system();
    let render = |logged: &Logged| match args.json {
        true => serde_json::to_string(logged).unwrap_or_default() + "\n",
        false => two_lines(logged, &zone),
    };
    // JSON has no colour to take out.
    let show = |text: &str| match args.json {
        true => io::stdout().write_all(text.as_bytes()),
        false => anstream::stdout().write_all(text.as_bytes()),
    };
    let search = log.open()?.map(|file| Search::new(file, &args.filter)).transpose()?;
    let found = match (search, args.last) {
        (None, _) => false,
        (Some(search), None) => search.all(render, show)?,
        (Some(search), Some(most)) => {
            let last = search.last(most)?;
            last.iter().try_for_each(|logged| show(&render(logged)))?;
            !last.is_empty()
        }
    };
    if !found && !args.json {
        outln!("No entries.")?;
    }
    Ok(Exit::Done)
}

fn two_lines(Logged { time, entry, .. }: &Logged, zone: &TimeZone) -> String {
    let style = match entry.to {
        LogStatus::Denied | LogStatus::SentBack | LogStatus::Killed => BAD,
        LogStatus::Approved | LogStatus::Used | LogStatus::Ran | LogStatus::Accepted => GOOD,
        _ => WARN,
    };
    let time = paint(DIM, time.to_zoned_datetime(zone.clone()).strftime("%F %T"));
    let status = paint(style, format_args!("{:<9}", entry.to.name()));
    let project = entry.project.as_ref().map(|root| root.to_string_lossy());
    let about = [entry.rule.as_deref(), Some(&entry.actor), project.as_deref()];
    let about = about.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let about = paint(DIM, format_args!("({})", escape(&about)));
    format!("{time}  {status} {}\n    {} {about}\n", escape(&entry.item), escape(&entry.reason))
}

fn verify(log: &Log, system: &System, json: bool) -> Result<Exit> {
    #[derive(serde::Serialize)]
    struct Report<'a> {
        #[serde(flatten)]
        audit: &'a vetogate_authority::Audit,
        statements: &'a vetogate_authority::Signatures,
    }
    let audit = log.verify()?;
    let statements = log.verify_statements(&ProjectPolicy::everyone(system, MACHINE)?.signers)?;
    let fault = audit.fault.map(|it| it.to_string());
    let fault = fault.or_else(|| statements.fault.as_ref().map(ToString::to_string));
    if json {
        print_json(&Report { audit: &audit, statements: &statements })?;
    } else if let Some(fault) = &fault {
        outln!("{} {}", paint(BAD, "The log does not verify:"), escape(fault))?;
    } else {
        outln!(
            "{} Entries: {}. Signed: {}. Last hash: {}",
            paint(GOOD, "The log verifies."),
            audit.entries,
            statements.verified,
            audit.hash
        )?;
        if audit.torn > 0 {
            outln!("Lines left unfinished by an interrupted write: {}.", audit.torn)?;
        }
        for key in &statements.unlisted {
            outln!(
                "{} {key}",
                paint(WARN, "Signed by a key that no accepted policy lists today:")
            )?;
        }
    }
    Ok(if fault.is_some() { Exit::Refused } else { Exit::Done })
}
