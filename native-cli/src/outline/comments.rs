//! Where a source has comments, its test-only regions included.

use std::ops::RangeInclusive;

use parity_core::ProjectPath;

use super::grammar::{Grammar, Role};
use super::{first_line, has_deep_brackets, last_line, syntax_tree};

/// In order. `None` for another language, or a syntax error.
pub(crate) fn comment_lines(path: &ProjectPath, text: &str) -> Option<Vec<RangeInclusive<u32>>> {
    let grammar = Grammar::of(path).filter(|_| !has_deep_brackets(text))?;
    let tree = syntax_tree(grammar, text)?;
    let (mut cursor, mut found) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if grammar.role(node.kind_id()) == Role::Comment {
            found.push(first_line(node)..=last_line(node));
        } else if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(found);
            }
        }
    }
}
