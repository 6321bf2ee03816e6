//! Taking over the terminal, and giving it back however the program ends.

use std::io::{self, Write};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{execute, queue};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

pub struct Screen {
    /// What each row holds now.
    drawn: Vec<String>,
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                // Holding the lock keeps another frame from following.
                let _output = io::stdout().lock();
                give_back();
                std::process::exit(128 + signal);
            }
        });
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
        }));
        let screen = Self { drawn: Vec::new() };
        take().map(|()| screen)
    }

    pub fn size(&self) -> io::Result<Size> {
        terminal::size().map(|(width, height)| Size { width: width.into(), height: height.into() })
    }

    /// Writes the rows that differ.
    pub fn draw(&mut self, rows: Vec<String>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (row, (index, text)) in (0..).zip(rows.iter().enumerate()) {
            if self.drawn.get(index) != Some(text) {
                queue!(bytes, MoveTo(0, row), Clear(ClearType::CurrentLine))?;
                bytes.write_all(text.as_bytes())?;
            }
        }
        self.drawn = rows;
        let mut output = io::stdout().lock();
        output.write_all(&bytes)?;
        output.flush()
    }

    /// Makes the next frame a whole one.
    pub fn forget(&mut self) {
        self.drawn.clear();
    }

    /// Lends the terminal to another program, such as the one that asks for a key's PIN.
    pub fn set_aside<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let outcome = work();
        self.forget();
        take().map(|()| outcome)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Hide, DisableLineWrap, EnableBracketedPaste)
}

/// A terminal that has gone cannot be restored, and that is no error.
fn give_back() {
    let _ =
        execute!(io::stdout(), DisableBracketedPaste, EnableLineWrap, Show, LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}
