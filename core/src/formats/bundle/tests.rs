//! Exit precedence and the rules of `run.json`. `tests/cli/go` drives whole bundles.

use serde_json::{Value, json};

use super::RunStatus;
use super::verdict::{Events, Facts, Gate, Outcome};
use crate::Problems;

const PASS: Facts = Facts {
    cancelled: None,
    child: Some(0),
    is_whole: true,
    events: Events::NoFailure,
    coverage: Gate::Met,
    reports_written: true,
    allow_failures: false,
};

#[test]
fn arch_013_each_failure_outranks_those_before_it() {
    let unwritten = Facts { reports_written: false, ..PASS };
    let below = Facts { coverage: Gate::Unmet, ..unwritten };
    let damaged = Facts { is_whole: false, ..below };
    let failed = Facts { child: Some(7), ..damaged };
    let cancelled = Facts { cancelled: Some(143), ..failed };
    let statuses = [PASS, unwritten, below, damaged, failed, cancelled].map(Facts::exit_status);
    assert_eq!(statuses, [0, 2, 3, 2, 7, 143]);
}

#[test]
fn arch_003_only_two_states_of_all_exit_zero() {
    let mut all = vec![PASS];
    let mut vary = |changes: &[fn(Facts) -> Facts]| {
        let varied: Vec<_> =
            all.iter().flat_map(|facts| changes.iter().map(|change| change(*facts))).collect();
        all.extend(varied);
    };
    vary(&[|f| Facts { cancelled: Some(130), ..f }]);
    vary(&[
        |f| Facts { child: None, ..f },
        |f| Facts { child: Some(1), ..f },
        |f| Facts { child: Some(256), ..f },
    ]);
    vary(&[|f| Facts { is_whole: false, ..f }]);
    vary(&[
        |f| Facts { events: Events::FailedTest, ..f },
        |f| Facts { events: Events::Crash, ..f },
        |f| Facts { events: Events::FailedBuild, ..f },
    ]);
    vary(&[
        |f| Facts { coverage: Gate::Unmet, ..f },
        |f| Facts { coverage: Gate::Unmeasured, ..f },
    ]);
    vary(&[|f| Facts { reports_written: false, ..f }]);
    vary(&[|f| Facts { allow_failures: true, ..f }]);
    let green =
        all.iter().filter(|facts| facts.exit_status() == 0 || facts.outcome() == Outcome::Passed);
    let green: Vec<_> = green.map(|f| (f.child, f.events, f.allow_failures, f.outcome())).collect();
    let expected = [
        (Some(0), Events::NoFailure, false, Outcome::Passed),
        (Some(0), Events::NoFailure, true, Outcome::Passed),
        (Some(1), Events::FailedTest, true, Outcome::Failed),
    ];
    assert_eq!(green, expected);
}

fn binding(name: &str) -> Value {
    json!({"name": name, "size": 0, "sha256": "a".repeat(64)})
}

/// A valid document with some members replaced.
fn status_with(changes: &Value) -> String {
    let mut status = json!({
        "schema": "tested/run/v1", "child_started": true, "exit_code": 0, "capture_complete": true,
        "started_at": "2025-01-06T10:00:00Z", "files": [binding("coverage.out"), binding("test_output.jsonl")],
    });
    status.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    status.to_string()
}

/// Where each fault is, or its code if it has no pointer.
fn faults(text: &str) -> Vec<String> {
    let mut problems = Problems::default();
    let status = RunStatus::read(text.as_bytes(), &mut problems);
    assert_eq!(status.is_none(), problems.has_errors());
    let place = |problem: crate::Diagnostic| match problem.location {
        Some(crate::Location::Pointer(pointer)) => pointer.into(),
        _ => problem.code.to_owned(),
    };
    problems.into_vec().into_iter().map(place).collect()
}

#[test]
fn run_json_may_not_contradict_itself() {
    let cancelled = |signal, status| json!({"interrupted": true, "cancellation": "signal", "cancellation_signal": signal, "recommended_exit_code": status});
    let policy = |covered, satisfied| json!({"minimum": "50", "actual": "50", "covered": covered, "statements": 4, "available": true, "satisfied": satisfied});
    let events = || binding("test_output.jsonl");
    for (changes, expected) in [
        (json!({}), &[][..]),
        (cancelled("terminated", 143), &[]),
        (
            json!({"interrupted": true, "cancellation": "deadline", "recommended_exit_code": 130}),
            &[],
        ),
        (json!({"coverage_policy": policy(2, true)}), &[]),
        (json!({"schema": "tested/run/v2"}), &["/schema"]),
        (json!({"extra": 1}), &["/extra"]),
        (json!({"exit_code": -1}), &["/exit_code"]),
        (json!({"duration_ns": -1}), &["/duration_ns"]),
        (json!({"child_started": false, "duration_ns": 1}), &["/exit_code", "/duration_ns"]),
        (json!({"signal": "killed"}), &["/signal"]),
        (json!({"interrupted": true}), &["/interrupted"]),
        (json!({"cancellation": "deadline", "recommended_exit_code": 130}), &["/interrupted"]),
        (json!({"cancellation_signal": "interrupt"}), &["/cancellation_signal"]),
        (cancelled("terminated", 130), &["/recommended_exit_code"]),
        (cancelled("interrupt", 143), &["/recommended_exit_code"]),
        (json!({"finished_at": "2025-01-06T10:30:00+01:00"}), &["/finished_at"]),
        (json!({"started_at": "yesterday"}), &["/started_at"]),
        (json!({"files": []}), &["/files"]),
        (
            json!({"files": [events(), events(), binding("../x")]}),
            &["/files/1/name", "/files/2/name"],
        ),
        (json!({"files": [["test_output.jsonl", 0, "a".repeat(64)]]}), &["/files/0"]),
        (
            json!({"files": [{"name": "test_output.jsonl", "size": 0, "sha256": "A".repeat(64)}]}),
            &["/files/0/sha256"],
        ),
        (json!({"coverage_policy": policy(5, true)}), &["/coverage_policy/covered"]),
        (json!({"coverage_policy": policy(1, true)}), &["/coverage_policy/satisfied"]),
        (
            json!({"coverage_policy": policy(2, true), "files": [events()]}),
            &["/coverage_policy/available"],
        ),
        (
            json!({"coverage_policy": {"minimum": "1e1", "available": true, "satisfied": false}}),
            &["/coverage_policy/minimum", "/coverage_policy/available"],
        ),
    ] {
        assert_eq!(faults(&status_with(&changes)), expected, "{changes}");
    }
}

#[test]
fn run_json_is_one_bounded_value_with_no_member_twice() {
    let valid = status_with(&json!({}));
    for (text, expected) in [
        (valid.replace("\"exit_code\":0", "\"exit_code\":1,\"exit_code\":0"), "invalid-value"),
        (valid.replacen("\"size\":0", "\"size\":0,\"size\":0", 1), "/files/0"),
        (format!("{valid} {{}}"), "malformed-json"),
        (valid.clone() + &" ".repeat(1 << 20), "too-large"),
    ] {
        assert_eq!(faults(&text), [expected]);
    }
}
