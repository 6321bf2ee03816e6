//! `restore`: how much snapshots keep, and for how long.

use std::num::NonZeroU16;

use crate::built_in::rules;
use crate::policy::Layer;
pub use crate::policy::sections::restore::Section;
use crate::syntax::error::Mistake;
use crate::{Policy, PolicyChanges, PolicyScope};

// The rules for safe file operations, which `crate::safe_files` applies.
rules! {
    DELETE = "files.delete", Deny,
        "deletes a file that this agent session did not create, where a manifest forbids that",
        "This agent deletes only what it made itself.",
        "Leave the file, or move it to an archive folder. A person can delete it.";
    OVERWRITE = "files.overwrite", Ask,
        "replaces a file that exists, where a manifest forbids that",
        "What is there now would be gone.",
        "Choose a name that is free, or edit the file in place. Else get a person's approval.";
    BULK = "files.bulk", Deny,
        "moves or deletes more than ten files without a written list, where a manifest asks for one",
        "A pattern can take in more than was meant, and a list shows that beforehand.",
        "Run `vetogate explain --list 'COMMAND'`, check the list that it writes, then run the \
         command again.";
}

const DEFAULT: Retention = Retention { megabytes: 256, days: 14 };

pub(crate) type Form = Section;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    pub megabytes: u16,
    pub days: u16,
}

impl Policy {
    /// If both policy files set a value, the larger one applies.
    pub fn retention(&self) -> Retention {
        let most = |key: fn(&Section) -> Option<NonZeroU16>, default| {
            let given = PolicyScope::BOTH.map(|scope| key(&self.layer(scope).sections.restore));
            given.into_iter().flatten().max().map_or(default, NonZeroU16::get)
        };
        Retention {
            megabytes: most(|it| it.megabytes, DEFAULT.megabytes),
            days: most(|it| it.days, DEFAULT.days),
        }
    }
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    Ok(form.clone())
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let (old, new) = (old.retention(), new.retention());
    if old != new {
        let [before, after] =
            [old, new].map(|it| format!("{} MB for {} days", it.megabytes, it.days));
        let text = format!("keeps files of up to {after} in snapshots, in place of {before}");
        changes.add(new.megabytes >= old.megabytes && new.days >= old.days, text);
    }
}
