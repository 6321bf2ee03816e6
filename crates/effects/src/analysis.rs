//! The state of reading one call, and the ways to record what it does.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use crate::budget::{Budget, words_bytes};
use crate::carried::Leaks;
use crate::git_plan::tree::GitPlan;
use crate::globbed::Globbed;
use crate::planned::{Computed, Copies, Derived, PlannedFiles};
use crate::stream::Stream;
use crate::variables::{Value, Variable, Variables};
use crate::{
    Effect, EffectKind, Inquiry, Operation, OperationKind, Origin, Program, Selection, word,
};

/// Variables that publish scripts check before they send anything.
pub const PUBLISH_LOCKS: [&str; 2] = ["PUBLISH_ENABLED", "SEND_ENABLED"];

pub(crate) struct Analysis<'a> {
    pub facts: &'a Inquiry<'a>,
    pub programs: &'a [Program],
    /// The folder in which the call starts.
    pub start_folder: PathBuf,
    pub effects: Vec<Effect>,
    pub origin: Rc<Origin>,
    pub mode: AnalysisMode,
    pub planned: PlannedFiles,
    pub copies: Copies,
    pub computed: Computed,
    pub derived: Derived,
    pub git: GitPlan,
    pub leaks: Leaks,
    /// Each command that changes the other host that is being read, with its first change in words.
    pub remote_changes: BTreeMap<Rc<[usize]>, (Rc<Origin>, String)>,
    /// Set during a survey, which follows every branch of a script: see [`crate::survey`].
    pub survey: Option<Survey>,
    /// The file selections that the holes in `word::SELECTIONS` stand for, by index.
    pub selections: Vec<Selection>,
    pub globbed: Globbed,
    /// Folders on the disk that no link leads to, spelled as the disk has them.
    pub plain_folders: RefCell<BTreeSet<OsString>>,
    /// The current command may fail, because a file that it needs may not exist.
    pub may_fail: bool,
    /// How many reads were of a file that an earlier command may or may not have written.
    pub doubtful_reads: usize,
    /// Variables that some path through the call sets. On the other paths they are empty.
    pub assigned: BTreeSet<String>,
    /// The scripts, tasks and functions being read, so that recursion ends.
    running: Vec<String>,
    pub commands_started: usize,
    pub budget: Budget,
    /// The call is one write, whose text is shared with the payload and not copied.
    pub is_in_payload: bool,
}

/// How the code being read was reached.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct AnalysisMode {
    /// The code is in a script file or a task, and not in the call's own text.
    pub indirect: bool,
    /// What cannot be understood passes, as an unknown program would.
    pub lenient: bool,
    /// The code is a dependency or a build's output, which passes where it is too large to read.
    pub generated: bool,
    /// The code runs in a container or on another host, so its paths are not this machine's.
    pub contained: bool,
    /// It is contained, and on another host: see [`crate::remote`].
    pub remote: bool,
    /// The code is only guessed to run, so its reads and writes of files are not recorded.
    pub guessed: bool,
    /// The agent can later send input to the started process, and no hook sees that input.
    pub unhooked_input: bool,
}

/// What a program is started with.
#[derive(Debug, Clone)]
pub(crate) struct Process {
    /// Absolute, unless it starts with a hole.
    pub cwd: String,
    /// Only those that the call exported.
    pub variables: Variables,
    pub stdin: Stream,
}

impl<'a> Analysis<'a> {
    pub fn new(facts: &'a Inquiry<'a>, programs: &'a [Program]) -> Self {
        Self {
            facts,
            programs,
            start_folder: PathBuf::new(),
            effects: Vec::new(),
            origin: Rc::default(),
            mode: AnalysisMode::default(),
            planned: PlannedFiles::default(),
            copies: Copies::default(),
            computed: Computed::default(),
            derived: Derived::default(),
            git: GitPlan::default(),
            leaks: Leaks::default(),
            remote_changes: BTreeMap::new(),
            survey: None,
            selections: Vec::new(),
            globbed: Globbed::default(),
            plain_folders: RefCell::default(),
            may_fail: false,
            doubtful_reads: 0,
            assigned: BTreeSet::new(),
            running: Vec::new(),
            commands_started: 0,
            budget: Budget::default(),
            is_in_payload: false,
        }
    }

    pub fn emit(&mut self, kind: EffectKind) {
        let left = if self.mode.remote { self.seen_from_here(kind) } else { Some(kind) };
        let Some(kind) = left else { return };
        let counts = match &kind {
            _ if self.mode.remote => true,
            EffectKind::Run(_) | EffectKind::Fetch { .. } => true,
            EffectKind::Operation(operation) if operation.kind == OperationKind::Unreadable => {
                !self.mode.lenient
            }
            EffectKind::Operation(operation) if operation.kind.is_about_this_machine() => {
                !self.mode.contained
            }
            EffectKind::Operation(_) => true,
            EffectKind::Delete { .. } | EffectKind::Discard(_) => !self.mode.contained,
            _ => !self.mode.contained && !self.mode.guessed,
        };
        let effect = Effect { kind, origin: self.origin.clone() };
        if counts && self.effects.last() != Some(&effect) && self.hold_effect(&effect) {
            self.effects.push(effect);
        }
    }

