//! The content of guarded files after an approved or excepted call changed them. While a file still
//! has that content, it is not reported as changed without approval.

use std::fs;
use std::path::{Path, PathBuf};

use vetogate_sys::{System, files};

pub struct ApprovedContents<'a>(pub &'a System);

impl ApprovedContents<'_> {
    /// `content` stands for the file's bytes. What is not recorded only leads to a question later.
    pub fn record(&self, path: &Path, content: &str) {
        let _ = fs::write(self.note(path), format!("1 {content}\n"));
    }

    pub fn holds(&self, path: &Path, content: impl FnOnce() -> String) -> bool {
        files::read_text(&self.note(path), 1 << 10)
            .is_ok_and(|it| it == format!("1 {}\n", content()))
    }

    fn note(&self, path: &Path) -> PathBuf {
        self.0.state.sessions().join(format!("{}.passed", files::name_for(path)))
    }
}
