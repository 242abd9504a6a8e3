//! The mutant that makes a function do nothing. It returns at once and keeps the body, so that no
//! import or parameter becomes unused.

use parity_core::internal::{MutantKind, Site};
use tree_sitter::Node;

use super::{Syntax, statements};
use crate::outline::grammar::{Family, Role};

impl<'a> Syntax<'a> {
    pub(super) fn emptying(self, function: Node<'a>, name: Option<&str>) -> Option<Site> {
        let (body, neutral) = (function.child_by_field_name("body")?, self.neutral(function)?);
        if self.role(body) != Role::Block {
            let (before, after) = self.instead(&neutral);
            let is_new = self.text(body) != neutral && !self.is_all_talk(body);
            return is_new.then(|| {
                Site::wrapping(
                    MutantKind::EmptiedFunction,
                    body.byte_range(),
                    (&before, after),
                    neutral,
                )
            });
        }
        let mut rest = statements(body);
        // A docstring stays first, and a constructor that has not called `super` can only throw.
        let has_docstring = rest.first()?.kind() == "expression_statement"
            && rest.first()?.named_child(0)?.kind().ends_with("string");
        let parent_call = rest
            .iter()
            .position(|one| self.text(*one).starts_with("super("))
            .filter(|_| name == Some("constructor"));
        rest.drain(..parent_call.map_or(usize::from(has_docstring), |at| at + 1));
        let (first, last) = (*rest.first()?, *rest.last()?);
        let plain = format!("return {neutral}").trim_end().to_owned();
        let is_neutral = [&*plain, &neutral].contains(&self.text(first).trim_end_matches(';'));
        if is_neutral || rest.iter().all(|statement| self.is_all_talk(*statement)) {
            return None;
        }
        let (start, end) = (first.start_byte(), last.end_byte());
        let indent = self.text[..start].rsplit('\n').next().filter(|lead| lead.trim().is_empty());
        let early = match self.family() {
            Family::Python => {
                format!("{plain}{}", indent.map_or("; ".into(), |indent| format!("\n{indent}")))
            }
            Family::Go => format!("if true {{ {plain} }}; "),
            Family::Rust => format!("if true {{ {plain}; }} "),
            _ if !self.grammar.is_typescript => format!(";if (true) {plain}; "),
            _ if neutral.is_empty() => ";if (true as boolean) return; ".into(),
            _ => format!(";if (true as boolean) {plain} as never; "),
        };
        let shown =
            if matches!(self.family(), Family::Python | Family::Go) { plain } else { plain + ";" };
        Some(Site {
            kind: MutantKind::EmptiedFunction,
            bytes: start..end,
            shown,
            edits: vec![(start..start, early)],
        })
    }

    /// What goes before and after an expression, so that `neutral` is given in its place. In Go,
    /// which has no such expression, they go around the `return`.
    pub(super) fn instead(self, neutral: &str) -> (String, &'static str) {
        let value = if neutral.is_empty() { self.nothing() } else { neutral };
        match self.family() {
            Family::Python => (format!(" {value} if True else ("), ")"),
            Family::Go => (format!("if true {{ return {neutral} }}; "), ""),
            Family::Rust => (format!(" if true {{ {value} }} else {{ "), " }"),
            _ if self.grammar.is_typescript => {
                (format!(" (true as boolean) ? ({value} as never) : ("), ")")
            }
            _ => (format!(" true ? {value} : ("), ")"),
        }
    }
}
