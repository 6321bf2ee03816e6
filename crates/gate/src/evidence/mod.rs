//! What a person is shown about a call: its consequence, and the facts that an approval binds.
//!
//! All of it is worked out afresh for each try, so an approval stops fitting when a fact changes.

mod abridge;
mod contents;
mod pushes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use vetogate_effects::{Call, EffectKind, Inquiry, OperationKind, ToolInput, word};
use vetogate_policy::{Finding, Verdict};
use vetogate_sign::{Content, RequestBody, Scope, Section};
use vetogate_sys::Digest;

use self::abridge::abridged;
use crate::saving::AtRisk;
use crate::{CallFacts, Evaluation, Purpose, evaluate};

/// A finding about more files than this is one scope, for exactly those files.
const MOST_FILE_SCOPES: usize = 1000;

pub struct Evidence<'a> {
    pub call: &'a Call,
    pub evaluation: &'a Evaluation,
    pub facts: &'a CallFacts<'a>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn at_risk(&self) -> AtRisk<'a> {
        AtRisk::of(self.call, self.evaluation, self.facts)
    }

    /// The request for this call, apart from who asks.
    pub fn shown(&self, project: &str, actor: &str, mut input: Value) -> RequestBody {
        // A model words this anew on each try, and nothing runs it.
        if let (ToolInput::Shell { .. }, Some(fields)) =
            (&self.call.tool_input, input.as_object_mut())
        {
            fields.shift_remove("description");
        }
        let inquiry = Inquiry::new(self.facts);
        let mut sections =
            [self.pushes(), self.scripts(&inquiry), self.contents(&inquiry)].concat();
        if inquiry.has_unknowns() {
            let text = abridged(inquiry.take_unknowns().iter().map(ToString::to_string).collect());
            sections.push(Section { title: "What is not known".to_owned(), text });
        }
        let content = Content::Call {
            tool: self.call.tool.clone(),
            input,
            directory: self.facts.resolved(&self.call.cwd).to_string_lossy().into_owned(),
            facts: sections.into_iter().chain(self.undoing()).chain([self.objections()]).collect(),
        };
        RequestBody {
            scopes: self.scopes(),
            quorum: self.evaluation.judgement.quorum(),
            ..RequestBody::new(project, actor, &self.consequence(), content)
        }
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.evaluation.objections()
    }

    fn consequence(&self) -> String {
        let mut parts = Vec::new();
        for finding in self.findings() {
            let part = self.push_in_words(finding).unwrap_or_else(|| finding.what.clone());
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        word::display(&parts.join(", and "))
    }

    /// The same words may come to meet another rule, or to hit another stash or database.
    fn objections(&self) -> Section {
        let line =
            |it: &Finding| word::display(&format!("[{}] This {}. {}", it.rule, it.what, it.why));
        Section {
            title: "Why it needs a yes".to_owned(),
            text: abridged(self.findings().map(line).collect()),
        }
    }

    /// Whether the call may do what `scope` names, although none of its `own` scopes says so.
    pub fn may_also_reach(&self, own: &[Scope], scope: &Scope) -> bool {
        let lacks_facts = self.findings().any(|it| it.rule == OperationKind::Unknown.id());
        let hole = word::display(&word::unknown());
        let may_be_it = |own: &Scope| {
            own.family() == scope.family() && (lacks_facts || own.target.contains(&hole))
        };
        self.pushes_among_all(&scope.target) || own.iter().any(may_be_it)
    }

    fn scopes(&self) -> Vec<Scope> {
        let of = |finding: &Finding| {
            let scope = |target| Scope { rule: finding.rule.clone(), target };
            self.targets(finding).into_iter().map(scope).collect::<Vec<_>>()
        };
        self.findings().flat_map(of).collect()
    }

    fn targets(&self, finding: &Finding) -> Vec<String> {
        let pushed = self.push_targets(finding);
        let named = match finding.targets.len() {
            _ if !pushed.is_empty() => pushed,
            1..=MOST_FILE_SCOPES => finding.targets.clone(),
            _ => vec![finding.target.clone()],
        };
        // Two unknowns look alike and need not be the same, so the call itself is the target.
        let hole = word::display(&word::unknown());
        let exact = |target: String| match target.contains(&hole)
            || [OperationKind::Unreadable, OperationKind::Unknown]
                .map(OperationKind::id)
                .contains(&finding.rule.as_str())
        {
            true => format!("{target} ({})", Digest::of(crate::item(self.call))),
            false => target,
        };
        named.into_iter().map(exact).collect()
    }

    /// The scripts and task files that were read to learn what the call does.
    fn scripts(&self, facts: &Inquiry<'_>) -> Vec<Section> {
        let section = |path: &PathBuf| {
            let text = facts.text(path)?;
            // The agent can read the queue, which must not become a way to a secret.
            let text = match self.is_secret(path) {
                true => format!("A secret, so it is not shown. SHA-256 {}", Digest::of(text)),
                false => text,
            };
            Some(Section { title: format!("The text of {}", self.name(path)), text })
        };
        self.evaluation
            .consulted
            .iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter_map(section)
            .collect()
    }

    /// Whether the policy would stop the agent from reading the file.
    fn is_secret(&self, path: &Path) -> bool {
        let tool_input = ToolInput::Read { paths: vec![path.to_string_lossy().into_owned()] };
        let read = Call { tool: "Read".into(), cwd: self.call.cwd.clone(), tool_input };
        let evaluation =
            evaluate(&read, self.evaluation.project.as_deref(), self.facts, Purpose::Check);
        !evaluation.is_ok_and(|it| {
            it.judgement.verdict() == Verdict::Pass && it.judgement.reads_private.is_none()
        })
    }

    fn contents(&self, facts: &Inquiry<'_>) -> Vec<Section> {
        let (mut changed, mut read, mut committed) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let acts: Vec<_> = self.findings().map(|finding| &finding.origin.span).collect();
        let has_operation =
            self.evaluation.effects.iter().any(|it| matches!(it.kind, EffectKind::Operation(_)));
        for effect in self.evaluation.effects.iter() {
            match &effect.kind {
                EffectKind::Write { target, .. } | EffectKind::Delete { target, .. } => {
                    changed.insert(target.path.clone());
                }
                EffectKind::Discard(paths) => changed.extend(paths.iter().cloned()),
                EffectKind::Commit(paths) if has_operation => {
                    committed.extend(paths.iter().cloned())
                }
                EffectKind::CommitChanges { root, with_unstaged } if has_operation => {
                    committed.extend(facts.to_commit(root, *with_unstaged))
                }
                EffectKind::Read(target)
                    if has_operation && acts.contains(&&effect.origin.span) =>
                {
                    read.insert(target.path.clone());
                }
                _ => {}
            }
        }
        let lists = [
            (
                "Files that it changes or removes, as they are now",
                self.evaluation.objected_to_among(&changed, &self.call.cwd, self.facts),
            ),
            ("Files that it reads", read),
            ("Files that it commits", committed),
        ];
        let section = |(title, paths): (&str, BTreeSet<PathBuf>)| {
            let text = contents::listing(&paths, |path| self.name(path));
            (!text.is_empty()).then(|| Section { title: title.to_owned(), text })
        };
        lists.into_iter().filter_map(section).collect()
    }

    fn undoing(&self) -> Option<Section> {
        Some(Section { title: "Can it be undone".to_owned(), text: self.at_risk().promise()? })
    }

    fn root(&self) -> &Path {
        self.evaluation.project.as_deref().unwrap_or(&self.call.cwd)
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root()).unwrap_or(path).to_string_lossy().into_owned()
    }
}
