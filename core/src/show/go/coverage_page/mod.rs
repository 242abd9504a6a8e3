//! `coverage.html`: the page of `go tool cover`, with insertions that can be taken out again.
//!
//! No byte of Go's is changed. Go escapes every `<` of a source, so no source can hold a marker
//! or one of the tags that are looked for here.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;
use serde::Serialize;

use crate::base::words::first_of;
use crate::formats::bundle::changed::Changed;
use crate::formats::bundle::statements::{fraction, package_of};
use crate::formats::bundle::{BundleFile, Report};
use crate::judge::go_changes::ChangedSource;
use crate::judge::ownership::ChangedLines;
use crate::show::page::{THEME, hash};
use crate::{Diagnostic, Ratio};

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
    /// Go's page has only each file's percentage, from which no total can be worked out.
    total: Option<String>,
    packages: BTreeMap<&'a str, String>,
    /// The first few packages that wrote no profile.
    unmeasured: String,
    /// The files that are no longer as they were tested, on which Go's marks are wrong.
    edited: Vec<usize>,
    changes: Option<Changes<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Changes<'a> {
    revision: &'a str,
    commit: &'a str,
    covered: u64,
    statements: u64,
    unmeasured: &'a [String],
    left_out: &'a [String],
    /// The first and last line of each run of changed lines.
    files: BTreeMap<usize, Vec<(u32, u32)>>,
    /// The changed lines that hold code, and whether that code ran.
    marks: BTreeMap<usize, &'a BTreeMap<u32, bool>>,
}

impl Report {
    /// Decorates the page that `go tool cover -html` made of this run's profile.
    pub fn coverage_page(
        &mut self,
        page: &[u8],
        comparison: Option<&Comparison>,
    ) -> Result<Vec<u8>, Diagnostic> {
        if let Some(Comparison { revision, commit, files }) = comparison {
            let sources = files.iter().map(|(name, lines)| ChangedSource {
                path: name,
                name: Some(name),
                package: Some(package_of(name)),
                is_always_built: false,
                is_in_module: false,
                was_test: false,
                lines,
                syntax: None,
            });
            self.compare(revision, commit, sources);
        }
        // With no `<`, the data can neither end its element nor open a comment in it.
        let model = serde_json::to_string(&self.model(page)?)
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
    fn model(&self, page: &[u8]) -> Result<Model<'_>, Diagnostic> {
        let sources = bodies(page, "<pre class=\"file\"", "</pre>");
        let starts_blank = |index: &usize| matches!(page[sources[*index].start], b'\n' | b'\r');
        let packages = self.statements.iter().flat_map(|statements| statements.by_package());
        let figure = |ratio| format!("{ratio}, {} statements", fraction(ratio));
        let edited = self.measured_files().enumerate();
        let edited = edited.filter(|(_, name)| self.sources.edited.contains(*name));
        let changes = self.changed.as_ref().map(|changed| self.changes(page, &sources, changed));
        Ok(Model {
            blank_first: (0..sources.len()).filter(starts_blank).collect(),
            total: self.coverage_text(),
            packages: packages.map(|(name, ratio)| (name, figure(ratio))).collect(),
            unmeasured: first_of(self.unmeasured_names(), 10),
            edited: edited.map(|(index, _)| index).collect(),
            changes: changes.transpose()?,
        })
    }

    fn changes<'c>(
        &self,
        page: &[u8],
        sources: &[Range<usize>],
        changed: &'c Changed,
    ) -> Result<Changes<'c>, Diagnostic> {
        if sources.len() != self.measured_files().count() {
            return Err(unexpected("<pre> for each file"));
        }
        let (mut files, mut marks) = (BTreeMap::new(), BTreeMap::new());
        for (index, (name, source)) in self.measured_files().zip(sources).enumerate() {
            let Some(file) = changed.files.get(name) else { continue };
            let length = page[source.clone()].split_inclusive(|&byte| byte == b'\n').count();
            let length = u32::try_from(length).unwrap_or(u32::MAX);
            let runs = file.stretches.iter().filter(|(first, _)| *first <= length);
            let runs: Vec<_> = runs.map(|&(first, last)| (first, last.min(length))).collect();
            if !runs.is_empty() {
                files.insert(index, runs);
                marks.insert(index, &file.marks);
            }
        }
        if files.values().map(Vec::len).sum::<usize>() > RANGE_LIMIT {
            let message =
                format!("there are more separate changes than the limit of {RANGE_LIMIT}");
            return Err(Diagnostic::error("too-large", message).with_help("choose a later base"));
        }
        Ok(Changes {
            revision: &changed.revision,
            commit: &changed.commit,
            covered: changed.ratio.map_or(0, Ratio::covered),
            statements: changed.ratio.map_or(0, Ratio::total),
            unmeasured: &changed.unmeasured,
            left_out: &changed.left_out,
            files,
            marks,
        })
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
