//! Sites that real generators build pass as they are, with no policy and no flags.

use std::fs;

use super::{NONE, faults, report};
use crate::support::mock::installed;
use crate::support::{World, run};

fn generate(world: &World, program: &str, arguments: &str) {
    let program = installed(program);
    run(world.command(program).args(arguments.split(' ')), b"").succeeded();
}

#[test]
#[ignore = "needs MkDocs"]
fn mkdocs_sites_pass_until_a_link_breaks() {
    let world = World::new();
    let home = "# Bakery\n\n[Hours](<guide/café hours.md#opening-hours>)[^1] ![A loaf](loaf.png)\n\n\
        ```\ncurl http://localhost:8000/{{ name }} # TODO\n```\n\n[^1]: Daily.\n";
    world.write("docs/index.md", home);
    world.write("docs/guide/café hours.md", "# Café\n\n## Opening hours\n\n[Home](../index.md)\n");
    world.write("docs/loaf.png", "\0");
    let common = "site_name: Bakery\nmarkdown_extensions: [footnotes, {toc: {permalink: true}}]\n";
    for more in [
        "theme: readthedocs\nuse_directory_urls: false",
        "site_url: https://example.com/docs/\nsite_description: Bread.",
    ] {
        world.write("mkdocs.yml", &format!("{common}{more}"));
        generate(&world, "mkdocs", "build --strict");
        assert_eq!(faults(&world, &["site"]), NONE, "{more}");
    }
    fs::remove_file(world.project.join("site/loaf.png")).unwrap();
    assert_eq!(faults(&world, &["site"]), ["image loaf.png"]);
}

#[test]
#[ignore = "needs Hugo"]
fn hugo_sites_pass_until_a_page_is_lost() {
    let world = World::new();
    generate(&world, "hugo", "new theme plain");
    fs::remove_dir_all(world.project.join("themes/plain/content")).unwrap();
    let post = "---\ntitle: Rye & salt\ntags: [Crème]\naliases: [/old/]\n---\nNew.\n\n\
        <!--more-->\n\n## Café hours\n\n\
        [Hours](#café-hours)[^1] ![A loaf](loaf.png) `TODO`\n\n[^1]: Daily.\n";
    world.write("content/posts/rye/index.md", post);
    world.write("content/posts/rye/loaf.png", "\0");
    world.write("content/posts/rye/index.fr.md", post);
    let common = "title = 'Bakery'\ntheme = 'plain'\nenableRobotsTXT = true\n";
    let languages = "[languages.en]\nweight = 1\n[languages.fr]\nweight = 2";
    for (more, arguments) in [(languages, "--minify -d both"), ("", "-d public")] {
        let settings = format!("{common}baseURL = 'https://example.com/blog/'\n{more}");
        world.write("hugo.toml", &settings);
        generate(&world, "hugo", arguments);
        let folder = arguments.rsplit(' ').next().unwrap();
        assert_eq!(faults(&world, &[folder]), NONE, "{more}");
        assert_eq!(report(&world, &[folder])["url"], "https://example.com/blog/");
    }
    fs::remove_file(world.project.join("public/posts/rye/index.html")).unwrap();
    let found = faults(&world, &["public"]).join("\n");
    for check in ["link /blog/posts/rye/", "redirect ", "feed-link ", "sitemap-link "] {
        assert!(found.contains(check), "{found}");
    }
}
