//! A stop in words: what, why and the way out.

use vetogate_effects::word;
use vetogate_policy::{Finding, Repeat};
use vetogate_text::{escape, excerpt};

use crate::Evaluation;

/// More findings than this are only counted.
const MAX_FINDINGS: usize = 3;
const MAX_LINE_BYTES: usize = 600;

/// A few lines for the agent, or for the person at the host's prompt. `way_out` replaces that of
/// the findings.
pub fn stop_message(evaluation: &Evaluation, way_out: Option<&str>) -> String {
    let findings = &evaluation.judgement.findings;
    let shown = || findings.iter().take(MAX_FINDINGS);
    let mut lines = Vec::new();
    for finding in shown() {
        lines.push(format!("Vetogate [{}]: {}", finding.rule, what(finding)));
        lines.push(format!("Why: {}", finding.why));
    }
    if findings.len() > MAX_FINDINGS {
        lines.push(format!(
            "And {} more: `vetogate explain` lists all.",
            findings.len() - MAX_FINDINGS
        ));
    }
    let strictest = shown().filter(|finding| finding.verdict == evaluation.judgement.verdict());
    let ways = way_out.map_or_else(|| strictest.map(|it| &*it.way_out).collect(), |way| vec![way]);
    lines.extend(ways.iter().map(|way| format!("Next: {way}")));
    let near_misses = shown().filter_map(|it| it.relief.near_miss.as_ref());
    lines.extend(near_misses.map(|it| format!("Note: {it}")));
    lines.extend(evaluation.caveats.iter().map(|caveat| format!("Note: {caveat}")));

    let mut message = Vec::new();
    for line in lines.iter().map(|line| safe_line(line)) {
        if !message.contains(&line) {
            message.push(line);
        }
    }
    message.join("\n")
}

/// "This publishes a package, through `npm run release` > `npm publish`."
pub fn what(finding: &Finding) -> String {
    match &*finding.origin.via {
        [] | [_] => format!("This {}.", finding.what),
        via => format!("This {}, through `{}`.", finding.what, via.join("` > `")),
    }
}

pub fn offer_in_words(repeat: &Repeat) -> String {
    format!("A yes is remembered for this session: {}.", repeat.words)
}

/// Text that holds an agent's words, as one short line without secrets or control characters.
pub fn safe_line(text: &str) -> String {
    escape(&excerpt(&word::display(text), MAX_LINE_BYTES))
}
