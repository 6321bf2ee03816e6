//! What the steps that build the rules share.

use std::path::PathBuf;

use vetogate_gate::DiskFacts;
use vetogate_hosts::Host;
use vetogate_policy::sections::sandbox::{AccessLevel, Section};
use vetogate_sys::System;

use crate::placeholders::Placeholders;
use crate::{Access, AccessRules, PlannedPaths, ProjectSurvey};

/// All that a sandbox is built from.
pub struct SandboxInputs<'a> {
    pub system: &'a System,
    pub survey: ProjectSurvey,
    pub settings: Section,
    pub planned: PlannedPaths,
    /// The clients that are to run, with their folders and their logins.
    pub hosts: Vec<Host>,
    pub cwd: PathBuf,
    pub decisions: PathBuf,
    /// The roots of the other guarded projects, each with whether it has a private tier.
    pub projects: Vec<(PathBuf, bool)>,
}

pub(super) struct RulesBuilder<'a> {
    pub inputs: &'a SandboxInputs<'a>,
    pub facts: DiskFacts<'a>,
    pub rules: AccessRules,
    pub placeholders: Placeholders,
}

pub(super) fn access_to(level: AccessLevel) -> Access {
    match level {
        AccessLevel::Open => Access::Write,
        AccessLevel::Red | AccessLevel::Closed | AccessLevel::Fixed => Access::Read,
        AccessLevel::Hidden => Access::Absent,
    }
}
