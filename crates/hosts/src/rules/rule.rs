//! A rule of any host, in one form.

use std::path::Path;
use std::rc::Rc;

use vetogate_effects::word::fits;
use vetogate_policy::Verdict;
use vetogate_policy::portable::{PortableRule, PortableTarget};

/// What every host's tool for commands is called here.
pub const SHELL: &str = "Bash";

#[derive(Debug, Clone)]
pub struct HostRule {
    pub file: Rc<Path>,
    pub line: usize,
    /// How a message names it.
    pub text: String,
    /// `Pass` stands for an allow rule.
    pub verdict: Verdict,
    /// Of the rules that match a call, the highest decides.
    pub rank: i64,
    pub tool: String,
    /// `None` for every use of the tool. In a command's pattern, `*` is any text.
    pub pattern: Option<String>,
    /// It has further conditions, which are not kept here.
    pub conditional: bool,
}

impl HostRule {
    pub fn command(&self) -> Option<&str> {
        self.pattern.as_deref().filter(|_| self.tool == SHELL)
    }

    /// The command without the wildcard that ends it.
    pub fn leading_words(&self) -> Option<&str> {
        self.command().map(|pattern| pattern.trim_end_matches(" *"))
    }

    pub fn matches_command(&self, command: &str) -> bool {
        self.command().is_some_and(|it| fits(it, command) || it.strip_suffix(" *") == Some(command))
    }

    /// Whether it surely matches every call that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        if self.conditional || !fits(&self.tool, &other.tool) {
            return false;
        }
        match (self.pattern.as_deref(), other.pattern.as_deref()) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(_), Some(some)) if self.tool == SHELL => self.matches_command(some),
            (Some(all), Some(some)) => {
                // A path with one leading slash is relative to a folder that depends on the
                // settings file.
                let is_local = all.starts_with('/') && !all.starts_with("//");
                let (all, some) = (all.trim_start_matches("./"), some.trim_start_matches("./"));
                let folder = all.strip_suffix("**").filter(|it| it.ends_with('/') && *it != "/");
                (!is_local || self.file.parent() == other.file.parent())
                    && (all == some || folder.is_some_and(|folder| some.starts_with(folder)))
            }
        }
    }

    /// Whether one of our rules stops every call that this one is about.
    pub fn is_within(&self, bar: &PortableRule) -> bool {
        let is = |tool: &str, pattern: &str| {
            self.tool == tool && self.pattern.as_deref() == Some(pattern)
        };
        match &bar.what {
            PortableTarget::Command(words) => self.leading_words().is_some_and(|own| {
                let start = words.join(" ");
                fits(&start, own) || fits(&format!("{start} *"), own)
            }),
            PortableTarget::Read(path) => is("Read", path),
            PortableTarget::Write(path) => is("Edit", path),
            PortableTarget::Host(host) => is("WebFetch", &format!("domain:{host}")),
            PortableTarget::Tool(tool) => fits(tool, &self.tool),
        }
    }

    /// Whether it only repeats one of our rules, as those do that `init` and `export` write.
    pub fn repeats(&self, bars: &[PortableRule]) -> bool {
        self.verdict != Verdict::Pass
            && bars.iter().any(|bar| bar.verdict >= self.verdict && self.is_within(bar))
    }

    pub fn names_outside_path(&self) -> bool {
        let path = self.pattern.as_deref().filter(|_| self.tool != SHELL);
        path.is_some_and(|path| path.starts_with("//") || path.starts_with('~'))
    }

    pub fn kind(&self) -> &'static str {
        match self.verdict {
            Verdict::Pass => "allow",
            Verdict::Ask => "ask",
            Verdict::Deny => "deny",
        }
    }
}
