//! Follows a script's constants to the library calls that have effects, without running anything.
//!
//! `syntax` puts each language into one form, the modules beside it evaluate that, and `library`
//! says what each call does.

mod calls;
mod control;
mod expressions;
mod library;
mod methods;
mod modules;
mod syntax;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use super::Code;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Language;
use syntax::Function;
use value::Value;

/// The longest script that is parsed.
const MAX_SCRIPT_BYTES: usize = 128 * 1024;
/// How many expressions may be evaluated in one script.
const MAX_EVALUATIONS: usize = 200_000;
/// How deep expressions may nest, those of the functions that they call included.
const MAX_DEPTH: usize = 250;

type Scope = Rc<BTreeMap<String, Value>>;

/// Reads one process of an interpreter.
struct Script<'s, 'a> {
    analysis: &'s mut Analysis<'a>,
    language: Language,
    process: Process,
    /// The script's own path, or `-c`.
    file: String,
    arguments: &'s [String],
    /// One for the file and one for each call under way. A name is looked for in all of them,
    /// which stands in for closures.
    scopes: Vec<Scope>,
    /// The fields of all instances, by name alone.
    fields: BTreeMap<String, Value>,
    flow: Flow,
    /// What the function being read has returned on the paths so far.
    returned: Option<Value>,
    calling: Vec<Rc<Function>>,
    /// Each function that a library was handed, and how often.
    handed_over: Vec<(Rc<Function>, usize)>,
    /// Writing one of these files is an edit.
    files_read: BTreeSet<PathBuf>,
    /// The arguments that `argparse` has been told of.
    declared: Vec<value::Arguments>,
    modules: Vec<modules::Module>,
    /// What the script has added to `sys.path`.
    import_folders: Vec<String>,
    /// The module whose code is being read, unless that is the script's own.
    imported_file: Option<String>,
    /// This is the file that a survey reads, so each effect gets the place of its call.
    is_surveyed: bool,
    depth: usize,
    evaluations_left: usize,
}

/// Why the statements that follow do not run. Of two paths, the one that is less cut short counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    Running,
    Skipped,
    Returned,
    Ended,
}

impl Analysis<'_> {
    /// `name` is the script's file, or `-c` or `-` for code that has none.
    pub(crate) fn script(&mut self, text: &str, name: &str, code: &Code<'_>) {
        let mut script = Script {
            is_surveyed: self.survey.is_some() && self.commands_started == 0,
            analysis: self,
            language: code.language,
            process: code.process.clone(),
            file: name.to_owned(),
            arguments: code.arguments,
            scopes: vec![Scope::default()],
            fields: BTreeMap::new(),
            flow: Flow::Running,
            returned: None,
            calling: Vec::new(),
            handed_over: Vec::new(),
            files_read: BTreeSet::new(),
            declared: Vec::new(),
            modules: Vec::new(),
            import_folders: Vec::new(),
            imported_file: None,
            depth: 0,
            evaluations_left: MAX_EVALUATIONS,
        };
        if library::may_have_effects(text, code.language)
            || (!script.analysis.mode.lenient && modules::may_import(text, code.language))
        {
            script.run(text);
            if script.is_surveyed {
                script.call_the_uncalled();
            }
            let evaluations = MAX_EVALUATIONS - script.evaluations_left;
            self.spend(evaluations / 8);
        }
    }
}

impl Script<'_, '_> {
    fn run(&mut self, text: &str) -> Value {
        if text.len() > MAX_SCRIPT_BYTES {
            self.analysis.unreadable("runs more than 128 KiB of code");
        } else if self.analysis.spend(text.len() / 4) {
            match syntax::parse(text, self.language) {
                Some(root) => return self.evaluate(&root),
                None => self.stop(),
            }
        }
        Value::Unknown
    }

    /// Counts work against the script's limit, and says whether to go on.
    fn spend(&mut self, evaluations: usize) -> bool {
        if self.evaluations_left <= evaluations || self.depth >= MAX_DEPTH {
            self.stop();
        }
        self.evaluations_left = self.evaluations_left.saturating_sub(evaluations);
        self.evaluations_left > 0 && !self.analysis.has_given_up()
    }

    fn stop(&mut self) {
        if std::mem::take(&mut self.evaluations_left) > 0 {
            self.analysis.unreadable("runs code that is too involved to follow");
        }
    }
}
