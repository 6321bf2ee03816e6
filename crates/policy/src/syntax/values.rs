//! Strings, lists and durations, each with its place in the file.

use std::fmt;
use std::time::Duration;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use vetogate_text::duration;

use super::error::Mistake;

pub(crate) type SpannedText = Spanned<String>;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
pub(crate) struct Patterns(#[cfg_attr(test, schemars(with = "OneOrMany"))] pub Spanned<OneOrMany>);

#[cfg_attr(test, derive(schemars::JsonSchema), schemars(untagged))]
pub(crate) enum OneOrMany {
    One(String),
    Many(#[cfg_attr(test, schemars(with = "Vec<String>"))] Vec<SpannedText>),
}

/// Written by hand, because serde's untagged enums lose the place and the cause of an error.
impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = OneOrMany;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<OneOrMany, E> {
                Ok(OneOrMany::One(text.to_owned()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<OneOrMany, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(OneOrMany::Many)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

pub(crate) fn duration(text: &SpannedText, max_hours: u64) -> Result<Duration, Mistake> {
    let duration = duration::parse(text.get_ref());
    duration.filter(|duration| (1..=max_hours * 3600).contains(&duration.as_secs())).ok_or_else(
        || {
            let message = format!(r#"write a time from "1s" to "{max_hours}h", such as "15m""#);
            Mistake::at(text, message)
        },
    )
}
