//! Where a path lies: in the project, in scratch space or elsewhere.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vetogate_effects::{Inquiry, hosts, word};
use vetogate_text::paths;
use vetogate_text::spelling::folded;

use crate::Context;

const SCRATCH: &[&str] = &["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"];
/// macOS keeps each user's scratch folder three levels below these.
const PER_USER_SCRATCH: &[&str] = &["/var/folders", "/private/var/folders"];
/// In the home: what tools fetch or build again by themselves.
pub(crate) const CACHES: &str = ".cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store \
    .local/share/pnpm/store Library/pnpm/store .yarn/cache .yarn/berry/cache .bun/install/cache \
    .cargo/registry .cargo/git go/pkg .m2/repository .gradle/caches .gradle/daemon .ivy2/cache \
    .nuget/packages .composer/cache .pub-cache .node-gyp .ccache .cocoapods/repos .bundle/cache";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the project, or in its copy in another git worktree. Holds that root folder.
    Project(PathBuf),
    /// Scratch folders, tool caches and the agent's own notes.
    Scratch,
    Outside,
}

/// A path, prepared for matching.
#[derive(Debug, Clone)]
pub(crate) struct Located {
    pub path: PathBuf,
    pub place: Place,
    /// The path in lower case. Built-in names match in any case, on every system.
    pub lower: String,
    /// The path as a policy's patterns see it. The two below are offsets in it.
    pub comparable: String,
    pub below_project: Option<usize>,
    pub below_home: Option<usize>,
    pub ignores_case: bool,
}

impl Located {
    /// Locates a path in an imaginary project, or after `~/` in an imaginary home.
    pub fn imagined(relative: &Path, ignores_case: bool) -> Self {
        let path = Path::new("/").join(relative);
        let lower = path.to_string_lossy().to_lowercase();
        let text = path.to_string_lossy();
        let comparable = if ignores_case { folded(&text) } else { text.into_owned() };
        let (below_project, below_home) =
            (Some(1), relative.starts_with("~").then_some("/~/".len()));
        let place = Place::Project("/".into());
        Self { path, place, lower, comparable, below_project, below_home, ignores_case }
    }

    /// A file directly in this folder.
    pub fn child(&self, name: char) -> Self {
        let mut child = self.clone();
        let end = self.comparable.len();
        child.path.push(name.to_string());
        for text in [&mut child.lower, &mut child.comparable] {
            text.extend(['/', name]);
        }
        for start in [&mut child.below_project, &mut child.below_home].into_iter().flatten() {
            *start += usize::from(*start == end);
        }
        child
    }

    /// The part of the path that is inside the project, if it is.
    pub fn relative(&self) -> Option<&Path> {
        let Place::Project(root) = &self.place else { return None };
        below(&self.path, root, true)
    }

    /// The lower-case path without the folders that hold the project, whose names say nothing
    /// about what is in it.
    pub fn lower_inside(&self) -> &str {
        let Place::Project(root) = &self.place else { return &self.lower };
        let slash = self.lower.match_indices('/').nth(depth(root));
        slash.and_then(|(start, _)| self.lower.get(start..)).unwrap_or_default()
    }
}

/// Whether a path from the state folder leads to copies of a project's files, secrets among them.
pub(crate) fn holds_snapshots(in_state: &Path) -> bool {
    in_state.starts_with("snapshots") || in_state.starts_with("kept")
}

/// Whether a path is in a scratch folder or a tool's cache, and not in the project.
pub fn is_scratch(context: &Context<'_>, path: &Path) -> bool {
    let facts = Inquiry::new(context.facts);
    Locator::new(context, &facts, Path::new("/")).locate(path).place == Place::Scratch
}

pub(crate) struct Locator<'a> {
    context: &'a Context<'a>,
    facts: &'a Inquiry<'a>,
    pub project: Option<PathBuf>,
    /// A cache of the project's root in the git worktree that holds each folder.
    twins: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
}

