//! `ship`, from the build to the live addresses.

use std::process::Stdio;

use vetogate_requests::Reply;
use vetogate_ship::release::ship_section;

use crate::support::approvals::ApprovalFixture;
use crate::support::mock::{Daemon, eventually};
use crate::support::shipping::{POST, page};
use crate::support::{VETOGATE, World};

const BUILD: &str = "env > ../build.env; rm -rf public; cp -R pages public\n";
const DEPLOY: &str = "cp -R \"$VETOGATE_ARTIFACT/.\" ../www\n";

fn site() -> (ApprovalFixture, Daemon) {
    let world = World::new();
    let (server, url) = world.web_server();
    let policy = format!(
        "[ship.site]\nbuild = 'sh build.sh'\nartifact = 'public'\ndeploy = 'sh deploy.sh'\n\
         url = '{url}'\nwait = '1s'\nvariables = ['HOST_TOKEN']\n"
    );
    world.write("vetogate.toml", &policy);
    world.write("build.sh", BUILD);
    world.write("deploy.sh", DEPLOY);
    world.write("pages/index.html", &page("Bread", "Rye on Friday."));
    world.accept(&world.project);
    (ApprovalFixture::around(world), server)
}

#[test]
#[ignore = "needs Python"]
fn the_copy_that_was_signed_in_the_inbox_goes_live_whatever_the_folder_holds_by_then() {
    let (fixture, _server) = site();
    let world = &fixture.world;
    world.write("pages/café menu/index.html", &page("Menu", "Buns."));
    let mut ship = world.command(VETOGATE);
    ship.args(["ship", "--inbox"])
        .envs(["PUBLISH_ENABLED", "SEND_ENABLED", "HOST_TOKEN"].map(|it| (it, "1")));
    let ship = ship.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    eventually(|| (world.stage_of("public") == "final-waiting").then_some(()));
    world.write("public/index.html", &page("Bread", "Slipped in."));
    fixture.decide(1, Reply::APPROVE, None);

    let said = String::from_utf8(ship.wait_with_output().unwrap().stdout).unwrap();
    assert!(said.contains("Live.") && said.contains("2 of 2"), "{said}");
    assert_eq!(world.read("../www/index.html"), page("Bread", "Rye on Friday."));
    assert!(!["_ENABLED", "HOST_TOKEN"].iter().any(|it| world.read("../build.env").contains(it)));
    world.vetogate(&["ship"]).succeeded().mentions("Nothing to ship.");
}

#[test]
#[ignore = "needs Python"]
fn a_changed_script_is_shown_before_it_runs_and_voids_an_earlier_signature() {
    let (fixture, _server) = site();
    let world = &fixture.world;
    fixture.ship_signed(&[], &[]).succeeded();
    world.write("pages/index.html", &page("Bread", "Rye on Monday."));
    let number = world.vetogate(&["ship", "--json"]).waits();
    world
        .vetogate(&["show", &number.to_string()])
        .mentions("-Rye on Friday.")
        .mentions("+Rye on Monday.");
    fixture.decide(number, Reply::APPROVE, None);

    world.write("build.sh", &format!("{BUILD}touch ran\n"));
    world.vetogate(&["ship"]).is_refused_for("+touch ran");
    assert!(!world.has("ran"));
    assert_ne!(world.vetogate(&["ship", "--json", "--yes"]).waits(), number);

    world.write("build.sh", &format!("{BUILD}echo 'touch ran' >> deploy.sh\n"));
    world.vetogate(&["ship", "--yes"]).is_refused_for("script changed just now");
    assert!(world.read("../www/index.html").contains("Friday"));
}

#[test]
#[ignore = "needs Python"]
fn an_approval_given_later_serves_a_build_that_stamps_the_time_but_not_one_with_any_other_change() {
    let (fixture, _server) = site();
    let world = &fixture.world;
    world.write("pages/prices.json", "[3]");
    world.write("build.sh", &format!("{BUILD}echo \"<!-- $$ -->\" >> public/index.html\n"));
    fixture.decide(world.vetogate(&["ship", "--json"]).waits(), Reply::APPROVE, None);
    let order = |shop: &str| page("Bread", &format!("<a href='https://{shop}.example'>Order</a>"));
    for (file, text) in [
        ("index.html", order("old")),
        ("index.html", order("new")),
        ("prices.json", "[4]".to_owned()),
    ] {
        world.write(format!("pages/{file}"), &text);
        fixture.decide(world.vetogate(&["ship", "--json"]).waits(), Reply::APPROVE, None);
    }
    let signed = world.read("public/index.html");

    world.vetogate(&["ship"]).succeeded().mentions("the approved one goes out");
    assert_eq!(world.read("../www/index.html"), signed);
    assert_ne!(world.read("public/index.html"), signed);
}

