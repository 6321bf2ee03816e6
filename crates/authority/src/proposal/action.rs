//! What a proposal does to its text.

use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditAction {
    Add,
    Change,
    Remove,
}

impl FromStr for EditAction {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = [Self::Add, Self::Change, Self::Remove].into_iter();
        all.find(|action| action.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("the action is add, change or remove, and not `{name}`"))
    }
}

impl fmt::Display for EditAction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Add => "add",
            Self::Change => "change",
            Self::Remove => "remove",
        })
    }
}
