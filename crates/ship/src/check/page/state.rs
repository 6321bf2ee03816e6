//! What is gathered from a page while it is parsed.

use crate::check::prose::Prose;
use crate::check::visit::Visit;

pub(super) struct Page<'a, 'b> {
    pub visit: &'b mut Visit<'a>,
    pub head: PageHead,
    /// What a visitor reads, without code samples.
    pub prose: Prose,
    /// Every word of the page, seen or not, if there are private files to compare it with.
    pub everything: Option<Prose>,
    pub anchors: Vec<u64>,
    /// Links within the page, which are checked once all its anchors are known.
    pub own_links: Vec<(usize, String)>,
    pub open_samples: usize,
    pub open_templates: usize,
    pub open_svgs: usize,
}

#[derive(Default)]
pub(super) struct PageHead {
    /// A whole page, unlike a fragment that a script loads or a search engine's verification file.
    pub is_document: bool,
    pub forwards: bool,
    pub is_unlisted: bool,
    pub has_title: bool,
    pub has_description: bool,
    pub canonical: Option<String>,
}
