//! The addresses in a sitemap or a feed.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::html::unescaped;

#[derive(Default)]
pub(super) struct XmlLinks {
    pub root: String,
    /// Each address, with where it is and whether it is one of the site's own pages.
    pub addresses: Vec<(usize, String, bool)>,
    pub error: Option<(usize, String)>,
}

/// The addresses in a sitemap.
pub(super) fn locations(sitemap: &str) -> Vec<String> {
    XmlLinks::read(sitemap).addresses.into_iter().filter(|it| it.2).map(|it| it.1).collect()
}

impl XmlLinks {
    pub fn read(text: &str) -> Self {
        let (mut listing, mut reader) = (Self::default(), Reader::from_str(text));
        if let Err(error) = listing.fill(&mut reader) {
            listing.error = Some((reader.buffer_position() as usize, error.to_string()));
        }
        listing
    }

    fn fill(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), Box<dyn std::error::Error>> {
        let (mut depth, mut has_doctype) = (0_usize, false);
        // The text of the open element, if that is an address.
        let mut address: Option<String> = None;
        loop {
            let at = reader.buffer_position() as usize;
            let piece = match reader.read_event()? {
                Event::Start(tag) => {
                    self.element(at, &tag)?;
                    depth += 1;
                    let is_address = matches!(tag.local_name().as_ref(), "loc" | "link");
                    address = is_address.then(String::new);
                    continue;
                }
                Event::Empty(tag) => {
                    self.element(at, &tag)?;
                    continue;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    if let Some(text) = address.take().filter(|it| !it.trim().is_empty()) {
                        self.addresses.push((at, text.trim().into(), tag.name().as_ref() == "loc"));
                    }
                    continue;
                }
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                // A document type can declare more entities than XML's own five.
                Event::GeneralRef(_) if has_doctype => continue,
                Event::GeneralRef(name) => {
                    quick_xml::escape::unescape(&format!("&{};", &*name))?.into_owned().into()
                }
                Event::DocType(_) => {
                    has_doctype = true;
                    continue;
                }
                Event::Eof if depth > 0 => return Err("it ends before its last closing tag".into()),
                Event::Eof => return Ok(()),
                _ => continue,
            };
            if let Some(address) = &mut address {
                address.push_str(&piece);
            }
        }
    }

    fn element(&mut self, at: usize, tag: &BytesStart<'_>) -> Result<(), quick_xml::Error> {
        let name = tag.local_name();
        if self.root.is_empty() {
            name.as_ref().clone_into(&mut self.root);
        }
        for attribute in tag.attributes() {
            let attribute = attribute?;
            if let ("link" | "image", "href") | ("enclosure" | "content" | "thumbnail", "url") =
                (name.as_ref(), attribute.key.as_ref())
            {
                self.addresses.push((at, unescaped(&attribute.value).into_owned(), false));
            }
        }
        Ok(())
    }
}
