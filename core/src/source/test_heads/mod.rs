//! The lines that begin tests and groups of tests, with the `confirms:` comments above them.
//!
//! This reads text and indentation, so that it also works in the package, and in languages with
//! no grammar. A comment that it cannot attach is kept, and becomes a fault.

mod head;

use std::ops::RangeInclusive;

pub(crate) use self::head::{Head, Kind, WILDCARD};
use super::comments::declared;
use super::language::Language;
use crate::ProjectPath;

/// The lines on which a source has a comment. `None` if it cannot be parsed.
pub type CommentFinder = fn(&ProjectPath, &str) -> Option<Vec<RangeInclusive<u32>>>;

pub(crate) const KEYWORD: &str = "confirms";
/// Deeper groups count as part of the one around them.
const DEPTH_LIMIT: usize = 32;

#[derive(Default)]
pub(crate) struct TestHeads {
    pub(crate) heads: Vec<PlacedHead>,
    pub(crate) comments: Vec<Comment>,
}

pub(crate) struct PlacedHead {
    pub(crate) head: Head,
    /// The names of the groups around it, outermost first.
    pub(crate) scopes: Vec<String>,
    /// The indexes of the comments above it, and above those groups.
    pub(crate) comments: Vec<usize>,
}

pub(crate) struct Comment {
    pub(crate) line: u32,
    /// What follows the keyword.
    pub(crate) ids: String,
    pub(crate) is_attached: bool,
}

impl TestHeads {
    /// `is_comment` tells whether a line holds a comment, and not a string that looks like one.
    pub(crate) fn scan(text: &str, language: Language, is_comment: impl Fn(u32) -> bool) -> Self {
        let mut found = Self::default();
        // The indentation and the index of each open group.
        let mut open = Vec::<(usize, usize)>::new();
        let (mut waiting, mut start, mut attributes_end) = (Vec::new(), 0, 0);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let (code, end) = (line.trim(), start + line.len());
            let indent = line.len() - line.trim_start().len();
            let at = (std::mem::replace(&mut start, end) + indent).max(attributes_end);
            let is_whole_comment = starts_comment(code);
            let written = confirmed(code).filter(|_| is_comment(number));
            let is_well_formed = written.is_some() && is_whole_comment && !code.ends_with(',');
            let mistyped = || {
                near_miss(code, language)
                    .filter(|_| is_comment(number) || language == Language::Python)
            };
            if let Some(ids) = written.or_else(mistyped) {
                waiting.extend(is_well_formed.then_some(found.comments.len()));
                found.comments.push(Comment { line: number, ids, is_attached: false });
            }
            if code.is_empty() && attributes_end < end {
                waiting.clear();
            } else if is_whole_comment && is_disabled_test(code, language) {
                // Otherwise the next test would take its link.
                waiting.clear();
            }
            if is_whole_comment || at >= end {
                continue;
            }
            attributes_end = text.len() - head::after_attributes(&text[at..], language).len();
            let rest = text.get(attributes_end..end).unwrap_or_default().trim();
            if rest.is_empty() || starts_comment(rest) {
                continue;
            }
            let head = Head::read(text[attributes_end..].trim_start(), language);
            if head.is_some() || code.starts_with('}') || code == "end" {
                open.retain(|(outer, _)| *outer < indent);
            }
            let comments = std::mem::take(&mut waiting);
            if let Some(head) = head {
                let holds_tests = head.kind != Kind::Function || language == Language::Go;
                found.add(head, open.last().map(|(_, outer)| *outer), comments);
                if holds_tests && open.len() < DEPTH_LIMIT {
                    open.push((indent, found.heads.len() - 1));
                }
            }
        }
        found
    }

    fn add(&mut self, mut head: Head, outer: Option<usize>, mut comments: Vec<usize>) {
        // A title that is all filled in when the tests run would fit any result.
        comments.retain(|_| head.kind != Kind::Title || head.name.contains(char::is_alphanumeric));
        comments.iter().for_each(|index| self.comments[*index].is_attached = true);
        let mut scopes = Vec::new();
        if let Some(outer) = outer.map(|index| &self.heads[index]) {
            scopes.extend(outer.scopes.iter().chain([&outer.head.name]).cloned());
            comments.extend(&outer.comments);
            head.is_skipped |= outer.head.is_skipped;
            head.expects_failure |= outer.head.expects_failure;
        }
        scopes.extend(head.suite.clone());
        self.heads.push(PlacedHead { head, scopes, comments });
    }
}

fn starts_comment(code: &str) -> bool {
    ["//", "/*", "*", "#", "--"].iter().any(|sign| code.starts_with(sign))
        && !code.starts_with("#[")
}

/// The ids of a comment that fills the line, or follows code on it.
fn confirmed(code: &str) -> Option<String> {
    let after_code = || {
        let at = code.to_ascii_lowercase().find(KEYWORD)?;
        let before = code[..at].trim_end_matches([' ', '@']);
        let sign = ["//", "#", "/*"].into_iter().find(|sign| before.ends_with(sign))?;
        let is_quoted = ['"', '\''].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
        (!is_quoted && !starts_comment(code)).then(|| &code[before.len() - sign.len()..])
    };
    let ids = declared(code, KEYWORD).or_else(|| declared(after_code()?, KEYWORD))?;
    Some(Vec::from_iter(ids).join(","))
}

/// The ids of a line such as `# Confirms REQ-1`, or of a Python docstring, which link nothing.
fn near_miss(code: &str, language: Language) -> Option<String> {
    let words = code.trim_start_matches(['/', '*', '#', '-', '"', '\'', ' ']);
    let rest = words
        .get(..KEYWORD.len())
        .filter(|word| word.eq_ignore_ascii_case(KEYWORD))
        .map(|word| &words[word.len()..])?;
    let ids = rest.strip_prefix([' ', ':'])?.trim_matches([' ', ':', '"', '\'']);
    let first = ids.split(' ').next()?;
    let is_id =
        first.starts_with(char::is_uppercase) && first.contains(|c: char| c.is_ascii_digit());
    (is_id && (starts_comment(code) || language == Language::Python)).then(|| ids.into())
}

fn is_disabled_test(comment: &str, language: Language) -> bool {
    let code = comment.trim_start_matches(['/', '*', '#', ' ', '\t']);
    let code = head::after_attributes(code, language).trim();
    (code.contains('(') || code.ends_with(['{', ':']) || code.ends_with(" do"))
        && Head::read(code, language).is_some()
}
