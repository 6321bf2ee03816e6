//! The model of the libraries that scripts call.

mod archives;
mod carrying;
mod command_line;
mod does;
mod environment;
mod files;
mod folders;
mod keys;
mod network;
mod paths;
mod processes;
mod stores;
mod table;
mod unfamiliar;

pub(super) use paths::{join_paths, path_part};

use vetogate_text::listed;

use super::state::{Script, ScriptFlow};
use super::value::{Arguments, Library, ScriptValue};
use crate::catalogue::Language;
use crate::transfers::Transfer;
use crate::verbs::fits_any;
use crate::{Content, word};
use does::Does;
use table::{CALLS, CLIENTS, HARMLESS, METHODS, TELLING};

fn look_up(module: &str, name: &str) -> Option<Does> {
    let has_module = |modules: &str| listed(modules, module);
    let row = CALLS.iter().find(|(modules, names, _)| has_module(modules) && fits_any(names, name));
    let method = || METHODS.iter().find(|(names, _)| fits_any(names, name)).map(|(_, does)| *does);
    let client = || CLIENTS.iter().any(|modules| has_module(modules)).then_some(Does::Connect);
    row.map(|(_, _, does)| *does).or_else(method).or_else(client)
}

/// Whether the text names anything in the table. If it does not, it need not be parsed.
pub(super) fn may_have_effects(text: &str, language: Language) -> bool {
    if !matches!(language, Language::Python | Language::Javascript) || !word::is_known(text) {
        return true;
    }
    let is_apart = |it: char| !it.is_ascii_alphanumeric() && it != '_';
    let mut words: Vec<&str> = text.split(is_apart).filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words.dedup();
    let lists = CALLS.iter().map(|row| row.0).chain(METHODS.iter().map(|row| row.0));
    let is_used = |name: &str| {
        name.split(is_apart).all(|part| part.is_empty() || words.binary_search(&part).is_ok())
            && !fits_any(HARMLESS, name)
    };
    text.contains("$`") || lists.chain([TELLING]).flat_map(|list| list.split(' ')).any(is_used)
}

/// Whether a subscript picks from a service's answer, and not a part of its client.
pub(super) fn is_data(library: &Library) -> bool {
    matches!(look_up(&library.module, ""), Some(Does::Service(_)))
}

impl Script<'_, '_> {
    pub(super) fn call_library(
        &mut self,
        function: &Library,
        arguments: &Arguments,
    ) -> ScriptValue {
        let is_followed = self.call_imported(function, arguments);
        if let Some(value) = self.recoded(&function.name, arguments) {
            return value;
        }
        let does = look_up(&function.module, &function.name);
        let value = does.and_then(|does| self.perform(does, function, arguments));
        self.write_keys(does, &function.name, arguments);
        if does.is_none() && !self.analysis.mode.lenient {
            self.guess_files(&function.name, arguments);
            if !is_followed && let Some(result) = self.call_unfamiliar(function, arguments) {
                self.hand_over_with(arguments.all(), &result);
                return result;
            }
        }
        if !matches!(does, Some(Does::ParseArguments | Does::Print | Does::Same)) {
            self.hand_over_to(&function.name, arguments);
        }
        value.unwrap_or_default()
    }

