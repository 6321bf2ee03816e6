//! English words with a special role in matching facts. docs/review.md lists the claim words.

use std::collections::HashMap;
use std::sync::LazyLock;

const OWNER: &str = "i we my our ours mine";
const CLAIMS: &str = "accredited approved award awarded awards best biggest born certified chartered \
    clients customers decade decades degree diploma doctorate employ employees employs endorsed \
    established featured founded graduated grew guarantee guaranteed insured largest launched \
    leading licensed lived oldest opened partnered patented qualified ranked rated registered \
    revenue studied subscribers taught trained voted won worked years";
const NEGATIONS: &str = "no not never t without none";
const COMMON: &str = "a about after all also am an and any are as at be because been before being \
    but by can d did do does each ever every for from had has have he her here him his how if in \
    into is it its just ll m me now of on one or own re s she since so still than that the their \
    them then there these they this those to too us ve very was were what when where which while \
    who will with would you your don doesn didn isn aren wasn weren haven hasn";
const SMALL_NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve";
const LARGE_NUMBERS: &str = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty \
    thirty forty fifty sixty seventy eighty ninety dozens hundred hundreds thousand thousands \
    million millions billion";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Owner,
    Negation,
    Common,
    Claim,
    /// With its value in digits, if it is commonly written both ways.
    Number(Option<u8>),
}

static CLASSES: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
    let lists = [
        (OWNER, Class::Owner),
        (NEGATIONS, Class::Negation),
        (COMMON, Class::Common),
        (CLAIMS, Class::Claim),
        (LARGE_NUMBERS, Class::Number(None)),
    ];
    let listed =
        lists.into_iter().flat_map(|(list, class)| list.split(' ').map(move |it| (it, class)));
    let small = SMALL_NUMBERS.split(' ').zip((2..).map(|value| Class::Number(Some(value))));
    listed.chain(small).collect()
});

pub(super) fn class_of(word: &str) -> Option<Class> {
    let is_digits = word.starts_with(|first: char| first.is_ascii_digit());
    if is_digits { Some(Class::Number(None)) } else { CLASSES.get(word).copied() }
}

/// A crude stemmer, enough to give "bakes", "baked" and "baking" one stem.
pub(super) fn stem(word: &str) -> &str {
    let endings = ["ing", "ed", "es", "s", "e"];
    endings
        .iter()
        .find_map(|it| word.strip_suffix(it).filter(|stem| stem.len() > 2))
        .unwrap_or(word)
}
