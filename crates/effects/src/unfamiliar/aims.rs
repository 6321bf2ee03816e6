//! What an unfamiliar program is aimed at: the person's documents, another host or a live service.

use std::net::Ipv4Addr;

use vetogate_text::listed;

use super::command_line::{CommandLine, LIVE};
use crate::address::{host_of, is_local};
use crate::analysis::Analysis;
use crate::paths::joined;
use crate::roles;
use crate::verbs::phrase::{Meaning, Phrase};
use crate::verbs::{fits_any, words_of};

/// In the home.
const DOCUMENT_FOLDERS: &str = "\
    Documents Desktop Pictures Photos Music Movies Videos Books Calibre* Zotero Mail Maildir Notes \
    Obsidian* Dropbox OneDrive* Nextcloud Sync Google*Drive";
/// In `~/Library`.
const LIBRARY_FOLDERS: &str = "Mobile*Documents CloudStorage Mail Messages Photos";
const IN_PLACE: &str = "replace-input in-place inplace overwrite overwrite_original write";

/// These only choose what is shown, and how.
const SHOWING_OPTIONS: &str = "\
    l L g v vv q j json xml csv yaml no-color color verbose quiet all long short brief raw plain \
    pretty stdout print* show* get* list*";
const INPUT_OPTIONS: &str = "input in source src from input-file input-dir";

const GPUS: &str = "a100* h100* h200* b200* v100* a10g l40s";

/// These say how a project is built or tried out, and not where it goes.
const MODE_OPTIONS: &str = "mode configuration config c profile preset";
const ACCOUNT_OPTIONS: &str = "\
    token api-key apikey private-key keypair wallet account org organization target-org region";
const RENTING_OPTIONS: &str =
    "gpu-type gpuType gpu-count instance-type machine-type vm-type vm-size node-type cloud spot";
/// Places where money is not real and nobody is listening.
const PLAYGROUNDS: &str = "local localhost offline hardhat regtest signet testnet devnet sandbox";
const IN_MEMORY: &str = "memory :memory: mem:* memory:*";
/// Such an option says where a command goes.
const PLACE_OPTIONS: &str =
    "network cluster env environment stage target host h url u server backend endpoint";
/// An address of one of these kinds at the end of a command is where its output goes.
const OUTPUT_SCHEMES: &str = "rtmp://* rtmps://* srt://* s3://* gs://* smb://* ftp://* sftp://*";
const DOMAINS: &str =
    "*.com *.net *.org *.io *.cloud *.lan *.local *.internal *.example *.home.arpa";
const SETTINGS: &str = ". ./ *.yml *.yaml *.json *.toml *.conf *.hcl *file";
const SYSTEM_PATHS: &str = "/etc/* /var/lib/* /var/www* /srv/* /boot/* /mnt/* /media/* /Volumes/*";
const RECIPIENT_OPTIONS: &str =
    "room channel to recipient recipients chat chat-id phone number webhook webhook-url topic";
const MESSAGE_OPTIONS: &str = "m message msg body text subject content";
const ARCHIVES: &str = "*.tar.gz *.tgz *.whl *.gem *.jar *.git";
const SCRIPT_ADDRESSES: &str =
    "*.sh *.py *.js *.mjs *.ts *.rb *.php *.pl *.lua *.java *.kts *.scala *.groovy *.exs *.R *.jl";

impl<'w> CommandLine<'w> {
    /// Whether it is given more than options that choose what is shown.
    pub(super) fn is_given_work(&self) -> bool {
        let shows = |(name, _): &(&str, _)| is_showing(name) || listed("version V", name);
        !self.values.is_empty() && (self.options.is_empty() || !self.options.iter().all(shows))
    }

    /// Whether it works on a database for tests, which every run of them empties.
    pub(super) fn is_for_tests(&self) -> bool {
        self.value_of("e env environment").or(self.stage) == Some("test")
            && self.other_host().is_none()
    }

