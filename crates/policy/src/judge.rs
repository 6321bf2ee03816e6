//! Applies the built-in rules, the written rules and the exceptions to a call's effects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use vetogate_effects::{
    Call, Effect, EffectKind, Inquiry, OperationKind, Origin, Run, Selection, word,
};

use crate::hit::{FindingSet, Hit};
use crate::layout::{Located, Locator, Place};
use crate::loss::UnsavedWork;
use crate::manifests::AgentLimits;
use crate::matching::{FileAccess, RuleSubject, rule_holds, tool_fits};
use crate::policy::Rule;
use crate::relief::MOST_DRAFTS;
use crate::sections::decisions::PlanLookup;
use crate::sections::produce;
use crate::table::RuleField;
use crate::{Context, Excepted, Judgement, Policy, PolicyScope, Relief, built_in};

/// Judges a call by its effects.
pub fn judge(call: &Call, effects: &[Effect], policy: &Policy, context: &Context<'_>) -> Judgement {
    judge_with_plans(call, effects, policy, context, None)
}

/// The same, where `plans` may open a red zone.
pub fn judge_with_plans(
    call: &Call,
    effects: &[Effect],
    policy: &Policy,
    context: &Context<'_>,
    plans: Option<&dyn PlanLookup>,
) -> Judgement {
    let runs = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run(run) => Some((&*effect.origin, run)),
        _ => None,
    });
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|(origin, _)| origin.commands.last());
    let facts = &Inquiry::new(context.facts);
    let mut judge = Judge {
        call,
        effects,
        runs: &runs,
        policy,
        context,
        facts,
        plans,
        layout: Locator::new(context, facts, &call.cwd),
        history: UnsavedWork::new(facts),
        limits: AgentLimits::of(policy, facts),
        sweep: Sweep::default(),
        placed_in_scratch: false,
        last_search: None,
        last_edit: None,
        path_rules: Vec::new(),
        other_rules: Vec::new(),
        findings: FindingSet::default(),
        objections: 0,
        notes: Judgement::default(),
    };
    judge.choose_rules();
    for effect in effects {
        judge.effect(effect);
        judge.report_unknowns(Some(effect));
    }
    judge.keys_in_staged_writes();
    judge.scratch_sweep();
    judge.blocked_claims(effects);
    judge.presets(effects);
    judge.safe_bulk(effects);
    judge.confine(effects);
    judge.report_unknowns(None);
    let mut judgement = Judgement::of(judge.findings.finish());
    judgement.withdraw_repeats(effects, judge.limits.knows_private().is_some());
    judgement.reads_private = judge.limits.reads_private;
    judgement.merge(judge.notes);
    judgement
}

/// The judging of one call. The rules about files are in [`crate::defaults`].
pub(crate) struct Judge<'a> {
    pub call: &'a Call,
    pub effects: &'a [Effect],
    pub runs: &'a [(&'a Origin, &'a Run)],
    pub policy: &'a Policy,
    pub context: &'a Context<'a>,
    pub facts: &'a Inquiry<'a>,
    pub plans: Option<&'a dyn PlanLookup>,
    pub layout: Locator<'a>,
    pub history: UnsavedWork<'a>,
    pub limits: AgentLimits<'a>,
    pub sweep: Sweep<'a>,
    /// Whether the latest copy or move went to a scratch folder. A move's write directly precedes
    /// its delete.
    pub placed_in_scratch: bool,
    /// The files that the latest search went through, and those among them that may be secrets.
    pub last_search: Option<(Selection, Vec<PathBuf>)>,
    /// The number of the latest command that edits a file in a way that is not known.
    pub last_edit: Option<usize>,
    /// The written rules for this tool that name paths, and those that do not.
    pub path_rules: Vec<(PolicyScope, Rule<'a>)>,
    other_rules: Vec<(PolicyScope, Rule<'a>)>,
    findings: FindingSet,
    /// How many objections no exception has lifted so far.
    pub objections: usize,
    /// What the judgement holds besides its findings.
    pub notes: Judgement,
}

/// What one effect does to one file or folder.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub effect: &'a Effect,
    pub file: &'a Located,
    pub access: FileAccess,
    pub is_folder: bool,
}

