//! A command on another host, which either only reads there or may change something.
//!
//! Nothing is known of that host's files, and much that is routine here, such as a commit or a
//! restart of a container, changes what is live there. So a command only reads if every program in
//! it is known to, and none of its effects says otherwise.

mod paths;
mod place;
mod secrets;

use std::path::Path;

use vetogate_text::{listed, some_of};

use self::paths::{from_home, shown};
use crate::analysis::{Analysis, AnalysisMode, Process};
use crate::effect::DETAILS;
use crate::stream::Stream;
use crate::variables::Variables;
use crate::verbs::fits_any;
use crate::{Content, EffectKind, Operation, OperationKind, Origin, Run, Target, is_builtin, word};

/// Programs that change nothing but what their description records.
const READERS: &str = "arch base64 basename bash cat cmp column comm crontab curl cut df diff \
    dig dirname du echo egrep expr fd fgrep file find findmnt free getent grep groups head hexdump \
    host hostname id iostat jq last ls lsb_release lsblk lscpu lsmod lsof lspci lsusb \
    mariadb md5sum mysql netstat nice nl nproc nslookup od paste pgrep pidof ping printf ps psql \
    pstree pwd readlink realpath redis-cli rg seq service sh sha1sum sha256sum sleep sort sqlite3 \
    ssh stat strings sudo systemctl tac tail timeout top tr traceroute tree type uname uniq uptime \
    vmstat w wc whereis which who whoami xargs zcat zgrep";
/// Programs that read unless an argument fits one of these. Options may be abbreviated.
const READERS_WITHOUT: [(&str, &str); 8] = [
    ("iptables", "-*Z* --z*"),
    ("awk", "-f* -E* -i* -l* --f* --e* --i* --l*"),
    ("sed", "-f* -nf* -Ef* -rf* --f*"),
    ("date", "-s* -us* --s* 0* 1*"),
    ("sysctl", "-*p* -*f* -*w* --l* --s* *=*"),
    ("journalctl", "--vac* --rot* --fl* --syn* --rel* --sm* --se* --up* --cursor-f*"),
    ("dmesg", "-*c* -*C* -*D* -*E* -*n*"),
    ("ss", "-*K* -*D* --k* --di*"),
];
/// Programs that read when they get no argument, or only these.
const READERS_WITH: [(&str, &str); 5] = [
    ("nginx", "-t -T -v -V"),
    ("dpkg", "-l --list"),
    ("hostnamectl", ""),
    ("timedatectl", ""),
    ("mount", "-l"),
];
/// Subcommands that read, in any program.
const READING_COMMANDS: &str = "describe df diff history images info inspect list log logs ls ps rev-parse show stats status top";
/// In other programs, `get` installs something.
const READING_WITH_GET: &str = "helm kubectl pvesh zfs zpool";
/// Subcommands that only group others, as in `docker volume ls`.
const GROUPS: &str = "compose container image network node service stack system volume";
/// Their `exec` runs a command that is read in its turn.
const CONTAINER_TOOLS: &str = "docker docker-compose podman";
const MOST_NAMED: usize = 3;

