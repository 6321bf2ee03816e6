//! One file of a preview, as it is served.

pub struct PreviewFile {
    pub content_type: String,
    pub bytes: Vec<u8>,
    /// For a piece of a file: where it starts, and the length of the whole.
    pub piece: Option<(u64, u64)>,
}
