//! Python's syntax tree in the common form.

use super::Node;
use super::tree::{Lowering, SyntaxNode, children, fields};
use crate::languages::script::value::ScriptValue;
use crate::shell::escapes;

pub(super) fn lower<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    match syntax.kind() {
        "identifier" => it.name(syntax),
        "string" => string(it, syntax),
        "concatenated_string" => Node::Joined(it.all(syntax)),
        "integer" | "unary_operator" if !it.source(syntax).contains('(') => {
            Node::number(it.source(syntax))
        }
        "true" | "false" => Node::Constant(ScriptValue::Bool(syntax.kind() == "true")),
        "none" => Node::Constant(ScriptValue::Nothing),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Node::List(it.all(syntax)),
        "dictionary" => Node::Map(it.all(syntax)),
        "pair" => Node::Keyed(it.field(syntax, "key").into(), it.field(syntax, "value").into()),
        "keyword_argument" => {
            Node::keyed(it.field_source(syntax, "name"), it.field(syntax, "value"))
        }
        "list_splat" | "dictionary_splat" | "list_splat_pattern" => {
            Node::Spread(it.first(syntax).into())
        }
        "attribute" => it.field(syntax, "object").member(it.field_source(syntax, "attribute")),
        "subscript" => subscript(it, syntax),
        "call" => {
            let arguments = match syntax.child_by_field_name("arguments") {
                Some(list) if list.kind() == "argument_list" => it.all(list),
                _ => vec![it.field(syntax, "arguments")],
            };
            it.field(syntax, "function").call(arguments)
        }
        "binary_operator" | "boolean_operator" => it.binary(syntax),
        "comparison_operator" => match <[Node; 2]>::try_from(it.all(syntax)) {
            Ok([left, right]) => left.operation(it.field_source(syntax, "operators"), right),
            Err(operands) => Node::Perhaps(operands),
        },
        "not_operator" => Node::Not(it.first(syntax).into()),
        "conditional_expression" => match <[Node; 3]>::try_from(it.all(syntax)) {
            Ok([then, condition, otherwise]) => Node::choice(condition, then, otherwise),
            Err(parts) => Node::Perhaps(parts),
        },
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => comprehension(it, syntax, &children(syntax), 1),
        "parenthesized_expression" | "await" | "as_pattern_target" | "typed_parameter" => {
            it.first(syntax)
        }
        "assignment" | "augmented_assignment" => {
            let outer = it.shared.contains(&it.field_source(syntax, "left"));
            it.assignment(syntax, outer)
        }
        "named_expression" => it.field(syntax, "name").assigned(it.field(syntax, "value")),
        "as_pattern" => it.field(syntax, "alias").assigned(it.first(syntax)),
        "default_parameter" | "typed_default_parameter" => {
            Node::Defaulted(it.field(syntax, "name").into(), it.field(syntax, "value").into())
        }
        "lambda" => Node::function(
            it.all_in(syntax, "parameters"),
            Node::Return(it.field(syntax, "body").into()),
        ),
        _ => statement(it, syntax),
    }
}

fn statement<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    match syntax.kind() {
        "module" | "block" | "with_statement" | "with_clause" | "with_item" | "else_clause" => {
            Node::Block(it.all(syntax))
        }
        "expression_statement" => it.statement(syntax),
        "import_statement" | "import_from_statement" => imports(it, syntax),
        "if_statement" => {
            let clauses = [vec![syntax], fields(syntax, "alternative")].concat();
            let clauses: Vec<_> = clauses.into_iter().map(|clause| branch(it, clause)).collect();
            let chain = |rest, (condition, then)| Node::choice(condition, then, rest);
            clauses.into_iter().rev().fold(Node::UNKNOWN, chain)
        }
        "for_statement" => {
            let each = it.each(syntax, |it| it.field(syntax, "body"));
            Node::Block(vec![each, Node::Perhaps(vec![it.field(syntax, "alternative")])])
        }
        "while_statement" => it.endless(syntax),
        "try_statement" => {
            let mut parts = it.all(syntax).into_iter();
            let body = parts.next().map(|body| Node::Try(body.into()));
            Node::Block(body.into_iter().chain([Node::Perhaps(parts.collect())]).collect())
        }
        "function_definition" => {
            let mut parameters = it.all_in(syntax, "parameters");
            parameters
                .retain(|it| !matches!(it, Node::Name(name) if name == "self" || name == "cls"));
            it.field(syntax, "name").assigned(Node::function(parameters, it.field(syntax, "body")))
        }
        "class_definition" => {
            it.field(syntax, "name").assigned(Node::Class(members(it.all_in(syntax, "body"))))
        }
        "decorated_definition" => decorated(it, syntax),
        "return_statement" => Node::Return(it.first(syntax).into()),
        "break_statement" | "continue_statement" => Node::Skip,
        "raise_statement" => Node::Block(vec![it.first(syntax), Node::Throw]),
        "global_statement" | "nonlocal_statement" => {
            let names: Vec<_> = children(syntax).into_iter().map(|name| it.source(name)).collect();
            it.shared.extend(names);
            Node::UNKNOWN
        }
        _ => Node::Perhaps(it.all(syntax)),
    }
}

