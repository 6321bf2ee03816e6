//! Messages for whoever runs the server.

use std::io::Write;

pub(crate) fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {}", vetogate_text::escape(text));
}
