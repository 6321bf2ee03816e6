//! What kind of thing a file is, by its name.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Markdown,
    Html,
    Mail,
    /// Writing without markup that Vetogate reads, such as `.txt` or `.rst`.
    Prose,
    /// Any file that is not known to be something else.
    Plain,
    Image,
    Audio,
    Video,
    /// Styles, scripts, fonts, archives and finished documents.
    Asset,
}

impl Medium {
    pub fn of(name: &str) -> Self {
        classify(name).0
    }

    /// Whether the text gate covers it.
    pub fn is_text(self) -> bool {
        self.is_writing() || self == Self::Plain
    }

    /// Whether the review's rules for drafts apply to it.
    pub fn is_writing(self) -> bool {
        matches!(self, Self::Markdown | Self::Html | Self::Mail | Self::Prose)
    }
}

pub(crate) fn content_type(name: &str) -> &'static str {
    classify(name).1
}

fn classify(name: &str) -> (Medium, &'static str) {
    use Medium::*;
    const HTML: &str = "text/html; charset=utf-8";
    let extension = name.rsplit_once('.').map(|(_, it)| it.to_lowercase()).unwrap_or_default();
    match extension.as_str() {
        "md" | "markdown" | "mdx" | "mdown" | "qmd" => (Markdown, HTML),
        "html" | "htm" => (Html, HTML),
        "eml" => (Mail, HTML),
        "txt" | "text" | "rst" | "adoc" => (Prose, HTML),
        "png" => (Image, "image/png"),
        "jpg" | "jpeg" => (Image, "image/jpeg"),
        "gif" => (Image, "image/gif"),
        "webp" => (Image, "image/webp"),
        "avif" => (Image, "image/avif"),
        "heic" => (Image, "image/heic"),
        "svg" => (Image, "image/svg+xml"),
        "ico" => (Image, "image/x-icon"),
        "mp3" => (Audio, "audio/mpeg"),
        "m4a" | "aac" => (Audio, "audio/mp4"),
        "wav" => (Audio, "audio/wav"),
        "flac" => (Audio, "audio/flac"),
        "ogg" | "oga" | "opus" => (Audio, "audio/ogg"),
        "mp4" | "m4v" | "mov" => (Video, "video/mp4"),
        "webm" | "mkv" => (Video, "video/webm"),
        "css" => (Asset, "text/css; charset=utf-8"),
        "js" | "mjs" | "map" | "wasm" | "woff" | "woff2" | "ttf" | "otf" | "eot" | "pdf"
        | "zip" | "gz" | "epub" => (Asset, "application/octet-stream"),
        _ => (Plain, HTML),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_gate_covers_all_writing_and_unknown_files() {
        for (name, medium, is_writing, is_text) in [
            ("post.QMD", Medium::Markdown, true, true),
            ("post.mdown", Medium::Markdown, true, true),
            ("notes.rst", Medium::Prose, true, true),
            ("prices.csv", Medium::Plain, false, true),
            ("v1.md/README", Medium::Plain, false, true),
            ("look.css", Medium::Asset, false, false),
        ] {
            let found = Medium::of(name);
            assert_eq!((found, found.is_writing(), found.is_text()), (medium, is_writing, is_text));
        }
    }
}
