//! A JSON object whose values are decoded only when asked for.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// Why a payload could not be turned into a call.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the payload is empty")]
    Empty,
    #[error("the payload is not UTF-8")]
    NotUtf8,
    #[error("{0} is not a JSON object: {1}")]
    NotAnObject(&'static str, serde_json::Error),
    #[error("{0} has no `{1}`")]
    Missing(&'static str, &'static str),
    #[error("`{1}` in {0} is not valid: {2}")]
    Invalid(&'static str, &'static str, serde_json::Error),
    #[error("`cwd` in the payload is not an absolute path")]
    RelativeDirectory,
}

/// Fields that we never ask for cannot fail a call, whatever a later client puts in them, and a
/// large tool response is never copied.
pub(crate) struct Fields<'a> {
    owner: &'static str,
    values: BTreeMap<String, &'a RawValue>,
}

impl<'a> Fields<'a> {
    /// `owner` names the object in errors.
    pub fn parse(owner: &'static str, json: &'a str) -> Result<Self, PayloadError> {
        serde_json::from_str(json)
            .map(|values| Self { owner, values })
            .map_err(|error| PayloadError::NotAnObject(owner, error))
    }

    pub fn raw(&self, name: &'static str) -> Result<&'a RawValue, PayloadError> {
        self.values.get(name).copied().ok_or(PayloadError::Missing(self.owner, name))
    }

    /// `null` counts as absent.
    pub fn optional<T: Deserialize<'a>>(
        &self,
        name: &'static str,
    ) -> Result<Option<T>, PayloadError> {
        let Some(value) = self.values.get(name) else { return Ok(None) };
        serde_json::from_str(value.get())
            .map_err(|error| PayloadError::Invalid(self.owner, name, error))
    }

    pub fn required<T: Deserialize<'a>>(&self, name: &'static str) -> Result<T, PayloadError> {
        self.optional(name)?.ok_or(PayloadError::Missing(self.owner, name))
    }

    pub fn text(&self, name: &'static str) -> Result<Option<String>, PayloadError> {
        self.optional(name)
    }

    pub fn flag(&self, name: &'static str) -> Result<bool, PayloadError> {
        Ok(self.optional(name)?.unwrap_or(false))
    }

    /// For fields that no verdict depends on. A value of another type counts as absent.
    pub fn hint<T: Deserialize<'a>>(&self, name: &'static str) -> Option<T> {
        self.optional(name).ok().flatten()
    }
}
