//! What an outline says of one function.

use parity_core::internal::OutlineFunction;
use tree_sitter::Node;

use super::grammar::Family;
use super::{first_line, last_line};

/// `None` for a function with nothing in its body, and for a nameless one inside another.
pub(super) fn describe(
    node: Node<'_>,
    parent: Option<Node<'_>>,
    is_nested: bool,
    family: Family,
    text: &str,
) -> Option<OutlineFunction> {
    let body = node.child_by_field_name("body").filter(|body| !is_empty(*body, text))?;
    let own_name = node.child_by_field_name("name").map(|name| &text[name.byte_range()]);
    // Only in JavaScript does coverage tell whether a closure of one line was called.
    let takes_a_name = !is_nested || family == Family::JavaScript;
    let name = own_name.or_else(|| given_name(parent.filter(|_| takes_a_name)?, text));
    if is_nested && name.is_none() {
        return None;
    }
    let lines = (first_line(node), last_line(node));
    let is_block = matches!(body.kind(), "block" | "statement_block" | "compound_statement");
    let body = match family {
        // The colon may stand on a line before the body.
        Family::Python => {
            Some((body.prev_sibling().map_or(lines.0, |colon| header_end(colon)) + 1, lines.1))
                .filter(|_| is_block)
        }
        // Defining it runs its first line, and its last may hold the start of something else.
        Family::JavaScript => Some((first_line(body) + 1, lines.1 - 1)).filter(|_| is_block),
        Family::Php if own_name.is_none() => {
            Some((first_line(body) + 1, lines.1 - 1)).filter(|_| is_block)
        }
        Family::Go | Family::Php | Family::Rust | Family::Java => Some(lines),
    };
    Some(OutlineFunction {
        name: name.map(|name| name.chars().take(100).collect()),
        lines,
        body: body.filter(|(first, last)| first <= last),
    })
}

/// The line of the last token before a body, comments aside.
fn header_end(mut node: Node<'_>) -> u32 {
    while let Some(before) = node.prev_sibling().filter(|_| node.is_extra()) {
        node = before;
    }
    last_line(node)
}

/// The name of the variable or member that holds a function.
fn given_name<'t>(parent: Node<'_>, text: &'t str) -> Option<&'t str> {
    let field = match parent.kind() {
        "variable_declarator" | "public_field_definition" => "name",
        "pair" => "key",
        "field_definition" => "property",
        "assignment" | "assignment_expression" => "left",
        "export_statement" => return Some("default"),
        _ => return None,
    };
    let name = &text[parent.child_by_field_name(field)?.byte_range()];
    Some(name.rsplit('.').next().unwrap_or(name).trim_matches(['"', '\'']))
}

/// A body with only comments, a docstring, or a placeholder for a subclass.
fn is_empty(body: Node<'_>, text: &str) -> bool {
    let is_placeholder = |statement: Node<'_>| match statement.kind() {
        "pass_statement" | "empty_statement" => true,
        "expression_statement" => statement
            .named_child(0)
            .is_some_and(|value| matches!(value.kind(), "string" | "ellipsis")),
        "raise_statement" => text[statement.byte_range()].starts_with("raise NotImplementedError"),
        _ => statement.is_extra(),
    };
    matches!(body.kind(), "block" | "statement_block" | "compound_statement" | "constructor_body")
        && body.named_children(&mut body.walk()).all(is_placeholder)
}
