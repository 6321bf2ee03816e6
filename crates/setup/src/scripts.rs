//! Guesses, from names alone, which of a project's scripts publish, send or deploy.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use vetogate_hosts::settings::read_text;
use vetogate_text::without_bom;

const FOLDERS: &[&str] = &["", "scripts", "script", "bin", "tools", "ops", "deploy"];
const EXTENSIONS: &[&str] =
    &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "php", "pl"];
const VERBS: &[&str] = &["publish", "send", "deploy", "release", "ship", "upload"];

/// A name that holds one of these as well as a verb only prepares or checks, as `deploy-check`
/// does.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "build", "changelog", "check", "config", "draft", "dry", "dryrun", "helper", "helpers", "lint",
    "local", "logs", "notes", "plan", "prep", "prepare", "preview", "spec", "status", "test",
    "tests", "utils", "validate", "verify", "version",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublishingScript {
    /// How a person would name it: a path, or `npm run deploy`.
    pub name: String,
    /// The command patterns that run it.
    pub commands: Vec<String>,
}

impl PublishingScript {
    /// A script is matched by its bare name, however it is started.
    pub fn file(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let word = shlex::try_quote(name).map_or_else(|_| name.to_owned(), Into::into);
        Self { name: path.to_owned(), commands: vec![word] }
    }

    fn task(runners: &[&str], task: &str) -> Option<Self> {
        let commands: Vec<_> = runners.iter().map(|runner| format!("{runner} {task}")).collect();
        Some(Self { name: commands.first()?.clone(), commands })
    }
}

pub fn find(root: &Path) -> Vec<PublishingScript> {
    let mut scripts: Vec<_> = FOLDERS.iter().flat_map(|folder| files(root, folder)).collect();
    scripts.sort_by(|a, b| a.name.cmp(&b.name));
    let text = |name: &str| read_text(&root.join(name)).ok().flatten().unwrap_or_default();
    let package: Value =
        serde_json::from_str(without_bom(&text("package.json"))).unwrap_or_default();
    let tasks = package
        .get("scripts")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(|tasks| tasks.keys());
    let runners = ["npm run", "pnpm run", "pnpm", "yarn run", "yarn", "bun run"];
    scripts.extend(
        tasks
            .filter(|task| is_task(task))
            .filter_map(|task| PublishingScript::task(&runners, task)),
    );
    for (runner, names) in
        [("make", ["Makefile", "GNUmakefile"]), ("just", ["justfile", "Justfile"])]
    {
        let text = names.map(text).join("\n");
        // In these files `release` is as often an optimised build.
        for target in
            targets(&text).filter(|target| is_task(target) && !target.starts_with("release"))
        {
            scripts.extend(
                PublishingScript::task(&[runner], target)
                    .filter(|script| !scripts.contains(script)),
            );
        }
    }
    scripts
}

fn files(root: &Path, folder: &str) -> Vec<PublishingScript> {
    let script = |entry: fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let is_program = match path.extension() {
            Some(extension) => EXTENSIONS.contains(&extension.to_str()?),
            None => metadata.permissions().mode() & 0o111 != 0,
        };
        (is_program && acts(path.file_stem()?.to_str()?))
            .then(|| PublishingScript::file(&Path::new(folder).join(name).to_string_lossy()))
    };
    fs::read_dir(root.join(folder)).into_iter().flatten().flatten().filter_map(script).collect()
}

fn targets(text: &str) -> impl Iterator<Item = &str> {
    let heads = text.lines().filter_map(|line| {
        line.split_once(':').filter(|(head, rest)| !rest.starts_with('=') && !head.contains('='))
    });
    heads.filter_map(|(head, _)| head.split([' ', '\t']).next())
}

fn is_task(name: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_:.".contains(letter))
        && acts(name)
}

fn acts(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = || name.split(|letter: char| !letter.is_alphanumeric());
    words().any(|word| VERBS.contains(&word)) && !words().any(|word| HARMLESS.contains(&word))
}
