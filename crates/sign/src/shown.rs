//! Exactly what a human is shown. A decision is derived from this and nothing else, so whoever
//! files a request cannot display one thing and have another granted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vetogate_sys::{Digest, Id, Version};

use crate::{Kind, Questions, Quorum, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestBody {
    pub version: Version,
    pub project: String,
    /// The agent session that asks.
    pub session: Option<String>,
    /// Who asks, such as `claude` or a script's name.
    pub actor: String,
    /// The signer whose agent asks, where that is known.
    pub person: Option<String>,
    /// In plain words: "pushes 3 commits to main on origin".
    pub consequence: String,
    /// Each rule that asks, with its target. An approval can be widened to these.
    pub scopes: Vec<Scope>,
    pub quorum: Quorum,
    pub content: Content,
}

impl RequestBody {
    /// A request that one signer decides, with no agent session and no rule behind it.
    pub fn new(project: &str, actor: &str, consequence: &str, content: Content) -> Self {
        Self {
            version: Version,
            project: project.to_owned(),
            session: None,
            actor: actor.to_owned(),
            person: None,
            consequence: consequence.to_owned(),
            scopes: Vec::new(),
            quorum: Quorum::ONE,
            content,
        }
    }

    /// Whether these signers are enough to approve it.
    pub fn is_approvable_by(&self, names: &BTreeSet<String>) -> bool {
        self.quorum.is_met_by(names, self.person.as_deref())
    }

    pub fn digest(&self) -> Digest {
        Digest::of_json(json!(self))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Content {
    /// `facts` are what the call depends on: a script's text, the commits to be pushed.
    Call { tool: String, input: Value, directory: String, facts: Vec<Section> },
    /// A fresh `id` keeps an earlier answer to the same words from being replayed.
    Questions { id: Id, questions: Questions },
    /// `text` is the whole of the new version; `previous` is the digest of the one before.
    Policy { text: String, previous: Option<Digest>, loosens: Vec<String>, tightens: Vec<String> },
    /// Ends the pause that was given this id, and no later one.
    Resume { pause: Id },
    /// Any other kind of request.
    Document { kind: Kind, sections: Vec<Section> },
}

impl Content {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Call { .. } => Kind::Call,
            Self::Questions { .. } => Kind::Question,
            Self::Policy { .. } => Kind::Policy,
            Self::Resume { .. } => Kind::Resume,
            Self::Document { kind, .. } => *kind,
        }
    }

    /// What an exact grant covers. It leaves out who asks, so a retry in a new session fits.
    pub fn digest(&self) -> Digest {
        Digest::of_json(json!(self))
    }

    /// For a call, a digest that stays the same when only its facts change.
    pub fn digest_without_facts(&self) -> Option<Digest> {
        let Self::Call { tool, input, directory, .. } = self else { return None };
        Some(Digest::of_json(json!([tool, input, directory])))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub title: String,
    pub text: String,
}
