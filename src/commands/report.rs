use std::collections::BTreeMap;

use anstyle::Style;
use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};
use vetogate_replay::report::{Outcome, Report, Stop, report};
use vetogate_snapshots::FileChange;
use vetogate_sys::System;
use vetogate_text::{counted, escape, some_of};

use crate::terminal::{BAD, BOLD, DIM, Exit, WARN, paint, print_json};

const LABEL_COLUMNS: usize = 12;
const TEXT_COLUMNS: usize = 88;
const PRIVATE: &str = "(not shown)";

/// Show what an agent did in a session: files, commits, packages, hosts, stops and the way back
#[derive(clap::Args)]
pub struct Args {
    /// The session's id, or the start of it. Without one, the latest in this project
    session: Option<String>,
    /// Print JSON, with every list in full
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let report = report(&System::from_env()?, &here, args.session.as_deref())?;
    if args.json {
        print_json(&report)?;
        return Ok(Exit::Done);
    }
    print_task(&report)?;
    print_changes(&report)?;
    print_calls(&report)?;
    print_next_steps(&report)?;
    Ok(Exit::Done)
}

fn print_task(report: &Report) -> Result<()> {
    let session = &report.session;
    let (from, to) = (time(session.started), time(session.last_seen));
    let (id, turns) = (escape(&session.short_id), counted(session.turns, "turn"));
    outln!("{}", paint(BOLD, format!("Session {id}: {turns}, {from} to {to}")))?;
    section("In", BOLD, 1, report.worktree.clone())?;
    let prompts = report.prompts.iter().filter_map(|it| it.text.clone());
    section("Task", BOLD, 2, prompts)?;
    let notes = [
        (report.is_open, "The last turn is still running, or was interrupted."),
        (report.is_shared, "Another session worked here meanwhile, so some changes may be its."),
        (report.is_private, "There is a private tier, so text that could quote it is not shown."),
    ];
    section("Note", WARN, 3, notes.iter().filter(|it| it.0).map(|it| it.1.to_owned()))?;
    section("Not known", WARN, 2, report.gaps.clone())
}

fn print_changes(report: &Report) -> Result<()> {
    let lost = report.lost.iter().map(|it| {
        let command =
            it.snapshot.map(|number| format!("`vetogate restore {number} --lost` brings back "));
        command.unwrap_or_default() + it.names.as_deref().unwrap_or(PRIVATE)
    });
    section("Lost", BAD, 2, lost)?;
    let files = |change| {
        report.files.iter().filter(move |it| it.change == change).map(|it| it.path.clone())
    };
    list("Removed", WARN, report.removed_refs.iter().cloned().chain(files(FileChange::Removed)))?;
    list("Changed", BOLD, files(FileChange::Changed))?;
    list("Added", BOLD, files(FileChange::Added))?;
    if report.files.is_empty() && report.gaps.is_empty() {
        section("Files", BOLD, 1, ["None changed.".to_owned()])?;
    }
    let commits = report.commits.iter().map(|it| {
        let (id, pushed) =
            (it.id.get(..7).unwrap_or(&it.id), if it.is_pushed { " (pushed)" } else { "" });
        format!("{id}{pushed} {}", it.subject.as_deref().unwrap_or(PRIVATE))
    });
    section("Commits", BOLD, 3, commits)?;
    let packages = report.packages.iter();
    let packages =
        packages.map(|it| format!("{} in {}", it.name.as_deref().unwrap_or(PRIVATE), it.manifest));
    list("Packages", BOLD, packages)
}

fn print_calls(report: &Report) -> Result<()> {
    let installs =
        report.installs.iter().map(|it| format!("{} (asked of {})", it.name, it.program));
    list("Installs", BOLD, installs)?;
    list("Hosts named", BOLD, report.hosts.iter().map(|it| it.name.clone()))?;
    let exceptions = report.exceptions.iter();
    let exceptions =
        exceptions.map(|it| format!("{}, {}: {}", it.rule, counted(it.calls, "call"), it.why));
    section("Exceptions", BOLD, 2, exceptions)?;

    let mut counts: BTreeMap<Outcome, usize> = BTreeMap::new();
    report.stops.iter().for_each(|it| *counts.entry(it.outcome).or_default() += it.times);
    let counts = Vec::from_iter(counts.iter().map(|(it, count)| format!("{count} {}", word(*it))));
    let total = if counts.is_empty() { "None.".to_owned() } else { counts.join(", ") };
    // What still needs a person comes first.
    let mut stops = Vec::from_iter(&report.stops);
    stops.sort_by_key(|it| it.outcome);
    section("Stops", BOLD, 6, [total].into_iter().chain(stops.into_iter().map(stop_line)))
}

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Undecided => "undecided",
        Outcome::Noticed => "noticed",
        Outcome::Denied => "denied",
        Outcome::Killed => "killed",
        Outcome::SentBack => "sent back",
        Outcome::Revoked => "revoked",
        Outcome::Asked => "asked",
        Outcome::Approved => "approved",
        Outcome::Ran => "approved and run",
    }
}

fn stop_line(stop: &Stop) -> String {
    let details = [
        stop.rule.clone(),
        stop.request.map(|number| format!("request {number}")),
        stop.by.as_ref().map(|name| format!("by {name}")),
        (stop.times > 1).then(|| counted(stop.times, "time")),
    ];
    let details = details.into_iter().flatten().reduce(|all, part| all + ", " + &part);
    let details = details.map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{}{details} {}", word(stop.outcome), stop.item.as_deref().unwrap_or(PRIVATE))
}

fn print_next_steps(report: &Report) -> Result<()> {
    let undo = report.undo.as_ref().map(|it| {
        let more =
            if it.takes_others { ", which takes back later sessions' turns too" } else { "" };
        format!("vetogate undo {}{more}", it.snapshot)
    });
    section("To go back", BOLD, 1, undo)?;
    let others = report.other_sessions.iter();
    list("Others", DIM, others.map(|it| format!("{} ({})", it.short_id, time(it.last_seen))))
}

fn time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// One line, with as many of the names as fit.
fn list(label: &str, style: Style, names: impl Iterator<Item = String>) -> Result<()> {
    let names = Vec::from_iter(names.map(|it| clipped(&it, TEXT_COLUMNS - 18)));
    let mut lines = (1..=names.len().min(TEXT_COLUMNS)).rev().map(|most| some_of(&names, most));
    section(label, style, 1, lines.find(|line| line.width() <= TEXT_COLUMNS))
}

/// Up to `most` lines, and a count of the rest. A section with none is left out.
fn section(
    label: &str,
    style: Style,
    most: usize,
    lines: impl IntoIterator<Item = String>,
) -> Result<()> {
    let mut lines = Vec::from_iter(lines);
    if lines.len() > most + 1 {
        let more = lines.split_off(most).len();
        lines.push(format!("and {more} more, which --json lists"));
    }
    for (place, line) in lines.iter().enumerate() {
        let label = format!("{:LABEL_COLUMNS$}", if place == 0 { label } else { "" });
        outln!("{}{}", paint(style, label), clipped(line, TEXT_COLUMNS))?;
    }
    Ok(())
}

/// Escaped for the terminal, and cut to size.
fn clipped(text: &str, columns: usize) -> String {
    let (text, mut used) = (escape(text), 0);
    if text.width() <= columns {
        return text;
    }
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
