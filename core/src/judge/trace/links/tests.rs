use crate::config::LinkBy;
use crate::formats::artifact::Artifact;
use crate::judge::trace::{Matrix, Request, trace};
use crate::testing::folder;
use crate::{Problems, Project, ProjectPath};

/// Each case is `classname|name`, with `|skipped` or `|failure` if it did not pass.
fn traced(files: &[(&str, &str)], cases: &[&str], listed: Option<&str>) -> Matrix {
    let case = |case: &&str| {
        let parts = Vec::from_iter(case.split('|'));
        let note = parts.get(2).map(|note| format!("<{note}/>")).unwrap_or_default();
        format!("<testcase classname=\"{}\" name=\"{}\">{note}</testcase>", parts[0], parts[1])
    };
    let junit = format!("<testsuite>{}</testsuite>", String::from_iter(cases.iter().map(case)));
    let files = folder(files);
    let project = Project::new(None, &files).unwrap();
    let request = Request {
        results: vec![Artifact::file("junit.xml", junit.as_bytes())],
        requirements: listed.map(|text| ("r.md", text.as_bytes())),
        project: Some(&project),
        link_by: vec![LinkBy::Name, LinkBy::Comment],
        ..Request::default()
    };
    trace(request, &mut Problems::default()).unwrap()
}

/// `id=name+name` for each requirement, and then the faults.
fn links(files: &[(&str, &str)], cases: &[&str]) -> String {
    let matrix = traced(files, cases, None);
    let linked = matrix.requirements.iter().map(|one| {
        let names = one.tests.iter().map(|test| test.test_id.split_once("::").unwrap().1);
        format!("{}={}", one.id, Vec::from_iter(names).join("+"))
    });
    Vec::from_iter(linked.chain(matrix.faults.iter().cloned())).join("; ")
}

#[test]
fn a_tag_is_a_known_id_or_a_slip_for_one_or_nothing() {
    let cases = [
        "c|[REQ-1, SYS_2] a",
        "[REQ-1] c|b[7]",
        "c|[utf-8][REQUEST-1][req-body][req0-5][UTF-8]",
        "c|[REQ-9][req-1][SYS 2]",
    ];
    let matrix = traced(&[], &cases, Some("# REQ-1\n# SYS_2"));
    assert_eq!(Vec::from_iter(matrix.requirements.iter().map(|one| one.tests.len())), [2, 1]);
    assert_eq!(matrix.unknown, ["REQ-9", "SYS 2", "req-1"]);
    assert_eq!(links(&[], &["c|[A-1][utf-8][UTF-8][py-3][7]"]), "A-1=[A-1][utf-8][UTF-8][py-3][7]");
}

#[test]
fn a_rust_comment_links_the_test_of_its_own_package_binary_and_module() {
    let test = "#[cfg(test)]\nmod tests {\n    /// confirms: A\n    #[rstest]\n    #[case(\n\n\")\")]\n    async fn stops() {}\n    #[test] fn starts() {}\n}\n";
    let files = [
        ("arm/Cargo.toml", "[package]\nname = 'arm'"),
        ("arm/src/brake/mod.rs", test),
        ("arm/tests/rig.rs", "// confirms: B\n#[test] fn stops() {}"),
    ];
    let others = [
        "arm|tests::stops",
        "leg|brake::tests::stops",
        "arm::rig|brake::tests::stops",
        "arm|brake::tests::starts",
        "arm::other|stops",
    ];
    let own = ["arm|brake::tests::stops::case_1", "arm/tests/rig.rs|stops"];
    assert_eq!(
        links(&files, &[&others[..], &own].concat()),
        "A=brake::tests::stops::case_1; B=stops"
    );
    assert_eq!(traced(&files, &others, None).faults.len(), 2);
}

#[test]
fn a_comment_links_the_tests_beneath_it_in_each_language() {
    let python = "class TestA:\n    # confirms: A\n    @pytest.mark.parametrize('x', [  # it's\n        1,\n    ])\n    def test_x(x): ...\n\n# confirms: B\nclass TestB:\n    def test_x(): ...\n";
    let script = "describe('arm', () => {\n  // confirms: A\n  it('stops', f);\n  it('stops at once', f);\n  /* confirms: B */\n  it.each([[')']])('lifts %d kg', f);\n});\n// confirms: C\ntest(`stops`, f);\n";
    let go = "// confirms: A\nfunc TestA(t *T) {\n\t// confirms: B\n\tt.Run(\"at once\", f)\n}\nfunc TestAB(t *T) {}\n";
    let java =
        "class ATest {\n  /**\n   * confirms: A\n   */\n  @Test\n  public void stops() {}\n}\n";
    for (file, cases, expected) in [
        (
            ("t/test_a.py", python),
            &["t.test_a.TestA|test_x[1]", "t.test_a.TestB|test_x", "t.test_b.TestA|test_x"][..],
            "A=test_x[1]; B=test_x",
        ),
        (
            ("a.test.js", script),
            &["c|arm stops", "c|arm &gt; stops at once", "arm|lifts 5 kg", "c| stops"],
            "A=arm stops; B=lifts 5 kg; C= stops",
        ),
        (
            ("a_test.go", go),
            &["m|TestA", "m|TestA/at_once", "m|TestAB", "n|TestA"],
            "A=TestA+TestA/at_once; B=TestA/at_once",
        ),
        (("a/ATest.java", java), &["a.ATest|stops()", "a.ATest|stopsLater()"], "A=stops()"),
        (
            ("a.cc", "// confirms: A\nTEST_P(Arm, Stops) {}"),
            &["All/Arm|Stops/0", "Leg|Stops"],
            "A=Stops/0",
        ),
        (
            ("a_spec.rb", "RSpec.describe Arm do\n  # confirms: A\n  it 'stops' do\n  end\nend"),
            &["c|Arm stops"],
            "A=Arm stops",
        ),
    ] {
        assert_eq!(links(&[file, ("go.mod", "module m")], cases), expected);
        let windows = format!("\u{feff}{}", file.1.replace('\n', "\r\n"));
        assert_eq!(links(&[(file.0, &windows), ("go.mod", "module m")], cases), expected);
    }
}

