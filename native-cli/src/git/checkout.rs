//! The commit and the state of the working tree, for a result that says what it was made from.

use std::path::Path;

use parity_core::trace::Checkout;

use super::{Git, WorkingDiff};
use crate::console;

impl Git<'_> {
    /// `None` where git knows no commit. The `products` of this run, such as its results, are no change.
    pub(crate) fn checkout(self, products: &[&Path]) -> Option<Checkout> {
        let root = self.0;
        let commit =
            self.run_in_checkout(&["rev-parse", "--verify", "HEAD"]).ok()??.trim().to_owned();
        let changed = WorkingDiff::new(self, commit.clone()).ok()?.changed_files().ok()?;
        let products: Vec<_> =
            products.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_output = console::output_finder();
        let clean = changed.iter().all(|file| {
            let path = root.join(file.path.as_str());
            file.path.as_str().starts_with(".parity/")
                || products.iter().any(|product| path.starts_with(product) && *product != root)
                || is_output(&path)
        });
        Some(Checkout::new(commit, clean))
    }
}
