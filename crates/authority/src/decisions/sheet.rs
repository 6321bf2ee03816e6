//! A plan as an agent writes it: one page, with no part left empty.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use vetogate_policy::sections::decisions::plan_path;
use vetogate_sign::{Kind, Section};
use vetogate_text::markdown::{Malformed, Markdown, Part};

use super::{DETACHED, RecordTerms, on_branch, title};

const KEYS: [&str; 7] =
    ["version", "branch", "expires", "paths", "repositories", "supersedes", "date"];
/// What only a person can answer, with the skeleton's hint for each.
const ASKED: [(&str, &str); 3] = [
    ("Need", "Ask the person: is the need real, and who named it?"),
    ("Cost", "Ask the person: what does leaving it undone cost?"),
    ("Boundary", "Ask the person: where does it stop?"),
];
const DECISIONS: &str = "Decisions";
const ANSWER: &str = "Answer";
const DOUBT: &str = "Most likely wrong";
/// Far more than the page that a person will read.
const MOST_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sheet {
    /// The title, paths, branch and last day, then the text.
    pub sections: Vec<Section>,
    /// The names of projects. If empty, it is for the project that files it.
    pub repositories: Vec<String>,
    /// The names of earlier plans.
    pub supersedes: Vec<String>,
}

/// A sheet to fill in. `fields` is its front matter, as keys with their values.
pub fn skeleton(heading: Option<&str>, fields: &[(&str, Vec<String>)]) -> String {
    let mut page = String::from("---\nversion: 1\n");
    for (key, values) in fields {
        let quoted = |value: &String| match value.contains(['"', '\'', '#', '[', '\n']) {
            true => serde_json::json!(value).to_string(),
            false => value.clone(),
        };
        page += &match values.as_slice() {
            [only] if *key != "paths" => format!("{key}: {}\n", quoted(only)),
            [] => format!("{key}:\n  # One a line, from the project's root: - db/migrations/**\n"),
            all => {
                all.iter().fold(format!("{key}:\n"), |list, it| list + "  - " + &quoted(it) + "\n")
            }
        };
    }
    page += &format!("---\n\n# {}\n\n", heading.unwrap_or("<!-- What is to be built? -->"));
    page.extend(ASKED.map(|(title, hint)| format!("## {title}\n\n<!-- {hint} -->\n\n")));
    page + &format!(
        "## {DECISIONS}\n\n\
         <!-- Answer the questions of implementation yourself, each under a heading of its own. -->\n\n\
         ### <!-- The question -->\n\n\
         {ANSWER}: <!-- what you will do, and why -->\n\n\
         {DOUBT}: <!-- where this answer would fail first -->\n"
    )
}

impl Sheet {
    /// Fails with every fault, so that one round of editing mends them all.
    pub fn read(page: &Markdown) -> Result<Self, Vec<Malformed>> {
        if page.text.len() > MOST_BYTES {
            return Err(vec![Malformed { line: 1, why: "a plan holds at most 64 KiB".into() }]);
        }
        let parts = page.sections();
        let mut reader = Reader { page, parts: &parts, sections: Vec::new(), faults: Vec::new() };
        reader.heading();
        reader.front_matter();
        reader.text();
        let Reader { sections, mut faults, .. } = reader;
        if !faults.is_empty() {
            faults.sort_by_key(|fault| fault.line);
            return Err(faults);
        }
        let names = |key| {
            let values = page.field(key).into_iter().flat_map(|field| &field.values);
            values.flat_map(|value| value.split(',')).map(str::trim)
        };
        let record = |file: &str| {
            let name = file.rsplit('/').next().unwrap_or(file);
            name.strip_suffix(".md").unwrap_or(name).to_owned()
        };
        Ok(Self {
            sections,
            repositories: names("repositories").map(str::to_owned).collect(),
            supersedes: names("supersedes").map(record).collect(),
        })
    }

    pub fn terms(&self) -> RecordTerms<'_> {
        RecordTerms::new(Kind::Plan, &self.sections)
    }

    /// Fails unless its last day lies between now and what the policy allows.
    pub fn check_expiry(&self, now: Timestamp, lasts: Duration) -> Result<(), String> {
        let terms = self.terms();
        match terms.asked_end(now).filter(|end| *end > now) {
            None => Err("`expires` is in the past".to_owned()),
            // A day is the least that a sheet can ask for. Signing cuts it to the hour.
            Some(end) if end > terms.latest_end(now, lasts.max(Duration::from_hours(24))) => {
                let place = on_branch(terms.branch().unwrap_or_default());
                let hours = terms.longest(lasts).as_secs() / 3600;
                Err(format!("`expires` is too late: a plan on {place} lasts at most {hours} hours"))
            }
            Some(_) => Ok(()),
        }
    }
}

struct Reader<'a> {
    page: &'a Markdown,
    parts: &'a [Part],
    sections: Vec<Section>,
    faults: Vec<Malformed>,
}

