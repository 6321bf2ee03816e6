//! Reads on another host that are likely to show secrets.
//!
//! Here, a search or a look is judged by what the files hold. There, only its words can tell.

use std::path::Path;

use vetogate_text::listed;

use super::paths::shown;
use crate::analysis::Analysis;
use crate::variables::is_secret_name;
use crate::verbs::fits_any;
use crate::{EffectKind, OperationKind, Run, is_environment_file, word};

/// Settings into which a server's passwords are usually written, in lower case. Files that are
/// secret on any machine, such as `.env`, are the policy's to judge.
const SETTINGS: &str = "database.yml database.yaml database.json storage.yml parameters.yml \
    parameters.yaml wp-config.php config.php configuration.php config.inc.php settings.php env.php \
    localsettings.php settings.py local_settings.py application.properties application.yml \
    application.yaml application-*.properties application-*.yml application-*.yaml \
    appsettings*.json prod.secret.exs ecosystem.config.* redis.conf my.cnf debian.cnf \
    userlist.txt pgbouncer.ini grafana.ini gitlab.rb gitlab-secrets.json sasl_passwd msmtprc \
    .msmtprc";
/// The same by their place: the environments of services, and the keys of tunnels and clusters.
const SETTINGS_PATHS: &str = "*/etc/environment */etc/systemd/system/*.service \
    */systemd/user/*.service *.service.d/* */etc/supervisor/conf.d/* */etc/wireguard/* \
    */etc/kubernetes/*.conf */k3s/k3s.yaml */config/production.* */settings/production.py";
/// How the name of a secret ends, in lower case and without separators.
const SECRET_ENDINGS: &str = "password passwd passphrase requirepass secret secrets token apikey \
    accesskey secretkey privatekey keybase credential credentials databaseurl dbpass dsn";
/// Patterns that match any line of a file of settings.
const ANY_LINE: [&str; 6] = ["", ".", ".*", "^", "$", "="];
/// The parts of `docker inspect` that hold the environment.
const AROUND_ENVIRONMENT: &str = "Config Spec PreviousSpec TaskTemplate ContainerSpec";

impl Analysis<'_> {
    /// Records a print of secrets, if this effect on another host is likely to be one.
    pub(super) fn note_remote_secrets(&mut self, kind: &EffectKind) {
        let says = match kind {
            EffectKind::Run(run) => shown_settings(run)
                .map(|what| format!("shows {what} on another host, which may hold secrets")),
            EffectKind::Read(target) => target.names().find(|it| is_settings(it)).map(|_| {
                format!("reads {} on another host, which often holds secrets", shown(target))
            }),
            _ => None,
        };
        if let Some(says) = says {
            self.operation(OperationKind::PrintSecret, says);
        }
    }

    /// The same for a search there that shows lines of these files or folders.
    pub fn note_remote_search(&mut self, patterns: &[&str], places: &[&str], is_recursive: bool) {
        // A log is searched for `Failed password`. A read of `.env` has a rule of its own.
        let is_spared = |place: &&str| is_log(place) || is_environment_file(Path::new(place));
        if !places.is_empty() && places.iter().all(is_spared) {
            return;
        }
        let is_telling = |it: &&&str| names_secret(it) || (is_recursive && ANY_LINE.contains(it));
        if let Some(pattern) = patterns.iter().find(is_telling) {
            let pattern = word::label(pattern);
            let says = format!("searches another host for `{pattern}`, which may show secrets");
            self.operation(OperationKind::PrintSecret, says);
        }
    }
}

fn is_settings(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let name = word::base_name(&path);
    // Globs are not expanded there. A bare `*` says nothing, except in a folder of settings.
    let is_aimed_glob =
        name.contains('*') && (!name.starts_with('*') || path.contains("/config/*"));
    fits_any(SETTINGS, name)
        || fits_any(SETTINGS_PATHS, &path)
        || (is_aimed_glob && SETTINGS.split_whitespace().any(|it| word::fits(name, it)))
}

fn is_log(path: &str) -> bool {
    !path.contains("..")
        && (path.split('/').any(|it| listed("log logs", it))
            || fits_any("*.log *.log.* *.log-* *_log syslog", path.trim_end_matches('*')))
}

