//! MCP tools.

use crate::Act;
use crate::analysis::{Analysis, Process};

impl Analysis<'_> {
    pub fn mcp(
        &mut self,
        server: &str,
        name: &str,
        _arguments: &serde_json::Value,
        _process: &Process,
    ) {
        self.act(Act::UnknownTool, format!("calls {name} on {server}"));
    }
}
