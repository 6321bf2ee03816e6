//! The web inbox, in a real browser.

mod deciding;
mod guards;
mod health;
mod items;
mod layout;
mod page;
mod phone;
mod plans;
mod proposals;
mod signers;

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::agent::TERMINAL;
use crate::support::browser::Browser;
use crate::support::{Answer, Ran, VETOGATE, World, run};

/// A running `vetogate`, whose output is read as it comes.
struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    fn start(command: &mut std::process::Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// At a terminal, where `answer` is typed once the two codes can be compared.
    fn at_terminal(world: &World, answer: &str, arguments: &[&str]) -> Self {
        let mut terminal = world.command("python3");
        terminal.args([TERMINAL, "--when", "same code?", answer, "--", VETOGATE]);
        Self::start(terminal.args(arguments).env("NO_COLOR", "1"))
    }

    /// The last word of the next line that holds `text`.
    #[track_caller]
    fn word_after(&mut self, text: &str) -> String {
        let mut seen = String::new();
        for line in self.lines.by_ref().map_while(Result::ok) {
            if line.contains(text) {
                return line.split_whitespace().last().unwrap().to_owned();
            }
            seen += &line;
        }
        panic!("no line holds {text:?}: {seen}");
    }

    fn code(&mut self) -> i32 {
        self.lines.by_ref().count();
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Inbox<'a> {
    world: &'a World,
    url: String,
    port: u16,
    flags: Vec<String>,
    _server: Process,
}

impl<'a> Inbox<'a> {
    fn start(world: &'a World, flags: &[&str]) -> Self {
        let mut serve = world.command(VETOGATE);
        let mut server =
            Process::start(serve.args(["serve", "--listen", "127.0.0.1:0"]).args(flags));
        let line = server.lines.next().unwrap().unwrap();
        let (address, url) = line.split_once(". The inbox is at ").unwrap();
        let port = address.rsplit(':').next().unwrap().parse().unwrap();
        let flags = flags.iter().map(|flag| flag.to_string()).collect();
        Self { world, url: url.to_owned(), port, flags, _server: server }
    }

    fn invite(&self, name: &str, answer: &str) -> (Process, String) {
        let mut arguments = vec!["pair", "--name", name, "--public-url", &self.url];
        arguments.extend(self.flags.iter().map(String::as_str));
        let mut pair = Process::at_terminal(self.world, answer, &arguments);
        let link = pair.word_after("/pair#");
        (pair, link)
    }

    /// A new device with a passkey, and the exit code of `vetogate pair`.
    fn pair(&self, name: &str) -> (Browser, i32) {
        let (mut pair, link) = self.invite(name, "y\n");
        let mut browser = Browser::new(self.world);
        browser.make_passkey(&link, &mut pair);
        (browser, pair.code())
    }

    /// The first signer, signed in.
    fn signed_in(&self) -> Browser {
        let (mut browser, code) = self.pair("ada");
        assert_eq!(code, 0);
        browser.sign_in("ada");
        browser
    }

    /// The status and all else of the answer to a request that no browser would send.
    fn http(&self, request: &str, headers: &[&str], body: &str) -> (u16, String) {
        let mut head = vec![format!("{request} HTTP/1.1"), "Connection: close".to_owned()];
        head.extend(headers.iter().map(|header| header.to_string()));
        let length = format!("Content-Length: {}", body.len());
        for usual in ["Host: localhost", "Content-Type: application/json", &length] {
            if !headers.iter().any(|it| it.split(':').next() == usual.split(':').next()) {
                head.push(usual.to_owned());
            }
        }
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(format!("{}\r\n\r\n{body}", head.join("\r\n")).as_bytes()).unwrap();
        let mut answer = Vec::new();
        // A refusal may close the connection before all was read.
        let _ = stream.read_to_end(&mut answer);
        let answer = String::from_utf8(answer).unwrap();
        (answer.split(' ').nth(1).unwrap().parse().unwrap(), answer)
    }
}

impl Browser {
    fn make_passkey(&mut self, link: &str, terminal: &mut Process) {
        self.open(link);
        self.click("[data-invited] button");
        self.sees("main", "Compare this code");
        self.sees(".code", &terminal.word_after("Its code is"));
    }

    fn sign_in(&mut self, name: &str) {
        self.click("[data-action=sign-in]");
        self.sees("footer", &format!("Signed in as {name}."));
    }

    /// Presses one of a request's buttons, and waits for the result.
    #[track_caller]
    fn decide(&mut self, request: u64, verb: &str, result: &str) {
        self.click(&format!("#request-{request} button[value={verb}]"));
        self.sees(&format!("#request-{request}:has(.ruling)"), result);
    }

    fn authorization(&mut self) -> String {
        let token = self.eval("JSON.parse(localStorage.getItem('vetogate.session.v1')).token");
        format!("Authorization: Passkey {}", token.as_str().unwrap())
    }
}

/// The hook's answer to a Claude Code at which nobody sits. An ask is filed.
fn unattended(world: &World, tool: &str, input: Value) -> Answer {
    hook(world, &world.payload(tool, input)).answer()
}

fn hook(world: &World, payload: &Value) -> Ran {
    let mut hook = world.hook_command("claude");
    run(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0"), payload.to_string().as_bytes())
}

fn verdict(world: &World, command: &str) -> Value {
    let mut output = hook(world, &world.payload("Bash", json!({"command": command}))).json();
    output["hookSpecificOutput"]["permissionDecision"].take()
}

#[track_caller]
fn file(world: &World, command: &str) {
    unattended(world, "Bash", json!({"command": command})).denies("vetogate approve");
}
