//! What one line of code begins: a test, a group of tests, or neither.

use crate::base::text::split_quoted;
use crate::base::words::is_among;
use crate::source::language::Language;

/// Stands for the part of a title that is filled in when the tests run.
pub(crate) const WILDCARD: char = '\0';
/// Brackets that are not closed within this many bytes end with their line.
const BRACKET_LIMIT: usize = 64 << 10;

const TESTS: &str = "it test specify example scenario xit fit xtest TEST_CASE SCENARIO";
const GROUPS: &str = "describe context suite feature xdescribe fdescribe";
/// These take arguments of their own, before the title.
const CURRIED: &str = "each for skipIf runIf if";

pub(crate) struct Head {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    /// The first argument of GoogleTest's `TEST(Suite, Name)`.
    pub(crate) suite: Option<String>,
    /// As `test.failing` and `test.fails` say. Their results look like passes.
    pub(crate) expects_failure: bool,
    /// As `test.skip` and `test.todo` say. No pass can be its own.
    pub(crate) is_skipped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Function,
    /// A module or a class.
    Module,
    /// A call such as `it("closes", …)`.
    Title,
    /// A call such as `describe("brake", …)`.
    Group,
}

impl Head {
    /// `code` starts after any attributes, and goes on to the end of the file.
    pub(super) fn read(code: &str, language: Language) -> Option<Self> {
        let has_titles = !matches!(language, Language::Python | Language::Rust | Language::Java);
        let call = || Self::call(code.strip_prefix("await ").unwrap_or(code), language);
        let declaration = || Self::declaration(code).filter(|_| language != Language::JavaScript);
        has_titles.then(call).flatten().or_else(declaration)
    }

    fn new(kind: Kind, name: &str) -> Self {
        Self { kind, name: name.into(), suite: None, expects_failure: false, is_skipped: false }
    }

    fn call(code: &str, language: Language) -> Option<Self> {
        let (callee, mut rest) = split_name(code, ".");
        if is_among("TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P", callee) {
            let (suite, rest) = split_name(rest.trim_start().strip_prefix('(')?.trim_start(), "");
            let (name, _) = split_name(rest.trim_start().strip_prefix(',')?.trim_start(), "");
            return Some(Self { suite: Some(suite.into()), ..Self::new(Kind::Function, name) });
        }
        let owners = ["RSpec.", "Deno.", "t."];
        let unowned = owners.iter().find_map(|owner| callee.strip_prefix(owner)).unwrap_or(callee);
        let words = Vec::from_iter(unowned.split('.'));
        let is_test = match language {
            Language::Go => callee.ends_with(".Run"),
            _ => is_among(TESTS, words[0]) && !words.contains(&"step"),
        };
        let is_group = is_among(GROUPS, words[0]) || (is_test && words.contains(&"describe"));
        if !is_test && (!is_group || language == Language::Go) {
            return None;
        }
        if words.last().is_some_and(|last| is_among(CURRIED, last)) {
            rest = split_quoted(rest)
                .filter(|_| rest.starts_with('`'))
                .map_or_else(|| after_brackets(rest), |(_, rest)| rest);
        }
        let spaced = rest.strip_prefix(' ').filter(|_| language == Language::Ruby);
        let argument = rest.trim_start().strip_prefix('(').or(spaced)?.trim_start();
        let is_table = words.iter().any(|word| is_among("each for", word));
        let mut name = match argument.starts_with(['"', '\'', '`']) {
            true => title(argument, is_table)?,
            false if language == Language::Ruby => split_name(argument, ":").0.into(),
            false if language == Language::Go => return None,
            false => WILDCARD.into(),
        };
        if language == Language::Php && callee == "it" {
            name.insert_str(0, "it ");
        }
        let kind = if is_group { Kind::Group } else { Kind::Title };
        let options = split_quoted(argument)
            .and_then(|(_, after)| after.trim_start_matches([',', ' ']).strip_prefix('{'));
        let options = options
            .and_then(|rest| rest.lines().next()?.split('}').next())
            .unwrap_or_default()
            .replace(' ', "");
        let says = |marks| {
            words.iter().any(|word| is_among(marks, word))
                || options.split(',').any(|option| {
                    option.strip_suffix(":true").is_some_and(|word| is_among(marks, word))
                })
        };
        let is_call_of_tests = is_group
            || !words.iter().any(|word| {
                word.starts_with("before")
                    || word.starts_with("after")
                    || is_among("use extend setTimeout", word)
            });
        let (expects_failure, is_skipped) =
            (says("failing fails fail"), says("skip todo xit xtest xdescribe"));
        (is_call_of_tests && !name.is_empty()).then(|| Self {
            expects_failure,
            is_skipped,
            ..Self::new(kind, &name)
        })
    }

