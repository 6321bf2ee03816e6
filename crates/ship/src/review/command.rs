//! A rule that is an outside command, such as a spelling checker or a model.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::report::Problem;
use crate::checker;

const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: usize = 300;

pub(super) struct CommandRule<'a> {
    pub line: &'a str,
    pub root: &'a Path,
    pub timeout: Duration,
}

impl CommandRule<'_> {
    /// The command reports problems by failing, or by printing lines that start with `FIX`, since a
    /// model's client exits with 0 whatever it answers.
    pub fn problems(&self, file: &Path, source: &str) -> Vec<Problem> {
        let broken = |what: String| {
            vec![Problem::new(0, what, "Ask the owner to check this command in vetogate.toml.")]
        };
        let (status, output) = match self.run(file, source) {
            Ok(Some(ended)) => ended,
            Ok(None) => return broken(format!("It did not end in {} s.", self.timeout.as_secs())),
            // A FIX could be anywhere in it, so a part is not enough.
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                return broken("It printed more than 1 MiB.".to_owned());
            }
            Err(error) => return broken(format!("It could not be started: {error}.")),
        };
        let lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
        let marked: Vec<_> = lines.clone().filter_map(after_mark).collect();
        let said = if status.success() || !marked.is_empty() { marked } else { lines.collect() };
        match status.code() {
            Some(126 | 127) => broken(format!("It could not be started: {}", said.join(" "))),
            _ if said.is_empty() && !status.success() => {
                broken(format!("It failed and gave no reason ({status})."))
            }
            _ => said.into_iter().map(|line| problem_of(line, source)).collect(),
        }
    }

    /// `None` if it had to be stopped.
    fn run(&self, file: &Path, source: &str) -> io::Result<Option<(ExitStatus, String)>> {
        let mut shell = shell();
        shell.args(["-c", self.line]).current_dir(self.root).env("VETOGATE_FILE", file);
        let run = checker::run(&mut shell, self.timeout).input(source.as_bytes());
        let output = run.at_most(MAX_OUTPUT_BYTES).output()?;
        Ok(output.status.map(|status| (status, output.text())))
    }
}

/// Set by the broker to the path of `vetogate`, so that a review's commands run in a sandbox too.
pub const CONFINER_VARIABLE: &str = "VETOGATE_CONFINER";

fn shell() -> Command {
    let Some(confiner) = std::env::var_os(CONFINER_VARIABLE) else { return Command::new("sh") };
    let mut confined = Command::new(confiner);
    confined.args(["run", "--each-command", "--", "sh"]);
    confined
}

/// The rest of a line that starts with `FIX`, also as an item or in bold.
fn after_mark(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(['-', '*', ' ']).strip_prefix("FIX")?;
    (!rest.starts_with(char::is_alphanumeric)).then(|| rest.trim_start_matches(['*', ':', ' ']))
}

/// Reads `LINE: PROBLEM => REMEDY`, of which only the problem is needed.
fn problem_of(said: &str, source: &str) -> Problem {
    let said = vetogate_text::excerpt(said, MAX_LINE_BYTES);
    let numbered = said.split_once(':').and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
    let (line, said): (usize, _) = numbered.unwrap_or((1, &said));
    let at = source.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let (problem, remedy) =
        said.split_once("=>").unwrap_or((said, "Change it as the command says."));
    Problem::new(at, problem.trim(), remedy.trim())
}
