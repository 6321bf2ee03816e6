//! Programs that start commands in a way that selectors cannot describe.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{shell, word};

/// Each operand is a command for a shell, and so is each `--prepare`. `npm:NAME` is a script.
pub fn each_command(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for command in args.operands().chain(args.values("--prepare")) {
        match command.split_once(':') {
            Some(("npm" | "pnpm" | "yarn" | "bun", script)) => {
                analysis.run(&["npm", "run", script].map(str::to_owned), process)
            }
            _ => analysis.shell(command, process, &[]),
        };
    }
    Stream::unknown()
}

/// GNU parallel: a command, then its items after `:::` or on the input.
pub fn parallel(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut groups = args.words_from_operand(0).split(|word| word.starts_with(":::"));
    let template = groups.next().unwrap_or_default().join(" ");
    let input = process.stdin.words_text();
    let mut items: Vec<&str> = groups.flatten().map(String::as_str).collect();
    if items.is_empty() {
        items.extend(input.lines());
    }
    let placeholder = args.value("-I").unwrap_or("{}");
    let process = &Process { stdin: Stream::empty(), ..process.clone() };
    for item in items {
        let quoted = shell::quote(item);
        if !analysis.spend(template.matches(placeholder).count() * quoted.len() / 64 + 1) {
            break;
        }
        let stem = shell::quote(item.rsplit_once('.').map_or(item, |(stem, _)| stem));
        let name = shell::quote(word::base_name(item));
        let forms = [(placeholder, &quoted), ("{1}", &quoted), ("{.}", &stem), ("{/}", &name)];
        let filled =
            forms.iter().fold(template.clone(), |text, (form, it)| word::filled(&text, form, it));
        let command = match template.as_str() {
            "" => item.to_owned(),
            _ if filled == template => format!("{template} {quoted}"),
            _ => filled,
        };
        analysis.shell(&command, process, &[]);
    }
    Stream::unknown()
}

/// Before `run`, `-c` names a context, and after it a share of the processor.
pub fn docker_context(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut leading = args.words.iter().take_while(|it| !matches!(it.as_str(), "run" | "create"));
    let Some(place) = leading.position(|word| word == "-c") else { return Stream::unknown() };
    let mut words = [&[args.name.to_owned()], args.words].concat();
    words.get_mut(place + 1).into_iter().for_each(|word| "--context".clone_into(word));
    analysis.run(&words, process)
}

/// `nix develop -c COMMAND`.
pub fn nix_command(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut halves = args.words.splitn(2, |word| word == "-c" || word == "--command");
    analysis.run(halves.nth(1).unwrap_or_default(), process)
}

/// `mix do TASK + TASK`, where a comma may stand for the plus.
pub fn mix_do(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for task in args.words_from_operand(0).split_inclusive(|it| it == "+" || it.ends_with(',')) {
        let words = task.iter().map(|word| word.trim_end_matches([',', '+']));
        let words = std::iter::once("mix").chain(words).filter(|word| !word.is_empty());
        analysis.run(&words.map(str::to_owned).collect::<Vec<_>>(), process);
    }
    Stream::unknown()
}

/// `uv run` and its kin hand a `.py` file to Python, whatever its first line says.
pub fn python_script(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let script = args.words.iter().skip_while(|word| !word.ends_with(".py")).cloned();
    let words: Vec<String> = std::iter::once("python".to_owned()).chain(script).collect();
    analysis.run(&words, process)
}

/// Runs the program of a package such as `npm:vercel` or `example.com/tool/v2@latest`.
pub fn package(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let Some((package, rest)) = args.words_from_operand(0).split_first() else {
        return Stream::unknown();
    };
    let is_version = |part: &str| part.trim_start_matches('v').starts_with(char::is_numeric);
    let name = package.rsplit(['/', ':', '@']).find(|it| !is_version(it) && *it != "latest");
    analysis.run(&[&[name.unwrap_or(package).to_owned()], rest].concat(), process)
}

/// `npm create vite` runs the package `create-vite`, and hands it the words after `--` too.
pub fn scaffolder(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let Some((package, rest)) = args.words_from_operand(0).split_first() else {
        return Stream::unknown();
    };
    let program = format!("create-{}", word::base_name(package));
    let rest = rest.iter().filter(|word| *word != "--").cloned();
    analysis.run(&std::iter::once(program).chain(rest).collect::<Vec<_>>(), process)
}

/// `gh repo clone OWNER/NAME` runs `git clone`. A name with no owner is one of the person's own.
pub fn forge_clone(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands().take_while(|it| !it.starts_with('-'));
    let (Some(name), folder) = (operands.next(), operands.next()) else { return Stream::unknown() };
    let address = match name.split_once('/') {
        _ if name.contains(':') => name.to_owned(),
        Some((host, _)) if host.contains('.') => format!("https://{name}"),
        Some(_) if args.name == "glab" => format!("https://gitlab.com/{name}"),
        Some(_) => format!("https://github.com/{name}"),
        None => {
            analysis.make_folder(&process.cwd, folder.unwrap_or(name));
            return Stream::unknown();
        }
    };
    let words = ["git", "clone", &address].into_iter().chain(folder).map(str::to_owned);
    analysis.run(&Vec::from_iter(words), process)
}

/// `rimraf` and its kin expand the patterns that they are given themselves.
pub fn delete_patterns(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for operand in args.operands().filter(|it| !it.starts_with('!')) {
        if operand.contains('*') {
            let pattern = Vec::from_iter(
                operand
                    .split('*')
                    .map(|it| if it.is_empty() { String::new() } else { shell::quote(it) }),
            )
            .join("*");
            analysis.shell(&format!("shopt -s globstar; rm -rf -- {pattern}"), process, &[]);
        } else {
            analysis.delete(&process.cwd, operand);
        }
    }
    Stream::unknown()
}
