//! The commit and the state of the working tree, for a result that says what it was made from.

use std::path::Path;

use parity_core::trace::Checkout;

use super::{Git, WorkingDiff};
use crate::console;

impl Git<'_> {
    /// `None` where git knows no commit. The `products` of this run, such as its results, are no change.
    pub(crate) fn checkout(self, products: &[&Path]) -> Option<Checkout> {
        let top = self.run_in_checkout(&["rev-parse", "--show-toplevel"]).ok()??;
        let top = Path::new(top.trim_end_matches('\n'));
        let commit = self.line(&["rev-parse", "--verify", "HEAD"]).ok()?;
        let changed = WorkingDiff::new(Git::new(top), commit.clone()).ok()?.changed_files().ok()?;
        let products: Vec<_> =
            products.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_output = console::output_finder();
        let clean = changed.iter().all(|file| {
            let path = top.join(file.path.as_str());
            // A folder of results may hold the tests too.
            let is_report = path.extension().is_some_and(|extension| {
                ["xml", "json", "jsonl", "trx"].iter().any(|known| extension == *known)
            });
            file.path.as_str().split('/').any(|name| name == ".parity")
                || products
                    .iter()
                    .any(|product| path == *product || (is_report && path.starts_with(product)))
                || is_output(&path)
        });
        Some(Checkout::new(commit, clean))
    }
}