    /// The file of an embedded database, which holds all that its commands change.
    pub(super) fn database_file(&self) -> Option<&'w str> {
        self.values.iter().copied().find(|it| fits_any("*.db *.sqlite *.sqlite3 *.duckdb", it))
    }

    fn hosts(&self) -> impl Iterator<Item = String> {
        let named = self.options.iter().filter_map(|&(name, value)| {
            value.filter(|it| listed("host h H server url", name) && it.contains('.'))
        });
        // A database's settings may come as one word: `host=db.example.com dbname=shop`.
        let parts = self.values.iter().flat_map(|it| it.split([' ', ',', ';', ':']));
        let set = parts.filter_map(|it| it.strip_prefix("host=").or(it.strip_prefix("h=")));
        let set = set.filter(|it| is_address(it));
        self.values.iter().copied().filter(|it| is_address(it)).chain(named).chain(set).map(host_of)
    }

    pub(super) fn other_host(&self) -> Option<String> {
        self.hosts().find(|host| !is_local(host))
    }

    pub(super) fn uploads(&self) -> bool {
        // `up` with a file of settings starts what that describes.
        let is_content = |file: &&str| !fits_any(SETTINGS, file);
        let output = self.value_of("output dest destination sink");
        output.is_some_and(|it| it.contains("://") && !is_local(&host_of(it)))
            || self.phrase.verb_is("up") && self.files.iter().any(is_content)
            || self.values.last().is_some_and(|it| fits_any(OUTPUT_SCHEMES, it))
                && self.names_local_file()
    }

    /// Whether it is given a text and someone to get it.
    pub(super) fn addresses_message(&self) -> bool {
        self.has(RECIPIENT_OPTIONS) && self.has(MESSAGE_OPTIONS)
            || self.has("message msg") && self.other_host().is_some()
    }

    /// Whether it names a folder where the system or a service keeps its own files.
    pub(super) fn names_system_path(&self) -> bool {
        self.values.iter().any(|it| fits_any(SYSTEM_PATHS, it))
    }

    fn names_local_file(&self) -> bool {
        self.values.iter().any(|it| it.contains(['/', '.']) && !it.contains("://"))
    }

    /// The address of a script that the program is given to run.
    pub(super) fn script_address(&self) -> Option<&'w str> {
        let is_told_to = self.phrase.verb_is("run exec install apply")
            || self.has("apply")
            || self.phrase.verb_is("add")
                && self.phrase.has("plugin plugins extension addon module package");
        let fetches = fits_any(roles::DOWNLOADERS, self.program);
        let may_run = self.phrase.meaning() == Meaning::Unclear && !fetches;
        let is_on_forge = |it: &&str| is_told_to && fits_any("github:* gitlab:* git@*:*", it);
        if let Some(address) = self.values.iter().copied().find(is_on_forge) {
            return Some(address);
        }
        self.values.iter().copied().filter(|it| it.contains("://")).find(|address| {
            let is_code = fits_any(SCRIPT_ADDRESSES, address) || fits_any(ARCHIVES, address);
            let is_operand = !self.options.iter().any(|(_, value)| *value == Some(address));
            let has_path = address.matches('/').count() > 3;
            if is_code { may_run || is_told_to } else { is_told_to && is_operand && has_path }
        })
    }

    pub(super) fn is_simulated(&self) -> bool {
        let place = self.value_of("s serial device udid network cluster rpc-url");
        place.iter().chain([&self.program]).any(|it| fits_any(roles::SIMULATORS, it))
            || self.value_of(PLACE_OPTIONS).is_some_and(|it| fits_any(IN_MEMORY, it))
    }

    pub(super) fn stays_on_this_machine(&self) -> bool {
        let is_playground = |&(name, value): &(&str, Option<&str>)| {
            let place =
                value.filter(|_| listed(PLACE_OPTIONS, name.rsplit('.').next().unwrap_or(name)));
            listed(PLAYGROUNDS, name) || place.is_some_and(|it| listed(PLAYGROUNDS, &host_of(it)))
        };
        let names_here = self.hosts().any(|host| !host.is_empty());
        self.other_host().is_none()
            && self.live_word(false).is_none()
            && (names_here || self.options.iter().any(is_playground))
    }

    /// The word that names a live system, such as `prod`. What is only run here may be a build for
    /// production, so then the word must be given as the place that the command goes to.
    pub(super) fn live_word(&self, runs: bool) -> Option<&'w str> {
        let is_live = |it: &&str| it.len() < 64 && words_of(it).iter().any(|it| listed(LIVE, it));
        if runs && !self.phrase.names_resource() {
            return self.value_of("network cluster target-org").filter(is_live);
        }
        let mode = self.value_of(MODE_OPTIONS);
        let values =
            self.values.iter().copied().filter(|it| !it.contains(' ') && Some(*it) != mode);
        values.chain(self.options.iter().map(|(name, _)| *name)).chain(self.stage).find(is_live)
    }

    pub(super) fn names_account(&self) -> bool {
        self.has(ACCOUNT_OPTIONS) || self.rents() || self.has("gpu gpus")
    }

    /// Whether it is given one file, and nothing that says what to make of it.
    fn only_names_file(&self) -> bool {
        let is_shown = |value: &&&str| self.value_of("g get") == Some(**value);
        self.values.iter().filter(|it| !is_shown(it)).count() == 1
            && self.options.iter().all(|(name, _)| is_showing(name))
            && Phrase::of(self.program).meaning() == Meaning::Unclear
            && !fits_any(roles::REWRITERS, self.program)
    }

    pub(super) fn rents(&self) -> bool {
        let is_gpu =
            |value: &str| value.split(['-', ':', '_']).any(|it| fits_any(GPUS, &it.to_lowercase()));
        self.has(RENTING_OPTIONS)
            || self
                .value_of("queue gpu gpus accelerator accelerators hardware flavor machine")
                .is_some_and(is_gpu)
    }
}