    fn perform(
        &mut self,
        does: Does,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let (first, name) = (arguments.at(0), &*function.name);
        match does {
            Does::Import => return Some(self.import(&first.text())),
            Does::ImportFolder => self.import_folders.push(arguments.positional.last()?.text()),
            Does::Require => return Some(ScriptValue::library("require", "require")),
            Does::Attribute => return Some(self.member(&first, arguments.at(1).as_text()?)),
            Does::Evaluate => return self.evaluate_text(arguments),
            Does::Exit => self.flow = ScriptFlow::Ended,
            Does::Print => self.print(arguments),
            Does::Same if name == "dict" && !arguments.named.is_empty() => {
                return Some(ScriptValue::Map([first.entries(), &arguments.named].concat().into()));
            }
            Does::Same
                if matches!(name, "str" | "String") && matches!(first, ScriptValue::Path(_)) =>
            {
                return Some(ScriptValue::of(first.text()));
            }
            Does::Same => return Some(first),
            Does::Words => {
                let words = crate::split_command(first.as_text()?)?;
                return Some(ScriptValue::list(words.iter().map(ScriptValue::of)));
            }
            Does::Length => return Some(first.length()),
            Does::Listing => return Some(first.listing(name)),
            Does::ParseArguments => return self.parse_arguments(function, arguments),
            Does::Variable | Does::Export => return self.access_variable(does, arguments),

            Does::Home
            | Does::Current
            | Does::MakePath
            | Does::Join
            | Does::Absolute
            | Does::Expand
            | Does::PathPart
            | Does::ResolveUrl
            | Does::Temporary => {
                return self.make_path(does, function, arguments);
            }
            Does::ChangeFolder => self.process.cwd = self.absolute(&first.text()),
            Does::Glob => return self.glob(function, arguments),
            Does::ListFolder => return self.list_folder(function, arguments),
            Does::Walk => return self.walk(&first.text()),

            Does::Open => return self.open(arguments),
            Does::OpenArchive => {
                return self.open(arguments).or(Some(ScriptValue::Library(function.clone())));
            }
            Does::Pack => self.pack(function, arguments),
            Does::MakeArchive => self.make_archive(arguments),
            Does::PerlOpen => self.perl_open(arguments),
            Does::FileInput => self.file_input(arguments),
            Does::Variables => {
                return Some(self.read(
                    &arguments.get(0, "dotenv_path").map_or(".env".into(), ScriptValue::text),
                ));
            }
            Does::LoadSecrets => {
                self.process.variables.load_secrets();
                let parsed = ("parsed".to_owned(), ScriptValue::of(word::SECRET.to_string()));
                return (name == "config").then(|| ScriptValue::Map(vec![parsed].into()));
            }
            Does::Read => return Some(self.read(&arguments.positional.first()?.text())),
            Does::Write if arguments.has("append") => self.write(&first, Content::Appended(None)),
            Does::Write => self
                .replace(&first, arguments.at(1).as_text().filter(|_| !function.module.is_empty())),
            Does::Append => self.write(&first, Content::Appended(None)),
            Does::Edit => self.write(&first, Content::Edited),
            Does::Touch => self.write(&first, Content::Touched),
            Does::Permissions => self.write(&first, Content::Permissions),
            Does::MakeFolder => {
                let folder = self.changed_path(&first)?;
                self.analysis.make_folder(&self.process.cwd, &folder);
            }
            Does::Delete | Does::DeleteTree => {
                self.delete(does == Does::DeleteTree, function, arguments)
            }
            // PHP copies from an address as it does from a file.
            Does::Copy if first.text().contains("://") => {
                return self.perform(Does::Download, function, arguments);
            }
            Does::Copy => self.transfer(Some(Transfer::Copy), arguments),
            Does::CopyTree => self.transfer(None, arguments),
            Does::Move => self.transfer(Some(Transfer::Move), arguments),
            Does::Link => self.transfer(Some(Transfer::Link), arguments),

            Does::Shell | Does::Spawn => {
                return Some(self.start(does == Does::Shell, function, arguments));
            }
            Does::RunPython => {
                self.analysis.run(&["python3".to_owned(), first.text()], &self.process);
            }
            Does::Console(program) => {
                let words = arguments.positional.iter().flat_map(ScriptValue::items);
                let line = words.filter_map(ScriptValue::as_text).flat_map(str::split_whitespace);
                let words: Vec<String> =
                    [program].into_iter().chain(line).map(str::to_owned).collect();
                self.analysis.run(&words, &self.process);
            }
            Does::LoadCode => {
                let values = arguments.all().flat_map(ScriptValue::with_parts);
                for package in values.filter_map(ScriptValue::as_text) {
                    let forge = if name == "install_github" { "github:" } else { "" };
                    self.analysis.loads_package(&format!("{forge}{package}"), &self.process);
                }
            }
            Does::Git => self.git(function, arguments),
            Does::Request => return Some(network::request(arguments)),
            Does::CallEach => {
                let named = Library { name: first.as_text()?.into(), ..function.clone() };
                for item in arguments.at(1).items() {
                    self.call_library(&named, &Arguments::of([item.clone()]));
                }
            }
            Does::Download => {
                self.analysis.fetch(&first.text());
                self.replace(arguments.get(1, "filename")?, None);
            }
            Does::Http => self.http(function, arguments),
            Does::Connect => return Some(self.connect(function, arguments)),
            Does::Sql => self.sql(function, &first),
            Does::Redis => self.redis(function, arguments),
            Does::Documents => return Some(self.documents(function, arguments)),
            Does::Orm => self.orm(function, arguments),
            Does::WriteTable => self.write_table(function, arguments),
            Does::Operation(kind) => self.operate_through(kind, function),
            Does::Service(kind) => return Some(self.service(kind, function, arguments)),
        }
        None
    }
}
