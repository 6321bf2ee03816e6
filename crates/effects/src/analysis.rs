//! The state of reading one call, and the ways to record what it does.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::handlers::GitPlan;
use crate::limits::{MAX_NESTING, MAX_STEPS};
use crate::planned::PlannedFiles;
use crate::stream::Stream;
use crate::survey::Survey;
use crate::variables::{Value, Variable, Variables};
use crate::{Act, Deed, Effect, EffectKind, Facts, Origin, Program, Selection, word};

/// Variables that publish scripts check before they send anything.
pub const PUBLISH_LOCKS: [&str; 2] = ["PUBLISH_ENABLED", "SEND_ENABLED"];

pub(crate) struct Analysis<'a> {
    pub facts: &'a dyn Facts,
    pub programs: &'a [Program],
    pub effects: Vec<Effect>,
    pub origin: Rc<Origin>,
    pub mode: Mode,
    pub planned: PlannedFiles,
    pub git: GitPlan,
    /// Set while a script is read for all that it could ever do.
    pub survey: Option<Survey>,
    /// What the selection holes in words stand for.
    pub selections: Vec<Selection>,
    /// Words that a glob produced.
    pub globbed: BTreeSet<String>,
    /// Variables that some path through the call sets. On the other paths they are empty.
    pub assigned: BTreeSet<String>,
    /// The scripts, tasks and functions being read, so that recursion ends.
    running: Vec<String>,
    pub commands_started: usize,
    depth: usize,
    steps_left: usize,
}

/// How the code being read was reached.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mode {
    /// It stands in a file or a task, not in the call.
    pub indirect: bool,
    /// What cannot be understood passes, as an unknown program would.
    pub lenient: bool,
    /// It sees another file system, so its paths mean nothing here.
    pub contained: bool,
    /// It is only a guess that this runs, so only plain dangers count.
    pub guessed: bool,
    /// The agent can type into what starts, and no hook sees that.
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
    pub fn new(facts: &'a dyn Facts, programs: &'a [Program]) -> Self {
        Self {
            facts,
            programs,
            effects: Vec::new(),
            origin: Rc::default(),
            mode: Mode::default(),
            planned: PlannedFiles::default(),
            git: GitPlan::default(),
            survey: None,
            selections: Vec::new(),
            globbed: BTreeSet::new(),
            assigned: BTreeSet::new(),
            running: Vec::new(),
            commands_started: 0,
            depth: 0,
            steps_left: MAX_STEPS,
        }
    }

    pub fn emit(&mut self, kind: EffectKind) {
        let counts = match &kind {
            EffectKind::Run(_) | EffectKind::Fetch { .. } => true,
            EffectKind::Act(deed) if deed.act == Act::Unreadable => !self.mode.lenient,
            EffectKind::Act(deed) if deed.act.is_about_this_machine() => !self.mode.contained,
            EffectKind::Act(_) => true,
            EffectKind::Delete { .. } | EffectKind::Discard(_) => !self.mode.contained,
            _ => !self.mode.contained && !self.mode.guessed,
        };
        let effect = Effect { kind, origin: self.origin.clone() };
        if counts && self.effects.last() != Some(&effect) {
            self.effects.push(effect);
        }
    }

    pub fn act(&mut self, act: Act, says: impl Into<String>) {
        self.emit(EffectKind::Act(Deed::new(act, says)));
    }

    /// Records that what runs cannot be told. In a project's script that is no objection.
    pub fn unreadable(&mut self, says: impl Into<String>) {
        self.act(Act::Unreadable, says);
    }

    /// Gives up on the whole call. Unlike [`Self::unreadable`], this counts in every mode.
    pub fn give_up(&mut self, says: impl Into<String>) {
        if !self.has_given_up() {
            let kind = EffectKind::Act(Deed::new(Act::Unreadable, says));
            self.effects.push(Effect { kind, origin: self.origin.clone() });
            self.steps_left = 0;
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.steps_left == 0
    }

    /// Counts work against the limit, and says whether to go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        if steps >= self.steps_left {
            self.give_up(format!("takes more than {MAX_STEPS} steps to read"));
            return false;
        }
        self.steps_left -= steps;
        true
    }

    /// Counts words that are handed on. They cost more the deeper they go, so that a long chain
    /// of wrappers is not read a hundred times over before it is refused.
    pub fn spend_on_words(&mut self, count: usize) -> bool {
        self.spend(count * self.depth * self.depth / 32)
    }

    /// Reads something one level deeper, unless a limit has been reached.
    pub fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            self.give_up(format!("is nested more than {MAX_NESTING} levels deep"));
        }
        if !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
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

    /// Adds a step to the chain that effects are reached by.
    pub fn via<T>(&mut self, label: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut origin = Origin::clone(&self.origin);
        origin.via.push(label.to_owned());
        self.at(origin, read)
    }

    /// The origin of a command that starts now, in `folder`.
    pub fn next_command(&mut self, folder: Rc<str>) -> Origin {
        self.commands_started += 1;
        let mut origin = Origin { folder: Some(folder), ..Origin::clone(&self.origin) };
        origin.commands.push(self.commands_started);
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
        self.origin = outer;
        result
    }

    pub fn in_mode<T>(&mut self, mode: Mode, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = read(self);
        self.mode = outer;
        result
    }

    /// Reads a project's own script or task: what cannot be understood in it passes.
    pub fn in_project_file<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(Mode { indirect: true, lenient: true, ..self.mode }, read)
    }

    /// Every assignment goes through here, so that none turns on a publish lock unseen.
    pub fn assign(&mut self, variables: &mut Variables, name: &str, value: Value, export: bool) {
        if PUBLISH_LOCKS.contains(&name)
            && let Value::Words(words) = &value
            && let Some(text) = words.first()
            && !matches!(text.as_str(), "" | "0" | "false" | "no" | "off")
            && (word::is_known(text) || !self.mode.lenient)
        {
            self.act(Act::PublishLock, format!("turns on {name}"));
        }
        let exported = export
            || match variables.get(name) {
                Some(variable) => variable.exported,
                None => name == "HOME" || self.facts.variable(name).is_some(),
            };
        self.spend(1 + variables.len() / 256);
        self.assigned.insert(name.to_owned());
        let value = if variables.is_frozen(name) { Value::scalar(word::unknown()) } else { value };
        variables.put(name, Some(Variable { value, exported }));
    }
}
