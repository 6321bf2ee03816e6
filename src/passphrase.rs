//! Reading a passphrase from the terminal itself, never from a flag, a variable or a pipe.

use std::fs::File;
use std::io::{self, Read, Write};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};
use vetogate_sign::private::Passphrase;
use zeroize::Zeroizing;

/// The longest line that a terminal takes.
const MOST_BYTES: usize = 4096;

/// Echo is off before the prompt shows, so a program that answers at once is not echoed either.
pub fn ask(prompt: &str) -> io::Result<Passphrase> {
    let mut terminal = (File::options().read(true).write(true).open("/dev/tty"))
        .map_err(|_| io::Error::other("there is no terminal; run this in one"))?;
    let usual = tcgetattr(&terminal)?;
    let mut quiet = usual.clone();
    quiet.local_modes.remove(LocalModes::ECHO | LocalModes::ECHONL | LocalModes::ISIG);
    quiet.local_modes.insert(LocalModes::ICANON);
    // Ctrl-C ends the line and not the process, which would leave the echo off.
    quiet.special_codes[SpecialCodeIndex::VEOL] = usual.special_codes[SpecialCodeIndex::VINTR];
    tcsetattr(&terminal, OptionalActions::Now, &quiet)?;
    let typed = read_line(&mut terminal, prompt);
    tcsetattr(&terminal, OptionalActions::Now, &usual)?;
    writeln!(terminal)?;
    typed
}

fn read_line(terminal: &mut File, prompt: &str) -> io::Result<Passphrase> {
    terminal.write_all(prompt.as_bytes())?;
    let mut line = Zeroizing::new(vec![0; MOST_BYTES]);
    let length = terminal.read(&mut line)?;
    line.truncate(length);
    let typed = line.strip_suffix(b"\n").ok_or_else(|| io::Error::other("it was cancelled"))?;
    Ok(Passphrase::new(str::from_utf8(typed).map_err(io::Error::other)?.to_owned()))
}
