use crate::check;

#[test]
fn just_recipes_take_their_arguments_and_dependencies() {
    let justfile = "\
out := \"build\" / \"x\"
alias c := clean
import 'more.just'
mod web

# The first: it is the default.
all: (clean \"a\") && imported
    @rm all

clean what=out:
    -rm -rf {{what}} {{ unknown() }}

[no-cd]
here *files:
    rm {{files}}

script:
    #!/usr/bin/env bash
    cd src || exit
    rm b
";
    check(
        &[
            ("justfile", justfile),
            ("more.just", "imported:\n  rm i\n"),
            ("web/mod.just", "a:\n  rm w\n"),
        ],
        &[
            ("just", "delete a; delete all; delete i"),
            ("just c", "delete build/x"),
            ("just out=notes clean", "delete notes"),
            ("just clean z imported", "delete z; delete i"),
            ("cd src && just here a b", "delete src/a; delete src/b"),
            ("just script", "delete src/b"),
            ("just web::a", "delete web/w"),
            ("just --dry-run", ""),
        ],
    );
}

#[test]
fn taskfile_tasks_pass_variables_and_reach_included_files() {
    let taskfile = "\
version: '3'
includes:
  web: { taskfile: ./web, dir: ./web }
vars: { OUT: build, REV: { sh: git describe } }
tasks:
  default:
    deps: [short]
    cmds:
      - task: clean
        vars: { OUT: other }
      - defer: rm later
  short: rm short
  clean:
    aliases: [c]
    dir: src
    cmds: ['rm -r {{.OUT}} {{.REV}} {{.CLI_ARGS}}']
";
    check(
        &[
            ("Taskfile.yml", taskfile),
            ("web/Taskfile.yml", "tasks:\n  ship: [rm w, npm publish]\n"),
        ],
        &[
            ("task", "delete short; delete src/other; delete later"),
            ("task c OUT=x -- y", "delete src/x; delete src/y"),
            ("task web:ship", "delete web/w; package.publish"),
            ("task --dry web:ship", ""),
        ],
    );
}

#[test]
fn mise_tasks_come_from_its_config_and_from_scripts() {
    let config = r#"
[env]
OUT = "{{config_root}}/out"
[tasks]
"lint:a" = "rm a"
"lint:b" = { run = ["rm b", "rm -r $OUT"], alias = "b", dir = "src" }
ci = { depends = ["lint:*"] }
"#;
    let script = "#!/bin/sh\n#MISE depends=[\"lint:a\"]\nrm \"$1\"\n";
    check(
        &[("mise.toml", config), ("mise-tasks/db/reset.sh", script)],
        &[
            ("mise run ci", "delete a; delete src/b; delete out"),
            ("mise b", "delete src/b; delete out"),
            ("cd src && mise run db:reset x", "delete a; delete x"),
            ("mise run lint:a c ::: b", "delete a; delete c; delete src/b; delete out"),
            ("mise run --dry-run ci", ""),
            ("mise tasks ls", ""),
        ],
    );
}

#[test]
fn deno_tasks_are_read_despite_comments() {
    let config = "{ // tasks\n\"tasks\": {\"a\": \"rm a\", \"b\": {\"command\": \"rm\", \"dependencies\": [\"a\"]},}}";
    check(&[("deno.jsonc", config)], &[("deno task b c", "delete a; delete c")]);
}

#[test]
fn composer_scripts_refer_to_each_other() {
    let manifest = r#"{"scripts": {"a": ["@putenv X=x", "@b", "rm $X"], "b": "rm b",
        "post-install-cmd": ["App\\Setup::run", "@b"]}}"#;
    check(
        &[("composer.json", manifest)],
        &[
            ("composer run a", "delete b; delete x"),
            ("composer install", "delete b"),
            ("composer install --no-scripts", ""),
        ],
    );
}

#[test]
fn poe_sequences_run_each_item() {
    let project = "[tool.poe.tasks]\na = \"rm a\"\nb = [\"a\", { shell = \"rm b; rm c\" }]\n";
    check(
        &[("pyproject.toml", project)],
        &[("uv run poe b", "delete a; delete b; delete c"), ("poe a z", "delete a; delete z")],
    );
}

#[test]
fn a_python_projects_script_comes_before_a_program_of_that_name() {
    let project = r#"
        tool.pdm.scripts = { a = "rm a", b.composite = ["a", "rm b"], c.cmd = ["rm", "c d"] }
        tool.hatch.envs.docs.scripts = { a = ["- rm a", "b"], b = "rm b {args}" }"#;
    check(
        &[("pyproject.toml", project), ("Pipfile", "[scripts]\na = 'rm p'")],
        &[
            ("pdm run b", "delete a; delete b"),
            ("pdm run c e", "delete c d; delete e"),
            ("pdm run rm f", "delete f"),
            ("hatch run docs:a", "delete a; delete b"),
            ("hatch run a", ""),
            ("pipenv run a", "delete p"),
        ],
    );
}

#[test]
fn a_cargo_alias_is_the_command_that_it_stands_for() {
    check(
        &[(".cargo/config.toml", "[alias]\nship = 'publish -p a'\nbuild = ['publish']")],
        &[("cargo ship", "package.publish"), ("cargo ship --dry-run; cargo build", "")],
    );
}

#[test]
fn monorepo_runners_start_one_packages_script() {
    check(
        &[
            ("package.json", r#"{"workspaces": ["a", "b"]}"#),
            ("a/package.json", r#"{"name": "a", "scripts": {"wipe": "rm x"}}"#),
            ("b/package.json", r#"{"name": "b", "scripts": {"wipe": "rm x"}}"#),
        ],
        &[
            ("nx run a:wipe", "delete a/x"),
            ("nx wipe b", "delete b/x"),
            ("turbo run b#wipe", "delete b/x"),
            ("turbo wipe", "delete a/x; delete b/x"),
        ],
    );
}
