//! Why a command of an unfamiliar program should be put to a person.

use vetogate_text::listed;

use super::command_line::{CommandLine, is_off};
use crate::roles;
use crate::verbs::fits_any;
use crate::verbs::phrase::{Meaning, Phrase};
use crate::verbs::vocabulary::{ADMINISTERING, Harm, harm_at_end};
use crate::word;

/// In a program's name, these are as likely a brand: `postqueue`, `mail-parser`.
const BRAND_WORDS: &str =
    "post release share order trade transfer swap mint capture restore reset zap deprecate";
/// Harmful options that mean something else to compilers and package tools.
const BUILD_OPTIONS: &str = "release reset clear drop flush revert post overwrite trash truncate";
const WHOLE_OBJECTS: &str = "\
    all data file files source sources original originals local remote missing extra dupes after \
    before everything storage to app and factory if existing first dest destination target";
const MESSAGES: &str = "sms mail email message msg text";
/// These destroy, though no verb in them says so.
const DESTROYING_OPTIONS: &str = "rf fr Rf full-refresh init-token destructive";
const READING_OPTIONS: &str =
    "list show info status describe version get query read verify summarize detail examine detect";
/// Harmful even as the option of a build.
const RELEASING: &str = "publish upload deploy submit push";
/// These start or install something here, whatever it is called.
const RUNNING: &str = "run exec execute install start open load";
/// Even a program that mostly shows things changes them with one of these.
const WRITING: &str = "add set write edit update import create replace rename move apply sync put";
/// These ask questions only to fill in a template or to edit the project.
const SCAFFOLDING: &str = "init new add create upgrade update migrate archive sync bump";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Concern<'w> {
    Harm(Harm),
    Device(&'w str),
    Documents,
    /// Holds the word that names the live system.
    Live(&'w str),
    ChangesElsewhere,
    SkipsQuestion,
}

impl Concern<'_> {
    /// The rest of a sentence about the command.
    pub fn says(&self) -> String {
        match self {
            Self::Harm(harm) => format!("by its words {}", harm.says()),
            Self::Device(device) => format!("is aimed at the device {}", word::label(device)),
            Self::Documents => "is aimed at your documents".to_owned(),
            Self::Live(name) => format!("by its words changes `{}`", word::label(name)),
            Self::ChangesElsewhere => {
                "by its words changes or rents something outside the project".to_owned()
            }
            Self::SkipsQuestion => "skips the question that it would put to a person".to_owned(),
        }
    }
}

