//! The code that is not worth mutating: logging, assertions, the wording of errors, and types.

use tree_sitter::Node;

use super::{Syntax, children, is_field, statements};
use crate::outline::grammar::Family;

const KINDS: &str = "assert_statement raise_statement throw_statement throw_expression decorator \
    attribute_item attribute_list parameters formal_parameters parameter_list lambda_parameters \
    type type_annotation type_arguments type_parameters interface_declaration type_alias_declaration \
    type_alias_statement ambient_declaration enum_declaration enum_item import_statement \
    import_from_statement import_declaration use_declaration case_pattern format_specifier";
const LOGGERS: &str =
    "log logs logger logging console warnings slog glog klog logrus zap tracing debug";
const LEVELS: &str =
    "log debug trace info notice warn warning error exception critical fatal print dir table";
/// Functions and macros that only print, or check what cannot be false.
const FUNCTIONS: &str = "log debug warn print println eprint eprintln info error trace dbg error_log var_dump \
    trigger_error invariant panic unreachable todo unimplemented";
/// Calls whose arguments only tune speed, or word an error.
const TUNING: &str = "make with_capacity reserve grow sleep usleep errorf expect lru_cache";

impl<'a> Syntax<'a> {
    pub(super) fn is_quiet(self, node: Node<'_>, parent: Option<Node<'_>>) -> bool {
        let kind = node.kind();
        match kind {
            "expression_statement" | "macro_invocation" => self.only_talks(node),
            "if_statement" if self.field(node, "condition").is_some_and(is_not_product) => true,
            "arguments" | "argument_list" => {
                parent.and_then(|call| self.callee(call)).is_some_and(|callee| {
                    is_among(TUNING, &last_name(callee)) || callee == "errors.New"
                })
            }
            "keyword_argument" => self
                .field(node, "name")
                .is_some_and(|name| is_among("stacklevel timeout maxsize flush", name)),
            "impl_item" => self.field(node, "trait").is_some_and(|name| name.ends_with("Debug")),
            _ if is_among(KINDS, kind) => {
                kind != "enum_declaration" || self.family() != Family::Php
            }
            // Go and Rust name the type of a literal, which may hold a length.
            _ if kind.ends_with("_type")
                || (kind.ends_with("_pattern") && kind != "match_pattern") =>
            {
                true
            }
            _ => parent.is_some_and(|parent| self.is_idle_part(node, parent)),
        }
    }

    /// A loop's counter, whose mutants only hang, or a condition that decides only what is logged.
    fn is_idle_part(self, node: Node<'_>, parent: Node<'_>) -> bool {
        let is = |name| is_field(node, Some(parent), name);
        match parent.kind() {
            "for_statement" | "for_clause" => is("increment") || is("update"),
            "match_pattern" => !is("condition"),
            "if_statement" | "if_expression" if is("condition") => {
                let body = parent
                    .child_by_field_name("consequence")
                    .or(parent.child_by_field_name("body"));
                parent.child_by_field_name("alternative").is_none()
                    && body.is_some_and(|body| self.is_all_talk(body))
            }
            _ => false,
        }
    }

    pub(super) fn is_all_talk(self, body: Node<'_>) -> bool {
        statements(body).into_iter().all(|statement| match statement.kind() {
            "assert_statement" | "import_statement" | "import_from_statement" => true,
            _ => self.only_talks(statement) && !self.text(statement).starts_with("panic"),
        })
    }

    /// Whether a statement is a docstring, or a call that logs or asserts.
    fn only_talks(self, statement: Node<'_>) -> bool {
        let expression = match statement.kind() {
            "expression_statement" => children(statement).first().copied().unwrap_or(statement),
            _ => statement,
        };
        let Some(callee) = self.callee(expression) else {
            return expression != statement && expression.kind().ends_with("string");
        };
        let (name, lower) = (last_name(callee), callee.to_lowercase());
        let receivers: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_level = LEVELS.split(' ').any(|level| {
            name.strip_prefix(level).is_some_and(|end| is_among(" f ln w context", end))
        });
        let receivers = receivers.split_last().map_or(&[][..], |(_, receivers)| receivers);
        let is_logger = |word: &&str| is_among(LOGGERS, word) || word.ends_with("logger");
        lower.trim_start_matches(['_', '\\']).starts_with("assert")
            || lower.starts_with("debug_assert")
            || lower.starts_with("fmt.print")
            || lower == "console.assert"
            || is_among(FUNCTIONS, lower.trim_start_matches(['\\', '@']))
            || (is_level && receivers.iter().any(is_logger))
    }

    /// The text before the arguments, if the node is a call.
    pub(super) fn callee(self, node: Node<'_>) -> Option<&'a str> {
        if node.kind() == "macro_invocation" {
            return self.field(node, "macro");
        }
        let is_call = node.kind() == "call" || node.kind().ends_with("call_expression");
        let arguments = node.child_by_field_name("arguments").filter(|_| is_call)?;
        Some(self.text[node.start_byte()..arguments.start_byte()].trim())
    }
}

/// A condition under which the code is for a type checker, a script's start, or a test.
fn is_not_product(condition: &str) -> bool {
    let condition = condition.trim_matches(['(', ')']);
    ["TYPE_CHECKING", "import.meta.vitest"]
        .iter()
        .any(|end| condition.ends_with(end) && !condition.contains(' '))
        || ["__name__ ==", "require.main =="].iter().any(|start| condition.starts_with(start))
}

/// The name of the function or method in a callee, in lower case.
pub(super) fn last_name(callee: &str) -> String {
    callee
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

pub(super) fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