impl<'a> Locator<'a> {
    pub fn new(context: &'a Context<'a>, facts: &'a Inquiry<'a>, cwd: &Path) -> Self {
        let project = context.project.map(Path::to_owned).or_else(|| {
            let folder = facts.repository(cwd).map_or_else(|| cwd.to_owned(), |found| found.root);
            let is_shared = facts.home().starts_with(&folder) || is_system_tree(&folder);
            (!is_shared && !SCRATCH.iter().any(|root| folder == Path::new(root))).then_some(folder)
        });
        Self { context, facts, project, twins: RefCell::default() }
    }

    pub fn locate(&self, path: &Path) -> Located {
        let root = self.twin(path).or_else(|| self.project.clone());
        let place = match root.filter(|root| self.holds(root, path)) {
            Some(root) => Place::Project(root),
            None if self.is_scratch(path) => Place::Scratch,
            None => Place::Outside,
        };
        self.locate_in(path, place)
    }

    /// Prepares a path whose place is known, such as that of a file in a located folder.
    pub fn locate_in(&self, path: &Path, place: Place) -> Located {
        let text = path.to_string_lossy();
        let lower = text.to_lowercase();
        let ignores_case = self.context.ignores_case;
        let comparable = if ignores_case { folded(&text) } else { text.into_owned() };
        let after = |folder: &Path| {
            comparable
                .match_indices('/')
                .nth(depth(folder))
                .map_or(comparable.len(), |(at, _)| at + 1)
        };
        let below_project =
            if let Place::Project(root) = &place { Some(after(root)) } else { None };
        let home = self.facts.home();
        let below_home = self.holds(home, path).then(|| after(home));
        let path = path.to_owned();
        Located { path, place, lower, comparable, below_project, below_home, ignores_case }
    }

    /// The path as a person would name it.
    pub fn display(&self, file: &Located) -> String {
        let shown = match (file.relative(), file.path.strip_prefix(self.facts.home())) {
            (Some(relative), _) if !relative.as_os_str().is_empty() => relative.to_owned(),
            (_, Ok(relative)) => Path::new("~").join(relative).components().collect(),
            _ => file.path.clone(),
        };
        let shown = shown.to_string_lossy();
        // Another host's home lies at an unknown place, which the tilde says already.
        let in_other_home = shown.strip_prefix(word::UNKNOWN).filter(|it| it.starts_with("~/"));
        word::display(in_other_home.unwrap_or(&shown))
    }

    pub fn holds(&self, folder: &Path, path: &Path) -> bool {
        below(path, folder, self.context.ignores_case).is_some()
    }

    pub fn is_scratch_root(&self, path: &Path) -> bool {
        self.scratch_roots(path).any(|root| root == path)
    }

    fn scratch_roots<'p>(&'p self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        let per_user = PER_USER_SCRATCH.iter().filter_map(|base| {
            let depth = path.strip_prefix(base).ok()?.iter().count();
            path.ancestors().nth(depth.saturating_sub(3))
        });
        let given = self.context.scratch.iter().map(PathBuf::as_path);
        let given = given.filter(|root| root.is_absolute() && !is_system_tree(root));
        SCRATCH.iter().map(Path::new).chain(per_user).chain(given)
    }

    fn is_scratch(&self, path: &Path) -> bool {
        let home = self.facts.home();
        let mut roots = self.scratch_roots(path).filter(|root| path.starts_with(root));
        let Some(inside) = below(path, home, self.context.ignores_case) else {
            return roots.next().is_some();
        };
        roots.any(|root| !home.starts_with(root))
            || CACHES.split(' ').any(|folder| inside.starts_with(folder))
            || is_agents_note(inside)
    }

    /// The folder that stands for the project in another worktree that holds `path`.
    fn twin(&self, path: &Path) -> Option<PathBuf> {
        let (facts, project) = (self.facts, self.project.as_deref()?);
        for host in hosts::ALL {
            for folder in host.worktrees.iter().map(|it| project.join(host.folder).join(it)) {
                if let Some(inside) = below(path, &folder, false) {
                    return Some(folder.join(inside.iter().next()?));
                }
            }
        }
        let root = facts.repository(path).map(|found| found.root)?;
        if project.starts_with(&root) && path.starts_with(project) {
            return None;
        }
        let find = || {
            let own = facts.repository(project)?.root;
            let is_shared = own != root && git_folder(facts, &own) == git_folder(facts, &root);
            is_shared.then_some(root.join(project.strip_prefix(&own).ok()?).components().collect())
        };
        self.twins.borrow_mut().entry(root.clone()).or_insert_with(find).clone()
    }
}

