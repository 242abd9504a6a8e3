//! Finds the reports in a folder, among a runner's HTML pages and other by-products.

use std::collections::BTreeMap;

use super::Format;
use super::detect::{Kind, Opened};
use super::request::Subject;
use crate::base::folder::Subfolder;
use crate::base::text;
use crate::formats::bundle::BundleFile;
use crate::formats::per_test::RunOutcome;
use crate::formats::{bundle, per_test};
use crate::{Code, Diagnostic, Folder, Problems, ProjectPath, Severity};

/// Content decides what a report is. A name only decides whether a file that is no report is
/// a damaged one or a by-product.
const COVERAGE_EXTENSIONS: [&str; 6] = ["xml", "json", "info", "lcov", "out", "cov"];
const RESULTS_EXTENSIONS: [&str; 4] = ["xml", "json", "jsonl", "trx"];

/// The reports of a folder, in path order. The root path stands for the folder itself.
pub(super) fn reports(
    folder: &dyn Folder,
    subject: Subject,
    problems: &mut Problems,
) -> Result<BTreeMap<ProjectPath, Format>, Diagnostic> {
    let files = folder.files().map_err(|cause| text::unreadable(&cause))?;
    let kind = |path: &ProjectPath| match folder.open(path).and_then(Opened::new) {
        Ok(opened) => opened.kind(),
        Err(cause) => Kind::Damaged(text::unreadable(&cause)),
    };
    let is_inside = |found: &BTreeMap<ProjectPath, Format>, path: &ProjectPath| {
        path.ancestors().any(|folder| found.contains_key(&folder))
    };

    // Folder artifacts come first, so that the files which belong to one are never opened here.
    let mut found = BTreeMap::new();
    let sets = per_test::find_report_sets(folder, &files);
    if subject == Subject::Results {
        // The JUnit files in these are read one by one, so their outcome is checked here.
        for set in &sets {
            let outcome = RunOutcome::read(&Subfolder::new(folder, set));
            let passed = outcome.and_then(|one| one.map_or(Ok(()), |one| one.require_passed()));
            problems.extend(passed.err().map(|error| error.in_file(set)));
        }
    } else {
        found.extend(sets.into_iter().map(|set| (set, Format::PerTest)));
        for path in files.iter().filter(|path| path.file_name() == "index.xml") {
            if let Kind::Index(format) = kind(path) {
                found.entry(path.parent()).or_insert(format);
            }
        }
    }
    let signs = [BundleFile::Events.name(), BundleFile::TestPage.name()];
    for path in files.iter().filter(|path| signs.contains(&path.file_name())) {
        if bundle::is_bundle(&Subfolder::new(folder, &path.parent())) {
            found.insert(path.parent(), Format::GoBundle);
        }
    }
    let (mut damaged, mut foreign) = (Vec::new(), None);
    for path in &files {
        if is_inside(&found, path) {
            continue;
        }
        match kind(path) {
            Kind::Report(format) | Kind::Index(format) | Kind::Part(format)
                if !subject.includes(format) => {}
            Kind::Other(..) if is_packed_report(path, subject) => {
                let warning = Diagnostic::warning("unrecognised", "passed over: it is compressed");
                damaged.push((path, warning.with_help("if it is a report, unpack it first")));
            }
            kind @ Kind::Other(..)
                if is_report_name(path.file_name(), subject)
                    || path.as_str().ends_with(".gcov") =>
            {
                foreign = foreign.or(kind.into_format().err().map(|error| error.in_file(path)));
            }
            Kind::Report(Format::Config) | Kind::Other(..) | Kind::Foreign => {}
            Kind::Report(format) => drop(found.insert(path.clone(), format)),
            kind => damaged.extend(complaint(path, kind, subject).map(|problem| (path, problem))),
        }
    }
    for (path, problem) in damaged.into_iter().filter(|(path, _)| !is_inside(&found, path)) {
        problems.push(problem.in_file(path));
    }
    // With no report, a format that is not read was probably meant as one.
    let hint = foreign.filter(|_| found.is_empty());
    problems.extend(hint.map(|error| Diagnostic { severity: Severity::Warning, ..error }));
    Ok(found)
}

/// Every report of a folder by its path, and what is wrong with the files that only look like one.
pub(crate) fn survey(folder: &dyn Folder) -> (BTreeMap<ProjectPath, Format>, Vec<Diagnostic>) {
    let mut problems = Problems::default();
    let found = reports(folder, Subject::Anything, &mut problems);
    (found.map_err(|error| problems.push(error)).unwrap_or_default(), problems.into_vec())
}

/// Whether a file's name is one that reports have.
pub(crate) fn may_be_report(path: &ProjectPath) -> bool {
    is_report_name(path.file_name(), Subject::Anything)
}

/// What to say of a file that may have been meant as a report.
fn complaint(path: &ProjectPath, kind: Kind, subject: Subject) -> Option<Diagnostic> {
    let name = path.file_name();
    let is_named_as_report = is_report_name(name, subject);
    match kind {
        _ if name.starts_with('.') => None,
        Kind::Damaged(error) if !is_named_as_report => error
            .is_any(&[Code::Empty, Code::Unreadable])
            .then(|| Diagnostic::warning(error.code, format!("passed over: {}", error.message))),
        Kind::Unknown(_) if !is_named_as_report => None,
        kind => kind.into_format().err(),
    }
}

fn is_report_name(name: &str, subject: Subject) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    extension.is_some_and(|found| {
        (subject != Subject::Results && COVERAGE_EXTENSIONS.contains(&&*found))
            || (subject != Subject::Coverage && RESULTS_EXTENSIONS.contains(&&*found))
    })
}

fn is_packed_report(path: &ProjectPath, subject: Subject) -> bool {
    let packed = path.file_name().rsplit_once('.').filter(|(_, end)| ["gz", "zip"].contains(end));
    packed.is_some_and(|(name, _)| is_report_name(name, subject))
}
