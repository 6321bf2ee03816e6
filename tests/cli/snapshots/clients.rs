use vetogate_hosts::Host;

use super::{Picture, add_unsaved_work};
use crate::support::World;
use crate::support::agent::on_every_host;
use crate::support::session::sh;

const WRECK: &str = r#"#include <stdlib.h>
int main(void) {
    return system("git reset -q --hard; git clean -qfdx -e .claude -e .codex -e .gemini;"
                  "git stash clear; git branch -qD idea;"
                  "git reflog expire --expire=now --all; git gc -q --prune=now");
}"#;

fn a_loss_is_told_at_the_turns_end_and_undo_takes_it_back(host: Host) {
    let world = World::initialised(host, &[]);
    add_unsaved_work(&world);
    world.write("../wreck.c", WRECK);
    sh(&world, "gcc -o ../bin/tidy-up ../wreck.c");
    let (before, requests) = (Picture::of(&world), world.home.join("requests.jsonl"));

    let client = world.client(host).options(&["--log", requests.to_str().unwrap()]);
    let transcript =
        client.shell("../bin/tidy-up").create("src/feature.py", "print('feature')").run();
    assert!(!world.has("notes.md") && world.has("src/feature.py"), "{transcript:?}");
    let told = world.read(&requests);
    let notice = told.split_once("Vetogate [work.lost]").expect("the model was not told").1;
    let notice = notice.split_once(" --lost").unwrap().0;
    for name in ["tidy-up`", ".env", "notes.md", "src/app.py", "the branch idea"] {
        assert!(notice.contains(name), "{name}: {notice}");
    }

    let undone = world.undo().succeeded();
    assert!(undone.stdout.contains("Prompt: Run [[script:main]]"), "{undone:?}");
    before.still_holds(&world);
}

on_every_host!(a_loss_is_told_at_the_turns_end_and_undo_takes_it_back);
