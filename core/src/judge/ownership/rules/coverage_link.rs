//! `enforce-coverage-link`: an own test declares that it covers the source's class.
//!
//! PHPUnit then counts only that class for the test. Add `#[CoversClass(Cart::class)]`,
//! `covers(Cart::class)` or `@covers`.

use super::{Facts, Outcome, Value};
use crate::Diagnostic;
use crate::source::php_links;
use crate::source::php_links::Links;

pub(super) fn judge(facts: &Facts<'_>, links: &Links) -> Result<Outcome, Diagnostic> {
    if facts.source.tests.is_empty() || facts.has_nothing_to_test() {
        return Ok(Outcome::pass(Value::NotApplicable));
    }
    let mut declared = Vec::new();
    for test in &facts.source.tests {
        declared.extend(links.covered_classes(&facts.project.read_text(test)?));
    }
    let declares =
        |class: &str| declared.iter().any(|declared| declared.eq_ignore_ascii_case(class));
    let source = facts.source.path;
    let by_path = facts.settings.identifier(source);
    if declares(&by_path) {
        return Ok(Outcome::pass(Value::Yes));
    }
    // The source knows its own namespace, even where `namespace_roots` does not.
    let stem = source.file_name().split('.').next().unwrap_or_default();
    let expected =
        php_links::class_named(&facts.project.read_text(source)?, stem).unwrap_or(by_path);
    let error = if declares(&expected) {
        return Ok(Outcome::pass(Value::Yes));
    } else if !declared.is_empty() {
        format!("Covers [{}], expected [{expected}]", declared.join(", "))
    } else if php_links::is_php(source.as_str()) {
        format!(
            "Missing coverage declaration for {expected}: no imported CoversClass, covers() or @covers"
        )
    } else {
        "Only PHP tests can declare a link: take this rule out of the structure".to_owned()
    };
    Ok(Outcome::fail(Value::No, error))
}
