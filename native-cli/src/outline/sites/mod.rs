//! Finds the places at which a source can be mutated.

mod emptying;
mod neutral;
mod operators;
mod quiet;
#[cfg(test)]
mod tests;
mod values;

use parity_core::ProjectPath;
use parity_core::internal::{Site, Sites, Statement, Unit};
use tree_sitter::Node;

use super::grammar::{Family, Grammar, Role};
use super::{DEPTH_LIMIT, first_line, functions, has_deep_brackets, last_line, syntax_tree};

/// What may stand around a function and belongs to it.
const WRAPPERS: [&str; 6] = [
    "decorated_definition",
    "export_statement",
    "variable_declarator",
    "lexical_declaration",
    "variable_declaration",
    "public_field_definition",
];

/// `None` for another language, a syntax error, or a source that is too deep.
pub(crate) fn find(path: &ProjectPath, text: &str) -> Option<Sites> {
    let grammar = Grammar::of(path).filter(|_| !has_deep_brackets(text))?;
    let tree = syntax_tree(grammar, text)?;
    let mut finder = Finder { syntax: Syntax { grammar, text }, sites: Sites::default() };
    finder.visit(tree.root_node(), Place::default())?;
    finder.sites.end = end_of_code(tree.root_node());
    Some(finder.sites)
}

/// A source, to ask about its nodes.
#[derive(Clone, Copy)]
struct Syntax<'a> {
    grammar: &'a Grammar,
    text: &'a str,
}

struct Finder<'a> {
    syntax: Syntax<'a>,
    sites: Sites,
}

/// What is around a node.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    parent: Option<Node<'a>>,
    /// The innermost function, with or without a name.
    function: Option<Node<'a>>,
    /// Positions in the units, and in that unit's statements.
    unit: Option<usize>,
    statement: Option<usize>,
    owner: &'a str,
    /// Nothing in here is mutated.
    is_quiet: bool,
    depth: usize,
}

impl<'a> Finder<'a> {
    fn visit(&mut self, node: Node<'a>, mut place: Place<'a>) -> Option<()> {
        let (syntax, role) = (self.syntax, self.syntax.role(node));
        if place.depth > DEPTH_LIMIT {
            return None;
        } else if role == Role::Comment {
            self.sites.comments.push(node.byte_range());
            return Some(());
        }
        place.is_quiet |= syntax.is_quiet(node, place.parent);
        place.owner = syntax.owner(node).unwrap_or(place.owner);
        let is_statement = role != Role::Block
            && (role == Role::Clause
                || place.parent.is_some_and(|parent| syntax.role(parent) == Role::Block));
        if role == Role::Function && self.open_function(node, &place) {
            (place.unit, place.statement) = (Some(self.sites.units.len() - 1), None);
        } else if place.unit.is_none() && !place.is_quiet && syntax.is_constant(node, place.parent)
        {
            let lines = (first_line(node), last_line(node));
            self.sites.units.push(Unit {
                owner: place.owner.into(),
                bytes: node.byte_range(),
                lines,
                ..Unit::default()
            });
            place.unit = Some(self.sites.units.len() - 1);
            self.open_statement(node, &mut place);
        } else if !place.is_quiet
            && role != Role::Block
            && (is_statement || (place.statement.is_none() && is_body(node, place.parent)))
        {
            self.open_statement(node, &mut place);
        }
        if role == Role::Function {
            place.function = Some(node);
        }
        if let Some((unit, statement)) = place.unit.zip(place.statement).filter(|_| !place.is_quiet)
        {
            self.sites.units[unit].statements[statement].sites.extend(syntax.sites(node, &place));
        }
        let inside = Place { parent: Some(node), depth: place.depth + 1, ..place };
        node.named_children(&mut node.walk()).try_for_each(|child| self.visit(child, inside))
    }

