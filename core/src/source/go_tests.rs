//! The tests that a Go file declares.

/// `{test_filter}`: a `go test -run` pattern for just this file's tests, examples and fuzz targets.
pub(crate) fn filter(source: &str) -> String {
    format!("^({})$", tests(source).join("|"))
}

/// The names of a file's tests, examples and fuzz targets.
pub(crate) fn tests(source: &str) -> Vec<String> {
    let code = without_comments_and_strings(source);
    let pieces: Vec<_> = code.split('(').collect();
    let names = pieces.windows(2).filter_map(|pair| {
        let mut words = pair[0]
            .split(|c: char| c.is_whitespace() || c == ';' || c == '}')
            .filter(|word| !word.is_empty());
        let (name, keyword) = (words.next_back()?, words.next_back()?);
        let is_main = name == "TestMain" && pair[1].split(')').next()?.trim_end().ends_with('M');
        (keyword == "func" && is_runnable(name) && !is_main).then_some(name)
    });
    names.map(str::to_owned).collect()
}

/// Go's own rule: `Testing` is no test, and `Test_x` is.
fn is_runnable(name: &str) -> bool {
    let mut rests =
        ["Test", "Example", "Fuzz"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// A name in a comment or a string may be another file's test, whose coverage is not this one's.
pub(super) fn without_comments_and_strings(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(first) = rest.chars().next() {
        let after = |opening: usize, closing: &str| {
            rest[opening..].split_once(closing).map_or("", |(_, after)| after)
        };
        let skipped = match first {
            '/' if rest.starts_with("//") => after(2, "\n"),
            '/' if rest.starts_with("/*") => after(2, "*/"),
            '`' => after(1, "`"),
            '"' | '\'' => crate::base::text::split_quoted(rest).map_or("", |(_, after)| after),
            _ => {
                code.push(first);
                rest = &rest[first.len_utf8()..];
                continue;
            }
        };
        code.push(' ');
        rest = skipped;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_file_s_runnable_functions_are_named() {
        let source = "package a\r\nfunc TestMain(m *testing.M) {}\r\nfunc TestÉté(t *testing.T) { _ = '\"' }\n\
            // func TestCommented(t *testing.T) {}\nconst s = `\nfunc TestQuoted(t *testing.T) {}`\n\
            /*\nfunc TestBlock(t *testing.T) {} */ func Test_b (t *testing.T) {}\nfunc Testing() {}\n\
            func (s *Suite) TestMethod() {}\nfunc BenchmarkA(b *testing.B) {}\n\
            func Example() {}\nfunc FuzzParse(f *testing.F) {}";
        assert_eq!(filter(source), "^(TestÉté|Test_b|Example|FuzzParse)$");
        assert_eq!(filter("package a"), "^()$");
    }
}
