//! Which files the text that a call writes was made from.
//!
//! That tells an edit by way of another file, as in `sed … a > b && mv b a`, from an overwrite.

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::Analysis;
use crate::planned::{Base, MAX_BASES, Opened};
use crate::stream::Stream;
use crate::{Effect, EffectKind};

/// With any other program between a file and a redirect, little of the file may be left.
const KEEPS_TEXT: [&str; 10] =
    ["awk", "cat", "date", "echo", "gawk", "gsed", "mawk", "perl", "printf", "sed"];

impl Analysis<'_> {
    /// Records that the present command puts out most of a file's text.
    pub fn passes_on(&mut self, file: &Path) {
        match (self.derived.bases_of(file).map(<[Base]>::to_vec), self.contents(file)) {
            (Some(bases), _) => self.derived.printed.extend(bases),
            (None, Stream::File(original)) => self.derived.printed.push(Base::File(original)),
            (None, _) => {}
        }
    }

    /// What the text for an open file is made from.
    pub fn bases_of(&mut self, opened: &Opened) -> BTreeSet<Base> {
        let printed = self.derived.printed.get(opened.printed..).unwrap_or_default();
        let mut bases = BTreeSet::from_iter(printed.iter().take(MAX_BASES).cloned());
        let may_filter = |effect: &Effect| {
            matches!(&effect.kind, EffectKind::Run(run)
                if run.words.first().is_none_or(|name| !KEEPS_TEXT.contains(&name.as_str())))
        };
        if !bases.is_empty() && self.effects.iter().skip(opened.effects).any(may_filter) {
            bases.retain(|base| !matches!(base, Base::File(_)));
        }
        self.derived.printed.truncate(opened.printed);
        bases
    }

    /// Records that a file has been given such text, or has had it added.
    pub fn derive(&mut self, file: &Path, bases: BTreeSet<Base>, replaces: bool) {
        for base in bases {
            if let Base::Stored { root, path, revision } = &base
                && replaces
                && path == file
            {
                self.drop_own_lines(root, path, revision);
            }
            self.derived.add(file, base);
        }
    }
}
