//! A proposal as a signer sees it. The edit that is made is read back from exactly that.

use vetogate_sign::{Content, Kind, RequestBody, Section};
use vetogate_text::{diff, plain};

use super::{Edit, EditAction, Proposal};

const DIFF: &str = "Change";

impl Proposal {
    /// The request, with a diff between the target's two texts.
    pub fn shown(&self, project: &str, before: Option<&str>, after: Option<&str>) -> RequestBody {
        let Self { target, edit: Edit { action, was, becomes }, why, submitted_by, date } = self;
        let [before, after] = [before, after].map(|text| text.map(in_lines));
        let parts = [
            (DIFF, diff::unified(target, before.as_deref(), after.as_deref())),
            ("Why", why.clone()),
            ("Action", format!("{action} {target}")),
            ("Was", was.clone()),
            ("Becomes", becomes.clone()),
            ("Date", date.to_string()),
        ];
        let filled = parts.into_iter().filter(|(_, text)| !text.is_empty());
        let sections = filled.map(|(title, text)| Section { title: title.into(), text }).collect();
        let consequence = match action {
            EditAction::Add => format!("adds to {target}"),
            EditAction::Change => format!("changes {target}"),
            EditAction::Remove => format!("removes text from {target}"),
        };
        let content = Content::Document { kind: Kind::Proposal, sections };
        RequestBody::new(project, submitted_by, &consequence, content)
    }

    /// The proposal in a request, if it holds one.
    pub fn of(shown: &RequestBody) -> Option<Self> {
        let text = |title| section(shown, title).unwrap_or_default().to_owned();
        let (action, target) = section(shown, "Action")?.split_once(' ')?;
        Some(Self {
            target: target.to_owned(),
            edit: Edit { action: action.parse().ok()?, was: text("Was"), becomes: text("Becomes") },
            why: text("Why"),
            submitted_by: shown.actor.clone(),
            date: text("Date").parse().ok()?,
        })
    }
}

/// Whether two requests differ only in the unchanged lines around their diffs.
pub fn says_the_same(one: &RequestBody, other: &RequestBody) -> bool {
    let gist = |shown: &RequestBody| {
        let mut sections = sections(shown).to_vec();
        for Section { text, .. } in sections.iter_mut().filter(|it| it.title == DIFF) {
            let lines = diff::lines(text).skip(2);
            let changed = lines.filter(|(change, line)| change.is_some() && line.trim().len() > 1);
            *text = changed.flat_map(|(_, line)| [line, "\n"]).collect();
        }
        (shown.consequence.clone(), sections)
    };
    gist(one) == gist(other)
}

pub(super) fn diff_in(shown: &RequestBody) -> &str {
    section(shown, DIFF).unwrap_or_default()
}

/// The text as a diff shows it: with plain line ends, the last line included.
pub(super) fn in_lines(text: &str) -> String {
    let text = plain(text.to_owned());
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

fn sections(shown: &RequestBody) -> &[Section] {
    match &shown.content {
        Content::Document { kind: Kind::Proposal, sections } => sections,
        _ => &[],
    }
}

fn section<'a>(shown: &'a RequestBody, title: &str) -> Option<&'a str> {
    sections(shown).iter().find(|it| it.title == title).map(|it| it.text.as_str())
}
