//! Long lists in a request.

use vetogate_sys::Digest;

/// The lines as one text. Those past what anyone would read are counted, and bound by a digest.
pub fn abridged(mut lines: Vec<String>) -> String {
    const MOST_LISTED: usize = 200;
    if lines.len() > MOST_LISTED {
        let rest = lines.split_off(MOST_LISTED);
        lines.push(format!(
            "and {} more, together SHA-256 {}",
            rest.len(),
            Digest::of(rest.join("\n"))
        ));
    }
    lines.join("\n")
}
