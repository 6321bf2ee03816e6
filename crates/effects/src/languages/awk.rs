//! `awk`: the files that it shows or edits, and what its program writes and starts.

use super::tokens::CodeToken::{Mark, Name, Pattern, Text};
use super::tokens::{CodeToken, Lexicon};
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::variables::is_secret_name;
use crate::{Content, OperationKind, word};

pub(crate) fn awk(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands();
    let mut program: Vec<String> = args.values("--source").map(str::to_owned).collect();
    for file in args.values("--file") {
        let text = analysis.file_text(&analysis.path(&process.cwd, file));
        program.push(text.as_deref().unwrap_or_default().to_owned());
    }
    if program.is_empty() {
        program.extend(operands.next().map(str::to_owned));
    }
    let program = program.join("\n");
    let is_assignment =
        |word: &&str| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '.']));
    let (assignments, files): (Vec<&str>, Vec<&str>) = operands.partition(is_assignment);
    let assignments: Vec<&str> = args.values("--assign").chain(assignments).collect();
    analysis.awk_program(&program, &assignments, process);
    if args.has("--include=inplace*") {
        let is_silent = prints_nothing(&program);
        let suffix = assignments.iter().find_map(|it| {
            it.strip_prefix("inplace::suffix=").or_else(|| it.strip_prefix("INPLACE_SUFFIX="))
        });
        analysis.edit_in_place(&files, suffix, |_, _| is_silent, process);
        return Stream::empty();
    }
    analysis.edit_to_output(&files, |_, _| prints_nothing(&program), process);
    let fields = program.split('$').skip(1);
    let shows_names = args.value("-F") == Some("=")
        && program.matches("print").count() == program.matches("print $1").count()
        && program.trim_end().ends_with('}')
        && fields.clone().count() > 0
        && fields.clone().all(|field| field.starts_with('1'));
    analysis.filter(&files, shows_names, process)
}

/// Whether the program has no `print`, and no pattern without an action, which prints too.
fn prints_nothing(program: &str) -> bool {
    let tokens =
        Lexicon { comments: &["#"], has_patterns: true, ..Lexicon::default() }.tokens(program);
    let (mut depth, mut awaits_action) = (0_usize, false);
    for token in tokens {
        match token {
            Name("print" | "printf" | "system") => return false,
            Mark('{') => (depth, awaits_action) = (depth + 1, false),
            Mark('}') => depth = depth.saturating_sub(1),
            Mark(';' | '\n') if awaits_action => return false,
            Mark(';' | '\n') => {}
            _ => awaits_action = depth == 0,
        }
    }
    !awaits_action && !program.is_empty() && word::is_known(program)
}

impl Analysis<'_> {
    /// `assignments` are `name=value`, as on the command line.
    pub(super) fn awk_program(&mut self, program: &str, assignments: &[&str], process: &Process) {
        if !program.contains(['>', '|'])
            && !["system", "getline", "ENVIRON"].iter().any(|it| program.contains(it))
        {
            return;
        }
        let tokens =
            Lexicon { comments: &["#"], has_patterns: true, ..Lexicon::default() }.tokens(program);
        let mut variables: Vec<(&str, String)> = assignments
            .iter()
            .filter_map(|it| it.split_once('='))
            .map(|(name, it)| (name, it.to_owned()))
            .collect();
        let cwd = &process.cwd;
        for statement in tokens.split(|token| matches!(token, Mark(';' | '\n' | '{' | '}'))) {
            // In a print statement, `>` outside parentheses redirects. Elsewhere it compares.
            let (mut prints, mut depth) = (false, 0_usize);
            let mut rest = statement;
            while let [first, later @ ..] = rest {
                let text = |tokens: &[CodeToken<'_>]| joined(tokens, &variables);
                match (first, later) {
                    (Name("print" | "printf"), _) => (prints, depth) = (true, 0),
                    (Mark('('), _) => depth += 1,
                    (Mark(')'), _) => depth = depth.saturating_sub(1),
                    (Name("system"), [Mark('('), command @ ..]) => {
                        drop(self.shell(&text(command), process, &[]))
                    }
                    (Name("ENVIRON"), [Mark('['), Text(name), ..])
                        if prints && is_secret_name(name) =>
                    {
                        self.operation(
                            OperationKind::PrintSecret,
                            "prints a variable that holds a secret",
                        );
                    }
                    (Name("getline"), [Mark('<'), file @ ..] | [Name(_), Mark('<'), file @ ..]) => {
                        self.read(cwd, &text(file));
                    }
                    (Mark('|'), [Name("getline"), ..]) => {
                        let before =
                            statement.get(..statement.len() - rest.len()).unwrap_or_default();
                        let command =
                            before.rsplit(|token| *token == Mark('(')).next().unwrap_or_default();
                        self.shell(&text(command), process, &[]);
                    }
                    (Mark('|'), [Mark('|'), ..]) => rest = later,
                    (Mark('|'), command) if prints && depth == 0 => {
                        self.shell(
                            &text(command),
                            &Process { stdin: Stream::unknown(), ..process.clone() },
                            &[],
                        );
                    }
                    (Mark('>'), target) if prints && depth == 0 => {
                        let appended = target.strip_prefix(&[Mark('>')]);
                        let file = text(appended.unwrap_or(target));
                        if !file.starts_with(word::UNKNOWN) {
                            self.write(
                                cwd,
                                &file,
                                appended.map_or(Content::Whole(None), |_| Content::Appended(None)),
                            );
                        }
                        break;
                    }
                    (Name(name), [Mark('='), value @ ..]) if value.first() != Some(&Mark('=')) => {
                        variables.push((name, text(value)));
                    }
                    _ => {}
                }
                rest = rest.get(1..).unwrap_or_default();
            }
        }
    }
}

/// The string that values side by side make, up to the end of the expression.
fn joined(tokens: &[CodeToken<'_>], variables: &[(&str, String)]) -> String {
    const MOST_PARTS: usize = 32;
    const LONGEST_VALUE: usize = 4096;
    let tokens = tokens.strip_prefix(&[Mark('(')]).unwrap_or(tokens);
    let tokens = tokens.strip_prefix(&[Name("sprintf"), Mark('(')]).unwrap_or(tokens);
    let parts = tokens.iter().take(MOST_PARTS).map_while(|token| match token {
        Text(text) => Some(text.replace("%s", &word::unknown())),
        Name(name) => {
            let known = variables.iter().rev().take(256).find(|(known, _)| known == name);
            Some(
                known
                    .filter(|it| it.1.len() < LONGEST_VALUE)
                    .map_or_else(word::unknown, |it| it.1.clone()),
            )
        }
        Pattern | Mark(_) | CodeToken::Command(_) => None,
    });
    parts.collect()
}
