//! Telling the agent and the person what changed in a zone while the hook could not see.

use std::path::{Path, PathBuf};

use vetogate_authority::plans::LocalPlans;
use vetogate_authority::{Caching, Log, LogStatus, ProjectPolicy, project_at};
use vetogate_effects::{OperationKind, SessionFacts, Unknown};
use vetogate_policy::Zone;
use vetogate_policy::sections::decisions::PlanLookup;
use vetogate_text::some_of;

use crate::message::safe_line;
use crate::opaque::{Turn, Watch, zone_of};
use crate::{CallFacts, Caller, Helper, TurnReport};

const RULE: &str = "zone.unseen";
const MOST_NAMED: usize = 8;

fn report_unknown(unknown: &Unknown) -> TurnReport {
    let person = safe_line(&format!(
        "Vetogate [{}]: A program may have changed a guarded file in this turn: {unknown}.",
        OperationKind::Unknown.id()
    ));
    let agent = format!(
        "{person}\nWhy: A person answers for every change there.\n\
             Next: Tell the person, who can look with `git status`."
    );
    TurnReport { agent: Some(agent), person }
}

impl Caller<'_> {
    pub(super) fn begin_watching(&self, cwd: &Path) {
        if let Some((session, (root, project))) = self.session.as_ref().zip(self.project_at(cwd)) {
            Watch::new(session, &self.facts()).look(&root, &project.policy);
        }
    }

    pub fn turn_end(&self, cwd: &Path) -> Option<TurnReport> {
        TurnReport::join(self.save_at_end(cwd), self.report_zones(cwd))
    }

    fn report_zones(&self, cwd: &Path) -> Option<TurnReport> {
        let session = self.session.as_ref()?;
        let facts = self.facts();
        let watch = Watch::new(session, &facts);
        let turn = watch.end()?;
        // The agent may have moved into a worktree.
        let mut projects =
            Vec::from_iter([&turn.root, cwd].into_iter().filter_map(|it| self.project_at(it)));
        projects.dedup_by(|one, other| one.0 == other.0);
        let unseen = projects
            .iter()
            .filter_map(|(root, project)| self.unseen(&watch, &facts, &turn, root, project));
        let what = unseen.collect::<Vec<_>>().join("\n");
        if what.is_empty() {
            return watch.facts.take_unknowns().first().map(report_unknown);
        }
        let agent = format!(
            "{what}\nWhy: A person answers for every change there, and nothing covers this one.\n\
             Next: Do not commit it. Tell the person what made the change. They can undo it, or cover it \
             with a plan, an override or `vetogate approve --mine`."
        );
        let person =
            format!("{what} If it is yours or you want it, run `vetogate approve --mine PATH`.");
        Some(TurnReport { agent: Some(agent), person })
    }

    fn project_at(&self, folder: &Path) -> Option<(PathBuf, ProjectPolicy)> {
        let project = project_at(self.system, folder).ok()??;
        Some((project.root.clone()?, project))
    }

    /// Logs and words the changes in one project that nothing covers.
    fn unseen(
        &self,
        watch: &Watch<'_>,
        facts: &CallFacts<'_>,
        turn: &Turn,
        root: &Path,
        project: &ProjectPolicy,
    ) -> Option<String> {
        let policy = &project.policy;
        let github = Helper(self.system);
        let plans = LocalPlans::new(
            &facts.disk,
            policy,
            Some(&project.name),
            root,
            Caching::On,
            &github,
            None,
        );
        let uncovered = |path: PathBuf| {
            let name = path.strip_prefix(root).ok()?.to_string_lossy();
            let is_red = zone_of(policy, root, &path, self.system.now())? == Zone::Red;
            let is_covered = (is_red && plans.opening(policy, root, &name).is_ok())
                || facts.is_accounted_for(root, &path);
            (!is_covered)
                .then(|| format!("{name} ({})", if is_red { "red zone" } else { "authority file" }))
        };
        let files: Vec<_> =
            watch.changed(turn, root, policy).into_iter().filter_map(uncovered).collect();
        if files.is_empty() {
            return None;
        }
        let named = some_of(&files, MOST_NAMED);
        let mut entry = self.entry(files.join(", "), LogStatus::Noticed);
        entry.reason =
            "Changed in this turn, and not by a call that the hook could read.".to_owned();
        (entry.rule, entry.project) = (Some(RULE.to_owned()), Some(root.to_owned()));
        // The change is reported whether or not that can be logged.
        let _ = Log::new(self.system).append(&entry.masked());
        Some(format!(
            "Vetogate [{RULE}]: Something that the hook cannot see into changed {}.",
            safe_line(&named)
        ))
    }
}
