use proptest::prelude::*;

use super::Cache;
use crate::Project;
use crate::source::imports::Imports;
use crate::source::language::Language;
use crate::source::skeleton::{Skeleton, Version};
use crate::testing::{folder, path, seeded};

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
            (".mocharc.cjs", "spec: ['test/**/alias.ts']"),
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

#[test]
fn only_measured_lines_may_change_in_a_language_with_no_grammar() {
    let version = |text| Version::new(&path("a.c"), text, || None).unwrap();
    let lines = [2.try_into().unwrap()];
    let skeleton = Skeleton::of(&version("#define A 1\nreturn 2;\n"), None, &lines).unwrap();
    assert!(skeleton.fits(&version("#define A 1\nreturn 0;\n")));
    assert!(!skeleton.fits(&version("#define A 0\nreturn 2;\n")));
    assert!(!skeleton.fits(&version("#define A 1\nreturn 2;\nint b;\n")));
}

/// A link into `fixtures/`, so that the packaged crate has a copy.
const STORED: &[u8] = include_bytes!("passes-v1.jsonl");
const PRODUCER: &str = "parity of today";

#[test]
fn the_cache_of_the_first_release_is_ignored_with_a_warning() {
    let warning = Cache::parse(STORED, PRODUCER).err().unwrap();
    assert!(warning.message.contains("it is from parity 0.1.0"), "{warning}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_cache_opens_unless_a_bit_is_flipped(at: prop::sample::Index, bit in 0..8_u8) {
        let mut bytes = Cache::default().into_bytes(PRODUCER);
        prop_assert!(Cache::parse(&*bytes, PRODUCER).is_ok());
        *at.get_mut(&mut bytes) ^= 1 << bit;
        prop_assert!(Cache::parse(&*bytes, PRODUCER).is_err());
    }
}
