//! Tools that work on the files of this machine.

use std::rc::Rc;

use serde_json::Value;

use super::McpTool;
use crate::analysis::{Analysis, Process};
use crate::stream::Stream;
use crate::transfers::Transfer;
use crate::verbs::Verb;
use crate::{Content, Entry, Substitution};

const FILE_SERVERS: &str = "filesystem fs file files commander serena editor ide jetbrains vscode";
const PATHS: &str = "\
    path paths file files filename file_path file_paths filepath relative_path absolute_path \
    path_in_project local_path attachment*";

impl Analysis<'_> {
    /// Records what the tool does to local files, and says whether that is all that it does.
    pub(super) fn file_tool(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let cwd = &process.cwd;
        let paths: Vec<String> =
            tool.texts(PATHS).iter().map(|path| self.tool_path(path)).collect();
        let is_file_server = tool.is_from(FILE_SERVERS) && !tool.is_elsewhere();
        // Any other server is local only if it is given a path into this machine's own folders.
        let is_here = |path: &String| {
            path.starts_with(cwd) || std::path::Path::new(path).starts_with(self.facts.home())
        };
        if !is_file_server
            && (tool.is_elsewhere() || paths.is_empty() || !paths.iter().all(is_here))
        {
            return false;
        }
        let source =
            tool.text("source source_path src from old_path").map(|it| self.tool_path(&it));
        let destination = tool.text("destination destination_path dest to new_path");
        if let (Some(source), Some(destination)) = (source, destination) {
            let kind = if tool.is_named("copy") { Transfer::Copy } else { Transfer::Move };
            self.transfer(kind, cwd, &[source], &self.tool_path(&destination));
            return is_file_server;
        }
        let is_dry = tool.argument("dry_run") == Some(&Value::Bool(true));
        let is_about_files = is_file_server || tool.is_named("file files");
        let mut is_understood = !paths.is_empty();
        for path in &paths {
            if tool.is_named("list tree info stat exists") {
            } else if tool.verb() == Verb::Reads || tool.is_named("upload attach send") {
                if self.entry(&self.path(cwd, path)) != Some(Entry::Folder) {
                    self.read(cwd, path);
                }
                is_understood &= tool.verb() == Verb::Reads;
            } else if tool.is_named("screenshot save download export") && !is_file_server {
                self.write(cwd, path, Content::Edited);
            } else if is_about_files && !is_dry {
                is_understood &= self.change_file(tool, cwd, path);
            }
        }
        is_file_server && is_understood
    }

    /// Says whether the tool is one that we know.
    fn change_file(&mut self, tool: &McpTool<'_>, cwd: &str, path: &str) -> bool {
        let is_partial = tool.is_named("line lines symbol block regex content");
        let appends = tool.is_named("append") || tool.text("mode").as_deref() == Some("append");
        if tool.is_named("delete remove rm trash") && !is_partial {
            self.delete(cwd, path);
        } else if tool.is_named("mkdir")
            || (tool.is_named("create") && tool.is_named("directory folder dir"))
        {
            self.make_folder(cwd, path);
        } else if tool.is_named("write create save append") {
            let text =
                tool.text("content contents text").map_or_else(Stream::unknown, Stream::text);
            self.write_stream(cwd, path, &text, appends);
        } else if tool.is_named("edit replace insert update patch modify delete remove *format") {
            self.write(
                cwd,
                path,
                substitutions(tool).map_or(Content::Edited, Content::Substituted),
            );
        } else {
            return false;
        }
        true
    }
}

/// The edits of the reference file server.
fn substitutions(tool: &McpTool<'_>) -> Option<Rc<[Substitution]>> {
    let substitution = |edit: &Value| {
        let text = |key: &str| Some(edit.get(key)?.as_str()?.to_owned());
        Some(Substitution { old: text("oldText")?, new: text("newText")?, everywhere: false })
    };
    tool.argument("edits")?.as_array()?.iter().map(substitution).collect()
}
