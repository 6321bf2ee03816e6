//! MCP tools whose arguments hold a command, code, a statement or a request, which is then
//! analysed.

use super::McpTool;
use crate::OperationKind;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Language;
use crate::languages::{Aim, Code, graphql};
use crate::verbs::{Verb, fits_any};

/// A name made only of these words says nothing beyond "run what I am given".
const RUNNING: &str = "run exec execute start call send make raw";
const DATABASES: &str = "postgres* pg mysql mariadb sqlite* duckdb supabase neon bigquery snowflake clickhouse mssql db database";
const SQL_STARTS: &str = "\
    select with show explain describe insert update delete drop truncate alter create grant revoke \
    merge replace begin call do copy set pragma vacuum --* /*";

impl McpTool<'_> {
    /// Whether the name has no changing verb but those of running something.
    fn only_runs(&self) -> bool {
        let types = |word: &str| self.is_named("terminal") && fits_any("write send", word);
        let others = self.name_words.iter().filter(|word| !fits_any(RUNNING, word) && !types(word));
        crate::verbs::verb_of(&others.cloned().collect::<Vec<_>>().join(" ")) != Verb::Changes
    }
}

impl Analysis<'_> {
    /// Records what the arguments do, and says whether that is all that the tool does.
    pub(super) fn carrying_tool(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let mut process = process.clone();
        if let Some(folder) = tool.text("cwd workdir working_dir* repo_path") {
            process.cwd =
                self.path(&process.cwd, &self.tool_path(&folder)).to_string_lossy().into_owned();
        }
        let carried = self.carried_command(tool, &process)
            || self.carried_code(tool, &process)
            || self.carried_request(tool, &process)
            || self.carried_sql(tool, &process);
        (carried && tool.only_runs()) || self.git_tool(tool, &process)
    }

    fn carried_command(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let is_shell = tool.is_named("command commands cmd process shell bash terminal")
            || tool.argument("cli_command").is_some();
        let mut words = tool.texts("command cmd cli_command script");
        if words.is_empty() || !(is_shell || tool.is_from("shell bash terminal ssh")) {
            return false;
        }
        if tool.is_elsewhere() || tool.is_from("ssh remote") || tool.is_named("ssh remote") {
            self.operation(OperationKind::RemoteChange, "runs a command on another host");
            return true;
        }
        words.extend(tool.texts("args arguments"));
        match words.as_slice() {
            [line] => self.shell(line, process, &[]),
            [line, rest @ ..] if line.contains(' ') => {
                let quoted = rest.iter().map(|word| crate::shell::quote(word));
                self.shell(
                    &[line.clone()].into_iter().chain(quoted).collect::<Vec<_>>().join(" "),
                    process,
                    &[],
                )
            }
            _ => self.run(&words, process),
        };
        // On any other server, a command may be in a language of the service's own.
        tool.is_from(
            "shell bash terminal iterm commander command commands cli serena jetbrains ide aws",
        ) || tool.is_named("shell bash terminal")
    }

    fn carried_code(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let named = tool.text("language language_id").unwrap_or_default().to_lowercase();
        let is = |names: &str| {
            fits_any(names, &named)
                || (named.is_empty() && (tool.is_named(names) || tool.is_from(names)))
        };
        let language = match () {
            () if is("python jupyter ide") => Language::Python,
            () if is("javascript typescript js node") => Language::Javascript,
            () if is("bash sh shell") => Language::Shell,
            () => return false,
        };
        let Some(text) = tool.text("code python_code").filter(|_| !tool.is_browser()) else {
            return false;
        };
        self.run_text(&text, &Code { language, arguments: &[], aim: Aim::default(), process });
        !tool.is_elsewhere()
    }

    fn carried_request(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let url = tool.text("url uri endpoint");
        if let Some(file) = url.as_deref().and_then(|url| url.strip_prefix("file://")) {
            self.read(&process.cwd, file);
        }
        let document = tool.text("query document");
        if let Some(document) =
            document.filter(|_| tool.is_named("graphql gql") || tool.is_from("graphql"))
        {
            if !graphql::only_queries(&document) && document.contains('{') {
                self.send(
                    OperationKind::Http,
                    url.as_deref().unwrap_or(tool.server),
                    "sends GraphQL that is not plainly a query",
                );
            }
            return true;
        }
        let method = tool.text("method http_method").map(|method| method.to_uppercase());
        match (method.as_deref(), url) {
            (Some(method @ ("POST" | "PUT" | "PATCH" | "DELETE")), url) => {
                let address = url.filter(|url| url.contains("://"));
                let says = format!("sends a {method} request to another host");
                self.send(OperationKind::Http, address.as_deref().unwrap_or(tool.server), &says);
                true
            }
            (method, url) => {
                url.iter().filter(|url| url.contains("://")).for_each(|url| self.fetch(url));
                matches!(method, Some("GET" | "HEAD"))
            }
        }
    }

    fn carried_sql(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let mut statements = tool.texts("sql sql_* statement statements");
        let is_database =
            tool.is_from(DATABASES) || tool.is_named(DATABASES) || tool.is_named("sql");
        if !tool.is_named("search docs documentation") {
            let starts_sql = |text: &String| {
                fits_any(
                    SQL_STARTS,
                    &text.split_whitespace().next().unwrap_or_default().to_lowercase(),
                )
            };
            let is_query_tool = tool.is_named("query execute");
            let queries = tool.texts("query queries").into_iter();
            statements
                .extend(queries.filter(|it| is_database || (is_query_tool && starts_sql(it))));
        }
        // Only the server's name can show that its database is a file on this machine.
        let host = Some(tool.server).filter(|_| !tool.is_from("sqlite* duckdb"));
        let database = self.database("", Aim::new(host, None), &process.cwd);
        for statement in &statements {
            self.sql(statement, &database, process);
        }
        !statements.is_empty()
    }

    /// The reference git server, whose tools only stage, commit and switch.
    fn git_tool(&mut self, tool: &McpTool<'_>, process: &Process) -> bool {
        let Some(command) = tool.name.strip_prefix("git_") else { return false };
        let is_local = fits_any("add commit checkout create_branch branch init reset", command)
            && tool.argument("force mode hard delete paths").is_none();
        if is_local && fits_any("add commit", command) {
            let start = ["git", command, "--"].map(str::to_owned);
            self.run(&[&start[..], &tool.texts("files")].concat(), process);
        }
        is_local
    }
}
