//! `find`. Tests that a [`Selection`] cannot describe are taken to hold.

use super::find_regex::Dialect;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::paths::LastLink;
use crate::stream::Stream;
use crate::word::{self, FRAGMENT, UNKNOWN};
use crate::{Content, Kinds, PathPattern, Selection};

/// Primaries with one value that changes nothing here.
const WITH_VALUE: &str = "-amin -anewer -atime -cmin -cnewer -ctime -fstype -gid -group -ilname \
    -inum -links -lname -mindepth -mmin -mtime -newer -perm -samefile -size -uid -used -user \
    -xtype -context -files0-from -Bmin -Bnewer -Btime -flags -mnewer -xattrname";

/// One term of the expression.
enum Term<'w> {
    Or,
    Not,
    Open,
    Close,
    /// A glob on names.
    Name(String),
    /// A glob on names that covers all in a folder of that name: `-path '*/name/*'`.
    Below(String),
    /// A glob on names that a longer pattern on paths implies: `-path 'a/*.rs'`.
    Ending(String),
    /// An expression on whole paths, in `regex-lite` syntax.
    Regex(String),
    Kind(Kinds),
    Empty,
    Prune,
    Print {
        is_plain: bool,
    },
    Delete,
    Write(&'w str),
    Run {
        command: &'w [String],
        in_folder: bool,
    },
    Other,
}

pub fn find(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let (options, words) =
        args.words.split_at_checked(option_count(args.words)).unwrap_or_default();
    let has = |letter| options.iter().any(|it| it.starts_with('-') && it.contains(letter));
    let root_count = words.iter().take_while(|it| !it.starts_with(['-', '(', '!'])).count();
    let (roots, expression) = words.split_at_checked(root_count).unwrap_or_default();
    let after_depth = expression.iter().skip_while(|word| *word != "-maxdepth").nth(1);
    let start = Selection {
        max_depth: after_depth.and_then(|depth| depth.parse().ok()),
        kinds: Kinds::Both,
        ..Selection::default()
    };
    let follows_links = has('L') || expression.iter().any(|word| word == "-follow");
    let dialect = if has('E') { Dialect::Extended } else { Dialect::Default };
    let terms = terms(expression, follows_links, dialect);
    let reads_roots = expression.iter().any(|word| word == "-files0-from");
    let here = [if reads_roots { word::unknown() } else { ".".to_owned() }];
    let mut output = Stream::Inherited;
    for root in if roots.is_empty() { &here } else { roots } {
        let mut finder = Finder { analysis, process, root, output: Stream::Inherited };
        finder.expression(&terms, start.clone());
        output = output.followed_by(finder.output);
    }
    output.or_unknown()
}

/// How many words come before the folders to search. BSD's `-f` is followed by one of those.
fn option_count(words: &[String]) -> usize {
    let is_option = |word: &str| match word.strip_prefix('-') {
        Some("-" | "D" | "f") => true,
        Some(level) if level.starts_with('O') => true,
        Some(letters) => !letters.is_empty() && letters.chars().all(|it| "HLPEXdsx".contains(it)),
        None => false,
    };
    let mut previous = "";
    words
        .iter()
        .take_while(|it| std::mem::replace(&mut previous, it) == "-D" || is_option(it))
        .count()
}

