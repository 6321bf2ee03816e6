//! What every command needs to talk to a terminal or a pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use vetogate_sys::files;
use vetogate_text::{escape_lines, without_bom};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();

/// Like `println!`, but it returns an error where that would panic, and leaves colour out unless
/// the terminal wants it.
macro_rules! outln {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        $crate::terminal::unless_unread(writeln!(anstream::stdout(), $($argument)*))
    }};
}

/// The exit code is the answer, so a reader that stops early, such as `head`, must not change it.
pub fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Done, or no objection.
    Done = 0,
    /// Refused, or failed.
    Refused = 1,
    Usage = 2,
    /// Waiting for a human.
    Waiting = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(unless_unread(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?))?)
}

/// Asks a question at the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("this takes a confirmation, and there is no terminal: run it in one");
    }
    write!(anstream::stderr(), "{} [y/N] ", paint(BOLD, question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A password or token: asked for at a terminal, or else the first line of standard input.
pub fn read_secret(label: &str) -> Result<String> {
    let secret = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{label}: "))?
    } else {
        let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
        without_bom(&line).to_owned()
    };
    if secret.is_empty() {
        bail!("no {} was given", label.to_lowercase());
    }
    Ok(secret)
}

/// Shows why a command failed. A reader that has seen enough, such as `head`, is no failure.
pub fn report(error: &anyhow::Error) -> Exit {
    if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) {
        return Exit::Done;
    }
    let remedy = error.root_cause().downcast_ref().map_or("", files::remedy);
    let message = format!("{error:#}{remedy}");
    let _ = writeln!(anstream::stderr(), "{} {}", paint(BAD, "error:"), escape_lines(&message));
    Exit::Refused
}
