//! What the `content` and `strict` presets add to the built-in rules.

use std::path::Path;

use vetogate_effects::{
    Content, Effect, EffectKind, Entry, OperationKind, Run, ToolInput, word, words_of,
};
use vetogate_text::listed;

use crate::built_in::BY_HAND;
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::{Place, below};
use crate::matching::{FileAccess, RuleSubject};
use crate::sections::preset::{self, Preset};
use crate::sections::produce;
use crate::{Stop, only_reads};

const DRAFT_FOLDERS: [&str; 2] = ["output", "proposals"];
/// In the name of a tool that changes something, these mean that it goes out.
const SENDING: &str = "publish unpublish send upload share schedule broadcast deploy release \
    tweet retweet toot repost forward invite";
/// These do too, unless it is a draft.
const PUBLIC_THINGS: &str = "post posts article comment reply message email mail campaign \
    newsletter story reel video episode";

impl Judge<'_> {
    pub(crate) fn presets(&mut self, effects: &[Effect]) {
        if self.policy.follows(Preset::Content) {
            effects.iter().for_each(|effect| self.for_content(effect));
        }
        if self.policy.follows(Preset::Strict) {
            if let ToolInput::Mcp { .. } = self.call.tool_input {
                let hit = Hit::built_in(preset::TOOL, format!("calls the tool {}", self.call.tool));
                self.report(hit, &self.subject(None), self.call.tool.clone());
            }
            effects.iter().for_each(|effect| self.for_strict(effect));
        }
    }

    /// Applies the preset to an objection: under `content`, an ask about sending or about reading a
    /// secret becomes a hard deny.
    pub(crate) fn hardened<'h>(&self, hit: Hit<'h>, subject: &RuleSubject<'_>) -> Hit<'h> {
        if !self.policy.follows(Preset::Content) || !preset::is_hard_for_content(hit.rule) {
            return hit;
        }
        // Paid production sends approved text to a service. That still asks.
        let produces = |run| produce::named_by(self.policy, run).is_some();
        if hit.rule == OperationKind::Http.id() && subject.commands(true).any(produces) {
            return hit;
        }
        let way_out = match hit.way_out {
            _ if preset::is_about_sending(hit.rule) => preset::HAND_IN.to_owned(),
            way_out if way_out.contains("approval") => BY_HAND.to_owned(),
            way_out => way_out,
        };
        Hit { stop: Stop::Hard, way_out, ..hit }
    }

    fn for_content(&mut self, effect: &Effect) {
        if let EffectKind::Operation(operation) = &effect.kind
            && operation.kind == OperationKind::UnknownTool
            && self.tool_sends()
        {
            let what =
                format!("{}, which publishes, sends or uploads", word::display(&operation.says));
            self.report(
                Hit::built_in(preset::GOES_OUT, what),
                &self.subject(Some(effect)),
                operation.aim(),
            );
        }
        self.each_change(effect, |judge, touch| {
            let ignores_case = judge.context.ignores_case;
            let is_open = match &touch.file.place {
                Place::Project(root) => DRAFT_FOLDERS
                    .iter()
                    .any(|name| below(&touch.file.path, &root.join(name), ignores_case).is_some()),
                Place::Scratch => true,
                Place::Outside => false,
            };
            let rest = ", which is outside output/ and proposals/";
            (!is_open).then(|| Hit::built_in(preset::ELSEWHERE, touch.says(rest)))
        });
    }

    fn tool_sends(&self) -> bool {
        let ToolInput::Mcp { name, arguments, .. } = &self.call.tool_input else { return false };
        let words = words_of(name);
        let has = |list| words.iter().any(|word| listed(list, word));
        let is_draft = has("draft drafts")
            || arguments.get("status").is_some_and(|status| status == "draft")
            || arguments.get("draft").is_some_and(|draft| draft == true);
        let only_sorts = has("label labels archive mark move flag download");
        has(SENDING) || (has(PUBLIC_THINGS) && !is_draft && !only_sorts)
    }

    fn for_strict(&mut self, effect: &Effect) {
        if let EffectKind::Run(run) = &effect.kind
            && !self.is_known_program(effect, run)
        {
            let command = word::display(&run.words.join(" "));
            let hit =
                Hit::built_in(preset::PROGRAM, format!("runs `{command}`, an unknown program"));
            self.report(hit, &self.subject(Some(effect)), command);
        }
        self.each_change(effect, |_, touch| Some(Hit::built_in(preset::WRITE, touch.says(""))));
    }

    fn is_known_program(&self, effect: &Effect, run: &Run) -> bool {
        let is_reader = || only_reads(self.call, std::slice::from_ref(effect));
        !run.by_path && (!run.operands.is_empty() || is_reader())
    }

    /// Calls `objection` for each file that the effect changes.
    fn each_change(
        &mut self,
        effect: &Effect,
        objection: impl Fn(&Self, Touch<'_>) -> Option<Hit<'static>>,
    ) {
        let (paths, access, only_makes): (Vec<&Path>, _, _) = match &effect.kind {
            EffectKind::Write { target, content, .. } => {
                (vec![&target.path], FileAccess::Write, *content == Content::Touched)
            }
            EffectKind::Delete { target, .. } => (vec![&target.path], FileAccess::Delete, false),
            EffectKind::Discard(paths) => {
                (paths.iter().map(AsRef::as_ref).collect(), FileAccess::Delete, false)
            }
            _ => return,
        };
        for path in paths {
            let is_folder = self.facts.entry(path) == Some(Entry::Folder);
            let touch = Touch { effect, file: &self.layout.locate(path), access, is_folder };
            if let Some(hit) = objection(self, touch).filter(|_| !(is_folder && only_makes)) {
                self.object(hit, touch);
            }
        }
    }
}
