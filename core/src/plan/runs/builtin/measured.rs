//! From a built-in runner's report to the coverage of the project's sources.

use super::BuiltInRunner;
use crate::base::path::is_absolute;
use crate::config::preset::Preset;
use crate::formats::artifact::{Artifact, read_prepared};
use crate::formats::coverage::model::{Coverage, FileCoverage};
use crate::formats::coverage::recording::{PathKind, Recording};
use crate::judge::ownership::Layout;
use crate::{Code, Diagnostic, Problems, ProjectPath};

impl BuiltInRunner {
    /// Keeps the sources, and what else ran among them. A test may cover none.
    pub fn read_coverage(
        &self,
        report: Artifact<'_>,
        layout: &Layout<'_>,
        problems: &mut Problems,
    ) -> Result<Coverage, Diagnostic> {
        let folder = self.absolute(&self.settings.folder);
        // Two packages may both have `src/index.js`.
        let prepare = |recording: &mut Recording| {
            if matches!(recording.paths, PathKind::Plain) {
                let relative = recording.files.iter_mut().filter(|(name, _)| !is_absolute(name));
                relative.for_each(|(name, _)| *name = format!("{folder}/{name}"));
            }
        };
        let mut coverage =
            match read_prepared(report, None, layout.project, None, &prepare, problems) {
                Err(error) if error.is_any(&[Code::Empty, Code::NoCoverage]) => Coverage::default(),
                read => read?.coverage,
            };
        coverage.stated = None;
        coverage.files.retain(|path, file| {
            let is_among_sources =
                layout.structures().any(|(one, _)| one.source_folder.holds(path));
            layout.is_source(path)
                || (is_among_sources
                    && !layout.is_test_code(path)
                    && file.covered_lines().next().is_some())
        });
        if self.settings.preset == Preset::Cargo {
            coverage.files.iter_mut().for_each(|(path, file)| drop_test_lines(layout, path, file));
        }
        Ok(coverage)
    }
}

fn drop_test_lines(layout: &Layout<'_>, path: &ProjectPath, file: &mut FileCoverage) {
    let regions = layout.inline.regions.get(path).map(Vec::as_slice).unwrap_or_default();
    let is_product = |line: u32| !regions.iter().any(|region| region.contains(&line));
    // LLVM counts each instance of a generic function in its totals, and each line once in its list.
    (file.executable, file.stated) = (None, None);
    file.lines.retain(|line| is_product(line.number));
    file.branches.retain(|branch| is_product(branch.line));
    // Their names are mangled and differ from build to build. The outline tells the functions.
    file.functions.clear();
}
