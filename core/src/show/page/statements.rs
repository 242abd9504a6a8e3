//! Go's coverage on a page, which weighs statements and not lines.

use schemars::JsonSchema;
use serde::Serialize;

use super::Page;
use crate::{Ratio, Threshold};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageStatements {
    total: PageStatementCount,
    /// Why the total may lack statements.
    gap: Option<String>,
    /// Least covered first.
    files: Vec<PageStatementCount>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageStatementCount {
    name: String,
    /// Where its source is shown.
    href: Option<String>,
    covered: u64,
    total: u64,
    percent: f64,
}

pub(crate) struct FileStatements {
    pub(crate) name: String,
    pub(crate) ratio: Ratio,
    pub(crate) href: Option<String>,
}

impl Page {
    /// `minimum` only keeps a total that misses it from being shown as equal to it.
    pub(crate) fn add_statements(
        &mut self,
        total: Ratio,
        minimum: Option<&Threshold>,
        gap: Option<String>,
        files: impl IntoIterator<Item = FileStatements>,
    ) {
        let counted = |FileStatements { name, ratio, href }, minimum| PageStatementCount {
            name,
            href,
            covered: ratio.covered(),
            total: ratio.total(),
            percent: ratio.percent(minimum),
        };
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by(|one, other| one.ratio.compare(other.ratio).then(one.name.cmp(&other.name)));
        self.statements = Some(PageStatements {
            total: counted(
                FileStatements { name: String::new(), ratio: total, href: None },
                minimum,
            ),
            gap,
            files: files.into_iter().map(|file| counted(file, None)).collect(),
        });
    }
}
