//! What a test declares in its comments, in any language.

const LEADERS: [&str; 8] = ["//", "#", "/*", "*", "--", ";", "%", "<!--"];

/// The comma-separated items after `keyword:` or `@keyword`, if a comment that fills the line starts so.
pub(crate) fn declared<'t>(
    line: &'t str,
    keyword: &str,
) -> Option<impl Iterator<Item = &'t str> + use<'t>> {
    let line = line.trim_start();
    let comment = LEADERS
        .iter()
        .any(|leader| line.starts_with(leader))
        .then(|| line.trim_start_matches(|c| "/#*-;%<! \t".contains(c)))?;
    let comment = comment.strip_prefix("parity:").unwrap_or(comment).trim_start();
    let rest = match comment.strip_prefix('@') {
        Some(tagged) => tagged.strip_prefix(keyword)?.strip_prefix([' ', '\t', ':'])?,
        None => comment.split_once(':').filter(|(word, _)| word.eq_ignore_ascii_case(keyword))?.1,
    };
    let rest = rest.trim_end().trim_end_matches("*/").trim_end_matches("-->");
    Some(rest.split(',').map(str::trim).filter(|part| !part.is_empty()))
}
