//! `coverage.html`: the page of `go tool cover`, with insertions that can be taken out again.
//!
//! No byte of Go's is changed. Go escapes every `<` of a source, so no source can hold a marker
//! or one of the tags that are looked for here.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;
use serde::Serialize;

use crate::Diagnostic;
use crate::formats::bundle::statements::weigh;
use crate::formats::bundle::{BundleFile, Report};
use crate::formats::coverage::model::Block;
use crate::judge::ownership::ChangedLines;
use crate::show::page::{THEME, hash};

const BEGIN: &str = "<!--parity:begin-->";
const END: &str = "<!--parity:end-->";
const STYLE: &str = include_str!("explorer.css");
const SCRIPT: &str = include_str!("explorer.js");

/// The most runs of changed lines that a page holds.
const RANGE_LIMIT: usize = 200_000;

/// How the sources differ from one commit.
pub struct Comparison {
    /// As the user named it.
    pub revision: String,
    pub commit: String,
    /// By the names that the profile gives the files.
    pub files: BTreeMap<String, ChangedLines>,
}

/// What the script needs beyond Go's own markup. A file is its place in Go's selector.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Model<'a> {
    /// A browser drops a line feed that follows `<pre>`, which would shift these files' lines.
    blank_first: Vec<usize>,
    changes: Option<Changes<'a>>,
}

#[derive(Serialize)]
struct Changes<'a> {
    revision: &'a str,
    commit: &'a str,
    covered: u64,
    statements: u64,
    /// The first and last line of each run of changed lines.
    files: BTreeMap<usize, Vec<(u32, u32)>>,
}

impl Report {
    /// The files of the profile, as it names them.
    pub fn measured_files(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(|statements| statements.files.keys()).map(String::as_str)
    }

    /// Decorates the page that `go tool cover -html` made of this run's profile.
    pub fn coverage_page(
        &mut self,
        page: &[u8],
        comparison: Option<&Comparison>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let sources = bodies(page, "<pre class=\"file\"", "</pre>");
        let starts_blank = |index: &usize| matches!(page[sources[*index].start], b'\n' | b'\r');
        let blank_first = (0..sources.len()).filter(starts_blank).collect();
        let changes = comparison.map(|base| self.compare(page, &sources, base)).transpose()?;
        // With no `<`, the data can neither end its element nor open a comment in it.
        let model = serde_json::to_string(&Model { blank_first, changes })
            .map_err(|cause| unexpected(&cause.to_string()))?
            .replace('<', "\\u003c");
        // A browser hashes a script after it has made every line end a line feed.
        let script = SCRIPT.replace("\r\n", "\n");
        let own_scripts = bodies(page, "<script", "</script>").into_iter();
        let hashes = own_scripts.map(|body| hash(&String::from_utf8_lossy(&page[body])));
        let allowed: String =
            hashes.chain([hash(&script)]).map(|hash| format!(" '{hash}'")).collect();

        let find = |tag: &str| memmem::find(page, tag.as_bytes()).ok_or_else(|| unexpected(tag));
        let insertions = [
            (
                find("<head>")? + "<head>".len(),
                // Go's page has `style` attributes, which a hash cannot allow.
                format!(
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
                    script-src{allowed}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; \
                    form-action 'none'\">\
                    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
                ),
            ),
            (
                find("</head>")?,
                format!("<link rel=\"icon\" href=\"data:,\"><style>{THEME}{STYLE}</style>"),
            ),
            (
                find("</html>")?,
                format!(
                    "<script type=\"application/json\" id=\"parity-model\">{model}</script>\
                    <script type=\"module\">{script}</script>"
                ),
            ),
        ];
        let (mut decorated, mut done) = (Vec::with_capacity(page.len() + (64 << 10)), 0);
        for (at, insertion) in insertions {
            decorated.extend_from_slice(page.get(done..at).ok_or_else(|| unexpected("<head>"))?);
            decorated.extend_from_slice([BEGIN, &insertion, END].concat().as_bytes());
            done = at;
        }
        decorated.extend_from_slice(&page[done..]);
        Ok(decorated)
    }

    /// Go lists the files by name, as the profile's model does.
    fn compare<'c>(
        &mut self,
        page: &[u8],
        sources: &[Range<usize>],
        base: &'c Comparison,
    ) -> Result<Changes<'c>, Diagnostic> {
        if sources.len() != self.measured_files().count() {
            return Err(unexpected("<pre> for each file"));
        }
        let (mut files, mut touched) = (BTreeMap::new(), Vec::<&Block>::new());
        let measured = self.statements.iter().flat_map(|statements| &statements.files);
        for (index, ((name, blocks), source)) in measured.zip(sources).enumerate() {
            let Some(changed) = base.files.get(name) else { continue };
            let length = page[source.clone()].split_inclusive(|&byte| byte == b'\n').count();
            let mut runs: Vec<(u32, u32)> = Vec::new();
            for line in (1..).take(length).filter(|&line| changed.contains(line)) {
                match runs.last_mut() {
                    Some((_, last)) if *last + 1 == line => *last = line,
                    _ => runs.push((line, line)),
                }
            }
            touched.extend(blocks.iter().filter(|block| {
                runs.iter().any(|&(first, last)| first <= block.end.0 && block.start.0 <= last)
            }));
            files.extend((!runs.is_empty()).then_some((index, runs)));
        }
        if files.values().map(Vec::len).sum::<usize>() > RANGE_LIMIT {
            let message =
                format!("there are more separate changes than the limit of {RANGE_LIMIT}");
            return Err(Diagnostic::error("too-large", message).with_help("choose a later base"));
        }
        let ratio = weigh(touched);
        self.changed = Some((base.revision.clone(), ratio));
        let (covered, statements) = ratio.map_or((0, 0), |ratio| (ratio.covered(), ratio.total()));
        Ok(Changes { revision: &base.revision, commit: &base.commit, covered, statements, files })
    }
}

/// The content of each element whose tag starts with `open`.
fn bodies(page: &[u8], open: &str, close: &str) -> Vec<Range<usize>> {
    let body = |tag: usize| {
        let start = tag + memchr::memchr(b'>', &page[tag..])? + 1;
        Some(start..start + memmem::find(&page[start..], close.as_bytes())?)
    };
    memmem::find_iter(page, open.as_bytes()).filter_map(body).collect()
}

fn unexpected(missing: &str) -> Diagnostic {
    let message = format!("the page of `go tool cover` is not as expected: it has no {missing}");
    BundleFile::CoveragePage.error("unexpected-page", message)
}
