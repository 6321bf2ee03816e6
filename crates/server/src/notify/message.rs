//! What a notification says.

use serde::Serialize;
use vetogate_queue::Request;
use vetogate_setup::report::HealthReport;
use vetogate_text::{escape, mask};

use crate::InboxAddress;

/// A burst names this many requests, and counts the rest.
const MOST_NAMED: usize = 5;

/// The title and the link never hold an agent's text, which appears only in the summaries.
#[derive(Debug)]
pub struct Message {
    pub title: String,
    pub link: Option<String>,
    pub count: usize,
    pub requests: Vec<Named>,
    /// What a health report found, a line each.
    pub failures: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    pub number: u64,
    pub summary: String,
}

impl Message {
    pub fn test() -> Self {
        Self { title: "Vetogate can reach you here".to_owned(), ..Self::empty() }
    }

    /// Only the first line of each failure, since a suite's output may hold anything.
    pub fn unhealthy(report: &HealthReport) -> Self {
        let failed: Vec<_> = report.checks.iter().filter(|check| check.fails()).collect();
        let named = failed.iter().take(MOST_NAMED).map(|check| {
            let what = brief(check.what.lines().next().unwrap_or_default(), 160);
            format!("{} in {}: {what}", check.topic, brief(&report.project, 40))
        });
        let others = failed.len().saturating_sub(MOST_NAMED);
        let failures = named.chain((others > 0).then(|| format!("and {others} more"))).collect();
        Self { title: "The health check failed".to_owned(), failures, ..Self::empty() }
    }

    pub(super) fn empty() -> Self {
        Self {
            title: String::new(),
            link: None,
            count: 0,
            requests: Vec::new(),
            failures: Vec::new(),
        }
    }

    /// Adds one request. The tool call's input is left out, since any part of it may be secret.
    pub(super) fn add(&mut self, request: &Request, project: &str, site: &InboxAddress) {
        let Request { number, shown, .. } = request;
        self.count += 1;
        (self.title, self.link) = match self.count {
            1 => (format!("Request {number} waits for you"), Some(site.link_to(*number))),
            count => (format!("{count} requests wait for you"), Some(site.url())),
        };
        if self.requests.len() < MOST_NAMED {
            let (actor, project) = (brief(&shown.actor, 40), brief(project, 40));
            let summary = format!("{actor} in {project}: {}", brief(&shown.consequence, 160));
            self.requests.push(Named { number: *number, summary });
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.requests.iter().map(|it| it.summary.clone()).collect();
        lines.extend(self.failures.iter().cloned());
        match self.count - self.requests.len() {
            0 if lines.is_empty() => lines.push("This is a test. Nothing is waiting.".to_owned()),
            0 => {}
            others => lines.push(format!("and {others} more")),
        }
        lines
    }
}

/// One short line. Secrets are masked first, since one that is cut in half is not recognised.
fn brief(text: &str, most_characters: usize) -> String {
    let start: String = text.chars().take(most_characters + 1024).collect();
    let safe = escape(&mask(&start));
    let mut brief: String = safe.chars().take(most_characters).collect();
    if brief.len() < safe.len() {
        brief.push('…');
    }
    brief
}
