//! Tests of whole per-test folders, and of the other formats that name tests.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;

use super::*;
use crate::formats::artifact::{Artifact, validate};
use crate::formats::coverage::model::{Attribution, Coverage, FileCoverage, Line};
use crate::formats::coverage::parity_json;
use crate::testing::{folder, path, seeded};
use crate::{MemoryFolder, Problems, Ratio, Snapshot};

const MANIFEST: &str = r#"{"version":1,"kind":"parity-per-test-coverage","reports":[{"test":"A","path":"reports/a.json"},{"test":"B","path":"reports/b.json"}]}"#;
const REPORT_A: &str = r#"{"version":1,"test":"A","files":[{"path":"a.c","totalExecutableLines":3,"coveredLines":[4,5]},{"path":"b.c","totalExecutableLines":2,"coveredLines":[]}]}"#;
const REPORT_B: &str = r#"{"version":1,"test":"B","files":[{"path":"a.c","totalExecutableLines":2,"coveredLines":[6,7]}]}"#;

fn plain_set() -> MemoryFolder {
    folder(&[(INDEX, MANIFEST), ("reports/a.json", REPORT_A), ("reports/b.json", REPORT_B)])
}

fn edited(mut set: MemoryFolder, file: &str, old: &str, new: &str) -> MemoryFolder {
    let text = String::from_utf8(set[file].clone()).unwrap();
    assert!(text.contains(old), "{file} does not hold {old}");
    set.insert(path(file), text.replacen(old, new, 1).into());
    set
}

/// Each error as its code and its place.
fn errors(set: MemoryFolder) -> Vec<String> {
    let problems = validate(Artifact::folder("set", set), Default::default()).problems;
    let show = |problem: Diagnostic| match problem.location {
        Some(location) => format!("{} {location}", problem.code),
        None => format!("{} {}", problem.code, problem.file.unwrap()),
    };
    problems.into_iter().filter(Diagnostic::is_error).map(show).collect()
}

fn read_sound(set: &MemoryFolder) -> (Coverage, Option<Evidence>) {
    let mut problems = Problems::default();
    let read = read(set, &mut problems).unwrap();
    assert_eq!(problems.into_vec(), []);
    read
}

fn measured(files: &[(&str, &[(u32, u64)])]) -> Coverage {
    let file = |lines: &[(u32, u64)]| FileCoverage {
        lines: lines.iter().map(|&(number, hits)| Line { number, hits }).collect(),
        ..FileCoverage::default()
    };
    let files = files.iter().map(|(name, lines)| (path(name), file(lines)));
    Coverage { files: files.collect(), ..Coverage::default() }
}

fn run(test: &str) -> TestRun {
    TestRun { test: test.into(), file: path(&format!("tests/{test}.c")), duration_ms: 7 }
}

fn written_set(order: [&str; 2]) -> MemoryFolder {
    let (mut writer, mut set) = (SetWriter::new(), MemoryFolder::new());
    for test in order {
        let coverage = match test {
            "A" => measured(&[("a.c", &[(1, 3), (2, 0)]), ("empty.c", &[]), ("z.c", &[(9, 0)])]),
            _ => measured(&[("a.c", &[(3, 1), (4, 0)])]),
        };
        set.extend([writer.add(run(test), &coverage).unwrap()]);
    }
    set.extend(writer.finish(Snapshot::default()));
    set
}

