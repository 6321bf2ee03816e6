//! This machine as Vetogate sees it: its folders, its git and its clock.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::child::on_path;
use crate::files::resolved;
use crate::{Clock, StateFolder};

/// The name of a policy file, in a project and among the user's settings.
pub const POLICY_FILE: &str = "vetogate.toml";

/// The options that pin the fields of [`System`], in their order.
const PINS: [&str; 4] = ["--home", "--state", "--config", "--git"];

/// The paths are absolute. A host's settings can change the hook's environment, so the hook's
/// registration pins them all as arguments.
#[derive(Debug, Clone)]
pub struct System {
    pub home: PathBuf,
    pub state: StateFolder,
    /// The folder for the user's own policy and program files.
    pub config: PathBuf,
    /// `None` leaves it to `PATH`, which is searched only when git is needed.
    git: Option<PathBuf>,
    /// The state folder comes from a registration, so it has been set up before.
    pub pinned: bool,
    pub clock: Clock,
}

#[derive(Debug, thiserror::Error)]
pub enum SystemError {
    #[error("HOME is not set to an absolute path")]
    NoHome,
    #[error("unknown option {}", .0.display())]
    UnknownPin(OsString),
    #[error("{} takes an absolute path", .0.display())]
    NotAbsolute(OsString),
}

impl System {
    pub fn from_env() -> Result<Self, SystemError> {
        Self::from_pins([])
    }

    /// Reads what [`System::pins`] wrote. The environment counts only for what is not pinned, and
    /// not at all for the folders of a pinned home.
    pub fn from_pins(words: impl IntoIterator<Item = OsString>) -> Result<Self, SystemError> {
        let mut pinned = PINS.map(|_| None);
        let mut words = words.into_iter();
        while let Some(option) = words.next() {
            let Some((_, slot)) = PINS.iter().zip(&mut pinned).find(|(pin, _)| option == **pin)
            else {
                return Err(SystemError::UnknownPin(option));
            };
            *slot = Some(absolute(words.next()).ok_or(SystemError::NotAbsolute(option))?);
        }
        let [home, state, config, git] = pinned;
        let from_env = |name| absolute(env::var_os(name)).filter(|_| home.is_none());
        let home = home.clone().or_else(|| from_env("HOME")).ok_or(SystemError::NoHome)?;
        let base = |name, usual| from_env(name).unwrap_or_else(|| home.join(usual));
        Ok(Self {
            pinned: state.is_some(),
            state: StateFolder::at(
                state.unwrap_or_else(|| base("XDG_STATE_HOME", ".local/state").join("vetogate")),
            ),
            config: config.unwrap_or_else(|| base("XDG_CONFIG_HOME", ".config").join("vetogate")),
            git,
            home,
            clock: Clock::real(),
        })
    }

    /// The usual places in a given home, whatever the environment says.
    pub fn in_home(home: &Path) -> Result<Self, SystemError> {
        Self::from_pins(["--home".into(), home.into()])
    }

    /// The hook's arguments that fix these places.
    pub fn pins(&self) -> Vec<String> {
        // Rules see where a write lands, so they need these three with links followed.
        let [home, state, config] = [&self.home, self.state.path(), &self.config].map(resolved);
        let paths = [Some(home), Some(state), Some(config), self.git()];
        let pair = |(pin, path): (&str, Option<PathBuf>)| {
            Some([pin.to_owned(), path?.to_string_lossy().into_owned()])
        };
        PINS.into_iter().zip(paths).filter_map(pair).flatten().collect()
    }

    /// The git program, if there is one.
    pub fn git(&self) -> Option<PathBuf> {
        self.git.clone().or_else(|| on_path("git").next())
    }

    pub fn user_policy(&self) -> PathBuf {
        self.config.join(POLICY_FILE)
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }
}

fn absolute(text: Option<OsString>) -> Option<PathBuf> {
    text.map(PathBuf::from).filter(|path| path.is_absolute())
}
