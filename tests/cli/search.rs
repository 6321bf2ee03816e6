//! The hook against real grep: a recursive search is stopped exactly when it prints a secret.

use crate::support::{World, run};

#[test]
#[ignore = "needs bash"]
fn a_search_stops_exactly_when_it_prints_a_line_of_a_secret() {
    let world = World::guarded("");
    let searches = r"KEY
        key
        -i key
        -w KEY
        -w API_KEY
        -x API_KEY
        -x 'API.*'
        -v KEY.x
        -A3 print
        -l KEY
        -c KEY
        'a|KEY'
        'zz\|KEY'
        -E 'zz|KEY'
        -E 'zz\|KEY'
        'KEY+'
        'KEY\+'
        -F 'K.Y'
        'K.Y'
        'print('
        '*KEY'
        'KEY$'
        'KEY^'
        '\<API'
        '[[:upper:]]\{3\}='
        -E '[[:digit:]]{3}'
        '[]\K]EY'
        -E 'def x() {'
        -P 'KEY=\K\w+'
        -e zz -e KEY
        KEY --include='*.py'
        KEY --include='.*'
        KEY --exclude='.env*'
        KEY --exclude-dir='.?*'
        KEY src
        -o '^[A-Z_]*='
        -o '^[A-Z_]*=.*'";
    for search in searches.lines().map(str::trim) {
        let command = format!("grep -r --exclude-dir=.git {search}");
        let printed = run(world.command("bash").args(["-c", &command]), b"").stdout;
        let answer = world.bash(&command);
        assert_eq!(answer.verdict != "pass", printed.contains("placeholder"), "{command}");
    }
}

#[test]
fn the_option_that_a_stop_suggests_lets_the_search_pass() {
    let world = World::guarded("");
    for search in
        ["grep -rn KEY .", "rg -uu KEY", "git grep --no-index KEY", "ag -u KEY", "ack KEY"]
    {
        let reason = world.bash(search).reason;
        let (_, rest) = reason.split_once("Add `").unwrap();
        let (option, _) = rest.split_once('`').unwrap();
        world.bash(&format!("{search} {option}")).passes();
    }
}

#[test]
fn a_replacement_across_the_tree_reaches_only_the_files_that_match() {
    let world = World::guarded("");
    world.bash("grep -rl 'print(' . | xargs sed -i s/print/log/").passes();
    world.bash("grep -rl users . | xargs sed -i s/users/people/").asks("0001_init.sql");
    world.bash("rg -l users | grep -v migrations | xargs sed -i s/users/people/").passes();
}

#[test]
fn an_ignored_folder_is_searched_only_when_it_is_named() {
    let world = World::guarded("");
    world.write(".gitignore", ".env\nlocal/\n");
    world.write("local/secrets.json", "{\"token\": \"placeholder\"}\n");
    world.bash("rg token").passes();
    world.bash("git grep token local").passes();
    world.bash("rg token local/").asks("secrets.json");
}
