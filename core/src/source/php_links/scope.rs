//! What a class name means at one place in a PHP file.

use std::collections::BTreeMap;

use super::tokens::Token;

#[derive(Default)]
pub(super) struct Scope {
    namespace: String,
    /// By alias, in lower case.
    imports: BTreeMap<String, String>,
    /// Open braces, less that of a `namespace` block. Inside any other, `use` takes in a trait.
    depth: isize,
}

impl Scope {
    /// Takes note of `token`. Call it for each token, in order.
    pub(super) fn follow(
        &mut self,
        before: Option<&Token<'_>>,
        token: &Token<'_>,
        after: &[Token<'_>],
    ) {
        let is_statement =
            self.depth == 0 && !matches!(before, Some(Token::Arrow | Token::DoubleColon));
        match (token, after) {
            (Token::Symbol(b'{'), _) => self.depth += 1,
            (Token::Symbol(b'}'), _) => self.depth = (self.depth - 1).max(0),
            (_, [Token::Name(name), end, ..]) if is_statement && token.is_word("namespace") => {
                self.enter(name, end)
            }
            (_, [end @ Token::Symbol(b'{'), ..]) if is_statement && token.is_word("namespace") => {
                self.enter("", end)
            }
            (_, [Token::Name(_), ..]) if is_statement && token.is_word("use") => {
                self.import(
                    after.split(|token| *token == Token::Symbol(b';')).next().unwrap_or_default(),
                );
            }
            _ => {}
        }
    }

    fn enter(&mut self, namespace: &str, end: &Token<'_>) {
        let depth = -isize::from(*end == Token::Symbol(b'{'));
        *self = Self { namespace: namespace.to_owned(), imports: BTreeMap::new(), depth };
    }

    fn import(&mut self, statement: &[Token<'_>]) {
        let (prefix, list) = match statement {
            [kind, ..] if kind.is_word("function") || kind.is_word("const") => return,
            [Token::Name(prefix), Token::Symbol(b'{'), list @ ..] => (*prefix, list),
            list => ("", list),
        };
        for item in list.split(|token| matches!(token, Token::Symbol(b',' | b'}'))) {
            let (name, alias) = match item {
                [Token::Name(name)] => (name, name.rsplit('\\').next().unwrap_or(name)),
                [Token::Name(name), word, Token::Name(alias)] if word.is_word("as") => {
                    (name, *alias)
                }
                _ => continue,
            };
            self.imports.insert(
                alias.to_lowercase(),
                format!("{prefix}{name}").trim_start_matches('\\').to_owned(),
            );
        }
    }

    /// The full name, without a leading backslash.
    pub(super) fn resolve(&self, name: &str) -> String {
        let (first, rest) = name.split_at(name.find('\\').unwrap_or(name.len()));
        match self.imports.get(&first.to_lowercase()) {
            Some(imported) => format!("{imported}{rest}"),
            None if first.is_empty() => rest.trim_start_matches('\\').to_owned(),
            None if first.eq_ignore_ascii_case("namespace") => {
                self.qualify(rest.trim_start_matches('\\'))
            }
            None => self.qualify(name),
        }
    }

    /// `name` inside the current namespace.
    pub(super) fn qualify(&self, name: &str) -> String {
        if self.namespace.is_empty() {
            name.to_owned()
        } else {
            format!("{}\\{name}", self.namespace)
        }
    }
}
