//! The `[check]` section, and whose word counts.

use vetogate_policy::{Policy, compare};

use super::{NONE, faults, page, report};
use crate::support::World;

const NO_LINKS: &str = "[[check.exception]]\ncheck = 'link'\nwhy = 'The shop serves these.'\n";

fn with_broken_links(world: World) -> World {
    for path in ["site/index.html", "site/old/index.html"] {
        world.write(path, &page("", "<a href=/shop/rye>A</a><a href=/gone>B</a>"));
    }
    world
}

#[test]
fn an_exception_lifts_only_its_paths_and_addresses_and_is_reported() {
    let world =
        with_broken_links(World::guarded(&format!("{NO_LINKS}path = 'old/'\naddress = '/shop/*'")));
    assert_eq!(faults(&world, &["site"]), ["link /gone", "link /shop/rye", "link /gone"]);
    assert_eq!(report(&world, &["site"])["exceptions"][0]["faults"], 1);
    assert!(world.vetogate(&["check", "site"]).stdout.contains("The shop serves these."));
}

#[test]
fn an_exception_counts_only_once_it_is_accepted() {
    let world = with_broken_links(World::guarded(""));
    world.write("vetogate.toml", NO_LINKS);
    world.write("site/old/vetogate.toml", NO_LINKS);
    assert_eq!(faults(&world, &["site"]).len(), 5);
    assert_eq!(faults(&world, &["site/old"]).len(), 3);
    assert!(world.vetogate(&["check", "site"]).stderr.contains("vetogate policy accept"));
    world.accept(&world.project);
    assert_eq!(faults(&world, &["site"]), ["stray-file old/vetogate.toml"]);
}

#[test]
fn where_nothing_is_accepted_exceptions_count_but_commands_wait_for_a_flag() {
    let world = with_broken_links(World::new());
    world.write("vetogate.toml", &format!("{NO_LINKS}[[check.command]]\nrun = 'touch ran'"));
    assert_eq!(faults(&world, &["site"]), ["command touch ran"]);
    assert!(!world.project.join("ran").exists());
    assert_eq!(faults(&world, &["site", "--run-commands"]), NONE);
    assert!(world.project.join("ran").exists());
}

#[test]
fn a_mistake_in_the_section_is_named() {
    for (text, expected) in [
        ("[[check.exception]]\ncheck = 'link'", "missing key `why`"),
        ("[[check.exception]]\ncheck = 'link'\nwhy = ' '", "must not be empty"),
        ("[[check.exception]]\ncheck = 'alt'\nwhy = 'a'", "did you mean `alt-text`"),
        ("[check.budget]\npage = '500'", "such as \"500 kB\""),
    ] {
        let message = Policy::parse(None, Some(text)).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn exceptions_larger_budgets_and_commands_are_loosenings() {
    let policy = |text| Policy::parse(None, Some(text)).unwrap();
    let loosens = |old, new| !compare(&policy(old), &policy(new)).loosens.is_empty();
    for looser in [NO_LINKS, "[check.budget]\npage = '9 MB'"] {
        assert!(loosens("", looser) && !loosens(looser, ""), "{looser}");
    }
    let (outside, command) = ("check.outside_links = true", "[[check.command]]\nrun = 'true'");
    assert!(loosens(outside, "") && !loosens("", outside));
    assert!(loosens("", command) && loosens(command, ""));
}

#[test]
fn a_project_cannot_lift_the_users_budget() {
    let project = "check.budget.page = '9 MB'\n[[check.exception]]\ncheck = 'page-size'\nwhy = 'a'";
    let world = World::new();
    world.write(world.system().user_policy(), "check.budget.page = '100 B'");
    world.write("vetogate.toml", project);
    world.write("site/index.html", &page("", ""));
    assert_eq!(faults(&world, &["site"]), ["page-size index.html"]);
}
