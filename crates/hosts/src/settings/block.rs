//! Lines of ours between two comments, in a text file that belongs to the user.

use std::ops::Range;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::minimal::with_line_ends_of;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkedBlock {
    open: String,
    body: String,
    close: String,
}

impl MarkedBlock {
    pub fn markdown(body: impl Into<String>) -> Self {
        Self {
            open: "<!-- vetogate:begin -->".into(),
            body: body.into(),
            close: "<!-- vetogate:end -->".into(),
        }
    }

    /// For the formats whose comments start with `#`.
    pub fn hashed(body: impl Into<String>) -> Self {
        Self { open: "# vetogate:begin".into(), body: body.into(), close: "# vetogate:end".into() }
    }

    pub fn added_to(&self, text: &str) -> Result<String> {
        let lines = format!("{}\n{}\n{}", self.open, self.body.trim_end(), self.close);
        let Some(place) = self.find(text)? else {
            let gap = match text {
                "" => "",
                _ if text.ends_with('\n') => "\n",
                _ => "\n\n",
            };
            return Ok(format!("{text}{}", with_line_ends_of(text, &format!("{gap}{lines}\n"))));
        };
        let mut changed = text.to_owned();
        changed.replace_range(place, &with_line_ends_of(text, &lines));
        Ok(changed)
    }

    pub fn removed_from(&self, text: &str) -> Result<String> {
        let Some(place) = self.find(text)? else { return Ok(text.to_owned()) };
        let (head, tail) = (text.split_at(place.start).0, text.split_at(place.end).1);
        let end = with_line_ends_of(text, "\n");
        let head = head.strip_suffix(&end).filter(|rest| rest.ends_with('\n')).unwrap_or(head);
        Ok(format!("{head}{}", tail.strip_prefix(&end).unwrap_or(tail)))
    }

    fn find(&self, text: &str) -> Result<Option<Range<usize>>> {
        let Some(start) = text.find(&self.open) else { return Ok(None) };
        match text.split_at(start).1.find(&self.close) {
            Some(length) => Ok(Some(start..start + length + self.close.len())),
            None => bail!("it has `{}` without `{}` after it", self.open, self.close),
        }
    }
}
