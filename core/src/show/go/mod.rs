//! The reports of `parity go` that people read.

mod console;
mod coverage_page;
mod github;
mod live;
mod markdown;
mod pages;
mod viewer;

use std::io::{self, Write};

pub use self::console::package_line;
pub use self::coverage_page::Comparison;
pub use self::github::SourceRoot;
pub use self::live::Live;
pub(crate) use self::viewer::page;
use crate::formats::bundle::{BundleFile, Report};

impl Report {
    /// Draws `run.json` or one of [`BundleFile::REPORTS`].
    pub fn write(&self, file: BundleFile, output: &mut dyn Write) -> io::Result<()> {
        match (file, &self.status) {
            (BundleFile::RunStatus, Some(status)) => status.write(output),
            (BundleFile::Junit, _) => self.write_junit(output),
            (BundleFile::Summary, _) => self.write_summary(output),
            (BundleFile::TestPage, _) => self.test_page().write_html(output),
            (BundleFile::Index, _) => self.index_page().write_html(output),
            _ => Err(io::Error::other(format!("{} is not drawn from a report", file.name()))),
        }
    }
}
