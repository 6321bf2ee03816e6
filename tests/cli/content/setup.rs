//! `init --preset`.

use super::{LEDGER, POST, writes};
use crate::support::terminal::NEW_KEY;
use crate::support::{Ran, World};

fn init(world: &World, more: &[&str]) -> Ran {
    world.vetogate(&[&["init", "--yes", "--host", "claude"], more].concat())
}

fn empty_folder() -> World {
    let mut world = World::new();
    world.project = world.home.join("shop");
    std::fs::create_dir(&world.project).unwrap();
    world
}

#[test]
fn content_makes_a_working_folder_without_git_and_uninstall_takes_it_back() {
    let world = empty_folder();
    init(&world, &["--preset", "content"]).succeeded().mentions("vetogate signer add");
    assert!(world.read(".claude/settings.json").contains("disableSkillShellExecution"));
    for folder in ["output", "proposals", "brain", "private"] {
        assert!(world.project.join(folder).is_dir(), "{folder}");
    }
    assert_eq!(world.read("vetogate.toml"), include_str!("../../../examples/bakery/vetogate.toml"));
    writes(&world, POST, "award-winning").passes();
    let starter = world.read(LEDGER);
    world.write(LEDGER, &starter.replace("<!--", "").replace("-->", ""));
    writes(&world, POST, "award-winning").denies("We have not won an award.");
    world.write(LEDGER, &starter);

    init(&world, &["--preset", "content"]).succeeded();
    assert!(world.read("CLAUDE.md").contains("vetogate review PATH"));
    world.vetogate(&["uninstall", "--yes"]).succeeded();
    assert_eq!(std::fs::read_dir(&world.project).unwrap().count(), 0);
}

#[test]
fn content_keeps_what_is_there_and_guards_the_site_and_scripts_that_it_finds() {
    let world = World::new();
    world.write(LEDGER, "## Facts\n");
    world.write("mkdocs.yml", "site_name: Shop\n");
    world.write("scripts/send list.py", "print('sent')\n");
    init(&world, &["--preset", "content"]).succeeded();
    assert_eq!(world.read(LEDGER), "## Facts\n");
    assert!(world.read("vetogate.toml").contains("[ship.site]\nbuild = \"mkdocs build"));
    writes(&world, "scripts/send list.py", "").denies("zone.authority");
    world.bash("python3 'scripts/send list.py'").denies("publishing-scripts");
}

#[test]
fn strict_is_written_and_flags_that_do_not_fit_are_wrong_usage() {
    let world = World::new();
    assert_eq!(init(&world, &["--preset", "content", "--allow-push", "feat/*"]).code, 2);
    assert_eq!(init(&world, &["--preset", "lax"]).code, 2);
    init(&world, &["--preset", "strict"]).succeeded();
    writes(&world, "a.md", "").asks("strict.write");
    assert_eq!(init(&world, &["--preset", "content"]).code, 2);
}

#[test]
#[ignore = "needs Python"]
fn enter_and_a_new_passphrase_are_all_that_it_takes_before_a_post_ships() {
    let world = empty_folder();
    let answers = [("Choose it now?", "\r"), NEW_KEY[0], NEW_KEY[1]];
    let said = world.at_terminal(&answers, &["init", "--preset", "content", "--host", "claude"]);
    assert!(!said.succeeded().stdout.contains("Commit"));
    world.write(POST, "Come on [INSERT DATE].\n");
    let said = world.signing(&["ship", POST]).succeeded().stdout;
    let (_, after_the_text) = said.split_once("Come on").unwrap();
    assert!(
        after_the_text.contains("is a placeholder") && said.contains("Ready to post."),
        "{said}"
    );

    world.write("hugo.toml", "baseURL = 'https://example.com/'\n");
    world.vetogate(&["ship"]).mentions("[ship.site]\nbuild = \"hugo");
}