impl Analysis<'_> {
    /// A program that is given several paths writes to the last, or to one that an option names.
    pub(super) fn is_aimed_at_documents(&self, line: &CommandLine<'_>, cwd: &str) -> bool {
        let is_document = |word: &str| self.is_document(cwd, word);
        let is_path =
            |it: &&str| it.contains('/') || it.contains('.') && it.ends_with(char::is_alphabetic);
        let mut paths = line.values.iter().copied().filter(is_path);
        let input = line.value_of(INPUT_OPTIONS);
        match line.value_of("o output out path outdir output-dir dest destination") {
            _ if line.has(IN_PLACE) => paths.any(is_document),
            Some(output) if output == "-" || is_path(&output) => is_document(output),
            _ if line.values.last() == Some(&"-") || line.only_names_file() => false,
            _ => paths.rfind(|it| Some(*it) != input).is_some_and(is_document),
        }
    }

    /// Whether a word names something among the person's documents, and not in a project there.
    pub(crate) fn is_document(&self, cwd: &str, word: &str) -> bool {
        let (path, home) = (joined(cwd, word), self.facts.home());
        let mut names =
            path.strip_prefix(home).into_iter().flatten().map(|it| it.to_string_lossy());
        let is_personal = match names.next().as_deref() {
            Some("Library") => names.next().is_some_and(|it| fits_any(LIBRARY_FOLDERS, &it)),
            folder => folder.is_some_and(|it| fits_any(DOCUMENT_FOLDERS, it)),
        };
        let is_in_start = path.starts_with(&self.start_folder) && self.start_folder != home;
        is_personal
            && !(self.mode.contained || is_in_start || word.contains("://"))
            && self.facts.repository(&path).is_none()
    }
}

fn is_showing(option: &str) -> bool {
    fits_any(SHOWING_OPTIONS, option) || option.len() == 2 && option.starts_with('p')
}

/// A URL, or a host's name with or without a user and a port. `com.example.net` is an app's id.
fn is_address(word: &str) -> bool {
    word.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(' '))
        || !word.contains(['/', ' ', '='])
            && !fits_any("com.* org.* net.* io.* .*", word)
            && (fits_any(DOMAINS, &host_of(word)) || host_of(word).parse::<Ipv4Addr>().is_ok())
}
