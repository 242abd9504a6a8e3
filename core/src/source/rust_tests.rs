//! The test code inside a Rust file, and the modules that it declares.

use std::ops::RangeInclusive;

use crate::ProjectPath;

#[derive(Debug, Default)]
pub(crate) struct RustTests {
    /// The lines of each item that is compiled only for tests.
    pub(crate) regions: Vec<RangeInclusive<u32>>,
    /// Whether one of them is a test, or a module that may hold some.
    pub(crate) has_tests: bool,
    /// Those whose code is in another file.
    pub(crate) modules: Vec<Module>,
    /// The names of those whose code is in this one.
    pub(crate) inline_modules: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Module {
    pub(crate) name: String,
    /// The inline modules around it, each with a `/`.
    within: String,
    /// What `#[path]` gives.
    pub(crate) path: Option<String>,
    pub(crate) is_test_only: bool,
}

impl Module {
    /// Where its file may be, if `parent` declares it.
    pub(crate) fn files(&self, parent: &ProjectPath) -> Vec<ProjectPath> {
        let (folder, name) =
            (format!("{}/{}", RustTests::folder_of(parent), self.within), &self.name);
        let places = match &self.path {
            Some(path) if self.within.is_empty() => vec![format!("{}/{path}", parent.parent())],
            Some(path) => vec![format!("{folder}{path}")],
            None => vec![format!("{folder}{name}.rs"), format!("{folder}{name}/mod.rs")],
        };
        places.iter().filter_map(|place| ProjectPath::parse(place)).collect()
    }
}

/// A word, a string or one sign, and its line.
type Token<'t> = (&'t str, u32);

impl RustTests {
    pub(crate) fn of(text: &str) -> Self {
        let (mut found, tokens) = (Self::default(), tokens(text));
        // The inline modules around the present token, each with how many tokens follow it.
        let (mut rest, mut around) = (&tokens[..], Vec::<(&str, usize)>::new());
        while let [(first, line), after @ ..] = rest {
            around.retain(|(_, end)| *end < rest.len());
            if let [("#", _), ("!", _), ("[", _), ("cfg", _), ("(", _), ("test", _), (")", _), ..] =
                rest
            {
                let end = around.last().and_then(|(_, end)| tokens.get(tokens.len() - end - 1));
                found.regions.push(*line..=end.map_or(u32::MAX, |(_, last)| *last));
                found.has_tests = true;
            }
            let (attributes, item) = attributes(rest);
            if attributes.is_empty() && *first != "mod" {
                rest = after;
                continue;
            }
            let is_test = attributes.iter().any(|words| marks_a_test(words));
            let is_test_only = is_test || attributes.iter().any(|words| needs_test(words));
            let length = item_length(item);
            let is_visibility = |token: &&Token<'_>| {
                ["pub", "(", ")", "crate", "super", "in", "self"].contains(&token.0)
            };
            let head = &item[item[..length].iter().take_while(is_visibility).count()..];
            match head {
                [("mod", _), (name, _), (";", _), ..] => {
                    let path = attributes.iter().find_map(|words| match words[..] {
                        ["path", "=", path] => Some(path.trim_matches('"').to_owned()),
                        _ => None,
                    });
                    let within = around.iter().map(|(name, _)| format!("{name}/")).collect();
                    let name = name.trim_start_matches("r#").into();
                    found.modules.push(Module { name, within, path, is_test_only });
                }
                [("mod", _), (name, _), ..] => {
                    found.has_tests |= is_test_only;
                    found.inline_modules.push(name.trim_start_matches("r#").into());
                    around.push((name.trim_start_matches("r#"), item.len() - length));
                }
                [_, ("!", _), ..] => found.has_tests |= is_test_only,
                _ => found.has_tests |= is_test,
            }
            rest = if is_test_only && length > 0 {
                &item[length..]
            } else {
                head.get(1..).unwrap_or_default()
            };
            let last = item[..length].last().filter(|_| is_test_only);
            found.regions.extend(last.map(|(_, last)| *line..=*last));
        }
        found
    }

    /// The folder of the modules that a file declares.
    pub(crate) fn folder_of(file: &ProjectPath) -> ProjectPath {
        match file.stem() {
            "lib" | "main" | "mod" => file.parent(),
            _ => ProjectPath::parse(file.without_extension()).unwrap_or_default(),
        }
    }
}

/// The words of each attribute that `tokens` start with, and what follows them.
fn attributes<'a, 't>(mut tokens: &'a [Token<'t>]) -> (Vec<Vec<&'t str>>, &'a [Token<'t>]) {
    let mut found = Vec::new();
    while let [("#", _), ("[", _), ..] = tokens {
        let length = 1 + length_until(&tokens[1..], |word| word == "]");
        let inside = tokens.get(2..length - 1).unwrap_or_default();
        found.push(inside.iter().map(|token| token.0).collect());
        tokens = &tokens[length..];
    }
    (found, tokens)
}

/// `test`, `tokio::test(…)`, `rstest`, `test_case(…)` and their like.
fn marks_a_test(words: &[&str]) -> bool {
    let name = words.iter().take_while(|word| **word != "(" && **word != "=").last();
    name.is_some_and(|name| {
        ["test", "rstest", "proptest", "quickcheck", "test_case"].contains(name)
            || name.ends_with("_test")
    })
}

fn needs_test(words: &[&str]) -> bool {
    let ["cfg", "(", condition @ .., ")"] = words else { return false };
    let mut depth = 0;
    let mut is_required = |word: &&str| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth == 1 && *word == "test"
    };
    condition == ["test"]
        || (condition.first() == Some(&"all") && condition.iter().any(&mut is_required))
}

