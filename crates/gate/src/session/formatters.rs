//! Signs that a program may save a present file anew. Saving by renaming gives the file a new
//! birth, which would otherwise make it look like the program's own.

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_effects::{Entry, Inquiry, Run};
use vetogate_text::listed;
use vetogate_text::paths::normalized;

use super::lines::{Stamp, Step};

const REWRITING_NAMES: &str = "autofix fix fmt format reformat";
const REWRITING_OPTIONS: &str = "--fix --write --in-place --inplace";
/// A script's or task's name is among the first words: `npm run lint:fix`.
const NAMING_WORDS: usize = 3;
/// How many of a call's arguments are looked for on the disk, and how long each may be.
const MAX_ARGUMENTS: usize = 32;
const MAX_ARGUMENT_BYTES: usize = 256;

/// A program, and the folder that it runs in.
type Started<'e> = (&'e Run, &'e Path);

/// The folder of a program whose name or options are those of a formatter.
pub fn swept_folder((run, folder): Started<'_>) -> Option<Step> {
    let is_formatter = |word: &String| {
        let mut parts = word.rsplit('/').next().unwrap_or_default().split(['.', ':', '-', '_']);
        !word.starts_with('-')
            && !word.contains("test")
            && parts.any(|part| listed(REWRITING_NAMES, part))
    };
    let rewrites = run.words.iter().take(NAMING_WORDS).any(is_formatter)
        || run.words.iter().any(|word| listed(REWRITING_OPTIONS, word));
    rewrites.then(|| Step::Swept(folder.to_owned()))
}

/// The present files among the programs' arguments.
pub fn given_files<'e>(
    programs: impl Iterator<Item = Started<'e>>,
    facts: &Inquiry<'_>,
) -> Vec<Step> {
    let paths = programs.flat_map(|(run, folder)| {
        let may_be_file =
            |word: &&String| !word.starts_with('-') && word.len() <= MAX_ARGUMENT_BYTES;
        run.words.iter().skip(1).filter(may_be_file).map(move |word| normalized(&folder.join(word)))
    });
    let paths: BTreeSet<_> = paths.take(MAX_ARGUMENTS).collect();
    let files = paths.into_iter().filter(|path| facts.entry(path) == Some(Entry::File));
    files.map(|path| Step::Given { stamp: Stamp::of(&path), path }).collect()
}
