//! PHP as tokens, so that comments and strings are never taken for code.

use crate::base::text::split_quoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword or a name, with its backslashes.
    Name(&'a str),
    /// What stands between the quotes, as written.
    String(&'a str),
    /// What stands between `/**` and `*/`.
    Docblock(&'a str),
    AttributeStart,
    Arrow,
    DoubleColon,
    Symbol(u8),
    /// A variable or a here-document.
    Other,
}

impl Token<'_> {
    /// PHP's keywords and class names ignore case.
    pub(super) fn is_word(&self, word: &str) -> bool {
        matches!(self, Self::Name(name) if name.eq_ignore_ascii_case(word))
    }
}

pub(super) fn read(php: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), after_opening_tag(php));
    while !rest.is_empty() {
        let (token, after) = next(rest);
        tokens.extend(token);
        rest = after.trim_ascii_start();
    }
    tokens
}

fn after_opening_tag(text: &str) -> &str {
    let code = text.split_once("<?").map_or("", |(_, code)| code);
    code.split_at_checked(3)
        .filter(|(word, _)| word.eq_ignore_ascii_case("php"))
        .map_or(code, |(_, code)| code)
}

/// The token that `code` starts with, unless it is a comment, and the code after it.
fn next(code: &str) -> (Option<Token<'_>>, &str) {
    match code.as_bytes() {
        [b'#', b'[', ..] => (Some(Token::AttributeStart), &code[2..]),
        [b'#', ..] | [b'/', b'/', ..] => {
            let line = code.split(['\n', '\r']).next().unwrap_or(code);
            (None, &code[line.find("?>").unwrap_or(line.len())..])
        }
        [b'/', b'*', ..] => {
            let (comment, after) = code[2..].split_once("*/").unwrap_or_default();
            (comment.strip_prefix('*').map(Token::Docblock), after)
        }
        [b'?', b'>', ..] => (Some(Token::Symbol(b';')), after_opening_tag(code)),
        [b'-', b'>', ..] => (Some(Token::Arrow), &code[2..]),
        [b':', b':', ..] => (Some(Token::DoubleColon), &code[2..]),
        [b'<', b'<', b'<', ..] => (Some(Token::Other), after_here_document(&code[3..])),
        [quote @ (b'\'' | b'"' | b'`'), ..] => {
            let split = if *quote == b'\'' { split_quoted(code) } else { split_interpolated(code) };
            split.map_or((None, ""), |(text, after)| (Some(Token::String(text)), after))
        }
        [b'$', ..] => (Some(Token::Other), split_name(&code[1..]).1),
        [first, ..] => match split_name(code) {
            ("", _) => {
                (Some(Token::Symbol(*first)).filter(|_| !first.is_ascii_whitespace()), &code[1..])
            }
            (name, after) => (Some(Token::Name(name)), after),
        },
        [] => (None, ""),
    }
}

/// Like [`split_quoted`], where `{$…}` holds code with strings of its own.
fn split_interpolated(code: &str) -> Option<(&str, &str)> {
    let (bytes, mut at, mut braces) = (code.as_bytes(), 1, 0_usize);
    loop {
        match (bytes.get(at..)?, braces) {
            ([b'\\', ..], 0) => at += 1,
            ([b'{', b'$', ..], 0) | ([b'{', ..], 1..) => braces += 1,
            ([b'}', ..], 1..) => braces -= 1,
            ([b'\'' | b'"', ..], 1..) => at += split_quoted(&code[at..])?.0.len() + 1,
            ([end, ..], 0) if *end == bytes[0] => return Some((&code[1..at], &code[at + 1..])),
            _ => {}
        }
        at += 1;
    }
}

/// Any character beyond ASCII may be part of a name, so no other token splits one.
fn split_name(code: &str) -> (&str, &str) {
    let ends_name = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '\\';
    code.split_at(code.find(ends_name).unwrap_or(code.len()))
}

fn after_here_document(code: &str) -> &str {
    let (label, mut rest) = split_name(code.trim_start_matches([' ', '\t', '\'', '"']));
    while let Some((_, line)) = rest.split_once('\n') {
        let (word, after) = split_name(line.trim_start_matches([' ', '\t']));
        if word == label {
            return after;
        }
        rest = line;
    }
    ""
}
