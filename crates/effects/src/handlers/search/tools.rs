//! What sets the search tools apart: their syntax, and which files they look into.

use std::path::PathBuf;

use super::pattern::RegexDialect;
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{Selection, word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SearchTool {
    Grep,
    Ugrep,
    Git,
    Ripgrep,
    Ag,
    Ack,
}

/// The file types that searches commonly name, with their extensions. Any other narrows nothing.
const TYPES: [(&str, &str); 22] = [
    ("py python", "py,pyi"),
    ("js", "js,jsx,cjs,mjs,vue,es6"),
    ("ts typescript", "ts,tsx,cts,mts"),
    ("rust", "rs"),
    ("go", "go"),
    ("java", "java,jsp,jspx,properties"),
    ("kotlin", "kt,kts"),
    ("swift", "swift"),
    ("c cc", "c,h,H,cats,xs,in"),
    ("cpp", "cpp,cc,cxx,C,h,H,hh,hpp,hxx,inl,m,tpp,in"),
    ("cs csharp", "cs"),
    ("php", "php,php3,php4,php5,php7,php8,pht,phpt,phtml"),
    ("md markdown", "md,mdx,markdown,mdown,mdwn,mkd,mkdn"),
    ("json", "json,sarif,lock"),
    ("yaml", "yaml,yml"),
    ("toml", "toml,lock"),
    ("sql", "sql,psql,ctl"),
    ("html", "html,htm,ejs,shtml,xhtml"),
    ("css", "css,scss"),
    ("vue", "vue"),
    ("svelte", "svelte,svelte.ts"),
    ("txt", "txt"),
];

impl SearchTool {
    pub fn named(name: &str) -> Self {
        match name {
            "rg" => Self::Ripgrep,
            "ag" => Self::Ag,
            "ack" | "ack-grep" => Self::Ack,
            "ug" | "ugrep" => Self::Ugrep,
            "git-grep" => Self::Git,
            _ => Self::Grep,
        }
    }

    pub fn dialect(self, args: &Args<'_>) -> RegexDialect {
        match self {
            _ if args.has("--fixed-strings") || args.name.ends_with("fgrep") => RegexDialect::Fixed,
            Self::Ugrep if args.has("--basic-regexp") => RegexDialect::Basic,
            Self::Grep | Self::Git if args.has("--perl-regexp") => RegexDialect::Perl,
            Self::Grep | Self::Git
                if args.has("--extended-regexp") || args.name.ends_with("egrep") =>
            {
                RegexDialect::Extended
            }
            Self::Grep | Self::Git => RegexDialect::Basic,
            _ => RegexDialect::Perl,
        }
    }

    pub fn exclude_option(self) -> &'static str {
        match self {
            Self::Grep | Self::Ugrep => "--exclude={}",
            Self::Git => ":!*{}",
            Self::Ripgrep => "--glob=!{}",
            Self::Ag => "--ignore={}",
            Self::Ack => "--ignore-file=is:{}",
        }
    }

    /// Whether it searches its input when no file is named.
    pub fn reads_input(self, args: &Args<'_>, input: &Stream) -> bool {
        match self {
            Self::Git => false,
            _ if args.has("--files --recursive --directories=recurse") => false,
            Self::Grep => true,
            _ => *input != Stream::Inherited && *input != Stream::empty(),
        }
    }

    /// Only grep applies its filters to files that the command names.
    pub fn takes_file(self, args: &Args<'_>, name: &str) -> bool {
        self != Self::Grep || filtered(args, Selection::default()).takes_name(name)
    }

    /// The files that it searches below a folder. `is_here`: globs on paths start at that folder.
    pub fn trees(self, args: &Args<'_>, root: PathBuf, is_here: bool) -> Vec<Selection> {
        let recurses = args.has("--recursive --directories=recurse");
        let unrestricted = args.count("--unrestricted");
        let mut files = Selection::below(root);
        match self {
            Self::Grep if !recurses => return Vec::new(),
            Self::Grep | Self::Ack => {}
            Self::Ugrep => {
                files.skips_hidden = !args.has("--hidden");
                files.skips_ignored = args.has("--ignore-files");
            }
            Self::Git if args.has("--no-index --untracked") => {
                files.skips_ignored = args.has("--exclude-standard --untracked")
                    && !args.has("--no-exclude-standard");
            }
            Self::Git => files = Selection::tracked(files.root),
            Self::Ripgrep | Self::Ag => {
                let for_hidden = if self == Self::Ag { 1 } else { 2 };
                files.skips_hidden = !args.has("--hidden") && unrestricted < for_hidden;
                files.skips_ignored = !args.has("--no-ignore --no-ignore-vcs") && unrestricted == 0;
            }
        }
        // ag and git count the folders that they enter, and the others the levels that they list.
        let uncounted = usize::from(matches!(self, Self::Ag | Self::Git));
        files.max_depth = args
            .value("--max-depth")
            .and_then(|it| it.parse::<usize>().ok())
            .map(|it| it.saturating_add(uncounted));
        let files = filtered(args, files);
        let (excluded, included): (Vec<_>, Vec<_>) =
            globs(args).partition(|it| it.starts_with('!'));
        let files = excluded.iter().fold(files, |files, glob| files.with_glob(glob));
        if included.is_empty() {
            return vec![of_types(args, files)];
        }
        included.iter().map(|glob| overridden(files.clone(), glob, is_here)).collect()
    }
}

