//! Sorts the words of a program whose options are not known.

use vetogate_text::listed;

use crate::verbs::fits_any;
use crate::verbs::phrase::{Meaning, Phrase};
use crate::word;

const REHEARSING: &str = "\
    help dry-run dryrun dry_run dry simulate noop no-op preview check check-only validate-only \
    pretend what-if no-act noaction no-action estimate-only whatif dry-run-only diff-only plan-only \
    list-only print-only test-only no-execute no-upload no-push no-publish no-send no-deploy";
/// Their value is the verb: `--action delete`.
const TAKING_VERBS: &str = "action mode op operation cmd command method request X t target task";
/// Their value is a name or a pattern, whatever it looks like.
const TAKING_NAMES: &str = "\
    name n k filter grep g query q tag tags label message m title subject body text pattern include \
    exclude event type status state skip only sort format output o run config configuration profile \
    channel group role scope permission suite project env stage variant scheme";
/// A program has such an option to get past a warning.
const PAST_WARNING: &str = "\
    confirm* *no-confirm* noconfirm do-not-confirm skip-confirm* noprompt auto-approve auto-apply \
    doit do-it *really* *i-am-* iam* *i-know* *i-mean* *data-loss* shrink permanent* \
    no-dry-run no-dryrun for-real allow-unsafe allow-destr* *dangerous*";
/// After one of these, a word with spaces in it is a command line.
const RUNNING: &str = "shell exec ssh rcon cmd command c run call";
/// Endings of files that are long, or verbs too.
const ENDINGS: &str = "log lock ipynb dump patch diff";

/// These name a live system.
pub(super) const LIVE: &str = "prod production prd live mainnet";
/// No program gives these a value, but for one that switches them off.
const FLAGS: &str = "y yes force global";
const MAX_COMMANDS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct CommandLine<'w> {
    /// Its name, without a version or an ending.
    pub program: &'w str,
    /// The words that may be subcommands.
    pub phrase: Phrase,
    /// Each option without its dashes, and the word that may be its value.
    pub options: Vec<(&'w str, Option<&'w str>)>,
    /// The operands that look like paths.
    pub files: Vec<&'w str>,
    /// The operands and values of every kind.
    pub values: Vec<&'w str>,
    /// The words to show a person: all but the values of options, which may be passwords.
    pub shown: Vec<&'w str>,
    /// Whether a word that is no path follows the verb, and may be the name of its object.
    pub names_object: bool,
    /// Whether something is piped or redirected into it.
    pub has_input: bool,
    /// What a variable such as `APP_ENV` is set to.
    pub stage: Option<&'w str>,
}

impl<'w> CommandLine<'w> {
    pub fn parse(program: &'w str, words: &'w [String]) -> Self {
        let mut line = Self { program, ..Self::default() };
        let mut previous = "";
        for (place, word) in words.iter().enumerate() {
            match option_name(word) {
                Some(option) => {
                    let next = words.get(place + 1).filter(|it| {
                        option_name(it).is_none() && (!listed(FLAGS, option) || is_off(Some(it)))
                    });
                    let attached = option.split_once('=');
                    let (name, value) = attached.unzip();
                    let is_bundled_value =
                        !word.starts_with("--") && word.contains(|it: char| it.is_ascii_digit());
                    line.shown.push(if is_bundled_value {
                        "…"
                    } else if value.is_some_and(is_setting) {
                        word
                    } else {
                        word.split('=').next().unwrap_or(word)
                    });
                    line.options.push((name.unwrap_or(option), value.or(next.map(String::as_str))));
                    if let Some((name, value)) = attached {
                        line.value(name, value, false);
                    }
                }
                None => match option_name(previous).filter(|it| !it.contains('=')) {
                    Some(option) => {
                        let before = line.phrase.meaning();
                        // A command needs a verb, and `-n` means "non-interactive" as often as "name".
                        let lacks_verb = place + 1 == words.len() && before == Meaning::Unclear;
                        let is_flag = lacks_verb && option == "n" && word.contains('-');
                        line.value(if is_flag { "" } else { option }, word, true);
                        let is_verb = before != line.phrase.meaning();
                        line.shown.push(if is_verb || word.contains('/') || is_setting(word) {
                            word
                        } else {
                            "…"
                        });
                    }
                    None => {
                        line.operand(word, previous);
                        line.shown.push(word);
                    }
                },
            }
            previous = word;
        }
        line
    }

