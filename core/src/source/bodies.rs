//! Finds the bodies of functions in PHP, Go, Rust and Java.
//!
//! A body that is missed only makes more tests run, so anything odd counts as none.

use std::ops::Range;

use super::language::Language;

/// What lies between the braces of each outermost function. `None` if the braces do not add up.
pub(crate) fn find(language: Language, text: &str) -> Option<Vec<Range<usize>>> {
    let mut bodies = Vec::new();
    // The words and signs since the last declaration ended.
    let mut header = Vec::new();
    let (mut braces, mut parentheses) = (0_usize, 0_usize);
    // The body that is open: where it starts, and the depth outside it.
    let mut open = None;
    let mut rest = text;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(language, rest)?);
        let end = text.len() - after.len();
        rest = after;
        match token {
            "{" => {
                if open.is_none() && parentheses == 0 && declares_function(language, &header) {
                    open = Some((end, braces));
                }
                braces += 1;
            }
            "}" => {
                braces = braces.checked_sub(1)?;
                let closed = open.take_if(|(_, depth)| *depth == braces);
                bodies.extend(closed.map(|(start, _)| start..end - 1));
            }
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.checked_sub(1)?,
            _ => {}
        }
        let ends_header =
            matches!(token, "{" | "}" | ";") || (token == "\n" && language == Language::Go);
        if open.is_some() || (ends_header && parentheses == 0) {
            header.clear();
        } else if !token.trim().is_empty() {
            header.push(token);
        }
    }
    (braces == 0 && parentheses == 0).then_some(bodies)
}

fn declares_function(language: Language, header: &[&str]) -> bool {
    let has = |words: &[&str]| header.iter().any(|word| words.contains(word));
    match language {
        Language::Php => has(&["function"]) && has(&["("]),
        Language::Go => {
            header.first() == Some(&"func")
                && !matches!(header.last(), Some(&("struct" | "interface")))
        }
        // The compiler runs a `const fn` and a macro, and coverage does not see it.
        Language::Rust => {
            header.windows(2).any(|pair| pair[0] == "fn" && pair[1] != "(")
                && !has(&["const", "proc_macro", "proc_macro_derive", "proc_macro_attribute"])
        }
        Language::Java => {
            let start = header.iter().rposition(|word| *word == ")");
            start.is_some_and(|at| matches!(header.get(at + 1), None | Some(&"throws")))
                && !has(&["class", "interface", "enum", "record", "new"])
                // An enum's constant with a body has no type before its name.
                && !matches!(header.get(1), Some(&"("))
        }
        _ => false,
    }
}

/// A comment, a string, a word or one character. `None` for what cannot be followed.
fn token_length(language: Language, text: &str) -> Option<usize> {
    use Language::{Go, Java, Php, Rust};
    let through = |opening: usize, closing: &str| {
        text[opening..].find(closing).map(|at| opening + at + closing.len())
    };
    let quoted = |quote: char| {
        let mut escaped = false;
        let closes = |c: char| {
            let closes = !escaped && c == quote;
            escaped = !escaped && c == '\\';
            closes
        };
        text[1..].find(closes).map(|at| at + 2)
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let word = text.find(|c| !is_word(c)).unwrap_or(text.len());
    let first = text.chars().next()?;
    match (language, first) {
        (_, '/') if text.starts_with("//") => Some(text.find('\n').unwrap_or(text.len())),
        (Php, '#') if !text.starts_with("#[") => Some(text.find('\n').unwrap_or(text.len())),
        // Rust's comments nest.
        (_, '/') if text.starts_with("/*") => {
            through(2, "*/").filter(|end| language != Rust || !text[2..*end].contains("/*"))
        }
        (Php, '<') if text.starts_with("<<<") => heredoc_length(text),
        (Php, '?') if text.starts_with("?>") => text[2..].trim().is_empty().then_some(text.len()),
        (Java, '"') if text.starts_with("\"\"\"") => through(3, "\"\"\""),
        (Go, '`') => through(1, "`"),
        (Rust, '\'') if !text[1..].starts_with('\\') && text.chars().nth(2) != Some('\'') => {
            Some(1)
        }
        (_, '"' | '\'') | (Php, '`') => quoted(first),
        (Rust, _) if matches!(&text[..word], "r" | "br" | "cr") => {
            let hashes = text[word..].bytes().take_while(|byte| *byte == b'#').count();
            match text[word + hashes..].starts_with('"') {
                true => through(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))),
                false => Some(word),
            }
        }
        _ => Some(word.max(first.len_utf8())),
    }
}

fn heredoc_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    let label = opening[3..].trim().trim_matches(['\'', '"']);
    let mut length = opening.len();
    for line in lines {
        match line.trim_start().strip_prefix(label) {
            Some(rest) if !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {
                return Some(length + line.len() - rest.len());
            }
            _ => length += line.len(),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Language::{Go, Java, Php, Rust};
    use super::*;

    #[track_caller]
    fn check(language: Language, text: &str, expected: &[&str]) {
        let found = find(language, text).unwrap_or_default();
        assert_eq!(found.into_iter().map(|body| &text[body]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_functions_have_bodies() {
        check(
            Php,
            "<?php use function A\\{b}; # function f() {\nclass A { const B = '}'; abstract function c();\n\
             #[D] function e($f = \"{\") {1{}} function g() {<<<'H'\n }\n H;} } ?>\n",
            &["1{}", "<<<'H'\n }\n H;"],
        );
        check(
            Go,
            "type F func()\nvar a = T{1}\nfunc (t T) b(c interface{}) {`}`+'{'}\nfunc d() struct{ e int }{2}",
            &["`}`+'{'"],
        );
        check(
            Rust,
            "struct A(fn()); impl<'a> B<'a> { const fn c() {1} fn d(e: &'a str) {r#\"\"}\"#;'}'} }",
            &["r#\"\"}\"#;'}'"],
        );
        check(
            Java,
            "@A(1) class B { int[] c = {1}; D d = new D() {}; void e() throws F {2} record G(int h) {} }",
            &["2"],
        );
    }

    #[test]
    fn text_that_cannot_be_followed_has_none() {
        for text in ["function a() {1", "function a() {1}}", "function a() {?>}<?php }", "'"] {
            assert_eq!(find(Php, text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_gives_ordered_bodies_or_none(
            text in r##"(func |fn a|function |[{}()'"`\\é;#r\n]|/\*|\*/|//|<<<|\?>){0,24}"##,
        ) {
            for language in [Php, Go, Rust, Java] {
                let bodies = find(language, &text).unwrap_or_default();
                prop_assert!(bodies.is_sorted_by(|earlier, later| earlier.end < later.start));
                prop_assert!(bodies.iter().all(|body| text[body.end..].starts_with('}')), "unclosed");
            }
        }
    }
}
