//! Links to other sites, which here are one local server.

use std::sync::{Arc, Mutex};

use super::{NONE, faults, page};
use crate::support::World;
use crate::support::mock::Mock;

const LOCAL_IS_FINE: &str = "[[check.exception]]\ncheck = 'localhost'\nwhy = 'An intranet.'\n";

/// A site that links to each path of the server, and the paths that the server was asked for.
fn linking(policy: &str, paths: &[&str]) -> (World, String, Arc<Mutex<Vec<String>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let seen = asked.clone();
    let server = Mock::start(move |request| {
        let path = request.head.split(' ').nth(1).unwrap();
        let mut seen = seen.lock().unwrap();
        let status = match path {
            "/gone" => "404 Not Found",
            "/login" => "403 Forbidden",
            "/moved" => "301 Moved\r\nLocation: /fine",
            "/moved-away" => "301 Moved\r\nLocation: /gone",
            "/loop" => "302 Found\r\nLocation: /loop",
            "/down" => "503 Unavailable",
            "/flaky" if !seen.contains(&path.to_owned()) => "503 Unavailable",
            _ => "200 OK",
        };
        seen.push(path.to_owned());
        (status, String::new())
    });
    let world = World::guarded(policy);
    let links: String =
        paths.iter().map(|it| format!("<a href={}{it}>A</a>\n", server.url)).collect();
    for path in ["site/index.html", "site/about.html"] {
        world.write(path, &page("", &links));
    }
    (world, server.url, asked)
}

#[test]
fn outside_links_are_fetched_only_when_asked_for_and_once_each() {
    let (world, url, asked) = linking(LOCAL_IS_FINE, &["/fine#a", "/fine#b", "/gone"]);
    assert_eq!(faults(&world, &["site"]), NONE);
    assert!(asked.lock().unwrap().is_empty());

    let gone = format!("outside-link {url}/gone");
    assert_eq!(faults(&world, &["site", "--outside-links"]), [gone.clone(), gone]);
    assert_eq!(*asked.lock().unwrap(), ["/fine", "/gone"]);
}

#[test]
fn only_links_that_stay_dead_are_refused() {
    let policy = format!("check.outside_links = true\n{LOCAL_IS_FINE}");
    let paths = ["/login", "/moved", "/flaky", "/moved-away", "/loop", "/down"];
    let (world, url, _) = linking(&policy, &paths);
    let dead = ["/moved-away", "/loop", "/down"].map(|it| format!("outside-link {url}{it}"));
    assert_eq!(faults(&world, &["site"]), [dead.clone(), dead].concat());
}

#[test]
fn a_local_address_is_refused_and_not_fetched() {
    let (world, url, asked) = linking("check.outside_links = true", &["/fine"]);
    let local = format!("localhost {url}/fine");
    assert_eq!(faults(&world, &["site"]), [local.clone(), local]);
    assert!(asked.lock().unwrap().is_empty());
}
