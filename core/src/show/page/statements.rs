//! Go's coverage on a page, which weighs statements and not lines.

use schemars::JsonSchema;
use serde::Serialize;

use super::Page;
use crate::{Ratio, Threshold};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageStatements {
    total: PageStatementCount,
    /// Least covered first.
    files: Vec<PageStatementCount>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageStatementCount {
    name: String,
    covered: u64,
    total: u64,
    percent: f64,
}

impl Page {
    /// `minimum` only keeps a total that misses it from being shown as equal to it.
    pub(crate) fn add_statements(
        &mut self,
        total: Ratio,
        minimum: Option<&Threshold>,
        files: impl IntoIterator<Item = (String, Ratio)>,
    ) {
        let counted = |name, ratio: Ratio, minimum| PageStatementCount {
            name,
            covered: ratio.covered(),
            total: ratio.total(),
            percent: ratio.percent(minimum),
        };
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by(|one, other| one.1.compare(other.1).then_with(|| one.0.cmp(&other.0)));
        self.statements = Some(PageStatements {
            total: counted(String::new(), total, minimum),
            files: files.into_iter().map(|(name, ratio)| counted(name, ratio, None)).collect(),
        });
    }
}
