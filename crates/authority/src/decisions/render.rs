//! A record as Markdown. A record is void unless it equals this, so the wording is part of format 1.

use jiff::Timestamp;
use vetogate_text::without_bom;

use super::{Record, title};

/// Sections that hold one item a line.
const LISTS: [&str; 4] = [title::PATHS, title::REPOSITORIES, title::SUPERSEDES, title::FILES];
/// Sections that the front matter and the heading stand for.
const ABOVE: [&str; 5] = [title::TITLE, title::BRANCH, title::EXPIRES, title::LASTS, title::SHEET];

impl Record {
    pub(super) fn parse(name: &str, page: &[u8], signature: &[u8]) -> Option<Self> {
        let mut record = Self::from_signature(name, signature)?;
        record.is_intact =
            str::from_utf8(page).is_ok_and(|it| says_the_same(without_bom(it), &record.markdown()));
        Some(record)
    }

    pub fn markdown(&self) -> String {
        markdown(self)
    }
}

fn markdown(record: &Record) -> String {
    let terms = record.terms();
    let signers = Vec::from_iter(record.signed_by.iter().cloned()).join(", ");
    let fields = [
        ("kind", Some(record.kind().to_string())),
        ("outcome", Some(record.claim().outcome.name().to_owned())),
        ("date", Some(format!("{:.0}", record.made()))),
        ("signed-by", Some(signers)),
        ("branch", terms.branch().map(str::to_owned)),
        ("expires", record.grant().map(|grant| format!("{:.0}", grant.expires))),
    ];
    let fields = fields.into_iter().filter_map(|(key, value)| Some(field(key, &value?)));
    let mut parts = vec![
        format!("---\nversion: 1\n{}---", fields.collect::<String>()),
        format!("# {}", one_line(record.title())),
    ];
    parts.extend(record.claim().reason.iter().map(|it| section("The signer's reason", it)));
    for (question, answer) in terms.overturned(record.claim()) {
        parts.push(section(&format!("The signer overturns {question}"), answer));
    }
    let sections = terms.sections().iter().filter(|it| !ABOVE.contains(&it.title.as_str()));
    let sections = sections.filter(|_| !record.is_revocation());
    parts.extend(sections.map(|it| section(&it.title, &it.text)));
    parts.join("\n\n") + "\n"
}

fn field(key: &str, value: &str) -> String {
    let is_plain = value.chars().all(|it| it.is_alphanumeric() || "-_./:, ".contains(it));
    match is_plain && !value.contains(": ") {
        true => format!("{key}: {value}\n"),
        false => format!("{key}: {}\n", serde_json::json!(value)),
    }
}

/// Text that could pass for a part of the page, or hide what follows it, is set as code.
fn section(title: &str, text: &str) -> String {
    let is_markup = |line: &str| {
        ["#", "--", "==", "```", "~~~"].iter().any(|start| line.trim_start().starts_with(start))
    };
    let (heading, text) = (one_line(title), text.trim_end());
    if !(LISTS.contains(&title) || text.contains('<') || text.split(['\n', '\r']).any(is_markup)) {
        return format!("## {heading}\n\n{text}");
    }
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("## {heading}\n\n{fence}\n{text}\n{fence}")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('<', "\\<")
}

/// Ignores line ends, blank lines and trailing spaces, which editors and git may change.
pub fn says_the_same(one: &str, other: &str) -> bool {
    let lines = |text| str::lines(text).map(str::trim_end).filter(|line| !line.is_empty());
    lines(one).eq(lines(other))
}

/// Whether a page was written by [`markdown`], and is no plan that someone is drafting.
pub fn is_rendered(page: &str) -> bool {
    page.lines().any(|line| line.starts_with("signed-by: "))
}

/// Whether the page is that of a record which supersedes `record`, or revokes one of its title,
/// kind and branch that was signed no later.
pub fn closes(page: &str, record: &Record) -> bool {
    let has = |wanted: &str| page.lines().any(|line| line.trim_end() == wanted.trim_end());
    let date = page
        .lines()
        .find_map(|line| line.strip_prefix("date: ")?.trim_end().parse::<Timestamp>().ok());
    page.contains(&record.claim().id.to_string())
        || (has("outcome: revoked")
            && has(&field("kind", &record.kind().to_string()))
            && has(&format!("# {}", one_line(record.title())))
            && record.terms().branch().is_none_or(|branch| has(&field("branch", branch)))
            && date.is_none_or(|date| date.as_second() >= record.made().as_second()))
}
