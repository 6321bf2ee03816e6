//! What one set of files loosens and tightens against another.

use vetogate_policy::sections::preset::Preset;
use vetogate_policy::{PolicyChanges, compare};
use vetogate_sys::System;

use crate::{BrokenFile, Compiled, ProgramFile, Sources};

/// Files that no longer compile are compared as if they were the default policy.
pub fn between(
    system: &System,
    before: &Sources,
    after: &Sources,
) -> Result<PolicyChanges, BrokenFile> {
    let old = before.compile(system, None).unwrap_or_default();
    let new = after.compile(system, None)?;
    let mut changes = compare(&old.policy, &new.policy);
    compare_programs(&before.programs, after, &new, &mut changes);
    Ok(changes)
}

/// One line for the log.
pub(super) fn summary(how: &str, changes: &PolicyChanges) -> String {
    let lists = [("Loosens", &changes.loosens), ("Tightens", &changes.tightens)];
    let parts = lists.iter().filter(|(_, list)| !list.is_empty());
    let parts = parts.map(|(verb, list)| format!(" {verb}: {}.", list.join("; ")));
    format!("{how}{}", parts.collect::<String>())
}

/// Program files only add effects, so a new one tightens and any other change may loosen. But a
/// described program is no longer unknown, and patterns match its words in another way.
fn compare_programs(
    before: &[ProgramFile],
    after: &Sources,
    new: &Compiled,
    changes: &mut PolicyChanges,
) {
    for old in before.iter().filter(|old| !after.programs.contains(old)) {
        changes.loosens.push(format!("The program file {} is changed or removed", old.name));
    }
    let is_named = |name: &String| {
        let texts = after.user.iter().chain(&after.project);
        let is_edge = |letter: char| letter.is_whitespace() || "'\"/".contains(letter);
        texts.flat_map(|text| text.split(is_edge)).any(|word| word == name)
    };
    for (file, program) in after.programs.iter().zip(&new.programs) {
        if before.iter().any(|old| (old.in_project, &old.name) == (file.in_project, &file.name)) {
            continue;
        }
        let added = format!("The program file {} is added", file.name);
        if new.policy.follows(Preset::Strict) || program.names.iter().any(is_named) {
            changes.loosens.push(format!("{added}, which changes how the policy's rules read it"));
        } else {
            changes.tightens.push(added);
        }
    }
}
