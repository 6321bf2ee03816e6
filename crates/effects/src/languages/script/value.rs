//! The value of an expression, as far as static analysis can tell.

use std::rc::Rc;

use super::syntax::ScriptFunction;
use crate::word;

/// Longer text and lists are of no use as a path or a command, and doubling must end somewhere.
const LONGEST_TEXT: usize = 128 * 1024;
const LONGEST_LIST: usize = 4096;

pub(super) type Entries = Rc<[(String, ScriptValue)]>;

#[derive(Debug, Clone, Default)]
pub(super) enum ScriptValue {
    #[default]
    Unknown,
    /// A variable that the environment seems not to hold, so that a default would apply.
    Unset,
    Nothing,
    Bool(bool),
    Number(i64),
    /// May hold holes.
    Text(Rc<str>),
    Path(Rc<str>),
    /// An open file or the text in it, by its path.
    Contents(Rc<str>),
    List(Rc<[ScriptValue]>),
    Map(Entries),
    Function(Rc<ScriptFunction>),
    /// A class of the script or an instance of it, by its methods.
    Instance(Entries),
    Library(Library),
}

/// Something from a library: `os.path.join` is `join` of the module `os`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Library {
    pub module: Rc<str>,
    pub name: Rc<str>,
    /// What a client was connected to.
    pub address: Option<Rc<str>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Arguments {
    pub positional: Vec<ScriptValue>,
    pub named: Vec<(String, ScriptValue)>,
}

impl ScriptValue {
    pub fn of(text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        if text.len() > LONGEST_TEXT { Self::Unknown } else { Self::Text(text.into()) }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Rc<[Self]> = items.into_iter().take(LONGEST_LIST + 1).collect();
        if items.len() > LONGEST_LIST { Self::Unknown } else { Self::List(items) }
    }

    pub fn library(module: &str, name: &str) -> Self {
        Self::Library(Library { module: module.into(), name: name.into(), address: None })
    }

    /// Its cost against the evaluation limit: by size, and much lower if the data is shared.
    pub fn cost(&self) -> usize {
        match self {
            Self::Text(text) | Self::Path(text) => {
                text.len() / if Rc::strong_count(text) == 1 { 128 } else { 2048 }
            }
            Self::List(items) if Rc::strong_count(items) == 1 => {
                items.len() / 4
                    + items.iter().map(|it| it.as_text().map_or(0, |_| it.cost())).sum::<usize>()
            }
            _ => 0,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) => Some(text),
            _ => None,
        }
    }

    /// The value as text, with holes for what is not known.
    pub fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            _ => self.as_text().map_or_else(word::unknown, str::to_owned),
        }
    }

    /// The items of a list, or else the value itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        match self {
            Self::Map(entries) | Self::Instance(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rev().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// The value and what it directly holds.
    pub fn with_parts(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    /// An empty list is not certain to be false, since we do not see all that fills one.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Nothing => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            Self::Text(text) if text.is_empty() => Some(false),
            Self::Text(text) if !text.chars().all(word::is_hole) => Some(true),
            Self::Path(_) | Self::Function(_) => Some(true),
            _ => None,
        }
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => Some(true),
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Number(a), Self::Number(b)) => Some(a == b),
            (Self::Nothing, it) | (it, Self::Nothing) => it.truth().map(|_| false),
            (Self::Text(a), Self::Text(b)) if word::is_known(a) && word::is_known(b) => {
                Some(a == b)
            }
            _ => None,
        }
    }

    /// The value when it is not known which of two paths the script took.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) if a == b => Self::Text(a),
            (Self::Path(a), Self::Path(b)) if a == b => Self::Path(a),
            (a, b) if a.equals(&b) == Some(true) => a,
            (Self::Unset, Self::Unset) => Self::Unset,
            // Options that are added only sometimes are left out.
            (Self::List(a), Self::List(b)) => {
                Self::List(if a.is_empty() || (!b.is_empty() && b.len() < a.len()) { b } else { a })
            }
            (it @ (Self::Library(_) | Self::Function(_) | Self::Instance(_)), _)
            | (_, it @ (Self::Library(_) | Self::Function(_) | Self::Instance(_)))
            | (Self::Map(_), it @ Self::Map(_))
            | (Self::Contents(_), it @ Self::Contents(_)) => it,
            _ => Self::Unknown,
        }
    }
}

impl From<Option<bool>> for ScriptValue {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}

impl Arguments {
    pub fn of(positional: impl IntoIterator<Item = ScriptValue>) -> Self {
        Self { positional: positional.into_iter().collect(), named: Vec::new() }
    }

    pub fn at(&self, place: usize) -> ScriptValue {
        self.positional.get(place).cloned().unwrap_or_default()
    }

    /// A keyword argument, or a key of an object of options, by the first name that is given.
    pub fn option(&self, names: &str) -> Option<&ScriptValue> {
        names.split(' ').find_map(|name| {
            let named = self.named.iter().find(|(known, _)| known == name).map(|(_, value)| value);
            let mut maps = self.positional.iter().filter(|it| matches!(it, ScriptValue::Map(_)));
            named.or_else(|| maps.find_map(|map| map.entry(name)))
        })
    }

    /// An argument that may be given by its place or by one of these names.
    pub fn get(&self, place: usize, names: &str) -> Option<&ScriptValue> {
        let named = self.named.iter().find(|(name, _)| names.split(' ').any(|it| it == name));
        named.map(|(_, value)| value).or_else(|| self.positional.get(place))
    }

    /// Whether an option is given, and not certainly false.
    pub fn has(&self, names: &str) -> bool {
        self.option(names).is_some_and(|value| value.truth() != Some(false))
    }

    pub fn all(&self) -> impl Iterator<Item = &ScriptValue> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}
