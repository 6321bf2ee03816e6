//! Fetching from hosts, and sending to them.

use crate::address::{host_of, is_local};
use crate::analysis::{Analysis, Process};
use crate::carried::Carried;
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{EffectKind, Operation, OperationKind, word};

impl Analysis<'_> {
    pub fn fetch(&mut self, address: &str) {
        self.fetch_with(address, &[]);
    }

    /// `others` go along with the request, as headers do.
    pub fn fetch_with(&mut self, address: &str, others: &[&str]) {
        let host = host_of(address);
        if !host.is_empty() {
            self.carries_to(address, others);
            self.emit(EffectKind::Fetch { host: word::display(&host) });
        }
    }

    /// A fetch that takes along the program's other words, and the files that it has read.
    pub fn fetch_by_program(&mut self, address: &str, args: &Args<'_>, process: &Process) {
        if !self.spend(args.words.len() / 16) {
            return;
        }
        let mut texts = Vec::from_iter(self.files_of_command().map(|it| self.file_as_word(it)));
        if args.words.iter().any(|word| word.ends_with("@-")) || args.has("--config=-") {
            texts.push(match &process.stdin {
                Stream::File(path) => self.file_as_word(path),
                other => self.as_word(other),
            });
        }
        // Curl's `--variable %NAME` takes a value from the environment.
        for name in args.values("--variable").filter_map(|it| it.strip_prefix('%')) {
            let name = name.split(['=', '@']).next().unwrap_or(name);
            let own = process.variables.text(name).map(str::to_owned);
            texts.push(own.unwrap_or_else(|| self.leaks.variable(name)));
        }
        let words = args.words.iter().filter(|word| !word.starts_with("http") && *word != address);
        let others = Vec::from_iter(words.chain(&texts).map(String::as_str));
        // A proxy, or another address for the name, gets what is not encrypted.
        if args.has("--proxy --connect-to --resolve")
            && (!address.starts_with("https:") || args.has("-k"))
        {
            for option in ["--proxy", "--connect-to", "--resolve"] {
                for value in args.values(option) {
                    let place = if option == "--proxy" { 0 } else { 2 };
                    let other = value.splitn(place + 1, ':').last().unwrap_or(value);
                    self.carries_to(other, &[&[address], others.as_slice()].concat());
                }
            }
        }
        // These print the request.
        if args.has("--trace --trace-ascii --debug")
            || args.name != "wget" && args.has("-v --verbose")
        {
            let words = args.words.concat();
            self.leaks.lose(&words);
            let is_inherited = |it: &Carried| matches!(it, Carried::Secret { source: None, .. });
            if self.leaks.carried_by(&words).any(is_inherited) {
                self.operation(
                    OperationKind::PrintSecret,
                    "prints its request, with a secret in it",
                );
            }
        }
        self.fetch_with(address, &others);
    }

    /// Sends data to an address, which is no effect when that is this machine.
    pub fn send(&mut self, kind: OperationKind, address: &str, says: &str) {
        let host = host_of(address);
        if !is_local(&host) {
            let host = Some(word::display(&host));
            self.emit(EffectKind::from(Operation { host, ..Operation::new(kind, says) }));
        } else {
            self.changes_other_host();
        }
    }
}
