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

/// Whether a document is one mutation that only marks review threads as resolved, or as open.
pub(crate) fn only_resolves_threads(document: &str) -> bool {
    let lexicon = Lexicon { comments: &["#"], ..Lexicon::default() };
    let mut tokens = lexicon.tokens(document).into_iter().filter(|it| *it != CodeToken::Mark('\n'));
    // The lexicon does not know block strings and escapes, which could hide a field.
    let is_plain =
        word::is_known(document) && !document.contains("\"\"\"") && !document.contains('\\');
    if !is_plain || tokens.next() != Some(CodeToken::Name("mutation")) {
        return false;
    }
    let (mut open, mut fields) = (Vec::new(), Vec::new());
    for token in tokens {
        match token {
            CodeToken::Mark(mark @ ('{' | '(')) => open.push(mark),
            CodeToken::Mark('}' | ')') => drop(open.pop()),
            _ if open != ['{'] || token == CodeToken::Mark(',') => {}
            // What came before is an alias.
            CodeToken::Mark(':') => drop(fields.pop()),
            _ => fields.push(token),
        }
    }
    let resolves = |field: &CodeToken<'_>| {
        matches!(field, CodeToken::Name("resolveReviewThread" | "unresolveReviewThread"))
    };
    !fields.is_empty() && fields.iter().all(resolves)
}

/// Whether the body of a request is JSON that holds only GraphQL queries.
pub(crate) fn is_query_request(body: &str) -> bool {
    let request = serde_json::from_str::<serde_json::Value>(body).unwrap_or_default();
    request.get("query").and_then(|query| query.as_str()).is_some_and(only_queries)
}
