//! The form of a journal's lines, and reading them a block at a time.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use vetogate_authority::LogEntry;
use vetogate_sys::files;

const BLOCK_BYTES: u64 = 64 << 10;

/// Nanoseconds since 1970.
pub type Moment = u64;

/// The names carry the format's version. A line that is not understood is skipped.
#[derive(Serialize, Deserialize)]
pub enum Line {
    #[serde(rename = "begin.1")]
    Begin(Box<Begin>),
    #[serde(rename = "end.1")]
    End(End),
}

#[derive(Serialize, Deserialize)]
pub struct Begin {
    /// It comes first, here and in [`End`], so that [`head`] need not parse the rest.
    pub call: String,
    pub at: Moment,
    pub plan: Plan,
    /// The ask that went to the host's prompt, or the use of a signed approval.
    /// The plan counts only once the call has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<LogEntry>,
    /// The number of the copy that was kept of what it destroys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct End {
    pub call: String,
    /// When the tool itself started, after any wait at a prompt, if the host says.
    pub started: Option<Moment>,
    pub at: Moment,
    /// How the call left the files that it wrote.
    pub left: Vec<(PathBuf, Stamp)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// Files born while the call runs are of its making.
    pub may_make_files: bool,
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Nothing was at this path.
    Made(PathBuf),
    /// The file as it was before the call, with git's name for its contents.
    Found {
        path: PathBuf,
        stamp: Stamp,
        blob: Option<String>,
    },
    /// Contents are copied or moved.
    Carried {
        from: PathBuf,
        to: PathBuf,
    },
    /// A formatter or the like edits files somewhere in this folder.
    Swept(PathBuf),
    Removed(PathBuf),
    /// A file or folder is moved, or is copied and then removed.
    Moved {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Step {
    pub fn written(&self) -> Option<&Path> {
        match self {
            Self::Made(path) | Self::Found { path, .. } => Some(path),
            Self::Carried { .. } | Self::Swept(_) | Self::Removed(_) => None,
            Self::Moved { .. } => None,
        }
    }
}

/// Enough to tell that a file has changed. All zero for one that is missing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub born: Moment,
    pub modified: Moment,
    pub size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let stamp = |metadata: Metadata| Self {
            born: metadata.created().map_or(0, moment),
            modified: metadata.modified().map_or(0, moment),
            size: metadata.len(),
        };
        fs::symlink_metadata(path).map(stamp).unwrap_or_default()
    }
}

pub fn moment(time: SystemTime) -> Moment {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as Moment)
}

/// The call that a line begins or ends.
pub enum Head<'l> {
    Begin(Cow<'l, str>),
    End(Cow<'l, str>),
}

pub fn head(line: &[u8]) -> Option<Head<'_>> {
    #[derive(Deserialize)]
    struct Call<'l>(#[serde(borrow)] Cow<'l, str>);
    let call = |start: &str| {
        let mut json = serde_json::Deserializer::from_slice(line.strip_prefix(start.as_bytes())?);
        Call::deserialize(&mut json).ok().map(|call| call.0)
    };
    call(r#"{"begin.1":{"call":"#)
        .map(Head::Begin)
        .or_else(|| call(r#"{"end.1":{"call":"#).map(Head::End))
}

/// A journal's whole lines. The file is open only while a block is read, since the journals of
/// thousands of sessions may be read side by side.
pub struct Lines<'p> {
    journal: &'p Path,
    buffer: Vec<u8>,
    /// Where the next line starts, in the buffer and in the file.
    start: usize,
    offset: u64,
    is_all_read: bool,
}

impl<'p> Lines<'p> {
    pub fn from(journal: &'p Path, offset: u64) -> Self {
        Self { journal, buffer: Vec::new(), start: 0, offset, is_all_read: false }
    }

    /// Where the next line starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// A missing journal has no lines, and a last line that is still being written is left out.
    pub fn next_line(&mut self) -> io::Result<Option<&[u8]>> {
        let mut searched = 0;
        loop {
            let unsearched = self.buffer.get(self.start + searched..).unwrap_or_default();
            if let Some(end) = memchr::memchr(b'\n', unsearched) {
                let line = self.start..self.start + searched + end;
                (self.start, self.offset) = (line.end + 1, self.offset + line.len() as u64 + 1);
                return Ok(self.buffer.get(line));
            }
            if self.is_all_read {
                return Ok(None);
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            searched = self.buffer.len();
            let Some(file) = files::if_present(files::open(self.journal))? else { return Ok(None) };
            self.read_block(file)?;
        }
    }

    fn read_block(&mut self, mut file: File) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset + self.buffer.len() as u64))?;
        self.buffer.reserve(BLOCK_BYTES as usize);
        let count = file.take(BLOCK_BYTES).read_to_end(&mut self.buffer)?;
        self.is_all_read = (count as u64) < BLOCK_BYTES;
        Ok(())
    }
}
