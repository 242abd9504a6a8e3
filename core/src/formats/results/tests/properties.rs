//! What holds for any JUnit document.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{from_json, read_as, read_junit, to_json, to_junit};
use crate::Problems;
use crate::base::xml;
use crate::formats::results::{Strictness, read_json};
use crate::testing::seeded;

/// Text as it stands in a document, in an attribute or an element.
fn text() -> impl Strategy<Value = String> {
    let pieces = &[
        "a",
        "é",
        " ",
        "\n",
        "\r\n",
        "\t",
        ":",
        "::",
        ",",
        "1",
        "0.0015",
        "\"",
        "]]&gt;",
        "&lt;&amp;",
        "&#13;",
        "&#10;",
        "&#0;",
        "\x1b",
        "␛",
        "\u{ffff}",
        "␦",
        "\u{85}",
        "\u{2028}",
        "😀",
    ];
    vec(select(pieces), 0..4).prop_map(|pieces| pieces.concat())
}

fn attributes(names: &'static [&str]) -> impl Strategy<Value = String> {
    let value = prop_oneof![3 => text(), 1 => select(&["notrun", "failed", "12", "1,5", "9e9"]).prop_map(String::from)];
    (subsequence(names, 0..=names.len()), vec(value, names.len())).prop_map(|(names, values)| {
        names.iter().zip(values).map(|(name, value)| format!(" {name}='{value}'")).collect()
    })
}

fn property() -> impl Strategy<Value = String> {
    let names = &[
        "ticket",
        "roboticks.nodeid",
        "roboticks.confirms",
        "roboticks.tags",
        "roboticks.deadline_ms",
        "roboticks.requires_sim",
        "roboticks.fault_injection",
        "roboticks.mcap",
        "roboticks.attach.logs",
        "roboticks.unknown",
    ];
    let value = prop_oneof![3 => text(), 1 => select(&["null", r#"{"b": 0.30000000000000004, "a": []}"#]).prop_map(String::from)];
    (select(names), value).prop_map(|(name, value)| {
        format!("<properties><property name='{name}' value='{value}'/></properties>")
    })
}

fn stream() -> impl Strategy<Value = String> {
    (select(&["system-out", "system-err"]), text())
        .prop_map(|(name, text)| format!("<{name}>{text}</{name}>"))
}

fn note() -> impl Strategy<Value = String> {
    let names = &["failure", "error", "skipped", "warning", "flakyFailure", "rerunError"];
    let trace = text().prop_map(|text| format!("<stackTrace>{text}</stackTrace>"));
    let body = vec(prop_oneof![text(), stream(), trace], 0..3);
    (select(names), attributes(&["message", "type", "time"]), body).prop_map(
        |(name, attributes, body)| format!("<{name}{attributes}>{}</{name}>", body.concat()),
    )
}

fn document() -> impl Strategy<Value = String> {
    let detail = || prop_oneof![3 => property(), 1 => stream(), 1 => note()];
    let case =
        (attributes(&["name", "classname", "time", "file", "line", "status"]), vec(detail(), 0..5))
            .prop_map(|(attributes, body)| {
                format!("<testcase{attributes}>{}</testcase>", body.concat())
            });
    let version = || {
        select(&["", "1", "2", "3"]).prop_map(|version| match version {
            "" => String::new(),
            _ => format!(" roboticks_schema_version='{version}'"),
        })
    };
    let child = prop_oneof![4 => case, 1 => detail()].prop_recursive(3, 12, 3, move |child| {
        (version(), attributes(&["name", "time", "tests", "hostname"]), vec(child, 0..4)).prop_map(
            |(version, attributes, body)| {
                format!("<testsuite{version}{attributes}>{}</testsuite>", body.concat())
            },
        )
    });
    (version(), vec(child, 0..4))
        .prop_map(|(version, body)| format!("<testsuites{version}>{}</testsuites>", body.concat()))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn junit_to_json_and_back_is_a_fixed_point(document in document(), is_strict: bool) {
        let read = |xml: &str| read_as(xml, is_strict.into()).0;
        let results = read(&document);
        let json = to_json(&results);
        let (from_json, problems) = from_json(&json);
        prop_assert!(!problems.iter().any(|problem| problem.is_error()), "{problems:?}");
        prop_assert_eq!(&to_json(&from_json), &json);
        for junit in [to_junit(&from_json), to_junit(&results)] {
            prop_assert!(!junit.chars().any(xml::is_illegal));
            prop_assert_eq!(&to_json(&read(&junit)), &json);
        }
    }

    /// An empty set of links sends each case the long way, and changes nothing else.
    #[test]
    fn the_short_way_writes_the_same_json(document in document()) {
        let mut results = read_as(&document, Strictness::Lenient).0;
        let mut bare = results.cases.clone();
        for case in &mut bare {
            (case.links, case.notes, case.attributes) = Default::default();
        }
        results.cases.extend([results.cases.clone(), bare].concat());
        let short = to_json(&results);
        results.cases.iter_mut().for_each(|case| _ = case.links_mut());
        prop_assert_eq!(short, to_json(&results));
    }

    #[test]
    fn no_prefix_reads_as_whole(document in document(), cut: prop::sample::Index) {
        let json = to_json(&read_as(&document, Strictness::Lenient).0);
        let prefix = |text: &str| text.as_bytes()[..cut.index(text.trim_end().len())].to_vec();
        let (strictness, problems) = (Strictness::Lenient, &mut Problems::default());
        prop_assert!(read_junit(&mut &prefix(&document)[..], strictness, problems).is_err());
        prop_assert!(read_json(&mut &prefix(&json)[..], strictness, problems).is_err());
    }
}