impl Touch<'_> {
    /// What happens, with `{}` for the file, followed by `rest`.
    pub fn says(&self, rest: &str) -> String {
        let verb = match (self.access, &self.effect.kind) {
            (FileAccess::Read, _) => "reads",
            (FileAccess::Commit, _) => "commits",
            (FileAccess::Delete, EffectKind::Delete { .. }) => "removes",
            (FileAccess::Write | FileAccess::Delete, _) => "changes",
        };
        format!("{verb} {{}}{rest}")
    }
}

impl<'a> Judge<'a> {
    /// Keeps the rules that are for this tool, and applies those that name nothing else.
    fn choose_rules(&mut self) {
        let call = self.call;
        let of_manifests: Vec<_> = self.limits.rules().collect();
        for (scope, rule) in self.policy.rules().chain(of_manifests) {
            let is_for = |tool: &str| tool_fits(tool, call);
            if !rule.admits(RuleField::Tool, is_for, is_for)
                || rule.patterns(RuleField::OtherTool).any(is_for)
            {
                continue;
            }
            if rule.has(RuleField::Path) {
                self.path_rules.push((scope, rule));
            } else if [RuleField::Command, RuleField::Effect, RuleField::Host]
                .iter()
                .any(|&it| rule.has(it))
            {
                self.other_rules.push((scope, rule));
            } else {
                let hit = Hit::written(&rule, scope, format!("calls the tool {}", call.tool));
                self.report(hit, &self.subject(None), call.tool.clone());
            }
        }
    }

    /// Objects to whatever a rule needed to know, and could not find out.
    fn report_unknowns(&mut self, effect: Option<&Effect>) {
        for unknown in self.facts.take_unknowns() {
            let (rule, says) =
                (built_in::for_operation(OperationKind::Unknown), word::display(&unknown.says()));
            self.report(Hit::built_in(rule, &says), &self.subject(effect), says.clone());
        }
    }

    fn effect(&mut self, effect: &'a Effect) {
        self.protect_history(effect);
        match &effect.kind {
            EffectKind::Read(target) => self.read(effect, target),
            EffectKind::Search(search) => self.search(effect, search),
            EffectKind::Probe(search) => self.probe(effect, search),
            EffectKind::Commit(paths) => self.commit(effect, paths),
            EffectKind::CommitChanges { root, with_unstaged } => {
                self.commit_changes(effect, root, *with_unstaged)
            }
            EffectKind::Write { target, content, reach } => {
                self.write(effect, target, content, *reach);
            }
            EffectKind::Delete { target, reach } => self.delete(effect, target, *reach),
            EffectKind::Discard(paths) => self.discard(effect, paths),
            EffectKind::Run(run) => {
                let subject = self.subject(Some(effect));
                if let Some((hit, line)) = produce::objection(self.policy, run, &subject) {
                    self.report(hit, &subject, line);
                }
                self.apply_rules(effect, || {
                    let command = word::display(&run.words.join(" "));
                    (format!("runs `{command}`"), command)
                });
            }
            EffectKind::Fetch { host } => self.apply_rules(effect, || {
                let host = word::display(host);
                (format!("fetches from {host}"), host)
            }),
            EffectKind::Operation(operation) if self.are_disposable(&operation.within) => {}
            EffectKind::Operation(operation) => {
                operation.push.iter().for_each(|push| self.keys_in_push(effect, push));
                let subject = self.subject(Some(effect));
                if built_in::stops(&operation.kind)
                    && (operation.kind != OperationKind::GitRemote || self.unbinds(operation))
                    && !produce::is_expected(self.policy, operation, &subject)
                {
                    let hit = Hit::built_in(
                        built_in::for_operation(operation.kind),
                        word::display(&operation.says),
                    );
                    self.report(hit, &subject, operation.aim());
                }
                self.apply_rules(effect, || (word::display(&operation.says), operation.aim()));
            }
        }
    }

    /// Whether there are files, and all are in scratch folders or build output.
    fn are_disposable(&self, paths: &[PathBuf]) -> bool {
        let is_disposable = |file: Located| {
            file.place == Place::Scratch || self.history.generated_folder(&file).is_some()
        };
        !paths.is_empty() && paths.iter().all(|path| is_disposable(self.layout.locate(path)))
    }

