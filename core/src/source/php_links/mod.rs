//! The classes that a PHP test says it covers.

mod scope;
mod tokens;

use scope::Scope;
use tokens::Token;

/// A way to declare a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linker {
    /// `#[CoversClass(Cart::class)]`
    Attribute,
    /// `covers(Cart::class)`, `->covers(…)`, `->coversClass(…)`
    Pest,
    /// `@covers Cart`
    Docblock,
}

impl Linker {
    pub(crate) const ALL: [Self; 3] = [Self::Attribute, Self::Pest, Self::Docblock];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Attribute => "php-attribute",
            Self::Pest => "pest-covers",
            Self::Docblock => "docblock-covers",
        }
    }
}

/// Which declarations count.
#[derive(Clone, Debug)]
pub(crate) struct Links {
    pub(crate) linkers: Vec<Linker>,
    /// In place of PHPUnit's own attributes.
    pub(crate) attribute: Option<String>,
}

const PHPUNIT_ATTRIBUTES: [&str; 2] =
    [r"PHPUnit\Framework\Attributes\CoversClass", r"PHPUnit\Framework\Attributes\CoversTrait"];

impl Links {
    /// Fully qualified, without a leading backslash.
    pub(crate) fn covered_classes(&self, php: &str) -> Vec<String> {
        let tokens = tokens::read(php);
        let (mut scope, mut classes, mut default_class) =
            (Scope::default(), Vec::new(), Vec::new());
        // Brackets open since the last `#[`, itself included.
        let mut attribute_depth = 0_usize;
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (tokens[..index].last(), &tokens[index + 1..]);
            scope.follow(before, token, after);
            match *token {
                Token::AttributeStart => attribute_depth = 1,
                Token::Symbol(b'(' | b'[') if attribute_depth > 0 => attribute_depth += 1,
                Token::Symbol(b')' | b']') => attribute_depth = attribute_depth.saturating_sub(1),
                Token::Name(name)
                    if attribute_depth == 1 && self.is_attribute(&scope.resolve(name)) =>
                {
                    classes.extend(class_arguments(after, &scope));
                }
                Token::Name(name)
                    if attribute_depth == 0 && self.is_pest_call(&tokens[..index], name) =>
                {
                    classes.extend(class_arguments(after, &scope));
                }
                Token::Docblock(text) if self.linkers.contains(&Linker::Docblock) => {
                    read_docblock(text, &scope, &mut default_class, &mut classes);
                }
                _ => {}
            }
        }
        classes.dedup();
        classes
    }

    fn is_attribute(&self, class: &str) -> bool {
        let wanted = self.attribute.as_deref().map(|name| name.trim_start_matches('\\'));
        self.linkers.contains(&Linker::Attribute)
            && match wanted {
                Some(name) if name.contains('\\') => name.eq_ignore_ascii_case(class),
                Some(short) => {
                    class.rsplit('\\').next().is_some_and(|last| last.eq_ignore_ascii_case(short))
                }
                None => PHPUNIT_ATTRIBUTES.iter().any(|name| name.eq_ignore_ascii_case(class)),
            }
    }

    fn is_pest_call(&self, before: &[Token<'_>], name: &str) -> bool {
        let name = name.trim_start_matches('\\').to_ascii_lowercase();
        self.linkers.contains(&Linker::Pest)
            && match before.last() {
                Some(Token::Arrow) => {
                    matches!(&*name, "covers" | "coversclass" | "coverstrait")
                        && is_chained_to_a_function(before)
                }
                Some(Token::DoubleColon) => false,
                Some(word) if word.is_word("function") || word.is_word("new") => false,
                _ => name == "covers",
            }
    }
}

/// Whether the chain of `->` that `tokens` ends in starts as `it(…)` does, and not with an object.
fn is_chained_to_a_function(mut tokens: &[Token<'_>]) -> bool {
    while let [receiver @ .., Token::Arrow] = tokens {
        let mut depth = 0;
        let name = receiver.iter().rposition(|token| {
            let is_outside = depth == 0;
            depth +=
                i32::from(*token == Token::Symbol(b')')) - i32::from(*token == Token::Symbol(b'('));
            is_outside && depth == 0
        });
        match name.map(|name| &receiver[..=name]) {
            Some([before @ .., Token::Name(_)]) => tokens = before,
            _ => return false,
        }
    }
    tokens.last() != Some(&Token::DoubleColon)
}

/// Whether a path, or an extension, is one that PHP files have.
pub(crate) fn is_php(name: &str) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default();
    extension.starts_with("php")
        || ["phtml", "inc", "module", "theme", "install"].contains(&extension)
}

/// The full name of the class, trait, enum or interface that a source declares as `short`.
pub(crate) fn class_named(php: &str, short: &str) -> Option<String> {
    let (tokens, mut scope) = (tokens::read(php), Scope::default());
    tokens.iter().enumerate().find_map(|(index, token)| {
        let before = tokens[..index].last();
        scope.follow(before, token, &tokens[index + 1..]);
        let declares = ["class", "trait", "enum", "interface"]
            .iter()
            .any(|word| before.is_some_and(|it| it.is_word(word)));
        (declares && token.is_word(short)).then(|| scope.qualify(short))
    })
}

