//! GraphQL: a query reads, and a mutation changes something.

use super::tokens::{CodeToken, Lexicon};
use crate::word;

/// Whether a document certainly holds nothing but queries.
pub(crate) fn only_queries(document: &str) -> bool {
    let mut depth = 0_usize;
    let mut starts_definition = true;
    let mut has_selection = false;
    for token in (Lexicon { comments: &["#"], ..Lexicon::default() }).tokens(document) {
        match token {
            CodeToken::Mark('{' | '(') => {
                has_selection |= token == CodeToken::Mark('{');
                starts_definition = false;
                depth += 1;
            }
            CodeToken::Mark(mark @ ('}' | ')')) => {
                depth = depth.saturating_sub(1);
                starts_definition = depth == 0 && mark == '}';
            }
            CodeToken::Mark('\n' | ',') => {}
            CodeToken::Name("query" | "subscription" | "fragment") => starts_definition = false,
            // What follows a whole query and is not known is taken for its fragments.
            CodeToken::Name(name) if has_selection && !word::is_known(name) => {}
            _ if starts_definition => return false,
            _ => {}
        }
    }
    has_selection
}

/// Whether the body of a request is JSON that holds only GraphQL queries.
pub(crate) fn is_query_request(body: &str) -> bool {
    let request = serde_json::from_str::<serde_json::Value>(body).unwrap_or_default();
    request.get("query").and_then(|query| query.as_str()).is_some_and(only_queries)
}
