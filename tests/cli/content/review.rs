//! `vetogate review`.

use super::{POST, bakery, fixes, report};
use crate::support::{VETOGATE, World};

#[test]
fn a_good_draft_passes_each_rule_and_approves_nothing() {
    let world = bakery("");
    for path in ["output/posts/rye-is-back.md", "output/newsletters/spring.eml"] {
        let said = world.vetogate(&["review", path]).succeeded().stdout;
        assert!(said.contains("PASS  facts") && said.contains("approves nothing"), "{said}");
    }
}

#[test]
fn each_fix_has_its_place_and_a_remedy_and_the_draft_is_left_alone() {
    let (world, path) = (bakery(""), "output/posts/ten-years.md");
    let before = world.read(path);
    let ran = world.vetogate(&["review", path]);
    assert_eq!((ran.code, world.read(path)), (1, before));
    let manual = include_str!("../../../docs/review.md");
    assert!(manual.contains(&ran.stdout), "docs/review.md should show:\n{}", ran.stdout);
    assert_eq!(
        fixes(&world, "output"),
        [
            "placeholders 9",
            "facts 5",
            "all.banned 7",
            "post.fields 1",
            "post.numbers_need_source 7"
        ]
    );
}

#[test]
fn lengths_count_what_a_reader_sees_in_markdown_and_in_html() {
    let world = World::guarded(
        "[review.a]\nwords = { min = 10, max = 12 }\ncharacters = { max = 60 }\n\
         sentence_words = { max = 5 }\nsection_words = { max = 8 }\n\
         sections = { Why = { min = 3 }, How = {} }\nfields = 'title'\nrequired = 'come by'\n",
    );
    world.write(
        "a.md",
        "+++\ntitle = 'T'\n+++\n# Rye\nDr. Rye is dark. It [keeps](https://example.com/a) for a **whole** week.\n\
         ```\nTODO code is not read\n```\n## Why\nTaste `x y`.\n",
    );
    world.write(
        "a.html",
        "<title>T</title>\n<style>p { TODO: a }</style>\n\n<h1>Rye</h1>\n<p>Dr. Rye is dark. It <a href=a>keeps</a> for a <b>whole</b>\n\
         week.</p><pre>TODO code is not read</pre>\n\n\n<h2>Why</h2>\nTaste <code>x y</code>.\n",
    );
    let wanted = [
        "a.words 1",
        "a.sections 1",
        "a.sections 9",
        "a.section_words 4",
        "a.sentence_words 5",
        "a.required 10",
    ];
    assert_eq!(fixes(&world, "a.md"), wanted);
    assert_eq!(fixes(&world, "a.html"), wanted);
    assert!(report(&world, "a.md").to_string().contains("has 13 words, and the most is 12"));
}

#[test]
fn a_fact_about_the_owner_must_trace_to_the_ledger() {
    let (world, path) = (bakery(""), "output/a.md");
    let traced = [
        "We opened in 2014.",
        "The bakery has been baking bread since 2014!",
        "Example Bakery opened in 2014, and our flour comes from a mill twelve miles away.",
        "We love rye, and we won’t stop.",
        "Did we open in 1990?",
        "Rye was first grown 3,000 years ago.",
    ];
    let untraced = [
        "We opened in 2012.",
        "We opened in Paris in 2014, early.",
        "We never opened in 2014.",
        "Our flour comes from a mill 2014 miles away.",
        "We sold 2014 cakes.",
        "I trained with a famous chef.",
        "The bakery has thousands of fans.",
    ];
    world.write(path, &[&traced[..], &untraced].concat().join("\n\n"));
    let lines = (traced.len()..).take(untraced.len()).map(|at| format!("facts {}", 2 * at + 1));
    assert_eq!(fixes(&world, path), Vec::from_iter(lines));
}

