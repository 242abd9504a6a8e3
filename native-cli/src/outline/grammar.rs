//! Each language's grammar, and what its kinds of node mean for an outline.

use std::sync::OnceLock;

use parity_core::ProjectPath;
use tree_sitter::Language;

pub(super) struct Grammar {
    pub(super) language: Language,
    pub(super) family: Family,
    pub(super) is_typescript: bool,
    /// By the id of a node's kind.
    roles: Vec<Role>,
    /// Likewise: whether it is among the kinds that [`super::bodies`] looks at.
    signs: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Python,
    JavaScript,
    Go,
    Php,
    Rust,
    Java,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Function,
    /// Each of its named children is a statement.
    Block,
    /// A part of a statement that runs by itself, such as `else` or `case`.
    Clause,
    Comment,
    /// Text whose lines all belong to it, whatever nodes lie inside.
    Text,
    Other,
}

const FUNCTIONS: &str = "function_definition lambda function_declaration function_expression \
    generator_function generator_function_declaration arrow_function method_definition \
    method_declaration func_literal anonymous_function function_item closure_expression \
    constructor_declaration compact_constructor_declaration lambda_expression";
const BLOCKS: &str = "module program source_file block statement_block statement_list class_body \
    compound_statement colon_block declaration_list constructor_body switch_body switch_block \
    match_block enum_declaration_list interface_body enum_body_declarations";
const CLAUSES: &str = "else_clause elif_clause else_if_clause except_clause catch_clause \
    finally_clause decorator expression_case type_case communication_case default_case";
const COMMENTS: &str = "comment line_comment block_comment";
const TEXTS: &str = "string_content string_fragment heredoc_body nowdoc_body text_block \
    raw_string_literal jsx_text";

impl Grammar {
    pub(super) fn of(path: &ProjectPath) -> Option<&'static Self> {
        static LOADED: [OnceLock<Grammar>; 8] = [const { OnceLock::new() }; 8];
        let (slot, family, language) = match path.file_name().rsplit_once('.')?.1 {
            "py" => (0, Family::Python, tree_sitter_python::LANGUAGE),
            "js" | "jsx" | "mjs" | "cjs" => {
                (1, Family::JavaScript, tree_sitter_javascript::LANGUAGE)
            }
            "ts" | "mts" | "cts" => {
                (2, Family::JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
            }
            "tsx" => (3, Family::JavaScript, tree_sitter_typescript::LANGUAGE_TSX),
            "go" => (4, Family::Go, tree_sitter_go::LANGUAGE),
            "php" => (5, Family::Php, tree_sitter_php::LANGUAGE_PHP),
            "rs" => (6, Family::Rust, tree_sitter_rust::LANGUAGE),
            "java" => (7, Family::Java, tree_sitter_java::LANGUAGE),
            _ => return None,
        };
        Some(LOADED[slot].get_or_init(|| Self::new(language.into(), family)))
    }

    pub(super) fn role(&self, kind: u16) -> Role {
        self.roles.get(usize::from(kind)).copied().unwrap_or(Role::Other)
    }

    pub(super) fn is_sign(&self, kind: u16) -> bool {
        self.signs.get(usize::from(kind)) == Some(&true)
    }

    fn new(language: Language, family: Family) -> Self {
        let lists = [
            (FUNCTIONS, Role::Function),
            (BLOCKS, Role::Block),
            (CLAUSES, Role::Clause),
            (COMMENTS, Role::Comment),
            (TEXTS, Role::Text),
        ];
        let role = |id: u16| {
            let kind = language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id))?;
            let listed = lists.iter().find(|(kinds, _)| kinds.split(' ').any(|one| one == kind));
            // A statement under `case` or an `if` with no braces is the child of no block.
            listed.map(|(_, role)| *role).or(kind.ends_with("_statement").then_some(Role::Clause))
        };
        let roles = (0..)
            .take(language.node_kind_count())
            .map(|id| role(id).unwrap_or(Role::Other))
            .collect();
        let is_sign = |id: u16| {
            let kind = language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id));
            super::bodies::signs_of(family).split_whitespace().any(|sign| Some(sign) == kind)
        };
        let signs = (0..).take(language.node_kind_count()).map(is_sign).collect();
        let is_typescript = language.id_for_node_kind("type_alias_declaration", true) != 0;
        Self { language, family, is_typescript, roles, signs }
    }
}
