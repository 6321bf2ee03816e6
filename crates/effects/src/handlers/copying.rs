//! `cp`, `mv` and `ln`, whose options decide which path is written and whether it is replaced.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::paths::LastLink;
use crate::planned::Planned;
use crate::stream::Stream;
use crate::transfers::Transfer;
use crate::{Content, Entry, word};

pub fn cp(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let cwd = &process.cwd;
    for (source, destination) in pairs(analysis, args, cwd) {
        // Without one of these options cp fails on a folder. A word that is not known may be one.
        let may_recurse = args.has("--recursive --archive") || !args.operands().all(word::is_known);
        if !may_recurse && analysis.is_folder(cwd, source) {
            continue;
        }
        if args.has("--link") {
            hard_link(analysis, cwd, source);
        }
        if is_spared(analysis, args, cwd, &destination) {
            analysis.read(cwd, source);
            analysis.write(cwd, &destination, Content::Touched);
        } else if analysis.selection(source).is_some() {
            analysis.transfer(Transfer::Copy, cwd, &[source.to_owned()], &destination);
        } else if args.has("--symbolic-link") {
            analysis.link(cwd, source, &destination);
        } else {
            analysis.copy(cwd, source, &destination);
        }
    }
    Stream::unknown()
}

pub fn mv(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let cwd = &process.cwd;
    for (source, destination) in pairs(analysis, args, cwd) {
        if is_spared(analysis, args, cwd, &destination) {
            analysis.write(cwd, &destination, Content::Touched);
            continue;
        }
        // A folder takes the place of an empty one, and is not put inside it.
        if analysis.selection(source).is_none() && analysis.is_folder(cwd, &destination) {
            let replaced = analysis.target(cwd, &destination, LastLink::Kept).path;
            analysis.plan(&replaced, Planned::Removed);
        }
        analysis.transfer(Transfer::Move, cwd, &[source.to_owned()], &destination);
    }
    Stream::unknown()
}

pub fn ln(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let cwd = &process.cwd;
    for (source, destination) in pairs(analysis, args, cwd) {
        let link = analysis.target(cwd, &destination, LastLink::Kept).path;
        if !word::is_known(&destination) && analysis.link_target(&link).is_some() {
            analysis.unreadable("links to a name that may be a link which it has just made");
        }
        if !args.has("--force") && analysis.facts.entry(&link) == Some(Entry::File) {
            analysis.write(cwd, &destination, Content::Touched);
        } else if analysis.selection(source).is_some() {
            analysis.transfer(Transfer::Link, cwd, &[source.to_owned()], &destination);
        } else if !args.has("--symbolic") {
            hard_link(analysis, cwd, source);
            analysis.copy(cwd, source, &destination);
        } else if args.has("--relative") {
            let source = analysis.path(cwd, source);
            analysis.link(cwd, &source.to_string_lossy(), &destination);
        } else {
            analysis.link(cwd, source, &destination);
        }
    }
    Stream::unknown()
}

/// Each source, with the path that it gets. For a selection that is the destination as given.
fn pairs<'w>(analysis: &Analysis<'_>, args: &Args<'w>, cwd: &str) -> Vec<(&'w str, String)> {
    let mut sources: Vec<&str> = args.operands().collect();
    let folder = args.value("--target-directory");
    let here = (sources.len() == 1 && args.name.ends_with("ln")).then_some(".");
    let Some(destination) = folder.or(here).or_else(|| sources.pop()) else { return Vec::new() };
    let last_link = if args.has("--no-dereference") { LastLink::Kept } else { LastLink::Followed };
    let entry = analysis.entry(&analysis.target(cwd, destination, last_link).path);
    let into_folder = !args.has("--no-target-directory")
        && (folder.is_some()
            || sources.len() > 1
            || destination.ends_with('/')
            || entry == Some(Entry::Folder));
    let place = |source: &str| match into_folder {
        false => destination.to_owned(),
        true if analysis.selection(source).is_some() => format!("{destination}/"),
        true if args.has("--parents") => format!("{destination}/{source}"),
        true => format!("{destination}/{}", word::base_name(source)),
    };
    sources.into_iter().map(|source| (source, place(source))).collect()
}

/// Whether a file at the destination is left alone. One that is backed up first counts as saved.
fn is_spared(analysis: &mut Analysis<'_>, args: &Args<'_>, cwd: &str, destination: &str) -> bool {
    if !args.has("--no-clobber --update=none* --backup -b") {
        return false;
    }
    analysis.tests_existence(cwd, destination);
    let path = analysis.path(cwd, destination);
    let is_file = analysis.entry(&path) == Some(Entry::File);
    if is_file && args.has("--backup -b") && !args.has("--backup=none --backup=off") {
        analysis.planned.mark_saved(&path);
    }
    is_file && args.has("--no-clobber --update=none*") && !args.has("-f --force")
}

/// Nothing shows later that a write to the new name changes this file, so it counts now.
fn hard_link(analysis: &mut Analysis<'_>, cwd: &str, source: &str) {
    analysis.write(cwd, source, Content::Edited);
}
