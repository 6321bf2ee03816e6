//! Whether Gemini CLI would show its prompt.

use std::io::IsTerminal;
use std::{env, fs};

use crate::process::ClientProcess;

/// Repeats the client's own test. The hook's terminal says nothing: `gemini -p` passes its
/// terminal on and puts it in raw mode too, and would wait for ever on an `ask`.
pub(super) fn is_interactive(client: &ClientProcess) -> bool {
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