/// An item ends with its braces or a semicolon. A field or an arm ends with a comma.
fn item_length(tokens: &[Token<'_>]) -> usize {
    let mut head = tokens.iter().take_while(|token| ![",", "{", ";", ":"].contains(&token.0));
    let is_item = head.any(|token| {
        ["fn", "impl", "struct", "enum", "trait", "type", "const", "static", "let"]
            .contains(&token.0)
    });
    length_until(tokens, |word| word == "}" || word == ";" || (word == "," && !is_item))
}

/// Through the first token outside all brackets that `ends`, or up to the bracket that closes around them.
fn length_until(tokens: &[Token<'_>], ends: impl Fn(&str) -> bool) -> usize {
    let mut depth = 0_usize;
    for (at, (word, _)) in tokens.iter().enumerate() {
        match *word {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return at,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 && ends(word) {
            return at + 1;
        }
    }
    tokens.len()
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut found, mut rest, mut line) = (Vec::new(), text, 1);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest).unwrap_or(rest.len()));
        if !(token.trim().is_empty() || token.starts_with("//") || token.starts_with("/*")) {
            found.push((token, line));
        }
        line += token.matches('\n').count() as u32;
        rest = after;
    }
    found
}

/// `None` for a comment or a string that never ends.
fn token_length(text: &str) -> Option<usize> {
    let word =
        |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let (first, length) = (text.chars().next()?, word(text));
    match first {
        '/' if text.starts_with("//") => text.find('\n'),
        '/' if text.starts_with("/*") => {
            let (mut depth, mut at) = (1, 2);
            while depth > 0 {
                let step = match text.as_bytes().get(at..at + 2)? {
                    b"/*" => 1,
                    b"*/" => -1,
                    _ => 0,
                };
                (depth, at) = (depth + step, at + if step == 0 { 1 } else { 2 });
            }
            Some(at)
        }
        // A lifetime.
        '\'' if !text[1..].starts_with('\\') && text.chars().nth(2) != Some('\'') => Some(1),
        '"' | '\'' => {
            let mut escaped = false;
            let closes = |c: char| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == first
                }
            };
            text[1..].find(closes).map(|at| at + 2)
        }
        _ if matches!(&text[..length], "r" | "br" | "cr") => {
            let start = text.len() - text[length..].trim_start_matches('#').len();
            if !text[start..].starts_with('"') {
                return Some(start + word(&text[start..]));
            }
            let closing = format!("\"{}", &text[length..start]);
            text[start + 1..].find(&closing).map(|at| start + 1 + at + closing.len())
        }
        _ => Some(length.max(first.len_utf8())),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_is_compiled_for_tests_alone_is_test_code() {
        let text = "fn a<'x>() -> char { '}' } /* #[test] /* */ */\r\n\
            #[cfg(all(unix, test))]\nmod tests {\n  const A: &str = r#\"\"}\"#;\n}\n\
            #[cfg(any(test, unix))] fn b() {}\n#[cfg(not(test))] fn c() {}\n\
            #[tokio::test(flavor = \"a\")] #[ignore]\nasync fn d<A, B>() {\n}\n\
            struct E { #[cfg(test)] f: u8,\n g: u8 }\n#[cfg(test)] #[path = \"h/i.rs\"] pub(crate) mod r#j;";
        let found = RustTests::of(text);
        assert_eq!(found.regions, [2..=5, 8..=10, 11..=11, 13..=13]);
        let parent = ProjectPath::parse("src/a.rs").unwrap();
        assert_eq!(found.modules[0].files(&parent)[0].as_str(), "src/h/i.rs");
        assert!(found.has_tests && !RustTests::of("#[cfg(test)] use a::b;").has_tests);
    }

    #[test]
    fn a_module_is_looked_for_where_the_compiler_looks() {
        let found = RustTests::of(
            "mod a; pub mod b { #[cfg(test)] mod c; }\nmod d;\nmod e {\n#![cfg(test)]\n}\n",
        );
        let parent = ProjectPath::parse("src/lib.rs").unwrap();
        let files = found.modules.iter().map(|module| module.files(&parent)[0].to_string());
        assert_eq!(Vec::from_iter(files), ["src/a.rs", "src/b/c.rs", "src/d.rs"]);
        assert_eq!(found.regions, [1..=1, 4..=5]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_gives_regions_in_order(
            text in r##"(#\[test\]|#\[|#\[cfg\(test\)\]|mod a|fn |[{}()\]'"\\é;#r\n]|/\*|\*/|//){0,24}"##,
        ) {
            let regions = RustTests::of(&text).regions;
            prop_assert!(regions.is_sorted_by(|earlier, later| earlier.end() <= later.start()));
        }
    }
}