impl Reader<'_> {
    fn fault(&mut self, line: usize, why: impl Into<String>) {
        self.faults.push(Malformed { line, why: why.into() });
    }

    fn add(&mut self, title: &str, text: &str) {
        let mut lines: Vec<_> = text.lines().map(str::trim_end).collect();
        lines.dedup_by(|one, other| one.is_empty() && other.is_empty());
        self.sections.push(Section { title: title.to_owned(), text: lines.join("\n") });
    }

    fn heading(&mut self) {
        match self.parts.first().filter(|first| !is_required(first)) {
            Some(first) if !first.title.is_empty() => self.add(title::TITLE, &first.title),
            first => self.fault(first.map_or(1, |it| it.line), "the plan has no title"),
        }
    }

    fn front_matter(&mut self) {
        let page = self.page;
        for field in page.fields.iter().filter(|field| !KEYS.contains(&field.key.as_str())) {
            self.fault(field.line, format!("`{}` is not one of {}", field.key, KEYS.join(", ")));
        }
        let line = |key| page.field(key).map_or(1, |field| field.line);
        if page.field("version").is_some() && page.value("version") != Some("1") {
            self.fault(line("version"), "only `version: 1` is known here");
        }
        let mut paths = Vec::new();
        for written in page.field("paths").into_iter().flat_map(|field| &field.values) {
            match plan_path(written.trim_matches('`')) {
                Ok(path) => paths.push(path),
                Err(why) => self.fault(line("paths"), format!("`{written}`: {why}")),
            }
        }
        if page.field("paths").is_none_or(|field| field.values.is_empty()) {
            self.fault(line("paths"), "`paths` is empty: name what the plan opens");
        }
        self.add(title::PATHS, &paths.join("\n"));
        match page.value("branch") {
            Some(name) if name != DETACHED && !name.contains(['*', '?', '\n']) => {
                self.add(title::BRANCH, name);
            }
            _ => self.fault(line("branch"), "`branch` takes the name of one branch"),
        }
        match page.value("expires").and_then(|day| day.parse::<Date>().ok()) {
            Some(day) => self.add(title::EXPIRES, &day.to_string()),
            None => self.fault(line("expires"), "`expires` takes the last day, as YYYY-MM-DD"),
        }
    }

    /// Whatever else the page says is kept too, since the record takes its place.
    fn text(&mut self) {
        let parts = self.parts;
        for name in ASKED.map(|(name, _)| name).into_iter().chain([DECISIONS]) {
            match self.page.section(name) {
                Ok(Some(part)) if !part.prose().is_empty() => {}
                Ok(Some(part)) => self.fault(part.line, format!("\"{name}\" is empty")),
                Ok(None) => self.fault(1, format!("the section \"{name}\" is missing")),
                Err(fault) => self.faults.push(fault),
            }
        }
        let lead = self.page.text.lines().take(parts.first().map_or(0, |it| it.line - 1));
        let front = self.page.text.lines().count() - self.page.body().lines().count();
        self.note("Preface", &lead.skip(front).collect::<Vec<_>>().join("\n"));
        let (mut tree, mut answers) = (None, 0);
        for (index, part) in parts.iter().enumerate() {
            let own = own_text(part, parts.get(index + 1));
            tree = tree.filter(|level| part.level > *level);
            if tree.is_some() {
                answers += 1;
                self.answer(answers, part, &own);
            } else if let Some((name, _)) = ASKED.iter().find(|(name, _)| part.is(name)) {
                self.add(name, &own);
            } else if part.is(DECISIONS) {
                tree = Some(part.level);
                self.note(DECISIONS, &own);
            } else if index == 0 {
                self.note("Summary", &own);
            } else {
                self.note(&format!("Note: {}", part.title), &own);
            }
        }
        let tree = parts.iter().find(|part| part.is(DECISIONS) && !part.prose().is_empty());
        if let Some(part) = tree.filter(|_| answers == 0) {
            self.fault(
                part.line,
                "give each decision a heading of its own, such as `### Which table?`",
            );
        }
    }

    fn note(&mut self, title: &str, text: &str) {
        if !text.trim().is_empty() {
            self.add(title, text.trim());
        }
    }

    fn answer(&mut self, number: usize, part: &Part, text: &str) {
        // Answers are numbered here, so a number that the sheet gives would be a second one.
        let numbered = part.title.split_once(". ").filter(|(it, _)| it.parse::<u8>().is_ok());
        let question = numbered.map_or(part.title.as_str(), |(_, question)| question);
        if question.is_empty() {
            self.fault(part.line, format!("decision {number} has no question"));
        }
        let plain = text.replace(['*', '_'], "").to_lowercase();
        let label = |name: &str| format!("{}:", name.to_lowercase());
        let (answer, doubt) = plain.split_once(&label(DOUBT)).unwrap_or((&plain, ""));
        for (name, said) in
            [(ANSWER, answer.replacen(&label(ANSWER), "", 1).as_str()), (DOUBT, doubt)]
        {
            if !said.contains(char::is_alphanumeric) {
                self.fault(part.line, format!("decision {number} has nothing after \"{name}:\""));
            }
        }
        self.add(&format!("{}{number}: {question}", title::ANSWER), text);
    }
}

fn is_required(part: &Part) -> bool {
    part.is(DECISIONS) || ASKED.iter().any(|(name, _)| part.is(name))
}

/// The text under a heading, up to the next one of any level.
fn own_text(part: &Part, next: Option<&Part>) -> String {
    let lines = part.lines().take_while(|(line, _)| next.is_none_or(|next| *line < next.line));
    let text = lines.map(|(_, text)| text).collect::<Vec<_>>().join("\n");
    Part { text, ..part.clone() }.prose()
}
