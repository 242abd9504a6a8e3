//! The bodies of functions, for the cache: an edit inside one concerns only the tests that enter it.

use std::collections::BTreeSet;

use parity_core::internal::Body;
use tree_sitter::Node;

use super::grammar::{Family, Role};
use super::{Open, last_line};

/// The kinds of node by which a body can change what loading its file does.
pub(super) fn signs_of(family: Family) -> &'static str {
    match family {
        Family::Python => {
            "yield await break_statement continue_statement global_statement nonlocal_statement \
            wildcard_import future_import_statement"
        }
        Family::JavaScript => {
            "yield_expression await_expression break_statement continue_statement variable_declarator \
            identifier shorthand_property_identifier import import_statement export_statement meta_property with_statement"
        }
        Family::Rust => "impl_item macro_definition",
        Family::Php => "yield_expression",
        Family::Go | Family::Java => "",
    }
}

#[derive(Default)]
pub(super) struct Bodies<'a> {
    pub(super) found: Vec<Body>,
    /// Where the last function that was looked at ends, and whether it is the last of `found`.
    current: (usize, bool),
    /// In TypeScript, the names that the file imports. It drops an import that nothing uses.
    imported: Option<BTreeSet<&'a str>>,
    /// Its `let` and `const`, each with the block that holds it.
    declared: BTreeSet<(usize, &'a str)>,
}

impl<'a> Bodies<'a> {
    pub(super) fn new(is_typescript: bool) -> Self {
        Self { imported: is_typescript.then(BTreeSet::new), ..Self::default() }
    }

    pub(super) fn function(&mut self, node: Node<'_>, family: Family, text: &str) {
        let is_block = |body: &Node<'_>| {
            matches!(
                body.kind(),
                "block" | "statement_block" | "compound_statement" | "constructor_body"
            )
        };
        let is_outermost = node.start_byte() >= self.current.0;
        let Some(body) =
            is_outermost.then(|| node.child_by_field_name("body")).flatten().filter(is_block)
        else {
            return;
        };
        let head = &text[node.start_byte()..body.start_byte()];
        // The compiler runs these, and coverage does not see it.
        let is_compiled = family == Family::Rust
            && (head
                .split_whitespace()
                .take_while(|word| *word != "fn")
                .any(|word| word == "const")
                || text.contains("#[proc_macro")
                || node.kind() == "closure_expression");
        self.current = (node.end_byte(), !is_compiled);
        self.declared.clear();
        self.found.extend((!is_compiled).then(|| Body {
            bytes: match family {
                Family::Python => python_start(body)..node.end_byte(),
                _ => body.start_byte() + 1..body.end_byte() - 1,
            },
            signs: BTreeSet::new(),
            gives_type: family == Family::JavaScript
                && node.child_by_field_name("return_type").is_none(),
        }));
    }

    /// Takes a node of one of the kinds in [`signs_of`], and those around it.
    pub(super) fn sign(&mut self, node: Node<'_>, around: &[Open<'_>], text: &'a str) {
        let (kind, name) = (node.kind(), &text[node.byte_range()]);
        if kind.ends_with("identifier") {
            let Some(imported) = &mut self.imported else { return };
            if around.get(1).is_some_and(|top| top.node.kind() == "import_statement") {
                imported.insert(name);
            } else if !imported.contains(name) {
                return;
            }
        }
        let Some(body) = self
            .found
            .last_mut()
            .filter(|body| self.current.1 && body.bytes.contains(&node.start_byte()))
        else {
            return;
        };
        let mut outwards = around.iter().rev();
        let is_sound = match kind {
            "await" | "await_expression" => {
                outwards.find(|one| one.role == Role::Function).is_some_and(|function| {
                    function
                        .node
                        .children(&mut function.node.walk())
                        .any(|child| child.kind() == "async")
                })
            }
            kind @ ("break_statement" | "continue_statement") => {
                let is_target = |other: &str| {
                    ["for_statement", "for_in_statement", "while_statement", "do_statement"]
                        .contains(&other)
                        || (kind == "break_statement"
                            && ["switch_statement", "labeled_statement"].contains(&other))
                };
                outwards
                    .take_while(|one| one.role != Role::Function)
                    .any(|one| is_target(one.node.kind()))
            }
            "variable_declarator" => {
                match (outwards.next(), outwards.next(), node.child_by_field_name("name")) {
                    (Some(declaration), Some(block), Some(name))
                        if declaration.node.kind() == "lexical_declaration" =>
                    {
                        self.declared.insert((block.node.id(), &text[name.byte_range()]))
                    }
                    _ => true,
                }
            }
            "yield" | "yield_expression" => {
                let depth = outwards.filter(|one| one.role == Role::Function).count();
                body.signs.insert(format!("yield at depth {depth}"));
                true
            }
            "impl_item" | "macro_definition" => false,
            // A bundler resolves `import(…)` as it loads the file.
            kind => {
                let whole =
                    outwards.next().filter(|_| kind == "import").map_or(node, |call| call.node);
                body.signs.insert(text[whole.byte_range()].to_owned());
                true
            }
        };
        if !is_sound {
            self.found.pop();
            self.current.1 = false;
        }
    }
}

/// After the colon, or after the docstring, which anyone can read.
fn python_start(body: Node<'_>) -> usize {
    let is_docstring = |first: &Node<'_>| {
        first.kind() == "expression_statement"
            && first.named_child(0).is_some_and(|value| value.kind().ends_with("string"))
    };
    let first = body.named_children(&mut body.walk()).find(|child| !child.is_extra());
    let mut before = first.filter(is_docstring).or(body.prev_sibling()).unwrap_or(body);
    // A comment on a line of its own belongs to the body.
    while let Some(earlier) = before
        .prev_sibling()
        .filter(|earlier| before.is_extra() && last_line(*earlier) < last_line(before))
    {
        before = earlier;
    }
    before.end_byte()
}
