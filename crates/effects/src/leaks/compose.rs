//! `docker compose config`, which prints a project's settings with the values filled in.

use std::path::Path;

use super::dotenv::{is_environment_file, may_show_secret};
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::shell_syntax::is_name_character;
use crate::stream::Stream;
use crate::word;

const USUAL_FILES: [&str; 8] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
    "compose.override.yaml",
    "compose.override.yml",
    "docker-compose.override.yaml",
    "docker-compose.override.yml",
];

impl Analysis<'_> {
    pub fn compose_config(&mut self, args: &Args<'_>, process: &Process) -> Stream {
        let named = Vec::from_iter(args.values("--file"));
        for file in if named.is_empty() { &USUAL_FILES[..] } else { &named } {
            let file = self.path(&process.cwd, file);
            let (Some(text), Some(folder)) = (self.file_text(&file), file.parent()) else {
                continue;
            };
            let shows = |file: &Path, pattern: Option<&str>| {
                self.entry(file).is_some() && may_show_secret(self.facts, file, pattern)
            };
            let names = text.split('$').skip(1).filter_map(|rest| {
                let name = rest.trim_start_matches('{').split(|it| !is_name_character(it)).next();
                name.filter(|it| !it.is_empty())
            });
            let used = format!(r"^(export +)?({}) *=", Vec::from_iter(names).join("|"));
            let variables = match args.value("--env-file") {
                Some(file) => self.path(&process.cwd, file),
                None => folder.join(".env"),
            };
            let words = text.split(|it: char| it.is_whitespace() || "\"'[],".contains(it));
            let mut included = words.filter(|it| is_environment_file(Path::new(it)));
            if shows(&variables, Some(&used))
                || text.contains("env_file") && included.any(|it| shows(&folder.join(it), None))
            {
                return Stream::text(word::SECRET.to_string());
            }
        }
        Stream::unknown()
    }
}
