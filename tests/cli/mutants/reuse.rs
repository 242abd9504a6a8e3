//! Results are kept while they hold, through edits, Ctrl-C and shards.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{FEES, LAZY, STRONG, each, mutate, shop};

const TIP: &str = "def tip(price):\n    return price // 10\n";

#[test]
fn ids_and_results_outlast_moved_lines_but_not_an_edit_that_they_depend_on() {
    let project = shop(STRONG);
    let ids = each(&mutate(&project, &[], 0), "id");
    project.write("shop/fees.py", format!("# Fees.\n{TIP}\n{FEES}"));
    let run = project.parity(&["mutate", "--format=json"]).says("Trying 0 of 7 mutants; 5 reused");
    assert!(ids.split(' ').all(|id| run.stdout.contains(id)));

    project.edit("shop/fees.py", "return 5", "return 2 + 3");
    project.parity(&["mutate"]).says("Trying 5 of 7 mutants\n");
    project.parity(&["mutate", "--no-cache"]).says("Trying 5 of 7 mutants\n");
    project.write("tests/test_fees.py", LAZY);
    assert_eq!(each(&mutate(&project, &[], 0), "status"), "not-covered survived");
}

#[test]
fn a_weakened_helper_is_noticed() {
    let project = shop(
        "from shop.fees import fee\nfrom shop.same import same\n\ndef test_fee():\n    assert same([fee(100), fee(101)], [5, 0])\n",
    );
    project.write("shop/same.py", "def same(one, other):\n    return one == other\n");
    mutate(&project, &["shop/fees.py", "--min=100"], 0);
    project.edit("shop/same.py", "one == other", "True");
    mutate(&project, &["shop/fees.py", "--min=100"], 1);
}

#[test]
fn ctrl_c_keeps_what_is_done() {
    let project = shop("");
    let wait = format!(
        "import os, time\n\ndef test_tip():\n    while tip(50) != 5 and not os.path.exists({:?}):\n        time.sleep(0.1)\n",
        project.path("../go")
    );
    project.write("tests/test_fees.py", format!("{STRONG}{wait}"));
    project.write("shop/fees.py", format!("{FEES}{TIP}"));
    let mut child = project.parity_command(&["mutate"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("[1/7] about")));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(!project.parity(&["check"]).stdout.contains("Caught"));
    project.write("../go", "");
    project.parity(&["mutate"]).exits(0).says(" reused");
}

#[test]
fn shards_judge_their_own_sources_and_merge_into_the_whole() {
    let project = shop(STRONG);
    project.write("shop/tips.py", TIP);
    project
        .write("tests/test_tips.py", "from shop.tips import tip\n\ndef test_tip():\n    tip(50)\n");
    for (shard, folder, status) in [("1/2", "shards/1", 0), ("2/2", "shards/2", 1)] {
        mutate(&project, &["--shard", shard, "--output", folder, "--min=100"], status);
    }
    let merge = |arguments: &[&str]| project.parity(&[&["merge"], arguments].concat());
    merge(&["shards/1", "-o", ".parity/mutants"]).exits(1).says("missing: 2/2");
    merge(&["shards/1", "shards/1", "-o", ".parity/mutants"]).exits(1).says("repeated-shard");
    merge(&["shards/1", "shards/2", "-o", ".parity/per-test"])
        .exits(1)
        .says("holds the reports of `parity test`");
    merge(&["shards/1", "shards/2", "-o", ".parity/mutants"]).exits(0);
    project.parity(&["mutate"]).exits(0).says("Trying 0 of 7 mutants; 7 reused").prints("5 of 7");
    project.edit("shop/tips.py", "10", "20");
    mutate(&project, &["--shard=2/2", "--output=shards/2"], 0);
    merge(&["shards/1", "shards/2", "-o", ".parity/mutants"]).exits(1).says("foreign-shard");
}

#[test]
fn a_function_or_data_that_the_test_checks_with_is_watched() {
    let project = shop(
        "from shop.fees import *\n\ndef test_fee():\n    assert all(is_right(fee(int(price))) for price in open('data/prices.txt'))\n",
    );
    let source =
        "def fee(price):\n    return price + 5\ndef is_right(amount):\n    return amount == 7\n";
    for (path, text) in [
        ("shop/fees.py", source.replace("== 7", "is not None")),
        ("data/prices.txt", "2\n2\n".into()),
    ] {
        project.write("shop/fees.py", source);
        project.write("data/prices.txt", "2\n");
        mutate(&project, &["--min=100"], 0);
        project.write(path, text);
        project.parity(&["mutate"]).says("Trying 4 of 4 mutants\n");
    }
}
