//! The `[ship.site]` section for a site generator that is recognised by its settings file.

use std::path::Path;

use vetogate_sys::files;
use vetogate_text::plain;

const MOST_BYTES: usize = 1 << 20;
const DEPLOY_SCRIPTS: [&str; 4] = ["deploy.sh", "scripts/deploy.sh", "bin/deploy", "publish.sh"];

struct Generator {
    name: &'static str,
    /// Its settings files. Other tools also use `config.*`, so that counts only if it has the
    /// address key.
    settings: &'static str,
    build: &'static str,
    artifact: &'static str,
    /// The keys that give the site's address and the folder that it is built in.
    address_key: &'static str,
    artifact_key: &'static str,
}

macro_rules! generators {
    ($($name:literal: $settings:literal, $build:literal, $artifact:literal, $address:literal, $key:literal;)*) => {
        &[$(Generator {
            name: $name, settings: $settings, build: $build, artifact: $artifact,
            address_key: $address, artifact_key: $key,
        }),*]
    };
}

const GENERATORS: &[Generator] = generators! {
    "Hugo": "hugo.toml hugo.yaml hugo.json config/_default/hugo.toml config.toml config.yaml",
        "hugo --cleanDestinationDir", "public", "baseURL", "publishDir";
    "Zola": "zola.toml config.toml", "zola build", "public", "base_url", "output_dir";
    "MkDocs": "mkdocs.yml mkdocs.yaml", "mkdocs build", "site", "site_url", "site_dir";
    "Jekyll": "_config.yml _config.yaml", "bundle exec jekyll build", "_site", "url", "destination";
    "Astro": "astro.config.mjs astro.config.ts astro.config.js",
        "npx astro build", "dist", "site", "outDir";
    "Eleventy": "eleventy.config.js eleventy.config.mjs eleventy.config.cjs .eleventy.js",
        "npx @11ty/eleventy", "_site", "", "output";
    "Docusaurus": "docusaurus.config.js docusaurus.config.ts",
        "npx docusaurus build", "build", "url", "";
    "mdBook": "book.toml", "mdbook build", "book", "", "build-dir";
};

/// The text to add to the policy of the project at `root`, if it holds a site.
pub fn ship_section(root: &Path) -> Option<String> {
    let (generator, settings) =
        GENERATORS.iter().find_map(|it| Some((it, it.settings_in(root)?)))?;
    let is_inside = |path: &&str| !path.starts_with(['/', '~']) && !path.contains("..");
    let artifact = value(&settings, generator.artifact_key).filter(is_inside);
    let artifact = artifact.filter(|path| !path.trim_matches(['.', '/']).is_empty());
    let url = value(&settings, generator.address_key)
        .filter(|url| url.starts_with("https://") || url.starts_with("http://"))
        .filter(|url| !url.contains([' ', '?', '#']));
    let base = ["baseurl", "baseUrl", "base"].into_iter().find_map(|key| value(&settings, key));
    let base = base.filter(|path| path.starts_with('/')).unwrap_or_default();
    let script = DEPLOY_SCRIPTS.into_iter().find(|script| root.join(script).is_file());
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let line = |key: &str, value: Option<String>, example: &str| match value {
        Some(value) => format!("{key} = {}", quoted(&value)),
        None => format!("# {key} = {}", quoted(example)),
    };
    Some(format!(
        "# `vetogate ship` builds this {} site, checks it, and publishes it once you sign.\n\
         [ship.site]\nbuild = {}\nartifact = {}\n\
         # The deploy command finds the signed copy in $VETOGATE_ARTIFACT.\n{}\n{}\n",
        generator.name,
        quoted(generator.build),
        quoted(artifact.unwrap_or(generator.artifact)),
        line("deploy", script.map(|script| format!("./{script}")), "./deploy.sh"),
        line("url", url.map(|url| format!("{url}{base}")), "https://example.com"),
    ))
}

impl Generator {
    fn settings_in(&self, root: &Path) -> Option<String> {
        self.settings.split(' ').find_map(|name| {
            let text = plain(files::read_text(&root.join(name), MOST_BYTES).ok()?);
            let is_shared = name.starts_with("config.");
            (!is_shared || value(&text, self.address_key).is_some()).then_some(text)
        })
    }
}

/// The first `key = value` or `key: value`. That is enough for TOML, YAML, JSON and JavaScript.
fn value<'a>(settings: &'a str, key: &str) -> Option<&'a str> {
    settings.lines().filter(|_| !key.is_empty()).find_map(|line| {
        let (name, rest) = line.split_once(['=', ':'])?;
        let rest = (name.trim().trim_matches('"') == key).then_some(rest.trim())?;
        match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'']).next(),
            None => rest.split_whitespace().next(),
        }
    })
}
