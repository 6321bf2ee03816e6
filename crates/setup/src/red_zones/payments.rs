//! Code that handles money, by the names of its folders and files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use vetogate_policy::sections::decisions::names_path;
use vetogate_text::listed;

use super::paths::{Guarded, folders_of, split};

/// A word comes before any other that it starts with.
const WORDS: [&str; 5] = ["payments", "payment", "payouts", "payout", "billing"];
const LANGUAGES: &str = "rb py php cs java kt scala go rs ex js mjs cjs ts";
/// Folders of what is only shown or translated.
const PRESENTATION: &str = "components views assets static public icons locales lang i18n";
const SPARED_FOLDERS: &str = "test tests __tests__ spec templates";
const TEST_FILES: [&str; 6] =
    ["*.test.*", "*.spec.*", "*_test.*", "*_spec.rb", "test_*.py", "tests.py"];
/// In a smaller project, a folder may hold most of the code and still be only one part.
pub(super) const FEWEST_IN_A_PRODUCT: usize = 20;

/// Each zone, with a file in it.
pub(super) fn find(files: &[String]) -> Vec<(Guarded<'_>, &str)> {
    let code: Vec<_> = files.iter().map(String::as_str).filter(|it| is_code(it)).collect();
    let mut sizes = BTreeMap::<_, usize>::new();
    for folder in code.iter().flat_map(|file| named_folders(file)) {
        *sizes.entry(folder).or_default() += 1;
    }
    // Where the whole product is called `payments`, that zone would stop every edit.
    let is_a_part = |folder: &&str| {
        sizes.get(folder).is_some_and(|&it| it < FEWEST_IN_A_PRODUCT || it * 2 <= code.len())
    };
    let zone = |file| match named_folders(file).filter(is_a_part).last() {
        Some(folder) => Some((Guarded::Folder(folder), file)),
        None => Some((named_file(file)?, file)),
    };
    code.iter().copied().filter_map(zone).collect()
}

fn is_code(file: &str) -> bool {
    let Some((stem, extension)) = split(file).1.rsplit_once('.') else { return false };
    let is_test = || {
        [".test", ".spec", "_test", "_spec", "Test", "Tests", ".stories", ".d"]
            .iter()
            .any(|it| stem.ends_with(it))
    };
    listed(LANGUAGES, extension)
        && !is_test()
        && !file.split('/').any(|it| listed(PRESENTATION, it))
}

/// Those that hold the file and are named like `payments`, `billing-api` or `Shop.Payments`.
fn named_folders(file: &str) -> impl Iterator<Item = &str> {
    folders_of(file).filter(|it| split(it).1.split(['.', '-', '_']).any(|it| word_at(it).is_some()))
}

/// `payment.rb` and `PaymentController.php` stand for all that start like them in their folder.
fn named_file(file: &str) -> Option<Guarded<'_>> {
    let name = split(file).1;
    let word = word_at(name)?.trim_end_matches('s');
    let start = file.get(..file.len() - name.len() + word.len())?;
    Some(Guarded::Starting(start, name.rsplit_once('.')?.1))
}

/// The word for money that a name starts with.
fn word_at(name: &str) -> Option<&'static str> {
    WORDS.into_iter().find(|word| {
        name.split_at_checked(word.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(word) && !rest.starts_with(|it: char| it.is_lowercase())
        })
    })
}

/// `!` patterns for the tests and templates at the top of a zone of payment code, which move no
/// money. Deeper ones stay in, since `!` takes nothing out of a folder that is itself included.
pub(super) fn spared(root: &Path, pattern: &str, sample: &str) -> BTreeSet<String> {
    let mut patterns = BTreeSet::new();
    let is_zone = |folder: &&str| Guarded::Folder(folder).pattern() == pattern;
    let Some(folder) = named_folders(sample).find(is_zone) else { return patterns };
    let start = pattern.trim_end_matches("/**");
    for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|it| it.is_dir()) && listed(SPARED_FOLDERS, &name) {
            patterns.extend([format!("!{start}/{name}"), format!("!{start}/{name}/**")]);
        } else if let Some(kind) =
            TEST_FILES.iter().find(|it| names_path([**it].into_iter(), &name))
        {
            patterns.insert(format!("!{start}/{kind}"));
        }
    }
    patterns
}
