//! A finished diff as the document that a person signs.

use std::collections::HashMap;
use std::str::Utf8Chunk;

use vetogate_authority::decisions::{PlanRequirements, Record, Records, files_section, title};
use vetogate_sign::{Kind, Section};
use vetogate_text::diff;

use crate::git::Sides;
use crate::tree::{TreeChange, TreeEntry};

/// These include the old contents, so that a signature covers a change and not only its result.
const BINDING: [&str; 3] = ["Before", title::FILES, "Modes"];

/// The diff of each file, then the digests that bind it.
pub fn sections(changes: &[(TreeChange<'_>, Sides)]) -> Vec<Section> {
    let diff = |(change, sides): &(TreeChange<'_>, Sides)| Section {
        title: format!("Diff of {}", change.path),
        text: shown(change, sides),
    };
    let mut sections: Vec<_> = changes.iter().map(diff).collect();
    let lines: Vec<_> = changes.iter().map(|(change, sides)| binding(change, sides)).collect();
    for (index, title) in BINDING.into_iter().enumerate() {
        let column = lines.iter().filter_map(|it| it.get(index)).map(String::as_str);
        sections
            .push(Section { title: title.to_owned(), text: column.collect::<Vec<_>>().join("\n") });
    }
    sections
}

/// The changes that records in force sign for. Each record is verified once.
pub struct Reviews<'a>(HashMap<[String; 3], &'a Record>);

impl<'a> Reviews<'a> {
    pub fn among(all: &'a Records, requirements: &PlanRequirements) -> Self {
        let stands = |record: &&Record| {
            record.kind() == Kind::Code && all.validate(record, requirements).is_ok()
        };
        let signed = all.records().iter().filter(stands).flat_map(|record| {
            let [before, after, modes] =
                BINDING.map(|title| record.terms().lines(title).map(str::to_owned));
            before
                .zip(after)
                .zip(modes)
                .map(move |((before, after), mode)| ([before, after, mode], record))
        });
        Self(signed.collect())
    }

    /// The record that signs exactly this change.
    pub fn of(&self, change: &TreeChange<'_>, sides: &Sides) -> Option<&'a Record> {
        self.0.get(&binding(change, sides)).copied()
    }
}

/// A line for each of the three sections that bind a change.
fn binding(change: &TreeChange<'_>, sides: &Sides) -> [String; 3] {
    let [before, after] =
        sides.each_ref().map(|it| files_section([(change.path, it.as_deref())]).text);
    let path = after.split_once(' ').map_or("", |(_, path)| path);
    let mode = format!("{} {path}", mode(change.after));
    [before, after, mode]
}

fn mode(entry: Option<&TreeEntry>) -> &str {
    entry.map_or("-", |entry| &entry.mode)
}

fn shown(change: &TreeChange<'_>, sides: &Sides) -> String {
    let mut text = match sides.each_ref().map(|side| side.as_deref().map(readable)) {
        texts if !texts.contains(&Some(None)) => {
            let [before, after] = texts.map(Option::flatten);
            diff::unified(change.path, before.as_deref(), after.as_deref())
        }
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

/// A stray byte must not hide a file from its signer, so each is spelled out. `None` for a file
/// that git would call binary and that is not UTF-8.
fn readable(bytes: &[u8]) -> Option<String> {
    let spelled =
        |chunk: Utf8Chunk<'_>| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    (str::from_utf8(bytes).is_ok() || !bytes.contains(&0))
        .then(|| bytes.utf8_chunks().map(spelled).collect())
}
