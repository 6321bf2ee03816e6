//! What one set of files loosens and tightens against another.

use vetogate_policy::{Changes, compare};
use vetogate_records::{Broken, Places, SourceFile, Sources};

/// Files that no longer compile count as none: the defaults.
pub fn between(places: &Places, before: &Sources, after: &Sources) -> Result<Changes, Broken> {
    let old = before.compile(places, None).unwrap_or_default();
    let mut changes = compare(&old.policy, &after.compile(places, None)?.policy);
    compare_programs(&before.programs, &after.programs, &mut changes);
    Ok(changes)
}

/// For the log.
pub(super) fn summary(how: &str, changes: &Changes) -> String {
    let lists = [("Loosens", &changes.loosens), ("Tightens", &changes.tightens)];
    let parts = lists.iter().filter(|(_, list)| !list.is_empty());
    let parts = parts.map(|(verb, list)| format!(" {verb}: {}.", list.join("; ")));
    format!("{how}{}", parts.collect::<String>())
}

/// Program files only add effects, so a new one tightens and any other change may loosen.
fn compare_programs(before: &[SourceFile], after: &[SourceFile], changes: &mut Changes) {
    for old in before.iter().filter(|old| !after.contains(old)) {
        changes.loosens.push(format!("The program file {} is changed or removed", old.name));
    }
    for new in after {
        if !before.iter().any(|old| (old.in_project, &old.name) == (new.in_project, &new.name)) {
            changes.tightens.push(format!("The program file {} is added", new.name));
        }
    }
}
