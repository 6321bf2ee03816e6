//! Tools that a person need agree to only once, such as those that draw, speak or click.

use serde_json::Value;

use super::McpTool;
use super::call_list::called_names;
use crate::verbs::{Verb, fits_any, verb_of, words_of};
use crate::{Call, ToolInput};

/// Words that show sending, publishing, spending, deleting or running, and that are no known verb.
const HARMFUL: &str = "\
    *mail* sms mms message* msg dm tweet* toot retweet notify broadcast announce call \
    dial fax webhook chat slack discord telegram whatsapp teams twitter linkedin recipient* to cc \
    bcc channel* like follow vote rsvp public live prod production ship launch order* checkout \
    cart purchase payment* payout invoice* billing amount price trade swap bid donate tip rent \
    stripe paypal wallet wire discard nuke shutdown force permanent* format expire empty shred \
    unlock permission* role* password* secret* token* credential* command cmd script code sql \
    eval evaluate shell bash dialog";
/// What a button says that commits a form, whatever the form is for.
const COMMITTING: &str = "ok okay yes agree allow finish complete proceed done enter numpadenter";
/// Changing verbs that can be harmless, if what they change is one of `SKETCHES`.
const MAKING: &str = "create add insert set update edit modify append move copy rename scale";
const SKETCHES: &str = "\
    draw* sketch* design* diagram* canvas shape* element* frame* layer* scene* chart* slide* \
    rectangle* ellipse* color* fill stroke note notes voice* speech tts audio sound excalidraw \
    figma blender pencil mermaid speak say synthesi*";
/// The arguments that choose what a tool does, or say what a browser acts on.
const CHOOSING: &str = "\
    action operation method op mode type kind status state visibility element selector label \
    description start_element end_element";
/// The arguments that hold a command line or an action, even in a tool that draws or clicks.
const ORDERING: &str = "args argv arguments flags cli subcommand action* operation* method op \
    task instruction*";

impl McpTool<'_> {
    fn sketches(&self) -> bool {
        self.is_named(SKETCHES) || self.is_from(SKETCHES)
    }
}

impl Call {
    /// The arguments that a yes to this MCP tool is bound to, if any. Unless a tool draws, speaks or
    /// browses, any of its arguments may be a command line or an action.
    pub fn ordering_arguments(&self) -> Option<String> {
        let ToolInput::Mcp { server, name, arguments } = &self.tool_input else { return None };
        let tool = McpTool::new(server, name, arguments);
        let takes_content = tool.is_browser() || tool.sketches();
        (!takes_content || tool.argument(ORDERING).is_some()).then(|| arguments.to_string())
    }

    /// The file that a drawing tool works on, if its only orders are calls that draw there.
    pub fn drawn_file(&self) -> Option<String> {
        let ToolInput::Mcp { server, name, arguments } = &self.tool_input else { return None };
        let tool = McpTool::new(server, name, arguments);
        let only_draws = |name: &str| {
            let is_other = |word: &String| {
                fits_any(HARMFUL, word)
                    || (verb_of(word) == Verb::Changes && !fits_any(MAKING, word))
            };
            !words_of(name).iter().any(is_other)
        };
        let mut orders = tool.arguments.iter().filter(|(name, _)| fits_any(ORDERING, name));
        let are_steps = orders.all(|(_, value)| {
            value.as_str().and_then(called_names).is_some_and(|all| all.into_iter().all(only_draws))
        });
        let draws = tool.sketches();
        tool.text("file file_path path").filter(|_| draws && are_steps && !tool.is_browser())
    }

    /// Whether it is of an MCP tool whose name and input show nothing that takes its own yes.
    pub fn is_harmless_to_repeat(&self) -> bool {
        let ToolInput::Mcp { server, name, arguments } = &self.tool_input else { return false };
        let tool = McpTool::new(server, name, arguments);
        let is_browser = tool.is_browser();
        let may_make = tool.sketches();
        let is_harmful = |word: &str| match verb_of(word) {
            // On a page, these say what an element is.
            _ if is_browser && fits_any("link code", word) => false,
            Verb::Changes => is_browser || !(may_make && fits_any(MAKING, word)),
            _ => fits_any(HARMFUL, word) || (is_browser && fits_any(COMMITTING, word)),
        };
        let shows_harm = |text: &str| words_of(text).iter().any(|it| it != "to" && is_harmful(it));
        let keys = if is_browser { tool.texts("key keys text") } else { Vec::new() };
        // In most forms and chats, Enter sends.
        let presses_enter = keys.iter().any(|it| it.contains(['\n', '\r']))
            || (is_browser
                && tool.texts("key keys").iter().any(|it| it.to_lowercase().contains("enter")));
        !shows_harm(name)
            && !tool.is_from(HARMFUL)
            && (!is_browser || (tool.acts_on_open_page() && !tool.is_named("code")))
            && !presses_enter
            && !holds_harm(arguments, &shows_harm, may_make || is_browser)
    }
}

/// Looks at the names and values of arguments. Where a tool draws, speaks or types its text, that
/// `is_content`, and only the values that choose count. Any other tool may take text as an order.
fn holds_harm(value: &Value, shows_harm: &dyn Fn(&str) -> bool, is_content: bool) -> bool {
    let is_harmful = |(key, value): (&String, &Value)| {
        let key = words_of(key).join("_");
        let is_named = match value {
            Value::Bool(false) | Value::Null => false,
            Value::Bool(true) => shows_harm(&key),
            // `start_x` is a place, whereas a list under `delete` is an order.
            _ => {
                key == "to"
                    || key.split('_').any(|it| it != "to" && fits_any(HARMFUL, it))
                    || (!key.contains('_') && shows_harm(&key))
                    || key.split('_').any(|it| fits_any("delete* remove*", it))
            }
        };
        is_named || holds_harm(value, shows_harm, is_content && !fits_any(CHOOSING, &key))
    };
    match value {
        Value::Object(fields) => fields.iter().any(is_harmful),
        Value::Array(items) => items.iter().any(|it| holds_harm(it, shows_harm, is_content)),
        Value::String(text) => !is_content && shows_harm(text),
        _ => false,
    }
}
