use proptest::prelude::*;

use super::*;
use crate::formats::artifact::read_coverage;
use crate::show::matrix as render;
use crate::testing::{folder, seeded};

/// A `<testcase>` with these attributes, that confirms `ids` and holds `outcome`.
fn case(attributes: &str, ids: &str, outcome: &str) -> String {
    let link = format!(r#"<property name="roboticks.confirms" value="{ids}"/>"#);
    format!("<testcase {attributes}><properties>{link}</properties>{outcome}</testcase>")
}

fn run(
    cases: &str,
    requirements: Option<&str>,
    request: Request<'_>,
) -> Result<Matrix, Diagnostic> {
    let junit = format!("<testsuite>{cases}</testsuite>");
    let results = vec![Artifact::file("junit.xml", junit.as_bytes())];
    let requirements = requirements.map(|text| ("r.yaml", text.as_bytes()));
    trace(Request { results, requirements, ..request }, &mut Problems::default())
}

fn statuses(matrix: &Matrix) -> Vec<&str> {
    matrix.requirements.iter().map(|requirement| requirement.status.name()).collect()
}

#[test]
fn a_failing_repeat_that_wrote_no_link_still_counts() {
    let cases = case(r#"name="a""#, "R", "") + r#"<testcase name="a"><error/></testcase>"#;
    assert_eq!(statuses(&run(&cases, None, Request::default()).unwrap()), ["failing"]);
}

#[test]
fn a_case_that_stands_for_missing_tests_fails_the_trace_and_an_unlinked_failure_does_not() {
    for (attributes, outcome, passed) in [
        ("classname='a' name='b'", "<failure/>", true),
        ("classname='a' name='b'", "<error message='failed on setup'/>", true),
        ("classname='adds' name='adds'", "<failure/>", true),
        ("classname='' name='TestMain'", "", true),
        (r#"classname='a' name='"after each" hook for "b"'"#, "<failure/>", false),
        (
            "classname='a.js' name='rig > b'><skipped/></testcase><testcase classname='a.js' name='rig'",
            "<failure/>",
            false,
        ),
        ("time='0.000'", "", false),
        ("classname='vitest unhandled errors' name='Uncaught Exception: gone'", "<error/>", false),
        ("classname='tax' name='tax'", "<skipped message='Unable to find executable'/>", false),
        ("classname='unittest.loader._FailedTest' name='test_a'", "<error/>", false),
        ("classname='' name='setUpClass (test_a.Brakes)'", "<error/>", false),
        ("classname='Test suite failed to run' name='a.test.js'", "<error/>", false),
        ("classname='com.a.BTest' name='initializationError'", "<error/>", false),
        ("classname='test' name='/ci/a.test.js'", "<failure message='test failed'/>", false),
        (r#"classname='a' name='"before all" hook for "b"'"#, "<failure/>", false),
    ] {
        let other = format!("<testcase {attributes}>{outcome}</testcase>");
        let matrix = run(&(case(r#"name="a""#, "R", "") + &other), None, Request::default());
        assert_eq!(matrix.unwrap().passed, passed, "{other}");
    }
}

#[test]
fn a_suite_that_hides_its_tests_fails_the_trace() {
    for (suite, passed) in [
        (
            "<testsuite name='a/b'><testcase name='a/b'><error message='exited with error code 142'/></testcase></testsuite>",
            false,
        ),
        ("<testsuite name='s'><testcase name='b'/></testsuite><!-- fail 1 -->", false),
        ("<testsuite name='s' failures='1'/>", false),
        ("<testsuite name='s' tests='2' errors='1'><testcase name='b'/></testsuite>", false),
        (
            "<testsuite name='s' tests='2' failures='1'><testcase name='b'><flakyFailure/></testcase></testsuite>",
            true,
        ),
        ("<testsuite name='s' tests='0' failures='0'/>", true),
    ] {
        let matrix = run(&(case("name='a'", "R", "") + suite), None, Request::default());
        assert_eq!(matrix.unwrap().passed, passed, "{suite}");
    }
}

#[test]
fn a_known_defect_outweighs_a_pass_and_a_skip_does_only_if_all_are_required() {
    for (outcome, expected) in [
        ("<skipped type='pytest.xfail'/>", "unconfirmed"),
        ("<skipped message='an expected failure'/>", "unconfirmed"),
        ("<skipped type='todo'/><failure/>", "unconfirmed"),
        ("<properties><property name='fail' value=''/></properties>", "unconfirmed"),
        ("<skipped type='pytest.skip' message='no rig'/>", "confirmed"),
    ] {
        let cases = case("name='a'", "R", "") + &case("name='b'", "R", outcome);
        assert_eq!(
            statuses(&run(&cases, None, Request::default()).unwrap()),
            [expected],
            "{outcome}"
        );
        let all = run(&cases, None, Request { require_all: true, ..Request::default() });
        assert_eq!(statuses(&all.unwrap()), ["unconfirmed"]);
    }
}

#[test]
fn a_case_that_ended_before_its_link_or_ran_nothing_is_not_overlooked() {
    let jest = |cases: String| format!("<testsuite tests='1' timestamp='2026'>{cases}</testsuite>");
    for (cases, expected) in [
        (
            case("name='a[drum]'", "R", "") + "<testcase name='a[disc]'><error/></testcase>",
            "failing",
        ),
        (
            case("name='a[1]'", "R", "")
                + "<testcase name='a[2]'><skipped type='pytest.xfail'/></testcase>",
            "unconfirmed",
        ),
        (
            case("name='TestA'", "R", "")
                + "<testcase name='TestA/b'/><testcase name='TestA/b/c'><skipped/></testcase>",
            "unconfirmed",
        ),
        (
            case("name='TestA'", "R", "")
                + "<testcase name='TestA/b'/><testcase name='TestA/c'><skipped/></testcase>",
            "confirmed",
        ),
        (
            jest(case("name='a' time='0'", "R", "") + "<testcase name='b' time='0.1'/>"),
            "unconfirmed",
        ),
        (jest(case("name='a' time='0'", "R", "") + "<testcase name='b' time='0'/>"), "unconfirmed"),
        (jest(case("name='a' time='0.1'", "R", "") + "<testcase name='b' time='0'/>"), "confirmed"),
    ] {
        assert_eq!(
            statuses(&run(&cases, None, Request::default()).unwrap()),
            [expected],
            "{cases}"
        );
    }
}

#[test]
fn the_earliest_time_of_the_run_is_given_as_it_is_written() {
    let suites = [
        "Fri, 01 Jan 2027 00:00:00 GMT",
        "Wed, 30 Dec 2026 09:00:00 GMT",
        "2026-12-30T08:00:00-05:00",
    ];
    let suites = String::from_iter(suites.map(|time| format!("<testsuite timestamp='{time}'/>")));
    assert_eq!(
        run(&suites, None, Request::default()).unwrap().made_from.run_time.unwrap(),
        "Wed, 30 Dec 2026 09:00:00 GMT"
    );
}

#[test]
fn a_review_needs_no_test_and_excuses_no_failure() {
    let listed = "- {external_id: P, title: p}\n- {external_id: Q, title: q}\n\
        - {external_id: R, title: r, parent_external_id: [P, Q], verification: Analysis, record: AR-1}";
    for (outcome, expected) in
        [(None, "reviewed"), (Some(""), "reviewed"), (Some("<failure/>"), "failing")]
    {
        let cases = outcome.map(|outcome| case("name='a'", "R", outcome)).unwrap_or_default();
        let matrix = run(&cases, Some(listed), Request::default()).unwrap();
        assert_eq!((statuses(&matrix), matrix.passed), (vec![expected; 3], expected == "reviewed"));
    }
    let to_test =
        run("", Some(&listed.replace("title: p", "title: p, method: Test")), Request::default());
    assert_eq!(statuses(&to_test.unwrap()), ["gap", "reviewed", "reviewed"]);
    let unrecorded = run("", Some(&listed.replace("AR-1", "''")), Request::default());
    assert_eq!(statuses(&unrecorded.unwrap()), ["gap"; 3]);
}

#[test]
fn an_enforced_deadline_must_be_shown_to_be_met() {
    for (time, deadline, outcome, listed, enforced) in [
        (r#"time="0.1""#, "100", "", 0, "confirmed"),
        (r#"time="0.101""#, "100", "", 1, "failing"),
        ("", "100", "", 0, "failing"),
        (r#"time="0.1""#, "soon", "", 0, "failing"),
        (r#"time="9""#, "100", "<skipped/>", 0, "unconfirmed"),
    ] {
        let property = format!(r#"<property name="roboticks.deadline_ms" value="{deadline}"/>"#);
        let cases = case(&format!(r#"name="a" {time}"#), "R", outcome)
            .replace("<properties>", &format!("<properties>{property}"));
        let lenient = run(&cases, None, Request::default()).unwrap();
        assert_eq!((lenient.over_deadline.len(), lenient.passed), (listed, outcome.is_empty()));
        let strict = run(&cases, None, Request { enforce_deadlines: true, ..Request::default() });
        assert_eq!(statuses(&strict.unwrap()), [enforced], "{time} {deadline}");
    }
}

#[test]
fn ids_match_however_their_accents_and_quotes_are_written() {
    let listed = "- {external_id: \"E\u{301}-1\", title: a}\n- {external_id: 7, title: 7}";
    assert!(
        run(&case(r#"name="a""#, "É-1, 7", ""), Some(listed), Request::default()).unwrap().passed
    );
    let json = r#"[{"external_id": "R", "title": "\ud83d\ude00", "asil": {"level": "B"}}]"#;
    let matrix = run("", Some(json), Request::default()).unwrap();
    assert_eq!(matrix.requirements[0].title.as_deref(), Some("😀"));
}

#[test]
fn a_faulty_requirements_file_is_refused_at_its_line() {
    let first = "- {external_id: A, title: a}\n";
    for (second, message) in [
        ("- {external_id: A, title: b}", "`A` is listed twice"),
        ("- {id: B, title: b}", "needs its `external_id`"),
        ("- {external_id: B}", "needs its `title`"),
        ("- B", "needs its `external_id`"),
        ("- {external_id: 1.10, title: b}", "needs quotes"),
        ("- {external_id: 'B,C', title: b}", "a comma separates ids"),
        ("- {external_id: B, title: [b]}", "expected text"),
        ("- {external_id: B, title: b, parent_external_id: C}", "there is no requirement `C`"),
        ("- {external_id: B, title: b, parent_external_id: B}", "go in a circle"),
        ("- {external_id: B, title: b, children: [{external_id: C, title: c}]}", "`C` is nested"),
        ("- {external_id: B, title: b: c}", "not valid YAML"),
    ] {
        let error = run("", Some(&format!("{first}{second}")), Request::default()).unwrap_err();
        let shown = error.to_string();
        assert!(shown.starts_with("r.yaml:2: ") && shown.contains(message), "{second}: {shown}");
        assert_eq!(error.code, "requirements-invalid");
    }
}

#[test]
fn a_very_deep_chain_of_parents_is_no_trouble() {
    let item =
        |n| format!(r#"{{"external_id":"R{n}","title":"t","parent_external_id":"R{}"}}"#, n - 1);
    let chain = Vec::from_iter((1..20_000).map(item)).join(",");
    let listed = format!(r#"[{{"external_id":"R0","title":"t"}},{chain}]"#);
    let matrix =
        run(&case(r#"name="a""#, "R19999", ""), Some(&listed), Request::default()).unwrap();
    assert!(matrix.passed);
    assert!(render::text(&matrix).len() < 2 << 20);
}

#[test]
fn a_case_is_credited_with_its_own_file_or_with_none() {
    let tests = [
        "tests/unit/test_arm.py",
        "tests/system/test_arm.py",
        "tests/Unit/CartTest.php",
        "web/cart.js",
        "depot/stock/stock_test.go",
    ];
    let mut files = Vec::from_iter(tests.map(|test| (test, "func TestCount(t *testing.T) {}")));
    files.extend([("src/all.txt", ""), ("depot/go.mod", "module example.com/depot")]);
    let files = folder(&files);
    let project = Project::new(None, &files).unwrap();
    // The first test runs line 1, the second line 2, and so on.
    let record =
        |(index, test)| format!("TN:{test}\nSF:src/all.txt\nDA:{},1\nend_of_record\n", index + 1);
    let lcov: String = tests.into_iter().enumerate().map(record).collect();
    let lcov = Artifact::file("lcov.info", lcov.as_bytes());
    let reading = read_coverage(lcov, &project, None, &mut Problems::default()).unwrap();

    for (attributes, line) in [
        (r#"name="t" classname="tests.unit.test_arm""#, Some(1)),
        (r#"name="t[0.5]" classname="tests.system.test_arm.TestStop""#, Some(2)),
        (r#"name="t" classname="test_arm""#, None),
        (r#"name="t" classname="tests.other.test_arm""#, None),
        (r#"name="t" file="C:\ci\tests\system\test_arm.py""#, Some(2)),
        (r#"name="t" classname="tests.unit.test_arm" file="tests/base.py""#, None),
        (r#"name="t" classname="Tests.Unit.CartTest""#, Some(3)),
        (r#"name="t" classname="Tests.Feature.CartTest""#, None),
        (r#"name="t" classname="web/cart.js""#, Some(4)),
        (r#"name="t" classname="cart""#, None),
        (r#"name="TestCount/empty" classname="example.com/depot/stock""#, Some(5)),
        (r#"name="TestCount" classname="example.com/other/stock""#, None),
    ] {
        let request =
            Request { coverage: Some(&reading), project: Some(&project), ..Request::default() };
        let matrix = run(&case(attributes, "R", ""), None, request).unwrap();
        let lines: Vec<_> =
            matrix.requirements[0].code.iter().flat_map(|code| code.lines.clone()).collect();
        assert_eq!(lines, Vec::from_iter(line), "{attributes}");
    }
}

const OUTCOMES: [&str; 4] = ["", "<skipped/>", "<failure/>", "<error/>"];

/// The rule as the docs state it, from best to worst.
fn expected(at: usize, parents: &[Option<usize>], links: &[(usize, usize)]) -> usize {
    let has =
        |wanted: &[usize]| links.iter().any(|(id, outcome)| *id == at && wanted.contains(outcome));
    let own = [(has(&[2, 3]), 3), (has(&[0]), 0), (has(&[1]), 1)].into_iter().find(|(is, _)| *is);
    let children = (0..parents.len()).filter(|child| parents[*child] == Some(at));
    let children = children.map(|child| expected(child, parents, links));
    children.chain(own.map(|(_, rank)| rank)).max().unwrap_or(2)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_parent_is_as_bad_as_the_worst_beneath_it(
        picks in prop::collection::vec(prop::option::of(0..8_usize), 1..8),
        links in prop::collection::vec((0..8_usize, prop_oneof![4 => Just(0), 1 => 0..4_usize]), 0..16),
    ) {
        // Parents come later in the file than their children, and so form no cycle.
        let parent = |(index, pick): (usize, &Option<usize>)| pick.filter(|at| (index + 1..picks.len()).contains(at));
        let parents: Vec<_> = picks.iter().enumerate().map(parent).collect();
        let item = |(index, parent): (usize, &Option<usize>)| {
            let parent = parent.map_or("null".into(), |at| format!("R{at}"));
            format!("- {{external_id: R{index}, title: t, parent_external_id: {parent}}}\n")
        };
        let listed: String = parents.iter().enumerate().map(item).collect();
        let cases: String = (links.iter())
            .map(|(id, outcome)| case(r#"name="t""#, &format!("R{id}"), OUTCOMES[*outcome]))
            .collect();

        let matrix = run(&cases, Some(&listed), Request::default()).unwrap();
        let ranks: Vec<_> = (0..parents.len()).map(|at| expected(at, &parents, &links)).collect();
        let names = ranks.iter().map(|rank| ["confirmed", "unconfirmed", "gap", "failing"][*rank]);
        prop_assert_eq!(statuses(&matrix), Vec::from_iter(names));
        let all_known = links.iter().all(|(id, _)| *id < parents.len());
        prop_assert_eq!(matrix.passed, all_known && ranks.iter().all(|rank| *rank == 0));
    }
}
