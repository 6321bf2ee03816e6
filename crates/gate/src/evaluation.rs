//! From a call to a verdict, under every policy that has a say in it.

mod objections;
mod withheld;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_authority::finder::{FoundProject, ProjectFinder, ProjectState};
use vetogate_authority::plans::LocalPlans;
use vetogate_authority::{
    Accepted, Caching, Compiled, InForce, PolicyEdits, Registry, RemoteInbox, StateError,
};
use vetogate_effects::{Call, Effect, EffectKind, Program, ToolInput, analyse};
use vetogate_policy::sections::decisions::PlanLookup;
use vetogate_policy::{Context, Judgement, OwnPaths, Policy, judge_broken, judge_with_plans};
use vetogate_sys::{System, files};
use vetogate_text::paths::without_firmlink;

use crate::Helper;
use crate::caveat::Caveat;
use crate::facts::CallFacts;
use crate::reach::{Reached, reached};
use crate::session::may_make_files;

/// What the gate makes of a call.
#[derive(Debug, Clone, Default)]
pub struct Evaluation {
    pub effects: Rc<Vec<Effect>>,
    pub judgement: Judgement,
    /// The first project that had a say.
    pub project: Option<PathBuf>,
    /// What signed statements call the projects that had a say.
    pub project_ids: Vec<String>,
    /// The accepted policy of the first project, or the user's: the only source of signers and settings.
    /// `None` where nothing guards the call.
    pub accepted: Option<Policy>,
    /// What a person should know about the policies that stopped the call.
    pub caveats: Vec<Caveat>,
    /// The accepted policies that stopped the call, in the order in which they were applied.
    pub objectors: Vec<Objector>,
    /// The scripts and task files that were read to learn what the call does.
    pub consulted: Vec<PathBuf>,
}

impl Evaluation {
    /// Whether the call runs something that may write files which the analysis does not know of.
    pub(crate) fn is_opaque(&self, call: &Call) -> bool {
        let is_opaque =
            |it: &Effect| matches!(&it.kind, EffectKind::Run(run) if may_make_files(run));
        matches!(call.tool_input, ToolInput::Mcp { .. } | ToolInput::ForeignShell { .. })
            || self.effects.iter().any(is_opaque)
    }

    /// Whether a path is in a scratch folder or a tool's cache, and not in the project.
    pub(crate) fn is_scratch(&self, path: &Path, facts: &CallFacts<'_>) -> bool {
        let context = Context {
            facts,
            project: self.project.as_deref(),
            scratch: &Vec::from_iter(scratch_folder(facts.system)),
            own: &OwnPaths::default(),
            signer_enrolled: false,
            ignores_case: self.accepted.as_ref().is_some_and(|it| it.ignores_case),
            now: facts.system.now(),
        };
        vetogate_policy::is_scratch(&context, path)
    }
}

#[derive(Debug, Clone)]
pub struct Objector {
    /// Names the accepted copy.
    pub id: String,
    pub root: Option<PathBuf>,
}

/// Why a call is being judged.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It is about to run, so a plan from a remote inbox counts only once that confirms it.
    Run(&'a dyn RemoteInbox),
    /// Another decision depends on it. For this and the above, a call outside projects is left
    /// alone, unless the user chose otherwise.
    Check,
    /// Someone wants to know. Nothing is written, and outside projects the defaults apply.
    Explain,
}

