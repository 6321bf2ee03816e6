//! What `doctor` and `health` find, as it is stored and as every view shows it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::files::{load_json, store_json};
use vetogate_sys::{Clock, FileError, System, Version, digest};
use vetogate_text::duration;

/// A trend looks back over this many runs.
const RUNS_IN_TREND: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckState {
    /// A protection was set up, and does not work.
    Fail,
    /// A protection was never set up, or was lifted on purpose.
    Advice,
    Ok,
}

impl fmt::Display for CheckState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Fail => "fail",
            Self::Advice => "advice",
            Self::Ok => "ok",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HealthCheck {
    /// What was looked at, such as `log` or a host's id.
    pub topic: String,
    pub state: CheckState,
    pub what: String,
    pub remedy: Option<String>,
}

impl HealthCheck {
    pub fn ok(topic: &str, what: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), state: CheckState::Ok, what: what.into(), remedy: None }
    }

    pub fn advice(topic: &str, what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { state: CheckState::Advice, remedy: Some(remedy.into()), ..Self::ok(topic, what) }
    }

    pub fn fail(topic: &str, what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { state: CheckState::Fail, ..Self::advice(topic, what, remedy) }
    }

    pub fn fails(&self) -> bool {
        self.state == CheckState::Fail
    }
}

/// An exception, override or approval that lets through what a rule would stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exemption {
    /// `exception`, `script exception`, `override` or `scoped approval`.
    pub kind: String,
    pub what: String,
    pub reason: Option<String>,
    pub since: Timestamp,
}

/// The figures of one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunFigures {
    pub time: Timestamp,
    pub failures: usize,
    pub rules: usize,
    pub pinned_tests: usize,
    pub exceptions: usize,
    pub interruptions_a_day: f64,
    /// The median. `None` where nothing was decided.
    pub seconds_to_decide: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HealthReport {
    pub version: Version,
    pub project: String,
    pub time: Timestamp,
    pub passed: bool,
    pub checks: Vec<HealthCheck>,
    #[serde(rename = "openings")]
    pub exemptions: Vec<Exemption>,
    /// Oldest first. The last is this run.
    pub runs: Vec<RunFigures>,
}

/// One figure over the latest runs that have it.
#[derive(Debug, Clone)]
pub struct Trend {
    pub name: &'static str,
    pub points: Vec<(Timestamp, f64)>,
    /// The figure of this run.
    pub now: String,
    /// How it compares with the run before, and with the first of `points`.
    pub direction: String,
}

/// The folder of a project's report and of what it remembers. `None` is the user's own policy.
pub fn folder(system: &System, root: Option<&Path>) -> PathBuf {
    let name = root.map_or("user".into(), |root| digest(root.as_os_str().as_encoded_bytes()));
    system.state.health().join(name)
}

impl HealthReport {
    pub fn path(system: &System, root: Option<&Path>) -> PathBuf {
        folder(system, root).join("report.json")
    }

    pub fn load(system: &System, root: Option<&Path>) -> Result<Option<Self>, FileError> {
        load_json(&Self::path(system, root))
    }

    pub fn save(&self, system: &System, root: Option<&Path>) -> Result<(), FileError> {
        store_json(&Self::path(system, root), self)
    }

    pub fn trends(&self) -> [Trend; 5] {
        let plain = |figure: f64| ((figure * 10.0).round() / 10.0).to_string();
        [
            self.trend("Rules", |run| Some(run.rules as f64), plain),
            self.trend("Pinned tests", |run| Some(run.pinned_tests as f64), plain),
            self.trend("Exceptions", |run| Some(run.exceptions as f64), plain),
            self.trend("Interruptions a day", |run| Some(run.interruptions_a_day), plain),
            self.trend(
                "Time to decide",
                |run| run.seconds_to_decide,
                |it| duration::in_words(Duration::from_secs(it as u64)),
            ),
        ]
    }

    fn trend(
        &self,
        name: &'static str,
        figure: fn(&RunFigures) -> Option<f64>,
        in_words: fn(f64) -> String,
    ) -> Trend {
        let runs = self.runs.iter().skip(self.runs.len().saturating_sub(RUNS_IN_TREND));
        let points: Vec<_> = runs.filter_map(|run| Some((run.time, figure(run)?))).collect();
        let now = self.runs.last().and_then(figure);
        let against = |earlier: f64, now: f64| match in_words(earlier) {
            same if same == in_words(now) => "no change".to_owned(),
            before if earlier < now => format!("up from {before}"),
            before => format!("down from {before}"),
        };
        let direction = match (now, points.as_slice()) {
            (None, _) => "nothing was decided this week".to_owned(),
            (Some(now), [(_, last), _]) => against(*last, now),
            (Some(now), [(time, first), .., (_, last), _]) => {
                let (change, day) = (against(*first, now), time.strftime("%-d %b"));
                format!("{change} since {day}; last run {}", in_words(*last))
            }
            _ => "no earlier figure".to_owned(),
        };
        Trend { name, points, now: now.map_or("–".to_owned(), in_words), direction }
    }
}

impl Trend {
    /// Each point's height, from 0 to 1. The scale starts at zero, so a small change looks small.
    pub fn heights(&self) -> impl Iterator<Item = f64> {
        let top = self.points.iter().map(|(_, figure)| *figure).fold(f64::MIN_POSITIVE, f64::max);
        self.points.iter().map(move |(_, figure)| figure / top)
    }
}

/// How long ago that was.
pub fn age(time: &Timestamp) -> String {
    duration::in_words(duration::between(*time, Clock::real().now()))
}
