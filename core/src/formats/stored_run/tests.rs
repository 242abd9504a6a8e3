use std::collections::BTreeSet;

use proptest::prelude::*;

use super::RunId;
use super::names::Keys;
use crate::testing::{path, seeded};

#[test]
fn a_run_id_is_one_plain_segment() {
    for id in ["42", "main-2026.1", "2026-12-25T10:00:00+01:00", "été 3", "..a"] {
        assert_eq!(id.parse::<RunId>().unwrap().folder().as_str(), format!("test-runs/{id}"));
    }
    for id in ["", ".", "..", "a/b", "a\\b", "/a", "a\n", " a", "C:", &"a".repeat(201)] {
        assert!(id.parse::<RunId>().is_err(), "{id:?}");
    }
}

#[test]
fn namesakes_are_numbered_even_where_only_case_or_accents_differ() {
    let mut keys = Keys::default();
    let names = ["x/a.png", "y\\A.PNG", "a-2.png", "é", "e\u{301}", ".env", ".env", "x/.."];
    assert_eq!(
        names.map(|name| keys.claim(&path("f"), name).file_name().to_owned()),
        ["a.png", "A-2.PNG", "a-2-2.png", "é", "e\u{301}-2", ".env", ".env-2", "file"]
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_key_is_new_and_directly_inside_its_folder(
        names in prop::collection::vec("[aA2é./\\\\: \n-]{0,6}|é{90,140}\\.x", 0..30),
    ) {
        let (mut keys, mut seen, folder) = (Keys::default(), BTreeSet::new(), path("run/kind"));
        for name in names {
            let key = keys.claim(&folder, &name);
            prop_assert_eq!(&key.parent(), &folder);
            prop_assert!(key.file_name().len() < 255 && !key.as_str().contains('\n'));
            prop_assert!(seen.insert(key.as_str().to_lowercase()));
        }
    }
}
