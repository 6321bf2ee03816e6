//! Keeping the text of a private request from the commands that an agent may run.

use vetogate_queue::Request;
use vetogate_sign::Content;

/// A copy of the request for `show` and `requests`, with a note in place of any private text.
pub fn withheld(request: &Request) -> Request {
    let mut request = request.clone();
    if let Content::Document { kind, sections } = &mut request.shown.content
        && kind.rules().is_private
    {
        let note = "Private. A person reads it in their inbox, or with `vetogate approve`.";
        sections.iter_mut().for_each(|section| note.clone_into(&mut section.text));
    }
    request
}
