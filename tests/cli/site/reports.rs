//! What a person and CI are shown.

use super::page;
use crate::support::World;

#[test]
fn a_fault_on_every_page_is_shown_once_with_its_remedy() {
    let world = World::new();
    for name in ["index", "menu", "visit"] {
        world.write(format!("site/{name}.html"), &page("", "<a href=/shop>Shop</a>"));
    }
    let ran = world.vetogate(&["check", "site"]);
    let expected = "FAIL link\n  \
        index.html:4: `/shop` leads to nothing in the site (and in 2 more places)\n  \
        Fix: Correct the link, or add the page.\n\n1 of ";
    assert!(ran.code == 1 && ran.stdout.starts_with(expected), "{ran:#?}");
    assert!(world.vetogate(&["check", "site", "--all"]).stdout.contains("visit.html:4:"));
}

#[test]
fn a_files_name_cannot_start_an_annotation_or_move_the_cursor() {
    let world = World::new();
    world.write("site/index.html", &page("", ""));
    world.write("site/a,b\n::warning::\x1b.html", &page("", "<a href=50%>A</a>"));
    let annotations = world.vetogate(&["check", "site", "--format", "github"]);
    let expected = "::error file=site/a%2Cb%0A%3A%3Awarning%3A%3A\\u{1b}.html,line=4,title=link\
        ::`50%25` leads to nothing in the site%0ACorrect the link, or add the page.";
    assert_eq!((annotations.code, annotations.stdout.lines().next()), (1, Some(expected)));
    assert!(!world.vetogate(&["check", "site"]).stdout.contains('\x1b'));
}

#[test]
fn a_failed_command_is_shown_with_its_last_words() {
    let world = World::guarded("[[check.command]]\nrun = 'seq 500; exit 3'");
    world.write("site/index.html", &page("", ""));
    let shown = world.vetogate(&["check", "site"]).stdout;
    assert!(shown.contains("    500\n") && !shown.contains("    400\n"), "{shown}");
}

#[test]
fn a_missing_folder_or_a_bad_address_is_an_error_that_names_it() {
    let world = World::new();
    for (arguments, expected) in [
        (["check", "public", "--json"], "cannot read the folder public"),
        (["check", "src", "--url=example.com"], "`example.com` is not a site's address"),
    ] {
        let ran = world.vetogate(&arguments);
        assert!(ran.code == 1 && ran.stderr.contains(expected), "{ran:#?}");
    }
}
