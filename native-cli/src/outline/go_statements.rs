//! The statements of a Go source, as `go tool cover` counts them.

use parity_core::ProjectPath;
use parity_core::internal::{GoStatement, GoSyntax};
use tree_sitter::{Node, Point};

use super::grammar::{Grammar, Role};
use super::{first_line, has_deep_brackets, last_line, syntax_tree};

const CLAUSES: [&str; 4] = ["expression_case", "type_case", "communication_case", "default_case"];

/// `None` for a syntax error, and where a `//line` directive moves the profile's positions.
pub(crate) fn go_statements(text: &str) -> Option<GoSyntax> {
    if text.starts_with("//line ") || text.contains("\n//line ") || has_deep_brackets(text) {
        return None;
    }
    let grammar = Grammar::of(&ProjectPath::parse("source.go")?)?;
    let (tree, mut syntax) = (syntax_tree(grammar, text)?, GoSyntax::default());
    // Each node, with the kind of its parent and the index of the statement around it.
    let mut waiting = vec![(tree.root_node(), "", None)];
    while let Some((node, parent, mut owner)) = waiting.pop() {
        let (kind, role) = (node.kind(), grammar.role(node.kind_id()));
        if role == Role::Comment {
            continue;
        } else if is_structure(kind, parent) {
            owner = None;
        } else if let Some(statement) = statement(node, parent) {
            owner = Some(syntax.statements.len());
            syntax.statements.push(statement);
        }
        if node.child_count() == 0 || role == Role::Text {
            add_token(&mut syntax, node, owner, text);
        } else {
            let first = waiting.len();
            waiting.extend(node.children(&mut node.walk()).map(|child| (child, kind, owner)));
            waiting[first..].reverse();
        }
    }
    Some(syntax)
}

/// What only holds statements together, so that an edit to it changes none.
fn is_structure(kind: &str, parent: &str) -> bool {
    matches!(kind, "block" | "statement_list" | "labeled_statement" | "empty_statement")
        || (matches!(kind, "{" | "}" | "else") && parent.ends_with("_statement"))
}

fn statement(node: Node<'_>, parent: &str) -> Option<GoStatement> {
    let is_clause = CLAUSES.contains(&node.kind());
    let is_statement = match parent {
        "statement_list" => node.is_named(),
        "labeled_statement" => node.is_named() && node.kind() != "label_name",
        // `else if`.
        "if_statement" => node.kind() == "if_statement",
        _ => false,
    };
    let Point { row, column } = match is_clause {
        true => node.children(&mut node.walk()).find(|child| child.kind() == ":")?.end_position(),
        false => is_statement.then(|| node.start_position())?,
    };
    Some(GoStatement { start: (row as u32 + 1, column as u32 + 1), is_clause, lines: Vec::new() })
}

fn add_token(syntax: &mut GoSyntax, token: Node<'_>, owner: Option<usize>, text: &str) {
    let (first, last) = (first_line(token), last_line(token));
    if text.get(token.byte_range()).is_none_or(|token| token.trim().is_empty()) {
        return;
    }
    if let Some(GoStatement { lines, .. }) = owner.map(|index| &mut syntax.statements[index]) {
        let known = lines.last().copied().unwrap_or(0);
        lines.extend(first.max(known + 1)..=last);
    }
    if first < last {
        syntax.code.extend((first..=last).map(|line| (line, None)));
    } else if let Some(code) = syntax.code.entry(first).or_insert(Some(String::new())) {
        let line_start = token.end_byte() - token.end_position().column;
        code.push_str(text.get(line_start + code.len()..token.end_byte()).unwrap_or_default());
    }
}
