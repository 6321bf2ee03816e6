//! The packages that an install command names.

use serde::{Deserialize, Serialize};
use vetogate_effects::Run;
use vetogate_text::{listed, mask};

/// Options that take no value. The word after any other may be its value, and that may be a secret.
const SWITCHES: &str = "-- -D -E -O -S -U -g -q -qq -u -y --break-system-packages --build --cask \
    --dev --exact --force --force-reinstall --global --ignore-scripts --legacy-peer-deps --locked \
    --no-cache --no-cache-dir --no-default-features --no-deps --no-install-recommends --no-save \
    --pre --quiet --save --save-dev --save-exact --save-optional --save-peer --silent --system \
    --upgrade --user --yes";
const ARCHIVES: [&str; 8] = [".tgz", ".gz", ".whl", ".zip", ".deb", ".rpm", ".gem", ".txt"];
/// An address can hold a token anywhere, so none of it is kept.
const FROM_ADDRESS: &str = "(from an address)";
const MOST_NAME_BYTES: usize = 214;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Install {
    pub program: String,
    pub name: String,
}

/// The subcommands of a program that install the packages named after them.
fn subcommands(program: &str) -> &'static [&'static [&'static str]] {
    match program {
        "npm" | "pnpm" | "bun" => &[&["install"], &["i"], &["add"]],
        "yarn" => &[&["add"], &["global", "add"]],
        "pip" | "pip3" | "pipx" | "pipenv" | "conda" | "mamba" | "micromamba" | "gem" | "brew"
        | "apt" | "apt-get" | "dnf" | "yum" | "zypper" | "snap" => &[&["install"]],
        "poetry" | "pdm" | "rye" | "pixi" | "bundle" | "deno" | "apk" => &[&["add"]],
        "uv" => &[&["add"], &["pip", "install"], &["tool", "install"]],
        "cargo" => &[&["add"], &["install"], &["binstall"]],
        "go" => &[&["get"], &["install"]],
        "composer" => &[&["require"], &["global", "require"]],
        "dotnet" => &[&["add", "package"], &["tool", "install"]],
        "dart" | "flutter" => &[&["pub", "add"]],
        _ => &[],
    }
}

pub(super) fn named_by(run: &Run) -> Vec<Install> {
    let Some((program, operands)) = run.operands.split_first().filter(|_| !run.inert) else {
        return Vec::new();
    };
    let after = |words: &&[&str]| {
        let (start, rest) = operands.split_at_checked(words.len())?;
        (start == *words).then_some(rest)
    };
    let may_be_value = |operand: &String| {
        let takes_value =
            |word: &str| word.starts_with('-') && !word.contains('=') && !listed(SWITCHES, word);
        run.words
            .windows(2)
            .any(|it| matches!(it, [one, next] if next == operand && takes_value(one)))
    };
    let named = subcommands(program).iter().find_map(after).unwrap_or_default().iter();
    let names = named.filter(|it| !may_be_value(it)).filter_map(|it| package_name(it));
    names.map(|name| Install { program: program.clone(), name }).collect()
}

/// The name in a requirement such as `@scope/a@2` or `b[extra]>=1`. `None` for a path, and for
/// whatever else is no name.
pub fn package_name(requirement: &str) -> Option<String> {
    if requirement.contains("://") || requirement.starts_with("git@") {
        return Some(FROM_ADDRESS.to_owned());
    }
    let bare = ["npm:", "jsr:", "github:"].iter().find_map(|it| requirement.strip_prefix(it));
    let bare = bare.unwrap_or(requirement);
    let (scope, rest) = bare.strip_prefix('@').map_or(("", bare), |rest| ("@", rest));
    let name = rest.split(|it| "@=<>~!^[(;:, \t".contains(it)).next()?;
    let is_name = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_./+".contains(it))
        && name.len() <= MOST_NAME_BYTES
        && !ARCHIVES.iter().any(|ending| name.ends_with(ending));
    is_name.then(|| mask(&format!("{scope}{name}")))
}
