//! Holding the log to a head that was noted elsewhere.

use vetogate_sys::FileError;
use vetogate_sys::files::{self, if_present};

use super::chain::Head;
use super::{Log, each_line};

impl Log {
    /// The hash of the entry with this number, which stands for all before it too.
    pub fn hash_of(&self, number: u64) -> Result<Option<String>, FileError> {
        let failed = FileError::on("read", &self.lines);
        let mut chain = Head::start();
        if let Some(file) = if_present(files::open(&self.lines)).map_err(&failed)? {
            let follow = |line: &[u8]| {
                chain.follow(line);
                chain.number < number
            };
            each_line(file, follow).map_err(&failed)?;
        }
        Ok((chain.number == number).then_some(chain.hash))
    }
}
