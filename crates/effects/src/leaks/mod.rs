//! Where secrets, and the text of files, go within one call.
//!
//! A hole in a word may be followed by a tag, which says what the hole stands for: see [`Carried`].
//! Reading `.env` into a word, or `$(gh auth token)`, is first recorded as showing a secret. That
//! is taken back at the end of the call if the secret only went into variables, or to its issuer.

mod compose;
mod dotenv;
mod issuers;
mod line;
mod line_filters;
mod looks;
mod outflow;
mod requests;

use std::rc::Rc;

pub use dotenv::{is_environment_file, may_drop_secret, may_show_secret};

use crate::analysis::Analysis;
use crate::carried::{Carried, Leaks};
use crate::stream::Stream;
use crate::{Effect, EffectKind, OperationKind, Origin};

impl Analysis<'_> {
    /// The output of a command that prints a token of this issuer's.
    pub fn token_of(&self, issuer: &str) -> Stream {
        let source = self.origin.commands.last().copied();
        Stream::line(&self.leaks.hole(Carried::Secret { name: issuer.to_owned(), source }))
    }

    /// Whether the present command's description has already said so.
    pub fn has_printed_secret(&self) -> bool {
        self.effects.last().is_some_and(|last| {
            matches!(&last.kind, EffectKind::Operation(it) if it.kind == OperationKind::PrintSecret)
                && last.origin.commands == self.origin.commands
        })
    }

    /// Takes back the prints and reads whose secrets nobody gets to see.
    pub fn settle_leaks(&mut self) {
        if self.leaks.kept.is_empty() {
            return;
        }
        if self.effects.iter().any(shows_variables) {
            self.leaks.lose_all();
        }
        let Leaks { kept, lost, .. } = &self.leaks;
        self.effects.retain_mut(|effect| {
            let command = effect.origin.commands.last();
            let is_kept = command.is_some_and(|it| kept.contains(it) && !lost.contains(it));
            match &effect.kind {
                EffectKind::Operation(it) if it.kind == OperationKind::PrintSecret => !is_kept,
                EffectKind::Read(target) if is_kept && is_environment_file(&target.path) => {
                    let origin = Origin { hides_secrets: true, ..Origin::clone(&effect.origin) };
                    effect.origin = Rc::new(origin);
                    true
                }
                _ => true,
            }
        });
    }
}

/// Whether it traces the shell's commands, or fills a template from the environment.
fn shows_variables(effect: &Effect) -> bool {
    let EffectKind::Run(run) = &effect.kind else { return false };
    let traces = |word: &String| {
        matches!(word.as_str(), "xtrace" | "verbose")
            || (word.starts_with('-') && !word.starts_with("--") && word.contains(['x', 'v']))
    };
    match run.words.split_first().map(|(name, rest)| (name.as_str(), rest)) {
        Some(("envsubst", _)) => true,
        Some(("set", options)) => options.iter().any(traces),
        Some(("bash" | "sh" | "zsh", words)) => {
            words.iter().take_while(|it| it.starts_with('-')).any(traces)
        }
        _ => false,
    }
}
