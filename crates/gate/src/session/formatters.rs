//! Signs that a program is a formatter, whose edits leave the agent's files the agent's.

use std::path::Path;

use vetogate_effects::Run;
use vetogate_text::listed;

use super::lines::Step;

const REWRITING_NAMES: &str = "autofix fix fmt format reformat";
const REWRITING_OPTIONS: &str = "--fix --write --in-place --inplace";
/// A script's or task's name is among the first words: `npm run lint:fix`.
const NAMING_WORDS: usize = 3;

/// The folder of a program whose name or options are those of a formatter.
pub fn swept_folder((run, folder): (&Run, &Path)) -> Option<Step> {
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
