//! Where a command's input comes from and its output goes.

use crate::shell::Shell;
use crate::shell::syntax::{Command, RedirectKind, Word};
use crate::shell::world::{Io, Status, World};
use crate::stream::Stream;
use crate::{Act, Content};

/// A file that standard output goes to.
struct Sink {
    word: String,
    appends: bool,
}

impl Shell<'_, '_> {
    pub(super) fn redirected(
        &mut self,
        command: &Command,
        mut world: World,
        io: &Io,
        run: impl FnOnce(&mut Self, World, &Io) -> Vec<World>,
    ) -> Vec<World> {
        let cwd = world.cwd.clone();
        let mut inner = io.clone();
        let mut sinks = Vec::new();
        for redirect in &command.redirects {
            let is = |default| redirect.descriptor.is_none_or(|given| given == default);
            let (word, appends) = match &redirect.kind {
                RedirectKind::Write(word) | RedirectKind::DuplicateOutput(word) => (word, false),
                RedirectKind::Append(word) => (word, true),
                input => {
                    let stream = self.input(input, &mut world, io);
                    inner.stdin = if is(0) { stream } else { inner.stdin };
                    continue;
                }
            };
            for word in self.redirect_words(word, &mut world, io) {
                let is_descriptor =
                    word.trim_end_matches('-').chars().all(|it| it.is_ascii_digit());
                if (is_descriptor && matches!(redirect.kind, RedirectKind::DuplicateOutput(_)))
                    || matches!(word.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/tty")
                    || self.connects(&word)
                {
                    continue;
                }
                match is(1) {
                    true => sinks.push(Sink { word, appends }),
                    false => self.analysis.write_stream(&cwd, &word, &Stream::unknown(), appends),
                }
            }
        }
        if sinks.is_empty() {
            let worlds = run(self, world, &inner);
            return if command.redirects.is_empty() {
                worlds
            } else {
                unless_opening_fails(worlds)
            };
        }
        // The files are opened first, so the command cannot have saved or relinked them.
        let opened: Vec<_> = sinks.iter().map(|it| self.analysis.open(&cwd, &it.word)).collect();
        let mut folders = opened.iter().flatten().filter_map(|(target, _)| target.path.parent());
        let lacks_folder = folders.any(|folder| self.analysis.entry(folder).is_none());
        let earlier_output = std::mem::take(&mut world.output);
        let mut worlds = run(self, world, &Io { captured: true, ..inner });
        let output = worlds.iter_mut().fold(Stream::Inherited, |output, world| {
            output.or(&std::mem::replace(&mut world.output, earlier_output.clone()))
        });
        let output = output.followed_by(Stream::empty());
        if lacks_folder {
            worlds.iter_mut().for_each(|world| world.status = Status::Either);
        }
        for (sink, files) in sinks.iter().zip(opened) {
            for (target, reach) in files {
                self.analysis.write_stream_to(target, &output, sink.appends, reach);
            }
        }
        unless_opening_fails(worlds)
    }

    fn redirect_words(&mut self, word: &Word, world: &mut World, io: &Io) -> Vec<String> {
        self.fields(std::slice::from_ref(word), world, io)
    }

    fn input(&mut self, kind: &RedirectKind, world: &mut World, io: &Io) -> Stream {
        match kind {
            RedirectKind::Heredoc(body) => match body.get() {
                Some(body) => Stream::text(self.text(body, world, io)),
                None => Stream::empty(),
            },
            RedirectKind::HereString(word) => Stream::line(&self.text(word, world, io)),
            RedirectKind::Read(word) | RedirectKind::ReadWrite(word) => {
                let mut stream = Stream::unknown();
                for word in self.redirect_words(word, world, io) {
                    if matches!(kind, RedirectKind::ReadWrite(_)) && !self.connects(&word) {
                        self.analysis.write(&world.cwd, &word, Content::Edited);
                    }
                    stream = match word.as_str() {
                        "/dev/null" => Stream::empty(),
                        "/dev/stdin" | "/dev/tty" => io.stdin.clone(),
                        _ => self.analysis.read(&world.cwd, &word),
                    };
                }
                stream
            }
            RedirectKind::DuplicateInput(word)
            | RedirectKind::DuplicateOutput(word)
            | RedirectKind::Write(word)
            | RedirectKind::Append(word) => {
                self.text(word, world, io);
                Stream::unknown()
            }
        }
    }

    /// Bash opens a socket for `/dev/tcp/HOST/PORT`.
    fn connects(&mut self, word: &str) -> bool {
        let address = word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"));
        if let Some(address) = address {
            self.analysis.send(Act::Http, address, "opens a connection to another host");
        }
        address.is_some()
    }
}

fn unless_opening_fails(mut worlds: Vec<World>) -> Vec<World> {
    for world in worlds.iter_mut().filter(|world| world.status == Status::Success) {
        world.status = Status::LikelySuccess;
    }
    worlds
}
