//! Coverage as Go counts it: statements, each weighing the same wherever it is.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use crate::base::text;
use crate::formats::coverage::go_profile;
use crate::formats::coverage::go_profile::Mode;
use crate::formats::coverage::model::Block;
use crate::{Diagnostic, Problems, Ratio};

/// How far into a profile its mode is looked for, in bytes.
const HEAD: u64 = 4096;

/// A valid profile, which may have no statements.
pub(crate) struct Statements {
    pub(crate) mode: &'static str,
    /// By name, which is an import path and a file name.
    pub(crate) files: BTreeMap<String, Vec<Block>>,
}

impl Statements {
    /// `None` for a file with nothing in it.
    pub(crate) fn read(
        input: impl BufRead,
        problems: &mut Problems,
    ) -> Result<Option<Self>, Diagnostic> {
        let (mut input, mut head) = (text::decode(input, None), Vec::new());
        input
            .by_ref()
            .take(HEAD)
            .read_to_end(&mut head)
            .map_err(|cause| text::unreadable(&cause))?;
        let mode = match Mode::of(&head) {
            _ if head.is_empty() => return Ok(None),
            Some(Mode::Count) => "count",
            Some(Mode::Atomic) => "atomic",
            // The reader refuses a profile with no mode.
            Some(Mode::Set) | None => "set",
        };
        let recording = go_profile::read(&mut head.chain(input), problems)?;
        problems.take_error()?;
        let files = recording.files.into_iter().map(|(name, file)| (name, file.blocks)).collect();
        Ok(Some(Self { mode, files }))
    }

    pub(crate) fn total(&self) -> Option<Ratio> {
        weigh(self.files.values().flatten())
    }

    /// The files that have statements.
    pub(crate) fn by_file(&self) -> impl Iterator<Item = (&str, Ratio)> {
        self.files.iter().filter_map(|(name, blocks)| Some((name.as_str(), weigh(blocks)?)))
    }

    /// The packages that have statements, least covered first.
    pub(crate) fn by_package(&self) -> Vec<(&str, Ratio)> {
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for (name, blocks) in &self.files {
            packages.entry(package_of(name)).or_default().push(blocks);
        }
        let weighed =
            |(name, files): (_, Vec<_>)| Some((name, weigh(files.into_iter().flatten())?));
        let mut packages: Vec<_> = packages.into_iter().filter_map(weighed).collect();
        packages.sort_by(|(_, one), (_, other)| one.compare(*other));
        packages
    }
}

pub(crate) fn weigh<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Option<Ratio> {
    let (covered, total) = blocks.into_iter().fold((0, 0), |(covered, total), block| {
        let weight = u64::from(block.statements);
        (covered + if block.hits > 0 { weight } else { 0 }, total + weight)
    });
    Ratio::new(covered, total)
}

pub(crate) fn package_of(file: &str) -> &str {
    file.rsplit_once('/').map_or(".", |(package, _)| package)
}

/// As `2 of 3`.
pub(crate) fn fraction(ratio: Ratio) -> String {
    format!("{} of {}", ratio.covered(), ratio.total())
}
