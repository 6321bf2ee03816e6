//! A finished diff as the document that a person signs.

use vetogate_records::decisions::{Decisions, Record, Standard, files_section, title};
use vetogate_records::text::diff;
use vetogate_sign::{Kind, Section};

use super::git::Sides;
use super::tree::{Change, Entry};
use crate::filing::section;

/// The files as they were, so that the signature fits this change and not only its result.
const BEFORE: &str = "Before";
const MODES: &str = "Modes";

/// The diff of each file, then the digests that bind it.
pub fn sections(changes: &[(Change<'_>, Sides)]) -> Vec<Section> {
    let diff = |(change, sides): &(Change<'_>, Sides)| {
        section(&format!("Diff of {}", change.path), shown(change, sides))
    };
    let mut sections: Vec<_> = changes.iter().map(diff).collect();
    let lines: Vec<_> = changes.iter().map(|(change, sides)| binding(change, sides)).collect();
    for (index, title) in [BEFORE, title::FILES, MODES].into_iter().enumerate() {
        let column = lines.iter().filter_map(|it| it.get(index)).map(String::as_str);
        sections.push(section(title, column.collect::<Vec<_>>().join("\n")));
    }
    sections
}

/// The record in force that signs exactly this change.
pub fn signed<'a>(
    all: &'a Decisions,
    bar: &'a Standard,
    change: &Change<'_>,
    sides: &Sides,
) -> Option<&'a Record> {
    let ([before, _, mode], [_, after]) = (binding(change, sides), sides);
    all.vouching(bar, change.path, after.as_deref()).find(|record| {
        let lists = |title, line: &str| record.terms().lines(title).any(|own| own == line);
        record.kind() == Kind::Code && lists(BEFORE, &before) && lists(MODES, &mode)
    })
}

/// A line for each of the three sections that bind a change.
fn binding(change: &Change<'_>, sides: &Sides) -> [String; 3] {
    let [before, after] =
        sides.each_ref().map(|it| files_section([(change.path, it.as_deref())]).text);
    let path = after.split_once(' ').map_or("", |(_, path)| path);
    let mode = format!("{} {path}", mode(change.after));
    [before, after, mode]
}

fn mode(entry: Option<&Entry>) -> &str {
    entry.map_or("-", |entry| &entry.mode)
}

fn shown(change: &Change<'_>, sides: &Sides) -> String {
    let texts = sides.each_ref().map(|side| side.as_deref().map(str::from_utf8).transpose());
    let mut text = match texts {
        [Ok(before), Ok(after)] => diff::unified(change.path, before, after),
        _ => {
            let [before, after] = sides.each_ref().map(|side| side.as_ref().map_or(0, Vec::len));
            format!("This file is not text. It goes from {before} to {after} bytes.\n")
        }
    };
    let (before, after) = (mode(change.before), mode(change.after));
    if before != after && after != "-" && (before, after) != ("-", "100644") {
        text += &format!("Its mode becomes {after}.\n");
    }
    text
}
