//! Acting on a page, which is judged by where the session has sent the browser.

use serde_json::json;

use crate::support::World;

#[test]
fn a_click_passes_only_while_every_page_has_been_on_this_machine() {
    let world = World::guarded("");
    let open =
        |url| world.tool("mcp__playwright__browser_navigate", json!({ "url": url })).passes();
    let click = || world.tool("mcp__playwright__browser_click", json!({ "ref": "e1" }));
    click().asks("browser_click");
    open("http://localhost:3000");
    click().passes();
    open("https://shop.example.com");
    click().asks("browser_click");
    open("http://localhost:3000");
    click().asks("browser_click");
}