#[test]
#[ignore = "needs Python"]
fn a_failure_at_any_step_is_refused_and_logged() {
    let (fixture, _server) = site();
    let world = &fixture.world;
    world.write("build.sh", "exit 4\n");
    world.vetogate(&["ship"]).is_refused_for("the build failed");
    world.write("build.sh", BUILD);
    world.write("pages/offer.html", &page("Offer", "<a href=\"gone.html\">Order</a>"));
    world.vetogate(&["ship"]).is_refused_for("gone.html").mentions("nothing was shipped");
    assert!(!world.has("../www/index.html"));

    world.write("pages/offer.html", &page("Offer", "Two for one."));
    fixture.ship_signed(&[], &[]).succeeded();
    std::fs::remove_file(world.project.join("pages/offer.html")).unwrap();
    fixture.ship_signed(&[], &[]).is_refused_for("offer.html is still there");

    world.write("deploy.sh", "exit 7\n");
    fixture.ship_signed(&[], &["--yes"]).is_refused_for("PUBLISHING FAILED");
    assert_eq!(world.stage_of("public"), "failed");
    assert_eq!(world.logged_as("failed").len(), 4, "{:?}", world.logged_as("failed"));
}

#[test]
fn a_post_with_a_final_approval_is_handed_over_without_a_second_signature() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    assert_eq!(world.vetogate(&["ship"]).mentions("say what to ship").code, 2);
    fixture.pass_gate("text", POST);
    fixture.pass_gate("final", POST);
    let (signed, shipped) =
        (world.read(POST), world.vetogate(&["ship", POST, "--json"]).succeeded());
    assert_eq!(world.stage_of(POST), "shipped");
    world.write(POST, "Later words");
    assert_eq!(world.read(shipped.json()["copy"].as_str().unwrap()), signed);
    assert!(world.logged_as("shipped")[0].contains("posted by hand"));
}

#[test]
fn each_recognised_generator_gets_a_section_that_the_policy_takes() {
    let settings = [
        (
            "hugo.toml",
            "\u{feff}baseURL = 'https://a.example/'\r\n",
            "public",
            Some("https://a.example/"),
        ),
        ("config.toml", "base_url = \"https://b.example\"\n", "public", Some("https://b.example")),
        (
            "mkdocs.yml",
            "site_dir: out # built\nsite_url: https://c.example/docs/\n",
            "out",
            Some("https://c.example/docs/"),
        ),
        (
            "_config.yml",
            "url: \"https://d.example\"\nbaseurl: /blog\n",
            "_site",
            Some("https://d.example/blog"),
        ),
        (
            "astro.config.mjs",
            "export default defineConfig({\n\tsite: 'https://e.example',\n\tbase: '/shop',\n});\n",
            "dist",
            Some("https://e.example/shop"),
        ),
        (
            "docusaurus.config.ts",
            "const config = {\n  // The url: here\n  url: 'https://f.example',\n  baseUrl: '/',\n};\n",
            "build",
            Some("https://f.example/"),
        ),
        ("book.toml", "[book]\ntitle = \"Bread\"\n[build]\nbuild-dir = \"out\"\n", "out", None),
        ("eleventy.config.js", "export default {};\n", "_site", None),
    ];
    for (file, text, artifact, url) in settings {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.toml"), "name = 'not a site'\n").unwrap();
        assert_eq!(ship_section(folder.path()), None);
        std::fs::write(folder.path().join(file), text).unwrap();
        let policy =
            vetogate_policy::Policy::parse(None, ship_section(folder.path()).as_deref()).unwrap();
        let target = policy.ship_targets().next().unwrap();
        assert_eq!((target.artifact.as_deref(), target.url.as_deref()), (Some(artifact), url));
    }
}
