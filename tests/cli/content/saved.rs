//! Drafts and ledgers as people save them give the same result as clean ones.

use super::{LEDGER, POST, bakery, fixes, report, writes};

/// The text as other editors and systems save it. Each keeps its lines where they were.
fn as_saved(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n"),
        text.trim_end().to_owned(),
        format!("{text}\n\n\n"),
    ]
}

#[test]
fn a_draft_gets_the_same_review_however_it_is_saved() {
    let world = bakery("");
    let draft = world.read("output/posts/ten-years.md")
        + "\nIn today's fast-paced world, an award\nwinning café.\n";
    world.write(POST, &draft);
    let (clean, places) = (report(&world, POST), fixes(&world, POST));
    assert_eq!(places.len(), 7, "{places:?}");
    for saved in as_saved(&draft) {
        world.write(POST, &saved);
        assert_eq!(report(&world, POST), clean, "{saved:?}");
    }
    world.write(
        POST,
        &draft.replace('\'', "’").replace(" in ", "\u{a0}in\u{a0}").replace('é', "e\u{301}"),
    );
    assert_eq!(fixes(&world, POST), places);
}

#[test]
fn a_ledger_reads_the_same_however_it_is_saved_or_typed() {
    let world = bakery("");
    let ledger = world.read(LEDGER);
    world.write(POST, "We opened in 2014. We opened in 2012. Our rye is free from gluten.\n");
    let clean = report(&world, POST);
    let typed = [
        ledger.replace("\n- ", "\n* "),
        ledger.replace("\n- ", "\n\t•\t"),
        ledger.replace("\n- ", "\n\n1. "),
        ledger.replace("Reason:", "- **reason:**").replace("Source:", "SOURCE :"),
        ledger.replace("## Blocked", "---\n##BLOCKED LIST:"),
        ledger
            .replace("free from gluten", "“Free from\n  gluten”")
            .replace("kitchen, ", "kitchen,\n"),
    ];
    for saved in as_saved(&ledger).into_iter().chain(typed) {
        world.write(LEDGER, &saved);
        assert_eq!(report(&world, POST), clean, "{saved:?}");
        writes(&world, "output/a.md", "free from gluten").denies("\"allergy\"");
    }
}

#[test]
fn a_file_that_cannot_be_read_gets_a_message_that_names_the_cause() {
    let world = bakery("");
    let utf16: Vec<u8> = "\u{feff}## Blocked".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (path, bytes, cause) in [
        ("output/a.md", &utf16[..], "not saved as UTF-8"),
        ("output/a.md", b"caf\xe9", "not saved as UTF-8"),
        ("output/a.md", b"", "The file is empty."),
        ("output/a.docx", b"PK\0", "word processor"),
        (LEDGER, &utf16, "brain/ledger.md: save it as plain text"),
        (LEDGER, b"", "needs the heading `## Facts` or `## Blocked`"),
        (LEDGER, b"## Blokced\n### a\n", "line 1: entries"),
        (LEDGER, b"## Blocked\n- award\n", "line 2: put a line such as"),
        (LEDGER, b"## Blocked\n### a\nReason: b\n- c\n\nd\n", "line 6: start this line with"),
    ] {
        std::fs::write(world.project.join(path), bytes).unwrap();
        let ran = world.vetogate(&["review", path]);
        assert!(ran.code == 1 && (ran.stdout.clone() + &ran.stderr).contains(cause), "{ran:?}");
    }
}
