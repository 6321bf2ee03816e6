#![allow(clippy::unwrap_used)]

use super::*;

const PAGE: &str = "---\nmodel: 'opus' # the largest\ntags:\n  - a\n---\nBody\n";

#[test]
fn front_matter_reads_the_same_however_an_editor_saved_it() {
    for saved in [
        PAGE.to_owned(),
        format!("\u{feff}{}", PAGE.replace('\n', "\r\n")),
        format!("\u{feff}\n \n{}", PAGE.replace("---\n", "--- \t\n")),
        PAGE.replace("model:", "model :").replace("'opus'", "\"opus\""),
        PAGE.replace("'opus'", "opus"),
    ] {
        let matter = FrontMatter::of(&saved).unwrap();
        assert_eq!(matter.value("model").as_deref(), Some("opus"), "{saved}");
        assert_eq!(saved.get(matter.body.unwrap()..).unwrap().trim_end(), "Body", "{saved}");
        let values: Vec<_> = matter.fields().unwrap().into_iter().map(|it| it.values).collect();
        assert_eq!(values, [["opus"], ["a"]], "{saved}");
    }
}

#[test]
fn only_a_fence_on_the_first_line_with_text_opens_it() {
    for page in ["", "Title\n---\na: 1\n---\n", "----\na: 1\n----\n", "--- a/file\n+++ b/file\n"] {
        assert!(FrontMatter::of(page).is_none(), "{page}");
    }
}

#[test]
fn dashes_inside_a_value_do_not_close_it() {
    let matter = FrontMatter::of("---\nabout: |\n  ---\n+++\n---x: 1\nhooks: yes\n---").unwrap();
    assert_eq!(matter.value("hooks").as_deref(), Some("yes"));
    assert_eq!(FrontMatter::of("---\na: 1\n  ---\nText\n---\n").unwrap().text, "a: 1\n");
}

#[test]
fn front_matter_that_is_not_closed_runs_to_the_end_and_has_no_body() {
    let matter = FrontMatter::of("---\na: 1\nText").unwrap();
    assert_eq!((matter.text, matter.body), ("a: 1\nText", None));
}

#[test]
fn entries_keep_their_continuation_lines_and_their_place_in_the_page() {
    let page = "\u{feff}+++\ntitle = \"A: b\"\ntags = [\n  'x',\n]\n[extra]\n# note\n+++\n";
    let raw_fields = FrontMatter::of(page).unwrap().raw_fields();
    let pairs: Vec<_> = raw_fields.iter().map(|it| (it.key, it.value)).collect();
    assert_eq!(pairs, [("title", " \"A: b\"\n"), ("tags", " [\n  'x',\n]\n")]);
    assert!(raw_fields.iter().all(|it| page.get(it.at..).unwrap().starts_with(it.value)));
}

#[test]
fn a_nested_key_is_not_a_top_level_one() {
    assert_eq!(FrontMatter::of("---\nother:\n  model: a\n---").unwrap().value("model"), None);
}

#[test]
fn a_comment_goes_and_a_hash_in_a_value_stays() {
    for (written, expected) in [
        ("a # b", Some("a")),
        ("issue #12", Some("issue #12")),
        ("\"a # b\"", Some("a # b")),
        ("\"a # b\" # c", Some("a # b")),
        ("'it''s' # c", Some("it's")),
        ("# b", None),
    ] {
        assert_eq!(scalar(written).as_deref(), expected, "{written}");
    }
}
