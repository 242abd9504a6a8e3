//! Mutants of operators and conditions.

use parity_core::internal::{MutantKind, Site};
use tree_sitter::Node;

use super::quiet::{is_among, last_name};
use super::{Place, Syntax, children, statements, without_parentheses};
use crate::outline::grammar::Family;

const BINARY: &str = "binary_expression binary_operator boolean_operator comparison_operator \
    augmented_assignment augmented_assignment_expression compound_assignment_expr assignment_statement";
/// Kinds of node that no number is.
const NO_NUMBERS: &str = "string concatenated_string template_string interpreted_string_literal \
    raw_string_literal string_literal encapsed_string list tuple set dictionary list_comprehension \
    array array_creation_expression";

impl<'a> Syntax<'a> {
    pub(super) fn swapped_operator(self, node: Node<'a>, place: &Place<'a>) -> Option<Site> {
        if is_among("update_expression inc_statement dec_statement", node.kind()) {
            let operator = node.children(&mut node.walk()).find(|child| !child.is_named())?;
            let opposite = if self.text(operator) == "++" { "--" } else { "++" };
            return Some(Site::replacing(MutantKind::Arithmetic, operator.byte_range(), opposite));
        }
        let (left, operator, right) = operands(node)?;
        let (kind, other) = match self.text(operator) {
            "<" | "<=" | ">" | ">=" if self.picks_an_operand(node, left, right) => return None,
            "<" | "<=" | ">" | ">=" if self.counts_few(left, right) => return None,
            "and" | "or" | "&&" | "||" if self.guards(left, right) => return None,
            "<" => (MutantKind::Boundary, "<="),
            "<=" => (MutantKind::Boundary, "<"),
            ">" => (MutantKind::Boundary, ">="),
            ">=" => (MutantKind::Boundary, ">"),
            "and" => (MutantKind::Logic, "or"),
            "or" => (MutantKind::Logic, "and"),
            "&&" => (MutantKind::Logic, "||"),
            "||" => (MutantKind::Logic, "&&"),
            text if opposite_of(text).is_some() => (MutantKind::Negation, opposite_of(text)?),
            // On text or a list, another operator would merely raise.
            _ if [left, right].iter().any(|side| self.is_no_number(*side, place.function)) => {
                return None;
            }
            "+" => (MutantKind::Arithmetic, "-"),
            "-" | "*" => (MutantKind::Arithmetic, "+"),
            "/" | "//" | "%" | "**" => (MutantKind::Arithmetic, "*"),
            "+=" => (MutantKind::Arithmetic, "-="),
            "-=" | "*=" => (MutantKind::Arithmetic, "+="),
            "/=" | "//=" | "%=" => (MutantKind::Arithmetic, "*="),
            _ => return None,
        };
        // `a+-b` must not become `a--b`.
        let is_tight = !self.text[operator.end_byte()..]
            .starts_with(|c: char| c.is_alphanumeric() || c.is_whitespace());
        Some(Site::replacing(
            kind,
            operator.byte_range(),
            format!("{other}{}", if is_tight { " " } else { "" }),
        ))
    }

    /// For a statement or an expression that has a condition.
    pub(super) fn negated_condition(self, node: Node<'a>) -> Option<Site> {
        let condition = match node.kind() {
            "conditional_expression" if self.family() == Family::Python => {
                *children(node).get(1)?
            }
            kind if is_among(
                "if_statement if_expression elif_clause else_if_clause if_clause ternary_expression conditional_expression",
                kind,
            ) =>
            {
                node.child_by_field_name("condition").or(children(node).first().copied())?
            }
            _ => return None,
        };
        let inner = without_parentheses(condition);
        let is_equality = operands(inner)
            .is_some_and(|(_, operator, _)| opposite_of(self.text(operator)).is_some());
        if is_equality || inner.kind().starts_with("let_") || self.is_quiet(condition, Some(node)) {
            return None;
        }
        let (text, is_python) = (self.text(inner), self.family() == Family::Python);
        let is_negated = inner.kind() == "not_operator"
            || (inner.kind().starts_with("unary") && text.starts_with('!'));
        if is_negated {
            let operand = children(inner).pop()?;
            return Some(Site::replacing(
                MutantKind::Negation,
                inner.start_byte()..operand.start_byte(),
                "",
            ));
        }
        let before = if is_python { " not (" } else { "!(" };
        Some(Site::wrapping(
            MutantKind::Negation,
            inner.byte_range(),
            (before, ")"),
            format!("{}{text})", before.trim_start()),
        ))
    }

    /// As in `if a > max { a = max }`. Where the two are equal, either way gives the same.
    fn picks_an_operand(self, comparison: Node<'_>, left: Node<'_>, right: Node<'_>) -> bool {
        let mut outer = comparison.parent();
        while let Some(parentheses) = outer.filter(|node| node.kind() == "parenthesized_expression")
        {
            outer = parentheses.parent();
        }
        let (Some(outer), left, right) = (outer, self.text(left), self.text(right)) else {
            return false;
        };
        if is_among("ternary_expression conditional_expression", outer.kind()) {
            let parts: Vec<_> = children(outer).into_iter().map(|part| self.text(part)).collect();
            return parts.contains(&left) && parts.contains(&right);
        }
        let body = outer.child_by_field_name("consequence").or(outer.child_by_field_name("body"));
        let body = body.filter(|_| {
            outer.kind().starts_with("if_") && outer.child_by_field_name("alternative").is_none()
        });
        let [only] = body.map(statements).unwrap_or_default()[..] else { return false };
        let text = self.text(only).trim_end_matches(';');
        [format!("{left} = {right}"), format!("{right} = {left}"), format!("{left} = -{left}")]
            .iter()
            .any(|same| same == text)
    }

