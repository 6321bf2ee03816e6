//! The ways in which people and generators mark a page as a draft.

use vetogate_text::front_matter::{FrontMatter, scalar};

use crate::check::Check;
use crate::check::html::Tag;
use crate::check::visit::Visit;

const MARKED: &str = "is marked as a draft";

pub(in crate::check) fn check_file(visit: &mut Visit<'_>) {
    let path = &visit.file.path;
    // Jekyll keeps drafts in `_drafts`, and Pelican builds them into `drafts`.
    let is_in_drafts = path.trim_start_matches('_').starts_with("drafts/");
    if is_in_drafts && path != "drafts/index.html" {
        visit.refuse(Check::Draft, 0, "is in a folder of drafts");
    } else if FrontMatter::of(visit.text).is_some_and(|it| it.text.lines().any(is_draft_setting)) {
        visit.refuse(Check::Draft, 0, MARKED);
    }
}

pub(super) fn check_comment(visit: &mut Visit<'_>, at: usize, comment: &str) {
    if comment.trim().eq_ignore_ascii_case("draft") || comment.lines().any(is_draft_setting) {
        visit.refuse(Check::Draft, at, MARKED);
    }
}

pub(super) fn check_meta(visit: &mut Visit<'_>, at: usize, name: &str, content: &str) {
    if says_draft(name, content) {
        visit.refuse(Check::Draft, at, MARKED);
    }
}

/// "Draft beer" and "The NFL draft" are titles like any other.
pub(super) fn check_title(visit: &mut Visit<'_>, at: usize, title: &str) {
    let (title, lower) = (title.trim(), title.trim().to_lowercase());
    if ["[draft]", "(draft)"].iter().any(|mark| lower.contains(mark))
        || lower.starts_with("draft:")
        || ["DRAFT -", "DRAFT –", "DRAFT —"].iter().any(|mark| title.starts_with(mark))
    {
        visit.refuse(Check::Draft, at, "has a draft's title");
    }
}

pub(super) fn check_tag(visit: &mut Visit<'_>, at: usize, tag: &Tag<'_, '_>) {
    let is_marked = match &*tag.name {
        "html" | "body" | "main" | "article" => {
            tag.has_word("class", "draft")
                || tag.has_word("data-status", "draft")
                || tag.get("data-draft").is_some_and(|it| says_draft("draft", &it))
        }
        "div" => tag.has_word("class", "mkdocs-draft-marker"),
        _ => false,
    };
    if is_marked {
        visit.refuse(Check::Draft, at, MARKED);
    }
}

fn is_draft_setting(line: &str) -> bool {
    let setting = line.split_once([':', '=']);
    setting.is_some_and(|(key, value)| says_draft(key.trim(), &scalar(value).unwrap_or_default()))
}

fn says_draft(key: &str, value: &str) -> bool {
    let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
    (is(key, "draft") && ["true", "yes", "1", "draft", ""].iter().any(|it| is(value, it)))
        || (is(key, "status") && is(value, "draft"))
}
