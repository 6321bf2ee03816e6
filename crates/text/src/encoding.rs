//! How files are saved: byte-order marks, line ends, and text or binary.

/// The byte-order mark that some editors put at the start of a UTF-8 file.
pub const BOM: &str = "\u{feff}";
/// How much of a file [`looks_binary`] looks at.
pub const SNIFFED_BYTES: usize = 8000;

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

/// [`without_bom`] for input that may not be UTF-8.
pub fn bytes_without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix(BOM.as_bytes()) {
        bytes = rest;
    }
    bytes
}

/// The text without a byte-order mark and with LF line ends.
pub fn plain(text: String) -> String {
    if text.starts_with(BOM) || text.contains('\r') {
        return without_bom(&text).replace("\r\n", "\n");
    }
    text
}

/// Git's test: there is a NUL near the start.
pub fn looks_binary(bytes: &[u8]) -> bool {
    bytes.get(..SNIFFED_BYTES).unwrap_or(bytes).contains(&0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_go_from_the_start_and_nowhere_else() {
        // A tool that adds a mark without looking for one leaves two.
        for saved in ["a\u{feff}", "\u{feff}a\u{feff}", "\u{feff}\u{feff}a\u{feff}"] {
            assert_eq!(without_bom(saved), "a\u{feff}");
            assert_eq!(bytes_without_bom(saved.as_bytes()), "a\u{feff}".as_bytes());
        }
    }
}