fn terms(mut words: &[String], follows_links: bool, mut dialect: Dialect) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    while let Some(primary) = words.split_off_first() {
        let mut value = || words.split_off_first().map_or("", String::as_str);
        terms.push(match primary.as_str() {
            "-o" | "-or" | "," => Term::Or,
            "-a" | "-and" => continue,
            "!" | "-not" => Term::Not,
            "(" => Term::Open,
            ")" => Term::Close,
            "-name" => name(value().to_owned()),
            "-iname" => name(value().chars().map(either_case).collect()),
            "-path" | "-ipath" | "-wholename" => below(value()),
            "-regex" => dialect.translated(value(), false).map_or(Term::Other, Term::Regex),
            "-iregex" => dialect.translated(value(), true).map_or(Term::Other, Term::Regex),
            "-regextype" => {
                dialect = Dialect::named(value());
                Term::Other
            }
            "-type" => Term::Kind(match value() {
                "f" if !follows_links => Kinds::PlainFiles,
                "f" | "l" => Kinds::Files,
                "d" => Kinds::Folders,
                _ => Kinds::Both,
            }),
            "-empty" => Term::Empty,
            "-prune" => Term::Prune,
            "-print" | "-print0" => Term::Print { is_plain: true },
            "-ls" => Term::Print { is_plain: false },
            "-printf" => Term::Print { is_plain: matches!(value(), "%p\\n" | "%p\\0") },
            "-delete" => Term::Delete,
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => Term::Write(value()),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |pair: &[String]| pair.ends_with(&[";".into()]) || pair == ["{}", "+"];
                let end = words.windows(2).position(ends).map_or(words.len(), |place| place + 1);
                let command = words.split_off(..end).unwrap_or_default();
                words.split_off_first();
                Term::Run { command, in_folder: primary.ends_with("dir") }
            }
            other => {
                if other == "-maxdepth"
                    || other.starts_with("-newer")
                    || WITH_VALUE.split(' ').any(|it| it == other)
                {
                    value();
                }
                Term::Other
            }
        });
    }
    terms
}

fn name(glob: String) -> Term<'static> {
    if word::is_known(&glob) { Term::Name(glob) } else { Term::Other }
}

fn either_case(character: char) -> String {
    match character.is_ascii_alphabetic() {
        true => format!("[{}{}]", character.to_ascii_lowercase(), character.to_ascii_uppercase()),
        false => character.to_string(),
    }
}

fn below(path: &str) -> Term<'static> {
    let name = path.strip_prefix("*/").or_else(|| path.strip_prefix("./")).unwrap_or(path);
    let name = name.strip_suffix("/*").unwrap_or(name);
    match path.rsplit_once("*.").filter(|(_, end)| end.chars().all(char::is_alphanumeric)) {
        _ if !name.contains('/') => Term::Below(name.to_owned()),
        Some((_, extension)) => Term::Ending(format!("*.{extension}")),
        None => Term::Other,
    }
}

struct Finder<'f, 'a> {
    analysis: &'f mut Analysis<'a>,
    process: &'f Process,
    root: &'f str,
    output: Stream,
}

impl Finder<'_, '_> {
    fn expression(&mut self, terms: &[Term<'_>], mut start: Selection) {
        let prints_by_default = !terms.iter().any(Term::is_action);
        let mut depth = 0_usize;
        let splits = |term: &Term<'_>| {
            depth = (depth + usize::from(matches!(term, Term::Open)))
                .saturating_sub(usize::from(matches!(term, Term::Close)));
            depth == 0 && matches!(term, Term::Or)
        };
        for alternative in terms.split(splits) {
            let files = self.alternative(alternative, start.clone());
            if alternative.iter().any(|term| matches!(term, Term::Prune))
                && !alternative.iter().any(Term::is_action)
            {
                start.excluded.extend(globs(alternative, true).into_iter().flatten());
            } else if prints_by_default {
                self.act(&Term::Print { is_plain: true }, &files);
            }
        }
    }

