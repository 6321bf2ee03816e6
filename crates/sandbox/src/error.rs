//! Why a program is not started, or gets no answer from outside.

use std::io;
use std::path::PathBuf;

use vetogate_authority::{BrokenFile, StateError};
use vetogate_sys::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Says what is missing, and the remedy.
    #[error("nothing was run, since it cannot be confined here: {0}")]
    Unavailable(String),
    #[error("the command was not started; the line above says why")]
    NotStarted,
    #[error(
        "{0} paths need a mount of their own, and the most is {1}: protect whole folders in place \
         of single files"
    )]
    TooManyPaths(usize, usize),
    #[error(
        "{} would be absent in the sandbox, and the hook with it: a private link or `sandbox.hide` \
         covers it",
        .0.display()
    )]
    HidesSettings(PathBuf),
    #[error("no accepted policy holds this folder: run `vetogate init`")]
    NotGuarded,
    #[error("the accepted policy has no manifest `[agent.{0}]`")]
    NoManifest(String),
    #[error(transparent)]
    Policy(#[from] BrokenFile),
    #[error(transparent)]
    State(#[from] StateError),
    #[error("no command was given")]
    NoCommand,
    #[error("cannot run {}", .0.display())]
    CannotRun(PathBuf, #[source] io::Error),
    #[error("cannot open the sandbox's socket")]
    Socket(#[source] io::Error),
    #[error("cannot use the input")]
    Input(#[source] io::Error),
    #[error("`vetogate run` does not answer")]
    NoAnswer(#[source] io::Error),
    #[error("cannot write {}", .0.display())]
    CannotWrite(PathBuf, #[source] io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot start the sandbox: {0}")]
    Io(#[from] io::Error),
}
