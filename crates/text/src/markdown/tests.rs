#![allow(clippy::unwrap_used)]

use super::*;

const PAGE: &str = "---\ntarget: brain/voice.md\npaths: [**/a/**, \"b, c\", src/{x,y}]\nrepos:\n  - one\n---\n\
    # Title\n## Was\n```md\n## Why\n```\n## Why\n<!-- a\nhint -->\n- `first`\n### Source\nmail\n";

fn gist(text: &str) -> (Vec<Vec<String>>, String, String) {
    let page = Markdown::parse(text).unwrap();
    let part = |title| page.section(title).unwrap().unwrap();
    let values = page.fields.iter().map(|field| field.values.clone()).collect();
    (values, part("was").unfenced().to_owned(), part("why").prose())
}

#[test]
fn a_page_gives_its_fields_and_sections_and_a_fenced_heading_is_text() {
    let (values, was, why) = gist(PAGE);
    assert_eq!(values, [&["brain/voice.md"][..], &["**/a/**", "b, c", "src/{x,y}"], &["one"]]);
    assert_eq!((&*was, &*why), ("## Why", "- `first`\n### Source\nmail"));
}

#[test]
fn a_page_as_other_editors_save_it_reads_the_same() {
    for saved in [
        format!("\u{feff}{}", PAGE.replace('\n', "\r\n")),
        format!("\n\n{}", PAGE.replace("---\n", "--- \n\n").replace("## Was\n", "## Was\n\n \n")),
        PAGE.replace("## Was", "## **WAS:** ##").replace("target:", "Target :"),
        PAGE.replace("## Was\n", "was\n---\n").trim_end().to_owned(),
    ] {
        assert_eq!(gist(&saved), gist(PAGE), "{saved}");
    }
}

#[test]
fn lines_keep_their_numbers_past_front_matter_and_comments() {
    let why = Markdown::parse(PAGE).unwrap().section("Why").unwrap().unwrap();
    assert_eq!((why.line, why.items().first()), (12, Some(&(15, "first".to_owned()))));
}

#[test]
fn a_split_keeps_other_headings_as_text() {
    let page = Markdown::parse("## Was\n# Prices\nten\n## Why\nso").unwrap();
    let parts = page.split(&["Was", "Why"]).unwrap();
    assert_eq!(Vec::from_iter(parts.iter().map(|it| &*it.text)), ["# Prices\nten", "so"]);
}

#[test]
fn what_is_ambiguous_or_unfinished_is_refused_with_its_line() {
    let fault =
        |text| Markdown::parse(text).and_then(|it| it.section("a")).unwrap_err().to_string();
    assert_eq!(fault("\n---\na: 1\nText"), "line 2: no `---` line closes the front matter");
    assert_eq!(fault("---\na: 1\nA: 2\n---"), "line 3: `a` is given on line 2 already");
    assert_eq!(fault("# A\n\n# a"), "line 3: there is a section \"a\" on line 1 already");
}
