//! Local servers for a test to talk to: a scripted one, and real ones.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{World, run};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Mock {
    pub url: String,
    received: Receiver<Received>,
}

pub struct Received {
    /// The request line and headers.
    pub head: String,
    pub body: Value,
}

impl Mock {
    /// `answer` returns a status line, with any further headers, and a body.
    pub fn start(
        mut answer: impl FnMut(&Received) -> (&'static str, String) + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, received) = channel();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                let (status, body) = answer(&request);
                let head =
                    format!("{status}\r\nConnection: close\r\nContent-Length: {}", body.len());
                let _ = write!(stream, "HTTP/1.1 {head}\r\n\r\n{body}");
                let _ = sender.send(request);
            }
        });
        Self { url, received }
    }

    pub fn accepting() -> Self {
        Self::start(|_| ("200 OK", "ok".into()))
    }

    #[track_caller]
    pub fn next(&self) -> Received {
        self.received.recv_timeout(TIMEOUT).unwrap()
    }
}

fn read(stream: &TcpStream) -> Received {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n");
    let length = |line: &str| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let body = reader.take(head.lines().find_map(length).unwrap_or(0));
    Received { body: serde_json::from_reader(body).unwrap_or_default(), head }
}

/// A program that listens, and ends with the test.
pub struct Daemon(Child);

impl Daemon {
    pub fn start(command: &mut Command, port: u16) -> Self {
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let daemon =
            Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; use scripts/test")));
        eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl World {
    /// Puts `certificate.pem`, which is for localhost, and `key.pem` in the home.
    pub fn make_certificate(&self) {
        let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
                         -subj /CN=localhost -addext subjectAltName=DNS:localhost \
                         -addext basicConstraints=CA:FALSE -keyout ../key.pem -out ../certificate.pem";
        run(self.command("openssl").args(arguments.split(' ')), b"").succeeded();
    }
}

/// A server that `scripts/test` has installed.
pub fn installed(name: &str) -> PathBuf {
    let usual = || std::env::home_dir().unwrap().join(".cache/vetogate-test");
    let cache = std::env::var_os("VETOGATE_TEST_CACHE").map_or_else(usual, PathBuf::from);
    cache.join("servers/bin").join(name)
}

/// A port below the ephemeral range, so that no outgoing connection takes it meanwhile.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let first = 10_000 + (std::process::id() % 200) as u16 * 100;
    let mut ports = std::iter::repeat_with(|| first + TAKEN.fetch_add(1, Ordering::Relaxed));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < TIMEOUT, "it never happened");
        // Ever more slowly, since real servers limit their callers.
        std::thread::sleep(Duration::from_millis(5) + start.elapsed() / 5);
    }
}

/// A GET, or with a body a POST. Returns the status and what came back.
pub fn http(url: &str, token: &str, body: Option<&str>) -> (u16, String) {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let mut request = ureq::http::Request::builder().uri(url);
    if !token.is_empty() {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let request = request.method(body.map_or("GET", |_| "POST")).body(body.unwrap_or_default());
    let mut response = agent.build().new_agent().run(request.unwrap()).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}
