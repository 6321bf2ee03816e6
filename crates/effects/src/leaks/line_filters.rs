//! Runs the common line filters on the text of an environment file, to see which of its secret
//! bytes come out. What a filter is not known to drop, it keeps.

use std::ops::RangeInclusive;
use std::path::Path;

use regex_lite::Regex;
use vetogate_text::listed;

use super::dotenv::is_environment_file;
use super::line::{Line, replaced};
use crate::catalogue::Args;
use crate::handlers::{line_pattern, shows_context};
use crate::languages::sed::line_steps;
use crate::posix_regex::translated;
use crate::word;

pub(super) struct Lines<'t> {
    pub lines: Vec<Line<'t>>,
    /// Otherwise the real lines may differ, as by a number before each, and no pattern drops one.
    pub is_exact: bool,
    /// The real lines may be joined or cut anywhere, so that no part of one is sure to be dropped.
    pub is_mangled: bool,
    /// They are all the lines of one file, in their order.
    pub is_whole: bool,
}

impl Lines<'_> {
    /// `None` if the command is no filter that is known, or may do more than filter.
    pub fn filter(&mut self, args: &Args<'_>, is_one_file: bool) -> Option<()> {
        args.words.iter().all(|it| word::is_known(it) || it.contains(".env")).then_some(())?;
        let is_whole = self.is_whole;
        self.is_whole = is_whole && args.name == "cat" && args.options.is_empty();
        if let Some(numbers) = line_numbers(args).filter(|_| is_whole) {
            let mut number = 0;
            self.lines.retain(|_| {
                number += 1;
                numbers.contains(&number)
            });
            return Some(());
        }
        match args.name {
            "grep" | "egrep" | "fgrep" | "rg" => self.grep(args, is_one_file)?,
            "cut" => self.cut(args)?,
            "sed" => self.sed(args)?,
            "awk" | "gawk" => self.awk(args)?,
            "wc" => self.lines.clear(),
            "cat" => self.is_exact &= args.options.is_empty(),
            "head" | "tail" if args.has("--bytes") => self.mangle(),
            "head" | "tail" => self.is_exact &= is_one_file,
            "sort" if !args.has("--output --compress-program") => {}
            "uniq" if args.operands().len() == 0 => self.is_exact &= args.options.is_empty(),
            "nl" => self.is_exact = false,
            "tr" | "column" | "paste" => self.mangle(),
            "xargs" if args.operands().len() == 0 => self.mangle(),
            _ => return None,
        }
        Some(())
    }

    fn mangle(&mut self) {
        (self.is_exact, self.is_mangled) = (false, true);
    }

    fn keep_matching(&mut self, pattern: &Regex, is_inverted: bool) {
        if self.is_exact {
            self.lines.retain(|line| pattern.is_match(&line.text) != is_inverted);
        }
    }

    fn grep(&mut self, args: &Args<'_>, is_one_file: bool) -> Option<()> {
        if args.has("--quiet --count --files-with-matches --files-without-match") {
            self.lines.clear();
            return Some(());
        }
        let pattern = Regex::new(&line_pattern(args)?).ok()?;
        let is_inverted = args.has("--invert-match");
        self.is_mangled |= args.has("--only-matching --replace");
        let shows_more = shows_context(args) || args.has("--replace");
        if shows_more
            && (is_inverted
                || args.has("--passthru")
                || self.lines.iter().any(|it| pattern.is_match(&it.text)))
        {
            self.is_exact = false;
            return Some(());
        }
        self.keep_matching(&pattern, is_inverted);
        // POSIX takes the longest of several alternatives, and `\K` is not translated.
        let is_plain = !pattern.as_str().contains('|') && !args.has("--perl-regexp");
        if args.has("--only-matching") && self.is_exact && is_plain && !is_inverted {
            for line in &mut self.lines {
                *line = line.parts(pattern.find_iter(&line.text).map(|it| it.range()), "\n");
            }
        }
        let only_chooses = |word: &String| {
            !word.starts_with('-')
                || word.chars().all(|it| "-EFPeivwxshm".contains(it) || it.is_ascii_digit())
        };
        self.is_exact &= is_one_file && args.words.iter().all(only_chooses);
        Some(())
    }

    fn cut(&mut self, args: &Args<'_>) -> Option<()> {
        let delimiter = args.value("--delimiter")?.parse().ok()?;
        let list = args.value("--fields").filter(|_| args.options.len() == 2 + args.count("-s"))?;
        let number =
            |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(number(first, 1)?..=number(last, usize::MAX)?)
        };
        let ranges = list.split(',').map(range).collect::<Option<Vec<_>>>()?;
        self.keep_fields(delimiter, true, |number| ranges.iter().any(|it| it.contains(&number)))
    }

    /// `keeps_whole`: a line without the delimiter is kept as it is.
    fn keep_fields(
        &mut self,
        delimiter: char,
        keeps_whole: bool,
        is_kept: impl Fn(usize) -> bool,
    ) -> Option<()> {
        // Whatever was put before a line, its first `=` is the one after the name.
        if self.is_mangled || (!self.is_exact && delimiter != '=') {
            self.mangle();
            return Some(());
        }
        for line in self.lines.iter_mut().filter(|it| !keeps_whole || it.text.contains(delimiter)) {
            let kept = line.fields(delimiter).zip(1..).filter(|(_, number)| is_kept(*number));
            *line = line.parts(kept.map(|(range, _)| range), &delimiter.to_string());
        }
        Some(())
    }

    fn sed(&mut self, args: &Args<'_>) -> Option<()> {
        let scripts = Vec::from_iter(args.values("--expression"));
        let script =
            if scripts.is_empty() { args.operands().next()?.into() } else { scripts.join("\n") };
        if args.has("--in-place --file --null-data") {
            return None;
        }
        let (is_quiet, is_basic) = (args.has("--quiet"), !args.has("--regexp-extended"));
        let steps = line_steps(&script).filter(|all| !is_quiet || all.len() == 1)?;
        for step in steps {
            let compile = |pattern: &str, flags: &str| {
                let case = if flags.contains(['i', 'I']) { "(?i)" } else { "" };
                let pattern = translated(pattern, is_basic).filter(|it| !it.is_empty())?;
                Regex::new(&format!("{case}{pattern}")).ok()
            };
            let address =
                step.address.map(|it| compile(it, "")).map_or(Some(None), |it| it.map(Some))?;
            let Some([pattern, replacement, flags]) = step.substitution else {
                (is_quiet || step.deletes).then_some(())?;
                self.keep_matching(&address?, step.deletes);
                continue;
            };
            flags.chars().all(|it| "giI".contains(it) || (it == 'p' && is_quiet)).then_some(())?;
            let pattern = compile(pattern, flags)?;
            let cuts_value =
                address.is_none() && pattern.as_str().trim_start_matches('(').starts_with('=');
            if self.is_mangled || !(self.is_exact || cuts_value) || replacement.contains("\\n") {
                self.mangle();
                continue;
            }
            if is_quiet {
                self.keep_matching(&pattern, false);
            }
            let is_for =
                |line: &&mut Line<'_>| address.as_ref().is_none_or(|it| it.is_match(&line.text));
            for line in self.lines.iter_mut().filter(is_for) {
                *line = replaced(line, &pattern, replacement, flags.contains('g'))?;
            }
        }
        Some(())
    }

    /// Only `PATTERN {print $N}`, where either part may be missing.
    fn awk(&mut self, args: &Args<'_>) -> Option<()> {
        (args.options.len() == args.count("-F")).then_some(())?;
        let (program, delimiter) = (args.operands().next()?.trim(), args.value("-F"));
        let (test, action) = program.split_once('{').unwrap_or((program, "print}"));
        let (test, action) = (test.trim(), action.strip_suffix('}')?.trim());
        let is_inverted = test.starts_with('!');
        let pattern =
            test.trim_start_matches('!').strip_prefix('/').and_then(|it| it.strip_suffix('/'));
        let name = test.strip_prefix("$1").and_then(|it| it.trim().strip_prefix("=="));
        let name = name.map(|it| it.trim().trim_matches('"')).filter(|_| delimiter == Some("="));
        let pattern = match (pattern, name) {
            (Some(pattern), _) if !pattern.contains('/') => translated(pattern, false)?,
            (_, Some(name)) if crate::shell_syntax::is_name(name) => format!("^{name}(=|$)"),
            _ => listed("NF NF>1", &test.replace(' ', ""))
                .then(String::new)
                .or(test.is_empty().then(String::new))?,
        };
        self.keep_matching(&Regex::new(&pattern).ok()?, is_inverted);
        match action.strip_prefix("print")?.trim() {
            "" | "$0" => Some(()),
            field => {
                let wanted: usize = field.strip_prefix('$')?.parse().ok()?;
                self.keep_fields(delimiter?.parse().ok()?, false, |number| number == wanted)
            }
        }
    }
}

/// The lines that `head -N`, `head -n N` or `sed -n 'A,Bp'` prints.
fn line_numbers(args: &Args<'_>) -> Option<RangeInclusive<usize>> {
    let is_file = |word: &str| {
        is_environment_file(Path::new(word))
            && !word.starts_with('-')
            && !word.contains([';', ' ', '\n'])
    };
    let words = args.words.iter().map(String::as_str).filter(|it| !is_file(it));
    match (args.name, &*Vec::from_iter(words)) {
        ("head", []) => Some(1..=10),
        ("head", ["-n", count]) => Some(1..=count.parse().ok()?),
        ("head", [count]) => {
            Some(1..=count.strip_prefix("-n").or(count.strip_prefix('-'))?.parse().ok()?)
        }
        ("sed", ["-n", script]) => {
            let numbers = script.strip_suffix('p').filter(|it| !it.contains('+'))?;
            let (first, last) = numbers.split_once(',').unwrap_or((numbers, numbers));
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            Some(first..=last.max(first))
        }
        _ => None,
    }
}