/// Judges `call`, whose session started in the folder `start`.
pub fn evaluate(
    call: &Call,
    start: Option<&Path>,
    facts: &CallFacts<'_>,
    purpose: Purpose<'_>,
) -> Result<Evaluation, StateError> {
    let registry = Registry::load(facts.system)?;
    let finder = ProjectFinder { registry: &registry, disk: &facts.disk };
    let usual = without_firmlink(&call.cwd).map(|cwd| Call { cwd, ..call.clone() });
    let call = usual.as_ref().unwrap_or(call);
    let usual_start = start.and_then(without_firmlink);
    let start = usual_start.as_deref().or(start);
    let around = finder.holding_named(&call.cwd);
    let started_in = start
        .filter(|start| *start != call.cwd)
        .and_then(|start| finder.holding_named(start).pop());
    let leading = started_in.or_else(|| around.last().cloned());

    let cwd = finder.resolved(&call.cwd);
    let in_resolved = (cwd != call.cwd).then(|| Call { cwd, ..call.clone() });
    let call = in_resolved.as_ref().unwrap_or(call);
    let mut evaluator = Evaluator::new(call, finder, facts, purpose);
    if leading.is_some() || registry.everywhere || matches!(purpose, Purpose::Explain) {
        evaluator.apply_policy(leading.as_ref(), None)?;
    }
    let effects = evaluator.readings.first().map(|(_, effects)| effects.clone());
    let effects = effects.unwrap_or_else(|| evaluator.effects(&[]));
    for other in reached(finder, call, around, &effects) {
        if leading.as_ref().is_none_or(|leading| leading.root != other.project.root) {
            evaluator.apply_policy(Some(&other.project), Some(&other))?;
        }
    }
    Ok(Evaluation { effects, ..evaluator.evaluation }.withholding(facts, purpose))
}

/// Collects the judgements of several policies on one call.
struct Evaluator<'a> {
    call: &'a Call,
    finder: ProjectFinder<'a>,
    facts: &'a CallFacts<'a>,
    caching: Caching,
    inbox: Option<&'a dyn RemoteInbox>,
    own: OwnPaths,
    scratch: Vec<PathBuf>,
    /// The call's effects under each set of program files met so far.
    readings: Vec<(Vec<Program>, Rc<Vec<Effect>>)>,
    evaluation: Evaluation,
}

impl<'a> Evaluator<'a> {
    fn new(
        call: &'a Call,
        finder: ProjectFinder<'a>,
        facts: &'a CallFacts<'a>,
        purpose: Purpose<'a>,
    ) -> Self {
        let system = facts.system;
        Self {
            call,
            finder,
            facts,
            caching: if matches!(purpose, Purpose::Explain) { Caching::Off } else { Caching::On },
            inbox: if let Purpose::Run(inbox) = purpose { Some(inbox) } else { None },
            own: own_paths(system),
            scratch: scratch_folder(system).into_iter().collect(),
            readings: Vec::new(),
            evaluation: Evaluation::default(),
        }
    }

    fn effects(&mut self, programs: &[Program]) -> Rc<Vec<Effect>> {
        if let Some((_, effects)) = self.readings.iter().find(|(known, _)| known == programs) {
            return effects.clone();
        }
        let facts = self.facts;
        let (effects, consulted) = facts.noting_texts(|| analyse(self.call, facts, programs));
        self.evaluation.consulted.extend(consulted);
        let effects = Rc::new(effects);
        self.readings.push((programs.to_vec(), effects.clone()));
        effects
    }

