//! `restore`: how much is kept of what an approved call destroys, and for how long.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use crate::file::error::Mistake;
use crate::policy::Layer;
use crate::{BuiltIn, Changes, Policy, Scope};

pub(crate) const RULES: &[BuiltIn] = crate::safe_files::RULES;

const DEFAULT: Keeping = Keeping { megabytes: 256, days: 14 };

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "restore"))]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// The most that is kept for one call. 256 by default.
    megabytes: Option<NonZeroU16>,
    /// How long a copy is kept. 14 by default.
    days: Option<NonZeroU16>,
}

pub(crate) type Form = Section;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keeping {
    pub megabytes: u16,
    pub days: u16,
}

impl Policy {
    /// Where both files speak, the larger figure holds.
    pub fn keeping(&self) -> Keeping {
        let most = |key: fn(&Section) -> Option<NonZeroU16>, default| {
            let given = Scope::BOTH.map(|scope| key(&self.layer(scope).sections.restore));
            given.into_iter().flatten().max().map_or(default, NonZeroU16::get)
        };
        Keeping {
            megabytes: most(|it| it.megabytes, DEFAULT.megabytes),
            days: most(|it| it.days, DEFAULT.days),
        }
    }
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    Ok(form.clone())
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut Changes) {
    let (old, new) = (old.keeping(), new.keeping());
    if old != new {
        let [before, after] =
            [old, new].map(|it| format!("{} MB for {} days", it.megabytes, it.days));
        let text = format!("keeps up to {after} of what a call destroys, in place of {before}");
        changes.add(new.megabytes >= old.megabytes && new.days >= old.days, text);
    }
}
