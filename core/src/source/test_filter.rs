//! `{test_filter}`: what selects one file's tests in a program that holds those of all files.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::go_tests::{self, without_comments_and_strings};
use crate::base::words::is_among;
use crate::{Diagnostic, Project, ProjectPath};

const CPP: &str = "cc cpp cxx c++ C cu mm";

pub(crate) struct Filters<'a> {
    project: &'a Project<'a>,
    /// In how many files each GoogleTest suite has cases.
    suites: OnceCell<BTreeMap<String, usize>>,
}

/// A GoogleTest case, with its suite and its name as the macro's kind spells them in a filter.
struct Case {
    suite: String,
    name: String,
}

impl<'a> Filters<'a> {
    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Self { project, suites: OnceCell::new() }
    }

    /// `None` for a language that has no such filter.
    pub(crate) fn of(&self, test: &ProjectPath) -> Result<Option<String>, Diagnostic> {
        let text = || self.project.read_text(test);
        Ok(match extension(test) {
            "go" => Some(go_tests::filter(&text()?)),
            "java" | "kt" => Some(
                package(&text()?)
                    .map_or(test.stem().into(), |package| format!("{package}.{}", test.stem())),
            ),
            other if is_among(CPP, other) => Some(self.suites(&text()?)),
            _ => None,
        })
    }

    /// A whole suite also takes in the cases that a project's own macros make. One that another
    /// file shares is named case by case.
    fn suites(&self, text: &str) -> String {
        let counts = self.suites.get_or_init(|| {
            let mut counts = BTreeMap::new();
            // The program may also hold files that the config does not know as tests.
            let files = self.project.files().iter().filter(|file| is_among(CPP, extension(file)));
            let texts = files.filter_map(|file| self.project.read_text(file).ok());
            for cases in texts.filter(|text| text.contains("TEST")).map(|text| cases(&text)) {
                let suites: BTreeSet<_> = cases.into_iter().map(|case| case.suite).collect();
                suites.into_iter().for_each(|suite| *counts.entry(suite).or_default() += 1);
            }
            counts
        });
        let patterns =
            cases(text).into_iter().map(|Case { suite, name }| match counts.get(&suite) {
                Some(2..) => format!("{suite}.{name}"),
                _ => format!("{suite}.*"),
            });
        match Vec::from_iter(patterns.collect::<BTreeSet<_>>()).join(":") {
            // An empty filter would run every test.
            filter if filter.is_empty() => "-*".into(),
            filter => filter,
        }
    }
}

/// The name in a Java or Kotlin file's `package` line.
pub(crate) fn package(text: &str) -> Option<String> {
    let code = without_comments_and_strings(text);
    let mut words =
        code.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty());
    words.find(|word| is_among("package import class", word)).filter(|word| *word == "package")?;
    words.next().map(str::to_owned)
}

fn cases(text: &str) -> Vec<Case> {
    // A digit separator, as in `1'000`, would open a character literal.
    let is_digit = |c: char| c.is_ascii_digit();
    let is_separator =
        |at: usize| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    let text: String = text
        .char_indices()
        .filter(|(at, c)| *c != '\'' || !is_separator(*at))
        .map(|(_, c)| c)
        .collect();
    let code = without_comments_and_strings(&text);
    let pieces: Vec<_> = code.split('(').collect();
    let cases = pieces.windows(2).flat_map(|pair| {
        let name = pair[0]
            .trim_end()
            .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default();
        let (suite, case) = pair[1]
            .split(')')
            .next()
            .and_then(|arguments| arguments.split_once(','))
            .unwrap_or_default();
        let (suite, case) = (suite.trim(), case.trim());
        let spellings = match name.trim_start_matches("GTEST_") {
            "TEST" | "TEST_F" => vec![(suite.to_owned(), case.to_owned())],
            // An instantiation may have no prefix.
            "TEST_P" => vec![
                (format!("*/{suite}"), format!("{case}/*")),
                (suite.to_owned(), format!("{case}/*")),
            ],
            "TYPED_TEST" => vec![(format!("{suite}/*"), case.to_owned())],
            "TYPED_TEST_P" => vec![(format!("*/{suite}/*"), case.to_owned())],
            _ => Vec::new(),
        };
        spellings
            .into_iter()
            .filter(move |_| !suite.is_empty())
            .map(|(suite, name)| Case { suite, name })
    });
    cases.collect()
}

fn extension(path: &ProjectPath) -> &str {
    path.file_name().rsplit('.').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemoryFolder;
    use crate::testing::path;

    #[test]
    fn each_file_gets_its_class_or_its_suites() {
        let files = [
            (
                "a/CartTest.java",
                "/* package no; */\r\npackage com.shop;\r\nclass CartTest {}",
                "com.shop.CartTest",
            ),
            (
                "b/TaxTest.java",
                "import a.b;\nclass TaxTest { String s = \"package x\"; }",
                "TaxTest",
            ),
            (
                "cart_test.cc",
                "int n = 1'000;\nTEST(Cart, Adds) {}\n// TEST(No, No)\nTEST_F(Shop,\n Opens) {}",
                "Cart.*:Shop.Opens",
            ),
            ("none_test.cc", "int main() {}", "-*"),
            (
                "tax_test.cpp",
                "TEST(Shop, Taxes) {} TEST_P(Rates, Fit) {} TYPED_TEST(Sums, Add) {}",
                "*/Rates.*:Rates.*:Shop.Taxes:Sums/*.*",
            ),
        ];
        let folder: MemoryFolder =
            files.iter().map(|(name, text, _)| (path(name), text.as_bytes().to_vec())).collect();
        let project = Project::new(None, &folder).unwrap();
        let filters = Filters::new(&project);
        for (name, _, expected) in files {
            assert_eq!(filters.of(&path(name)).unwrap().unwrap(), expected);
        }
    }
}
