//! The few lines that tell a new agent session which decisions bear on it.

use std::path::Path;

use vetogate_authority::decisions::{PlanRequirements, Record, RecordStore, on_branch};
use vetogate_authority::plans::branch_at;
use vetogate_authority::{Caching, project_at};
use vetogate_sys::System;

use crate::message::safe_line;

const MOST_IN_FORCE: usize = 4;
const MOST_EARLIER: usize = 3;

/// `None` where nothing has been decided. Only what verifies is told, since anyone can write a file.
pub(crate) fn briefing(system: &System, folder: &Path) -> Option<String> {
    let project = project_at(system, folder).ok()??;
    let root = project.root.as_deref()?;
    let store = RecordStore::of(system, &project.policy, root);
    // Without the network, what is here will do.
    let _ = store.fetch();
    let branch = branch_at(system, root);
    let requirements = PlanRequirements::of(&project.policy, &project.name, system.now());
    let all = store.read_current(&branch, requirements.longest, Caching::On).ok()?;
    store.note_closed(&all, &requirements);

    let newest = || {
        all.records().iter().rev().filter(|it| it.grant().is_some() && requirements.concerns(it))
    };
    let is_here =
        |it: &&Record| it.terms().branch() == Some(&branch) && !it.terms().paths().is_empty();
    let in_force =
        newest().filter(is_here).filter_map(|it| Some((it, all.validate(it, &requirements).ok()?)));
    let in_force: Vec<_> = in_force.take(MOST_IN_FORCE).collect();
    let mut lines = Vec::new();
    for (record, standing) in &in_force {
        let (kind, paths) = (record.kind(), record.terms().paths().join(", "));
        lines.push(format!(
            "- In force on {} until {:.0}: the {kind} \"{}\" ({}) opens {paths}.",
            on_branch(&branch),
            standing.expires,
            record.title(),
            record.name,
        ));
        let overturned = record.terms().overturned(record.claim());
        lines.extend(
            overturned.map(|(it, answer)| format!("  Its signer overturned \"{it}\": {answer}")),
        );
    }
    let is_earlier = |it: &&Record| {
        in_force.iter().all(|(told, _)| told.name != it.name)
            && all.closer_of(it).is_none()
            && requirements.verify(it).is_ok()
    };
    let earlier = newest().filter(is_earlier).take(MOST_EARLIER);
    lines.extend(earlier.map(|it| format!("- Decided lately: \"{}\" ({}).", it.title(), it.name)));
    if lines.is_empty() {
        return None;
    }
    let path = project.policy.decisions().path;
    lines.insert(0, format!("Vetogate: signed decisions in {path}/ bear on this session."));
    lines.push("Search them with `vetogate decisions WORDS` before you plan.".to_owned());
    Some(Vec::from_iter(lines.iter().map(|line| safe_line(line))).join("\n"))
}