    pub fn operation(&mut self, kind: OperationKind, says: impl Into<String>) {
        self.emit(EffectKind::from(Operation::new(kind, says)));
    }

    /// Records code that cannot be analysed. Ignored in lenient mode, as in a project's own script.
    pub fn unreadable(&mut self, says: impl Into<String>) {
        self.operation(OperationKind::Unreadable, says);
    }

    /// Records what could not be found out since the last time. That counts in every mode.
    pub fn report_unknowns(&mut self) {
        for unknown in self.facts.take_unknowns() {
            let kind = Operation::new(OperationKind::Unknown, unknown.says()).into();
            let effect = Effect { kind, origin: self.origin.clone() };
            if self.hold_effect(&effect) {
                self.effects.push(effect);
            }
        }
    }

    pub fn is_running(&self, key: &str) -> bool {
        self.running.iter().any(|running| running == key)
    }

    /// Reads a script, task or function, unless the one with this key is already being read.
    pub fn unless_running<T>(&mut self, key: &str, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.is_running(key) {
            self.unreadable("calls itself");
            return None;
        }
        self.running.push(key.to_owned());
        let result = self.deeper(read);
        self.running.pop();
        result
    }

    /// Runs `read` with `label` added to the `via` chain of the effects that it records.
    pub fn via<T>(&mut self, label: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut origin = Origin::clone(&self.origin);
        origin.pass(label);
        self.at(origin, read)
    }

    /// The origin of a command that starts now, in `folder`.
    pub fn next_command(&mut self, folder: Rc<str>) -> Origin {
        self.commands_started += 1;
        let mut origin = Origin { folder: Some(folder), ..Origin::clone(&self.origin) };
        origin.commands = origin.commands.iter().copied().chain([self.commands_started]).collect();
        origin
    }

    /// Records that the program which has just started works in another folder, as `git -C` does.
    pub fn moves_to(&mut self, folder: &str) {
        let moved = Rc::new(Origin { folder: Some(folder.into()), ..Origin::clone(&self.origin) });
        let is_its_start = |effect: &&mut Effect| {
            matches!(effect.kind, EffectKind::Run(_)) && Rc::ptr_eq(&effect.origin, &self.origin)
        };
        for effect in self.effects.iter_mut().rev().take_while(is_its_start) {
            effect.origin = moved.clone();
        }
        self.origin = moved;
    }

    pub fn at<T>(&mut self, origin: Origin, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.origin, Rc::new(origin));
        let result = read(self);
        self.report_unknowns();
        self.origin = outer;
        result
    }

    pub fn in_mode<T>(&mut self, mode: AnalysisMode, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = read(self);
        self.mode = outer;
        result
    }

    /// Reads a project's own script or task: what cannot be understood in it passes.
    pub fn in_project_file<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(AnalysisMode { indirect: true, lenient: true, ..self.mode }, read)
    }

    /// Every assignment goes through here, so that none turns on a publish lock unseen.
    pub fn assign(&mut self, variables: &mut Variables, name: &str, value: Value, export: bool) {
        if PUBLISH_LOCKS.contains(&name)
            && let Value::Words(words) = &value
            && let Some(text) = words.first()
            && !matches!(text.as_str(), "" | "0" | "false" | "no" | "off")
            && (word::is_known(text) || !self.mode.lenient)
        {
            self.operation(OperationKind::PublishLock, format!("turns on {name}"));
        }
        if self.mode.remote && (name.starts_with("LD_") || name == "BASH_ENV") {
            self.changes_other_host();
        }
        let exported = export
            || match variables.get(name) {
                Some(variable) => variable.exported,
                None => name == "HOME" || self.facts.variable(name).is_some(),
            };
        self.spend(1 + variables.len() / 256);
        self.has_room_at_each_level(variables.len() * size_of::<(String, Variable)>() * 2);
        if let Value::Words(words) = &value {
            self.hold(words_bytes(words) - words_bytes(words.get(..1).unwrap_or_default()).min(64));
        }
        if matches!(&value, Value::Words(words) if self.leaks.keep_all(words)) {
            variables.load_secrets();
        }
        self.assigned.insert(name.to_owned());
        let value = if variables.is_frozen(name) { Value::scalar(word::unknown()) } else { value };
        variables.put(name, Some(Variable { value, exported }));
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The paths whose existence the script has tested.
    pub tested: BTreeSet<PathBuf>,
    /// The functions that have been entered, by address.
    pub entered: BTreeSet<usize>,
}