fn names_secret(pattern: &str) -> bool {
    let mut names = pattern.split(|it: char| !it.is_ascii_alphanumeric() && !"_- ".contains(it));
    names.any(|name| {
        let plain = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
        is_secret_name(name.trim_matches(['_', ' ']))
            || listed("pass key", &plain)
            || SECRET_ENDINGS.split_whitespace().any(|it| plain.ends_with(it))
    })
}

/// What the command shows of how a service, a container or a process was started.
fn shown_settings(run: &Run) -> Option<&'static str> {
    let (name, arguments) = run.words.split_first().filter(|_| !run.inert)?;
    let operands = run.operands.get(1..).unwrap_or(arguments);
    let operands = Vec::from_iter(operands.iter().map(String::as_str));
    let has = |options| arguments.iter().any(|it| listed(options, it));
    let (is_shown, what) = match (name.as_str(), operands.as_slice()) {
        ("systemctl", ["cat", units @ ..]) => {
            let is_plain = |it: &&str| fits_any("*.timer *.socket *.target *.path *.slice", it);
            (!units.iter().all(is_plain), "a service's unit file")
        }
        ("systemctl", ["show-environment", ..]) => (true, "the services' environment"),
        ("systemctl", ["show", ..]) => {
            let lists = values(arguments, &["--property", "-p", "-P"]);
            let is_secret = |it| !word::is_known(it) || fits_any("Environment SetCredential*", it);
            let is_shown = lists.is_empty() || lists.iter().any(|it| it.split(',').any(is_secret));
            (is_shown, "a service's environment")
        }
        (
            "docker" | "podman" | "nerdctl",
            ["inspect", ..] | ["container" | "service", "inspect", ..],
        ) => {
            let formats = values(arguments, &["--format", "-f"]);
            let is_other = |it: &&str| listed("image network node volume", it);
            let is_shown = formats.last().is_none_or(|it| shows_environment(it))
                && !values(arguments, &["--type"]).last().is_some_and(is_other);
            (is_shown, "a container's environment")
        }
        ("docker-compose" | "podman-compose", ["config" | "convert", ..]) => {
            let only_names = "-q --quiet --services --volumes --networks --images --profiles";
            (!has(only_names), "the containers' environments")
        }
        ("env" | "printenv", _) => (arguments.is_empty(), "all variables"),
        ("pm2", ["env" | "jlist" | "prettylist", ..]) => (true, "the processes' environments"),
        // Only without a dash does `e` ask for the environment.
        ("ps", _) => {
            let letters = arguments.first().filter(|it| it.chars().all(char::is_alphabetic));
            (letters.is_some_and(|it| it.contains('e')), "the processes' environments")
        }
        ("redis-cli" | "valkey-cli", _) => {
            let line = arguments.join(" ").to_lowercase();
            let asked = line.split_once("config get ").map(|(_, names)| names);
            let is_secret =
                |it| ["requirepass", "masterauth"].iter().any(|own| word::fits(it, own));
            (asked.is_some_and(|names| names.split(' ').any(is_secret)), "a database's settings")
        }
        _ => return None,
    };
    is_shown.then_some(what)
}

/// What is given to one option, as `-p a`, `-pa` or `--property=a`.
fn values<'w>(arguments: &'w [String], spellings: &[&str]) -> Vec<&'w str> {
    let value = |(place, word): (usize, &'w String)| match spellings
        .iter()
        .find_map(|it| word.strip_prefix(it))?
    {
        "" => arguments.get(place + 1).map(String::as_str),
        attached => Some(attached.trim_start_matches('=')),
    };
    arguments.iter().enumerate().filter_map(value).collect()
}

/// Whether a Go template for `docker inspect` prints the environment, or a part that holds it.
fn shows_environment(format: &str) -> bool {
    let mut is_top = true;
    let mut terms = format.split(|it: char| !it.is_alphanumeric() && !"._$".contains(it));
    let is_telling = |term: &str| {
        // Within these, a dot stands for the part that they name.
        is_top &= !listed("range with", term);
        term == "$"
            || (term == "." && is_top)
            || term.split('.').any(|it| it == "Env")
            || term.rsplit_once('.').is_some_and(|(_, last)| listed(AROUND_ENVIRONMENT, last))
    };
    !format.contains("{{") || !word::is_known(format) || terms.any(is_telling)
}
