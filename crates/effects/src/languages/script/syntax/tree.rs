//! Parsing with tree-sitter, and what the lowering of both grammars shares.

use std::ops::ControlFlow;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use super::node::MAX_DEPTH;
use super::{Loop, Node};
use crate::word;

pub(super) type SyntaxNode<'t> = tree_sitter::Node<'t>;
type Lower = for<'t> fn(&mut Lowering<'t>, SyntaxNode<'t>) -> Node;

pub(super) struct Lowering<'t> {
    source: &'t str,
    grammar: Lower,
    depth: usize,
    is_too_deep: bool,
    /// Each name assigned so far, in order.
    assigned: Vec<String>,
    /// Names that Python's `global` or `nonlocal` has declared.
    pub shared: Vec<&'t str>,
}

pub(super) fn parse(source: &str, language: &Language, grammar: Lower) -> Option<Node> {
    // A hole takes three bytes, so this keeps every offset, and a hole parses as a name.
    let parsed = source.replace(word::is_hole, "___");
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    // The parser reports after every hundred operations. Recovery from errors can take many.
    let mut reports_left = 100 + source.len() / 16;
    let mut count = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = parser.parse_with_options(
        &mut |offset, _| parsed.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut count)),
    )?;
    let (assigned, shared) = Default::default();
    let mut lowering = Lowering { source, grammar, depth: 0, is_too_deep: false, assigned, shared };
    let root = lowering.lower(tree.root_node());
    (!lowering.is_too_deep).then_some(root)
}

pub(super) fn children(syntax: SyntaxNode<'_>) -> Vec<SyntaxNode<'_>> {
    syntax.named_children(&mut syntax.walk()).filter(|it| it.kind() != "comment").collect()
}

pub(super) fn fields<'t>(syntax: SyntaxNode<'t>, name: &str) -> Vec<SyntaxNode<'t>> {
    syntax.children_by_field_name(name, &mut syntax.walk()).collect()
}

impl<'t> Lowering<'t> {
    pub fn lower(&mut self, syntax: SyntaxNode<'t>) -> Node {
        if self.depth >= MAX_DEPTH {
            self.is_too_deep = true;
            return Node::UNKNOWN;
        }
        self.depth += 1;
        let mut node = (self.grammar)(self, syntax);
        self.depth -= 1;
        if let Node::Call(.., span) = &mut node {
            *span = syntax.byte_range();
        }
        node
    }

    pub fn source(&self, syntax: SyntaxNode<'_>) -> &'t str {
        self.source.get(syntax.byte_range()).unwrap_or_default()
    }

    pub fn field_source(&self, syntax: SyntaxNode<'_>, name: &str) -> &'t str {
        syntax.child_by_field_name(name).map_or("", |field| self.source(field))
    }

    pub fn field(&mut self, syntax: SyntaxNode<'t>, name: &str) -> Node {
        syntax.child_by_field_name(name).map_or(Node::UNKNOWN, |field| self.lower(field))
    }

    pub fn first(&mut self, syntax: SyntaxNode<'t>) -> Node {
        children(syntax).first().map_or(Node::UNKNOWN, |&child| self.lower(child))
    }

    pub fn all(&mut self, syntax: SyntaxNode<'t>) -> Vec<Node> {
        children(syntax).into_iter().map(|child| self.lower(child)).collect()
    }

    pub fn all_in(&mut self, syntax: SyntaxNode<'t>, name: &str) -> Vec<Node> {
        syntax.child_by_field_name(name).map(|field| self.all(field)).unwrap_or_default()
    }

    pub fn name(&self, syntax: SyntaxNode<'_>) -> Node {
        let name = self.source(syntax);
        if word::is_known(name) { Node::Name(name.to_owned()) } else { Node::text(name) }
    }

    /// A statement that is only a hole is code that the shell puts in.
    pub fn statement(&mut self, syntax: SyntaxNode<'t>) -> Node {
        if self.source(syntax).trim_end_matches(';').chars().all(word::is_hole) {
            return Node::Name("eval".to_owned()).call(vec![Node::UNKNOWN]);
        }
        Node::Block(self.all(syntax))
    }

    /// `left = right`, or `left += right` and its kin.
    pub fn assignment(&mut self, syntax: SyntaxNode<'t>, outer: bool) -> Node {
        let (target, mut value) = (self.field(syntax, "left"), self.field(syntax, "right"));
        if let Some(operator) = self.field_source(syntax, "operator").strip_suffix('=') {
            value = target.clone().operation(operator, value);
        }
        self.assign(target, value, outer)
    }

    pub fn assign(&mut self, target: Node, value: Node, outer: bool) -> Node {
        if let Node::Name(name) = &target {
            self.assigned.push(name.clone());
        }
        Node::Assign { target: target.into(), value: value.into(), outer }
    }

    pub fn binary(&mut self, syntax: SyntaxNode<'t>) -> Node {
        let operator = self.field_source(syntax, "operator");
        self.field(syntax, "left").operation(operator, self.field(syntax, "right"))
    }

    pub fn repeated(
        &mut self,
        target: Node,
        items: Node,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let start = self.assigned.len();
        let body = body(self);
        let assigned = self.assigned.get(start..).unwrap_or_default().to_vec();
        Node::Loop(Loop { target, items, body, assigned }.into())
    }

    /// A loop over `left` in `right`.
    pub fn each(&mut self, syntax: SyntaxNode<'t>, body: impl FnOnce(&mut Self) -> Node) -> Node {
        let (target, items) = (self.field(syntax, "left"), self.field(syntax, "right"));
        self.repeated(target, items, body)
    }

    /// A loop that runs for as long as a condition holds.
    pub fn endless(&mut self, syntax: SyntaxNode<'t>) -> Node {
        self.repeated(Node::UNKNOWN, Node::UNKNOWN, |it| Node::Block(it.all(syntax)))
    }
}
