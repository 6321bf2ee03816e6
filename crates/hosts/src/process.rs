//! Finding the process that started the hook, and its arguments.

use std::fs;
use std::os::unix::process::parent_id;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use vetogate_sys::child::Run;

/// The name of the hook's executable.
pub const HOOK: &str = "vetogate-hook";
/// Not searched for, since a host's settings can change `PATH`.
const PS: &str = "/bin/ps";
const PS_TIMEOUT: Duration = Duration::from_secs(5);
/// How many shells and hooks may stand between the client and this process.
const MOST_WRAPPERS: usize = 8;

#[derive(Debug, PartialEq)]
pub(crate) struct ClientProcess {
    pub id: u32,
    parent: u32,
    pub program: String,
    /// From `ps`, an argument that holds spaces comes as several.
    pub arguments: Vec<String>,
}

impl ClientProcess {
    /// The agent client that started the hook. `None` if that cannot be found out.
    pub fn client() -> Option<Self> {
        let find = |id| Self::from_proc(id).or_else(|| Self::from_ps(id));
        let mut process = find(parent_id())?;
        for _ in 0..MOST_WRAPPERS {
            if !process.wraps_the_hook() {
                return Some(process);
            }
            process = find(process.parent)?;
        }
        None
    }

    fn from_proc(id: u32) -> Option<Self> {
        let read = |name| fs::read(format!("/proc/{id}/{name}")).ok();
        let (line, status) = (read("cmdline")?, read("status")?);
        let (line, status) = (String::from_utf8_lossy(&line), String::from_utf8_lossy(&status));
        let parent = status.lines().find_map(|it| it.strip_prefix("PPid:"))?.trim().parse().ok()?;
        let mut words = line.split_terminator('\0').map(str::to_owned);
        Some(Self { id, parent, program: words.next()?, arguments: words.collect() })
    }

    /// For systems without /proc, such as macOS.
    fn from_ps(id: u32) -> Option<Self> {
        let mut ps = Command::new(PS);
        ps.args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &id.to_string()]).env_clear();
        let output = Run::new(&mut ps, PS_TIMEOUT).output().ok().filter(|it| it.succeeded())?;
        Self::from_ps_line(id, &output.text())
    }

    fn from_ps_line(id: u32, line: &str) -> Option<Self> {
        let (parent, command) = line.trim().split_once(' ')?;
        let command = command.trim_start();
        // This is how `ps` shows a process whose arguments it cannot read.
        if command.starts_with(['(', '[', '<']) {
            return None;
        }
        // The program's path may hold spaces, so it is the first run of words that names a file.
        let ends = || command.match_indices(' ').map(|(at, _)| at).chain([command.len()]);
        let names_file = |end: &usize| Path::new(command.split_at(*end).0).is_file();
        let end = ends().take_while(|_| command.starts_with('/')).find(names_file);
        let (program, rest) = command.split_at(end.or(ends().next())?);
        let arguments = rest.split_whitespace().map(str::to_owned).collect();
        Some(Self { id, parent: parent.parse().ok()?, program: program.to_owned(), arguments })
    }

    fn name(&self) -> &str {
        self.program.rsplit('/').next().unwrap_or_default()
    }

    /// Whether it is our own hook, or the shell in which the client runs that.
    fn wraps_the_hook(&self) -> bool {
        let is_shell =
            self.name().ends_with("sh") && self.arguments.first().is_some_and(|it| it == "-c");
        self.name() == HOOK || (is_shell && self.arguments.iter().any(|it| it.contains(HOOK)))
    }

    /// Whether it is the part of `vetogate run` that runs the hook outside the sandbox.
    pub fn is_broker(&self) -> bool {
        self.name() == "vetogate"
            && matches!(&*self.arguments, [command, part, ..] if command == "internal" && part == "broker")
    }

    pub fn has_option(&self, names: &[&str]) -> bool {
        let mut given = self.arguments.iter().filter_map(|argument| argument.split('=').next());
        given.any(|name| names.contains(&name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn process(line: &str) -> ClientProcess {
        ClientProcess::from_ps_line(2, line).unwrap()
    }

    #[test]
    #[cfg(target_os = "linux")]
    #[ignore = "needs ps"]
    fn ps_and_proc_agree_on_a_program_whose_path_holds_spaces() {
        use std::io::{BufRead, BufReader};
        use std::process::Stdio;

        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("my own shell");
        std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
        let mut command = Command::new(&program);
        command.args(["-s", "--", "--settings=a"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"echo\n").unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();

        let found = ClientProcess::from_ps(child.id()).unwrap();
        assert_eq!(found.program, program.to_str().unwrap());
        assert!(found.has_option(&["--settings"]) && found.parent == std::process::id());
        assert_eq!(ClientProcess::from_proc(child.id()), Some(found));
        child.wait().unwrap();
        assert_eq!(ClientProcess::from_ps(child.id()), None);
    }

    #[test]
    fn arguments_that_ps_could_not_read_are_unknown() {
        for line in ["1 (node)", "1 [node] <defunct>", "1 <defunct>", "1", ""] {
            assert_eq!(ClientProcess::from_ps_line(2, line), None, "{line}");
        }
    }

    #[test]
    fn a_client_whose_prompt_names_the_hook_is_not_taken_for_its_shell() {
        assert!(process("  1 sh -c [ ! -O /h ] || /bin/vetogate-hook a").wraps_the_hook());
        assert!(!process("  1 client -c repair /bin/vetogate-hook --settings a").wraps_the_hook());
    }
}
