//! What a call is about to do to files, as far as it bears on whose they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::{
    Content, Effect, EffectKind, Entry, Inquiry, MachineFacts, Run, is_builtin, word,
};
use vetogate_text::listed;

use super::formatters::swept_folder;
use super::lines::{Plan, Stamp, Step};
use super::moves::moves_in;
use crate::disk::blob_of;

/// A call that writes, and has more effects than this, makes no file the agent's.
const MAX_EFFECTS: usize = 1000;

/// Programs that make no file but those that the call names. A file born while only these run is
/// someone else's, and a call of only these need not be noted at all.
const MAKES_NOTHING: &str = "awk basename cat chmod cmp column cut date df diff dirname du echo env \
    file find grep head jq ls mkdir nl printf ps pwd readlink realpath rg rm rmdir sed sleep sort \
    stat tail tee timeout touch tr tree type uniq wait wc which xargs";
const COPIES: [&str; 8] = ["cat", "cp", "dd", "ditto", "install", "ln", "mv", "rsync"];

pub fn plan_of(effects: &[Effect], machine: &dyn MachineFacts) -> Plan {
    let mut plan = plan_of_claims(effects, machine);
    plan.steps.splice(..0, moves_in(effects));
    plan
}

fn plan_of_claims(effects: &[Effect], machine: &dyn MachineFacts) -> Plan {
    let facts = &Inquiry::of_machine(machine);
    let has_writes = effects.iter().any(|it| matches!(it.kind, EffectKind::Write { .. }));
    if has_writes && effects.len() > MAX_EFFECTS {
        return Plan::default();
    }
    let mut planner = Planner { facts, machine, steps: Vec::new(), seen: BTreeSet::new() };
    let mut removed = BTreeSet::new();
    for effect in effects {
        match &effect.kind {
            EffectKind::Write { content: Content::Permissions, .. } => {}
            EffectKind::Write { target, content, .. } if target.is_exact() => {
                removed.remove(&target.path);
                planner.write(&target.path, content, sources(effect, &target.path, effects));
            }
            EffectKind::Delete { target, .. } if target.is_exact() => {
                removed.insert(target.path.clone());
            }
            _ => {}
        }
    }
    // A file that could not be looked at must not count as newly made.
    if facts.has_unknowns() {
        return Plan::default();
    }
    let mut steps = planner.steps;
    let mut programs = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run(run) if may_make_files(run) => {
            Some((run, Path::new(effect.origin.folder.as_deref()?)))
        }
        _ => None,
    });
    steps.extend(programs.find_map(swept_folder));
    // These give new files the contents of old ones, which may be the user's.
    let renews = steps.iter().any(|step| matches!(step, Step::Carried { .. }))
        || runs(effects).any(|run| git_command(run) == Some("stash"));
    let may_make_files = !renews && runs(effects).any(may_make_files);
    steps.extend(removed.into_iter().take(MAX_EFFECTS).map(Step::Removed));
    Plan { may_make_files, steps }
}

struct Planner<'a> {
    facts: &'a Inquiry<'a>,
    machine: &'a dyn MachineFacts,
    steps: Vec<Step>,
    seen: BTreeSet<PathBuf>,
}

impl Planner<'_> {
    fn write(&mut self, path: &Path, content: &Content, sources: Vec<&Path>) {
        match self.facts.entry(path) {
            None if self.seen.insert(path.to_owned()) => {
                self.steps.push(Step::Made(path.to_owned()))
            }
            Some(Entry::Folder) if *content == Content::Edited => {
                self.steps.push(Step::Swept(path.to_owned()));
            }
            _ => self.look_at(path),
        }
        for source in sources {
            let from = self.counterpart(source, path);
            self.look_at(&from);
            self.steps.push(Step::Carried { from, to: path.to_owned() });
        }
    }

    /// Where a whole folder is carried: the file in it that becomes `path`.
    fn counterpart(&self, source: &Path, path: &Path) -> PathBuf {
        if self.facts.entry(source) != Some(Entry::Folder) {
            return source.to_owned();
        }
        let tails = path.ancestors().skip(1).flat_map(|folder| path.strip_prefix(folder));
        let inside = tails.map(|tail| source.join(tail));
        let known =
            inside.filter(|file| self.seen.contains(file) || self.facts.entry(file).is_some());
        known.last().unwrap_or_else(|| source.join(word::unknown()))
    }

    fn look_at(&mut self, path: &Path) {
        if self.facts.entry(path) == Some(Entry::File) && self.seen.insert(path.to_owned()) {
            let (stamp, blob) = (Stamp::of(path), blob_of(path, self.machine));
            self.steps.push(Step::Found { path: path.to_owned(), stamp, blob });
        }
    }
}

/// What the command behind `write` copies or moves to `path`.
fn sources<'a>(write: &Effect, path: &Path, effects: &'a [Effect]) -> Vec<&'a Path> {
    let span = &write.origin.span;
    let beside = effects.iter().filter(|other| {
        let overlaps = other.origin.span.start < span.end && span.start < other.origin.span.end;
        overlaps || other.origin == write.origin
    });
    let is_copier = |run: &Run| run.words.first().is_some_and(|it| COPIES.contains(&it.as_str()));
    let copies = runs(beside.clone()).any(is_copier);
    let all = beside.filter_map(|effect| match &effect.kind {
        EffectKind::Delete { target, reach } if copies || reach.saved => {
            Some(target.path.as_path())
        }
        EffectKind::Read(target) if copies => Some(&target.path),
        EffectKind::Search(search) if copies => Some(&search.files.root),
        _ => None,
    });
    let (namesakes, others): (Vec<_>, Vec<_>) =
        all.filter(|source| *source != path).partition(|it| it.file_name() == path.file_name());
    if namesakes.is_empty() { others } else { namesakes }
}

fn runs<'a>(effects: impl IntoIterator<Item = &'a Effect>) -> impl Iterator<Item = &'a Run> {
    effects.into_iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run(run) => Some(run),
        _ => None,
    })
}

fn git_command(run: &Run) -> Option<&str> {
    match run.operands.as_slice() {
        [git, command, ..] if git == "git" => Some(command),
        _ => None,
    }
}

pub fn may_make_files(run: &Run) -> bool {
    match (git_command(run), run.words.first()) {
        (Some(command), _) => matches!(command, "archive" | "bundle" | "clone" | "format-patch"),
        (None, Some(name)) => !is_builtin(name) && !listed(MAKES_NOTHING, name),
        (None, None) => false,
    }
}
