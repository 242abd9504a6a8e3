//! Placeholders such as `{test}`, in plain text and in shell commands.

use std::collections::BTreeMap;

use crate::Diagnostic;

/// The value of each placeholder, by its name without braces.
pub type Values = BTreeMap<String, String>;

/// Replaces each known placeholder, once. Other braces, and `${…}`, are left alone.
pub fn expand(template: &str, values: &Values) -> String {
    let (mut expanded, mut rest) = (String::new(), template);
    while let Some(next) = rest.chars().next() {
        if let Some((value, after)) = placeholder(rest, values) {
            expanded.push_str(value);
            rest = after;
        } else {
            let length = if rest.starts_with("${") { 2 } else { next.len_utf8() };
            expanded.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    expanded
}

/// Like [`expand`], but each value stays one literal word to `sh`, bare or inside either quote.
///
/// Where the shell's quoting rules differ, as in backticks, only a value that needs no quoting is allowed.
pub fn expand_command(template: &str, values: &Values) -> Result<String, Diagnostic> {
    let (mut command, mut rest, mut shell) = (String::new(), template, Shell::default());
    while !rest.is_empty() {
        if let Some((value, after)) = placeholder(rest, values) {
            let name = &rest[..rest.len() - after.len()];
            command.push_str(&shell.quote(name, value)?);
            shell.in_word = true;
            rest = after;
        } else {
            let (read, after) = rest.split_at(shell.advance(rest));
            command.push_str(read);
            rest = after;
        }
    }
    Ok(command)
}

/// The value of the placeholder that `text` starts with, and the text after it.
fn placeholder<'a>(text: &'a str, values: &'a Values) -> Option<(&'a str, &'a str)> {
    let inside = text.strip_prefix('{')?;
    let (name, after) = inside.split_at(inside.find(['{', '}'])?);
    Some((values.get(name)?, after.strip_prefix('}')?))
}

/// Just enough of the shell's grammar to know how text at the current place is read.
#[derive(Default)]
struct Shell {
    open: Vec<Context>,
    in_word: bool,
    here_document_follows: bool,
    /// Set on meeting a construct whose end this does not follow.
    lost_in: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Single,
    Double,
    Parentheses,
    Backticks,
    Parameter,
    Arithmetic,
}

impl Shell {
    fn quote(&self, name: &str, value: &str) -> Result<String, Diagnostic> {
        let unsupported = self.lost_in.or(self.open.iter().find_map(|context| match context {
            Context::Backticks => Some("inside backticks"),
            Context::Parameter => Some("inside `${…}`"),
            Context::Arithmetic => Some("inside `$((…))`"),
            _ => None,
        }));
        let escaped = value.replace('\'', r"'\''");
        match (unsupported, self.open.last()) {
            (None, Some(Context::Single)) => Ok(escaped),
            (None, Some(Context::Double)) => Ok(format!("\"'{escaped}'\"")),
            (None, _) => Ok(format!("'{escaped}'")),
            _ if value.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) => {
                Ok(value.to_owned())
            }
            (Some(place), _) => {
                let message =
                    format!("`{name}` is `{value}`, which cannot be quoted safely {place}");
                let help = "use `$(…)`, or pass the value through `test.env` and write \"$NAME\"";
                Err(Diagnostic::error("unquotable-placeholder", message).with_help(help))
            }
        }
    }

    /// Reads the next piece of `text`, and returns its length.
    fn advance(&mut self, text: &str) -> usize {
        let mut chars = text.chars();
        let Some(first) = chars.next() else { return 0 };
        let (one, second) = (first.len_utf8(), chars.next());
        let innermost = self.open.last().copied();
        let starts_word = !std::mem::replace(&mut self.in_word, !" \t\n;&|(<>".contains(first));
        let quoted = innermost == Some(Context::Double);
        match (innermost, first) {
            (Some(Context::Single), '\'') | (Some(Context::Double), '"') => _ = self.open.pop(),
            (Some(Context::Single), '$') if second == Some('{') => return 2,
            (Some(Context::Single), _) => {}
            (_, '\\') => {
                self.in_word = second != Some('\n') || !starts_word;
                return one + second.map_or(0, char::len_utf8);
            }
            (Some(Context::Backticks), '`') | (Some(Context::Parameter), '}') => {
                _ = self.open.pop()
            }
            (Some(Context::Backticks), _) => {}
            (_, '`') => self.open.push(Context::Backticks),
            (_, '$') if text.starts_with("$((") => {
                self.open.extend([Context::Arithmetic, Context::Parentheses]);
                return 3;
            }
            (_, '$') if matches!(second, Some('(' | '{')) => {
                self.in_word = second == Some('{');
                self.open.push(if self.in_word {
                    Context::Parameter
                } else {
                    Context::Parentheses
                });
                return 2;
            }
            _ if quoted => {}
            (_, '$') if second == Some('\'') => self.lost_in = Some("after `$'…'`"),
            (Some(Context::Parameter), '\'') if self.open.contains(&Context::Double) => {
                self.lost_in = Some("after a `'` in \"${…}\"");
            }
            (_, '\'') => self.open.push(Context::Single),
            (_, '"') => self.open.push(Context::Double),
            (Some(Context::Parameter), _) => {}
            (_, '(') => self.open.push(Context::Parentheses),
            (Some(Context::Parentheses | Context::Arithmetic), ')') => _ = self.open.pop(),
            (_, '#') if starts_word => return text.find('\n').unwrap_or(text.len()),
            (_, '<') if second == Some('<') => self.here_document_follows = true,
            (_, '\n') if self.here_document_follows => {
                self.lost_in = Some("in or after a here-document")
            }
            // The `)` after a pattern would be taken for the end of the `$(`.
            (Some(_), 'c') if starts_word && text.starts_with("case ") => {
                self.lost_in = Some("after a `case` in parentheses");
            }
            _ => {}
        }
        one
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(test: &str) -> Values {
        Values::from([("test".into(), test.into()), ("slug".into(), "abc".into())])
    }

    #[test]
    fn values_are_not_expanded_again_and_other_braces_stay() {
        let expanded = expand("{test}/{{slug}}/${slug}/{print}/{", &values("{slug}é"));
        assert_eq!(expanded, "{slug}é/{abc}/${slug}/{print}/{");
    }

    #[test]
    fn quoting_follows_the_place() {
        let cases = [
            ("a {test}", r"a 'it'\''s'"),
            ("a '<{test}>'", r"a '<it'\''s>'"),
            (r#"a "<{test}>""#, r#"a "<"'it'\''s'">""#),
            (r#"a "$(b {slug})" \" {slug}"#, r#"a "$(b 'abc')" \" 'abc'"#),
            ("a ${test} '${test}' {print} `b {slug}`", "a ${test} '${test}' {print} `b abc`"),
            ("a # don't {test}\nb {slug}", "a # don't {test}\nb 'abc'"),
        ];
        for (template, expected) in cases {
            assert_eq!(expand_command(template, &values("it's")).unwrap(), expected);
        }
    }

    #[test]
    fn a_value_that_cannot_be_quoted_is_refused() {
        for template in ["`a {test}`", "${A:-{test}}", "cat <<E\n{test}\nE", "$(({test}))"] {
            assert_eq!(
                expand_command(template, &values("a b")).unwrap_err().code,
                "unquotable-placeholder"
            );
        }
    }
}
