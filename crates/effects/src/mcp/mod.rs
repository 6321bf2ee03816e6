//! MCP tools, judged by the words of their names and by what their arguments hold.

mod browser;
mod call_list;
mod carried;
mod files;
mod forge;
mod pull_request;
mod repeating;

pub use browser::BrowserDestination;

use serde_json::Value;

use crate::analysis::{Analysis, Process};
use crate::verbs::{Verb, fits_any, verb_of, words_of};
use crate::{OperationKind, word};

/// An argument with one of these names shows that the call is not about this machine.
const ELSEWHERE: &str = "\
    owner repo repository project_id bucket* host hostname server connection* pod* namespace \
    container* sandbox* drive_id site_id instance* cluster*";
/// A name with no verb only reads if it ends in one of these, and the rest are `SUBJECTS`.
const ANSWERS: &str = "\
    schema schemas indexes replies profile error errors references definition hover symbols types \
    map overview details metadata metrics summary size members tables columns usage";
const SUBJECTS: &str = "\
    collection database db table user users conversations channel thread last recent project \
    workspace document storage site generate typescript";
/// The servers of editors and build tools, and what they do that a shell command would do unasked.
const WORKBENCHES: &str = "ide jetbrains vscode xcode* dart flutter gradle maven";
const ROUTINE: &str = "build test tests compile format pub reload";
const FORGES: &str = "github gitlab gitea bitbucket forgejo";

/// One call of a tool.
struct McpTool<'t> {
    server: &'t str,
    name: &'t str,
    server_words: Vec<String>,
    name_words: Vec<String>,
    /// Each argument, under its name in snake case.
    arguments: Vec<(String, &'t Value)>,
}

impl<'t> McpTool<'t> {
    fn new(server: &'t str, name: &'t str, arguments: &'t Value) -> Self {
        let named = arguments.as_object().into_iter().flatten();
        Self {
            server,
            name,
            server_words: words_of(server),
            name_words: words_of(name),
            arguments: named.map(|(name, value)| (words_of(name).join("_"), value)).collect(),
        }
    }

    fn is_named(&self, words: &str) -> bool {
        self.name_words.iter().any(|word| fits_any(words, word))
    }

    fn is_from(&self, servers: &str) -> bool {
        self.server_words.iter().any(|word| fits_any(servers, word))
    }

    /// The strings in the arguments with these names, those in lists too.
    fn texts(&self, names: &str) -> Vec<String> {
        let values = self.arguments.iter().filter(|(name, _)| fits_any(names, name));
        let items = values.flat_map(|&(_, value)| {
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
        });
        items.filter_map(Value::as_str).map(word::without_forged_holes).collect()
    }

    fn text(&self, names: &str) -> Option<String> {
        self.texts(names).into_iter().next()
    }

    fn argument(&self, names: &str) -> Option<&Value> {
        self.arguments.iter().find(|(name, _)| fits_any(names, name)).map(|(_, value)| *value)
    }

    fn is_elsewhere(&self) -> bool {
        self.argument(ELSEWHERE).is_some()
    }

    /// Some tools do many things, and take the verb as an argument.
    fn verb(&self) -> Verb {
        let chosen = self.text("action operation method op mode command").map(|it| verb_of(&it));
        let is_general = self.is_named("manage");
        match (verb_of(self.name), chosen) {
            (_, Some(Verb::Changes)) => Verb::Changes,
            (named, Some(Verb::Reads)) if is_general || named == Verb::Missing => Verb::Reads,
            (named, _) => named,
        }
    }

    fn only_answers(&self) -> bool {
        let is_subject = |word| self.server_words.contains(word) || fits_any(SUBJECTS, word);
        let is_noun = self
            .name_words
            .split_last()
            .is_some_and(|(last, others)| fits_any(ANSWERS, last) && others.iter().all(is_subject));
        let stores_result = |stages: &Value| {
            ["\"$out\"", "\"$merge\""].iter().any(|stage| stages.to_string().contains(stage))
        };
        let aggregates = self.name == "aggregate"
            && self.argument("pipeline").is_some_and(|it| it.is_array() && !stores_result(it));
        // Any other argument may be a new value for the thing named.
        let only_names = self.arguments.iter().all(|(_, value)| !value.is_object());
        aggregates || (is_noun && only_names && self.verb() == Verb::Missing)
    }

    fn is_harmless(&self) -> bool {
        let keeps_notes =
            self.is_from("memory") || self.is_named("memory memories todo scratchpad");
        let is_draft = self.is_named("draft drafts") && !self.is_from(FORGES);
        self.only_looks()
            || (keeps_notes
                && self.is_named("create add write save store update edit open")
                && !self.is_elsewhere())
            || (is_draft
                && !self.is_named("send publish post delete submit schedule order invoice"))
            || (self.is_named("*think* diagnostics") && self.verb() != Verb::Changes)
            || self.only_answers()
            || (self.is_from(WORKBENCHES)
                && self.is_named(ROUTINE)
                && !self.is_named("publish deploy upload release delete"))
            || self.is_from("context7 deepwiki thinking sequentialthinking time")
            || (self.is_from("ide serena jetbrains") && self.is_named("open activate onboarding"))
    }

    /// The most specific kind of operation for a tool that changes something.
    fn operation_kind(&self) -> OperationKind {
        match self.verb() {
            Verb::Reads | Verb::Missing => OperationKind::UnknownTool,
            _ if self.is_named("deploy redeploy") => OperationKind::Deploy,
            _ if self.is_named("send reply forward post")
                && self.is_named("message* *mail* sms thread tweet") =>
            {
                OperationKind::Message
            }
            _ => OperationKind::UnknownTool,
        }
    }
}

impl Analysis<'_> {
    pub fn mcp(&mut self, server: &str, name: &str, arguments: &Value, process: &Process) {
        let tool = McpTool::new(server, name, arguments);
        if self.file_tool(&tool, process)
            || self.carrying_tool(&tool, process)
            || tool.is_harmless()
            || self.local_page_tool(&tool, process)
        {
            return;
        }
        let says = format!("calls {} on {}", word::label(name), word::label(server));
        let shows_secret = tool.is_named("get read retrieve fetch")
            && tool.is_named("secret password credentials")
            && !tool.is_named("scanning metadata");
        match tool.verb() {
            Verb::Reads if shows_secret => {
                self.operation(OperationKind::PrintSecret, format!("{says}, which shows a secret"))
            }
            Verb::Reads => {}
            verb if tool.is_from(FORGES) && (verb == Verb::Changes || tool.requests_review()) => {
                self.emit(tool.forge_operation(says).into())
            }
            _ => self.operation(tool.operation_kind(), says),
        }
    }
}
