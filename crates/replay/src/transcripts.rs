//! The tool calls in the records that the hosts keep of their sessions.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use memchr::memmem::{self, Finder};
use ruzstd::decoding::StreamingDecoder;
use serde_json::value::RawValue;
use vetogate_hosts::Host;
use vetogate_hosts::transcripts::{RecordedCall, Transcript, TranscriptFormat};
use vetogate_sys::System;
use vetogate_text::bytes_without_bom;

use crate::facts::CallTime;

/// A longer line holds a picture or a tool's output, and is passed over.
const MAX_LINE_BYTES: u64 = 32 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const COMPRESSED: &str = ".jsonl.zst";

/// A call as the hook would have been sent it.
pub struct PastCall {
    pub host: Host,
    /// The client's own name for this call.
    pub id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    pub cwd: PathBuf,
    /// Where its session started.
    pub start: PathBuf,
    pub moment: CallTime,
}

pub fn formats() -> impl DoubleEndedIterator<Item = (Host, &'static TranscriptFormat)> {
    Host::ALL.into_iter().filter_map(|host| Some((host, host.transcripts()?)))
}

/// The folders in which the clients keep this user's transcripts.
pub fn folders(system: &System) -> Vec<PathBuf> {
    let of = |(host, format): (Host, &TranscriptFormat)| {
        format.folders.iter().map(move |name| host.user_folder(&system.home).join(name))
    };
    formats().flat_map(of).collect()
}

/// Adds the calls in one line to `calls`. A file may be any host's, so each line says whose it is.
fn read_line(line: &[u8], session: &mut Transcript, calls: &mut Vec<PastCall>) -> bool {
    let Some((host, format)) = formats().rfind(|(_, it)| (it.recognises)(line)) else {
        return false;
    };
    let is_read = (format.read)(line, session).is_ok();
    calls.extend(session.calls.drain(..).map(|call| {
        let RecordedCall { time, id, tool, input, cwd, agent } = call;
        let (start, session_began) = session.start.clone().unwrap_or_default();
        PastCall {
            host,
            id,
            tool,
            input,
            cwd,
            start,
            moment: CallTime { time, session_began, agent },
        }
    }));
    is_read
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
    let marks: Vec<_> = formats().flat_map(|(_, it)| it.marks).map(Finder::new).collect();
    let (mut session, mut calls, mut bytes) = (Transcript::default(), Vec::new(), Vec::new());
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
        if !read_line(line, &mut session, &mut calls) {
            session.unreadable += 1;
            let resumed =
                formats().filter_map(|(_, it)| memmem::rfind(line, it.record_start.as_bytes()));
            if let Some(rest) = resumed.max().and_then(|start| line.get(start..)) {
                read_line(rest, &mut session, &mut calls);
            }
        }
        if session.start.as_ref().is_some_and(|(folder, _)| !is_wanted(folder)) {
            return Ok(0);
        }
        if calls.drain(..).try_for_each(&mut visit).is_break() {
            return Ok(session.unreadable);
        }
    }
}
