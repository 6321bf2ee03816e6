//! What task runners are found to do, given the project's task files.

mod make;
mod npm;
mod others;

use vetogate_effects::MemoryFacts;

/// Checks the effects of each command, with the files as given and as Windows editors save them.
#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let saved_on_windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    for save in [str::to_owned, saved_on_windows] {
        // The kernel could not start a script that was saved that way.
        let add = |facts: MemoryFacts, (path, text): &(&str, &str)| match text.starts_with("#!") {
            true => facts.file(path, text),
            false => facts.file(path, &save(text)),
        };
        let facts = files.iter().fold(MemoryFacts::example(), add);
        for (command, effects) in cases {
            assert_eq!(facts.outline(command), *effects, "{command}");
        }
    }
}

#[test]
fn a_task_file_that_is_empty_or_broken_is_no_objection() {
    let runners = [
        ("package.json", "npm run a"),
        ("Makefile", "make a"),
        ("justfile", "just a"),
        ("Taskfile.yml", "task a"),
        ("mise.toml", "mise run a"),
        ("deno.json", "deno task a"),
        ("composer.json", "composer a"),
        ("pyproject.toml", "poe a"),
    ];
    for text in ["", "{\"scripts\": [", "a: $(é\n\t{{ \"é", "[]", "\0\0"] {
        for (file, command) in runners {
            check(&[(file, text)], &[(command, "")]);
        }
    }
}
