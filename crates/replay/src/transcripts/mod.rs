//! The tool calls in the records that Claude Code and Codex keep, read a line at a time.

mod claude;
mod codex;
mod session;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use memchr::memmem::{self, Finder};
use ruzstd::decoding::StreamingDecoder;
use vetogate_hosts::Host;
use vetogate_sys::System;
use vetogate_text::bytes_without_bom;

pub use session::PastCall;
use session::Session;

/// A longer line holds a picture or a tool's output, and is passed over.
const MAX_LINE_BYTES: u64 = 32 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const COMPRESSED: &str = ".jsonl.zst";
/// A line that holds none of these is not parsed. No quotation mark in a string is bare.
const MARKS: [&str; 6] = [
    r#""tool_use""#,
    r#"_call""#,
    r#""session_meta""#,
    r#""turn_context""#,
    codex::NESTED_ID,
    r#""parentUuid":null"#,
];
/// How a record begins. A client that was killed mid-line goes on in that line when it resumes.
const OPENINGS: [&str; 2] = [r#"{"parentUuid":"#, r#"{"timestamp":"#];

/// The folders in which the clients keep this user's transcripts.
pub fn folders(system: &System) -> [PathBuf; 3] {
    let [claude, codex] = [Host::Claude, Host::Codex].map(|host| host.user_folder(&system.home));
    [claude.join("projects"), codex.join("sessions"), codex.join("archived_sessions")]
}

/// The transcripts in a folder, or the file itself.
pub fn at(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(path);
    let walk = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
    let is_transcript = |found: &ignore::DirEntry| {
        let name = found.file_name().to_string_lossy();
        (found.depth() == 0 || name.ends_with(".jsonl") || name.ends_with(COMPRESSED))
            && found.path().is_file()
    };
    walk.filter(is_transcript).map(ignore::DirEntry::into_path)
}

/// Hands over each call, unless the session started in a folder that is not wanted. Returns how
/// many lines were cut short or could not be read.
pub fn read(
    path: &Path,
    is_wanted: impl Fn(&Path) -> bool,
    mut visit: impl FnMut(PastCall) -> ControlFlow<()>,
) -> io::Result<u64> {
    let file = File::open(path)?;
    let source: Box<dyn Read> = match path.to_string_lossy().ends_with(COMPRESSED) {
        true => Box::new(StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?),
        false => Box::new(file),
    };
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, source);
    let (marks, mut session) = (MARKS.map(Finder::new), Session::default());
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        match reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? as u64 {
            0 => return Ok(session.unreadable),
            MAX_LINE_BYTES if !bytes.ends_with(b"\n") => drop(reader.skip_until(b'\n')?),
            _ => {}
        }
        let line = bytes_without_bom(&bytes).trim_ascii();
        if !marks.iter().any(|mark| mark.find(line).is_some()) {
            session.unreadable += u64::from(!line.is_empty() && !line.ends_with(b"}"));
            continue;
        }
        if read_line(line, &mut session).is_err() {
            session.unreadable += 1;
            let resumed =
                OPENINGS.iter().filter_map(|opening| memmem::rfind(line, opening.as_bytes()));
            if let Some(rest) = resumed.max().and_then(|start| line.get(start..)) {
                let _ = read_line(rest, &mut session);
            }
        }
        if session.start.as_ref().is_some_and(|(folder, _)| !is_wanted(folder)) {
            return Ok(0);
        }
        if session.calls.drain(..).try_for_each(&mut visit).is_break() {
            return Ok(session.unreadable);
        }
    }
}

fn read_line(line: &[u8], session: &mut Session) -> serde_json::Result<()> {
    let is_codex =
        line.starts_with(br#"{"timestamp":"#) && memmem::find(line, br#""payload":"#).is_some();
    if is_codex { codex::read(line, session) } else { claude::read(line, session) }
}