    /// Whether its name is written out, so that a result which has it can be no other test's.
    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::Title) && !self.name.contains(WILDCARD)
    }

    fn declaration(code: &str) -> Option<Self> {
        let mut rest = code;
        // Modifiers, such as `pub async` or `public static`, come first.
        for _ in 0..6 {
            let (word, after) = split_name(rest, "");
            let has_brackets = is_among("pub func", word) && after.trim_start().starts_with('(');
            let after = if has_brackets { after_brackets(after.trim_start()) } else { after };
            rest = after.strip_prefix([' ', '\t']).filter(|_| !word.is_empty())?.trim_start();
            let kind = match word {
                "fn" | "def" | "func" | "function" | "fun" | "void" | "Task" => Kind::Function,
                "mod" | "class" => Kind::Module,
                _ => continue,
            };
            // Kotlin puts a sentence between backticks.
            let quoted = rest.strip_prefix('`').and_then(|rest| rest.split_once('`'));
            let (name, after) =
                quoted.unwrap_or_else(|| split_name(rest.trim_start_matches("r#"), ""));
            return (!name.is_empty() && !after.starts_with(';')).then(|| Self::new(kind, name));
        }
        None
    }
}

/// The title in the quotes at the start of `code`.
fn title(code: &str, is_table: bool) -> Option<String> {
    let (quoted, after) = split_quoted(code).filter(|(quoted, _)| quoted.len() < 1000)?;
    let (mut title, mut rest) = (String::new(), quoted);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let mut following = after.chars();
        let is_template = after.starts_with('{') && !code.starts_with('\'');
        let (shown, next) = match first {
            '\\' => (following.next().unwrap_or(first), following.as_str()),
            '$' | '#' if is_template => {
                (WILDCARD, after.split_once('}').map_or("", |(_, rest)| rest))
            }
            '$' if is_table => (WILDCARD, split_name(after, ".#").1),
            '%' if is_table && following.next().is_some() => (WILDCARD, following.as_str()),
            _ => (first, after),
        };
        title.push(shown);
        rest = next;
    }
    title.extend(after.trim_start().starts_with('+').then_some(WILDCARD));
    Some(title)
}

/// What follows the attributes, decorators and annotations that start on this line.
pub(super) fn after_attributes(code: &str, language: Language) -> &str {
    let mut rest = code;
    loop {
        let has_decorators = !matches!(language, Language::Ruby | Language::Php);
        let after = match rest.as_bytes() {
            [b'#', b'[', ..] => after_brackets(&rest[1..]),
            [b'[', ..] if language == Language::Unknown => after_brackets(rest),
            [b'@', ..] if has_decorators => after_brackets(split_name(&rest[1..], ".").1),
            _ => return rest,
        };
        rest = after.trim_start_matches([' ', '\t']);
    }
}

/// What follows the brackets with which `code` starts, or all of it if it starts with none.
fn after_brackets(code: &str) -> &str {
    let (mut rest, mut depth) = (code, 0_usize);
    while let Some(first) = rest.chars().next().filter(|_| code.len() - rest.len() < BRACKET_LIMIT)
    {
        let mut next = &rest[first.len_utf8()..];
        match first {
            '(' | '[' => depth += 1,
            _ if depth == 0 => return code,
            ')' | ']' if depth == 1 => return next,
            ')' | ']' => depth -= 1,
            '"' | '\'' => {
                // An apostrophe in a comment opens no string, so a string ends on its line.
                let line =
                    &rest[..rest.bytes().take(1000).position(|byte| byte == b'\n').unwrap_or(0)];
                next =
                    split_quoted(line).map_or(next, |(_, after)| &rest[line.len() - after.len()..]);
            }
            _ => {}
        }
        rest = next;
    }
    &code[code.find('\n').unwrap_or(code.len())..]
}

/// Splits off the name at the start, which may also hold the `joints`.
fn split_name<'t>(code: &'t str, joints: &str) -> (&'t str, &'t str) {
    let end = code.find(|c: char| !c.is_alphanumeric() && c != '_' && !joints.contains(c));
    code.split_at(end.unwrap_or(code.len()))
}
