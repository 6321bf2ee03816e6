//! The readers of scripts and task files. The input is the file, and its first letter says which.

#![no_main]

use vetogate_effects::MemoryFacts;
use vetogate_fuzz::{rule, shell};
use vetogate_policy::Policy;

const READERS: [(&str, &str); 16] = [
    ("a.py", "python3 a.py one"),
    ("a.ts", "bun a.ts one"),
    ("a.pl", "perl a.pl"),
    ("a.rb", "ruby a.rb"),
    ("a.php", "php a.php"),
    ("a.sql", "psql -h db.example.com -f a.sql"),
    ("a.sed", "sed -f a.sed README.md"),
    ("a.awk", "awk -f a.awk README.md"),
    ("a.diff", "git apply a.diff; apply_patch < a.diff"),
    ("a.txt", "redis-cli < a.txt; mongosh < a.txt; gh api graphql -f query=\"$(cat a.txt)\""),
    ("Makefile", "make; make a"),
    ("justfile", "just; just a"),
    ("package.json", "npm run a; npm test"),
    ("Taskfile.yml", "task a"),
    ("mise.toml", "mise run a"),
    ("pyproject.toml", "poe a; pdm run a; hatch run a"),
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut letters = input.chars();
    let Some(first) = letters.next() else { return };
    let (name, command) = READERS[first as usize % READERS.len()];
    rule(&shell(command), &MemoryFacts::example().file(name, letters.as_str()), &Policy::default());
});
