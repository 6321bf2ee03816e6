//! Code that a program is given to run: inline, in a file or on its input.

use crate::analysis::{Analysis, Mode, Process};
use crate::catalogue::Language;
use crate::stream::Stream;
use crate::word;

/// How a piece of code is run.
#[derive(Debug, Clone)]
pub(crate) struct Code<'c> {
    pub language: Language,
    /// The operands that are not code.
    pub arguments: &'c [String],
    pub aim: Aim,
    pub process: &'c Process,
}

/// What an act or a statement is aimed at.
#[derive(Debug, Clone, Default)]
pub(crate) struct Aim {
    /// `None` for this machine.
    pub host: Option<String>,
    pub target: Option<String>,
}

impl Aim {
    /// A target that is an address keeps only its last name, so no password in it is passed on.
    pub fn new(host: Option<&str>, target: Option<&str>) -> Self {
        let name = |target: &str| match target.split_once("://") {
            Some((_, address)) => {
                let address = address.rsplit('@').next().unwrap_or_default();
                word::display(word::base_name(address.split('?').next().unwrap_or_default()))
            }
            None => word::display(target),
        };
        Self { host: host.map(word::display), target: target.map(name) }
    }
}

impl Analysis<'_> {
    pub fn run_text(&mut self, text: &str, code: &Code<'_>) {
        self.read_code(text, "-c", code);
    }

    /// Runs the file that an interpreter is given. A script such as `manage.py` is also a program.
    pub fn run_file(&mut self, file: &str, code: &Code<'_>) {
        if matches!(file, "-" | "/dev/stdin") {
            return self.run_input(code);
        }
        let name = word::base_name(file);
        if self.run_described(name, code.arguments, code.process).is_none() {
            self.started(name, code.arguments, Vec::new());
        }
        self.run_script(file, code);
    }

    /// Reads a script, from the disk or as an earlier command of the call wrote it.
    pub fn run_script(&mut self, file: &str, code: &Code<'_>) {
        if self.mode.contained {
            return;
        }
        let path = self.path(&code.process.cwd, file);
        if !word::is_known(word::base_name(file)) && self.planned.get(&path).is_none() {
            return self.unreadable("runs a script whose name is not known until it runs");
        }
        if !word::is_known(&path.to_string_lossy()) && self.planned.get(&path).is_none() {
            return;
        }
        let contents = self.contents(&path);
        self.unless_running(&path.to_string_lossy(), |it| it.run_stream(&contents, file, code));
    }

    pub fn run_input(&mut self, code: &Code<'_>) {
        match &code.process.stdin {
            Stream::Inherited if self.mode.unhooked_input && !self.mode.indirect => {
                self.unreadable("starts a prompt, and this host does not hook what is typed there");
            }
            Stream::Inherited => {}
            input => {
                // The code has used the input up.
                let process = &Process { stdin: Stream::empty(), ..code.process.clone() };
                self.run_stream(input, "-", &Code { process, ..code.clone() });
            }
        }
    }

    fn run_stream(&mut self, stream: &Stream, name: &str, code: &Code<'_>) {
        let Some(text) = self.stream_text(stream) else { return };
        let on_disk = matches!(stream, Stream::File(_));
        let Mode { indirect, lenient, .. } = self.mode;
        let mode = Mode { indirect: indirect || on_disk, lenient: lenient || on_disk, ..self.mode };
        self.in_mode(mode, |analysis| analysis.read_code(&text, name, code));
    }

    fn read_code(&mut self, text: &str, name: &str, code: &Code<'_>) {
        if !text.is_empty()
            && text.chars().all(|it| word::is_hole(it) || it.is_whitespace())
            && !word::is_known(text)
        {
            return self.unreadable("runs code that is not known until it runs");
        }
        if code.language == Language::Shell {
            self.shell(text, code.process, &[&[name.to_owned()], code.arguments].concat());
        }
    }
}
