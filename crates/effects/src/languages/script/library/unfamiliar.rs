//! Calls into libraries that the table does not list, judged by their names.

use vetogate_text::listed;

use super::does::Does;
use super::network::ADDRESS_OPTIONS;
use super::table::CALLS;
use crate::address::{host_of, is_local};
use crate::catalogue::Language;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::verbs::fits_any;
use crate::verbs::phrase::{Meaning, Phrase};
use crate::verbs::vocabulary::Harm;
use crate::{Operation, OperationKind, word};

/// Libraries that work on data in memory, or on a page under test. Their `remove` and `send` stay
/// in the process.
const IN_MEMORY: &str = "\
    os sys re io ast gc abc collections itertools functools heapq bisect queue asyncio threading \
    multiprocessing concurrent signal socket select logging unittest pytest mock typing dataclasses \
    datetime time random string struct shutil pathlib tempfile subprocess json csv xml html \
    configparser tomllib tomlkit toml yaml ruamel copy inspect importlib pickle shelve email \
    tracemalloc warnings pandas polars numpy scipy sklearn torch tensorflow keras jax xarray dask \
    pyarrow datasets transformers matplotlib seaborn plotly networkx sympy shapely geopandas PIL cv2 \
    skimage bs4 lxml docx pptx openpyxl fitz pymupdf pypdf PyPDF2 nbformat jinja2 pydantic rich \
    libcst click typer playwright selenium puppeteer @playwright jsdom cheerio lodash sharp \
    typescript ts-morph @babel postcss js-yaml zod supertest express fastify koa hono lru-cache loguru blinker three react vue ws websockets events stream \
    child_process worker_threads fs path util url crypto zlib assert vm process console document \
    window Map Set WeakMap WeakSet Array Object Headers URL URLSearchParams FormData Promise Reflect \
    JSON Date Buffer String Hash File Dir FileUtils IO Pathname Time Kernel CSV YAML Nokogiri Thread \
    Enum List Keyword MapSet Process Agent GenServer Task Cache Log Str Arr Perl ENV table";
/// Alone, these are methods of lists, maps and text as often as of a service.
const OF_COLLECTIONS: &str = "clear drop push reset flush discard truncate cancel restore release";
const OF_MONEY: &str = "order orders payment payments payout transfer buy sell";
/// These make or take in a model's answer, or only set a client up.
const NOT_CHANGES: &str = "\
    client session connection completion completions chat embedding embeddings response responses \
    content config";
/// These run the command or the remote procedure that their first argument names.
const DISPATCHING: &str = "call call_command invoke rpc command cmd run_command execute_kw request";
const CREDENTIALS: &str = "*token* *api_key* *apiKey* auth* password *secret* credential* key";
const THIS_MACHINE: &str = "localhost";
/// Stands for the address of a store that is in memory or in a temporary folder.
const THROWAWAY: &str = ":memory:";

impl Script<'_, '_> {
    /// Gives a value that remembers its library, so that its own methods are judged too.
    pub(super) fn call_unfamiliar(
        &mut self,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let Library { module, name, .. } = function;
        let is_function =
            matches!(self.language, Language::Php | Language::Ruby) && listed("Php Ruby", module);
        let is_in_table = CALLS
            .iter()
            .any(|(modules, _, does)| listed(modules, module) && !matches!(does, Does::Console(_)))
            && !is_function;
        if is_in_table
            || listed(IN_MEMORY, module)
            || fits_any("fake* *mock* moto", module)
            || module.is_empty()
            || module.starts_with('$')
        {
            return None;
        }
        let address =
            function.address.clone().or_else(|| self.address_in(name, arguments).map(Into::into));
        let called = match arguments.at(0).as_text() {
            Some(command) if listed(DISPATCHING, name) => word::label(command),
            _ => name.to_string(),
        };

        let client = Library { address, ..function.clone() };
        if let Some(concern) = self.concern(&client, &called, is_function, arguments) {
            let says = format!("calls `{}`, which by its words {concern}", word::label(&called));
            let host = client
                .address
                .as_deref()
                .map(host_of)
                .filter(|it| word::is_known(it) && !is_local(it));
            self.analysis
                .emit(Operation { host, ..Operation::new(OperationKind::Unfamiliar, says) }.into());
        }
        // What is read from a service is data, unless a harmful method is called on it.
        let address = client.address.filter(|it| {
            Phrase::of(name).meaning() != Meaning::Reads
                || name.starts_with("get")
                || **it == *THROWAWAY
        });
        let is_value =
            is_function && !name.starts_with(char::is_uppercase) && !listed("app resolve", name);
        let module = if is_function { name.clone() } else { module.clone() };
        (!is_value).then(|| ScriptValue::Library(Library { module, name: name.clone(), address }))
    }

