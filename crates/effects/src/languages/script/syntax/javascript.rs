//! The syntax tree of JavaScript and TypeScript in the common form.

use super::Node;
use super::tree::{Lowering, SyntaxNode, children};
use crate::languages::script::value::ScriptValue;
use crate::shell::escapes;

pub(super) fn lower<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    match syntax.kind() {
        "identifier" | "import" => it.name(syntax),
        "this" => Node::Name("self".to_owned()),
        "meta_property" => Node::Constant(ScriptValue::library("import.meta", "")),
        "string" | "template_string" => Node::Joined(it.all(syntax)),
        "string_fragment" | "property_identifier" => Node::text(it.source(syntax)),
        "escape_sequence" => match it.source(syntax) {
            same @ ("\\`" | "\\$" | "\\/") => Node::text(same.trim_start_matches('\\')),
            escape => Node::text(escapes::decode(escape)),
        },
        "number" => Node::number(it.source(syntax)),
        "true" | "false" => Node::Constant(ScriptValue::Bool(syntax.kind() == "true")),
        "null" | "undefined" => Node::Constant(ScriptValue::Nothing),
        "array" | "array_pattern" => Node::List(elements(it, syntax)),
        "object" | "object_pattern" => Node::Map(it.all(syntax)),
        "pair" | "pair_pattern" => {
            Node::Keyed(it.field(syntax, "key").into(), it.field(syntax, "value").into())
        }
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            Node::keyed(it.source(syntax), it.name(syntax))
        }
        "object_assignment_pattern" => {
            let name = it.field_source(syntax, "left");
            let target = Node::Name(name.to_owned());
            Node::keyed(name, Node::Defaulted(target.into(), it.field(syntax, "right").into()))
        }
        "assignment_pattern" => {
            Node::Defaulted(it.field(syntax, "left").into(), it.field(syntax, "right").into())
        }
        "required_parameter" | "optional_parameter" => match syntax.child_by_field_name("value") {
            Some(value) => {
                Node::Defaulted(it.field(syntax, "pattern").into(), it.lower(value).into())
            }
            None => it.field(syntax, "pattern"),
        },
        "spread_element" | "rest_pattern" => Node::Spread(it.first(syntax).into()),
        "member_expression" => {
            it.field(syntax, "object").member(it.field_source(syntax, "property"))
        }
        "subscript_expression" => {
            Node::Index(it.field(syntax, "object").into(), it.field(syntax, "index").into())
        }
        "call_expression" => {
            let arguments = match syntax.child_by_field_name("arguments") {
                Some(list) if list.kind() == "arguments" => it.all(list),
                _ => vec![it.field(syntax, "arguments")],
            };
            it.field(syntax, "function").call(arguments)
        }
        "new_expression" => it.field(syntax, "constructor").call(it.all_in(syntax, "arguments")),
        "binary_expression" => it.binary(syntax),
        "unary_expression" => match it.field_source(syntax, "operator") {
            "!" => Node::Not(it.first(syntax).into()),
            _ => Node::Block(vec![it.first(syntax), Node::number(it.source(syntax))]),
        },
        "ternary_expression" | "if_statement" => Node::choice(
            it.field(syntax, "condition"),
            it.field(syntax, "consequence"),
            it.field(syntax, "alternative"),
        ),
        "parenthesized_expression"
        | "await_expression"
        | "template_substitution"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "computed_property_name"
        | "else_clause" => it.first(syntax),
        "assignment_expression" | "augmented_assignment_expression" => it.assignment(syntax, true),
        "update_expression" => {
            let target = it.first(syntax);
            it.assign(target, Node::UNKNOWN, true)
        }
        "arrow_function" | "function_expression" | "generator_function" => function(it, syntax),
        "method_definition" => Node::keyed(it.field_source(syntax, "name"), function(it, syntax)),
        "public_field_definition" => {
            Node::keyed(it.field_source(syntax, "name"), it.field(syntax, "value"))
        }
        "class" => Node::Class(it.all_in(syntax, "body")),
        _ => statement(it, syntax),
    }
}