    /// Applies the written rules to an effect that does not concern a file. `describe` returns what
    /// happens and the target.
    fn apply_rules(&mut self, effect: &Effect, describe: impl Fn() -> (String, String)) {
        let subject = self.subject(Some(effect));
        let is_run = matches!(effect.kind, EffectKind::Run(_));
        let rules = self.other_rules.iter().filter(|(_, rule)| is_run || speaks_of_effects(rule));
        let rules: Vec<_> = rules.filter(|(_, rule)| rule_holds(rule, &subject)).copied().collect();
        for (scope, rule) in rules {
            let (what, target) = describe();
            self.report(Hit::written(&rule, scope, what), &subject, target);
        }
    }

    /// The objections of the written rules to what happens to a file.
    pub fn written_hits(&self, touch: Touch<'_>) -> Vec<Hit<'a>> {
        let subject = self.file_subject(touch);
        let others = self.other_rules.iter().filter(|(_, rule)| rule.has(RuleField::Effect));
        let rules = self.path_rules.iter().chain(others);
        let rules = rules.filter(|(_, rule)| rule_holds(rule, &subject));
        rules.map(|(scope, rule)| Hit::written(rule, *scope, touch.says(""))).collect()
    }

    pub fn apply_file_rules(&mut self, touch: Touch<'_>) {
        for hit in self.written_hits(touch) {
            self.object(hit, touch);
        }
    }

    /// Records an objection to what happens to a file.
    pub fn object(&mut self, hit: Hit<'_>, touch: Touch<'_>) {
        self.report(hit, &self.file_subject(touch), self.layout.display(touch.file));
    }

    pub fn report(&mut self, hit: Hit<'_>, subject: &RuleSubject<'_>, target: String) {
        let hit = self.hardened(hit, subject);
        let exception =
            self.policy.exceptions().find(|(scope, it)| self.lifts(*scope, it, &hit, subject));
        if let Some((_, exception)) = exception {
            let why = exception.text(RuleField::Why).to_owned();
            return self.notes.note(Excepted { rule: hit.rule.to_owned(), why });
        }
        let origin = subject.effect.map(|effect| effect.origin.clone()).unwrap_or_default();
        let relief = self.relief(&hit, subject);
        let mut finding = hit.finding(target, origin, self.context.signer_enrolled);
        finding.relief = relief;
        if let Some(opened) = self.plan_for(&mut finding, subject) {
            return self.notes.note(opened);
        }
        self.findings.add(finding, subject.file.is_some());
    }

    fn relief(&mut self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Relief {
        self.objections += 1;
        let repeats = self.repeat_of(hit, subject).map(|it| [it].into());
        // A message shows only the first findings.
        let near_miss =
            (self.objections <= MOST_DRAFTS).then(|| self.near_miss(hit, subject)).flatten();
        Relief { repeats, lift: self.lift_of(hit, subject), near_miss }
    }

    /// The programs that the command behind an effect starts.
    pub fn runs_of(&self, effect: &Effect) -> impl Iterator<Item = &'a Run> + use<'a> {
        let number = effect.origin.commands.last();
        let first = self.runs.partition_point(|(origin, _)| origin.commands.last() < number);
        let end = self.runs.partition_point(|(origin, _)| origin.commands.last() <= number);
        self.runs.get(first..end).unwrap_or_default().iter().map(|(_, run)| *run)
    }

    pub fn subject<'s>(&self, effect: Option<&'s Effect>) -> RuleSubject<'s>
    where
        'a: 's,
    {
        RuleSubject { call: self.call, runs: self.runs, effect, file: None, is_folder: false }
    }

    fn file_subject<'s>(&self, touch: Touch<'s>) -> RuleSubject<'s>
    where
        'a: 's,
    {
        let file = Some((touch.file, touch.access));
        RuleSubject { file, is_folder: touch.is_folder, ..self.subject(Some(touch.effect)) }
    }
}

/// A rule that names only commands objects to the command, not again to each thing it does.
fn speaks_of_effects(rule: &Rule<'_>) -> bool {
    rule.has(RuleField::Effect) || rule.has(RuleField::Host)
}

/// For each scratch folder, the names in it that a glob or a search led the call to delete.
pub(crate) type Sweep<'a> = BTreeMap<PathBuf, (&'a Effect, BTreeSet<String>)>;
