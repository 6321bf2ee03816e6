//! What `sed`, `awk` and `perl -p` do with the files that they are given.

use crate::analysis::{Analysis, Process};
use crate::stream::Stream;
use crate::{Content, word};

impl Analysis<'_> {
    /// `suffix` names the backup that is left beside each file.
    pub(super) fn edit_in_place(
        &mut self,
        files: &[&str],
        suffix: Option<&str>,
        process: &Process,
    ) {
        for file in files {
            self.write(&process.cwd, file, Content::Edited);
            if let Some(suffix) = suffix.filter(|it| !it.is_empty() && word::is_known(file)) {
                self.write(&process.cwd, &format!("{file}{suffix}"), Content::Touched);
            }
        }
    }

    /// Shows lines of the files, or else of the input. With `hides_values`, only the names in
    /// `NAME=value` lines are shown, so a file of variables gives nothing away.
    pub(super) fn filter(
        &mut self,
        files: &[&str],
        hides_values: bool,
        process: &Process,
    ) -> Stream {
        for file in files {
            let is_masked = hides_values && word::base_name(file).contains(".env");
            if *file != "-" && !is_masked {
                self.read(&process.cwd, file);
            }
        }
        let shows_input = !hides_values && (files.is_empty() || files.contains(&"-"));
        if shows_input { process.stdin.some_lines() } else { Stream::unknown() }
    }
}
