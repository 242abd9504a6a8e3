//! Whether a source holds only declarations, and so needs no test.
//!
//! These scanners read words, not syntax, so that they also run where there is no parser. In doubt, a
//! source needs a test.

use super::language::Language;
use super::rust_tests::RustTests;
use crate::ProjectPath;
use crate::base::text::split_quoted;
use crate::base::words::is_among;

/// Systems for which Go builds a file such as `path_windows.go`, and on which Parity does not run.
const OTHER_SYSTEMS: &str = "aix android dragonfly freebsd illumos ios js netbsd openbsd plan9 \
    solaris wasip1 wasm windows zos";

/// The tags that Go may set by itself where Parity runs, apart from versions such as `go1.22`.
const USUAL_TAGS: &str =
    "386 amd64 arm arm64 cgo darwin gc linux loong64 ppc64 ppc64le riscv64 s390x unix";

/// Whether a source is generated, or is never built here.
pub(crate) fn is_not_written_for_here(path: &ProjectPath, text: &str) -> bool {
    let is_generated =
        text.lines().take(20).any(|line| line.contains("enerated") && line.contains("DO NOT EDIT"));
    match Language::of(path) {
        Language::Php => false,
        Language::Python if is_django_boilerplate(text) => true,
        language => is_generated || (language == Language::Go && is_never_built(path, text)),
    }
}

/// Whether a source only declares or re-exports.
pub(crate) fn only_declares(path: &ProjectPath, text: &str) -> bool {
    match Language::of(path) {
        Language::JavaScript => {
            statements(text, "//").iter().all(|statement| is_declaration(statement))
        }
        Language::Python => {
            is_among("__init__ __version__ _version __about__", path.stem())
                && statements(text, "#").iter().all(|statement| is_import(statement))
        }
        Language::Php => {
            let declares = |kind| text.lines().any(|line| line.starts_with(kind));
            let is_class = declares("class ") || declares("final class ");
            if is_class { !text.contains("function") } else { declares("interface ") }
        }
        Language::Go => !has_function_body(text),
        Language::Rust => {
            let regions = RustTests::of(text).regions;
            let is_product = |number: &u32| !regions.iter().any(|region| region.contains(number));
            let lines =
                text.split_inclusive('\n').zip(1..).filter(|(_, number)| is_product(number));
            let code = without_comments_and_strings(
                &lines.map(|(line, _)| line).collect::<String>(),
                "//",
            );
            !code.replace("#![", "#[").contains(['!', '|'])
                && !words(&code).any(|word| word == "fn")
        }
        Language::Ruby => {
            statements(text, "#").iter().all(|statement| is_ruby_declaration(statement))
        }
        Language::Java | Language::Script | Language::Unknown => false,
    }
}

/// What `django-admin startproject` writes to configure and serve a project, while it has no function.
fn is_django_boilerplate(text: &str) -> bool {
    let titles = ["Django settings for ", "WSGI config for ", "ASGI config for "];
    text.lines().take(3).any(|line| titles.iter().any(|title| line.starts_with(title)))
        && !words(&without_comments_and_strings(text, "#"))
            .any(|word| is_among("def class lambda", word))
}

fn is_never_built(path: &ProjectPath, text: &str) -> bool {
    let mut constraints = text.lines().filter_map(|line| line.strip_prefix("//go:build "));
    path.stem().split('_').skip(1).last().is_some_and(|last| is_among(OTHER_SYSTEMS, last))
        || constraints.any(needs_another_tag)
}

/// Whether a constraint such as `debug` or `linux && debug` needs a tag that no plain build sets.
fn needs_another_tag(constraint: &str) -> bool {
    let is_other = |tag: &str| {
        !is_among(USUAL_TAGS, tag) && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    !constraint.contains(['|', '(']) && constraint.split("&&").map(str::trim).any(is_other)
}

fn has_function_body(text: &str) -> bool {
    let code = without_comments_and_strings(text, "//");
    // `func` also begins a type, which has no brace after it.
    code.lines().any(|line| {
        line.starts_with("func")
            || line.split_once("func(").is_some_and(|(_, rest)| {
                rest.replace("{}", "").contains('{') || rest.trim_end().ends_with(['(', ','])
            })
    })
}

/// A JavaScript or TypeScript statement that leaves no logic behind.
fn is_declaration(statement: &str) -> bool {
    let own = statement.strip_prefix("export ");
    let is_reexport = own.is_some_and(|rest| rest.starts_with(['*', '{']));
    let starts = ["import ", "type ", "interface ", "declare ", "from ", "|", "&"];
    is_reexport
        || ["\"\"", "module.exports = require(\"\")"].contains(&statement)
        || starts.iter().any(|start| own.unwrap_or(statement).starts_with(start))
}

/// A Python import, a docstring, or a plain value for a name such as `__all__`.
fn is_import(statement: &str) -> bool {
    let is_plain =
        |value: &str| words(value).all(|word| !word.starts_with(|c: char| !c.is_ascii_digit()));
    let assigned = statement.split_once('=').filter(|(name, _)| !name.contains(['(', '[', '.']));
    statement.starts_with("import ")
        || statement.starts_with("from ")
        || (statement.starts_with("if ")
            && statement.ends_with("TYPE_CHECKING:")
            && !statement.contains('('))
        || is_plain(assigned.map_or(statement, |(_, value)| value))
}

/// A `require`, or part of a file that only names a gem's version.
fn is_ruby_declaration(statement: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
    ["require \"\"", "require_relative \"\"", "VERSION = \"\"", "VERSION = \"\".freeze", "end"]
        .contains(&statement)
        || statement.strip_prefix("module ").is_some_and(is_name)
}

/// The top-level statements, each on one line.
pub(super) fn statements(text: &str, comment: &str) -> Vec<String> {
    let (mut depth, mut code) = (0_usize, String::new());
    for c in without_comments_and_strings(text, comment).chars() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        code.push(match c {
            '\n' | '\r' | ';' if depth > 0 => ' ',
            '\r' | ';' => '\n',
            _ => c,
        });
    }
    // Brackets that do not balance were misread, and may have swallowed code.
    let unread = (depth > 0).then(|| "(".repeat(depth) + "?");
    code.lines()
        .map(|line| line.trim().to_owned())
        .filter(|line| !line.is_empty())
        .chain(unread)
        .collect()
}

/// Each string becomes `""`. Text with a string that never ends is kept as it is from there on.
pub(super) fn without_comments_and_strings(text: &str, comment: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let after =
            |opening: &str, closing: &str| Some(rest.strip_prefix(opening)?.split_once(closing)?.1);
        let after_string = (["\"\"\"", "'''", "`"].iter().find_map(|quote| after(quote, quote)))
            .or_else(|| {
                let (inside, after) = "\"'".contains(first).then(|| split_quoted(rest))??;
                (!inside.contains('\n')).then_some(after)
            });
        rest = if rest.starts_with(comment) {
            &rest[rest.find('\n').unwrap_or(rest.len())..]
        } else if let Some(after) = after("/*", "*/") {
            after
        } else if let Some(after) = after_string {
            code.push_str("\"\"");
            after
        } else {
            code.push(first);
            &rest[first.len_utf8()..]
        };
    }
    code
}

/// Two signs in a row give an empty word, so a caller can tell which words are adjacent.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

pub(crate) fn nonempty_words(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| !word.is_empty())
}
