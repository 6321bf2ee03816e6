//! Whether a host's own prompt would reach a person.

use std::io::IsTerminal;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use vetogate_text::front_matter::FrontMatter;
use vetogate_text::without_bom;

use crate::Host;
use crate::locations::children;

/// The Claude Code event whose hooks can answer a prompt in the person's place.
const ANSWERING_EVENT: &str = "PermissionRequest";
/// How the broker of a sandbox passes on what the hook inside found out about its client.
pub const PROMPT_VARIABLE: &str = "VETOGATE_HAS_PROMPT";

impl Host {
    /// Reads files, so call it only for a call that needs a yes, and only from the hook's process
    /// or one that replaced it.
    pub fn prompt_reaches_person(self, home: &Path, cwd: &Path) -> bool {
        if let Some(found) = env::var_os(PROMPT_VARIABLE)
            && Client::find().is_some_and(|parent| parent.is_broker())
        {
            return found == "true";
        }
        match self {
            Self::Claude => {
                // Clients without this variable turn an `ask` that nobody can answer into a denial.
                env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended == "1")
                    && !claude_hook_may_answer(home, cwd)
            }
            Self::Codex => false,
            Self::Gemini => Client::find().is_some_and(|client| client.is_interactive_gemini()),
        }
    }
}

fn claude_hook_may_answer(home: &Path, cwd: &Path) -> bool {
    let folders = Host::Claude.folders(home, cwd);
    let plugins: Vec<PathBuf> =
        folders.iter().flat_map(|folder| installed_plugins(folder)).collect();
    let manifests = plugins.iter().flat_map(|plugin| {
        children(&plugin.join("hooks")).chain([plugin.join(".claude-plugin/plugin.json")])
    });
    let mut settings = Host::Claude.settings_files(home, cwd).into_iter().chain(manifests);
    let mut definitions = folders.iter().chain(&plugins).flat_map(|folder| {
        let skills = children(&folder.join("skills")).map(|skill| skill.join("SKILL.md"));
        skills.chain(children(&folder.join("agents"))).chain(children(&folder.join("commands")))
    });
    settings.any(|file| read_json(&file).is_some_and(|settings| has_answering_hook(&settings)))
        || definitions
            .any(|file| front_matter(&file).is_some_and(|head| head.contains(ANSWERING_EVENT)))
        || Client::find()
            .is_some_and(|client| client.has_option(&["--settings", "--plugin-dir", "--agents"]))
}

fn has_answering_hook(settings: &Value) -> bool {
    let groups = settings.get("hooks").and_then(|hooks| hooks.get(ANSWERING_EVENT)?.as_array());
    let mut hooks =
        groups.into_iter().flatten().filter_map(|group| group.get("hooks")?.as_array()).flatten();
    // The client does not wait for a background hook, so that one can only notify.
    hooks.any(|hook| hook.get("async") != Some(&Value::Bool(true)))
}

fn installed_plugins(folder: &Path) -> Vec<PathBuf> {
    let list = read_json(&folder.join("plugins/installed_plugins.json")).unwrap_or_default();
    let plugins = list
        .get("plugins")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(|plugins| plugins.values());
    let installs = plugins.filter_map(Value::as_array).flatten();
    installs.filter_map(|install| install.get("installPath")?.as_str()).map(PathBuf::from).collect()
}

fn read_text(file: &Path) -> Option<String> {
    // Opening a named pipe would wait for ever.
    let bytes = file.is_file().then(|| fs::read(file))?.ok()?;
    Some(without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

fn read_json(file: &Path) -> Option<Value> {
    serde_json::from_str(&read_text(file)?).ok()
}

/// Skills, commands and subagents can declare hooks there.
fn front_matter(file: &Path) -> Option<String> {
    Some(FrontMatter::of(&read_text(file)?)?.text.to_owned())
}

/// The process that started the hook, as Linux shows it.
struct Client {
    folder: PathBuf,
    arguments: Vec<String>,
}

impl Client {
    fn find() -> Option<Self> {
        let mut id = parent_id().to_string();
        loop {
            let folder = Path::new("/proc").join(&id);
            let line = fs::read(folder.join("cmdline")).ok()?;
            let arguments: Vec<String> =
                String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect();
            let is_ours =
                arguments.first().is_some_and(|program| program.ends_with("/vetogate-hook"));
            let is_shell = arguments.get(1).is_some_and(|flag| flag == "-c")
                && arguments.get(2).is_some_and(|script| script.contains("vetogate-hook"));
            if !is_ours && !is_shell {
                return Some(Self { folder, arguments });
            }
            let status = fs::read_to_string(folder.join("status")).ok()?;
            id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().to_owned();
        }
    }

    fn is_broker(&self) -> bool {
        matches!(&*self.arguments, [program, command, part, ..]
            if program.ends_with("/vetogate") && command == "internal" && part == "broker")
    }

    fn has_option(&self, names: &[&str]) -> bool {
        self.arguments
            .iter()
            .filter_map(|argument| argument.split('=').next())
            .any(|name| names.contains(&name))
    }

    /// Repeats the client's own test. The hook's terminal says nothing: `gemini -p` passes its
    /// terminal on and puts it in raw mode too, and would wait for ever on an `ask`.
    fn is_interactive_gemini(&self) -> bool {
        let is_terminal = |stream: &str| {
            fs::read_link(self.folder.join("fd").join(stream)).is_ok_and(|device| {
                device.starts_with("/dev")
                    && fs::File::open(device).is_ok_and(|device| device.is_terminal())
            })
        };
        let short_prompt = |argument: &String| {
            argument.starts_with('-') && !argument.starts_with("--") && argument.contains('p')
        };
        self.arguments.iter().any(|argument| argument.contains("gemini"))
            && !self.has_option(&["--prompt", "--acp", "--experimental-acp"])
            && !self.arguments.iter().any(short_prompt)
            && !["CI", "GITHUB_ACTIONS"]
                .iter()
                .any(|name| env::var_os(name).is_some_and(|value| value == "true"))
            && is_terminal("0")
            && is_terminal("1")
    }
}
