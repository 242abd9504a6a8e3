//! Outlines sources with tree-sitter, which needs C and so stays out of core.

mod bodies;
mod comments;
mod functions;
mod go_statements;
mod grammar;
pub(crate) mod sites;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ops::ControlFlow;

use parity_core::ProjectPath;
use parity_core::internal::Outline;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use self::bodies::Bodies;
pub(crate) use self::comments::comment_lines;
pub(crate) use self::go_statements::go_statements;
use self::grammar::{Family, Grammar, Role};

/// A source whose syntax nests deeper gets no outline.
const DEPTH_LIMIT: usize = 1000;

/// `None` for another language, a syntax error, or a source that is too deep.
pub(crate) fn parse(path: &ProjectPath, text: &str) -> Option<Outline> {
    let grammar = Grammar::of(path).filter(|_| !has_deep_brackets(text))?;
    let tree = syntax_tree(grammar, text)?;
    let mut walk = Walk {
        grammar,
        text,
        outline: Outline::default(),
        open: Vec::new(),
        bodies: Bodies::new(grammar.is_typescript),
        last_line: 0,
        is_test_only: false,
    };
    let mut cursor = tree.walk();
    loop {
        if walk.open.len() > DEPTH_LIMIT {
            return None;
        } else if walk.enter(cursor.node()) {
            if cursor.goto_first_child() {
                continue;
            }
            walk.token(cursor.node());
            walk.open.pop();
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(Outline {
                    bodies: walk.bodies.found,
                    length: text.len(),
                    ..walk.outline
                });
            }
            walk.open.pop();
        }
    }
}

/// Spares the parser the worst cases, on which it is slow.
fn has_deep_brackets(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEPTH_LIMIT
    })
}

fn syntax_tree(grammar: &Grammar, text: &str) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        parser.set_language(&grammar.language).ok()?;
        // Recovering from an error can take very long, and the result would not be used.
        let mut progress = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser
            .parse_with_options(&mut read, None, Some(options))
            .filter(|tree| !tree.root_node().has_error())
    })
}

struct Walk<'a> {
    grammar: &'a Grammar,
    text: &'a str,
    outline: Outline,
    bodies: Bodies<'a>,
    /// The nodes around the present one, outermost first.
    open: Vec<Open<'a>>,
    /// The last line that a token of a statement has stood on.
    last_line: u32,
    /// Whether an attribute has said that the next Rust item is only for tests.
    is_test_only: bool,
}

#[derive(Clone, Copy)]
struct Open<'a> {
    node: Node<'a>,
    role: Role,
    /// The first line of the innermost statement, unless a block lies between.
    statement: Option<u32>,
    is_in_function: bool,
}

impl<'a> Walk<'a> {
    /// Whether to go into the node, which is then open.
    fn enter(&mut self, node: Node<'a>) -> bool {
        let (role, outer) = (self.grammar.role(node.kind_id()), self.open.last().copied());
        let is_in_block = outer.is_some_and(|outer| outer.role == Role::Block) && node.is_named();
        if role == Role::Comment || (is_in_block && self.skips_test_item(node)) {
            return false;
        }
        let is_statement = role != Role::Block && (is_in_block || role == Role::Clause);
        self.outline.statements += u32::from(is_statement);
        let statement = match role {
            Role::Block => None,
            _ if is_statement => Some(first_line(node)),
            _ => outer.and_then(|outer| outer.statement),
        };
        let mut is_in_function = outer.is_some_and(|outer| outer.is_in_function);
        if role == Role::Function {
            let parent = outer.map(|outer| outer.node);
            self.outline.functions.extend(functions::describe(
                node,
                parent,
                is_in_function,
                self.grammar.family,
                self.text,
            ));
            is_in_function = true;
            self.bodies.function(node, self.grammar.family, self.text);
        } else if self.grammar.is_sign(node.kind_id()) {
            self.bodies.sign(node, &self.open, self.text);
        }
        self.open.push(Open { node, role, statement, is_in_function });
        if role == Role::Text {
            self.token(node);
            self.open.pop();
        }
        role != Role::Text
    }

    /// Gives the lines of a token to its statement, where no earlier token has claimed them.
    fn token(&mut self, node: Node<'_>) {
        let Some(start) = self.open.last().and_then(|open| open.statement) else { return };
        let (first, last) =
            (first_line(node).max(self.last_line + 1).max(start + 1), last_line(node));
        self.last_line = self.last_line.max(last);
        match self.outline.continuations.last_mut() {
            _ if first > last => {}
            Some((known, _, end)) if *known == start && *end + 1 == first => *end = last,
            _ => self.outline.continuations.push((start, first, last)),
        }
    }

    fn skips_test_item(&mut self, node: Node<'_>) -> bool {
        if self.grammar.family != Family::Rust {
            return false;
        } else if node.kind() != "attribute_item" {
            return std::mem::take(&mut self.is_test_only);
        }
        let attribute = self.text[node.byte_range()].replace(char::is_whitespace, "");
        self.is_test_only |= ["#[cfg(test)]", "#[cfg(all(test,", "#[test]"]
            .iter()
            .any(|sign| attribute.starts_with(sign));
        true
    }
}

fn first_line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node that ends with a line break does not reach into the next line.
fn last_line(node: Node<'_>) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(first_line(node))
}