fn filtered(args: &Args<'_>, mut files: Selection) -> Selection {
    let known = |option| args.values(option).filter(|it| word::is_known(it));
    // To grep, braces and a `!` are themselves.
    let glob = |glob: &str| glob.replace('{', "\\{").replace('!', "?");
    files.names.extend(args.values("--include").map(|it| glob(&it.replace(word::is_hole, "*"))));
    // Of filters that contradict each other the last counts, so an earlier exclusion may not.
    let is_overruled = |name: &&str| args.values("--include").any(|it| it == *name);
    files.excluded.extend(known("--exclude").filter(|it| !is_overruled(it)).map(glob));
    files.excluded_folders.extend(known("--exclude-dir").map(|it| glob(it.trim_end_matches('/'))));
    let by_name = known("--ignore-file").filter_map(|it| it.strip_prefix("is:"));
    files.excluded.extend(by_name.map(glob));
    let extensions = args.values("--file-extension").flat_map(|it| it.split(','));
    files.names.extend(extensions.map(|it| format!("*.{it}")));
    files
}

fn globs<'w>(args: &'w Args<'w>) -> impl Iterator<Item = String> + 'w {
    let insensitive = args.values("--iglob").flat_map(|it| [it.to_lowercase(), it.to_owned()]);
    let all = args.values("--glob").map(str::to_owned).chain(insensitive);
    all.filter(|it| word::is_known(it) || !it.starts_with('!'))
        .map(|it| it.replace(word::is_hole, "*"))
}

/// A file that a glob or a type selects is searched even if it is hidden.
fn with_hidden_files(mut files: Selection) -> Selection {
    if std::mem::take(&mut files.skips_hidden) {
        files.excluded_folders.push(".*".to_owned());
    }
    files
}

/// A file that a glob selects is searched even if git ignores it.
fn overridden(mut files: Selection, glob: &str, is_here: bool) -> Selection {
    if let Some((folders, _)) = glob.rsplit_once('/').filter(|_| is_here) {
        let plain = folders.split('/').take_while(|it| !it.contains(['*', '?', '[', '{']));
        files.root.extend(plain.filter(|it| !matches!(*it, "" | "." | "..")));
    }
    // Such a glob selects the hidden folders too.
    files.skips_hidden &= !word::base_name(glob).trim_matches('*').is_empty();
    Selection { skips_ignored: false, ..with_hidden_files(files) }.with_glob(glob)
}

fn of_types(args: &Args<'_>, mut files: Selection) -> Selection {
    let glob = |name: &str| {
        let (_, extensions) =
            TYPES.iter().find(|(names, _)| names.split(' ').any(|it| it == name))?;
        Some(format!("*.{{{extensions}}}"))
    };
    let mut globs: Vec<_> = args.values("--type").map(glob).collect();
    if matches!(SearchTool::named(args.name), SearchTool::Ag | SearchTool::Ack) {
        globs.extend(args.words.iter().filter_map(|it| glob(it.strip_prefix("--")?)).map(Some));
    }
    if globs.is_empty() {
        return files;
    }
    if !args.has("--type-add") {
        files.names.extend(globs.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default());
    }
    with_hidden_files(files)
}
