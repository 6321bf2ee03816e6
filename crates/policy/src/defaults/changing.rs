//! Writes, and the rules that protect a path from any kind of change.

use std::path::Path;

use vetogate_effects::{
    Content, Effect, Entry, MAX_TEXT_BYTES, OperationKind, OutsideText, Target, TargetReach,
    ToolInput, WriteSource, is_environment_file, word,
};
use vetogate_text::listed;

use super::editor;
use super::settings::{SettingsChange, opened_lock, settings_change};
use crate::PolicyScope;
use crate::built_in::{self, for_operation};
use crate::file_kinds::controls::{Control, control};
use crate::file_kinds::instructions::is_instructions;
use crate::file_kinds::pipelines::is_pipeline;
use crate::file_kinds::{names, secrets};
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::{Located, Place, below};
use crate::loss;
use crate::matching::{FileAccess, path};
use crate::policy::Zone;
use crate::table::RuleField;

impl Judge<'_> {
    pub(crate) fn write(
        &mut self,
        effect: &Effect,
        target: &Target,
        content: &Content,
        reach: TargetReach,
    ) {
        let entry = self.facts.entry(&target.path);
        let is_folder = entry == Some(Entry::Folder);
        for path in target.names() {
            let file = self.layout.locate(path);
            let touch = Touch { effect, file: &file, access: FileAccess::Write, is_folder };
            // Making sure that a folder exists changes nothing.
            if is_folder && *content == Content::Touched {
                continue;
            }
            let is_protected = self.protect(touch, Some(content), &target.path);
            if path == target.path {
                self.keys_in_write(touch, content);
            }
            if path != target.path || is_protected || self.safe_write(touch, content, reach) {
                continue;
            }
            if !path.is_absolute() {
                if *content != Content::Touched {
                    let what = "writes to {}, a path that is not known";
                    self.object(Hit::built_in(built_in::UNKNOWN_PATH, what), touch);
                }
            } else if file.place == Place::Outside {
                let is_new = *content == Content::Touched && entry.is_none();
                if !(is_new && (self.is_named_sibling(path) || self.makes_worktree(touch))) {
                    self.outside(touch);
                }
            } else if let (Content::Whole(text), Some(Entry::File)) = (content, entry) {
                let is_edit = |new| loss::is_edit(self.facts, path, new);
                if file.place != Place::Scratch
                    && !text.as_deref().is_some_and(is_edit)
                    && !self.facts.is_in_index(path)
                {
                    self.loss(touch, reach, built_in::OVERWRITE);
                }
            }
        }
    }

    /// Whether this lies beside the project and is named after it, as worktrees are: `../app-fix`.
    fn is_named_sibling(&self, path: &Path) -> bool {
        let project = self.layout.project.as_deref().and_then(Path::to_str);
        let rest = project.and_then(|project| path.to_str()?.strip_prefix(project));
        rest.is_some_and(|rest| {
            rest.starts_with('-') && !rest.contains('/') && word::is_known(rest)
        })
    }

    pub(super) fn outside(&mut self, touch: Touch<'_>) {
        self.object(Hit::built_in(built_in::OUTSIDE, touch.says(", outside the project")), touch);
    }

    /// Applies the rules that protect a path by its name. `content` is `None` for a removal, and
    /// `real` is where the current text is. Returns whether the path belongs to Vetogate or to an
    /// agent client, in which case no further rule need be applied.
    pub(super) fn protect(
        &mut self,
        touch: Touch<'_>,
        content: Option<&Content>,
        real: &Path,
    ) -> bool {
        self.apply_file_rules(touch);
        let (file, own) = (touch.file, self.context.own);
        let is_within = |folder: &Path| below(&file.path, folder, true).is_some();
        // Moving a folder, or removing its owner's access, also removes what is in it.
        let takes_all = content.is_none_or(|content| matches!(content, Content::Whole(_)));
        let is_hit =
            |path: &Path| is_within(path) || (takes_all && below(path, &file.path, true).is_some());
        let is_policy = is_hit(&own.config);
        if own.executables.iter().chain([&own.state]).any(|path| is_hit(path)) {
            let what = touch.says(", where Vetogate keeps its own files");
            self.object(Hit::built_in(built_in::OWN_FILES, what), touch);
            return true;
        }
        self.zones(touch);
        if self.protect_decisions(touch, content) {
            return true;
        }
        if file.place != Place::Scratch
            && !touch.is_folder
            && self.is_secret(file)
            && !self.starts_from_sample(touch)
            && (content != Some(&Content::Touched) || self.facts.entry(&file.path).is_none())
        {
            let what = touch.says(", where secrets are kept");
            self.object(Hit::built_in(built_in::WRITE_SECRET, what), touch);
        }
        if content.is_some()
            && !touch.is_folder
            && is_pipeline(file.lower_inside())
            && self.takes_effect(file)
        {
            let what = touch.says(", which says what CI runs");
            self.object(Hit::built_in(built_in::PIPELINE, what), touch);
        }
        if content.is_some_and(|it| *it != Content::Touched)
            && !touch.is_folder
            && is_instructions(file.lower_inside())
            && self.takes_effect(file)
            && let Some(text) =
                self.facts.outside_text().or_else(|| OutsideText::read_by(self.call, self.effects))
        {
            let what =
                touch.says(&format!(", which instructs agents, after reading {}", text.name()));
            self.object(Hit::built_in(built_in::INSTRUCTIONS, what), touch);
        }
        let control = if is_policy { Some(Control::Policy) } else { control(self.facts, file) };
        let hit = control.and_then(|control| self.control_hit(control, touch, content, real));
        // Settings in a scratch folder have no effect, unless an agent is then started there.
        let counts =
            |hit: &Hit<'_>| is_policy || hit.stop == crate::Stop::Hard || self.takes_effect(file);
        let Some(hit) = hit.filter(counts) else { return false };
        self.object(hit, touch);
        // Lifting the rule for settings or hooks must not open the rest of a folder.
        !touch.is_folder
    }

    /// Whether it makes a `.env` where there is none, as a copy of an example.
    fn starts_from_sample(&self, touch: Touch<'_>) -> bool {
        let is_sample = |path: &Path| secrets::is_sample(&names::lower_name(path));
        matches!(&touch.effect.origin.source, Some(WriteSource::File(from)) if is_sample(from))
            && is_environment_file(&touch.file.path)
            && word::is_known(&touch.file.lower)
            && self.facts.entry(&touch.file.path).is_none()
    }

    /// Whether a file of settings lies where something would read it.
    fn takes_effect(&self, file: &Located) -> bool {
        file.place != Place::Scratch
            && !names::is_in_dependency_folder(file.lower_inside(), self.facts.home())
    }

    fn control_hit(
        &self,
        control: Control,
        touch: Touch<'_>,
        content: Option<&Content>,
        real: &Path,
    ) -> Option<Hit<'static>> {
        let (rule, rest) = match (control, content) {
            (Control::Settings, _) => return Some(self.settings_hit(touch, content, real)),
            (Control::SettingsFolder, Some(Content::Touched)) => return None,
            (Control::SettingsFolder, Some(_)) => {
                (for_operation(OperationKind::AgentControls), ", where an agent's settings are")
            }
            (Control::SettingsFolder | Control::Extension, _) => (
                for_operation(OperationKind::AgentSettings),
                ", among an agent's settings, hooks and plugins",
            ),
            (Control::EditorSettings, Some(content)) if self.steers_editor_agent(content, real) => {
                (
                    for_operation(OperationKind::AgentSettings),
                    ", and with it what the editor's agent may do unasked",
                )
            }
            (Control::EditorSettings, _) => return None,
            (Control::Policy, _) => (built_in::POLICY, ", where the policy is kept"),
            (Control::GitHook, _) => {
                (for_operation(OperationKind::GitHooks), ", among git's hooks")
            }
            (Control::GitSettings, _) => {
                (for_operation(OperationKind::GitProgram), ", where git's settings are")
            }
            // Git itself tells users to remove a lock that a crash left behind.
            (Control::GitData, None) if touch.file.lower.ends_with(".lock") => return None,
            (Control::GitData, None) if self.facts.session.is_agents_own(&touch.file.path) => {
                return None;
            }
            (Control::GitData, _) => (built_in::GIT_FILES, ", among git's own files"),
        };
        Some(Hit::built_in(rule, touch.says(rest)))
    }

    /// Where the new text cannot be worked out, the command's own words decide.
    fn steers_editor_agent(&self, content: &Content, real: &Path) -> bool {
        let before = self.facts.text(real).unwrap_or_default();
        match content.applied_to(&before).filter(is_readable) {
            Some(after) => editor::changes_agent_keys(&before, &after),
            None if matches!(content, Content::Whole(Some(_))) => true,
            None => {
                matches!(&self.call.tool_input, ToolInput::Shell { command, .. } if editor::names_agent_key(command))
            }
        }
    }

    fn settings_hit(
        &self,
        touch: Touch<'_>,
        content: Option<&Content>,
        real: &Path,
    ) -> Hit<'static> {
        let (path, before) = (&touch.file.path, self.facts.text(real));
        let is_unread = before.is_none() && self.facts.entry(real).is_some();
        let after = content.map(|content| match content {
            Content::Touched => Some(before.clone().unwrap_or_default()),
            Content::Permissions => None,
            _ => content.applied_to(before.as_deref().unwrap_or_default()).filter(is_readable),
        });
        let unreadable = || {
            let what = touch.says(", an agent's settings, in a way that cannot be read");
            Hit::built_in(for_operation(OperationKind::AgentControls), what)
        };
        if after == Some(None) {
            return unreadable();
        }
        let (before, after) = (before.as_deref(), after.flatten());
        let lock = after.as_deref().and_then(|after| opened_lock(path, before, after));
        let (kind, what) = match (settings_change(path, before, after.as_deref()), lock) {
            (SettingsChange::HookOff(what), _) => {
                (OperationKind::HookOff, format!("{what}, in {{}}"))
            }
            (_, Some(name)) => (OperationKind::PublishLock, format!("turns on {name} in {{}}")),
            (SettingsChange::Protected(what), _) => {
                (OperationKind::AgentControls, format!("{what} in {{}}"))
            }
            _ if is_unread => return unreadable(),
            _ => (OperationKind::AgentSettings, touch.says(", an agent's settings")),
        };
        Hit::built_in(for_operation(kind), what)
    }

    pub(super) fn zones(&mut self, touch: Touch<'_>) {
        let file = touch.file;
        // `migrations/**` does not match the folder itself, but changing the folder changes its
        // files.
        let inside = touch.is_folder.then(|| {
            self.layout.locate_in(&file.path.join(word::FRAGMENT.to_string()), file.place.clone())
        });
        let zones = [
            (Zone::Red, built_in::RED, ", in a red zone"),
            (Zone::Authority, built_in::AUTHORITY, ", which only a person may change"),
        ];
        for (zone, rule, rest) in zones {
            for scope in PolicyScope::BOTH {
                let mut patterns = self.policy.zone(zone, scope);
                if file.below_project.is_none() && file.path.is_absolute() {
                    patterns.retain(|pattern| pattern.trim_start_matches('!').starts_with("~/"));
                }
                let patterns = patterns.iter().copied();
                let is_in = path::matches(patterns.clone(), file, touch.is_folder)
                    || inside.as_ref().is_some_and(|it| path::matches(patterns, it, false));
                if is_in && !self.is_disposable(touch) {
                    let (scope, quorum) = (Some(scope), self.policy.zone_quorum());
                    let hit = Hit { scope, quorum, ..Hit::built_in(rule, touch.says(rest)) };
                    self.object(super::committing::suited(hit, touch), touch);
                }
            }
        }
    }

    /// Whether a path in a zone is only a tool's copy or leftover of what the zone protects.
    pub(crate) fn is_disposable(&self, touch: Touch<'_>) -> bool {
        let kind = names::extension(names::file_name(&touch.file.lower));
        (touch.access == FileAccess::Delete && listed("pyc pyo ds_store swp", kind))
            || self
                .history
                .generated_folder(touch.file)
                .is_some_and(|it| !self.is_named_by_policy(it))
    }

    /// Whether a pattern in the policy names this folder, which is then not skipped as build
    /// output.
    pub(super) fn is_named_by_policy(&self, folder: &str) -> bool {
        let rules = self.path_rules.iter().flat_map(|(_, rule)| rule.patterns(RuleField::Path));
        self.policy.zones_name(folder)
            || rules.flat_map(|it| it.split('/')).any(|name| name.eq_ignore_ascii_case(folder))
    }
}

/// Longer settings are not read from the disk either.
fn is_readable(text: &impl AsRef<str>) -> bool {
    text.as_ref().len() <= MAX_TEXT_BYTES
}
