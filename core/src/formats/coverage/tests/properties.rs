//! Laws of merging, and of writing and reading back.

use std::io::{self, Write};

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;

use super::Read;
use crate::formats::coverage::count::MOST_HITS;
use crate::formats::coverage::model::{Attribution, Block, Branch, FileCoverage, Function, Line};
use crate::formats::coverage::{Coverage, clover, cobertura, lcov, paths};
use crate::{Problems, Project, Ratio, testing};

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn merging_is_commutative_and_associative(a in coverage(), b in coverage(), c in coverage()) {
        prop_assert_eq!(merged(&a, &b), merged(&b, &a));
        prop_assert_eq!(merged(&merged(&a, &b), &c), merged(&a, &merged(&b, &c)));
        prop_assert_eq!(merged(&a, &Coverage::default()), a);
    }

    #[test]
    fn lcov_reads_back_as_written(coverage in coverage()) {
        let mut coverage = by_lines(coverage);
coverage.files.values_mut().for_each(keep_what_lcov_holds);
 let back = round_trip(&coverage, lcov::write, lcov::read);
        let has_spare_hits = |file: &FileCoverage| file.lines.iter().all(|line| {
            file.tests.all().filter(|ran| *ran == { line.number }).count() as u64 <= line.hits
        });
        if !coverage.files.values().all(has_spare_hits) {
            coverage.files.values_mut().for_each(|file| file.tests.open().clear());
        }
        prop_assert_eq!(back.files, coverage.files);
    }

    #[test]
    fn the_xml_formats_read_back_as_written(coverage in coverage()) {
        let mut coverage = by_lines(coverage);
        coverage.files.values_mut().for_each(keep_what_xml_holds);
        prop_assert_eq!(&round_trip(&coverage, cobertura::write, cobertura::read).files, &coverage.files);
        for file in coverage.files.values_mut() {
            file.stated = file.ratio();
        }
        prop_assert_eq!(round_trip(&coverage, clover::write, clover::read).files, coverage.files);
    }
}

