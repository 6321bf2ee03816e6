//! A saved e-mail as a mail program shows it.

use html_escape::encode_text;
use mail_parser::{Address, MessageParser, MimeHeaders};
use vetogate_text::bytes_without_bom;

use super::{PreviewFile, pages};

const ENVELOPE: &str = "all:initial;display:block;margin-bottom:1rem;padding:.75rem;\
    background:#f3f4f7;color:#161a22;font:14px/1.5 system-ui,sans-serif";

pub(super) fn page(bytes: &[u8]) -> String {
    let bytes = bytes_without_bom(bytes);
    let Some(mail) = MessageParser::default().parse(bytes) else {
        return pages::plain(&String::from_utf8_lossy(bytes));
    };
    let attached = mail.attachments().filter_map(|part| part.attachment_name());
    let fields = [
        ("Subject", mail.subject().unwrap_or_default().to_owned()),
        ("From", people(mail.from())),
        ("To", people(mail.to())),
        ("Cc", people(mail.cc())),
        ("Bcc", people(mail.bcc())),
        ("Attached", Vec::from_iter(attached).join(", ")),
    ];
    let set = fields.iter().filter(|(_, value)| !value.is_empty());
    let lines = set.map(|(name, value)| format!("<b>{name}:</b> {}<br>", encode_text(value)));
    let body = match mail.html_part(0) {
        Some(part) if part.is_text_html() => mail.body_html(0).unwrap_or_default().into_owned(),
        _ => pages::plain(&mail.body_text(0).unwrap_or_default()),
    };
    format!("<!doctype html><div style=\"{ENVELOPE}\">{}</div>{body}", lines.collect::<String>())
}

fn people(address: Option<&Address<'_>>) -> String {
    let each =
        address.into_iter().flat_map(Address::iter).map(|it| match (it.name(), it.address()) {
            (Some(name), Some(address)) => format!("{name} <{address}>"),
            (name, address) => name.or(address).unwrap_or_default().to_owned(),
        });
    Vec::from_iter(each).join(", ")
}

/// The picture that the mail's own markup calls `cid:ID`.
pub(super) fn attachment(bytes: &[u8], id: &str) -> Option<PreviewFile> {
    let mail = MessageParser::default().parse(bytes)?;
    let part = mail.parts.iter().find(|part| part.content_id() == Some(id))?;
    let format = part.content_type().filter(|it| it.ctype() == "image")?.subtype()?;
    Some(PreviewFile {
        content_type: format!("image/{format}"),
        bytes: part.contents().to_vec(),
        piece: None,
    })
}
