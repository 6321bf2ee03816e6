//! An option that no description lists, put with a value into each command that must stop.
#![allow(clippy::unwrap_used)]

use vetogate_effects::{MemoryFacts, OperationKind, Program};

#[test]
#[ignore = "slow"]
fn an_unlisted_option_with_a_value_hides_no_operation() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for family in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/programs")).unwrap() {
        for file in std::fs::read_dir(family.unwrap().path()).unwrap() {
            let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
            // The first refuses an option among its subcommands. The second has only one reading.
            if [r#"syntax = "named""#, r#"["git-config"]"#].iter().any(|it| text.contains(it)) {
                continue;
            }
            let stops = Program::parse(&text).unwrap().stops;
            for command in
                stops.iter().filter(|it| has_operation(it)).flat_map(|it| with_option(it))
            {
                count += 1;
                wrong.extend((!has_operation(&command)).then_some(command));
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}

/// A plain command with the option at each place up to its first own option.
fn with_option(command: &str) -> Vec<String> {
    if command.contains(['\'', '"', '=', ';', '|', '&', '$', '<', '>']) {
        return Vec::new();
    }
    let words: Vec<&str> = command.split(' ').collect();
    let operands = words.iter().take_while(|word| !word.starts_with('-')).count();
    let insert = |place| {
        let (start, end) = words.split_at(place);
        [start, &["--newer-option value"], end].concat().join(" ")
    };
    (1..=operands).map(insert).collect()
}

fn has_operation(command: &str) -> bool {
    let outline = MemoryFacts::example().outline(command);
    outline.split("; ").any(|effect| OperationKind::ALL.iter().any(|kind| kind.id() == effect))
}
