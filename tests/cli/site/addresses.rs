//! Addresses are read as a browser and a static host read them.

use super::{NONE, faults, page, report};
use crate::support::World;

fn links(addresses: &[&str]) -> String {
    page("", &addresses.iter().map(|it| format!("<a href=\"{it}\">Link</a>\n")).collect::<String>())
}

fn site() -> World {
    let world = World::new();
    world.write("site/index.html", &page("", ""));
    world.write("site/menu.html", &page("", "<h2 id='crème'>A</h2><h2 id='a&amp;b'>B</h2>"));
    world.write("site/café au lait/index.html", &page("", ""));
    world.write("site/menu.pdf", "%PDF");
    world
}

#[test]
fn pretty_encoded_and_scripted_addresses_pass() {
    let world = site();
    let addresses = "../menu /menu.html?a=1&amp;b ../menu#cr%C3%A8me /menu#crème /menu#a&amp;b \
        /caf%C3%A9%20au%20lait /caf%c3%a9%20au%20lait/index.html .. ../../.. . ? # #top #/route \
        /menu#:~:text=rye /menu.pdf#page=2 tel:123 javascript:void(0) https://other.example/x";
    world.write("site/a/index.html", &links(&Vec::from_iter(addresses.split(' '))));
    assert_eq!(faults(&world, &["site"]), NONE);
}

#[test]
fn under_a_base_path_a_link_from_the_hosts_root_must_have_it() {
    let world = site();
    let (own, neighbour) = ("HTTP://Example.com/shop/gone", "https://example.com/blog/");
    world.write("site/a.html", &links(&["/shop", "/shop/menu", "/menu", own, neighbour]));
    let found = faults(&world, &["site", "--url", "https://example.com/shop"]);
    assert_eq!(found, ["link /menu".to_owned(), format!("link {own}")]);
    assert_eq!(faults(&world, &["site", "--url", "/shop/"]), ["link /menu"]);
}

#[test]
fn the_address_comes_from_the_ship_section_or_else_from_the_site() {
    let world = site();
    let entries =
        ["gone/", "menu"].map(|it| format!("<url><loc>https://a.example/b/{it}</loc></url>"));
    world.write("site/sitemap.xml", &format!("<urlset>{}</urlset>", entries.concat()));
    assert_eq!(faults(&world, &["site"]), ["sitemap-link https://a.example/b/gone/"]);

    world.write("vetogate.toml", "[ship.site]\nartifact = 'site'\nurl = 'https://c.example'\n");
    assert_eq!(report(&world, &["site"])["url"], "https://c.example/");
}

#[test]
fn a_base_element_and_the_hosts_redirects_are_followed() {
    let world = site();
    world.write("site/a/b.html", &page("<base href=/>", "<a href=menu>A</a><a href=b.html>B</a>"));
    world.write("site/c.html", &links(&["/old/", "/news/2020/rye", "/lost"]));
    world.write("site/_redirects", "/old /menu\n/news/:year/* /menu 302\n/* /404.html 404\n");
    assert_eq!(faults(&world, &["site"]), ["link b.html", "link /lost"]);
}

#[test]
fn a_404_page_with_a_base_may_link_to_its_own_heading_as_in_mdbook() {
    let world = site();
    let body = "<h1 id=lost><a href=#lost>Not found</a></h1><a href=#gone>B</a>";
    world.write("site/404.html", &page("<base href=/>", body));
    assert_eq!(faults(&world, &["site"]), ["anchor #gone"]);
}

#[test]
fn a_page_saved_on_windows_gives_the_same_faults() {
    let (world, text) = (site(), links(&["/menu", "/gone", "/menu#gone"]));
    world.write("site/a.html", &text);
    let clean = report(&world, &["site"]);
    assert_eq!(clean["faults"][1]["line"], 6);

    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.into_bytes(), wide] {
        std::fs::write(world.project.join("site/a.html"), bytes).unwrap();
        assert_eq!(report(&world, &["site"]), clean);
    }
}

#[test]
fn links_that_loop_and_styles_nested_without_end_are_survived() {
    let world = site();
    std::os::unix::fs::symlink(".", world.project.join("site/again")).unwrap();
    world.write("site/deep.css", &"a{(".repeat(100_000));
    assert_eq!(faults(&world, &["site"]), ["symlink again/again"]);
}

#[test]
fn a_site_may_be_tried_on_a_local_server_whichever_address_it_was_built_for() {
    let world = site();
    let head = "<link rel=canonical href=https://bakery.example/>";
    world.write("site/index.html", &page(head, "<a href=http://127.0.0.1:8000/menu>Menu</a>"));
    assert_eq!(faults(&world, &["site", "--url", "http://127.0.0.1:8000"]), NONE);
    assert_eq!(faults(&world, &["site"]), ["localhost http://127.0.0.1:8000/menu"]);
}
