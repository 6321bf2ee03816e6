//! The present files that unpacking an archive replaces with other contents.

use crate::analysis::{Analysis, Process};
use crate::archive::{Archive, MAX_ARCHIVE_BYTES};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{Content, Entry, MAX_TEXT_BYTES, word};

/// Which members are unpacked, and under which names.
#[derive(Default)]
struct Unpacking<'w> {
    /// Names or patterns. Without any, every member is taken.
    chosen: Vec<&'w str>,
    excluded: Vec<&'w str>,
    /// How many folders are cut from the start of each name.
    stripped: usize,
    /// No folders are made.
    is_flat: bool,
}

impl Unpacking<'_> {
    fn destination(&self, member: &str) -> Option<String> {
        let parts: Vec<_> = member.split('/').filter(|part| !part.is_empty()).collect();
        // A pattern that fits a folder takes in all that it holds.
        let fits = |pattern: &str, start: usize| {
            let pattern = pattern.trim_end_matches('/').replace(word::is_hole, "*");
            let mut paths = (start..parts.len()).filter_map(|end| parts.get(start..=end));
            paths.any(|path| word::fits(&pattern, &path.join("/")))
        };
        let is_chosen = self.chosen.is_empty() || self.chosen.iter().any(|it| fits(it, 0));
        let is_excluded = |it: &&str| word::is_known(it) && (0..parts.len()).any(|at| fits(it, at));
        if !is_chosen || self.excluded.iter().any(is_excluded) || parts.contains(&"..") {
            return None;
        }
        let start = if self.is_flat { parts.len().checked_sub(1)? } else { self.stripped };
        Some(word::without_forged_holes(&parts.get(start..)?.join("/")))
    }

    /// The work of choosing one member.
    fn cost(&self, member: &str) -> usize {
        let depth = member.matches('/').count() + 1;
        1 + (self.chosen.len() + self.excluded.len() * depth) * depth * member.len() / 1024
    }
}

pub fn untar(analysis: &mut Analysis<'_>, args: &Args<'_>, folder: &str, process: &Process) {
    let keeping = "--keep-old-files --skip-old-files --keep-newer-files --backup";
    if args.has(keeping) || args.has("--to-stdout --transform --one-top-level") {
        return;
    }
    let Ok(stripped) = args.value("--strip-components").unwrap_or("0").parse() else { return };
    let (chosen, excluded) = (args.operands().collect(), args.values("--exclude").collect());
    let archive = match args.value("--file").filter(|file| *file != "-") {
        Some(file) => contents(analysis, &process.cwd, file),
        None => process.stdin.clone(),
    };
    unpack(analysis, &archive, folder, &Unpacking { chosen, excluded, stripped, is_flat: false });
}

/// Without `-o`, `unzip` asks before it replaces a file.
pub fn unzip(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    if args.has("-o") && !args.has("-n -p -c -B") {
        // `-x` takes all the words that follow it.
        let after = args.words.iter().skip_while(|word| *word != "-x").skip(1);
        let excluded: Vec<_> =
            after.take_while(|word| !word.starts_with('-')).map(String::as_str).collect();
        let chosen = args.operands().skip(1).filter(|it| !excluded.contains(it)).collect();
        let how = Unpacking { chosen, excluded, stripped: 0, is_flat: args.has("-j") };
        unpack_named(analysis, args.operands().next(), args.value("-d"), &how, process);
    }
    Stream::unknown()
}

/// `7z x` and `7z e`, when they are told to replace files.
pub fn seven_zip(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands();
    let (command, archive) = (operands.next(), operands.next());
    let has = |option| args.words.iter().any(|word| word == option);
    if matches!(command, Some("x" | "e")) && (has("-y") || has("-aoa")) && !has("-aos") {
        let (chosen, is_flat) = (operands.collect(), command == Some("e"));
        let how = Unpacking { chosen, is_flat, ..Unpacking::default() };
        unpack_named(analysis, archive, args.value("-o"), &how, process);
    }
    Stream::unknown()
}

/// Unpacks the first operand into the second.
pub fn extract_all(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands();
    unpack_named(analysis, operands.next(), operands.next(), &Unpacking::default(), process);
    Stream::unknown()
}

fn unpack_named(
    analysis: &mut Analysis<'_>,
    archive: Option<&str>,
    folder: Option<&str>,
    how: &Unpacking<'_>,
    process: &Process,
) {
    let Some(archive) = archive.map(|it| contents(analysis, &process.cwd, it)) else { return };
    let folder = analysis.path(&process.cwd, folder.unwrap_or("."));
    unpack(analysis, &archive, &folder.to_string_lossy(), how);
}

fn contents(analysis: &Analysis<'_>, cwd: &str, file: &str) -> Stream {
    analysis.contents(&analysis.path(cwd, file))
}

fn unpack(analysis: &mut Analysis<'_>, archive: &Stream, folder: &str, how: &Unpacking<'_>) {
    let (Stream::File(file), facts) = (archive, analysis.facts) else { return };
    let folder = analysis.path("/", folder);
    if analysis.mode.contained || facts.list(&folder).is_empty() {
        return;
    }
    // A file that is asked for with a higher limit is shown to signers as a script, if it is short.
    let bytes = match facts.bytes(file, MAX_TEXT_BYTES) {
        Some(start) if start.len() == MAX_TEXT_BYTES => facts.bytes(file, MAX_ARCHIVE_BYTES),
        bytes => bytes,
    };
    let archive = Archive::new(bytes.unwrap_or_default());
    analysis.count(archive.unpacked_bytes() / 1024);
    for member in archive.members() {
        if !analysis.spend(how.cost(&member.name)) {
            return;
        }
        let Some(path) = how.destination(&member.name).map(|it| folder.join(it)) else { continue };
        if facts.entry(&path) != Some(Entry::File) {
            continue;
        }
        let present = (member.size < MAX_TEXT_BYTES).then(|| facts.bytes(&path, member.size + 1));
        let present = present.unwrap_or_else(|| facts.bytes(&path, MAX_ARCHIVE_BYTES));
        analysis.count(present.as_ref().map_or(0, Vec::len) / 1024);
        if !present.is_some_and(|bytes| member.holds(&bytes)) {
            analysis.write("/", &path.to_string_lossy(), Content::Whole(None));
        }
    }
}
