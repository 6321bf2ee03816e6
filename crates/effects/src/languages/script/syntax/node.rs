//! The syntax tree that all scripting languages share.

use std::ops::Range;

use crate::languages::script::value::ScriptValue;

/// How deep expressions and blocks may nest.
pub(super) const MAX_DEPTH: usize = 120;

#[derive(Debug, Clone)]
pub(in crate::languages::script) enum Node {
    Constant(ScriptValue),
    Name(String),
    /// The parts of a string.
    Joined(Vec<Node>),
    List(Vec<Node>),
    /// Holds `Keyed` and `Spread` nodes.
    Map(Vec<Node>),
    /// An entry of a map, or a keyword argument.
    Keyed(Box<Node>, Box<Node>),
    Spread(Box<Node>),
    /// `a.b`
    Member(Box<Node>, String),
    /// `a[b]`
    Index(Box<Node>, Box<Node>),
    /// With its bytes in the source, where those are known.
    Call(Box<Node>, Vec<Node>, Range<usize>),
    Operation(Box<Node>, String, Box<Node>),
    Not(Box<Node>),
    Assign {
        target: Box<Node>,
        value: Box<Node>,
        /// The name may belong to an enclosing function.
        outer: bool,
    },
    /// In a target: the default for a value that is missing.
    Defaulted(Box<Node>, Box<Node>),
    If(Box<[Node; 3]>),
    Loop(Box<Loop>),
    /// Evaluates to its last value.
    Block(Vec<Node>),
    /// Code that may or may not run. Its value is unknown.
    Perhaps(Vec<Node>),
    /// A block whose errors are caught.
    Try(Box<Node>),
    Function(std::rc::Rc<ScriptFunction>),
    /// Holds a `Keyed` node for each member.
    Class(Vec<Node>),
    Return(Box<Node>),
    /// `break` or `continue`.
    Skip,
    Throw,
}

#[derive(Debug, Clone)]
pub(in crate::languages::script) struct Loop {
    pub target: Node,
    pub items: Node,
    pub body: Node,
    /// The names that the body assigns.
    pub assigned: Vec<String>,
}

#[derive(Debug)]
pub(in crate::languages::script) struct ScriptFunction {
    pub parameters: Vec<Node>,
    pub body: Node,
}

impl Node {
    pub const UNKNOWN: Self = Self::Constant(ScriptValue::Unknown);

    pub(super) fn text(text: impl AsRef<str>) -> Self {
        Self::Constant(ScriptValue::of(text))
    }

    pub(super) fn number(text: &str) -> Self {
        Self::Constant(text.parse().map_or(ScriptValue::Unknown, ScriptValue::Number))
    }

    pub(super) fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    pub(super) fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(self.into(), arguments, 0..0)
    }

    pub(super) fn keyed(name: &str, value: Self) -> Self {
        Self::Keyed(Self::text(name).into(), value.into())
    }

    pub(super) fn import(module: &str) -> Self {
        Self::Constant(ScriptValue::library("require", "require")).call(vec![Self::text(module)])
    }

    pub(super) fn operation(self, operator: &str, right: Self) -> Self {
        Self::Operation(self.into(), operator.to_owned(), right.into())
    }

    pub(super) fn assigned(self, value: Self) -> Self {
        Self::Assign { target: self.into(), value: value.into(), outer: false }
    }

    pub(super) fn function(parameters: Vec<Self>, body: Self) -> Self {
        Self::Function(ScriptFunction { parameters, body }.into())
    }

    pub(super) fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If([condition, then, otherwise].into())
    }
}
