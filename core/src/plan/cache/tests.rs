use proptest::prelude::*;

use super::Cache;
use crate::source::imports::Imports;
use crate::source::language::Language;
use crate::source::skeleton::Skeleton;
use crate::testing::{folder, path, seeded};
use crate::{Project, Snapshot};

/// The files that lead to the first one.
#[track_caller]
fn check_importers(files: &[(&str, &str)], expected: &[&str]) {
    let (folder, start) = (folder(files), path(files[0].0));
    let project = Project::new(None, &folder).unwrap();
    let code = folder.keys().filter(|file| Language::of(file) == Language::of(&start));
    let imports = Imports::read(&project, &Vec::from_iter(code));
    let found = imports.reaching(&start).into_iter().filter(|file| **file != start);
    assert_eq!(found.map(|file| file.as_str()).collect::<Vec<_>>(), expected);
}

#[test]
fn imports_are_followed_through_other_files() {
    check_importers(
        &[
            ("src/cart/total.ts", ""),
            ("src/cart/index.ts", "\u{feff}// it's here\r\nexport * from './total.js'\r\n"),
            ("test/alias.ts", "await import(`@/cart`)"),
            ("test/folder.ts", "require('../src/cart/')"),
            ("test/other.ts", "import './total'; const total = 'cart'.split('.')"),
        ],
        &["src/cart/index.ts", "test/alias.ts", "test/folder.ts"],
    );
    check_importers(
        &[
            ("shop/tax.py", ""),
            ("shop/__init__.py", "from . import (\n    cart,\n    tax,\n)"),
            ("test_other.py", "from os import (path)\ntax = 1"),
            ("test_patch.py", "patch('pkg.tax.RATE')"),
            ("test_shop.py", "import shop"),
        ],
        &["shop/__init__.py", "test_patch.py", "test_shop.py"],
    );
    check_importers(
        &[
            ("app.go", ""),
            ("go.mod", "module example.com/app/v2 // root"),
            ("a/a.go", "import \"example.com/app/v2\""),
            ("a/a_test.go", ""),
            ("b/b_test.go", "import \"testing\""),
        ],
        &["a/a.go", "a/a_test.go"],
    );
}

fn skeleton(name: &str, text: &str, executable: &[u32]) -> Skeleton {
    let (folder, mut snapshot) = (folder(&[(name, text)]), Snapshot::default());
    let project = Project::new(None, &folder).unwrap();
    snapshot.record(&project, folder.keys()).unwrap();
    let lines: Vec<_> = executable.iter().map(|line| (*line).try_into().unwrap()).collect();
    Skeleton::read(&project, &snapshot, &path(name), &lines).unwrap()
}

#[test]
fn only_measured_code_may_change_within_a_skeleton() {
    let php =
        "<?php\nconst A = 1;\nfunction b($c = 2) {\n  return 3;\n}\nfunction d() {\n  // 4\n}\n";
    let fits = |text: &str, old, new| {
        skeleton("a.php", text, &[4]).fits(&path("a.php"), &text.replace(old, new))
    };
    assert!(fits(php, "return 3;", "if (1) {\n return '}';\n}"));
    for (old, new) in [("1", "0"), ("2", "0"), ("// 4", "exit;"), ("3;", "3; } function e() {")] {
        assert!(!fits(php, old, new), "{new}");
    }
    assert!(!fits(&format!("{php}// @codeCoverageIgnoreStart"), "3", "0"));

    let c = skeleton("a.c", "#define A 1\nreturn 2;\n", &[2]);
    assert!(c.fits(&path("a.c"), "#define A 1\nreturn 0;\n"));
    assert!(!c.fits(&path("a.c"), "#define A 0\nreturn 2;\n"));
    assert!(!c.fits(&path("a.c"), "#define A 1\nreturn 2;\nint b;\n"));
}

/// A link into `fixtures/`, so that the packaged crate has a copy.
const STORED: &[u8] = include_bytes!("passes-v1.jsonl");
const PRODUCER: &str = "parity 0.1.0 on x86_64 linux";

#[test]
fn a_stored_cache_opens_and_is_written_back_as_it_was() {
    let cache = Cache::parse(STORED, PRODUCER).unwrap();
    assert!(cache.duration_ms(&path("tests/ATest.php")).is_some());
    assert_eq!(cache.into_bytes(PRODUCER), STORED);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_cache_with_any_bit_flipped_is_refused(at in 0..STORED.len(), bit in 0..8_u8) {
        let mut bytes = STORED.to_vec();
        bytes[at] ^= 1 << bit;
        prop_assert!(Cache::parse(&*bytes, PRODUCER).is_err());
    }
}
