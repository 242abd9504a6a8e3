//! Mutants of constants, returned values and calls.

use parity_core::internal::{MutantKind, Site};
use tree_sitter::Node;

use super::operators::operands;
use super::quiet::{is_among, last_name};
use super::{Syntax, children, is_body, is_field, without_parentheses};
use crate::outline::grammar::{Family, Role};

const NUMBERS: &str = "integer float number int_literal float_literal integer_literal";
const BOOLEANS: &str = "true false boolean boolean_literal";
const TEXTS: &str =
    "string template_string interpreted_string_literal string_literal encapsed_string";
/// Calls that a test cannot miss, or that the next line would raise without.
const UNSEEN_CALLS: &str = "super __init__ __construct lock unlock rlock runlock acquire release close flush \
    sleep usleep reserve grow shrink_to_fit drop done add_done_callback cleartimeout gc collect helper";

impl<'a> Syntax<'a> {
    /// Whether the node, which is in no function, gives a name to a number or a flag.
    pub(super) fn is_constant(self, node: Node<'a>, parent: Option<Node<'a>>) -> bool {
        if !is_among(
            "assignment variable_declarator const_spec var_spec const_item static_item const_element",
            node.kind(),
        ) {
            return false;
        }
        let parts = children(node);
        let name = parts
            .iter()
            .find(|part| part.kind() != "visibility_modifier")
            .map_or("", |part| self.text(*part));
        // The numbers of an enumeration only have to differ.
        let class = std::iter::successors(parent, Node::parent)
            .find(|outer| outer.kind() == "class_definition");
        let is_member = class
            .and_then(|class| self.field(class, "superclasses"))
            .is_some_and(|bases| bases.contains("Enum") || bases.contains("Flag"));
        // So do codes such as `ASCENDING = 1` and `NOT_FOUND = -1`.
        let is_code = parts.last().is_some_and(|value| is_among("-1 0 1", self.text(*value)));
        !is_member
            && !is_code
            && !name.starts_with("__")
            && name != "TYPE_CHECKING"
            && parts.last().is_some_and(|value| is_literal(*value))
    }

    pub(super) fn changed_constant(self, node: Node<'a>, parent: Option<Node<'a>>) -> Option<Site> {
        let (text, parent) = (self.text(node), parent?);
        let other = match node.kind() {
            // Another index would merely raise, and `while true` has no other meaning.
            _ if is_among(
                "subscript subscript_expression index_expression field_expression",
                parent.kind(),
            ) =>
            {
                return None;
            }
            _ if is_field(node, Some(parent), "condition")
                || parent.kind() == "parenthesized_expression"
                || is_field(node, Some(parent), "key") =>
            {
                return None;
            }
            // Go refuses two cases with the same number.
            _ if parent.parent().is_some_and(|outer| {
                outer.kind() == "expression_case" && is_field(parent, Some(outer), "value")
            }) =>
            {
                return None;
            }
            kind if is_among(BOOLEANS, kind) => match text {
                "True" => "False".into(),
                "False" => "True".into(),
                _ => (!text.eq_ignore_ascii_case("true")).to_string(),
            },
            kind if is_among(NUMBERS, kind) => next_number(text)?,
            kind if is_among(TEXTS, kind) && self.is_returned(node, parent) => {
                let start = node.start_byte() + text.find(['"', '\'', '`'])?;
                let is_long = ["\"", "'"]
                    .iter()
                    .any(|quote| self.text[start..node.end_byte()].starts_with(&quote.repeat(3)));
                let inside = start + if is_long { 3 } else { 1 };
                return Some(Site::replacing(MutantKind::Constant, inside..inside, "X"));
            }
            _ => return None,
        };
        Some(Site::replacing(MutantKind::Constant, node.byte_range(), other))
    }