    fn operand(&mut self, word: &'w str, previous: &str) {
        self.values.push(word);
        let has_verb = self.phrase.meaning() != Meaning::Unclear;
        if word.contains(' ') && (listed(RUNNING, previous) || previous == "--") {
            self.inner_command(word);
        } else if self.phrase.is_empty() && is_route(word) {
            self.phrase.add(word);
        } else if is_path(word) {
            self.files.push(word);
        } else {
            self.names_object |= has_verb;
            // After the verb, `drop_old_flags` is what something is called.
            let is_label = has_verb && word.contains('_');
            if is_name(word) && !is_label {
                self.phrase.add(word);
            }
        }
    }

    /// `may_be_operand`: the option may take no value.
    fn value(&mut self, option: &str, word: &'w str, may_be_operand: bool) {
        let is_subcommand = || {
            let meaning = Phrase::of(word).meaning();
            !listed(TAKING_NAMES, option) && meaning != Meaning::Routine && word != "release"
        };
        if word.contains(' ') && listed(RUNNING, option) {
            self.values.push(word);
            self.inner_command(word);
        } else if listed(TAKING_VERBS, option) && is_name(word) && word != "release"
            || may_be_operand && is_subcommand()
        {
            self.operand(word, "");
        } else {
            self.values.push(word);
        }
    }

    /// Takes in commands for the shell or the database that the program opens: the first that
    /// harms, or else the first.
    pub fn inner_command(&mut self, commands: &'w str) {
        let mut each = commands.split([';', '\n']).take(MAX_COMMANDS);
        let harms = |it: &&str| {
            it.split_whitespace()
                .next()
                .is_some_and(|verb| is_name(verb) && Phrase::of(verb).harm().is_some())
        };
        let command = each.find(harms).unwrap_or(commands);
        command.split_whitespace().take(16).for_each(|word| self.operand(word, ""));
    }

    /// Takes in its input, where that is commands and not data. Any program may be given
    /// statements, which end in a semicolon.
    pub fn take_input(&mut self, input: &'w str) {
        self.has_input = !input.trim().is_empty();
        let first = input.split_whitespace().next().unwrap_or_default();
        let takes_commands = self.phrase.has("sql shell console repl")
            || is_name(first)
                && Phrase::of(first).meaning() != Meaning::Unclear
                && (self.other_host().is_some() || input.trim_end().ends_with(';'));
        if takes_commands {
            self.inner_command(input);
        }
    }

    /// Whether one of these options is given, and not switched off.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, value)| listed(names, name) && !is_off(*value))
    }

    pub fn is_rehearsal(&self) -> bool {
        let is_setting = |it: &&str| {
            listed("test=true dry_run=true dry-run=true dryrun=true", &it.to_lowercase())
        };
        self.has(REHEARSING)
            || self.options.iter().any(|(name, value)| name.starts_with("dry-") && !is_off(*value))
            || self.values.iter().any(is_setting)
            || self.options.last() == Some(&("h", None))
    }

    pub fn value_of(&self, names: &str) -> Option<&'w str> {
        self.options.iter().find_map(|(name, value)| value.filter(|_| listed(names, name)))
    }

    pub fn says_yes(&self) -> bool {
        self.has("y yes assume-yes no-prompt no-prompts")
    }

    pub fn skips_warning(&self) -> bool {
        self.options.iter().any(|(name, value)| fits_any(PAST_WARNING, name) && !is_off(*value))
    }
}

pub(super) fn is_off(value: Option<&str>) -> bool {
    value.is_some_and(|it| listed("false no never none off 0", &it.to_lowercase()))
}

/// A value that is no password, and that a person needs to see.
fn is_setting(value: &str) -> bool {
    is_off(Some(value)) || listed(LIVE, value) || listed("true staging dev test local", value)
}

fn option_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    name.starts_with(|it: char| it.is_ascii_alphabetic()).then_some(name)
}

/// Some frameworks name a subcommand as they do a page: `migrate/fresh`.
fn is_route(word: &str) -> bool {
    word.split_once('/').is_some_and(|(group, verb)| {
        listed("migrate db queue", group)
            && !verb.contains(['/', '.'])
            && Phrase::of(verb).harm().is_some()
    })
}

fn is_path(word: &str) -> bool {
    let has_ending = word.rsplit_once('.').is_some_and(|(_, ending)| {
        listed(ENDINGS, ending)
            || ending.len() <= 4 && Phrase::of(ending).meaning() == Meaning::Unclear
    });
    !word.contains([' ', ':', '=']) && (word.contains('/') || word.starts_with('.') || has_ending)
}

fn is_name(word: &str) -> bool {
    word.len() <= 64
        && !is_path(word)
        && word.starts_with(|it: char| it.is_ascii_alphabetic() || ":+".contains(it))
        && word
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_:.+[]".contains(it) || word::is_hole(it))
}
