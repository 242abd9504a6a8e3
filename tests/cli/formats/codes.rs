//! Users look a diagnostic up by its code, so the docs must have each one.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::support::repository;

/// The text of the files beneath `folders`, less tests.
fn text_of(folders: &[&str], extensions: &[&str]) -> String {
    let walks = folders.iter().flat_map(|folder| ignore::Walk::new(repository().join(folder)));
    let files = walks.map(|entry| entry.unwrap().into_path()).filter(|path| {
        let is_test = path.ends_with("tests.rs") || path.parent().unwrap().ends_with("tests");
        !is_test
            && extensions
                .iter()
                .any(|wanted| path.extension().is_some_and(|found| found == *wanted))
    });
    let texts = files.map(|path| fs::read_to_string(path).unwrap());
    texts.map(|text| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()).collect()
}

#[test]
fn every_code_is_in_the_docs() {
    let code = text_of(
        &["core/src", "native-cli/src", "wasm/src", "npm/src", "npm/bin", "npm/viewer"],
        &["rs", "js"],
    );
    let names = text_of(&["core/src/base/code.rs"], &["rs"]);
    let mut codes = BTreeSet::new();
    for (text, pattern) in [
        (&names, r#"=> "([a-z-]+)""#),
        (&code, r#"\b(?:error|warning|failure)\(\s*"([a-z][a-z0-9-]*)","#),
        // A code that goes through a helper, a field or a constant.
        (&code, r#"\(\s*"([a-z]+-[a-z-]+)",\s*(?:format!|message|"[^"]* [^"]* [^"]*"\.into)"#),
        (&code, r#"(?:\bcode:|UNRELIABLE: &str =) "([a-z-]+)""#),
    ] {
        let found = Regex::new(pattern).unwrap();
        assert!(found.is_match(text), "{pattern} finds no code");
        codes.extend(found.captures_iter(text).map(|captures| captures[1].to_owned()));
    }
    let docs = text_of(&["docs"], &["md"]);
    codes.retain(|code| !docs.contains(&format!("`{code}`")));
    assert!(codes.is_empty(), "docs/codes.md lacks {codes:?}");
}
