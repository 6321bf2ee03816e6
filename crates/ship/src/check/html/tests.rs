use super::{HtmlToken, parse};

/// Each token in a short form, with `|` between them.
fn tokens(page: &str) -> String {
    let mut found = Vec::new();
    let parsed = parse(page, |_, token| {
        found.push(match token {
            HtmlToken::Start(tag) => {
                let attributes = tag.attributes.iter().map(|it| format!(" {}={}", it.0, it.1));
                format!("<{}{}>{}", tag.name, attributes.collect::<String>(), tag.content)
            }
            HtmlToken::End(name) => format!("/{name}"),
            HtmlToken::Text(text) => text.to_owned(),
            HtmlToken::Comment(text) => format!("#{text}"),
            HtmlToken::Doctype => "doctype".to_owned(),
        });
    });
    assert!(parsed.is_ok(), "{page}");
    found.join("|")
}

#[test]
fn tags_attributes_and_comments_are_read_as_browsers_read_them() {
    for (page, expected) in [
        ("<!DOCTYPE html><a href=/a/b/>é</A>", "doctype|<a href=/a/b/>|é|/a"),
        ("<IMG\nSRC = 'a>b' alt>", "<img SRC=a>b alt=>"),
        ("<p a=\"1\"b=2 / c>", "<p a=1 b=2 c=>"),
        ("<!-- <a href=no> --><!--><!-- a --!><i>", "# <a href=no> |#|# a |<i>"),
        ("<select><xmp>a</xmp></select>", "<select>|<xmp>a|/xmp|/select"),
    ] {
        assert_eq!(tokens(page), expected);
    }
}

#[test]
fn raw_text_belongs_to_its_tag() {
    for (page, expected) in [
        ("<script>a<b; '</scripts><a>'</SCRIPT >c", "<script>a<b; '</scripts><a>'|/script|c"),
        ("<title>a <b> c</title>", "<title>a <b> c|/title"),
        ("<style></style>a", "<style>|/style|a"),
        ("<script src=a />never closed", "<script src=a>never closed"),
        ("<svg><style>a{}</style><script/>b</svg>", "<svg>|<style>a{}|/style|<script>|b|/svg"),
    ] {
        assert_eq!(tokens(page), expected);
    }
}

#[test]
fn markup_after_noscript_and_empty_xhtml_elements_is_still_read() {
    let page = "<NoScript><noscript><img src=a></noscript>";
    assert_eq!(tokens(page), "<noscript>|<noscript>|<img src=a>|/noscript");
    assert_eq!(tokens("<title/><style a='b' /><a href=c>"), "<title>|<style a=b>|<a href=c>");
}

#[test]
fn every_end_tag_is_reported_once_whether_or_not_it_closes_anything() {
    assert_eq!(tokens("a</p></br>b<ul><li>c</ul>"), "a|/p|/br|b|<ul>|<li>|c|/ul");
}

#[test]
fn offsets_are_those_of_the_page() {
    let mut offsets = Vec::new();
    assert!(parse("é<noscript><style>a</style><!---->b", |at, _| offsets.push(at)).is_ok());
    assert_eq!(offsets, [0, 2, 12, 20, 28, 35]);
}

#[test]
#[ignore = "slow"]
fn endless_nesting_is_an_error_and_not_a_run_on_memory() {
    assert!(parse(&"<b>".repeat(2_000_000), |_, _| {}).is_err());
}