#[test]
fn merging_adds_hits_and_keeps_only_true_figures() {
    let file = |lines: &[(u32, u64)], executable, stated| FileCoverage {
        lines: lines.iter().map(|&(number, hits)| Line { number, hits }).collect(),
        executable,
        stated: Ratio::new(stated, 4).filter(|_| stated > 0),
        ..FileCoverage::default()
    };
    for (mut one, other, expected) in [
        (
            file(&[(1, 2)], Some(4), 1),
            file(&[(1, 3), (2, 0)], Some(3), 1),
            file(&[(1, 5), (2, 0)], Some(4), 0),
        ),
        (
            file(&[(1, MOST_HITS)], Some(2), 0),
            file(&[(1, 1), (2, 1), (3, 1)], None, 0),
            file(&[(1, MOST_HITS), (2, 1), (3, 1)], None, 0),
        ),
        (file(&[], None, 1), file(&[], None, 3), file(&[], None, 3)),
        (
            file(&[], None, 3),
            file(&[(1, 0)], None, 0),
            FileCoverage { at_least: Ratio::new(3, 4), ..file(&[(1, 0)], None, 3) },
        ),
        (
            file(&[], None, 3),
            file(&[(1, 1)], None, 0),
            FileCoverage { at_least: Ratio::new(3, 4), ..file(&[(1, 1)], None, 0) },
        ),
    ] {
        one.merge(other);
        assert_eq!(one, expected);
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let holders = |path, executable| {
        let files = [(testing::path(path), FileCoverage { executable, ..FileCoverage::default() })];
        let coverage = Coverage { files: files.into(), ..Coverage::default() };
        [lcov::can_hold, cobertura::can_hold, clover::can_hold]
            .map(|check| check(&coverage).is_ok())
    };
    assert_eq!(holders("a", Some(3)), [false, false, false]);
    assert_eq!(holders("a\nb", None), [false, true, true]);
    assert_eq!(holders("a\x1bb", None), [true, false, false]);
}

fn merged(one: &Coverage, other: &Coverage) -> Coverage {
    let mut sum = one.clone();
    sum.merge(other.clone());
    sum
}

fn round_trip(
    coverage: &Coverage,
    write: fn(&Coverage, &mut dyn Write) -> io::Result<()>,
    read: Read,
) -> Coverage {
    let (mut bytes, mut problems, folder) = (Vec::new(), Problems::default(), testing::folder(&[]));
    write(coverage, &mut bytes).unwrap();
    let recording = read(&mut bytes.as_slice(), &mut problems).unwrap();
    let back = paths::place(
        recording,
        &Project::new(None, &folder).unwrap(),
        Default::default(),
        &mut problems,
    );
    assert_eq!(problems.into_vec(), []);
    back.unwrap()
}

/// Drops what none of the three formats holds.
fn by_lines(mut coverage: Coverage) -> Coverage {
    for file in coverage.files.values_mut() {
        (file.executable, file.stated, file.blocks, file.outside_tests) = Default::default();
    }
    coverage
}

/// LCOV 2 needs each function and branch on an executable line, and no two functions of one name.
fn keep_what_lcov_holds(file: &mut FileCoverage) {
    let is_listed = |line: u32| file.lines.iter().any(|listed| { listed.number } == line);
    let mut names = std::collections::BTreeSet::new();
    file.functions
        .retain(|function| is_listed(function.line) && names.insert(function.name.clone()));
    file.branches.retain(|branch| is_listed(branch.line));
}

/// XML names no tests, and holds only how many of a line's branches were taken.
fn keep_what_xml_holds(file: &mut FileCoverage) {
    file.tests.open().clear();
    file.functions.retain(|_| !file.lines.is_empty());
    let branches = std::mem::take(&mut file.branches);
    for line in &file.lines {
        let own = branches.iter().filter(|branch| branch.line == line.number);
        let taken = own.clone().filter(|branch| branch.taken > Some(0)).count() as u32;
        file.branches.extend((0..own.count() as u32).map(|index| {
            let taken = (line.hits > 0 || taken > 0).then_some((index < taken).into());
            Branch { line: line.number, block: 0, index, taken }
        }));
    }
}

fn coverage() -> impl Strategy<Value = Coverage> {
    let path =
        prop::sample::select(&["a.c", "b/<&\"é'>.c", "b/c d,e:f.c"][..]).prop_map(testing::path);
    (btree_map(path, file(), 1..3), ratio()).prop_map(|(files, stated)| {
        let tests = files.values().flat_map(|file| file.tests.names().cloned()).collect();
        Coverage { files, tests, attribution: Attribution::Tests, stated }
    })
}

fn file() -> impl Strategy<Value = FileCoverage> {
    let hits = || prop_oneof![3 => 0..4_u64, 1 => Just(MOST_HITS)];
    let line = (1..7_u32, hits()).prop_map(|(number, hits)| Line { number, hits });
    let branch = (1..7_u32, 0..2_u32, 0..2_u32, option::of(hits()))
        .prop_map(|(line, block, index, taken)| Branch { line, block, index, taken });
    let function = (1..7_u32, "f|g<a, &b>", hits()).prop_map(|(line, name, hits)| Function {
        line,
        name: name.into(),
        hits,
    });
    let block = (1..3_u32, 0..3_u32, hits()).prop_map(|(line, statements, hits)| Block {
        start: (line, 1),
        end: (line, 9),
        statements,
        hits,
    });
    let tests = btree_map("[ST]".prop_map(Into::into), vec(1..7_u32, 0..4), 0..3);
    let lists = (vec(line, 0..6), vec(branch, 0..5), vec(function, 0..4), vec(block, 0..3));
    (lists, tests, vec(1..7_u32, 0..3), option::of(0..8_u32), ratio()).prop_map(
        |((lines, branches, functions, blocks), tests, outside_tests, executable, stated)| {
            let mut file = FileCoverage {
                lines,
                executable,
                stated,
                tests: tests.into_iter().collect(),
                outside_tests,
                branches,
                functions,
                blocks,
                ..FileCoverage::default()
            };
            file.normalize();
            file
        },
    )
}

fn ratio() -> impl Strategy<Value = Option<Ratio>> {
    (0..5_u64, 0..5_u64).prop_map(|(covered, total)| Ratio::new(covered, total))
}
