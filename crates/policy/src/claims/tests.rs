use super::*;
use crate::{Policy, compare};

fn holds(phrase: &str, text: &str) -> bool {
    !Phrases::new([phrase]).unwrap().find(text).is_empty()
}

#[test]
fn a_phrase_is_found_however_it_is_typed_or_marked_up() {
    for text in [
        "AWARD WINNING",
        "an award-\r\n  winning loaf",
        "> award\n> winning",
        "award\u{2011}winning™",
        "award\u{a0}win\u{ad}ning¹",
        "ａｗａｒｄ　𝐰𝐢𝐧𝐧𝐢𝐧𝐠",
        "&#65;ward&nbsp;w&#x69;nning",
        "award&ndash;win&shy;ning",
        "aw**ard**-_winning_",
        "[award](https://example.com/a)-`winning`[^1]",
        "<a>Home</a><b class=\"a>b\">Award</b><br/>win<!-- x -->ning",
        "<p>award\n\n winning</p>",
        "<img src=a.png alt='Award-winning rye'>",
        "![rye](a.png \"award-winning\")",
        "<!-- award-winning -->",
        r#"{"text": "award\nw\u0069nning"}"#,
        "if a <b then award-winning, c > d",
    ] {
        assert!(holds("award-winning", text), "{text}");
    }
    for (phrase, text) in [
        ("we're certified", "We’re certified"),
        ("café", "CAFE\u{301}"),
        ("Straße", "STRASSE"),
        ("office", "oﬃce"),
        ("£184,000", "&pound; 184000."),
        ("Dr Example", "Dr. Example"),
        ("salt & rye", "salt &amp; rye"),
        ("555 0100", "<a href=\"tel:555-0100\">Call</a>"),
        ("лучший", "ЛУЧШИЙ хлеб"),
        ("日本一", "当店は日本\n一です"),
    ] {
        assert!(holds(phrase, text), "{text}");
    }
}

#[test]
fn the_same_letters_in_other_words_or_sentences_are_not_the_phrase() {
    for (phrase, text) in [
        ("cure", "secure, cured"),
        ("notable", "not able"),
        ("award-winning", "No award. Winning is not all."),
        ("award-winning", "# Award\nWinning"),
        ("gluten-free", "- gluten\n- free delivery"),
        ("gluten-free", "<td>gluten</td><td>free</td>"),
        ("gluten-free", "<a class=gluten-free href='/gluten-free'>a</a> [b](/gluten-free)"),
        ("#1", "1 loaf"),
        ("5 stars", "4.5 stars"),
        ("100%", "100 loaves"),
    ] {
        assert!(!holds(phrase, text), "{text}");
    }
}

#[test]
fn a_match_is_placed_in_the_text_as_written() {
    let text = "é &amp; <i>Award</i>\r\n**winning** rye";
    let found = Phrases::new(["rye", "award winning"]).unwrap().find(text);
    let found: Vec<_> = found.into_iter().map(|(index, span)| (index, text.get(span))).collect();
    assert_eq!(found, [(1, Some("Award</i>\r\n**winning")), (0, Some("rye"))]);
}

#[test]
fn markup_that_never_closes_hides_nothing() {
    for opening in ["<a b=\"", "<a ", "<!--", "](", "&", "<style>", "\\u", "\n>"] {
        let text = opening.repeat(20_000) + "< award-winning";
        assert!(holds("award-winning", &text), "{opening}");
    }
}

#[test]
fn placeholders_are_told_from_prose() {
    let text = "TODO: [Your name], {{ first_name }}, Lorem Ipsum, [DATE], [INSERT TBD]. \
        Todo el día, TODOS, [sic], [1], {{< figure >}}, MASTODON.";
    let found: Vec<_> = placeholders(text).into_iter().filter_map(|it| text.get(it)).collect();
    assert_eq!(
        found,
        ["TODO", "[Your name]", "{{ first_name }}", "Lorem Ipsum", "[DATE]", "[INSERT TBD]"]
    );
}

#[test]
fn only_a_sure_tightening_of_a_preset_a_ledger_or_a_review_is_free() {
    let loosens = |old, new| {
        let [old, new] = [old, new].map(|text| Policy::parse(None, Some(text)).unwrap());
        !compare(&old, &new).loosens.is_empty()
    };
    for (loose, tight) in [
        ("", "preset = 'content'"),
        ("", "ledger.path = 'a.md'"),
        ("", "review.a.banned = 'b'"),
        ("review.a.words.max = 9", "review.a.words = { min = 1, max = 8 }"),
    ] {
        assert!(loosens(tight, loose) && !loosens(loose, tight), "{tight}");
    }
    assert!(loosens("preset = 'content'", "preset = 'strict'"));
    assert!(loosens("", "review.a.commands = 'true'"));
    assert!(loosens("", "review.a.merge_tags = 'name'"));
}

#[test]
fn a_setting_that_could_not_work_is_a_mistake() {
    for (text, message) in [
        ("preset = 'contnet'", "did you mean `content`"),
        ("preset = 'content'\n[[exception]]\nrule = 'git.push'\nwhy = 'a'", "a hard deny"),
        ("ledger.path = '../a.md'", "from the project's root"),
        ("review.a.words = 5", "such as { min"),
        ("review.a.words = { min = 2, max = 1 }", "nothing could pass"),
        ("review.a.banned = '!!'", "needs a word"),
    ] {
        let error = Policy::parse(None, Some(text)).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}