/// The arguments that are just `X::class` or a string, in the call that `tokens` starts with.
fn class_arguments(tokens: &[Token<'_>], scope: &Scope) -> Vec<String> {
    let Some((Token::Symbol(b'('), inside)) = tokens.split_first() else { return Vec::new() };
    // A nested call ends the search: what it returns is unknown.
    let end =
        inside.iter().position(|token| matches!(token, Token::Symbol(b'(' | b')'))).unwrap_or(0);
    let arguments =
        inside[..end].split(|token| matches!(token, Token::Symbol(b',' | b'[' | b']' | b':')));
    let class = |argument: &[Token<'_>]| match argument {
        [Token::Name(name), Token::DoubleColon, word] if word.is_word("class") => {
            Some(scope.resolve(name))
        }
        [Token::String(text)] => {
            Some(text.replace(r"\\", r"\").trim_start_matches('\\').to_owned())
        }
        _ => None,
    };
    arguments.filter_map(class).collect()
}

fn read_docblock(
    text: &str,
    scope: &Scope,
    default_class: &mut Vec<String>,
    classes: &mut Vec<String>,
) {
    // PHPUnit takes the name as written; editors resolve it like code.
    let meanings = |name: &str| vec![scope.resolve(name), name.trim_start_matches('\\').to_owned()];
    let tagged = |tag| {
        text.lines().filter_map(move |line| {
            let mut words = line.trim_start_matches([' ', '\t', '*']).split_whitespace();
            words.next().filter(|word| *word == tag).and(words.next())
        })
    };
    if let Some(name) = tagged("@coversDefaultClass").next() {
        *default_class = meanings(name);
    }
    for target in tagged("@covers") {
        match target.split([':', '<', '*']).next() {
            Some("") | None => classes.extend_from_slice(default_class),
            Some(name) => classes.extend(meanings(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HEAD: &str =
        "<?php\r\nnamespace Tests;\r\nuse PHPUnit\\Framework\\Attributes\\CoversClass;\r\n";

    fn covers_cart(code: &str) -> bool {
        let links = Links { linkers: Linker::ALL.into(), attribute: None };
        links.covered_classes(&format!("{HEAD}{code}")).contains(&r"App\Cart".to_owned())
    }

    #[test]
    fn every_way_to_declare_a_link_is_seen() {
        for code in [
            r"use App\Cart; #[Group(['a']), CoversClass(className: Cart::class)] class T {}",
            r"use App\{Tax, Cart as Subject}; #[CoversClass(Subject::class)] class T {}",
            r"use App\Tax, App as A; #[CoversClass(A\Cart::class)] class T {}",
            r"use PHPUnit\Framework\Attributes as P; #[P\CoversClass('App\\Cart')] class T {}",
            r"use App\Cart; it('x', function () use ($y) { 'it\'s'; })->covers(Cart::class);",
            r"it('x')->coversClass(\App\Tax::class, \App\Cart::class);",
            "$a = <<<'E'\n  it's\n  E;\ncovers([\\App\\Cart::class]);",
            r#"it("{$a["x"]} \{$")->with([f(1)])->skip->covers(\App\Cart::class);"#,
            r"namespace App; covers(namespace\Cart::class);",
            r"/** @covers \App\Cart::total */ class T {}",
            "use App\\Cart;\n/**\r\n * @covers Cart\r\n */ class T {}",
            r"/** @coversDefaultClass \App\Cart */ class T { /** @covers ::total */ function a() {} }",
        ] {
            assert!(covers_cart(code), "{code}");
        }
    }

    #[test]
    fn look_alikes_declare_nothing() {
        for code in [
            r"// #[CoversClass(\App\Cart::class)]",
            r"# covers(\App\Cart::class);",
            r"/* @covers \App\Cart */",
            r"/** Once had #[CoversClass(\App\Cart::class)] and @covers \App\Cart */",
            r"/** @coversDefaultClass \App\Cart */",
            r#"$a = "\" covers(\App\Cart::class)";"#,
            "$a = <<<E\nEND covers(\\App\\Cart::class);\nE;",
            r"?> covers(\App\Cart::class);",
            r"#[UsesClass(\App\Cart::class)] #[Other\CoversClass(\App\Cart::class)] class T {}",
            r"#[CoversClass(App\Cart::class)] class T {}",
            r"class T { use App\Cart; } covers(Cart::class);",
            r"use function App\Cart; covers(Cart::class);",
            r"use App\Cart; namespace Other; covers(Cart::class);",
            r"discovers(\App\Cart::class); Map::covers(\App\Cart::class); $covers(\App\Cart::class);",
            r"covers(\App\Cart::class . 'Item');",
            r"$this->policy->covers(\App\Cart::class); $this->policy()->covers(\App\Cart::class);",
            r"Policy::make()->covers(\App\Cart::class); (new Policy)->covers(\App\Cart::class);",
            r#"$a = "{$b["covers(\App\Cart::class)"]}";"#,
        ] {
            assert!(!covers_cart(code), "{code}");
        }
    }

    #[test]
    fn a_source_names_its_own_class() {
        let php = r"<?php namespace Shop\Model; $a = Tax::class; class Line {} final class Cart {}";
        assert_eq!(class_named(php, "Cart").as_deref(), Some(r"Shop\Model\Cart"));
        assert_eq!(class_named(php, "Tax"), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn nothing_in_a_line_comment_counts(noise in r#"[a-zé#\[\](){}<>:;,'"\\/*$ -]{0,40}"#) {
            let code = format!("//{noise}covers(\\App\\Cart::class);\n{noise}");
            prop_assert!(!covers_cart(&code));
        }
    }
}