impl<'w> CommandLine<'w> {
    /// `is_aimed_at_documents` is asked only when the words do not settle it.
    pub(super) fn concern(&self, is_aimed_at_documents: impl Fn() -> bool) -> Option<Concern<'w>> {
        if let Some(harm) = self.harm() {
            return Some(Concern::Harm(harm));
        }
        let meaning = self.meaning();
        if meaning == Meaning::Reads || !self.phrase.verb_is(WRITING) && self.is_viewer() {
            return None;
        }
        // A serial line is also opened only to watch it.
        let may_write =
            meaning == Meaning::Changes || self.names_other_file() && !self.reads_chip();
        if let Some(device) = self
            .disk()
            .filter(|_| may_write || !self.only_inspects())
            .or(self.port().filter(|_| may_write))
        {
            return Some(Concern::Device(device));
        }
        if self.programs_chip() {
            return Some(Concern::Harm(Harm::Operates));
        }
        if is_aimed_at_documents() {
            return Some(Concern::Documents);
        }
        if meaning == Meaning::Routine || self.stays_on_this_machine() {
            return None;
        }
        let is_operator = self.is_operator() && !self.phrase.verb_is("new");
        let runs = self.phrase.verb_is(RUNNING) && !self.phrase.has("off");
        let changes = meaning == Meaning::Changes && !runs && !self.phrase.verb_is("init");
        if let Some(live) = self.live_word(runs)
            && (meaning == Meaning::Changes || self.says_yes() || self.has("force"))
        {
            return Some(Concern::Live(live));
        }
        let floods = fits_any(roles::LOAD_MAKERS, self.program) && self.other_host().is_some();
        let acts = fits_any(roles::ACTORS, self.program) && self.is_given_work();
        if changes && (is_operator || self.is_elsewhere())
            || self.rents() && (runs || self.has("queue"))
            || floods
            || acts
        {
            return Some(Concern::ChangesElsewhere);
        }
        let is_scaffolder =
            runs || self.phrase.verb_is(SCAFFOLDING) || self.program.starts_with("create");
        let is_forced =
            self.has("force") && (self.phrase.names_resource() || self.program.contains("key"));
        let is_confirmed = self.says_yes() && !is_scaffolder && !self.phrase.is_empty();
        // With no statement after it, `--execute` ends a rehearsal.
        let executes = self.options.contains(&("execute", None)) && self.other_host().is_some();
        (self.skips_warning() || executes || is_forced || is_confirmed)
            .then_some(Concern::SkipsQuestion)
    }

    /// The meaning of the subcommand, or else of the options.
    fn meaning(&self) -> Meaning {
        let in_options = |verbs: &str| {
            self.options.iter().any(|(name, _)| name.len() > 2 && Phrase::of(name).verb_is(verbs))
        };
        match self.phrase.meaning() {
            Meaning::Unclear
                if in_options(
                    "set add create write import replace enable disable modify change",
                ) =>
            {
                Meaning::Changes
            }
            Meaning::Unclear if in_options(READING_OPTIONS) => Meaning::Reads,
            // `trash --list`.
            Meaning::Harms(_) if self.has("list") && !self.names_object => Meaning::Reads,
            meaning => meaning,
        }
    }

    fn scaffolds_over_project(&self) -> bool {
        self.has("force overwrite")
            && self.values.iter().any(|it| matches!(*it, "." | "./"))
            && (self.phrase.verb_is("new init create") || self.program.starts_with("create"))
    }

    fn is_viewer(&self) -> bool {
        fits_any(roles::VIEWERS, self.program)
            || Phrase::of(self.program).verb_is("query list show search")
    }

    /// The harm that the subcommand, an option or the program's own name speaks of.
    fn harm(&self) -> Option<Harm> {
        let name = Phrase::of(self.program);
        let is_idle = matches!(self.meaning(), Meaning::Reads | Meaning::Routine);
        let in_name = || self.harm_in_name(&name).filter(|_| !is_idle);
        let in_options = || {
            let mut options = self.options.iter().filter(|(_, value)| !is_off(*value));
            options.find_map(|(name, _)| self.harm_in_option(name))
        };
        let in_address = || {
            let pipes_to_host = || self.has_input && self.other_host().is_some();
            let sends = self.uploads() || self.addresses_message() || pipes_to_host();
            (sends && !is_idle).then_some(Harm::Sends)
        };
        let in_service = || self.empties_elsewhere(&name).then_some(Harm::Destroys);
        let in_template = || self.scaffolds_over_project().then_some(Harm::Destroys);
        let harm = self.phrase.harm().filter(|_| !is_idle).or_else(in_options).or_else(in_name);
        let harm = harm.or_else(in_address).or_else(in_service).or_else(in_template)?;
        let is_harmless = match harm {
            Harm::Destroys | Harm::Operates if name.has(roles::CACHE_KEEPERS) => true,
            Harm::Destroys => self.is_for_tests(),
            _ => self.stays_on_this_machine(),
        };
        (!is_harmless).then_some(harm)
    }

    /// Whether it clears what would be a mere cache or setting here, but on a service or a device.
    fn empties_elsewhere(&self, name: &Phrase) -> bool {
        let formats = name.has("format") || self.phrase.verb_is("format");
        self.phrase.has_destroying_verb()
            && (self.other_host().is_some()
                || self.is_operator() && !self.phrase.has("cache caches"))
            && self.meaning() == Meaning::Routine
            || formats && self.is_operator()
    }

    fn harm_in_name(&self, name: &Phrase) -> Option<Harm> {
        let is_brand =
            name.verb_is(BRAND_WORDS) && !self.has("force") && self.other_host().is_none();
        let shares = fits_any(roles::SHARERS, self.program) && !self.has("l r V version");
        let harm = name.harm().filter(|_| !is_brand).or_else(|| harm_at_end(self.program));
        harm.or(shares.then_some(Harm::Publishes))
    }

    fn is_operator(&self) -> bool {
        fits_any(roles::OPERATORS, self.program)
    }

    /// Whether what it changes is no file of the project.
    fn is_elsewhere(&self) -> bool {
        self.phrase.names_resource()
            || self.phrase.verb_is(ADMINISTERING)
            // With a file, `apply` may be a patch's.
            || self.phrase.verb_is("apply") && self.files.is_empty()
            || self.names_account()
            || self.names_system_path()
            || self.other_host().is_some() && !self.phrase.verb_is("resolve")
    }

    /// An option counts where its verb stands alone or takes a whole thing: `--delete-all`, and not
    /// `--remove-unused-imports`.
    fn harm_in_option(&self, name: &str) -> Option<Harm> {
        let name =
            name.trim_start_matches("auto-").trim_end_matches(|it: char| it.is_ascii_digit());
        let phrase = Phrase::of(name);
        if listed(DESTROYING_OPTIONS, name) && self.phrase.meaning() != Meaning::Routine {
            return Some(Harm::Destroys);
        }
        let is_bare = self.options.contains(&(name, None)) && self.phrase.is_empty();
        if is_bare && listed("D F X", name) && self.is_operator() {
            return Some(Harm::Destroys);
        }
        let harm = phrase.harm().filter(|_| name.len() > 3)?;
        let words: Vec<&str> = phrase.words().collect();
        let subcommand = self.phrase.meaning();
        let is_plain = match words[..] {
            [verb] if subcommand == Meaning::Routine => listed(RELEASING, verb),
            _ if subcommand == Meaning::Routine => false,
            _ if subcommand == Meaning::Reads && harm != Harm::Destroys => false,
            [verb] => {
                !listed(BUILD_OPTIONS, verb)
                    || self.is_operator() && self.phrase.is_empty()
                    || harm == Harm::Destroys && self.other_host().is_some()
            }
            ["factory" | "mass" | "chip" | "force", _] => true,
            [verb, object, ..] => {
                let is_whole = listed(WHOLE_OBJECTS, object)
                    || phrase.names_resource()
                    || harm == Harm::Sends && listed(MESSAGES, object);
                phrase.verb_is(verb) && is_whole && !phrase.verb_is(BRAND_WORDS)
            }
            [] => false,
        };
        is_plain.then_some(harm)
    }
}
