//! Chooses between asking a watcher and walking the project.

use vetogate_sys::System;

use super::walk::{Boundaries, ProjectSurvey, SurveyWalk};
#[cfg(target_os = "linux")]
use super::watch;

/// A walk that meets more names than this takes over a millisecond, and is worth a watcher.
#[cfg(target_os = "linux")]
const MANY_NAMES: usize = 500;

pub(crate) fn boundaries(system: &System, survey: &ProjectSurvey) -> Boundaries {
    #[cfg(target_os = "linux")]
    if let Some(boundaries) = watch::ask(system, survey) {
        return boundaries;
    }
    let mut walk = SurveyWalk::new(system, survey);
    let mut folders = 0;
    walk.everything(&mut |_, _| folders += 1);
    #[cfg(target_os = "linux")]
    if walk.names > MANY_NAMES {
        watch::start(system, survey, folders);
    }
    walk.boundaries
}