    /// Whether the function is a unit of its own.
    fn open_function(&mut self, node: Node<'a>, place: &Place<'a>) -> bool {
        let Syntax { grammar, text } = self.syntax;
        let described =
            functions::describe(node, place.parent, place.unit.is_some(), grammar.family, text);
        let Some(function) = described else { return false };
        let mut whole = node;
        while let Some(outer) = whole.parent().filter(|outer| WRAPPERS.contains(&outer.kind())) {
            // A declaration may name other things too.
            if outer.kind().ends_with("_declaration") && outer.named_child_count() > 1 {
                break;
            }
            whole = outer;
        }
        self.sites.units.push(Unit {
            is_function: true,
            emptying: self.syntax.emptying(node, function.name.as_deref()),
            name: function.name,
            owner: place.owner.into(),
            bytes: whole.byte_range(),
            lines: function.lines,
            body: function.body,
            statements: Vec::new(),
        });
        true
    }

    fn open_statement(&mut self, node: Node<'a>, place: &mut Place<'a>) {
        let Some(unit) = place.unit.and_then(|unit| self.sites.units.get_mut(unit)) else { return };
        let block =
            children(node).into_iter().find(|child| self.syntax.role(*child) == Role::Block);
        let head = &self.syntax.text
            [node.start_byte()..block.map_or(node.end_byte(), |block| block.start_byte())];
        place.statement = Some(unit.statements.len());
        unit.statements.push(Statement {
            head: node.start_byte()..node.start_byte() + head.trim_end().len(),
            sites: Vec::new(),
        });
    }
}

impl<'a> Syntax<'a> {
    fn sites(self, node: Node<'a>, place: &Place<'a>) -> impl Iterator<Item = Site> {
        let found = [
            self.swapped_operator(node, place),
            self.negated_condition(node),
            self.dropped_call(node, place.parent),
            self.changed_constant(node, place.parent),
            self.changed_return(node, place.function),
        ];
        found.into_iter().flatten()
    }

    fn family(self) -> Family {
        self.grammar.family
    }

    fn role(self, node: Node<'_>) -> Role {
        self.grammar.role(node.kind_id())
    }

    fn text(self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn field(self, node: Node<'_>, name: &str) -> Option<&'a str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    /// The name of the class or type that the node opens.
    fn owner(self, node: Node<'_>) -> Option<&'a str> {
        match node.kind() {
            "class_definition"
            | "class_declaration"
            | "abstract_class_declaration"
            | "class"
            | "trait_declaration"
            | "trait_item"
            | "mod_item" => self.field(node, "name"),
            "impl_item" => {
                self.text.get(node.start_byte()..node.child_by_field_name("body")?.start_byte())
            }
            "method_declaration" => {
                self.field(node, "receiver")?.trim_end_matches(')').rsplit([' ', '*']).next()
            }
            _ => None,
        }
    }

    /// The nodes of a function at any depth, less those of the functions inside it.
    fn within(self, function: Node<'a>) -> Vec<Node<'a>> {
        let (mut found, mut waiting) = (Vec::new(), children(function));
        while let Some(node) = waiting.pop() {
            if self.role(node) != Role::Function {
                waiting.extend(children(node));
                found.push(node);
            }
        }
        found
    }
}

/// The named ones, less comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The statements of a block, or the one statement that stands in place of a block.
fn statements(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "block" | "statement_block" | "compound_statement" | "statement_list" | "colon_block" => {
            children(node)
                .into_iter()
                .flat_map(|child| {
                    if child.kind() == "statement_list" { children(child) } else { vec![child] }
                })
                .collect()
        }
        _ => vec![node],
    }
}

fn is_field(node: Node<'_>, parent: Option<Node<'_>>, name: &str) -> bool {
    parent.and_then(|parent| parent.child_by_field_name(name)) == Some(node)
}

/// A function's body may be one expression.
fn is_body(node: Node<'_>, parent: Option<Node<'_>>) -> bool {
    is_field(node, parent, "body")
}

fn without_parentheses(mut node: Node<'_>) -> Node<'_> {
    while let ("parenthesized_expression", [inner]) = (node.kind(), &children(node)[..]) {
        node = *inner;
    }
    node
}

/// PHP has no statements after `?>`, nor outside a namespace with braces.
fn end_of_code(root: Node<'_>) -> usize {
    let is_code =
        |node: &Node<'_>| !["text", "text_interpolation", "php_end_tag"].contains(&node.kind());
    let Some(last) = children(root).into_iter().rfind(is_code) else { return 0 };
    let has_braces =
        last.kind() == "namespace_definition" && last.child_by_field_name("body").is_some();
    last.end_byte() - usize::from(has_braces)
}
