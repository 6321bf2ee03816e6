//! Keys that a script spells out, on their way into a file whose whole text is not known.

use vetogate_text::listed;

use super::does::Does;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, ScriptValue};
use crate::{Content, WriteSource, keys_in, word};

/// Calls that write to an open file.
const WRITING: &str = "write writelines writerow writerows writeSync dump safe_dump fwrite fputs";
/// Calls whose result holds their arguments, except the first, which says what to replace.
const REPLACING: &str = "replace replaceAll sub subn gsub";
const SERIALISING: &str = "dumps stringify";
/// How deep in lists and maps a key is looked for.
const DEEPEST: usize = 3;

impl Script<'_, '_> {
    /// Records a write of the keys among a call's arguments. Open files are not told apart, so the
    /// one that was opened last stands for all.
    pub(super) fn write_keys(&mut self, does: Option<Does>, name: &str, arguments: &Arguments) {
        let path = match does {
            Some(Does::Write | Does::Append) => self.changed_path(&arguments.at(0)),
            Some(Does::Print) if !arguments.has("file") => None,
            Some(Does::Print) => self.last_written.clone(),
            _ => self.last_written.clone().filter(|_| listed(WRITING, name)),
        };
        if name == "createWriteStream" {
            self.last_written.clone_from(&path);
        }
        if let Some(path) = path
            && let Some(text) = self.text_with_keys(arguments.all())
        {
            let (cwd, source) = (&self.process.cwd, WriteSource::Partly(text.into()));
            self.analysis.fed_by(Some(source), |it| it.write(cwd, &path, Content::Edited));
        }
    }

    /// The result of a call that puts a key into a text that is otherwise not known.
    pub(crate) fn text_given_keys(&self, name: &str, arguments: &Arguments) -> Option<ScriptValue> {
        let is_replacing = listed(REPLACING, name);
        if !is_replacing && !listed(SERIALISING, name) {
            return None;
        }
        self.text_with_keys(arguments.all().skip(is_replacing.into())).map(ScriptValue::of)
    }

    /// The texts among the values that hold a key, with holes around them.
    fn text_with_keys<'v>(&self, values: impl Iterator<Item = &'v ScriptValue>) -> Option<String> {
        let mut found = String::new();
        values.for_each(|value| self.collect_keys(value, DEEPEST, &mut found));
        (!found.is_empty()).then(|| found + &word::unknown())
    }

    fn collect_keys(&self, value: &ScriptValue, depth: usize, found: &mut String) {
        match (value, depth.checked_sub(1)) {
            (ScriptValue::List(items), Some(depth)) if self.analysis.count(items.len() / 8) => {
                items.iter().for_each(|it| self.collect_keys(it, depth, found));
            }
            (ScriptValue::Map(entries), Some(depth)) if self.analysis.count(entries.len() / 8) => {
                entries.iter().for_each(|(_, it)| self.collect_keys(it, depth, found));
            }
            (ScriptValue::Text(text), _)
                if self.analysis.count(text.len() / 64) && keys_in(text).next().is_some() =>
            {
                found.push(word::UNKNOWN);
                found.push_str(text);
            }
            _ => {}
        }
    }
}
