//! The variables and rules of a Makefile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use crate::analysis::Process;

pub(super) struct Makefile {
    pub path: PathBuf,
    pub process: Process,
    /// Values that are expanded again where they are used.
    pub variables: BTreeMap<String, String>,
    pub overridden: BTreeSet<String>,
    pub exported: BTreeSet<String>,
    pub exports_all: bool,
    /// Some of it could not be read, so a variable that seems unset may not be.
    pub is_incomplete: bool,
    pub rules: BTreeMap<String, MakeRule>,
    /// Rules for targets with a `%`.
    pub patterns: BTreeMap<String, MakeRule>,
    pub recipes: Vec<Vec<String>>,
    pub first_target: Option<String>,
    pub is_dry_run: bool,
    pub always_makes: bool,
}

#[derive(Debug, Default)]
pub(super) struct MakeRule {
    pub prerequisites: Vec<Rc<str>>,
    /// Places in [`Makefile::recipes`].
    pub recipes: Vec<usize>,
    pub variables: Vec<(String, String)>,
    pub is_phony: bool,
}
