//! Hooks that exit with 1 to block a call. Every host takes that for a failure, and runs the call.
//!
//! Scripts are read, never run.

use std::path::PathBuf;

use serde_json::Value;
use vetogate_effects::hosts;
use vetogate_hosts::Host;
use vetogate_hosts::rules::RulesSource;
use vetogate_policy::flaws::Fault;
use vetogate_sys::files;

use super::Lint;

const MAX_SCRIPT_BYTES: usize = 1 << 20;
/// How many lines before an exit are searched for words that show its purpose.
const LEAD: usize = 2;
const REFUSES: &[&str] = &["block", "denied", "deny", "forbid", "refus", "reject", "not allowed"];
const FAILS: &[&str] = &[
    "catch",
    "except",
    "command -v",
    "install",
    "invalid json",
    "missing",
    "not found",
    "required",
    "usage",
    "cd ",
];

impl Lint<'_> {
    pub(super) fn hooks(&mut self, host: Host, source: &RulesSource, settings: &Value) {
        let list = |value: &Value, pointer: &str| {
            value.pointer(pointer).and_then(Value::as_array).cloned().unwrap_or_default()
        };
        let events = host.rules().blocking_events.iter();
        let groups = events.flat_map(|event| list(settings, &format!("/hooks/{event}")));
        for handler in groups.flat_map(|group| list(&group, "/hooks")) {
            let Some(command) = handler.get("command").and_then(Value::as_str) else { continue };
            let fails_closed = host.rules().heeds_on_failure
                && handler.get("onFailure").is_some_and(|it| it == "block");
            let arguments = list(&handler, "/args");
            let inline = [command].into_iter().chain(arguments.iter().filter_map(Value::as_str));
            let inline: Vec<_> = inline.collect();
            if fails_closed {
                continue;
            }
            if mistaken_exit(host, &inline.join(" ")).is_some() {
                let line = source.line_of(&Value::from(command).to_string());
                self.report_exit(host, source, line);
            }
            // As in `check.sh || exit 2`, which makes any failure a block.
            if inline.iter().any(|text| exits_with(text, '2')) {
                continue;
            }
            let words = shlex::split(command).unwrap_or_default();
            let scripts: Vec<_> = words
                .iter()
                .map(String::as_str)
                .chain(inline)
                .filter_map(|it| self.script(it))
                .collect();
            for script in scripts {
                if let Some(line) = mistaken_exit(host, &script.text) {
                    self.report_exit(host, &script, line);
                }
            }
        }
    }

    fn script(&self, word: &str) -> Option<RulesSource> {
        let home = self.system.home.as_path();
        let folders = [
            ("$(git rev-parse --show-toplevel)/", self.root),
            ("$HOME/", home),
            ("~/", home),
            ("", self.root),
        ];
        let word = word.replace(['{', '}'], "");
        let mut variables = hosts::each(|host| host.project_variables);
        let in_project = variables.find_map(|name| word.strip_prefix(&format!("${name}/")));
        let path = in_project.map(|rest| self.root.join(rest)).or_else(|| {
            folders.iter().find_map(|(start, folder)| Some(folder.join(word.strip_prefix(start)?)))
        })?;
        let path: PathBuf = path.components().collect();
        let text = path.is_file().then(|| files::read_text(&path, MAX_SCRIPT_BYTES).ok())??;
        (!text.contains('\0')).then(|| RulesSource::new(&path, text))
    }

    fn report_exit(&mut self, host: Host, source: &RulesSource, line: usize) {
        let problem = format!(
            "This hook exits with 1, which {} takes for a failure: the call still runs.",
            host.title()
        );
        self.report(
            Fault::HookDoesNotBlock,
            &source.path,
            line,
            &problem,
            "To block, write the reason to standard error and exit with 2.",
        );
    }
}

/// The line of the first exit with 1 that seems meant to block.
fn mistaken_exit(host: Host, script: &str) -> Option<usize> {
    let script = script.to_lowercase();
    let lines: Vec<_> = script.lines().map(str::trim_start).collect();
    let code = || {
        lines
            .iter()
            .enumerate()
            .filter(|(_, line)| !line.starts_with('#') && !line.starts_with("//"))
    };
    let prints_denial =
        script.contains("decision") && (script.contains("deny") || script.contains("block"));
    if prints_denial && host.rules().heeds_denial_on_failure {
        return None;
    }
    let can_block = code().any(|(_, line)| exits_with(line, '2'));
    let means_to_block = |index: usize| {
        let near = lines.get(index.saturating_sub(LEAD)..=index).unwrap_or_default().join("\n");
        let says = |words: &[&str]| words.iter().any(|word| near.contains(word));
        let blocks_nearby = exits_with(&near, '2');
        !blocks_nearby && (says(REFUSES) || !can_block) && (says(REFUSES) || !says(FAILS))
    };
    code()
        .find(|(index, line)| exits_with(line, '1') && means_to_block(*index))
        .map(|(index, _)| index + 1)
}

/// `exit 1`, `sys.exit(1)` and `process.exit(1)` alike.
fn exits_with(text: &str, code: char) -> bool {
    text.split("exit").skip(1).any(|rest| {
        let after = rest.strip_prefix([' ', '(']).and_then(|it| it.trim_start().strip_prefix(code));
        after.is_some_and(|it| !it.starts_with(|next: char| next.is_ascii_digit()))
    })
}