    /// Has a project, or the user's policy alone, judge the call, or the `part` that concerns it.
    fn apply_policy(
        &mut self,
        project: Option<&FoundProject<'_>>,
        part: Option<&Reached<'_>>,
    ) -> Result<(), StateError> {
        let (registry, facts) = (self.finder.registry, self.facts);
        let root = project.map(|project| project.root.as_path());
        let registered = project.and_then(|project| project.state.registered());
        let id =
            registered.map(|it| it.id.as_str()).or(registry.everywhere.then_some(Accepted::USER));
        let in_force = InForce::load(facts.system, id, root, self.caching)?;
        let is_lost = in_force.is_none() || registry.is_lost(facts.system);
        let InForce { accepted, edits, project: name } = in_force.unwrap_or_default();
        if let Some(FoundProject { root, state: ProjectState::Accepted(_) }) = project {
            facts.speller.know(root, accepted.policy.ignores_case);
        }

        let mut effects_under = |compiled: &Compiled| match (self.effects(&compiled.programs), part)
        {
            (effects, None) => effects,
            (effects, Some(part)) => {
                Rc::new(effects.iter().filter(|it| part.concerns(it)).cloned().collect())
            }
        };
        let effects = effects_under(&accepted);
        let pending = match &edits {
            PolicyEdits::Pending(edited) => Some((effects_under(edited), &edited.policy)),
            PolicyEdits::None | PolicyEdits::Broken(_) => None,
        };
        let context = Context {
            facts,
            project: root,
            scratch: &self.scratch,
            own: &self.own,
            signer_enrolled: accepted.policy.signers().next().is_some(),
            ignores_case: accepted.policy.ignores_case,
            now: facts.system.now(),
        };
        self.evaluation.project_ids.extend(name.clone());
        let name = name.as_deref().filter(|_| registered.is_some());
        let github = Helper(facts.system);
        let local_plans = root.map(|it| {
            LocalPlans::new(
                &facts.disk,
                &accepted.policy,
                name,
                it,
                self.caching,
                &github,
                self.inbox,
            )
        });
        let plans = local_plans.as_ref().map(|local_plans| local_plans as &dyn PlanLookup);
        let mut judgement =
            judge_with_plans(self.call, &effects, &accepted.policy, &context, plans);
        if let Some((effects, policy)) = pending {
            judgement.merge(judge_with_plans(self.call, &effects, policy, &context, plans));
        }
        // What was fetched may hold a plan, and the version of the policy that lists its signer.
        if local_plans.is_some_and(|local_plans| local_plans.has_news()) {
            return self.apply_policy(project, part);
        }
        if let PolicyEdits::Broken(broken) = &edits {
            judgement.merge(judge_broken(
                self.call,
                &effects,
                &broken.file,
                &broken.problem,
                &context,
            ));
        }
        if is_lost {
            judgement.merge(crate::caveat::judge_lost(self.call, &effects, facts.system));
        } else if !judgement.findings.is_empty() {
            self.evaluation.caveats.extend(match project.map(|it| (it.root.clone(), it.state)) {
                Some((root, ProjectState::Moved(was))) => {
                    Some(Caveat::Moved { root, from: was.root.clone() })
                }
                Some((root, ProjectState::Unaccepted)) => Some(Caveat::Unaccepted { root }),
                _ => matches!(edits, PolicyEdits::Pending(_)).then_some(Caveat::Edited),
            });
        }
        if let Some(id) = id.filter(|_| !judgement.findings.is_empty()) {
            let root = root.filter(|_| registered.is_some()).map(Path::to_owned);
            self.evaluation.objectors.push(Objector { id: id.to_owned(), root });
        }
        self.evaluation.judgement.merge(judgement);
        if self.evaluation.accepted.is_none() {
            self.evaluation.project = root.map(Path::to_owned);
            self.evaluation.accepted = Some(accepted.policy);
        }
        Ok(())
    }
}

pub fn own_paths(system: &System) -> OwnPaths {
    // The hook may be registered through a link, which must not be replaced either.
    let called_as = std::env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
    let running = [called_as, std::env::current_exe().ok()];
    let pairs = running
        .iter()
        .flatten()
        .flat_map(|path| ["vetogate", "vetogate-hook"].map(|name| path.with_file_name(name)));
    OwnPaths {
        executables: pairs.collect(),
        state: system.state.path().to_owned(),
        config: system.config.clone(),
    }
}

/// `TMPDIR`, unless it would turn the home or what is plainly in it into scratch: a host's
/// settings can set it to anything.
pub fn scratch_folder(system: &System) -> Option<PathBuf> {
    let folder = files::resolved(Path::new(&std::env::var_os("TMPDIR")?));
    let is_named_so = |name: &std::ffi::OsStr| {
        let name = name.to_string_lossy().to_lowercase();
        ["tmp", "temp", "scratch"].iter().any(|word| name.contains(word))
    };
    let named_so = folder.strip_prefix(&system.home).unwrap_or(&folder).iter().any(is_named_so);
    (folder.is_absolute() && named_so && !system.home.starts_with(&folder)).then_some(folder)
}
