//! The scripts that a line of the policy names, and telling when a call starts one.

use vetogate_effects::{Run, split_command, word};

use super::command;
use crate::table::BETWEEN_WORDS;

const INTERPRETERS: [&str; 13] = [
    "sh", "bash", "zsh", "dash", "python", "node", "bun", "tsx", "ruby", "perl", "php", "source",
    ".",
];
const EXTENSIONS: [&str; 11] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php"];
/// With these an interpreter only checks the syntax.
const CHECK_ONLY: [&str; 2] = ["-n", "--check"];

/// The path from the project's root in its plain form, unless it leaves the project.
pub(crate) fn inside(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !["", "."].contains(part)).collect();
    let leaves = path.starts_with(['/', '~']) || parts.contains(&"..") || parts.is_empty();
    (!leaves).then(|| parts.join("/"))
}

/// The project's scripts that a shell line runs, from the project's root.
pub(crate) fn named_in(line: &str) -> Vec<String> {
    let (mut folder, mut found) = (String::new(), Vec::new());
    for (words, _) in commands(line) {
        if let [program, place] = &words[..]
            && program == "cd"
        {
            folder = format!("{folder}{place}/");
        }
        let local = scripts(&words).filter(|path| !path.starts_with(['/', '~']));
        found.extend(local.filter_map(|path| inside(&format!("{folder}{path}"))));
    }
    found
}

/// Command patterns for a shell line: its commands that run a script, or all of it if it is one
/// plain command. A `cp` or an `echo` among others says nothing about a call.
pub(crate) fn patterns_for(line: &str) -> Vec<String> {
    let all = commands(line);
    let is_telling = |(words, is_whole): &&(Vec<String>, bool)| {
        scripts(words).next().is_some() || (all.len() == 1 && *is_whole)
    };
    all.iter().filter(is_telling).map(|(words, _)| words.join(BETWEEN_WORDS)).collect()
}

/// Whether the run may be the command, with or without an interpreter in front of either.
pub(crate) fn may_start(pattern: &str, run: &Run) -> bool {
    if (run.inert && !run.by_path) || !run.words.first().is_some_and(|it| word::is_known(it)) {
        return false;
    }
    let wanted: Vec<_> = pattern.split(BETWEEN_WORDS).map(str::to_owned).collect();
    let pattern = past_interpreter(&wanted).unwrap_or(&wanted).join(BETWEEN_WORDS);
    match past_interpreter(&run.words) {
        Some([script, arguments @ ..]) if word::is_known(script) => {
            let name = script.rsplit('/').next().unwrap_or_default().to_owned();
            let words = [&[name], arguments].concat();
            command::may_be(&pattern, &Run { words, operands: Vec::new(), ..*run })
        }
        _ => command::may_be(&pattern, run),
    }
}

/// The words from the script on, if an interpreter runs one.
fn past_interpreter(words: &[String]) -> Option<&[String]> {
    let (program, rest) = words.split_first()?;
    let name = program.rsplit('/').next()?;
    let unversioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    if !INTERPRETERS.contains(&name) && !INTERPRETERS.contains(&unversioned) {
        return None;
    }
    let (options, script) = rest.split_at(rest.iter().position(|it| !it.starts_with('-'))?);
    options.iter().all(|option| !CHECK_ONLY.contains(&option.as_str())).then_some(script)
}

fn scripts(words: &[String]) -> impl Iterator<Item = &str> {
    let interpreted = past_interpreter(words).and_then(<[String]>::first);
    let is_script = move |(index, word): &(usize, &String)| {
        let is_run = *index == 0 || interpreted == Some(word);
        let has_extension = word.rsplit_once('.').is_some_and(|(_, it)| EXTENSIONS.contains(&it));
        !word.starts_with('-')
            && !word.contains(['*', ':', '='])
            && ((is_run && word.contains('/'))
                || (has_extension && (*index > 0 || word.contains('/'))))
    };
    words.iter().enumerate().filter(is_script).map(|(_, word)| word.as_str())
}

/// Each command's words up to the first that the shell would expand, and whether that is all.
fn commands(line: &str) -> Vec<(Vec<String>, bool)> {
    let literal = |text: &str| {
        let ends = text.rmatch_indices(' ').map(|(end, _)| end);
        let mut starts = std::iter::once(text.len()).chain(ends);
        let (words, end) = starts.find_map(|end| Some((split_command(text.get(..end)?)?, end)))?;
        (!words.is_empty()).then_some((words, end == text.len()))
    };
    let without_assignments = |text: &'_ str| {
        let words = text.split(' ').skip_while(|word| word.is_empty() || word.contains('='));
        words.collect::<Vec<_>>().join(" ")
    };
    let parts = line.split(['&', '|', ';', '\n', '(', ')']).map(without_assignments);
    parts.filter_map(|part| literal(part.trim())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_are_found_however_the_line_runs_them() {
        let lines: [(&str, &[&str]); 7] = [
            (r#"./deploy.sh "$VETOGATE_ARTIFACT""#, &["deploy.sh"]),
            ("MODE=live python3 -u tools/send.py --list all", &["tools/send.py"]),
            ("cd site && bin/build 2>&1 | tee log.txt", &["site/bin/build"]),
            ("uv run 'my tools/send.py'; sh scripts/after", &["my tools/send.py", "scripts/after"]),
            ("/usr/bin/hugo --minify", &[]),
            ("curl https://example.com/hook.php", &[]),
            (r#"rsync -a "$VETOGATE_ARTIFACT/" host:www/"#, &[]),
        ];
        for (line, scripts) in lines {
            assert_eq!(named_in(line), scripts, "{line}");
        }
    }
}