fn statement<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    match syntax.kind() {
        "program" | "statement_block" => {
            // Imports and functions may be used above the place where they stand.
            let mut statements = children(syntax);
            statements.sort_by_key(|statement| {
                let declared = statement.child_by_field_name("declaration").unwrap_or(*statement);
                !matches!(declared.kind(), "function_declaration" | "import_statement")
            });
            Node::Block(statements.into_iter().map(|statement| it.lower(statement)).collect())
        }
        "lexical_declaration"
        | "variable_declaration"
        | "export_statement"
        | "sequence_expression" => Node::Block(it.all(syntax)),
        "expression_statement" => it.statement(syntax),
        "variable_declarator" => it.field(syntax, "name").assigned(it.field(syntax, "value")),
        "function_declaration" | "generator_function_declaration" => {
            it.field(syntax, "name").assigned(function(it, syntax))
        }
        "class_declaration" => Node::Name(it.field_source(syntax, "name").to_owned())
            .assigned(Node::Class(it.all_in(syntax, "body"))),
        "import_statement" => {
            let module = it.field_source(syntax, "source").trim_matches(['"', '\'']);
            let bindings = imports(it, syntax, module);
            if bindings.is_empty() { Node::import(module) } else { Node::Block(bindings) }
        }
        "for_in_statement" if it.field_source(syntax, "operator") == "of" => {
            it.each(syntax, |it| it.field(syntax, "body"))
        }
        "for_in_statement" => {
            let target = it.field(syntax, "left");
            it.repeated(target, Node::UNKNOWN, |it| it.field(syntax, "body"))
        }
        "for_statement" => {
            let start = it.field(syntax, "initializer");
            let round = it.repeated(Node::UNKNOWN, Node::UNKNOWN, |it| {
                Node::Block(
                    ["condition", "increment", "body"].map(|name| it.field(syntax, name)).into(),
                )
            });
            Node::Block(vec![start, round])
        }
        "while_statement" | "do_statement" => it.endless(syntax),
        "switch_statement" => switch(it, syntax),
        "try_statement" => Node::Block(vec![
            Node::Try(it.field(syntax, "body").into()),
            Node::Perhaps(vec![it.field(syntax, "handler"), it.field(syntax, "finalizer")]),
        ]),
        "return_statement" => Node::Return(it.first(syntax).into()),
        "break_statement" | "continue_statement" => Node::Skip,
        "throw_statement" => Node::Block(vec![it.first(syntax), Node::Throw]),
        "interface_declaration" | "type_alias_declaration" => Node::UNKNOWN,
        _ => Node::Perhaps(it.all(syntax)),
    }
}

/// The items of an array. A comma too many skips a place, as in `[, , first] = process.argv`.
fn elements<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Vec<Node> {
    let mut items = Vec::new();
    let mut commas = 0;
    for child in syntax.children(&mut syntax.walk()) {
        if child.kind() == "," {
            commas += 1;
            items.resize(items.len().max(commas), Node::UNKNOWN);
        } else if child.is_named() && child.kind() != "comment" {
            items.push(it.lower(child));
        }
    }
    items
}

fn function<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let parameters = match syntax.child_by_field_name("parameter") {
        Some(only) => vec![it.lower(only)],
        None => it.all_in(syntax, "parameters"),
    };
    let is_block = it.field_source(syntax, "body").starts_with('{');
    let body = it.field(syntax, "body");
    Node::function(parameters, if is_block { body } else { Node::Return(body.into()) })
}

fn imports<'t>(it: &Lowering<'t>, syntax: SyntaxNode<'t>, module: &str) -> Vec<Node> {
    let bind = |name: &str, value| vec![Node::Name(name.to_owned()).assigned(value)];
    match syntax.kind() {
        "identifier" => bind(it.source(syntax), Node::import(module)),
        "import_specifier" => {
            let (name, alias) = (it.field_source(syntax, "name"), it.field_source(syntax, "alias"));
            bind(if alias.is_empty() { name } else { alias }, Node::import(module).member(name))
        }
        "import_statement" | "import_clause" | "named_imports" | "namespace_import" => {
            children(syntax).into_iter().flat_map(|child| imports(it, child, module)).collect()
        }
        _ => Vec::new(),
    }
}

/// A loop of one round, which `break` leaves. A case that matches sets a flag, and each body
/// runs while that is set.
fn switch<'t>(it: &mut Lowering<'t>, syntax: SyntaxNode<'t>) -> Node {
    let name = |part: &str| Node::Name(format!("{part} {}", syntax.start_byte()));
    let mut steps = vec![name("entered").assigned(Node::Constant(ScriptValue::Bool(false)))];
    for case in syntax.child_by_field_name("body").map(children).unwrap_or_default() {
        let mut body = it.all(case).into_iter();
        let fits = match case.kind() {
            "switch_case" => name("subject").operation("==", body.next().unwrap_or(Node::UNKNOWN)),
            _ => Node::Constant(ScriptValue::Bool(true)),
        };
        steps.push(name("entered").assigned(name("entered").operation("||", fits)));
        steps.push(Node::choice(name("entered"), Node::Block(body.collect()), Node::UNKNOWN));
    }
    let subject = Node::List(vec![it.field(syntax, "value")]);
    it.repeated(name("subject"), subject, |_| Node::Block(steps))
}
