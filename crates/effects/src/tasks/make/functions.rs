//! The functions of GNU make that decide which commands run, and on which files.

use std::path::PathBuf;

use super::expand::{Expansion, split_outside_references};
use super::words::{each, stem, substituted};
use crate::analysis::{Analysis, Process};
use crate::paths::joined;
use crate::stream::Stream;
use crate::word;

impl Expansion<'_, '_> {
    /// The value of `$(name arguments)`, if it can be told.
    pub(super) fn function(&mut self, name: &str, arguments: &str) -> Option<String> {
        let (mut parts, mut rest) = (Vec::new(), arguments);
        while let Some((part, _, after)) = split_outside_references(rest, ",") {
            parts.push(part);
            rest = after;
        }
        parts.push(rest);
        match (name, parts.as_slice()) {
            ("shell", _) => {
                let command = self.text(arguments);
                let process = Process { stdin: Stream::empty(), ..self.makefile.process.clone() };
                let output = self.analysis.shell(&command, &process, &[]).words_text();
                Some(output.trim_end().replace('\n', " "))
            }
            ("if", [test, then, otherwise @ ..]) => {
                let test = Some(self.text(test)).filter(|test| word::is_known(test))?;
                let chosen = if test.trim().is_empty() { &otherwise.join(",") } else { *then };
                Some(self.text(chosen))
            }
            ("call", [function, given @ ..]) => {
                let numbered = (1..).zip(given).map(|(it, text)| (it.to_string(), self.text(text)));
                let locals = numbered.collect();
                Some(self.with_locals(locals, &format!("$({})", function.trim())))
            }
            ("foreach", [name, list, body @ ..]) => {
                let (list, body) = (self.text(list), body.join(","));
                Some(each(&list, |item| {
                    let locals = vec![(name.trim().to_owned(), item.to_owned())];
                    self.analysis
                        .spend(1 + body.len() / 64)
                        .then(|| self.with_locals(locals, &body))
                }))
            }
            _ => {
                let values: Vec<String> = parts.iter().map(|part| self.text(part)).collect();
                let words = |text: &String| text.split_whitespace().count();
                // Each word of the last argument may meet all of the others.
                let (last, others) = values.split_last()?;
                let work = words(last) * others.iter().map(String::len).sum::<usize>() / 64;
                let values: Vec<&str> = values.iter().map(String::as_str).collect();
                self.analysis.spend(work).then(|| self.on_words(name, &values))?
            }
        }
    }

    fn with_locals(&mut self, locals: Vec<(String, String)>, template: &str) -> String {
        let before = self.locals.len();
        self.locals.extend(locals);
        let text = self.text(template);
        self.locals.truncate(before);
        text
    }

    fn on_words(&mut self, name: &str, values: &[&str]) -> Option<String> {
        let cwd = &self.makefile.process.cwd;
        Some(match (name, values) {
            ("info" | "warning" | "error" | "eval", _) => String::new(),
            ("strip" | "sort", [words]) => each(words, |it| Some(it.into())),
            ("addprefix", [prefix, words]) => each(words, |it| Some(format!("{prefix}{it}"))),
            ("addsuffix", [suffix, words]) => each(words, |it| Some(format!("{it}{suffix}"))),
            _ if !values.iter().all(|value| word::is_known(value)) => return None,
            ("or", _) => (*values.iter().find(|it| !it.trim().is_empty()).unwrap_or(&"")).into(),
            ("subst", [from, to, text]) if to.len() <= 64 * from.len() => text.replace(from, to),
            ("patsubst", [from, to, words]) => substituted(from.trim(), to.trim(), words),
            ("findstring", [part, text]) => if text.contains(part) { part } else { "" }.into(),
            ("filter" | "filter-out", [patterns, words]) => each(words, |word| {
                let fits = patterns.split_whitespace().any(|it| stem(it, word).is_some());
                (fits == (name == "filter")).then(|| word.into())
            }),
            ("firstword", [words]) => words.split_whitespace().next().unwrap_or_default().into(),
            ("lastword", [words]) => words.split_whitespace().last().unwrap_or_default().into(),
            ("notdir", [words]) => each(words, |it| Some(word::base_name(it).into())),
            ("dir", [words]) => each(words, |it| {
                Some(format!("{}/", it.rsplit_once('/').map_or(".", |(folder, _)| folder)))
            }),
            ("abspath" | "realpath", [words]) => {
                each(words, |it| Some(joined(cwd, it).to_string_lossy().into()))
            }
            ("wildcard", [globs]) if !globs.contains("*/") => each(globs, |glob| {
                let paths = self.analysis.make_glob(cwd, glob);
                let paths = paths.iter().filter(|path| self.analysis.entry(path).is_some());
                let paths =
                    paths.filter_map(|path| path.strip_prefix(cwd).unwrap_or(path).to_str());
                Some(paths.collect::<Vec<_>>().join(" ")).filter(|found| !found.is_empty())
            }),
            _ => return None,
        })
    }
}

impl Analysis<'_> {
    /// The files that a word stands for, where its last name may be a glob.
    pub(super) fn make_glob(&mut self, cwd: &str, glob: &str) -> Vec<PathBuf> {
        let (path, pattern) = (joined(cwd, glob), word::base_name(glob));
        let Some(folder) = path.parent().filter(|_| pattern.contains('*')) else {
            return vec![path];
        };
        let names = self.names_in(folder).into_keys();
        self.spend(names.len() / 8);
        let fitting = names.filter(|it| !it.starts_with('.') && word::fits(pattern, it));
        fitting.map(|name| folder.join(name)).collect()
    }
}
