//! The one layout of a request. The terminal and the web style these blocks and leave none out, so
//! what a person sees is what they sign.
//!
//! Text is kept as the asker wrote it, and each screen escapes it in its own way. The patterns here
//! name every field, so that a new field does not compile until it has a place.

mod block;

use vetogate_sign::{Content, Kind, Quorum, RequestBody, Scope, Section};

pub use block::{Block, BlockLine, PolicyDirection, ShortArgument, answer_type};

#[derive(Debug, Clone, PartialEq)]
pub struct RequestLayout {
    /// What an approval does, in the asker's words. It follows "This".
    pub consequence: String,
    pub blocks: Vec<Block>,
    /// Who asks, where, and under which rules.
    pub details: Vec<Detail>,
}

/// A value under a label of ours, which no asker can choose.
#[derive(Debug, Clone, PartialEq)]
pub struct Detail {
    pub label: &'static str,
    pub value: String,
}

impl RequestLayout {
    pub fn of(body: &RequestBody) -> Self {
        let RequestBody {
            version: _,
            project,
            session,
            actor,
            person,
            consequence,
            scopes,
            quorum,
            content,
        } = body;
        let (blocks, about_content) = content_of(content);
        let asker = match person {
            Some(person) if person != actor => format!("{actor}, working for {person}"),
            _ => actor.clone(),
        };
        let mut details = vec![detail("Kind", meaning(content.kind()))];
        details.extend(scopes.iter().map(|Scope { rule, target }| match target.as_str() {
            "" => detail("Rule", rule),
            target => detail("Rule", format!("{rule} on {target}")),
        }));
        details.extend(about_content);
        details.push(detail("Asked by", asker));
        details.extend(session.iter().map(|session| detail("Session", session)));
        details.push(detail("Project", project));
        details.extend((*quorum != Quorum::ONE).then(|| detail("Takes", quorum)));
        Self { consequence: consequence.clone(), blocks, details }
    }
}

fn detail(label: &'static str, value: impl ToString) -> Detail {
    Detail { label, value: value.to_string() }
}

fn content_of(content: &Content) -> (Vec<Block>, Option<Detail>) {
    let section = |Section { title, text }: &Section| Block::text(title, text);
    match content {
        Content::Call { tool, input, directory, facts } => {
            let mut blocks = Block::arguments(tool, input);
            blocks.extend(facts.iter().map(section));
            (blocks, Some(detail("Folder", directory)))
        }
        Content::Questions { id, questions } => {
            (questions.iter().cloned().map(Block::Question).collect(), Some(detail("Id", id)))
        }
        Content::Policy { text, previous, loosens, tightens } => {
            let mut blocks = Block::policy_changes(loosens, tightens);
            blocks.push(Block::text("The whole new policy", text));
            (blocks, previous.map(|digest| detail("Replaces", digest)))
        }
        Content::Resume { pause } => (Vec::new(), Some(detail("Pause", pause))),
        Content::Document { kind, sections } => {
            let warning = (!is_document(*kind)).then(|| {
                Block::Warning(format!(
                    "This is filed as a {kind} request, but holds only text. Vetogate never files one like it."
                ))
            });
            (warning.into_iter().chain(sections.iter().map(section)).collect(), None)
        }
    }
}

/// The kind decides what an approval gives, whatever the asker's words say.
fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Call => "a tool call",
        Kind::Question => "questions",
        Kind::Plan => "a plan, which opens its paths",
        Kind::Override => "an override, which needs no plan",
        Kind::Proposal => "a proposal, which is applied once signed",
        Kind::Draft => "a draft's text, which publishes nothing",
        Kind::Release => "a release, which can then be published",
        Kind::Code => "a code review, which lets it be merged",
        Kind::Policy => "a new policy",
        Kind::Resume => "the end of a pause",
        Kind::Disclosure => "private text, which is then no longer private",
    }
}

fn is_document(kind: Kind) -> bool {
    match kind {
        Kind::Call | Kind::Question | Kind::Policy | Kind::Resume => false,
        Kind::Plan
        | Kind::Override
        | Kind::Proposal
        | Kind::Draft
        | Kind::Release
        | Kind::Code
        | Kind::Disclosure => true,
    }
}
