//! Confinement by Seatbelt, on macOS.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use rustix::process::Pid;
use vetogate_broker::SANDBOX_VARIABLE;

use crate::{Access, AccessRules, Error};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sb");
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
"#;

/// Paths reach a profile as parameters, so that no file name can be read as a rule.
#[derive(Debug, Default)]
pub struct Profile {
    pub text: String,
    /// The values of `P0`, `P1` and so on.
    pub parameters: Vec<PathBuf>,
}

impl Profile {
    /// In Seatbelt the last matching rule decides, and `rules` lists each folder before its
    /// contents.
    pub fn new(rules: &AccessRules, socket: Option<&Path>) -> Self {
        let mut profile = Self { text: BASE.to_owned(), parameters: Vec::new() };
        if !rules.offline {
            profile.text += NETWORK;
        }
        for (path, rule) in rules.effective() {
            let actions: &[&str] = match rule.access {
                // Seatbelt cannot show one folder in place of another.
                Access::Write | Access::Fresh => &["allow file-read* file-write*"],
                Access::Read => &["allow file-read*", "deny file-write*"],
                Access::Absent => &["deny file-read-data file-read-xattr file-write*"],
            };
            profile.add(actions, "subpath", path);
            // Sockets are denied by default. A readable one has a rule because `sandbox.expose`
            // names it.
            if rule.access >= Access::Read && is_socket(path) {
                profile.add(&["allow network-outbound"], "literal", path);
            }
        }
        let roots = rules.effective().filter(|(_, rule)| rule.access == Access::Write);
        for folder in rules.pins().into_keys().chain(roots.map(|(path, _)| path)) {
            profile.add(&["deny file-write-unlink"], "literal", folder);
        }
        if let Some(socket) = socket {
            profile.add(&["allow network-outbound"], "literal", socket);
        }
        profile
    }

    fn add(&mut self, actions: &[&str], filter: &str, path: &Path) {
        for action in actions {
            self.text += &format!("({action} ({filter} (param \"P{}\")))\n", self.parameters.len());
        }
        self.parameters.push(path.to_owned());
    }
}

fn is_socket(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|it| it.file_type().is_socket())
}

/// A command that is ready to run under access rules.
pub struct Confined {
    profile: Profile,
    socket_name: Option<OsString>,
    words: Vec<OsString>,
    process: OnceLock<Pid>,
}

impl Confined {
    /// `socket` is the broker's, which the command may connect to.
    pub fn new(
        rules: &AccessRules,
        socket: Option<&Path>,
        words: Vec<OsString>,
    ) -> Result<Self, Error> {
        if !Path::new(SANDBOX_EXEC).is_file() {
            let remedy = "it takes Linux with bubblewrap, or macOS with /usr/bin/sandbox-exec.";
            return Err(Error::Unavailable(remedy.to_owned()));
        }
        let socket_name = socket.and_then(Path::file_name).map(OsString::from);
        Ok(Self {
            profile: Profile::new(rules, socket),
            socket_name,
            words,
            process: OnceLock::new(),
        })
    }

    /// Runs it to its end, and returns its exit code. `prepare` sets its environment and streams.
    pub fn run(&self, prepare: impl FnOnce(&mut Command) + Send) -> Result<u8, Error> {
        let mut command = Command::new(SANDBOX_EXEC);
        command.arg("-p").arg(&self.profile.text);
        for (index, path) in self.profile.parameters.iter().enumerate() {
            let mut definition = OsString::from(format!("-DP{index}="));
            definition.push(path);
            command.arg(definition);
        }
        command.arg("--").args(&self.words);
        command.envs(self.socket_name.iter().map(|name| (SANDBOX_VARIABLE, name)));
        prepare(&mut command);
        let mut child = command.spawn()?;
        drop(command);
        let _ = self.process.set(Pid::from_child(&child));
        let status = child.wait()?;
        Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
    }

    /// The command's own process, once it has started.
    pub fn process(&self) -> Option<Pid> {
        self.process.get().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deeper_rule_comes_later_and_no_file_name_enters_the_text() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let zone = root.join("db/\") (allow default) (\"");
        std::fs::create_dir_all(&zone).unwrap();
        let mut rules = AccessRules { offline: true, ..AccessRules::default() };
        rules.set(&zone, Access::Read);
        rules.set(&root, Access::Write);

        let Profile { text, parameters } = Profile::new(&rules, Some(Path::new("/state/7")));

        assert_eq!(parameters, [root.clone(), zone, root.join("db"), root, "/state/7".into()]);
        let expected = r#"(allow file-read* file-write* (subpath (param "P0")))
(allow file-read* (subpath (param "P1")))
(deny file-write* (subpath (param "P1")))
(deny file-write-unlink (literal (param "P2")))
(deny file-write-unlink (literal (param "P3")))
(allow network-outbound (literal (param "P4")))
"#;
        assert_eq!(text.strip_prefix(BASE), Some(expected));
        assert!(Profile::new(&AccessRules::default(), None).text.ends_with(NETWORK));
    }
}
