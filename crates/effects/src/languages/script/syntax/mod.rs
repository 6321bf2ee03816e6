//! The one form into which every scripting language is put, so that one evaluator reads them all.

mod javascript;
mod loose;
mod node;
mod python;
mod tree;

pub(super) use node::{Loop, Node, ScriptFunction};

use crate::catalogue::Language;

/// `None` when the text nests too deeply or takes too much work to parse.
pub(super) fn parse(text: &str, language: Language) -> Option<Node> {
    match language {
        Language::Python => tree::parse(text, &tree_sitter_python::LANGUAGE.into(), python::lower),
        // The grammar of TypeScript with JSX reads JavaScript too.
        Language::Javascript => {
            tree::parse(text, &tree_sitter_typescript::LANGUAGE_TSX.into(), javascript::lower)
        }
        _ => loose::parse(text, language),
    }
}
