//! The evaluation of one call as plain data, with secrets masked.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use vetogate_effects::{Call, Effect, EffectKind, word};
use vetogate_gate::Evaluation;
use vetogate_policy::{Finding, Verdict};
use vetogate_text::mask;

#[derive(Serialize)]
pub struct Explanation<'a> {
    version: u32,
    pub verdict: Verdict,
    tool: &'a str,
    pub project: Option<&'a Path>,
    pub findings: Vec<ExplainedFinding<'a>>,
    pub effects: Vec<ExplainedEffect>,
    pub exceptions: Vec<AppliedException<'a>>,
    /// What a yes at the host's prompt would be remembered for.
    pub remembers: Vec<String>,
    /// The earlier yeses of the call's session for which the hook lets it pass.
    pub remembered: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct ExplainedFinding<'a> {
    pub rule: &'a str,
    pub verdict: Verdict,
    pub hard: bool,
    pub signature_only: bool,
    pub what: String,
    pub why: &'a str,
    pub way_out: String,
    /// Bytes of the command.
    pub span: Range<usize>,
    pub via: Vec<String>,
}

#[derive(Serialize, PartialEq)]
pub struct ExplainedEffect {
    pub kind: &'static str,
    pub subject: String,
    span: Range<usize>,
    via: Vec<String>,
}

#[derive(Serialize)]
pub struct AppliedException<'a> {
    pub rule: &'a str,
    pub why: &'a str,
}

impl<'a> Explanation<'a> {
    pub fn of(call: &'a Call, ruling: &'a Evaluation) -> Self {
        let excepted = ruling.judgement.excepted.iter();
        let reliefs = ruling.judgement.findings.iter().map(|it| &it.relief);
        let near_misses = reliefs.filter_map(|it| it.near_miss.as_deref()).map(readable);
        Self {
            version: 1,
            verdict: ruling.judgement.verdict(),
            tool: &call.tool,
            project: ruling.project.as_deref(),
            findings: ruling.judgement.findings.iter().map(objection).collect(),
            effects: ruling.effects.iter().map(|effect| describe(effect, &call.cwd)).collect(),
            exceptions: excepted
                .map(|it| AppliedException { rule: &it.rule, why: &it.why })
                .collect(),
            remembers: ruling.offers().iter().map(|it| readable(&it.words)).collect(),
            remembered: Vec::new(),
            notes: near_misses.chain(ruling.caveats.iter().map(ToString::to_string)).collect(),
        }
    }
}

fn readable(text: &str) -> String {
    mask(&word::display(text))
}

fn objection(finding: &Finding) -> ExplainedFinding<'_> {
    ExplainedFinding {
        rule: &finding.rule,
        verdict: finding.verdict,
        hard: finding.hard,
        signature_only: finding.signature_only,
        what: readable(&finding.what),
        why: &finding.why,
        way_out: readable(&finding.way_out),
        span: finding.origin.span.clone(),
        via: finding.origin.via.iter().map(|command| readable(command)).collect(),
    }
}

fn describe(effect: &Effect, cwd: &Path) -> ExplainedEffect {
    let name = |path: &PathBuf| match path.strip_prefix(cwd).unwrap_or(path).to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        name => name.into_owned(),
    };
    let names = |paths: &[PathBuf]| paths.iter().map(name).collect::<Vec<_>>().join(", ");
    let (kind, subject) = match &effect.kind {
        EffectKind::Run(run) => ("run", run.words.join(" ")),
        EffectKind::Read(target) => ("read", name(&target.path)),
        EffectKind::Search(search) => ("search", name(&search.files.root)),
        EffectKind::Probe(search) => ("probe", name(&search.files.root)),
        EffectKind::Write { target, content, .. } => (content.verb(), name(&target.path)),
        EffectKind::Delete { target, .. } => ("delete", name(&target.path)),
        EffectKind::Discard(paths) => ("discard", names(paths)),
        EffectKind::Commit(paths) => ("commit", names(paths)),
        EffectKind::CommitChanges { root, .. } => ("commit", names(std::slice::from_ref(root))),
        EffectKind::Fetch { host } => ("fetch", host.clone()),
        EffectKind::Operation(operation) => (operation.kind.id(), operation.says.clone()),
    };
    let via = effect.origin.via.iter().map(|command| readable(command)).collect();
    ExplainedEffect { kind, subject: readable(&subject), span: effect.origin.span.clone(), via }
}
