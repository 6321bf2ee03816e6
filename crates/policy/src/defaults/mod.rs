//! The built-in rules about files.

mod changing;
mod committing;
pub(crate) mod controls;
mod deleting;
mod editor;
mod loss;
pub(crate) mod mistyped;
pub(crate) mod names;
mod planned;
mod presets;
mod reading;
pub(crate) mod secrets;
pub(crate) mod settings;

pub(crate) use deleting::Sweep;
pub(crate) use loss::History;
