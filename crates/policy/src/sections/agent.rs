//! `agent`: what each named agent may do.

use serde::{Deserialize, Serialize};

use crate::file::error::Mistake;
use crate::policy::Layer;
use crate::{BuiltIn, Changes, Policy};

pub(crate) const RULES: &[BuiltIn] = &[];

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "agent"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {}

pub(crate) fn compile(_form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    Ok(Section {})
}

pub(crate) fn compare(_old: &Policy, _new: &Policy, _changes: &mut Changes) {}
