//! A mistake in a policy file, and where it is.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::Spanned;

use crate::PolicyScope;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct PolicyError {
    pub scope: PolicyScope,
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    /// The bytes of the file that are at fault.
    pub span: Range<usize>,
}

impl PolicyError {
    /// The message above the offending line of `text`, with the mistake underlined.
    pub fn render(&self, file_name: &str, text: &str, colour: bool) -> String {
        let span = text.get(self.span.clone()).map_or(0..0, |_| self.span.clone());
        let snippet =
            Snippet::source(text).path(file_name).annotation(AnnotationKind::Primary.span(span));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[Level::ERROR.primary_title(&self.message).element(snippet)])
    }
}

/// A mistake whose file is not yet known.
pub(crate) struct Mistake {
    span: Range<usize>,
    message: String,
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self { span: place.span(), message: message.into() }
    }

    pub fn in_file(self, text: &str, scope: PolicyScope) -> PolicyError {
        let line = 1 + text.bytes().take(self.span.start).filter(|&byte| byte == b'\n').count();
        PolicyError { scope, line, message: self.message, span: self.span }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        // Serde quotes the unknown name first, and then each one that it expected.
        let message = error.message();
        let mut names = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find_map(|(start, kind)| message.starts_with(start).then_some(kind));
        let message = match (kind, names.next()) {
            (Some(kind), Some(name)) => unknown(kind, name, names),
            _ => message.replace("missing field", "missing key"),
        };
        Self { span: error.span().unwrap_or_default(), message }
    }
}

/// Says that a name is not known, and which known one is nearest.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const NEAR: f64 = 0.6;
    const FEW: usize = 12;
    let known: Vec<_> = known.collect();
    let likeness = |other: &str| {
        let holds = other.contains(name) || name.contains(other);
        strsim::normalized_damerau_levenshtein(name, other) + if holds { NEAR / 2.0 } else { 0.0 }
    };
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) >= NEAR || known.len() > FEW => {
            format!("unknown {kind} `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown {kind} `{name}`; expected `{}`", known.join("`, `")),
    }
}