fn branch<'t>(it: &mut Lowering<'t>, clause: SyntaxNode<'t>) -> (Node, Node) {
    match clause.kind() {
        "else_clause" => (Node::Constant(ScriptValue::Bool(true)), it.lower(clause)),
        _ => (it.field(clause, "condition"), it.field(clause, "consequence")),
    }
}

fn members(statements: Vec<Node>) -> Vec<Node> {
    let member = |statement| match statement {
        Node::Block(inner) => members(inner),
        Node::Assign { target, value, .. } => match *target {
            Node::Name(name) => vec![Node::keyed(&name, *value)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    statements.into_iter().flat_map(member).collect()
}

/// A subcommand of Click or Typer runs when the arguments name it.
fn decorated<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let Some(definition) = syntax.child_by_field_name("definition") else { return Node::UNKNOWN };
    let mut decorators = children(syntax).into_iter().filter(|child| child.kind() == "decorator");
    let command = decorators.find_map(|decorator| it.source(decorator).split_once(".command("));
    let run = command.map(|(_, arguments)| {
        let name = it.field_source(definition, "name");
        let given = arguments.trim_start_matches("name=").strip_prefix(['"', '\'']);
        let given = given.and_then(|rest| rest.split(['"', '\'']).next());
        let word = Node::text(given.map_or_else(|| name.replace('_', "-"), str::to_owned));
        let is_chosen = word.operation("in", Node::import("sys").member("argv"));
        Node::choice(is_chosen, Node::Name(name.to_owned()).call(Vec::new()), Node::UNKNOWN)
    });
    Node::Block([it.lower(definition)].into_iter().chain(run).collect())
}

fn imports<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let from = it.field_source(syntax, "module_name");
    let import = |path: &str| {
        let mut names = from.split('.').filter(|_| !from.is_empty()).chain(path.split('.'));
        let module = Node::import(names.next().unwrap_or_default());
        names.take(16).fold(module, Node::member)
    };
    if it.source(syntax).ends_with('*') {
        return Node::Block(vec![
            Node::import(from),
            Node::Name("*".to_owned()).assigned(import("*")),
        ]);
    }
    let bind = |name: SyntaxNode<'t>| match name.kind() {
        "aliased_import" => Node::Name(it.field_source(name, "alias").to_owned())
            .assigned(import(it.field_source(name, "name"))),
        _ => {
            let first = it.source(name).split('.').next().unwrap_or_default();
            Node::Name(first.to_owned()).assigned(import(first))
        }
    };
    // Each name may be a module, whose code then runs.
    let load = |name: SyntaxNode<'t>| {
        let path = it.source(name).split_whitespace().next().unwrap_or_default();
        Node::import(format!("{from}.{path}").trim_start_matches('.'))
    };
    Node::Block(
        fields(syntax, "name").into_iter().flat_map(|name| [load(name), bind(name)]).collect(),
    )
}

fn subscript<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let value = it.field(syntax, "value");
    match it.field_source(syntax, "subscript").strip_suffix(':') {
        Some(start) => value.member("slice").call(vec![Node::number(start)]),
        None => Node::Index(value.into(), it.field(syntax, "subscript").into()),
    }
}

/// The loops and tests of a comprehension from the one at `place` on, around its body.
fn comprehension<'t>(
    it: &mut Lowering<'t>,
    syntax: SyntaxNode<'t>,
    parts: &[SyntaxNode<'t>],
    place: usize,
) -> Node {
    let rest = |it: &mut Lowering<'t>| comprehension(it, syntax, parts, place + 1);
    match parts.get(place) {
        None => it.field(syntax, "body"),
        Some(_) if place > 16 => Node::Perhaps(it.all(syntax)),
        Some(&clause) if clause.kind() == "for_in_clause" => it.each(clause, rest),
        Some(&clause) => Node::choice(it.first(clause), rest(it), Node::Skip),
    }
}

fn string<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let prefix = syntax.child(0).map_or("", |start| it.source(start)).to_ascii_lowercase();
    let part = |part: SyntaxNode<'t>| match part.kind() {
        "interpolation" => Some(it.field(part, "expression")),
        "string_content" => {
            let mut text = it.source(part).to_owned();
            if prefix.contains('f') {
                text = text.replace("{{", "{").replace("}}", "}");
            }
            if !prefix.contains('r') {
                text = escapes::decode(&text.replace("\\\n", ""));
            }
            Some(Node::text(text))
        }
        _ => None,
    };
    Node::Joined(children(syntax).into_iter().filter_map(part).collect())
}
