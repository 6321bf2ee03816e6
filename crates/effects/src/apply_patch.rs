//! Codex's patch format.

use std::rc::Rc;

use crate::analysis::Analysis;
use crate::stream::Stream;
use crate::transfers::Transfer;
use crate::{Content, Substitution, WriteSource};

/// What judging a file takes beyond its effect. A patch names more files than a command can.
const BYTES_FOR_EACH_FILE: usize = 512;

impl Analysis<'_> {
    pub fn apply_patch(&mut self, patch: &str, cwd: &str) {
        // Its text is copied a few times, and each line may become a substitution.
        if !self.has_room(3 * patch.len()) || !self.has_room(64 * patch.lines().count()) {
            return;
        }
        // Codex trims a line before it looks for a header, so an indented one counts too.
        let is_header = |line: &str| line.trim_start().starts_with("*** ");
        let mut lines = patch.lines().peekable();
        let mut updated = String::new();
        while let Some(line) = lines.next() {
            let Some((verb, path)) = line.trim().split_once(": ").filter(|_| is_header(line))
            else {
                continue;
            };
            if !self.hold(BYTES_FOR_EACH_FILE) {
                return;
            }
            let path = crate::word::without_forged_holes(path.trim());
            let body: Vec<&str> =
                std::iter::from_fn(|| lines.next_if(|it| !is_header(it))).collect();
            match verb {
                "*** Add File" => {
                    let text = side(&body, '+');
                    self.write_stream(cwd, &path, &Stream::text(text), false);
                }
                "*** Delete File" => self.delete(cwd, &path),
                "*** Update File" => {
                    // After `*** End of File` more hunks may follow, so the result is not known.
                    let is_whole = lines.peek().is_none_or(|it| !it.contains("End of File"));
                    let content = substitutions(&body).filter(|_| is_whole);
                    let added = body.iter().map(|line| line.strip_prefix('+').unwrap_or_default());
                    let added = added.flat_map(|line| [line, "\n"]).collect::<String>();
                    self.fed_by(
                        content.is_none().then(|| WriteSource::Partly(added.into())),
                        |it| {
                            it.write(
                                cwd,
                                &path,
                                content.map_or(Content::Edited, Content::Substituted),
                            );
                        },
                    );
                    updated = path;
                }
                "*** Move to" => {
                    self.transfer(Transfer::Move, cwd, std::slice::from_ref(&updated), &path);
                }
                _ => {}
            }
        }
    }
}

/// `None` when there are no hunks, or one that does not say exactly where it goes.
fn substitutions(body: &[&str]) -> Option<Rc<[Substitution]>> {
    if body.iter().any(|line| line.starts_with("@@") && line.trim_end() != "@@") {
        return None;
    }
    let hunks = body.split(|line| line.starts_with("@@")).filter(|hunk| !hunk.is_empty());
    let substitution = |hunk: &[&str]| {
        let (old, new) = (side(hunk, '-'), side(hunk, '+'));
        (!old.is_empty()).then_some(Substitution { old, new, everywhere: false })
    };
    hunks.map(substitution).collect::<Option<Rc<[_]>>>().filter(|all| !all.is_empty())
}

/// The context lines of a hunk, and those with this mark.
fn side(hunk: &[&str], mark: char) -> String {
    let lines = hunk
        .iter()
        .filter_map(|line| line.strip_prefix([mark, ' ']).or(line.is_empty().then_some("")));
    lines.flat_map(|line| [line, "\n"]).collect()
}