    /// As in `len(items) > 1`. Such a check mostly skips work that would give the same result.
    /// A loop's condition is not one of these.
    fn counts_few(self, left: Node<'_>, right: Node<'_>) -> bool {
        let is_length = |node| {
            let name = last_name(self.callee(node).unwrap_or(self.text(node)));
            node.named_child_count() > 0 && is_among("len length count strlen size", &name)
        };
        let is_few = |node| is_among("0 1 2", self.text(node));
        let is_in_loop_head = std::iter::successors(left.parent(), Node::parent)
            .find(|outer| {
                !is_among(BINARY, outer.kind()) && outer.kind() != "parenthesized_expression"
            })
            .is_some_and(|outer| {
                outer.kind().starts_with("while") || outer.kind().starts_with("for")
            });
        !is_in_loop_head
            && ((is_length(left) && is_few(right)) || (is_few(left) && is_length(right)))
    }

    /// As in `user != nil && user.admin`: `left` checks that a value exists, and `right` uses it.
    /// With the other operator, the code would merely raise.
    fn guards(self, left: Node<'a>, right: Node<'a>) -> bool {
        let left = without_parentheses(left);
        let is_null = |node| is_among("None null undefined nil", self.text(node));
        let checked = match operands(left) {
            Some((value, _, other)) | Some((other, _, value)) if is_null(other) => Some(value),
            None if self.callee(left) == Some("isset") => {
                left.child_by_field_name("arguments").and_then(|list| list.named_child(0))
            }
            _ => None,
        };
        let right = without_parentheses(right);
        let is_use = |value| {
            let is_part = |node: &Node<'_>| self.text(*node) == self.text(value);
            // Any value can be compared for equality, but PHP warns of one that is not set.
            let is_harmless = |node: &Node<'_>| {
                self.callee(left).is_none()
                    && node
                        .parent()
                        .and_then(operands)
                        .is_some_and(|(_, operator, _)| opposite_of(self.text(operator)).is_some())
            };
            self.within(right).iter().any(|node| is_part(node) && !is_harmless(node))
        };
        checked.is_some_and(is_use)
    }

    /// Whether an expression is known to be text or a collection. A name is looked up in `function`.
    pub(super) fn is_no_number(self, node: Node<'a>, function: Option<Node<'a>>) -> bool {
        let node = without_parentheses(node);
        let recurse = |inner: Node<'a>| self.is_no_number(inner, function);
        if let Some(callee) = self.callee(node) {
            const MAKERS: &str = "str repr string bytes list tuple join format replace strip lstrip rstrip lower upper \
                encode decode trim tostring to_string to_owned sprintf substring tolowercase touppercase _";
            return is_among(MAKERS, &last_name(callee));
        }
        match (node.kind(), operands(node)) {
            (_, Some((left, _, right))) => recurse(left) || recurse(right),
            ("expression_list", _) => children(node).into_iter().any(recurse),
            ("identifier" | "variable_name", _) => {
                function.into_iter().flat_map(|function| self.within(function)).any(|other| {
                    let named = ["name", "left", "pattern"]
                        .iter()
                        .find_map(|field| other.child_by_field_name(field));
                    let named = named
                        .or(other.named_child(0).filter(|_| other.kind() == "typed_parameter"));
                    let declared = self
                        .field(other, "type")
                        .unwrap_or_default()
                        .trim_start_matches([':', '&', ' '])
                        .to_lowercase();
                    let value =
                        other.child_by_field_name("value").or(other.child_by_field_name("right"));
                    named.is_some_and(|named| self.text(named) == self.text(node))
                        && ["assign", "decl", "parameter"]
                            .iter()
                            .any(|word| other.kind().contains(word))
                        && (["str", "bytes", "list"]
                            .iter()
                            .any(|start| declared.starts_with(start))
                            || value.is_some_and(|value| self.is_no_number(value, None)))
                })
            }
            (kind, _) => is_among(NO_NUMBERS, kind),
        }
    }
}

/// The two sides of a binary operation, and its operator. Of a chain of comparisons, the first.
pub(super) fn operands(node: Node<'_>) -> Option<(Node<'_>, Node<'_>, Node<'_>)> {
    let sides = Some(node).filter(|node| is_among(BINARY, node.kind())).map(children)?;
    let operator = node.child_by_field_name("operator").or(node.child_by_field_name("operators"))?;
    Some((*sides.first()?, operator, *sides.get(1)?))
}

fn opposite_of(operator: &str) -> Option<&'static str> {
    let pairs = [("==", "!="), ("===", "!=="), ("is", "is not")];
    pairs
        .into_iter()
        .flat_map(|(one, other)| [(one, other), (other, one)])
        .find(|(one, _)| *one == operator)
        .map(|(_, other)| other)
}
