//! The repository that a push or a change on a forge goes to. Exceptions are bound to it.

use std::path::PathBuf;

use crate::address::host_of;
use crate::variables::Variables;
use crate::verbs::fits_any;
use crate::word;

/// Variables with which git reads other settings, or reaches a host by other means.
const REDIRECTING: &str = "GIT_DIR GIT_COMMON_DIR GIT_CONFIG* GIT_SSH* GIT_PROXY_COMMAND \
    GIT_EXEC_PATH GH_CONFIG_DIR GLAB_CONFIG_DIR HOME XDG_CONFIG_HOME";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// The program's description does not say.
    Untold,
    /// A remote of the repository that holds the folder. Without a name, the program chooses.
    Remote { folder: PathBuf, name: Option<String> },
    /// `from` is the repository whose settings apply, if git goes there.
    Named { name: RepositoryName, from: Option<PathBuf> },
    /// The call itself changes where it goes, or that is not known until it runs.
    InDoubt,
}

/// A repository, the same however its address is spelled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepositoryName {
    pub host: String,
    /// Such as `owner/name`.
    pub path: String,
}

impl RepositoryName {
    /// From a URL, `user@host:path`, or a folder on this machine.
    pub fn of_address(address: &str) -> Self {
        let path = match (address.split_once("://"), address.split_once(':')) {
            (Some((_, rest)), _) => rest.split_once('/').map_or("", |it| it.1),
            (None, Some((host, path))) if !host.contains('/') => path,
            _ => return Self { host: String::new(), path: address.to_owned() },
        };
        Self::new(&host_of(address), path)
    }

    pub(crate) fn new(host: &str, path: &str) -> Self {
        let path = path.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path).to_ascii_lowercase();
        Self { host: host.to_ascii_lowercase(), path }
    }
}

impl Destination {
    pub(crate) fn named(name: RepositoryName, from: Option<PathBuf>) -> Self {
        let is_plain = |text: &str| word::is_known(text) && !text.split('/').any(|it| it == "..");
        if is_plain(&name.host) && is_plain(&name.path) {
            Self::Named { name, from }
        } else {
            Self::InDoubt
        }
    }

    /// This, unless the variables that the call sets may lead it elsewhere.
    pub(crate) fn unless_redirected(self, variables: &Variables) -> Self {
        let is_redirected = variables.exported().any(|(name, _)| fits_any(REDIRECTING, name));
        if is_redirected { Self::InDoubt } else { self }
    }
}
