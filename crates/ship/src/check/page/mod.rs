//! The checks of an HTML page.

pub(super) mod drafts;
mod elements;
mod head;
mod pass;
mod state;

pub(super) use head::missing_descriptions;
pub(super) use pass::check;