#[test]
fn a_comment_that_could_take_another_tests_pass_is_a_fault() {
    let astray =
        "a.js:1: `confirms: A` is not a whole comment of that form on the line right above a test";
    for (text, expected) in [
        ("// confirms: A\n\nit('stops', f);", astray),
        ("// confirms: A\n// it('starts', f);\nit('stops', f);", astray),
        ("it('stops', f); // confirms: A", astray),
        ("// confirms: A\nit(name, f);", astray),
        (
            "// confirms: A\nit('starts', f);",
            "a.js:1: `confirms: A` fits no result, so its test may not have run",
        ),
        ("// confirms:\nit('stops', f);", "a.js:1: `confirms: ` names no requirement"),
    ] {
        assert_eq!(links(&[("a.js", text)], &["c|stops"]), expected);
    }
    let twins = [("a.js", "// confirms: A\nit('stops', f);"), ("b.js", "it('stops', f);")];
    assert_eq!(
        links(&twins, &["c|stops"]),
        "a.js:1: `confirms: A` is above a test whose results cannot be told from another's; rename one"
    );
    assert_eq!(links(&twins, &["a.js|stops", "b.js|stops|failure"]), "A=stops");
}

#[test]
fn a_failure_that_may_be_the_linked_tests_counts() {
    let inherited = [(
        "test_a.py",
        "class TestA:\n    # confirms: A\n    def test_x(): ...\nclass TestB(TestA): ...",
    )];
    assert!(
        !traced(&inherited, &["test_a.TestA|test_x", "test_a.TestB|test_x|failure"], None).passed
    );
    let made = [(
        "a.js",
        "// confirms: A\ndescribe('arm', () => {\n  it('stops', f);\n  it(name, f);\n});",
    )];
    assert!(!traced(&made, &["c|arm stops", "c|arm lifts|failure"], None).passed);
    let defect = [("a.js", "// confirms: A\ntest.failing('stops', f);")];
    assert_eq!(traced(&defect, &["c|stops"], None).requirements[0].status.name(), "unconfirmed");
}

#[test]
fn a_pass_beside_a_link_that_is_nearly_lost_confirms_nothing() {
    for (text, cases) in [
        (
            "function contract() {\n  // confirms: A-1\n  test('closes', f);\n}",
            &["c|closes", "c|disc closes|failure"][..],
        ),
        (
            "// confirms: A-1\ndescribe('brake', () => {\n  it.skip('a', f);\n});\ndescribe('brake light', () => {\n  it.each([])('%s', f);\n});",
            &["a.js|brake a|skipped", "a.js|brake light on"],
        ),
        (
            "// confirms: A-1\ntest.skip.each([])('refuses %s', f);\ntest(name, f);",
            &["c|refuses 1|skipped", "c|refuses empty input"],
        ),
        (
            "// confirms: A-1\ntest.each([])('lifts %s', f);\ntest.each([])('lifts wet %s', f);",
            &["c|lifts sand", "c|lifts wet gravel|failure"],
        ),
        ("// confirms: A-1\ntest('holds', { fails: true }, f);", &["c|holds"]),
        ("test.failing('[A-1] holds', f);", &["c|[A-1] holds"]),
        ("test.todo('[A-1] holds');", &["c|[A-1] holds"]),
        ("// Confirms A-1\ntest('b', f);", &["c|[A-1] a", "c|b|failure"]),
        ("// confirms: A-1,\n// A-2\ntest('b', f);", &["c|b"]),
        ("", &["c|[A-1] a", "c|b[fast-A-1]|failure"]),
    ] {
        assert!(!traced(&[("a.js", text)], cases, Some("# A-1")).passed, "{text}");
    }
    let files = [
        ("test_a.py", "class TestA:\n    # confirms: A\n    def test_x(): ..."),
        ("test_b.py", "class TestB(TestA): ..."),
    ];
    assert!(!traced(&files, &["test_a.TestA|test_x", "test_b.TestB|test_x|failure"], None).passed);
    let docstring = [("test_a.py", "def test_x():\n    \"\"\"confirms: A-1\"\"\"")];
    assert!(!traced(&docstring, &["c|[A-1] a", "test_a|test_x|failure"], None).passed);
}

#[test]
fn a_script_that_cannot_be_read_is_an_error_since_it_may_hold_an_expected_failure() {
    let junit = r#"<testsuite><testcase name="[A-1] holds"/></testsuite>"#;
    let nothing = folder(&[]);
    let project = Project::of_files(None, &nothing, [ProjectPath::parse("a.js").unwrap()].into());
    let request = Request {
        results: vec![Artifact::file("junit.xml", junit.as_bytes())],
        project: Some(&project),
        link_by: vec![LinkBy::Name],
        ..Request::default()
    };
    let error = trace(request, &mut Problems::default()).err();
    assert_eq!(error.map(|error| error.code), Some("unreadable"));
}