    /// Narrows the selection term by term, and acts on it where an action stands.
    fn alternative(&mut self, mut terms: &[Term<'_>], mut files: Selection) -> Selection {
        let mut only_empty = false;
        while !terms.is_empty() {
            let negated = matches!(terms.first(), Some(Term::Not));
            let rest = terms.get(usize::from(negated)..).unwrap_or_default();
            let (test, rest) = rest.split_at_checked(group_length(rest)).unwrap_or_default();
            match (test, negated) {
                ([Term::Kind(kinds)], false) => files.kinds = *kinds,
                ([Term::Ending(glob)], false) => files.names = vec![glob.clone()],
                ([Term::Empty], false) => only_empty = true,
                ([Term::Below(folder)], true) => files.excluded.push(folder.clone()),
                // Leaving out a name would also leave out all in a folder of that name.
                (_, true) => {
                    let names = globs(test, false).into_iter().flatten();
                    files.excluded.extend(names.filter(|name| name.starts_with("*.")));
                }
                (_, false) => {
                    files.names = globs(test, false).unwrap_or(files.names);
                    files.path_pattern = self.path_pattern(test).or(files.path_pattern);
                }
            }
            // Removing what is empty loses nothing.
            if !(only_empty && matches!(test, [Term::Delete])) {
                test.iter().for_each(|term| self.act(term, &files));
            }
            terms = rest;
        }
        files
    }

    /// The pattern of terms that only list expressions, as `( -regex a -o -regex b )` does.
    fn path_pattern(&self, terms: &[Term<'_>]) -> Option<Box<PathPattern>> {
        let mut expressions = Vec::new();
        for term in terms {
            match term {
                Term::Regex(expression) => expressions.push(expression.as_str()),
                Term::Open | Term::Close | Term::Or => {}
                _ => return None,
            }
        }
        (!expressions.is_empty() && word::is_known(self.root)).then(|| {
            let root = self.analysis.path(&self.process.cwd, self.root);
            let expression = expressions.join("|");
            PathPattern { expression, root, spelled_root: self.root.into() }.into()
        })
    }

    fn act(&mut self, term: &Term<'_>, files: &Selection) {
        if !term.is_action() {
            return;
        }
        let (found, cwd) = (self.found(files), &self.process.cwd);
        let printed = match term {
            Term::Print { is_plain: true } => Stream::line(&found),
            Term::Run { command, in_folder } => {
                let words = self.analysis.filled(command, "{}", &found);
                let mut process = self.process.clone();
                if *in_folder && self.analysis.selection(&found).is_some() {
                    process.cwd =
                        format!("{}/{UNKNOWN}", self.analysis.path(cwd, self.root).display());
                }
                self.analysis.run(&words, &process)
            }
            Term::Delete => return self.analysis.delete(cwd, &found),
            Term::Write(file) => return self.analysis.write(cwd, file, Content::Whole(None)),
            _ => Stream::unknown(),
        };
        self.output = std::mem::take(&mut self.output).followed_by(printed);
    }

    /// A word for the files that are found.
    fn found(&mut self, files: &Selection) -> String {
        let root = self.analysis.path(&self.process.cwd, self.root);
        let is_folder =
            self.analysis.folder_or_not(&self.process.cwd, self.root, LastLink::Followed);
        self.analysis.may_fail |= is_folder != [true];
        match self.analysis.entry(&root) {
            _ if files.max_depth == Some(0) => self.root.to_owned(),
            _ if is_folder.contains(&true) => {
                self.analysis.selection_word(Selection { root, ..files.clone() })
            }
            Some(_) => self.root.to_owned(),
            None => format!("{}/{UNKNOWN}{FRAGMENT}", self.root),
        }
    }
}

impl Term<'_> {
    fn is_action(&self) -> bool {
        matches!(self, Self::Print { .. } | Self::Delete | Self::Write(_) | Self::Run { .. })
    }
}

/// How many terms make up the first test: one, or a group in parentheses.
fn group_length(terms: &[Term<'_>]) -> usize {
    let mut depth = 0_usize;
    let closes = |term: &Term<'_>| {
        depth += usize::from(matches!(term, Term::Open));
        depth = depth.saturating_sub(usize::from(matches!(term, Term::Close)));
        depth == 0
    };
    terms.iter().position(closes).map_or(terms.len(), |last| last + 1)
}

/// The globs of terms that only list names, as `( -name a -o -name b )` does.
fn globs(terms: &[Term<'_>], for_pruning: bool) -> Option<Vec<String>> {
    let mut globs = Vec::new();
    for term in terms {
        match term {
            Term::Name(glob) => globs.push(glob.clone()),
            Term::Below(glob) if for_pruning => globs.push(glob.clone()),
            Term::Kind(Kinds::Folders) | Term::Prune if for_pruning => {}
            Term::Open | Term::Close | Term::Or => {}
            _ => return None,
        }
    }
    Some(globs).filter(|globs| !globs.is_empty())
}
