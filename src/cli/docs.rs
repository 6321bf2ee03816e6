//! Holds the manual to the command line: the reference is generated, and every example must parse.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;

use super::{definition, groups};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn describe(command: &clap::Command, page: &mut String) {
    let cell = |text: String| text.replace('|', "\\|").replace('<', "&lt;").replace('\n', " ");
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let (name, about) = (command.get_bin_name().unwrap(), command.get_about().unwrap());
    let usage = usage.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    writeln!(page, "\n### {name}\n\n{about}.\n\n```text\n{usage}\n```").unwrap();
    let shown = command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help");
    for (place, argument) in shown.enumerate() {
        let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let takes_value = argument.get_action().takes_values();
        let values = argument.get_possible_values();
        if takes_value && !values.is_empty() {
            let names: Vec<_> = values.iter().map(|value| value.get_name()).collect();
            write!(help, " [one of: {}]", names.join(", ")).unwrap();
        }
        if let (true, [default]) = (takes_value, argument.get_default_values()) {
            write!(help, " [default: {}]", default.display()).unwrap();
        }
        let head = if place == 0 { "\n| Argument | Meaning |\n|---|---|\n" } else { "" };
        let name = argument.to_string().replace('|', "\\|");
        writeln!(page, "{head}| `{name}` | {} |", cell(help)).unwrap();
    }
    if let Some(note) = command.get_after_help() {
        writeln!(page, "\n{note}").unwrap();
    }
    let inner = command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    inner.for_each(|inner| describe(inner, page));
}

#[test]
fn the_page_of_commands_is_the_one_that_the_code_gives() {
    let mut cli = definition();
    cli.build();
    let mut page = "# Commands\n\n<!-- Generated from src/commands. -->\n\n".to_owned();
    writeln!(page, "{}", cli.get_after_help().unwrap()).unwrap();
    for (heading, commands) in groups(&cli) {
        writeln!(page, "\n## {heading}").unwrap();
        commands.into_iter().for_each(|command| describe(command, &mut page));
    }
    let file = root().join("docs/commands.md");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == page, "it is stale: run scripts/generate");
}

/// Every page that is written by hand, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let found = ignore::Walk::new(root()).map(|entry| entry.unwrap().into_path());
    let is_manual = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "md") && !path.starts_with(root().join("tests"))
    };
    let pages =
        found.filter(is_manual).map(|path| (path.clone(), fs::read_to_string(path).unwrap()));
    pages.filter(|(_, text)| !text.contains("<!-- Generated")).collect()
}

fn blocks<'t>(text: &'t str, language: &'t str) -> impl Iterator<Item = &'t str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_command_line_in_the_manual_is_valid_usage() {
    let (mut count, mut wrong) = (0, Vec::new());
    for (page, text) in pages() {
        let text = text.replace("\\\n", " ");
        // A line with optional parts is a synopsis, not an example.
        for line in blocks(&text, "sh").flat_map(str::lines).filter(|it| !it.contains(" [-")) {
            let words = shlex::split(line).unwrap_or_default();
            let is_operator = |word: &String| word.starts_with(['|', '&', '>', '<', ';']);
            for command in
                words.split(is_operator).filter(|it| it.first().is_some_and(|it| it == "vetogate"))
            {
                count += 1;
                let error = definition().try_get_matches_from(command).err();
                let error = error.filter(|it| it.kind() != ErrorKind::DisplayHelp);
                wrong.extend(error.map(|error| format!("{}: {line}\n{error}", page.display())));
            }
        }
    }
    assert!(count > 20 && wrong.is_empty(), "{count} commands\n{}", wrong.join("\n"));
}

#[test]
fn every_policy_in_the_manual_compiles_and_its_examples_hold() {
    let (mut count, mut wrong) = (0, Vec::new());
    for (page, text) in pages() {
        // A block that starts with its file's name, or that describes a program, is no policy.
        let is_policy = |block: &&str| {
            !block.contains("names = [") && !block.starts_with("# ~/") && !block.starts_with("# .")
        };
        for block in blocks(&text, "toml").filter(is_policy) {
            count += 1;
            let faults = match vetogate_policy::Policy::parse(None, Some(block)) {
                Ok(policy) => policy.failed_examples(&[]),
                Err(error) => vec![error.render("the example", block, false)],
            };
            wrong.extend(faults.iter().map(|fault| format!("{}: {fault}", page.display())));
        }
    }
    assert!(count > 5 && wrong.is_empty(), "{count} policies\n{}", wrong.join("\n"));
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut wrong = Vec::new();
    for (page, text) in
        pages().iter().filter(|(page, _)| !page.starts_with(root().join("examples")))
    {
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let links = prose.flat_map(|it| it.split("](").skip(1)).filter_map(|it| it.split_once(')'));
        for (link, _) in links.filter(|(link, _)| !link.contains("://")) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_part =
                |text: String| text.lines().any(|it| it.starts_with('#') && anchor(it) == part);
            if !target.exists()
                || !(part.is_empty() || fs::read_to_string(target).is_ok_and(has_part))
            {
                wrong.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