#[test]
fn a_figure_needs_a_source_and_a_date_does_not() {
    let world = World::guarded("[review.a]\nnumbers_need_source = true\n");
    let paragraphs = [
        "Sales rose 5%.",
        "It costs £3.50.",
        "About 40 people came.",
        "Sales rose 5%. See [the survey](https://example.com).",
        "According to the census, 40 people came.",
        "Come on 14 March 2030 at 10:30, for 3 loaves.",
    ];
    world.write("a.md", &paragraphs.join("\n\n"));
    assert_eq!(fixes(&world, "a.md"), [1, 3, 5].map(|it| format!("a.numbers_need_source {it}")));
}

#[test]
fn blocked_text_refuses_in_any_text_file_and_is_not_repeated() {
    let world = bakery("[review.echo]\ncommands = 'cat; exit 1'\n");
    world.write("output/item/a.md", "# Rye\n\n![An *award*&nbsp;winning loaf](a.png)\n");
    world.write("output/item/b.srt", "1\nAward\nwinning\n");
    world.write("output/item/c.png", "\0award-winning");
    world.write(
        "output/item/d.eml",
        "Subject: Rye\nContent-Transfer-Encoding: base64\n\nYXdhcmQtd2lubmluZw==\n",
    );
    let found = fixes(&world, "output/item");
    assert_eq!(found[..3], ["blocked 3", "blocked 2", "blocked 4"]);
    let report = report(&world, "output/item");
    assert_eq!(report["rules"][0]["refuses"], true);
    assert_eq!(report["unread"][0], "output/item/c.png");
    assert!(!report.to_string().contains("winning"), "{report}");
}

#[test]
fn a_passage_or_a_file_from_the_private_notes_refuses() {
    let world = bakery("");
    world.write(
        "output/item/a.html",
        "<p>News\n<p>The <b>landlord</b> has hinted at a much higher rent.",
    );
    world.write("output/item/b.md", &world.read("private/plans.md"));
    assert_eq!(fixes(&world, "output/item"), ["private-passage 2", "private-passage 1"]);
    let said = world.vetogate(&["review", "output/item"]).stdout;
    assert!(said.contains("cannot go out") && !said.contains("landlord"), "{said}");
}

#[test]
#[ignore = "needs grep"]
fn an_outside_command_objects_by_failing_or_by_saying_fix() {
    let world = World::guarded(
        r#"[review.a]
timeout = "1s"
commands = [
  'grep -q Rye && test -f "$VETOGATE_FILE" && echo fine',
  'echo "- **FIX** 2: Too grand. => Say it plainly."',
  'grep -n grand; exit 1',
  'no-such-checker',
  'sleep 60',
  'seq 20000; echo FIX 1: Said late.',
  'seq 200000; echo FIX 1: Said too late.',
]
"#,
    );
    world.write("a b;.md", "Rye\nis grand\n");
    let said = world.vetogate(&["review", "a b;.md"]).stdout;
    for part in [
        "PASS  a: grep -q Rye",
        ".md:2:1  Too grand.\n        Say it plainly.",
        ".md:2:1  is grand",
        "It could not be started",
        "It did not end in 1 s.",
        ".md:1:1  Said late.",
        "It printed more than 1 MiB.",
    ] {
        assert!(said.contains(part), "{part}: {said}");
    }
}

#[test]
fn only_the_accepted_policy_gives_rules_and_commands() {
    let world = bakery("");
    world.write("vetogate.toml", "[review.a]\ncommands = 'touch ran'\n");
    world.write(POST, "Let us delve.\n");
    assert!(fixes(&world, POST).contains(&"all.banned 1".to_owned()));
    assert!(!world.project.join("ran").exists());
}

#[test]
fn a_reader_that_has_gone_does_not_turn_a_fix_into_a_pass() {
    let world = bakery("");
    world.write(POST, "Let us delve.\n");
    for flags in [&[][..], &["--json"]] {
        let (_, unread) = std::io::pipe().unwrap();
        let mut review = world.command(VETOGATE);
        let ended = review.args(["review", POST]).args(flags).stdout(unread).status().unwrap();
        assert_eq!(ended.code(), Some(1), "{flags:?}");
    }
}
