use std::cmp::Reverse;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use vetogate_authority::project_root;
use vetogate_hosts::Host;
use vetogate_policy::Verdict;
use vetogate_replay::facts::Uncertainty;
use vetogate_replay::past::{CallSelection, ReadProgress, ReadSummary};
use vetogate_replay::tally::{Example, TallyOptions, VerdictTally, tally};
use vetogate_sys::System;
use vetogate_text::{counted, escape};

use super::log::moment;
use crate::setup::current_folder;
use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint, print_json};

/// Judge your past Claude Code and Codex sessions, to see what the policy would have stopped
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: the sessions of this project]
    paths: Vec<PathBuf>,
    /// The sessions of every project, each under its own policy
    #[arg(long, conflicts_with = "paths")]
    all: bool,
    /// Only from this date or time on, or from this long ago: 2027-01-31, 2h, 7d
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only calls whose command or path holds this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Also list the last N calls, with those that pass
    #[arg(short = 'n', long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    last: u16,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ReplayReport {
    version: u32,
    days: usize,
    #[serde(flatten)]
    reading: ReadSummary,
    #[serde(flatten)]
    tally: VerdictTally,
}

pub fn run(args: Args) -> Result<Exit> {
    let (system, here) = (System::from_env()?, current_folder()?);
    let repository =
        || here.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&here).into();
    let mut selection =
        past_calls(&system, &project_root(&system, &here).unwrap_or_else(repository));
    selection.since = args.since;
    if args.all || !args.paths.is_empty() {
        selection.folder = None;
    }
    if !args.paths.is_empty() {
        for path in &args.paths {
            ensure!(path.exists(), "cannot find {}", path.display());
        }
        selection.sources = args.paths;
    }
    let focus = TallyOptions { text: args.grep.as_deref(), listed: args.last.into() };
    let report = ReplayReport::of(&system, &selection, focus)?;
    if args.json {
        print_json(&report)?;
    } else if report.tally.calls == 0 {
        let wider =
            if selection.folder.is_some() { " `--all` looks in every project." } else { "" };
        let hosts = Host::listed(|host| host.transcripts().map(|_| host.title()));
        outln!("Found no past calls of {hosts}.{wider}")?;
        report.print_gaps()?;
    } else {
        report.print()?;
    }
    Ok(Exit::Done)
}

/// The past calls in a folder. Reading many of them shows a count at the terminal.
pub fn past_calls(system: &System, folder: &Path) -> CallSelection {
    let show: fn(ReadProgress) = |progress| match progress {
        ReadProgress::CallsRead(calls) => anstream::eprint!("{calls} calls so far\r"),
        ReadProgress::Finished => anstream::eprint!("{:32}\r", ""),
    };
    let on_progress = io::stderr().is_terminal().then_some(show);
    CallSelection { on_progress, ..CallSelection::within(system, folder) }
}

/// Offers a look at the past, if there is one. `agrees` puts the question.
pub fn offer(
    system: &System,
    root: &Path,
    agrees: impl FnOnce(&str) -> Result<bool>,
) -> Result<()> {
    let selection = past_calls(system, root);
    if selection.each(|_| ControlFlow::Break(())).transcripts == 0 {
        return Ok(());
    }
    if agrees("See how often this policy would have stopped your past sessions here?")? {
        return ReplayReport::of(system, &selection, TallyOptions::default())?.print();
    }
    Ok(outln!(
        "\n`vetogate replay` shows how often it would have stopped your past sessions here."
    )?)
}

impl ReplayReport {
    fn of(system: &System, selection: &CallSelection, focus: TallyOptions<'_>) -> Result<Self> {
        let (reading, tally) = tally(system, selection, focus)?;
        Ok(Self { version: 1, days: tally.days.len(), reading, tally })
    }

    fn print(&self) -> Result<()> {
        let VerdictTally { calls, pass, ask, deny, .. } = self.tally;
        let transcripts = counted(self.reading.transcripts as usize, "transcript");
        let (total, days) = (counted(calls as usize, "call"), counted(self.days, "day"));
        outln!("{} in {transcripts}, on {days}.", paint(BOLD, total))?;
        let stops = (ask + deny) as f64;
        let (share, daily) = (100.0 * stops / calls.max(1) as f64, stops / self.days.max(1) as f64);
        outln!(
            "{pass} pass, {ask} ask, {deny} deny: {share:.1}% would stop, or {daily:.1} a day."
        )?;

        let mut rules = Vec::from_iter(&self.tally.rules);
        rules.sort_by_key(|(_, rule)| Reverse(rule.stops));
        for (id, rule) in rules {
            let doubts = (rule.uncertain > 0).then(|| format!(", {} uncertain", rule.uncertain));
            let stops = counted(rule.stops as usize, "stop");
            outln!("\n{}  {stops}{}", paint(BOLD, escape(id)), doubts.unwrap_or_default())?;
            rule.examples.iter().try_for_each(print_example)?;
        }
        if !self.tally.listed.is_empty() {
            outln!("\n{}", paint(BOLD, "The last calls"))?;
            self.tally.listed.iter().try_for_each(print_example)?;
        }
        if !self.tally.uncertain.is_empty() {
            outln!("\n{}, since only today's files can be seen:", paint(BOLD, "Uncertain (?)"))?;
        }
        for (doubt, calls) in &self.tally.uncertain {
            let why = match doubt {
                Uncertainty::FolderGone => "in a folder that is gone",
                Uncertainty::ScriptChanged => "of a script or task that has changed since",
                Uncertainty::UncommittedWork => {
                    "whose verdict depends on what was uncommitted then"
                }
            };
            outln!("  {} {why}", counted(*calls as usize, "call"))?;
        }
        self.print_gaps()
    }

    fn print_gaps(&self) -> Result<()> {
        if self.reading.unreadable > 0 {
            let lines = counted(self.reading.unreadable as usize, "line");
            outln!("\nLeft out, as cut short or unreadable: {lines}.")?;
        }
        for file in &self.reading.skipped {
            outln!("{} {}", paint(WARN, "Not read to its end:"), escape(file))?;
        }
        Ok(())
    }
}

fn print_example(Example { time, id, call, verdict, doubt }: &Example) -> Result<()> {
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Ask => WARN,
        Verdict::Deny => BAD,
    };
    let verdict = format!("{verdict}{}", if doubt.is_some() { "?" } else { "" });
    let day = time.to_zoned_datetime(TimeZone::system()).strftime("%F").to_string();
    let (verdict, id) = (paint(style, format_args!("{verdict:<5}")), paint(DIM, escape(id)));
    Ok(outln!("  {} {verdict} {}  {id}", paint(DIM, day), escape(call))?)
}