impl Analysis<'_> {
    /// Records the operation of reaching a host, as what `read` finds to happen there.
    pub fn on_other_host(
        &mut self,
        mut operation: Operation,
        stdin: &Stream,
        read: impl FnOnce(&mut Self, &Process) -> Option<Stream>,
    ) -> Stream {
        let (cwd, variables) = (word::unknown(), Variables::default());
        let process = Process { cwd, variables, stdin: stdin.clone() };
        let (start, outer) = (self.effects.len(), std::mem::take(&mut self.remote_changes));
        let mode = AnalysisMode { contained: true, remote: true, ..self.mode };
        let output = self.in_mode(mode, |it| read(it, &process));
        let mut changes = std::mem::replace(&mut self.remote_changes, outer);
        let mut is_idle = true;
        for effect in self.effects.iter().skip(start) {
            let EffectKind::Run(run) = &effect.kind else { continue };
            is_idle &= run.words.first().is_some_and(|name| listed("bash sh sudo", name));
            if !only_reads(run) {
                let (commands, origin) = (effect.origin.commands.clone(), effect.origin.clone());
                changes.entry(commands).or_insert_with(|| (origin, runs_words(run)));
            }
        }
        if changes.is_empty() {
            if !is_idle {
                operation.says += &format!("{DETAILS}it only reads");
            }
            self.emit(operation.into());
        } else {
            let words = some_of(changes.values().map(|(_, words)| words), MOST_NAMED);
            operation.kind = OperationKind::RemoteChange;
            operation.says += &format!("{DETAILS}it {words}");
            // Each command is judged on its own, so that an exception can name one of them.
            for (origin, _) in changes.into_values() {
                self.at(Origin::clone(&origin), |it| it.emit(operation.clone().into()));
            }
        }
        // The files that it printed are not those at the same paths here.
        output.filter(Stream::holds_secret).unwrap_or_else(Stream::unknown)
    }

    /// What `~` and `$HOME` stand for. Another host's home is not known, and keeps its tilde.
    pub fn home_word(&self) -> String {
        if self.mode.remote { "~".to_owned() } else { self.facts.home().to_string_lossy().into() }
    }

    /// Notes what an effect on another host changes. Gives what is left of it to be judged here.
    pub fn seen_from_here(&mut self, kind: EffectKind) -> Option<EffectKind> {
        let read = |path: &Path| {
            let path = path.to_string_lossy();
            let path = from_home(&path).unwrap_or(&path);
            let root = if path.starts_with(['/', '~']) { word::unknown() } else { String::new() };
            Some(EffectKind::Read(Target::at(root + path)))
        };
        self.note_remote_secrets(&kind);
        let change = match &kind {
            EffectKind::Run(_) | EffectKind::Fetch { .. } => return Some(kind),
            // A secret is known by its name there too.
            EffectKind::Read(target) => {
                return read(target.spelled.as_ref().unwrap_or(&target.path));
            }
            EffectKind::Search(search) => return read(&search.files.root),
            EffectKind::Probe(_) => return None,
            EffectKind::Delete { target, .. } => format!("removes {}", shown(target)),
            EffectKind::Write { target, content: Content::Whole(_), .. } => {
                format!("writes {}", shown(target))
            }
            EffectKind::Write { target, .. } => format!("changes {}", shown(target)),
            EffectKind::Operation(operation) => {
                match operation.kind {
                    OperationKind::Privilege => return None,
                    OperationKind::PrintSecret | OperationKind::RemoteCommand => return Some(kind),
                    _ => self.changes_other_host(),
                }
                let is_told = operation.kind.is_about_this_machine()
                    || operation.kind == OperationKind::Unreadable;
                return (!is_told).then_some(kind);
            }
            EffectKind::Discard(_) | EffectKind::Commit(_) | EffectKind::CommitChanges { .. } => {
                self.changes_other_host();
                return None;
            }
        };
        self.note_remote_change(change);
        None
    }

    /// Notes that the latest command may change the other host, if it runs on one.
    pub fn changes_other_host(&mut self) {
        if !self.mode.remote {
            return;
        }
        // Its start is among the last effects. Looking further would be quadratic.
        let mut runs = self.effects.iter().rev().take(8).filter_map(|effect| match &effect.kind {
            EffectKind::Run(run) if effect.origin.commands == self.origin.commands => Some(run),
            _ => None,
        });
        let run = runs.next().filter(|run| run.words.first().is_none_or(|it| it != "ssh"));
        self.note_remote_change(run.map_or("runs code that cannot be read".into(), runs_words));
    }

    fn note_remote_change(&mut self, change: String) {
        let origin = self.origin.clone();
        if !self.remote_changes.contains_key(&origin.commands) && self.hold(change.len()) {
            self.remote_changes.insert(origin.commands.clone(), (origin, change));
        }
    }
}

fn runs_words(run: &Run) -> String {
    format!("runs `{}`", word::label(&run.words.join(" ")))
}

fn only_reads(run: &Run) -> bool {
    let Some((name, arguments)) = run.words.split_first().filter(|_| !run.by_path) else {
        return false;
    };
    if let Some((_, barred)) = READERS_WITHOUT.iter().find(|(reader, _)| reader == name) {
        return arguments.iter().all(|it| !it.starts_with(word::is_hole) && !fits_any(barred, it));
    }
    let has_only = |allowed| arguments.iter().all(|it| listed(allowed, it));
    // Without an argument, nginx starts.
    if READERS_WITH.iter().any(|(reader, allowed)| reader == name && has_only(allowed)) {
        return name != "nginx" || !arguments.is_empty();
    }
    // Without the program's description, a word after an option may be that option's value.
    let operands = run.operands.get(1..).unwrap_or(arguments);
    // `docker compose` is read again as `docker-compose`, whose options are known.
    if name == "docker" && operands.first().is_some_and(|it| it == "compose") {
        return true;
    }
    let command = operands.iter().find(|operand| !listed(GROUPS, operand));
    let has_reading_command = command.is_some_and(|command| match command.as_str() {
        "get" => listed(READING_WITH_GET, name),
        // Proxmox shows a guest's settings with this, and changes them with `set`.
        "config" => listed("pct qm", name),
        "exec" => listed(CONTAINER_TOOLS, name),
        "version" => operands.len() == 1,
        // What a word means to a script cannot be guessed.
        other => listed(READING_COMMANDS, other) && !name.contains('.'),
    });
    let shows_network =
        name == "ip" && operands.get(1).is_none_or(|it| listed("get list show", it));
    is_builtin(name)
        || run.inert
        || listed(READERS, name)
        || arguments == ["--version"]
        || has_reading_command
        || shows_network
}
