//! Keeping `vetogate serve` running: a systemd user unit, or a launchd agent.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

use super::output_of;

const UNIT: &str = "vetogate.service";
const LABEL: &str = "vetogate.inbox";
const KEEP_ALIVE: &str = "<key>KeepAlive</key><true/>";

#[derive(Clone, Copy)]
pub enum ServiceManager {
    Systemd,
    Launchd,
}

impl ServiceManager {
    /// This user's service manager, or why it cannot be reached.
    pub fn find() -> Result<Self> {
        if cfg!(target_os = "macos") {
            output_of("launchctl", &["print", &login_domain()]).map(|_| Self::Launchd)
        } else {
            systemctl(&["show-environment"]).map(|()| Self::Systemd)
        }
    }

    pub fn file(self, system: &System) -> PathBuf {
        match self {
            Self::Systemd => system.config.with_file_name("systemd").join("user").join(UNIT),
            Self::Launchd => system.home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        }
    }

    /// Has `command` run now and at each login. A service that already runs it is left alone.
    pub fn install(self, system: &System, command: &[String], is_running: bool) -> Result<()> {
        let (file, text) = (self.file(system), self.definition(system, command));
        if is_running && fs::read_to_string(&file).is_ok_and(|present| present == text) {
            return Ok(());
        }
        files::replace(&file, text.as_bytes(), Keep::Durably)?;
        match self {
            Self::Systemd => {
                systemctl(&["daemon-reload"])?;
                systemctl(&["enable", UNIT])?;
                systemctl(&["restart", UNIT])
            }
            Self::Launchd => {
                // This fails if the agent is not loaded, and then there is nothing to stop.
                let _ = launchctl("bootout", &file);
                launchctl("bootstrap", &file)
            }
        }
    }

    pub fn remove(self, system: &System) -> Result<()> {
        let file = self.file(system);
        if !file.exists() {
            return Ok(());
        }
        match self {
            Self::Systemd => systemctl(&["disable", "--now", UNIT])?,
            Self::Launchd => drop(launchctl("bootout", &file)),
        }
        Ok(fs::remove_file(file)?)
    }

    pub fn where_it_logs(self, system: &System) -> String {
        match self {
            Self::Systemd => format!("`journalctl --user -u {UNIT}`"),
            Self::Launchd => log_file(system),
        }
    }

    fn definition(self, system: &System, command: &[String]) -> String {
        let (environment, log) = (environment(system), log_file(system));
        match self {
            Self::Systemd => unit(command, &environment),
            Self::Launchd => property_list(LABEL, command, &environment, &log, KEEP_ALIVE),
        }
    }
}

/// The state and config folders, since a service does not inherit the shell's variables.
pub(super) fn environment(system: &System) -> [(&'static str, String); 2] {
    let parent = |path: &Path| path.parent().unwrap_or(path).display().to_string();
    [("XDG_STATE_HOME", parent(system.state.path())), ("XDG_CONFIG_HOME", parent(&system.config))]
}

pub(super) fn systemctl(arguments: &[&str]) -> Result<()> {
    output_of("systemctl", &[&["--user"], arguments].concat()).map(drop)
}

pub(super) fn launchctl(verb: &str, file: &Path) -> Result<()> {
    output_of("launchctl", &[verb, &login_domain(), &file.to_string_lossy()]).map(drop)
}

fn login_domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn log_file(system: &System) -> String {
    system.state.server_output().display().to_string()
}

fn unit(command: &[String], environment: &[(&str, String)]) -> String {
    format!(
        "[Unit]\nDescription=Vetogate inbox\n\n{}Restart=on-failure\nRestartSec=2\n\n\
         [Install]\nWantedBy=default.target\n",
        service_section(command, environment)
    )
}

pub(super) fn service_section(command: &[String], environment: &[(&str, String)]) -> String {
    let quoted = |word: &String| {
        let word = word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        format!("\"{}\"", word.replace('%', "%%"))
    };
    // Variables are expanded in the arguments alone.
    let arguments = command.iter().skip(1).map(|word| quoted(&word.replace('$', "$$")));
    let start =
        command.first().map(quoted).into_iter().chain(arguments).collect::<Vec<_>>().join(" ");
    let setting = |(name, value): &(&str, String)| quoted(&format!("{name}={value}"));
    let environment = environment.iter().map(setting).collect::<Vec<_>>().join(" ");
    format!("[Service]\nExecStart={start}\nEnvironment={environment}\n")
}

/// `when` is the XML of the keys that say when it runs.
pub(super) fn property_list(
    label: &str,
    command: &[String],
    environment: &[(&str, String)],
    log: &str,
    when: &str,
) -> String {
    let string = |text: &str| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("<string>{text}</string>")
    };
    let arguments: String = command.iter().map(|word| string(word)).collect();
    let setting = |(name, value): &(&str, String)| format!("<key>{name}</key>{}", string(value));
    let (environment, log) = (environment.iter().map(setting).collect::<String>(), string(log));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>{label}</string>
  <key>ProgramArguments</key><array>{arguments}</array>
  <key>EnvironmentVariables</key><dict>{environment}</dict>
  <key>StandardErrorPath</key>{log}
  {when}
</dict></plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Python"]
    fn a_property_list_gives_back_awkward_paths_as_they_were() {
        let list = property_list(
            LABEL,
            &["/a & <b>/vetogate".into()],
            &[("X", "]]>".into())],
            "/log",
            KEEP_ALIVE,
        );
        let read = "import plistlib, sys; it = plistlib.loads(sys.argv[1].encode()); \
                    print(*it['ProgramArguments'], it['EnvironmentVariables']['X'])";
        assert_eq!(output_of("python3", &["-c", read, &list]).unwrap(), "/a & <b>/vetogate ]]>\n");
    }

    #[test]
    fn a_unit_quotes_spaces_and_specifiers() {
        let unit = unit(&["/my 100%/vetogate".into(), "serve".into()], &[("X", "a\"\nb".into())]);
        assert!(unit.contains("ExecStart=\"/my 100%%/vetogate\" \"serve\"\n"), "{unit}");
        assert!(unit.contains("Environment=\"X=a\\\"\\nb\"\n"), "{unit}");
    }
}
