//! The files that a unified, context or git diff changes, and `patch`.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::shell::escapes;
use crate::stream::Stream;
use crate::transfers::Transfer;
use crate::{Content, word};

/// How a diff is applied.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patching {
    /// How many leading folders to drop from each name. `None` is `patch` without `-p`.
    pub strip: Option<usize>,
    pub reverse: bool,
}

/// One file of a diff. `None` is the side on which it does not exist.
#[derive(Debug, Default)]
struct Section {
    old: Option<String>,
    new: Option<String>,
    transfer: Option<Transfer>,
}

impl Analysis<'_> {
    /// Applies a diff whose names start from `folder`.
    pub(crate) fn apply_diff(&mut self, diff: &Stream, folder: &str, patching: Patching) {
        let Some(text) = self.stream_text(diff) else {
            if matches!(diff, Stream::File(path) if self.entry(path).is_some()) {
                self.unreadable("applies a diff that is too large to read");
            }
            return;
        };
        let sections = sections(&text);
        if sections.is_empty() && !word::is_known(&text) {
            self.unreadable("applies a diff that is not known until it runs");
        }
        for Section { old, new, transfer } in sections {
            let (old, new) = if patching.reverse { (new, old) } else { (old, new) };
            let local = |name: String| self.stripped(&name, folder, patching.strip);
            match (old.map(local), new.map(local), transfer) {
                (Some(old), Some(new), Some(kind)) => self.transfer(kind, folder, &[old], &new),
                (Some(old), None, _) => self.delete(folder, &old),
                (Some(old), Some(new), _) if self.entry(&self.path(folder, &new)).is_none() => {
                    let exists = self.entry(&self.path(folder, &old)).is_some();
                    self.write(folder, if exists { &old } else { &new }, Content::Edited);
                }
                (_, Some(new), _) => self.write(folder, &new, Content::Edited),
                (None, None, _) => {}
            }
        }
    }

    fn stripped(&self, name: &str, folder: &str, strip: Option<usize>) -> String {
        match strip {
            Some(count) => name.splitn(count.saturating_add(1), '/').last().unwrap_or(name),
            // Without `-p`, GNU patch takes the base name, and BSD patch the whole if it exists.
            None if self.entry(&self.path(folder, name)).is_some() => name,
            None => word::base_name(name),
        }
        .to_owned()
    }
}

fn sections(diff: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut in_git_header = false;
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = git_names(names);
            sections.push(Section { old: name_in(old), new: name_in(new), transfer: None });
            in_git_header = true;
        } else if let Some((old, new)) = header(line, lines.peek().copied()) {
            let before = if std::mem::take(&mut in_git_header) { sections.pop() } else { None };
            let transfer = before.and_then(|section| section.transfer);
            sections.push(Section { old: name_in(old), new: name_in(new), transfer });
            lines.next();
        } else if let Some(section) = sections.last_mut().filter(|_| in_git_header) {
            match line.split(' ').next() {
                Some("rename") => section.transfer = Some(Transfer::Move),
                Some("copy") => section.transfer = Some(Transfer::Copy),
                Some("deleted") => section.new = None,
                _ if line.starts_with("new file") => section.old = None,
                _ => {}
            }
        }
    }
    sections
}

/// The line counts of hunks are not trusted, since `patch` and `git apply --recount` forgive them.
fn header<'d>(line: &'d str, next: Option<&'d str>) -> Option<(&'d str, &'d str)> {
    let (line, next) =
        (line.trim_start_matches([' ', '\t']), next?.trim_start_matches([' ', '\t']));
    let pair = |old, new| line.strip_prefix(old).zip(next.strip_prefix(new));
    pair("--- ", "+++ ").or_else(|| pair("*** ", "--- ").filter(|_| !line.ends_with("****")))
}

fn git_names(names: &str) -> (&str, &str) {
    let second = names.find(" b/").or_else(|| names.find(" \"")).or_else(|| names.find(' '));
    names.split_at(second.unwrap_or_default())
}

fn name_in(field: &str) -> Option<String> {
    let name = field.split('\t').next().unwrap_or_default().trim();
    let quoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
    Some(quoted.map_or_else(|| name.to_owned(), escapes::decode)).filter(|it| it != "/dev/null")
}

pub(crate) fn patch(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let folder = analysis.path(&process.cwd, args.value("--directory").unwrap_or("."));
    let folder = folder.to_string_lossy();
    let mut operands = args.operands();
    let (original, diff_file) = (operands.next(), args.value("--input").or(operands.next()));
    if let Some(output) = args.value("--output") {
        if output != "-" {
            analysis.write(&folder, output, Content::Whole(None));
        }
    } else if let Some(original) = original {
        analysis.write(&folder, original, Content::Edited);
    } else {
        let diff = match diff_file.filter(|file| *file != "-") {
            Some(file) => analysis.contents(&analysis.path(&folder, file)),
            None => process.stdin.clone(),
        };
        let strip = args.value("--strip").and_then(|count| count.parse().ok());
        analysis.apply_diff(&diff, &folder, Patching { strip, reverse: args.has("--reverse") });
    }
    Stream::unknown()
}
