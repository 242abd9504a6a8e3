//! A source as it is on disk, with its sites.

use std::io::Read;
use std::ops::Range;

use crate::source::sites::{Site, SiteFinder, Sites, Unit};
use crate::{Project, ProjectPath};

/// A larger source is not mutated.
const SIZE_LIMIT: u64 = 1 << 20;
/// How many characters of a line a diff shows, and how many of them may come before the change.
const WIDTH: usize = 140;
const LEAD: usize = 80;

pub(super) struct SourceText {
    pub(super) bytes: Vec<u8>,
    /// The same, with `_` for each byte that is not UTF-8. So an offset fits both.
    pub(super) text: String,
    pub(super) sites: Sites,
    line_starts: Vec<usize>,
}

impl SourceText {
    /// `None` if it cannot be read or parsed.
    pub(super) fn read(
        project: &Project<'_>,
        path: &ProjectPath,
        find: SiteFinder,
    ) -> Option<Self> {
        let mut bytes = Vec::new();
        project.folder().open(path).ok()?.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).ok()?;
        let chunks = bytes
            .utf8_chunks()
            .map(|chunk| chunk.valid().to_owned() + &"_".repeat(chunk.invalid().len()));
        let text =
            Some(chunks.collect::<String>()).filter(|text| text.len() as u64 <= SIZE_LIMIT)?;
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Some(Self { sites: find(path, &text)?, bytes, text, line_starts })
    }

    pub(super) fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    pub(super) fn lines(&self, bytes: &Range<usize>) -> (u32, u32) {
        (self.line(bytes.start), self.line(bytes.end.saturating_sub(1).max(bytes.start)))
    }

    /// The line and the column, both from 1. Viewers count UTF-16 units.
    pub(super) fn position(&self, offset: usize) -> (u32, usize) {
        (self.line(offset), self.text[self.line_start(offset)..offset].encode_utf16().count() + 1)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &Unit> {
        self.sites.units.iter().filter(|unit| unit.is_function)
    }

    /// The lines of a site before and after its change, each on one line.
    pub(super) fn diff(&self, site: &Site) -> (String, String) {
        let lead = self.text[self.line_start(site.bytes.start)..site.bytes.start]
            .trim_start_matches('\u{feff}')
            .trim_start();
        let skipped = lead.chars().count().saturating_sub(LEAD);
        let lead: String =
            (skipped > 0).then_some('…').into_iter().chain(lead.chars().skip(skipped)).collect();
        let rest = self.text[site.bytes.end..].lines().next().unwrap_or_default();
        let shown = |middle: &str| {
            let whole = format!("{lead}{middle}{rest}");
            let line = whole
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join(" ");
            line.chars().take(WIDTH).chain(line.chars().nth(WIDTH).map(|_| '…')).collect()
        };
        (shown(&self.text[site.bytes.clone()]), shown(&site.shown))
    }

    /// All that is neither a function nor a comment, with no white space.
    pub(super) fn outside_functions(&self) -> String {
        let mut left_out: Vec<_> =
            self.functions().map(|unit| &unit.bytes).chain(&self.sites.comments).collect();
        left_out.sort_by_key(|bytes| bytes.start);
        let (mut kept, mut at) = (String::new(), 0);
        for bytes in left_out.into_iter().chain([&(self.text.len()..self.text.len())]) {
            kept.extend(self.text[at..bytes.start.max(at)].split_whitespace());
            at = at.max(bytes.end);
        }
        kept
    }

    fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line(offset) as usize - 1]
    }
}
