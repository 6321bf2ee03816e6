//! A look at an environment file through a pipeline of filters, judged by what comes out.

use std::path::PathBuf;

use regex_lite::Regex;

use super::dotenv::{is_environment_file, may_show_secret, settings};
use super::line::Line;
use super::line_filters::Lines;
use crate::analysis::Analysis;
use crate::carried::Carried;
use crate::stream::Stream;
use crate::{EffectKind, Origin, Run, Target, catalogue};

/// Stands for a file that cannot be read, as on another host. Only dropping every value hides it.
const ANY_FILE: &str = "\u{FDD0}=a1 Z/+=\"#";
const MOST_EFFECTS: usize = 32;

impl Analysis<'_> {
    /// Whether the effects from `start` on are few, and among them a read of an environment file.
    pub fn reads_environment(&self, start: usize) -> bool {
        let effects = self.effects.get(start..).unwrap_or_default();
        effects.len() <= MOST_EFFECTS
            && effects.iter().any(
                |it| matches!(&it.kind, EffectKind::Read(file) if is_environment_file(&file.path)),
            )
    }

    /// A host's search of one file. Lines of context come only with a match.
    pub fn search_file(&mut self, target: Target, pattern: &str, with_context: bool) {
        let finds_nothing = |text: String| {
            Regex::new(pattern).is_ok_and(|it| !text.lines().any(|line| it.is_match(line)))
        };
        let hides_secrets = is_environment_file(&target.path)
            && match with_context {
                true => self.environment_text(&target.path).is_some_and(finds_nothing),
                false => !may_show_secret(self.facts, &target.path, Some(pattern)),
            };
        let origin = Origin { hides_secrets, ..Origin::clone(&self.origin) };
        self.at(origin, |it| it.emit(EffectKind::Read(target)));
    }

    /// Judges a pipeline of simple commands, whose effects are those from `start` on. Gives its
    /// output, with holes for the values, if it is nothing but filters on environment files.
    pub fn look(&mut self, start: usize, commands: usize) -> Option<Stream> {
        let (mut runs, mut files) = (Vec::<(Run, usize)>::new(), Vec::<(PathBuf, usize)>::new());
        for effect in self.effects.iter().skip(start) {
            let command = *effect.origin.commands.last()?;
            // The `echo` that `xargs` starts is no command of the pipeline.
            let is_own = effect.origin.commands.len() == self.origin.commands.len() + 1;
            match &effect.kind {
                EffectKind::Run(run) if is_own && !run.by_path => runs.push((run.clone(), command)),
                EffectKind::Run(run) if run.words.first().is_some_and(|it| it == "echo") => {}
                EffectKind::Read(file) if is_own => files.push((file.path.clone(), command)),
                EffectKind::Write { .. } if is_own && runs.len() == commands => {}
                _ => return None,
            }
        }
        let source = runs.first().filter(|_| runs.len() == commands)?.1;
        files.iter().all(|(_, command)| *command == source).then_some(())?;
        let (mut output, mut is_secret) = (String::new(), false);
        for (path, _) in files.iter().filter(|(path, _)| is_environment_file(path)) {
            let text = self.environment_text(path);
            let mut lines = match &text {
                Some(text) => Lines {
                    lines: settings(text).map(|it| Line::of(&it)).collect(),
                    is_exact: true,
                    is_mangled: false,
                    is_whole: files.len() == 1,
                },
                None => Lines {
                    lines: vec![any_line()],
                    is_exact: false,
                    is_mangled: false,
                    is_whole: false,
                },
            };
            for (place, (run, _)) in runs.iter().enumerate() {
                let (name, words) = run.words.split_first()?;
                let pattern_bytes: usize = words.iter().map(String::len).sum();
                let text_bytes: usize = lines.lines.iter().map(|line| 8 + line.text.len()).sum();
                self.spend(pattern_bytes * text_bytes / 256).then_some(())?;
                let program = catalogue::built_in(name)?;
                lines.filter(&program.parse_args(name, words), place > 0 || files.len() == 1)?;
            }
            for line in &lines.lines {
                is_secret |= line.is_secret.contains(&true);
                output += &self.with_holes(line, source);
            }
        }
        if !is_secret {
            self.leaks.kept.insert(source);
        }
        // The read itself asks there, and its output would ask a second time.
        if self.mode.remote {
            return None;
        }
        let has_others = files.iter().any(|(path, _)| !is_environment_file(path));
        Some(Stream::text(if has_others { output + &crate::word::unknown() } else { output }))
    }

    fn with_holes(&self, line: &Line<'_>, source: usize) -> String {
        let start = format!("{}=", line.name);
        let named = line.text.trim_start_matches("export ").strip_prefix(&start);
        let value = match line.is_secret.contains(&true) {
            true => self
                .leaks
                .hole(Carried::Secret { name: line.name.to_owned(), source: Some(source) }),
            false if line.name.is_empty() && line.text.trim().is_empty() => String::new(),
            false if line.name.is_empty() && line.text.starts_with('#') => "#".to_owned(),
            false => self.open_value(line.name, named.unwrap_or(&line.text)),
        };
        if named.is_some() { format!("{start}{value}\n") } else { value + "\n" }
    }
}

fn any_line() -> Line<'static> {
    let from = ANY_FILE.find('=').unwrap_or_default();
    let is_secret = (0..ANY_FILE.len()).map(|at| at > from).collect();
    Line { name: "", text: ANY_FILE.to_owned(), is_secret }
}
