//! Resolving `.` and `..` from a path's text alone. No link is followed.

use std::path::{Component, Path, PathBuf};

/// Moves `path` by one component. Returns false for a `..` that has nowhere to go, which leaves
/// the path as it is, as the kernel does at `/`.
pub fn step(path: &mut PathBuf, component: Component<'_>) -> bool {
    match component {
        Component::CurDir => {}
        Component::ParentDir => return path.pop(),
        _ => path.push(component),
    }
    true
}

/// An absolute path without `.` and `..`.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        step(&mut result, component);
    }
    result
}

/// A relative path without `.` and `..`, or `None` if it leaves the folder that it starts from.
pub fn normalized_inside(path: &Path) -> Option<PathBuf> {
    let mut result = PathBuf::new();
    (path.is_relative() && path.components().all(|it| step(&mut result, it))).then_some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_and_stop_at_the_root() {
        assert_eq!(normalized(Path::new("/a/./b//../c/")).to_str(), Some("/a/c"));
        assert_eq!(normalized(Path::new("/a/../../..b")).to_str(), Some("/..b"));
    }

    #[test]
    fn a_relative_path_may_not_leave_its_folder_even_to_come_back() {
        let inside = |path| normalized_inside(Path::new(path));
        assert_eq!(inside("./a/b/../c"), Some("a/c".into()));
        assert_eq!(inside("a/.."), Some(PathBuf::new()));
        assert_eq!((inside("a/../../a"), inside("/a")), (None, None));
    }
}
