//! File tools whose effect depends on what is on the disk.

use std::path::Path;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::globbed::GlobMatch;
use crate::paths::{LastLink, joined};
use crate::planned::{Planned, Values};
use crate::stream::Stream;
use crate::transfers::is_bulk;
use crate::{
    Content, Effect, EffectKind, Entry, Kinds, OperationKind, Selection, TargetReach, word,
};

pub fn rm(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let (recurses, forces) = (args.has("-r -R --recursive"), args.has("-f --force"));
    let asks = args.has("-i -I --interactive");
    for operand in args.operands() {
        let is_refused = asks || matches!(word::base_name(operand), "." | "..");
        analysis.each_target(&process.cwd, operand, LastLink::Kept, |analysis, target, reach| {
            let states = analysis.states(&target.path);
            analysis.may_fail |= !forces && states.contains(&Planned::Missing);
            let may_stay = is_refused || (!recurses && states.contains(&Planned::Folder));
            analysis.perhaps(may_stay, |it| it.delete_target(target, reach));
        });
    }
    Stream::unknown()
}

/// Without `-p`, `mkdir` fails on a folder that is there, and in one that is not.
pub fn mkdir(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for operand in args.operands() {
        let path = (!args.has("--parents")).then(|| analysis.path(&process.cwd, operand));
        analysis.may_fail |= path.as_ref().is_some_and(|path| !analysis.is_surely(path, None));
        let in_doubt = path.is_some_and(|path| !analysis.has_sure_parent(&path))
            || analysis.globbed.is_in_doubt(operand);
        analysis.perhaps(in_doubt, |it| it.make_folder(&process.cwd, operand));
    }
    Stream::unknown()
}

/// `rmdir` fails on a folder that holds anything.
pub fn rmdir(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    remove_without_loss(analysis, args, process, |analysis, folder| {
        analysis.names_in(folder).keys().all(|name| analysis.entry(&folder.join(name)).is_none())
    })
}

pub fn trash(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    remove_without_loss(analysis, args, process, |_, _| true)
}

fn remove_without_loss(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
    removes: fn(&Analysis<'_>, &Path) -> bool,
) -> Stream {
    for operand in args.operands() {
        analysis.each_target(&process.cwd, operand, LastLink::Kept, |analysis, target, reach| {
            match removes(analysis, &target.path) {
                true => analysis.delete_target(target, TargetReach { saved: true, ..reach }),
                false => analysis.may_fail = true,
            }
        });
    }
    Stream::unknown()
}

pub fn chmod(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    if args.operands().next().is_some_and(sets_user_id) {
        analysis.operation(OperationKind::Privilege, "lets a program run with its owner's rights");
    }
    args.operands().skip(1).for_each(|file| change_permissions(analysis, file, args, process));
    Stream::unknown()
}

fn sets_user_id(mode: &str) -> bool {
    let symbolic = |clause: &str| {
        clause.split_once(['+', '=']).is_some_and(|(who, bits)| {
            bits.contains('s') && (who.is_empty() || who.contains(['u', 'a']))
        })
    };
    u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & 0o4000 != 0)
        || mode.split(',').any(symbolic)
}

/// Whether this is a `chmod` that leaves the owner no right to enter a folder.
fn closes_to_owner(args: &Args<'_>) -> bool {
    let mode = args.operands().next().unwrap_or_default();
    let symbolic = |clause: &str| {
        let is_owner = |who: &str| who.is_empty() || who.contains(['u', 'a']);
        let removes = clause.split_once('-').filter(|(_, bits)| bits.contains(['x', 'X']));
        let omits = clause.split_once('=').filter(|(_, bits)| !bits.contains(['x', 'X']));
        removes.or(omits).is_some_and(|(who, _)| is_owner(who))
    };
    args.name.ends_with("chmod")
        && (args.has("-x")
            || u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & 0o100 == 0)
            || mode.split(',').any(symbolic))
}

/// Changes the owner, mode or attributes of every operand.
pub fn permissions(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    args.operands().for_each(|file| change_permissions(analysis, file, args, process));
    Stream::unknown()
}

