//! Calls that start other programs.

use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::stream::Stream;

impl Script<'_, '_> {
    /// GitPython and simple-git name their methods after git's commands.
    pub(super) fn git(&mut self, function: &Library, arguments: &Arguments) {
        let folder = function.address.as_deref().unwrap_or(".");
        let start = ["git", "-C", folder, &function.name].into_iter().filter(|it| *it != "raw");
        let switches = arguments.named.iter().filter(|(_, value)| value.truth() == Some(true));
        let switches = switches.map(|(name, _)| format!("--{}", name.replace('_', "-")));
        let given = arguments.positional.iter().flat_map(ScriptValue::items).map(ScriptValue::text);
        let words: Vec<String> = start.map(str::to_owned).chain(switches).chain(given).collect();
        self.analysis.run(&words, &self.process);
    }

    /// Gives the program's output.
    pub(super) fn start(
        &mut self,
        is_shell: bool,
        function: &Library,
        arguments: &Arguments,
    ) -> ScriptValue {
        let given = arguments
            .positional
            .iter()
            .take_while(|it| !matches!(it, ScriptValue::Map(_) | ScriptValue::Function(_)));
        // Further arguments of these are options, or places for the output.
        let takes_one =
            matches!(&*function.module, "Php" | "subprocess") || &*function.name == "popen";
        let given = given
            .skip(usize::from(function.name.starts_with("execv")))
            .take(if takes_one { 1 } else { usize::MAX });
        let parts = given.chain(arguments.option("cmd")).chain(arguments.option("args"));
        let parts =
            parts.flat_map(ScriptValue::items).filter(|part| !matches!(part, ScriptValue::Nothing));
        let words: Vec<String> = parts.map(ScriptValue::text).collect();
        if words.is_empty() {
            // `$({ cwd })` gives a tag for the command that follows.
            return ScriptValue::Library(function.clone());
        }
        let outer = self.process.clone();
        if let Some(folder) =
            arguments.option("cwd").filter(|it| !matches!(it, ScriptValue::Nothing))
        {
            self.process.cwd = self.absolute(&folder.text());
        }
        for (name, value) in arguments.option("env").map(ScriptValue::entries).unwrap_or_default() {
            self.export(name, value);
        }
        self.process.stdin = match arguments.option("input stdin") {
            Some(ScriptValue::Contents(path)) => {
                self.analysis.contents(&self.analysis.path(&outer.cwd, path))
            }
            Some(input) => Stream::text(input.text()),
            None => Stream::empty(),
        };
        let process = std::mem::replace(&mut self.process, outer);
        let is_line = words.len() == 1 && words.iter().any(|word| word.contains(' '));
        let output = if arguments.has("shell") || (is_shell && words.len() == 1) || is_line {
            self.analysis.shell(&words.join(" "), &process, &[])
        } else {
            self.analysis.run(&words, &process)
        };
        let gives_status = matches!(&*function.name, "system" | "call" | "check_call");
        if gives_status { ScriptValue::Unknown } else { ScriptValue::of(output.words_text()) }
    }
}
