//! Whether a host's own prompt would reach a person.

use std::io::IsTerminal;
use std::path::Path;
use std::{env, fs};

use crate::process::Process;
use crate::{Host, answering_hooks};

/// How the broker of a sandbox passes on what the hook inside found out about its client.
pub const PROMPT_VARIABLE: &str = "VETOGATE_HAS_PROMPT";

impl Host {
    /// False unless that is sure. It reads files, so call it only for a call that needs a yes, and
    /// only from the hook's process or one that replaced it.
    pub fn prompt_reaches_person(self, home: &Path, cwd: &Path) -> bool {
        let Some(client) = Process::client() else { return false };
        if client.is_broker() {
            return env::var_os(PROMPT_VARIABLE).is_some_and(|found| found == "true");
        }
        match self {
            Self::Claude => {
                // Clients without this variable turn an `ask` that nobody can answer into a denial.
                env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended == "1")
                    && !client.has_option(&["--settings", "--plugin-dir", "--agents"])
                    && !answering_hooks::may_exist(
                        &self.settings_files(home, cwd),
                        &self.folders(home, cwd),
                    )
            }
            Self::Codex => false,
            Self::Gemini => is_interactive(&client),
        }
    }
}

/// Repeats the client's own test. The hook's terminal says nothing: `gemini -p` passes its
/// terminal on and puts it in raw mode too, and would wait for ever on an `ask`.
fn is_interactive(client: &Process) -> bool {
    // Only /proc shows another process's streams.
    let is_terminal = |stream: u8| {
        fs::read_link(format!("/proc/{}/fd/{stream}", client.id)).is_ok_and(|device| {
            device.starts_with("/dev")
                && fs::File::open(device).is_ok_and(|device| device.is_terminal())
        })
    };
    let short_prompt = |argument: &String| {
        argument.starts_with('-') && !argument.starts_with("--") && argument.contains('p')
    };
    [&client.program].into_iter().chain(&client.arguments).any(|word| word.contains("gemini"))
        && !client.has_option(&["--prompt", "--acp", "--experimental-acp"])
        && !client.arguments.iter().any(short_prompt)
        && !["CI", "GITHUB_ACTIONS"]
            .iter()
            .any(|name| env::var_os(name).is_some_and(|value| value == "true"))
        && is_terminal(0)
        && is_terminal(1)
}
