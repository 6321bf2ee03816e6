//! `argparse`: the values that a script gets from its command line.

use crate::languages::script::state::{Script, ScriptFlow};
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::word;

impl Script<'_, '_> {
    pub(super) fn parse_arguments(
        &mut self,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let is_given = |word: &str| {
            let command = self.arguments.iter().find(|it| !it.starts_with('-'));
            command.is_some_and(|it| !word::is_known(it))
                || self.arguments.iter().any(|it| it == word)
        };
        // An address marks the parser of a subcommand that is not the one asked for.
        let mut parser = function.clone();
        match &*function.name {
            "parse_args" if self.arguments.iter().any(|it| it == "--help" || it == "-h") => {
                self.flow = ScriptFlow::Ended;
            }
            "parse_args" => return Some(self.settle()),
            "parse_known_args" => {
                return Some(ScriptValue::list([self.settle(), ScriptValue::Unknown]));
            }
            _ if parser.address.is_some() => {}
            "add_parser" if !is_given(&arguments.at(0).text()) && !arguments.has("aliases") => {
                parser.address = Some("".into());
            }
            "add_argument" => self.declared.push(arguments.clone()),
            "add_subparsers" => {
                self.declared
                    .push(Arguments::of([arguments.option("dest").cloned().unwrap_or_default()]));
            }
            "set_defaults" => {
                for (name, value) in &arguments.named {
                    // Several subcommands may be the one, and then any of their functions may run.
                    let both = self.fields.get(name).map(|known| {
                        ScriptValue::list(known.items().iter().chain([value]).cloned())
                    });
                    self.fields.insert(name.clone(), both.unwrap_or_else(|| value.clone()));
                }
            }
            _ => {}
        }
        Some(ScriptValue::Library(parser))
    }

    /// Gives each declared argument its value, as a field.
    fn settle(&mut self) -> ScriptValue {
        let declared = std::mem::take(&mut self.declared);
        let (options, positionals): (Vec<_>, Vec<_>) =
            declared.iter().partition(|it| it.at(0).text().starts_with('-'));
        let mut values: Vec<_> = declared.iter().map(|it| (field_of(it), default_of(it))).collect();
        let mut positionals = positionals.into_iter();
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let spelled =
                |it: &&&Arguments| it.positional.iter().any(|name| name.as_text() == Some(flag));
            let (argument, text) = match options.iter().find(spelled) {
                Some(option)
                    if option.has("action") && !action_of(option).starts_with("append") =>
                {
                    (*option, None)
                }
                Some(option) => (*option, attached.or_else(|| words.next())),
                None if !word.starts_with(['-', word::UNKNOWN]) => match positionals.next() {
                    Some(positional) => (positional, Some(word)),
                    None => continue,
                },
                // It may be any option, abbreviated or bundled, so only what is given is certain.
                None => {
                    values
                        .iter_mut()
                        .take(declared.len())
                        .for_each(|(_, value)| *value = ScriptValue::Unknown);
                    positionals.by_ref().for_each(drop);
                    continue;
                }
            };
            values.push((field_of(argument), value_of(argument, text)));
        }
        self.fields.extend(values);
        ScriptValue::Instance([].into())
    }
}

fn action_of(argument: &Arguments) -> String {
    argument.option("action").map(ScriptValue::text).unwrap_or_default()
}

fn field_of(argument: &Arguments) -> String {
    let long = argument.positional.iter().find(|name| name.text().starts_with("--"));
    let name = argument.option("dest").or(long).cloned().unwrap_or_else(|| argument.at(0));
    name.text().trim_start_matches('-').replace('-', "_")
}

fn default_of(argument: &Arguments) -> ScriptValue {
    argument.option("default").cloned().unwrap_or_else(|| match action_of(argument).as_str() {
        "store_true" => ScriptValue::Bool(false),
        "store_false" => ScriptValue::Bool(true),
        _ if argument.has("nargs") => ScriptValue::Unknown,
        _ => ScriptValue::Nothing,
    })
}

fn value_of(argument: &Arguments, text: Option<&str>) -> ScriptValue {
    let is_single = argument.option("nargs").is_none_or(|count| count.as_text() == Some("?"));
    match (action_of(argument).as_str(), text, argument.option("type")) {
        ("store_true", ..) => ScriptValue::Bool(true),
        ("store_false", ..) => ScriptValue::Bool(false),
        ("", Some(text), None) if is_single => ScriptValue::of(text),
        ("", Some(text), Some(ScriptValue::Library(kind))) if is_single => match &*kind.name {
            "Path" => ScriptValue::Path(text.into()),
            "str" => ScriptValue::of(text),
            _ => ScriptValue::Unknown,
        },
        _ => ScriptValue::Unknown,
    }
}