    /// Returns the neutral value instead. With one `return`, emptying the function does the same.
    pub(super) fn changed_return(self, node: Node<'a>, function: Option<Node<'a>>) -> Option<Site> {
        let function =
            function.filter(|_| is_among("return_statement return_expression", node.kind()))?;
        let value = *children(node).first()?;
        let neutral = self.neutral(function)?;
        let is_same =
            self.text(value) == neutral || self.is_nothing(value) || self.text(value) == "$this";
        if is_same
            || neutral.is_empty()
            || self.returned(function).len() + usize::from(self.family() == Family::Rust) < 2
        {
            return None;
        }
        let (before, after) = self.instead(&neutral);
        let bytes =
            if self.family() == Family::Go { node.byte_range() } else { value.byte_range() };
        let shown =
            if self.family() == Family::Go { format!("return {neutral}") } else { neutral.clone() };
        Some(Site::wrapping(MutantKind::ReturnedValue, bytes, (&before, after), shown))
    }

    pub(super) fn dropped_call(self, node: Node<'a>, parent: Option<Node<'a>>) -> Option<Site> {
        let mut call = *children(node).first().filter(|_| node.kind() == "expression_statement")?;
        while is_among("await await_expression try_expression", call.kind()) {
            call = *children(call).first()?;
        }
        let callee = self.callee(call).filter(|_| call.kind() != "macro_invocation")?;
        // In the head of a Go statement, no block may stand.
        if is_among(UNSEEN_CALLS, &last_name(callee))
            || (self.role(parent?) != Role::Block && self.family() == Family::Go)
        {
            return None;
        }
        let (around, shown) = match self.family() {
            Family::Python => (("False and (", ")"), "pass"),
            Family::Go | Family::Rust => (("if false { ", " }"), "{}"),
            _ if self.grammar.is_typescript => (("{ if (false as boolean) ", " }"), "{}"),
            _ => (("{ if (false) ", " }"), "{}"),
        };
        Some(Site::wrapping(MutantKind::DroppedCall, node.byte_range(), around, shown.into()))
    }

    /// Whether it is a null value. In Go, whether all the results are zero values.
    fn is_nothing(self, value: Node<'_>) -> bool {
        let text = self.text(value);
        match value.kind() {
            "expression_list" => children(value).into_iter().all(|one| self.is_nothing(one)),
            _ if self.family() == Family::Go => {
                is_among("nil 0 false \"\"", text)
                    || (value.kind() == "composite_literal" && text.ends_with("{}"))
                    || (text.starts_with("[]") && text.ends_with("(nil)"))
            }
            _ => is_among("null undefined None", text),
        }
    }

    fn is_returned(self, node: Node<'_>, parent: Node<'_>) -> bool {
        match parent.kind() {
            "return_statement" | "return_expression" | "match_arm" => true,
            "expression_list" => {
                parent.parent().is_some_and(|outer| outer.kind() == "return_statement")
            }
            "block" => self.family() == Family::Rust,
            _ => self.role(parent) == Role::Function && is_body(node, Some(parent)),
        }
    }
}

/// A number or a flag, or arithmetic on such.
fn is_literal(node: Node<'_>) -> bool {
    let node = without_parentheses(node);
    match (operands(node), &children(node)[..]) {
        (Some((left, _, right)), _) => is_literal(left) || is_literal(right),
        (_, [only]) if node.kind() == "expression_list" || node.kind().starts_with("unary") => {
            is_literal(*only)
        }
        _ => is_among(NUMBERS, node.kind()) || is_among(BOOLEANS, node.kind()),
    }
}

/// One more, for a plain decimal number. Masks and the limits of a type are left alone.
fn next_number(text: &str) -> Option<String> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(text.len());
    let (whole, rest) = (text[..end].replace('_', ""), &text[end..]);
    let is_plain = (whole == "0" || !whole.starts_with('0'))
        && !is_among("255 65535 2147483647", &whole)
        && !rest.starts_with(['x', 'X', 'o', 'O', 'b', 'B']);
    let number: u32 = whole.parse().ok().filter(|_| is_plain)?;
    Some(format!("{}{rest}", number.checked_add(1)?))
}