    fn concern(
        &self,
        client: &Library,
        called: &str,
        is_function: bool,
        arguments: &Arguments,
    ) -> Option<&'static str> {
        // A name with a capital is a class, unless it is called on a client and starts with its verb.
        let is_method = client.address.is_some()
            && Phrase::of(called)
                .words()
                .next()
                .is_some_and(|verb| Phrase::of(verb).harm() == Some(Harm::Destroys));
        let is_class =
            called.starts_with(char::is_uppercase) && !called.ends_with("Command") && !is_method;
        let is_reflection = self.language == Language::Ruby && called.ends_with("send");
        let address = client.address.as_deref();
        if is_class
            || is_reflection
            || address == Some(THROWAWAY)
            || arguments.has("dry_run dryRun")
        {
            return None;
        }
        let phrase = Phrase::of(called);
        let is_here = address.is_some_and(|it| is_local(&host_of(it)));
        let is_service = address.is_some() && !is_here;
        let is_single = phrase.words().count() == 1;
        let takes_whole = is_service || phrase.names_resource() || phrase.has("all");
        let is_of_collection = match self.language {
            _ if !is_single => phrase.verb_is(OF_COLLECTIONS) || phrase.verb_is("remove"),
            // A list is told how many items to drop, and a store is told a name or nothing.
            _ if phrase.has("drop truncate") => {
                arguments.all().next().is_some() && arguments.at(0).as_text().is_none()
            }
            Language::Ruby | Language::Php if phrase.has("clear") => false,
            _ => phrase.verb_is(OF_COLLECTIONS),
        };
        match phrase.meaning() {
            _ if phrase.has("keys signal") => None,
            Meaning::Changes if phrase.has(NOT_CHANGES) && !phrase.names_resource() => None,
            // A test client, or a server's route, takes a path with no host.
            _ if is_single
                && arguments.at(0).as_text().is_some_and(|it| it.starts_with('/'))
                && phrase.has("post put patch delete")
                && !is_service =>
            {
                None
            }
            Meaning::Changes if is_single && arguments.has("model") => None,
            Meaning::Harms(_) if is_function && is_single => None,
            Meaning::Harms(_) if is_of_collection && !takes_whole => None,
            Meaning::Harms(harm) if is_here && harm != Harm::Destroys => None,
            Meaning::Harms(harm) => Some(harm.says()),
            Meaning::Changes if phrase.has(OF_MONEY) && !is_here => Some(Harm::Spends.says()),
            Meaning::Changes if is_service && !listed("append replace copy close run", called) => {
                Some("changes a remote service")
            }
            _ => None,
        }
    }

    /// Where the client that a call makes is connected to, if the call makes one.
    fn address_in(&self, name: &str, arguments: &Arguments) -> Option<String> {
        let given = arguments.option(ADDRESS_OPTIONS).into_iter().chain(arguments.all());
        let texts: Vec<&str> = given.filter_map(ScriptValue::as_text).collect();
        let is_throwaway = |text: &&str| {
            *text == THROWAWAY || text.starts_with('/') && self.analysis.is_temporary(text.as_ref())
        };
        let makes_client = name.starts_with(char::is_uppercase)
            || fits_any("*onnect* *Client login auth* open", name);
        if makes_client && texts.first().is_some_and(is_throwaway)
            || fits_any("Ephemeral* InMemory* *TestClient test_client APIClient", name)
        {
            return Some(THROWAWAY.to_owned());
        }
        let is_secret = |text: &str| text.contains(word::SECRET);
        let address =
            texts.iter().copied().find(|it| it.contains("://") || it.starts_with(THIS_MACHINE));
        let in_maps = arguments.positional.iter().flat_map(ScriptValue::entries);
        let mut names = arguments.named.iter().chain(in_maps).map(|(name, _)| name);
        let has_credentials = names.any(|it| fits_any(CREDENTIALS, it) && !it.contains("tokens"))
            || texts.into_iter().any(is_secret);
        let is_remote = has_credentials || fits_any("*Client *Api *API login", name);
        let address = address.map(str::to_owned).or_else(|| is_remote.then(word::unknown));
        address.filter(|_| makes_client || has_credentials)
    }
}
