//! The one protocol between Vetogate's own processes: lines of JSON over a Unix socket.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// How long the other end may leave a message unread.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// Room for the largest payload of a hook, and for what a request adds to it.
const MOST_MESSAGE_BYTES: usize = 320 << 20;

#[derive(Debug)]
pub struct Channel {
    stream: BufReader<UnixStream>,
    limit: usize,
}

impl Channel {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_write_timeout(Some(SEND_TIMEOUT))?;
        Ok(Self { stream: BufReader::new(stream), limit: MOST_MESSAGE_BYTES })
    }

    pub fn connect(socket: &Path) -> io::Result<Self> {
        Self::new(by_short_name(socket, connect)?)
    }

    /// Starts a helper whose standard input is the other end.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).spawn();
        // The command holds the helper's end open for as long as it remembers it.
        command.stdin(Stdio::null());
        Ok((Self::new(ours)?, child?))
    }

    /// The helper's end of [`Channel::spawn`].
    pub fn to_parent() -> io::Result<Self> {
        Self::new(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    /// Refuses any message that is longer than this.
    #[must_use]
    pub fn at_most(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub fn stream(&self) -> &UnixStream {
        self.stream.get_ref()
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.send_bytes(&line)
    }

    /// The raw bytes that a message has announced.
    pub fn send_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        self.stream().write_all(bytes).map_err(as_timeout)
    }

    /// The next message, if all of it comes within `timeout`.
    pub fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> io::Result<T> {
        let (mut line, limit) = (Vec::new(), self.limit as u64);
        self.until(timeout).take(limit).read_until(b'\n', &mut line)?;
        match line.last() {
            Some(b'\n') => Ok(serde_json::from_slice(&line)?),
            _ if line.len() == self.limit => Err(io::Error::other("the message is too long")),
            _ => Err(io::Error::new(ErrorKind::UnexpectedEof, "it ended without an answer")),
        }
    }

    /// The raw bytes that a message has announced.
    pub fn receive_bytes(&mut self, length: u64, timeout: Duration) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.until(timeout).take(length).read_to_end(&mut bytes)?;
        (bytes.len() as u64 == length).then_some(bytes).ok_or(ErrorKind::UnexpectedEof.into())
    }

    fn until(&mut self, timeout: Duration) -> Timed<'_> {
        Timed { stream: &mut self.stream, start: Instant::now(), timeout }
    }
}

/// Listens at `socket`, whatever the length of its path.
pub fn listen(socket: &Path) -> io::Result<UnixListener> {
    by_short_name(socket, UnixListener::bind)
}

/// Linux waits for a listener whose backlog is full, unless the socket has a timeout beforehand.
#[cfg(target_os = "linux")]
fn connect(socket: PathBuf) -> io::Result<UnixStream> {
    use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
    let end = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None);
    let (stream, address) = (UnixStream::from(end?), SocketAddrUnix::new(socket)?);
    stream.set_write_timeout(Some(SEND_TIMEOUT))?;
    let connected = rustix::io::retry_on_intr(|| net::connect(&stream, &address));
    connected.map(|()| stream).map_err(|error| as_timeout(error.into()))
}

#[cfg(not(target_os = "linux"))]
fn connect(socket: PathBuf) -> io::Result<UnixStream> {
    UnixStream::connect(socket)
}

fn timed_out() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "it does not answer")
}

/// A socket reports its timeout as "would block".
fn as_timeout(error: io::Error) -> io::Error {
    if error.kind() == ErrorKind::WouldBlock { timed_out() } else { error }
}

/// A socket's address holds only 107 bytes. Linux reaches any folder through its descriptor.
fn by_short_name<T>(socket: &Path, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    match socket.parent().zip(socket.file_name()) {
        Some((folder, name)) if cfg!(target_os = "linux") => {
            let folder = File::open(folder)?;
            open(Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name))
        }
        _ => open(socket.to_owned()),
    }
}

/// A reader with one deadline for all its reads, so that a trickle cannot hold it for ever.
struct Timed<'a> {
    stream: &'a mut BufReader<UnixStream>,
    start: Instant,
    timeout: Duration,
}

impl BufRead for Timed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.stream.buffer().is_empty() {
            let left = self.timeout.checked_sub(self.start.elapsed()).filter(|it| !it.is_zero());
            // macOS refuses this once the other end has closed, and then no read can block.
            let _ = self.stream.get_ref().set_read_timeout(Some(left.ok_or_else(timed_out)?));
        }
        self.stream.fill_buf().map_err(as_timeout)
    }

    fn consume(&mut self, amount: usize) {
        self.stream.consume(amount);
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
