//! The scripts of `package.json`, as npm, pnpm, yarn, bun and monorepo runners start them.

use super::package::Package;
use super::request::{TaskRequest, folder_of};
use super::walk::walk;
use super::workspaces::PackageChoice;
use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Language, Options, Syntax};
use crate::languages::{Aim, Code};
use crate::stream::Stream;
use crate::{EffectKind, Entry, OperationKind, word};

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let TaskRequest { args, process, names, .. } = *request;
    let command = args.words_from_operand(0);
    // These pass on all that follows the script's name, and fall back on a program of that name.
    let is_direct = matches!(args.name, "pnpm" | "pn" | "yarn" | "yarnpkg" | "bun")
        && command.first() == names.first();
    let own_words =
        args.words.get(..args.words.len() - if is_direct { command.len() } else { 0 })?;
    let forwarded = match args.name {
        "npm" if command.first() == names.first() => {
            args.operands().skip(1).map(str::to_owned).collect()
        }
        "npm" => args.split_at_dashes().1.unwrap_or_default().to_vec(),
        _ => request.forwarded().to_vec(),
    };
    let mut found = false;
    for mut package in chosen_packages(analysis, args.name, own_words, &process.cwd) {
        package.is_dry_run = args.name == "npm" && args.has("--dry-run");
        for name in names {
            // Turborepo picks one package's script with `PACKAGE#SCRIPT`.
            let name = &match name.split_once('#').filter(|_| args.name == "turbo") {
                Some((owner, script)) if package.name == owner => script.to_owned(),
                _ => name.clone(),
            };
            let before = analysis.effects.len();
            let mut run = |name, arguments| walk(analysis, &package, [(name, arguments)], process);
            let has_hooks = !name.contains('*') && !args.has("--ignore-scripts");
            if has_hooks {
                run(format!("pre{name}"), Vec::new());
            }
            found |= run(name.clone(), forwarded.clone());
            if has_hooks {
                run(format!("post{name}"), Vec::new());
            }
            if names.len() > 1 && matches!(name.as_str(), "install" | "prepare") {
                forget_hook_setup(analysis, before);
            }
        }
    }
    if is_direct && !found {
        run_program(analysis, args.name, command, process);
    }
    Some(())
}

fn chosen_packages(
    analysis: &mut Analysis<'_>,
    runner: &str,
    words: &[String],
    cwd: &str,
) -> Vec<Package> {
    let options = match runner {
        "npm" => {
            Options { values: "-w|--workspace|--filter", flags: "-ws|--workspaces|--recursive" }
        }
        _ => Options {
            values: "-F|--filter|--filter-prod|--scope|--projects -C",
            flags: "-r|--recursive|--workspaces -w|--workspace-root",
        },
    };
    let args = Args::parse(runner, words, Syntax::Bundled, &[options]);
    let filters: Vec<&str> = args.values("--filter").collect();
    let takes_all = matches!(runner, "turbo" | "lage" | "lerna" | "nx") || args.has("--recursive");
    if takes_all || !filters.is_empty() {
        analysis.workspace_packages(cwd, PackageChoice::Members(&filters))
    } else if args.has("--workspace-root") {
        analysis.workspace_packages(cwd, PackageChoice::Root)
    } else {
        Vec::from_iter(Package::nearest(analysis, cwd))
    }
}

fn run_program(analysis: &mut Analysis<'_>, runner: &str, words: &[String], process: &Process) {
    let Some((file, arguments)) = words.split_first() else { return };
    if runner == "bun" && analysis.entry(&analysis.path(&process.cwd, file)) == Some(Entry::File) {
        let language = if file.ends_with(".sh") { Language::Shell } else { Language::Javascript };
        analysis.run_file(file, &Code { language, arguments, aim: Aim::default(), process });
    } else if word::is_known(file) {
        analysis.run(words, process);
    }
}

/// Putting the project's own git hooks in place is what `prepare` is commonly for, so that is no
/// reason to stop the install or the packing that starts it.
fn forget_hook_setup(analysis: &mut Analysis<'_>, since: usize) {
    let sets_hooks = |kind: &EffectKind| matches!(kind, EffectKind::Operation(operation) if operation.kind == OperationKind::GitHooks);
    analysis.effects.extract_if(since.., |effect| sets_hooks(&effect.kind)).for_each(drop);
}

/// `nx run PROJECT:TARGET` and `nx TARGET PROJECT`, where the target is a package's script.
pub fn nx_target(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let operands: Vec<&str> = args.operands().collect();
    let (project, target) = match *operands.as_slice() {
        ["run", both, ..] => both.split_once(':').unwrap_or((".", both)),
        [target, project, ..] => (project, target),
        [target] => (".", target),
        [] => return Stream::unknown(),
    };
    for package in analysis.workspace_packages(&process.cwd, PackageChoice::Members(&[project])) {
        walk(analysis, &package, [(target.to_owned(), Vec::new())], process);
    }
    Stream::unknown()
}

/// `yarn workspace NAME COMMAND`.
pub fn yarn_workspace(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let filters: Vec<&str> = args.operands().take(1).collect();
    yarn_in(analysis, &filters, args.words_from_operand(1), process)
}

/// `yarn workspaces foreach COMMAND`.
pub fn yarn_workspaces(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let filters: Vec<&str> = args.values("--include").collect();
    yarn_in(analysis, &filters, args.words_from_operand(0), process)
}

fn yarn_in(
    analysis: &mut Analysis<'_>,
    filters: &[&str],
    command: &[String],
    process: &Process,
) -> Stream {
    let packages = analysis.workspace_packages(&process.cwd, PackageChoice::Members(filters));
    let mut folders: Vec<String> =
        packages.iter().map(|it| folder_of(&it.path).to_string_lossy().into()).collect();
    if folders.is_empty() {
        folders.push(word::unknown());
    }
    let words = [&["yarn".to_owned()], command].concat();
    for cwd in folders {
        analysis.run(&words, &Process { cwd, ..process.clone() });
    }
    Stream::unknown()
}