#[test]
fn every_clause_of_the_manifest_is_enforced() {
    for (old, new, expected) in [
        (":1,", ":1.0,", "unsupported-version /version"),
        (":1,", r#":"1","#, "unsupported-version /version"),
        (r#""version":1,"#, "", "missing-member /version"),
        (r#""version":1,"#, r#""version":1,"version":1,"#, "duplicate-member /version"),
        ("parity-per", "other-per", "wrong-kind /kind"),
        (r#""reports":"#, r#""reports":{},"x":"#, "invalid-value /reports"),
        (r#"{"test":"A","path":"reports/a.json"}"#, "3", "invalid-value /reports/0"),
        (r#""test":"A","#, "", "missing-member /reports/0/test"),
        (r#""reports/a.json""#, "7", "invalid-value /reports/0/path"),
        ("reports/a", "/reports/a", "invalid-path /reports/0/path"),
        ("reports/a", "reports/../reports/a", "invalid-path /reports/0/path"),
        ("reports/a", "other/a", "invalid-path /reports/0/path"),
        ("reports/b", "reports/a", "duplicate-path /reports/1/path"),
        (r#""B""#, r#""A""#, "duplicate-test /reports/1/test, test-mismatch /test"),
        ("reports/a", "reports/c", "missing-file set/reports/c.json"),
        ("}]}", "}", "truncated line 1"),
    ] {
        assert_eq!(errors(edited(plain_set(), INDEX, old, new)).join(", "), expected);
    }
}

#[test]
fn every_clause_of_a_report_is_enforced() {
    let second = r#"{"path":"b.c","totalExecutableLines":2,"coveredLines":[]}"#;
    for (old, new, expected) in [
        (":1,", r#":1,"added":[],"#, ""),
        (":1,", ":1.0,", "unsupported-version /version"),
        (":1,", ":2,", "unsupported-version /version"),
        (r#""A""#, r#""C""#, "test-mismatch /test"),
        (r#""A""#, r#""""#, "invalid-value /test"),
        (r#""A","#, r#""A","test":"A","#, "duplicate-member /test"),
        (second, r#"["b.c",2,[]]"#, "invalid-value /files/1"),
        ("b.c", "0.c", "unsorted-files /files/1/path"),
        ("b.c", "a.c", "duplicate-path /files/1/path"),
        ("a.c", "/a.c", "invalid-path /files/0/path"),
        ("a.c", "../a.c", "invalid-path /files/0/path"),
        ("a.c", r"a\\a.c", "invalid-path /files/0/path"),
        (":3,", ":0,", "invalid-value /files/0/totalExecutableLines"),
        (":3,", ":1,", "too-many-lines /files/0/coveredLines"),
        ("4,5", "0,5", "invalid-value /files/0/coveredLines/0"),
        ("4,5", "4,4", "duplicate-line /files/0/coveredLines/1"),
        (
            "4,5",
            "4.5,5,4",
            "invalid-value /files/0/coveredLines/0, unsorted-lines /files/0/coveredLines/2",
        ),
        (REPORT_A, "", "empty set/reports/a.json"),
    ] {
        assert_eq!(errors(edited(plain_set(), "reports/a.json", old, new)).join(", "), expected);
    }
}

#[test]
fn without_evidence_coverage_still_never_exceeds_everything() {
    let (coverage, evidence) = read_sound(&plain_set());
    assert_eq!((coverage.files["a.c"].ratio(), evidence), (Ratio::new(4, 4), None));
    assert_eq!(coverage.files["b.c"].ratio(), Ratio::new(0, 2));
}

#[test]
fn a_set_is_the_same_in_any_order_and_takes_the_union_of_lines() {
    let set = written_set(["B", "A"]);
    assert_eq!(set, written_set(["A", "B"]));
    let (coverage, evidence) = read_sound(&set);
    let ratios: Vec<_> = coverage.files.values().map(FileCoverage::ratio).collect();
    assert_eq!(ratios, [Ratio::new(2, 4), None, Ratio::new(0, 1)]);
    assert_eq!(evidence.unwrap().test_files().next(), Some(("A", &path("tests/A.c"))));
}

#[test]
fn evidence_shows_any_edit_and_tolerates_added_members() {
    let report = format!("reports/{}.json", crate::slug("tests/A.c"));
    for (file, old, new, expected) in [
        (&*report, "[1]", "[1,2]", format!("digest-mismatch set/{report}")),
        (INDEX, "{", "{ ", "digest-mismatch set/index.json".into()),
        (EVIDENCE, "[1,2,3,4]", "[2,3,4]", "evidence-mismatch /files/a.c".into()),
        (EVIDENCE, r#""test":"A""#, r#""test":"C""#, "evidence-mismatch /reports".into()),
        (EVIDENCE, r#""version":1"#, r#""version":2"#, "invalid-value /version".into()),
        (EVIDENCE, "{", r#"{"added":{},"#, String::new()),
    ] {
        assert_eq!(errors(edited(written_set(["A", "B"]), file, old, new)).join(", "), expected);
    }
}

#[test]
fn reports_without_their_manifest_are_not_read_one_by_one() {
    let mut set = plain_set();
    set.remove(INDEX);
    assert_eq!(errors(set), ["missing-file set/index.json"]);
}

#[test]
fn a_repeated_test_and_a_run_with_no_line_are_refused() {
    let (mut writer, coverage) = (SetWriter::new(), measured(&[("a.c", &[(1, 0)])]));
    assert_eq!(writer.add(run("A"), &measured(&[("a.c", &[])])).unwrap_err().code, "no-coverage");
    writer.add(run("A"), &coverage).unwrap();
    assert_eq!(writer.add(run("A"), &coverage).unwrap_err().code, "duplicate-test");
}

#[test]
fn a_file_with_only_a_stated_figure_is_not_recorded_as_empty() {
    let mut coverage = measured(&[("a.c", &[(1, 1)]), ("summary.c", &[])]);
    coverage.files.get_mut("summary.c").unwrap().stated = Ratio::new(1, 2);
    let mut writer = SetWriter::new();
    writer.add(run("A"), &coverage).unwrap();
    assert!(writer.measured_files().eq([&path("a.c")]));
}

#[test]
fn only_our_own_files_make_a_replaceable_set() {
    for (file, text, is_ours) in [
        ("reports/a.json", "{", true),
        (EVIDENCE, "", true),
        ("notes.txt", "", false),
        ("reports/notes.txt", "", false),
        ("reports/mine.json", "{}", false),
        ("reports/0123456789abcdef.json", "{}", true),
        ("reports/mine/a.json", "", false),
        (INDEX, r#"{"kind":"search-index"}"#, false),
    ] {
        let mut set = plain_set();
        set.insert(path(file), text.into());
        assert_eq!(is_report_set(&set), is_ours, "{file}");
    }
}

/// Coverage that names the tests of every covered line. The empty name is outside any test.
fn named_coverage() -> impl Strategy<Value = Coverage> {
    let lines = btree_map(1..40_u32, btree_set("[Aé\"\\\\]{0,2}", 0..3), 0..8);
    btree_map("[a-c é]{1,2}/[x\"]\\.c", (lines, 0..12_u32), 1..5).prop_map(|files| {
        let mut coverage = Coverage { attribution: Attribution::Tests, ..Coverage::default() };
        for (name, (lines, total)) in files {
            let mut file = FileCoverage { executable: Some(total), ..FileCoverage::default() };
            for (number, tests) in lines {
                file.lines.push(Line { number, hits: (!tests.is_empty()).into() });
                for test in tests {
                    match &*test {
                        "" => file.outside_tests.push(number),
                        _ => file.tests.open().entry(test.into()).or_default().push(number),
                    }
                }
            }
            file.normalize();
            coverage.tests.extend(file.tests.names().cloned());
            coverage.files.insert(path(&name), file);
        }
        coverage
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_folder_reads_back_as_written(coverage in named_coverage()) {
        prop_assume!(!coverage.tests.is_empty());
        prop_assert_eq!(read_sound(&split(&coverage).into_iter().collect()).0, coverage);
    }

    #[test]
    fn a_report_reads_back_as_written(coverage in named_coverage()) {
        prop_assume!(!coverage.tests.is_empty());
        let (mut bytes, mut problems) = (Vec::new(), Problems::default());
        write_report(&coverage, &mut bytes).unwrap();
        let back = read_report(&mut &*bytes, &mut problems).unwrap();
        let facts = |coverage: &Coverage| -> Vec<(ProjectPath, u64, Vec<u32>)> {
            let files = coverage.files.iter().filter(|(_, file)| file.executable_count() > 0);
            files.map(|(path, file)| (path.clone(), file.executable_count(), file.covered_lines().collect())).collect()
        };
        prop_assert_eq!((facts(&back), problems.into_vec()), (facts(&coverage), vec![]));
    }

    #[test]
    fn parity_json_reads_back_as_written(mut coverage in named_coverage(), hundredths in 0..=10_000_u32) {
        coverage.stated = Ratio::from_percent(f64::from(hundredths) / 100.0);
        let (mut bytes, mut problems) = (Vec::new(), Problems::default());
        parity_json::write(&coverage, &mut bytes).unwrap();
        let back = parity_json::read(&mut &*bytes, &mut problems).unwrap();
        let files: BTreeMap<_, _> = back.files.into_iter().map(|(name, file)| (path(&name), file)).collect();
        let back = Coverage { files, tests: back.tests, attribution: back.attribution, stated: back.stated };
        prop_assert_eq!((back, problems.into_vec()), (coverage, vec![]));
    }
}