/// Whether a path in the home is among what an agent keeps for itself.
fn is_agents_note(in_home: &Path) -> bool {
    hosts::ALL.iter().any(|host| {
        let Ok(inside) = in_home.strip_prefix(host.folder) else { return false };
        host.notes.iter().any(|note| {
            let mut names = inside.iter();
            note.split('/').all(|part| names.next().is_some_and(|name| part == "*" || name == part))
        })
    })
}

/// The `.git` folder that all worktrees of a repository share.
pub(crate) fn git_folder(facts: &Inquiry<'_>, root: &Path) -> PathBuf {
    let pointer = facts.text(&root.join(".git"));
    let Some(named) = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:")) else {
        return root.join(".git");
    };
    let folder = paths::normalized(&root.join(named.trim()));
    let worktrees = folder.parent().filter(|parent| parent.ends_with("worktrees"));
    worktrees.and_then(Path::parent).unwrap_or(&folder).to_owned()
}

/// How many names an absolute path has.
fn depth(path: &Path) -> usize {
    let names = path.as_os_str().as_bytes().split(|&byte| byte == b'/');
    names.filter(|name| !matches!(name, [] | [b'.'])).count()
}

/// What is left of `path` inside `folder`, which must be absolute.
pub(crate) fn below<'p>(path: &'p Path, folder: &Path, ignores_case: bool) -> Option<&'p Path> {
    // Most answers show in the bytes, which are much faster to compare than components.
    let (own, other) = (path.as_os_str().as_bytes(), folder.as_os_str().as_bytes());
    let shared = own.iter().zip(other).take_while(|(own, other)| own.eq_ignore_ascii_case(other));
    let shared = shared.count();
    let start = own.iter().take(shared).rposition(|&byte| byte == b'/').map_or(0, |at| at + 1);
    let is_name = |bytes: &[u8], start| {
        !matches!(bytes.get(start..), None | Some([] | [b'/', ..] | [b'.'] | [b'.', b'/', ..]))
    };
    if shared < own.len().min(other.len()) && is_name(own, start) && is_name(other, start) {
        return None;
    }
    if let Some([b'/', rest @ ..]) = own.strip_prefix(other).filter(|_| other.starts_with(b"/"))
        && is_name(rest, 0)
        && !matches!(rest, [.., b'/' | b'.'])
    {
        return Some(Path::new(OsStr::from_bytes(rest)));
    }
    let mut rest = path.iter();
    let is_next = |name: &OsStr| {
        rest.next()
            .is_some_and(|own| own == name || (ignores_case && own.eq_ignore_ascii_case(name)))
    };
    (folder.is_absolute() && folder.iter().all(is_next)).then_some(rest.as_path())
}

pub(crate) fn is_system_tree(path: &Path) -> bool {
    const TREES: &str = "/ /applications /bin /boot /dev /etc /home /lib /lib32 /lib64 /library \
        /nix /opt /private /private/etc /private/var /proc /root /run /sbin /snap /srv /sys /system \
        /users /usr /usr/bin /usr/lib /usr/local /usr/sbin /usr/share /var /var/lib /volumes";
    TREES.split(' ').any(|tree| path.as_os_str().eq_ignore_ascii_case(tree))
}
