//! Browsers. A click does not say which site it is on, so the session's earlier calls decide.

use super::McpTool;
use crate::address::{host_of, is_local};
use crate::{Call, ToolInput};

const BROWSERS: &str = "browser playwright puppeteer chrome devtools selenium";
/// What a browser can do without acting on the page.
const LOOKING: &str = "\
    navigate goto snapshot screenshot console network requests messages resize close tabs tab hover \
    scroll wait emulate performance page pages back forward";
const ACTING: &str = "click fill type press option drag dialog evaluate submit";

/// Where a call sends a browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrowserDestination {
    /// To a server on this machine.
    Local,
    /// To another host, or to a tab that may show one.
    Other,
}

impl Call {
    /// `None` if the call leaves any browser where it is.
    pub fn opened_page(&self) -> Option<BrowserDestination> {
        let ToolInput::Mcp { server, name, arguments } = &self.tool_input else { return None };
        let tool = Some(McpTool::new(server, name, arguments)).filter(McpTool::is_browser)?;
        let is_local_site = |url: &str| url.starts_with("http") && is_local(&host_of(url));
        let switches = tool.is_named("tab tabs page window")
            && (tool.is_named("select switch")
                || tool.text("action").is_some_and(|it| it == "select"));
        match tool.text("url") {
            Some(url) if is_local_site(&url) && tool.is_named("navigate goto new") => {
                Some(BrowserDestination::Local)
            }
            Some(url) if !is_local_site(&url) => Some(BrowserDestination::Other),
            _ => switches.then_some(BrowserDestination::Other),
        }
    }
}

impl McpTool<'_> {
    pub(super) fn is_browser(&self) -> bool {
        self.is_from(BROWSERS) || self.is_named(BROWSERS)
    }

    pub(super) fn only_looks(&self) -> bool {
        self.is_browser()
            && self.is_named(LOOKING)
            && !self.is_named(ACTING)
            && !self.is_named("run")
    }

    /// Whether it acts on the page that is open, and names no other.
    pub(super) fn acts_on_open_page(&self) -> bool {
        let scripts = self.texts("function script expression code");
        self.is_browser()
            && self.is_named(ACTING)
            && self.argument("tab* page_id url").is_none()
            && !scripts.iter().any(|script| script.contains("//"))
    }
}
