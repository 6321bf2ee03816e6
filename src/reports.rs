//! What `doctor` and `health` find, for the terminal and as Markdown.

use anyhow::Result;
use vetogate_setup::report::{CheckState, Exemption, HealthCheck, HealthReport, Trend, age};
use vetogate_text::{escape, escape_lines};

use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, paint};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

fn bars(trend: &Trend) -> String {
    let top = (BARS.len() - 1) as f64;
    trend.heights().filter_map(|height| BARS.get((height * top).round() as usize)).collect()
}

fn reason(exemption: &Exemption) -> &str {
    exemption.reason.as_deref().unwrap_or("No reason was given.")
}

pub fn terminal(report: &HealthReport) -> Result<()> {
    let title = format!("Health of {} at {:.0}", escape(&report.project), report.time);
    outln!("{}\n", paint(BOLD, title))?;
    checks(&report.checks)?;
    if !report.exemptions.is_empty() {
        outln!("\n{}", paint(BOLD, "Let through"))?;
    }
    for exemption in &report.exemptions {
        outln!("  {:>11}  {}: {}", age(&exemption.since), exemption.kind, escape(&exemption.what))?;
        outln!("  {:>11}  {}", "", paint(DIM, escape(reason(exemption))))?;
    }
    outln!("\n{}", paint(BOLD, "Direction"))?;
    let trends = report.trends();
    let width = trends.iter().map(|trend| trend.points.len()).max().unwrap_or(0);
    for trend in &trends {
        let Trend { name, now, direction, .. } = trend;
        outln!("  {name:<20}{now:>11}  {:>width$}  {}", bars(trend), paint(DIM, direction))?;
    }
    conclude(&report.checks)
}

pub fn markdown(report: &HealthReport) -> String {
    let (project, tally) = (cell(&report.project), tally(&report.checks));
    let mut page = format!("# Health of {project}\n\n{:.0}. {tally}", report.time);
    let mut checks: Vec<_> = report.checks.iter().collect();
    checks.sort_by_key(|check| check.state);
    let checks = checks.into_iter().map(|it| {
        [
            it.state.to_string(),
            it.topic.clone(),
            it.what.clone(),
            it.remedy.clone().unwrap_or_default(),
        ]
    });
    page += &table("Checks", ["State", "Topic", "Finding", "Remedy"], checks);
    let exemptions = report.exemptions.iter();
    let exemptions = exemptions
        .map(|it| [it.kind.clone(), it.what.clone(), reason(it).to_owned(), age(&it.since)]);
    page += &table("Let through", ["Kind", "What", "Reason", "Age"], exemptions);
    let trends =
        report.trends().map(|it| [it.name.to_owned(), it.now.clone(), bars(&it), it.direction]);
    page + &table("Direction", ["Figure", "Now", "Runs", "Change"], trends.into_iter())
}

fn table(title: &str, heads: [&str; 4], rows: impl Iterator<Item = [String; 4]>) -> String {
    let rows: String =
        rows.map(|row| format!("\n| {} |", row.map(|it| cell(&it)).join(" | "))).collect();
    match rows.is_empty() {
        true => rows,
        false => format!("\n\n## {title}\n\n| {} |\n|---|---|---|---|{rows}", heads.join(" | ")),
    }
}

/// Text that stays text in a table, whatever a reason or a suite's output holds.
fn cell(text: &str) -> String {
    let line = |line: &str| {
        escape(line).chars().fold(String::new(), |mut cell, letter| {
            cell.extend(r"\`*_[]<>|&~@#$".contains(letter).then_some('\\'));
            cell.push(letter);
            cell
        })
    };
    text.lines().map(line).collect::<Vec<_>>().join("<br>")
}

pub fn checks(checks: &[HealthCheck]) -> Result<()> {
    let width = checks.iter().map(|check| check.topic.len()).max().unwrap_or(0);
    let next_line = format!("\n{:1$}", "", width + 10);
    for HealthCheck { topic, state, what, remedy } in checks {
        let style = match state {
            CheckState::Fail => BAD,
            CheckState::Advice => WARN,
            CheckState::Ok => GOOD,
        };
        let what = escape_lines(what).replace('\n', &next_line);
        let remedy = remedy.as_ref().map(|it| format!("{next_line}{}", paint(DIM, escape(it))));
        let state = paint(style, format_args!("{state:>6}"));
        outln!("{state}  {topic:width$}  {what}{}", remedy.unwrap_or_default())?;
    }
    Ok(())
}

pub fn conclude(checks: &[HealthCheck]) -> Result<()> {
    let style = if checks.iter().any(HealthCheck::fails) { BAD } else { GOOD };
    Ok(outln!("\n{}", paint(style, tally(checks)))?)
}

fn tally(checks: &[HealthCheck]) -> String {
    let [failed, advice, ok] = [CheckState::Fail, CheckState::Advice, CheckState::Ok]
        .map(|state| checks.iter().filter(|check| check.state == state).count());
    format!("Failed: {failed}. Advice: {advice}. Passed: {ok}.")
}
