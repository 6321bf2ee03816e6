//! Commands for a database. Reading passes anywhere, and adding passes on this machine.

pub(crate) mod mongo;
pub(crate) mod redis;
mod sql;
mod sql_client;
mod sql_tokens;

use std::path::Path;

use super::Aim;
use crate::analysis::{Analysis, Process};
use crate::planned::Planned;
use crate::stream::Stream;
use crate::verbs::fits_any;
use crate::{EffectKind, Operation, OperationKind, word};

const TEMPORARY_FOLDERS: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp", "/private/var/folders"];

/// What a command does to a database, the mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    Reads,
    /// It is not plainly a read, and loses nothing that we know of.
    Changes,
    Destroys,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct DatabaseTarget {
    pub aim: Aim,
    /// Backslashes escape in strings, and `#` starts a comment.
    pub is_mysql: bool,
    /// It is in memory, temporary, a copy or the agent's own, so losing it does no harm.
    pub is_throwaway: bool,
}

/// Whether text that is given to no known client reads like SQL that destroys or rewrites.
pub(crate) fn is_plainly_sql(text: &str) -> bool {
    const STARTS: [&str; 9] = [
        "drop table *",
        "drop database *",
        "drop schema *",
        "drop index *",
        "drop view *",
        "truncate *",
        "delete from *",
        "update * set *",
        "alter table *",
    ];
    let text = text.trim_start();
    let start = text.get(..text.floor_char_boundary(256)).unwrap_or_default();
    let start = start.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = start.to_lowercase();
    start.starts_with("DROP ") || STARTS.iter().any(|pattern| word::fits(pattern, &lower))
}

impl Analysis<'_> {
    /// The database that a client program or a driver of this name is aimed at.
    pub(crate) fn database(&self, client: &str, aim: Aim, cwd: &str) -> DatabaseTarget {
        let is_file = aim.host.is_none() && fits_any("*sqlite* *duckdb* litecli", client);
        let file = aim.target.as_deref().unwrap_or_default();
        let is_throwaway = is_file && self.is_throwaway(cwd, file);
        DatabaseTarget { aim, is_mysql: fits_any("*mysql* maria* mycli", client), is_throwaway }
    }

    pub(crate) fn is_aimed_at_throwaway(&self, client: &str, aim: &Aim, process: &Process) -> bool {
        aim.target.is_some() && self.database(client, aim.clone(), &process.cwd).is_throwaway
    }

    fn is_throwaway(&self, cwd: &str, file: &str) -> bool {
        let name = file.trim_start_matches("file:").split('?').next().unwrap_or_default();
        if matches!(name, "" | ":memory:") || file.contains("mode=memory") {
            return true;
        }
        let path = self.path(cwd, &name.replace('…', &word::unknown()));
        let is_copy = matches!(self.latest(&path), Some(Planned::File(Stream::File(original)))
            if self.entry(original).is_some());
        !self.mode.contained
            && (is_copy || self.is_temporary(&path) || self.facts.session.is_agents_own(&path))
    }

    pub(crate) fn is_temporary(&self, path: &Path) -> bool {
        TEMPORARY_FOLDERS.iter().any(|folder| path.starts_with(folder))
            && !path.starts_with(self.facts.home())
            && self.facts.repository(path).is_none()
    }

    /// Records that `command` is run on a database, if that is an effect there.
    pub(crate) fn use_database(
        &mut self,
        database: &DatabaseTarget,
        impact: Impact,
        command: &str,
    ) {
        let Aim { host, target } = database.aim.clone();
        let command = word::label(command);
        let says = match impact {
            Impact::Destroys if !database.is_throwaway => {
                format!("destroys or rewrites database contents with {command}")
            }
            Impact::Changes if host.is_some() || self.mode.remote => {
                format!("may change a database on another host with {command}")
            }
            _ => return,
        };
        self.emit(EffectKind::from(Operation {
            host,
            target,
            ..Operation::new(OperationKind::Database, says)
        }));
    }
}
