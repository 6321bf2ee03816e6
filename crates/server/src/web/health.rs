//! The last health report of each of this machine's projects.

use askama::Template;
use axum::extract::State;
use vetogate_authority::ProjectPolicy;
use vetogate_setup::report::{CheckState, HealthCheck, HealthReport, Trend, age};

use super::page::{Page, render};
use super::person::Person;
use super::text::text;
use crate::{App, Failure};

/// The size of a chart, in the units of its `viewBox`.
const WIDTH: f64 = 120.0;
const HEIGHT: f64 = 32.0;

#[derive(Template)]
#[template(path = "health.html")]
struct Health {
    reports: Vec<HealthReport>,
}

pub async fn page(State(app): State<App>, person: Person) -> Page {
    let mut reports = Vec::new();
    for project in ProjectPolicy::all(&app.system).map_err(Failure::internal)? {
        if person.projects().any(|it| it.trust.project == project.name) {
            let report = HealthReport::load(&app.system, project.root.as_deref());
            reports.extend(report.map_err(Failure::internal)?);
        }
    }
    reports.sort_by_key(|report| report.passed);
    render(&Health { reports })
}

/// The checks that passed, or else the others, with failures first.
fn checks(report: &HealthReport, passed: bool) -> Vec<&HealthCheck> {
    let mut checks: Vec<_> = report.checks.iter().collect();
    checks.retain(|check| (check.state == CheckState::Ok) == passed);
    checks.sort_by_key(|check| check.state);
    checks
}

/// The `points` of a line that ends at the right edge. A single run is drawn level.
fn line(trend: &Trend) -> String {
    let mut heights: Vec<_> = trend.heights().collect();
    if let [only] = *heights {
        heights.push(only);
    }
    let step = WIDTH / heights.len().saturating_sub(1) as f64;
    let point = |(index, height): (usize, &f64)| {
        format!("{:.1},{:.1} ", index as f64 * step, HEIGHT * (1.0 - height))
    };
    heights.iter().enumerate().map(point).collect()
}

/// A class in the style sheet.
fn tone(check: &HealthCheck) -> &'static str {
    match check.state {
        CheckState::Fail => "bad",
        CheckState::Advice => "warn",
        CheckState::Ok => "good",
    }
}
