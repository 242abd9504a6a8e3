//! The value that a function returns when it does nothing.

use tree_sitter::Node;

use super::operators::operands;
use super::quiet::is_among;
use super::{Syntax, children, without_parentheses};
use crate::outline::grammar::{Family, Role};

impl<'a> Syntax<'a> {
    /// Empty for a bare `return`. `None` where any value would merely raise, or not compile.
    pub(super) fn neutral(self, function: Node<'a>) -> Option<String> {
        let declared =
            function.child_by_field_name("return_type").or(function.child_by_field_name("result"));
        let is_generator =
            || self.within(function).iter().any(|node| node.kind().starts_with("yield"));
        match (self.family(), declared) {
            (Family::Go, Some(result)) => Some(self.go_results(result)),
            (Family::Rust, _) if function.kind() == "closure_expression" => None,
            (Family::Rust, Some(declared)) => {
                // `Default::default()` may well call these.
                let is_maker =
                    self.field(function, "name").is_some_and(|name| is_among("new default", name));
                rust_value(self.text(declared))
                    .filter(|value| !is_maker || !value.contains("Default"))
            }
            (Family::Go | Family::Rust, None) => Some(String::new()),
            _ if is_generator() => Some(String::new()),
            (Family::Php, Some(declared)) => {
                php_value(self.text(declared), self.text(function).split("function").next()?)
                    .map(Into::into)
            }
            (_, declared) => {
                let declared = declared.map(|node| {
                    self.text(node).trim_start_matches([':', ' ']).trim_matches(['"', '\''])
                });
                let is_async = self
                    .text(function)
                    .split('(')
                    .next()
                    .is_some_and(|head| head.contains("async"));
                let promised =
                    declared.and_then(|name| name.strip_prefix("Promise<")?.strip_suffix('>'));
                let value = promised
                    .or(declared)
                    .and_then(|name| self.of_type(name))
                    .unwrap_or_else(|| self.inferred(function));
                match declared {
                    Some("never" | "NoReturn" | "Never") => None,
                    _ if promised.is_some() && !is_async => {
                        Some(format!("Promise.resolve({value})"))
                    }
                    _ => Some(value.into()),
                }
            }
        }
    }

