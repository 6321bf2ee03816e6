//! A search as a filter in a pipe.

use regex_lite::Regex;

use super::Searcher;
use crate::stream::Stream;
use crate::variables::is_secret_name;
use crate::{Selection, word};

const SECRET_WORDS: [&str; 5] = ["token", "key", "secret", "passw", "credential"];

impl Searcher<'_, '_> {
    pub(super) fn filter(&mut self, patterns: &[&str]) -> Stream {
        if !self.shows_values(patterns) {
            return Stream::unknown();
        }
        match self.process.stdin.some_lines() {
            Stream::Environment if self.picks_secret(patterns) => {
                Stream::text(word::SECRET.to_string())
            }
            Stream::Environment => Stream::unknown(),
            Stream::Text(text) if text.lines().any(|it| self.analysis.selection(it).is_some()) => {
                if self.args.has("--only-matching --line-number") {
                    return Stream::unknown();
                }
                let narrowed = |line| match self.analysis.selection(line).cloned() {
                    Some(files) => {
                        let files = self.narrowed(files, patterns);
                        self.analysis.selection_word(files)
                    }
                    None => word::unknown(),
                };
                Stream::line(&text.lines().map(narrowed).collect::<Vec<_>>().join("\n"))
            }
            other => other,
        }
    }

    fn picks_secret(&self, patterns: &[&str]) -> bool {
        let (facts, text) = (self.analysis.facts, patterns.concat().to_lowercase());
        if !self.is_inverted() && SECRET_WORDS.iter().any(|it| text.contains(it)) {
            return true;
        }
        let shows_more = self.args.has("--after-context --before-context --context --passthru");
        let pattern = std::cell::LazyCell::new(|| Regex::new(self.pattern.as_deref()?).ok());
        facts.variable_names().iter().filter(|name| is_secret_name(name)).any(|name| {
            let line = format!("{name}={}", facts.variable(name).unwrap_or_default());
            shows_more || pattern.as_ref().is_none_or(|it| it.is_match(&line) != self.is_inverted())
        })
    }

    /// Follows the two filters that lists of files commonly go through: leaving out what holds a
    /// word, and keeping some extensions.
    fn narrowed(&self, mut files: Selection, patterns: &[&str]) -> Selection {
        let is_word = |text: &str| {
            !text.is_empty()
                && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
        };
        if self.args.has("--word-regexp --line-regexp --context --after-context --before-context") {
            return files;
        }
        if self.args.has("--invert-match") {
            let bar = if self.tool.dialect(self.args) == super::pattern::RegexDialect::Basic {
                "\\|"
            } else {
                "|"
            };
            for text in
                patterns.iter().flat_map(|it| it.split(bar)).map(|it| it.replace("\\.", "."))
            {
                match text.strip_suffix('/').map(|it| it.trim_start_matches('/')) {
                    Some(folder) if is_word(folder) => {
                        files.excluded_folders.push(folder.to_owned())
                    }
                    _ if is_word(&text) => files.excluded.push(format!("*{text}*")),
                    _ => {}
                }
            }
        } else if let [only] = patterns
            && let Some(endings) = only.strip_prefix("\\.").and_then(|it| it.strip_suffix('$'))
            && let inner = endings.strip_prefix('(').and_then(|it| it.strip_suffix(')'))
            && inner.map_or(is_word(endings), |it| it.split('|').all(is_word))
        {
            files.name_pattern = self.pattern.clone();
        }
        files
    }
}
