//! `preset`: which preset the project follows. Its rules are applied in [`crate::defaults`].

use serde::Deserialize;
use toml::Spanned;
use vetogate_effects::OperationKind;
use vetogate_text::listed;

use crate::built_in::{APPROVAL, READ_SECRET, SEARCH_SECRET};
use crate::matching::scripts::named_in;
use crate::policy::Layer;
pub use crate::policy::sections::preset::{Preset, Section};
use crate::syntax::error::Mistake;
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope};

/// What to do instead, for all that the content preset never lets an agent send.
pub(crate) const HAND_IN: &str =
    "Save it as a draft in output/, and hand it in with `vetogate submit`. A person sends it.";

crate::built_in::rules! {
    ELSEWHERE = "content.write", Deny,
        "under `content`, changes a file outside `output/`, `proposals/` and scratch folders",
        "Here agents only prepare drafts and proposals. The rest belongs to the owner.",
        "Put drafts in output/. To suggest a change to another file, write it up in proposals/.";
    GOES_OUT = "content.publish", Hard,
        "under `content`, calls an MCP tool that publishes, sends or uploads",
        "Nothing goes out unless a person sends it.", HAND_IN;
    PROGRAM = "strict.program", Ask,
        "under `strict`, runs a program that nobody has described",
        "Vetogate cannot tell what this program does.", APPROVAL;
    TOOL = "strict.mcp", Ask,
        "under `strict`, calls any MCP tool",
        "This project asks about every call of a connected tool.", APPROVAL;
    WRITE = "strict.write", Ask,
        "under `strict`, writes or deletes any file",
        "This project asks about every change to a file.", APPROVAL;
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
pub(crate) struct Form(#[cfg_attr(test, schemars(with = "Preset"))] Option<Spanned<Preset>>);

pub(crate) fn compile(form: &Form, layer: &Layer) -> Result<Section, Mistake> {
    let Form(Some(preset)) = form else { return Ok(Preset::Code) };
    let mut lifted = layer.exceptions.iter().map(|exception| exception.text(RuleField::Id));
    match lifted.find(|rule| is_hard_for_content(rule)) {
        Some(rule) if *preset.get_ref() == Preset::Content => {
            let message = format!("this makes `{rule}` a hard deny; remove the exception to it");
            Err(Mistake::at(preset, message))
        }
        _ => Ok(*preset.get_ref()),
    }
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    for preset in [Preset::Content, Preset::Strict] {
        let follows = new.follows(preset);
        if follows != old.follows(preset) {
            let verb = if follows { "takes up" } else { "leaves" };
            changes.add(follows, format!("{verb} the {preset} preset"));
        }
    }
}

impl Policy {
    /// The project's preset, or else the user's.
    pub fn preset(&self) -> Preset {
        let [user, project] = PolicyScope::BOTH.map(|scope| self.layer(scope).sections.preset);
        if project == Preset::Code { user } else { project }
    }

    /// A project cannot leave the user's preset, so it may follow two.
    pub fn follows(&self, preset: Preset) -> bool {
        PolicyScope::BOTH.iter().any(|&scope| self.layer(scope).sections.preset == preset)
    }
}

/// Whether a built-in rule is about something leaving this machine.
pub(crate) fn is_about_sending(rule: &str) -> bool {
    let sends =
        |kind: &&OperationKind| listed("push send publish deploy cloud remote", kind.class());
    rule != OperationKind::UnknownTool.id()
        && OperationKind::ALL.iter().filter(sends).any(|kind| kind.id() == rule)
}

pub(crate) fn is_hard_for_content(rule: &str) -> bool {
    is_about_sending(rule)
        || [READ_SECRET.id, SEARCH_SECRET.id, OperationKind::PrintSecret.id()].contains(&rule)
}

/// The patterns that are added to a policy file's authority zone: its ledger and, under `content`
/// or `strict`, the scripts that it names. `above` is the user's policy, when this is the
/// project's.
pub(crate) fn authority_files(layer: &Layer, above: Option<&Layer>) -> Vec<String> {
    let sections = &layer.sections;
    let mut files = Vec::from_iter(sections.ledger.path.clone());
    if above.into_iter().chain([layer]).any(|it| it.sections.preset != Preset::Code) {
        files.extend(sections.ship.iter().flat_map(|target| target.scripts.clone()));
        files.extend(sections.produce.scripts.clone());
        let checks = sections.check.commands.iter().map(String::as_str);
        files.extend(checks.chain(sections.review.commands()).flat_map(named_in));
    }
    files.iter().map(|file| literal_pattern(file)).collect()
}

/// The path pattern for exactly this file, which is given from the project's root.
pub fn literal_pattern(file: &str) -> String {
    let escaped = file.chars().flat_map(|it| ["\\*?[]{}!".contains(it).then_some('\\'), Some(it)]);
    format!("/{}", escaped.flatten().collect::<String>())
}
