//! A file's name stays text, wherever its placeholder stands.

use std::process::Command;

use parity_core::template::{Values, expand_command};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{CONFIG, reported};
use crate::support::{Run, Scratch};

const NAME: &str = "it's \"$(touch expanded)\" `touch expanded`; {slug} $HOME * é &";

#[test]
fn a_name_full_of_quotes_is_one_word() {
    for command in [
        "sh {test} {coverage}",
        "sh \"{test}\" \"{coverage}\"",
        "sh '{test_abs}' '{coverage}'",
        "sh \"{project_root}/{test}\" {coverage}",
    ] {
        let scratch = Scratch::new(&[("parity.yaml", CONFIG)]);
        let (source, test) = (format!("src/{NAME}.sh"), format!("test/{NAME}_test.sh"));
        scratch.edit("parity.yaml", "sh {test} {coverage}", &format!(">-\n    {command}"));
        scratch.edit("parity.yaml", "{slug}.lcov", "{test_name}.lcov");
        scratch.write(&source, "true\n");
        scratch.write("covered", format!("SF:{source}\nDA:1,1\nend_of_record\n"));
        scratch.write(&test, "cp covered \"$1\"");
        scratch.parity(&["test"]).exits(0).prints(NAME);
        assert_eq!(reported(&scratch, &test, &source)["coveredLines"], serde_json::json!([1]));
        assert!(!scratch.path("expanded").exists());
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_real_shell_gives_every_value_back(value in r#"[ \t\n'"`$\\(){}*?!#~=%é.x-]{0,12}"#) {
        let template = r#"printf '%s|' {test} "<{test}>" '<{test}>' "$(printf '%s>' {test})" "$(printf '%s>' "{test}")" '{print}' "${UNSET:-}""#;
        let command = expand_command(template, &Values::from([("test".into(), value.clone())])).unwrap();
        let printed = Run::of(Command::new("sh").args(["-c", &command]).env_remove("UNSET")).stdout;
        prop_assert_eq!(printed, format!("{value}|<{value}>|<{value}>|{value}>|{value}>|{{print}}||"));
    }
}