fn change_permissions(analysis: &mut Analysis<'_>, file: &str, args: &Args<'_>, process: &Process) {
    // Removing the owner's access to a folder makes its contents unreachable, so it counts as
    // replacing it.
    let is_closed = closes_to_owner(args) && analysis.is_folder(&process.cwd, file);
    let content = if is_closed { Content::Whole(None) } else { Content::Permissions };
    analysis.write(&process.cwd, file, content);
    let root = analysis.path(&process.cwd, file);
    // Elsewhere, the folder's own path decides for all that is in it.
    let is_near = root.starts_with(&process.cwd) || root.starts_with(analysis.facts.home());
    if args.has("-R") && is_near && !is_bulk(&root) && analysis.is_folder(&process.cwd, file) {
        for path in analysis.select(&Selection::below(root), |folder| !is_bulk(folder)) {
            let target = analysis.target("/", &path.to_string_lossy(), LastLink::Kept);
            analysis.write_target(target, Content::Permissions, TargetReach::default());
        }
    }
}

/// A formatter given no files, or files that are not known, at most formats the whole tree.
pub fn reformat(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let tree = (args.operands().len() == 0).then_some(".");
    for file in args.operands().filter(|file| *file != "-").chain(tree) {
        let file = if file.starts_with(word::UNKNOWN) { "." } else { file };
        analysis.write(&process.cwd, file, Content::Edited);
    }
    Stream::unknown()
}

/// Writes `--output`. Where that is one of the inputs, the file is only rearranged.
pub fn output(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    if let Some(file) = args.value("--output").filter(|file| *file != "-") {
        let in_place = args.operands().any(|it| joined("/", it) == joined("/", file));
        let content = if in_place { Content::Edited } else { Content::Whole(None) };
        analysis.write(&process.cwd, file, content);
    }
    Stream::unknown()
}

/// What `ls` prints, as a selection where it can be, so that no folder is listed for nothing.
pub fn ls(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    if args.has("-l -g -o -n -s -i -R -m") {
        return Stream::unknown();
    }
    let cwd = &process.cwd;
    let operands: Vec<&str> = args.operands().collect();
    // A pattern's certain matches are there, and need not be looked up again.
    analysis.may_fail |= operands.iter().any(|word| match analysis.globbed.get(word) {
        Some(kind) => kind != GlobMatch::Certain,
        None => analysis.states_of(cwd, word, LastLink::Followed).contains(&Planned::Missing),
    });
    let in_one_folder =
        |root| Selection { max_depth: Some(1), kinds: Kinds::Both, ..Selection::below(root) };
    let files = match operands.as_slice() {
        [] | ["." | "./"] => {
            Selection { skips_hidden: !args.has("-a -A"), ..in_one_folder(analysis.path(cwd, ".")) }
        }
        // The names come without their folder.
        all if !args.has("-d") && all.iter().any(|it| analysis.is_folder(cwd, it)) => {
            for folder in all {
                let names = Values::NamesIn(analysis.path(cwd, folder));
                analysis.computed.note(word::NOTED_FRAGMENT, names);
            }
            return Stream::line(&word::NOTED_FRAGMENT.to_string());
        }
        all => {
            let paths: Vec<_> = all.iter().map(|it| joined(cwd, it)).collect();
            let folder = paths.first().and_then(|path| path.parent()).unwrap_or(Path::new("/"));
            let is_plain = |it: &&str| word::is_known(it) && !it.contains(['[', '{', '\\', '!']);
            if !all.iter().all(is_plain)
                || paths.iter().any(|path| path.parent() != Some(folder))
                || analysis.facts.entry(folder) != Some(Entry::Folder)
            {
                return Stream::line(&all.join("\n"));
            }
            let names = all.iter().map(|it| word::base_name(it).to_owned()).collect();
            Selection { names, ..in_one_folder(analysis.path("/", &folder.to_string_lossy())) }
        }
    };
    Stream::line(&analysis.selection_word(files))
}

/// `sponge` exists to write a file back that its pipeline has read. Any other file is replaced.
pub fn sponge(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    const LOOKBACK: usize = 64;
    let Some(file) = args.operands().next() else { return process.stdin.clone().or_unknown() };
    let path = analysis.path(&process.cwd, file);
    // `git show HEAD:FILE` gives another version.
    let is_other_version = |effect: &Effect| matches!(&effect.kind, EffectKind::Run(run) if run.words.iter().any(|it| it.strip_suffix(file).is_some_and(|it| it.ends_with(':'))));
    let was_read = !analysis.effects.iter().rev().take(LOOKBACK).any(is_other_version)
        && analysis.effects.iter().rev().take(LOOKBACK).any(|effect| match &effect.kind {
            EffectKind::Read(target) => target.path == path,
            EffectKind::Run(run) => {
                run.words.first().is_some_and(|name| name != args.name)
                    && run.words.iter().any(|word| word == file)
            }
            _ => false,
        });
    analysis.write(
        &process.cwd,
        file,
        if was_read { Content::Edited } else { Content::Whole(None) },
    );
    Stream::unknown()
}