    pub(super) fn nothing(self) -> &'static str {
        match self.family() {
            Family::Python => "None",
            Family::JavaScript => "undefined",
            Family::Rust => "()",
            _ => "null",
        }
    }

    /// The values of a function's `return`s, or its body if that is an expression.
    pub(super) fn returned(self, function: Node<'a>) -> Vec<Node<'a>> {
        let returns = self
            .within(function)
            .into_iter()
            .filter(|node| node.kind().starts_with("return_") && node.kind() != "return_type");
        let body =
            function.child_by_field_name("body").filter(|body| self.role(*body) != Role::Block);
        returns.filter_map(|node| children(node).first().copied()).chain(body).collect()
    }

    /// For a Python or TypeScript type.
    fn of_type(self, name: &str) -> Option<&'static str> {
        let base = name.split(['[', '<']).next()?.rsplit('.').next()?;
        let is_python = self.family() == Family::Python;
        Some(match base {
            _ if name.contains('|') || base == "Optional" => return None,
            _ if name.ends_with("[]") => "[]",
            "int" | "number" => "0",
            "float" => "0.0",
            "str" | "string" => "\"\"",
            "bytes" => "b\"\"",
            "bool" | "TypeGuard" | "TypeIs" => "False",
            "boolean" => "false",
            _ if name.contains(" is ") && !name.starts_with("asserts") => "false",
            "list" | "List" | "Sequence" | "Iterable" | "Array" | "ReadonlyArray" => "[]",
            "dict" | "Dict" | "Mapping" | "Record" | "object" => "{}",
            "set" | "Set" if is_python => "set()",
            "Iterator" if is_python => "iter(())",
            "None" | "void" => "",
            _ => return None,
        })
    }

    /// From what the function returns, where no type says.
    fn inferred(self, function: Node<'a>) -> &'static str {
        let (returned, is_python) = (self.returned(function), self.family() == Family::Python);
        let untruth = if is_python { "False" } else { "false" };
        let of_value = |value: &Node<'a>| {
            let value = without_parentheses(*value);
            let operator = operands(value).map(|(_, operator, _)| self.text(operator));
            Some(match value.kind() {
                "integer" | "float" | "number" => "0",
                "true" | "false" | "boolean" | "not_operator" | "comparison_operator" => untruth,
                "string" if self.text(value).starts_with('b') => "b\"\"",
                "string" | "template_string" | "encapsed_string" | "concatenated_string" => "\"\"",
                "list" | "list_comprehension" | "array" | "array_creation_expression" => "[]",
                "dictionary" | "dictionary_comprehension" | "object" => "{}",
                _ if is_among("== != === !== < <= > >= instanceof", operator?) => untruth,
                _ if is_among("- * / // **", operator?)
                    && !self.is_no_number(value, Some(function)) =>
                {
                    "0"
                }
                _ => return None,
            })
        };
        // A name has the type of the first value that it was given.
        let assigned = |name: &Node<'a>| {
            let mut values = self.within(function).into_iter().filter_map(|node| {
                let named = node.child_by_field_name("name").or(node.child_by_field_name("left"))?;
                let value =
                    node.child_by_field_name("value").or(node.child_by_field_name("right"))?;
                (is_among("assignment assignment_expression variable_declarator", node.kind())
                    && self.text(named) == self.text(*name))
                .then_some(value)
            });
            of_value(&values.next_back()?)
        };
        let known = returned.iter().find_map(|value| of_value(value).or_else(|| assigned(value)));
        known.unwrap_or(if returned.is_empty() { "" } else { self.nothing() })
    }

    fn go_results(self, result: Node<'_>) -> String {
        let types = match result.kind() {
            "parameter_list" => children(result),
            _ => vec![result],
        };
        let zeros = types.into_iter().flat_map(|one| {
            let names = one.children_by_field_name("name", &mut one.walk()).count();
            let is_declaration = one.kind() == "parameter_declaration";
            let name = self.field(one, "type").filter(|_| is_declaration).unwrap_or(self.text(one));
            let zero = match name {
                "bool" => "false".into(),
                "string" => "\"\"".into(),
                _ if is_among("error any", name)
                    || ["*", "[]", "map[", "func(", "chan ", "interface{"]
                        .iter()
                        .any(|start| name.starts_with(start)) =>
                {
                    "nil".into()
                }
                _ if is_among(
                    "int uint float byte rune",
                    name.trim_end_matches(char::is_numeric),
                ) =>
                {
                    "0".into()
                }
                _ => format!("*new({name})"),
            };
            std::iter::repeat_n(zero, if is_declaration { names.max(1) } else { 1 })
        });
        zeros.collect::<Vec<_>>().join(", ")
    }
}

/// `head` is the words before `function`.
fn php_value(declared: &str, head: &str) -> Option<&'static str> {
    declared.to_lowercase().split('|').find_map(|name| {
        Some(match name.trim() {
            "int" => "0",
            "float" => "0.0",
            "string" => "''",
            "bool" | "false" => "false",
            "array" | "iterable" => "[]",
            "void" => "",
            "self" | "static" if !head.contains("static") => "$this",
            name if name.starts_with('?') || is_among("mixed null", name) => "null",
            _ => return None,
        })
    })
}

fn rust_value(declared: &str) -> Option<String> {
    let (base, inner) = declared
        .strip_suffix('>')
        .and_then(|rest| rest.split_once('<'))
        .unwrap_or((declared, "()"));
    let value = match base.rsplit("::").next()?.trim() {
        _ if declared.starts_with('&')
            && declared.ends_with("str")
            && !declared.contains("mut ") =>
        {
            "\"\""
        }
        _ if declared.starts_with('&')
            && declared.ends_with(']')
            && !declared.contains(';')
            && !declared.contains("mut ") =>
        {
            "&[]"
        }
        _ if declared.starts_with(['&', '*', '!']) || declared.contains("impl ") => return None,
        "()" => "()",
        "bool" => "false",
        "f32" | "f64" => "0.0",
        "String" => "String::new()",
        "Option" => "None",
        "Vec" => "Vec::new()",
        "Ordering" => "core::cmp::Ordering::Equal",
        name if name.ends_with("Result") => {
            let mut depth = 0;
            let mut types = inner.split(|c| {
                depth += i32::from(matches!(c, '<' | '(' | '['))
                    - i32::from(matches!(c, '>' | ')' | ']'));
                c == ',' && depth == 0
            });
            return Some(format!("Ok({})", rust_value(types.next()?.trim())?));
        }
        name if is_among("u i usize isize", name.trim_end_matches(char::is_numeric)) => "0",
        _ => "Default::default()",
    };
    Some(value.into())
}
