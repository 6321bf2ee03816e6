#![allow(clippy::unwrap_used)]

use vetogate_text::markdown::Markdown;

use super::EditAction::{Add, Change, Remove};
use super::*;

fn applied(action: EditAction, was: &str, becomes: &str, text: &str) -> Result<String, Mismatch> {
    let edit = Edit { action, was: was.into(), becomes: becomes.into() };
    edit.apply(Some(text)).map(|text| text.unwrap_or("no file".into()))
}

#[test]
fn an_edit_changes_its_own_text_and_leaves_no_stray_gap() {
    for (action, was, becomes, before, after) in [
        (Change, "is $10", "is $12", "It is $10.\nIt is $100.\n", "It is $12.\nIt is $100.\n"),
        (Change, "a b", "c\nd", "\u{feff}x\r\na\r\n b\r\ny\n", "\u{feff}x\r\nc\r\nd\r\ny\n"),
        (Change, "  - é", "    - ü", "- a\n  - é\n", "- a\n    - ü\n"),
        (Change, "one two", "one", "one two\n", "one\n"),
        (Add, "", "- c", "- a\n- b\n", "- a\n- b\n- c\n"),
        (Add, "", "two", "one or two", "one or two\n\ntwo\n"),
        (Add, "- a", "- b", "- a, first\r\n- c\r\n", "- a, first\r\n- b\r\n- c\r\n"),
        (Remove, "- b", "", "- a\n  - b\n- c\n", "- a\n- c\n"),
        (Remove, "two", "", "one\n\ntwo\n\nthree\n", "one\n\nthree\n"),
        (Remove, "two", "", "one\r\n\r\ntwo\r\n", "one\r\n"),
        (Remove, "Two.", "", "One. Two. Three.\n", "One. Three.\n"),
        (Remove, "all", "", "all\n", "no file"),
    ] {
        assert_eq!(applied(action, was, becomes, before).unwrap(), after, "{before:?}");
    }
}

#[test]
fn an_edit_that_does_not_fit_says_why() {
    assert_eq!(applied(Change, "$10", "$12", "$100\n"), Err(Mismatch::Absent));
    assert_eq!(applied(Remove, "a a", "", "x\na\na\na\n"), Err(Mismatch::Twice(2, 3)));
    assert_eq!(applied(Change, "a", "a, b", "a, b\n"), Err(Mismatch::Present));
    assert_eq!(applied(Add, "", "b", "a\n\nb\n"), Err(Mismatch::Present));
}

#[test]
fn any_text_survives_the_page_and_the_request() {
    let (was, becomes) = ("## Why\n```sh\nls\n```".into(), "  ---\n<!-- x -->".into());
    let proposal = Proposal {
        target: "brain/a: #1.md".into(),
        edit: Edit { action: Change, was, becomes },
        why: "Asked for.\n\n### Source\nA call".into(),
        submitted_by: "[writer]".into(),
        date: "2027-01-02".parse().unwrap(),
    };
    assert_eq!(Proposal::read(&Markdown::parse(&proposal.page()).unwrap()).unwrap(), proposal);
    assert_eq!(Proposal::of(&proposal.shown("project", None, None)), Some(proposal));
}
