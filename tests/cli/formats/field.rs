//! Reports as they come from real projects: in packages, with only totals, and in other formats.

use super::LCOV;
use crate::support::{Scratch, fixture};

fn lcov(path: &str, hits: u32) -> String {
    format!("TN:\nSF:{path}\nDA:1,{hits}\nLF:1\nLH:{}\nend_of_record\n", hits.min(1))
}

#[test]
fn each_report_is_placed_by_where_it_lies() {
    let project = Scratch::new(&[]);
    let mut expected = String::new();
    for (package, hits) in [("", 0), ("packages/a/", 1), ("packages/b/", 2)] {
        project.write(format!("{package}lib/util.dart"), "a;\n");
        project.write(format!("{package}coverage/lcov.info"), lcov("lib/util.dart", hits));
        expected += &lcov(&format!("{package}lib/util.dart"), hits);
    }
    project.write(".gitignore", "coverage/\n");
    let files = ["coverage/lcov.info", "packages/a/coverage/lcov.info", "packages/b/coverage"];
    for inputs in [&files[..], &["."]] {
        let run = project.parity(&[&["convert", "--to=lcov"], inputs].concat()).exits(0);
        assert_eq!((&*run.stdout, &*run.stderr), (&*expected, ""));
    }
    let mut elsewhere =
        project.parity_command(&["convert", "lcov.info", "--to=lcov", "--root=../../.."]);
    let run = crate::support::Run::of(elsewhere.current_dir(project.path("packages/a/coverage")));
    assert_eq!(run.stdout, lcov("packages/a/lib/util.dart", 1));
}

#[test]
fn a_packages_report_does_not_pass_the_roots_namesake() {
    let config = "settings: {source_extension: .js, test_suffix: .test}\ncoverage_xml: pay/coverage\n\
        structure: [{paths: {source: src, test: test}, rules: [minimum-coverage: 80]}]";
    let project = Scratch::new(&[
        ("parity.yaml", config),
        ("src/a.js", "a();\n"),
        ("test/a.test.js", ""),
        ("pay/coverage/lcov.info", &lcov("src/a.js", 1)),
    ]);
    project.parity(&["check"]).exits(0);
    project.write("pay/src/a.js", "a();\n");
    project.parity(&["check"]).exits(1);
}

#[test]
fn convert_warns_once_of_paths_that_the_project_lacks() {
    let project = Scratch::new(&[("one", LCOV), ("two", LCOV), (".gitignore", "src/\n")]);
    let warnings = || project.parity(&["convert", "one", "two", "--to=lcov"]).exits(0).stderr;
    assert_eq!(
        warnings(),
        "warning[missing-source]: one: `src/a.js` is written, but the project has no such file\n  \
        help: give the project's folder with `--root DIR`, or say where it was with `--recorded-root PATH`\n"
    );
    project.write("src/a.js", "");
    assert_eq!(warnings(), "");
}

#[test]
fn totals_are_never_written_as_missed_lines() {
    let project = Scratch::copy_of(&fixture("projects/sensor"));
    project.write("jacoco.xml", std::fs::read(fixture("unread/gcovr-jacoco.xml")).unwrap());
    project.write("none.info", lcov("include/clamp.h", 0));
    for inputs in [&["jacoco.xml"][..], &["jacoco.xml", "none.info"]] {
        let convert =
            |to| project.parity(&[&["convert", "--test=T", "-o=out", "--to", to], inputs].concat());
        for to in ["report", "per-test", "lcov", "cobertura", "clover"] {
            convert(to).exits(2).says("cannot-convert").says("`include/clamp.h`");
        }
        convert("parity-json").exits(0);
        let files = project.json("out")["files"].clone();
        let figures = files
            .as_array()
            .unwrap()
            .iter()
            .map(|file| format!("{} {}", file["path"], file["coveragePercent"]));
        assert_eq!(
            figures.collect::<Vec<_>>().join(", ").replace('"', ""),
            "include/clamp.h 83.333333333333, src/adc/util.c 60.0, src/archive.c null, \
            src/net/util.c 75.0, src/old code/café.c null"
        );
        std::fs::remove_file(project.path("out")).unwrap();
    }
}

#[test]
fn a_path_with_line_breaks_loses_no_other_file() {
    let cobertura = super::COBERTURA.replace(
        "<classes>",
        "<classes><class filename='a&#10;b'><lines><line number='1' hits='1'/></lines></class>",
    );
    for report in [cobertura, format!("SF:data:,f() {{\r\n}}\r\nDA:1,1\r\nend_of_record\r\n{LCOV}")]
    {
        let project = Scratch::new(&[("report", &report), ("src/a.js", "")]);
        let run =
            project.parity(&["convert", "report", "--to=lcov"]).exits(0).says("it has line breaks");
        assert_eq!(run.stdout, "TN:\nSF:src/a.js\nDA:1,3\nDA:2,0\nLF:2\nLH:1\nend_of_record\n");
    }
}

#[test]
fn a_root_with_no_children_is_empty_and_not_cut_off() {
    for (report, code) in [
        ("<coverage/>", "no-coverage"),
        ("<coverage generated='1'>\n</coverage>\n", "no-coverage"),
        ("<report name='r'/>", "no-coverage"),
        ("<CoverageSession/>", "no-coverage"),
        ("<coverage>", "truncated"),
        ("<coverage></cov", "truncated"),
    ] {
        Scratch::new(&[("report", report)])
            .parity(&["convert", "report", "--to=lcov"])
            .exits(2)
            .says(code);
    }
}

#[test]
fn an_empty_report_among_others_only_warns() {
    let report = lcov("a.js", 1);
    let project = Scratch::new(&[("r/a.xml", "<coverage/>"), ("r/b.info", &report), ("a.js", "")]);
    let convert = |inputs: &[&str]| project.parity(&[&["convert", "--to=lcov"], inputs].concat());
    for inputs in [&["r"][..], &["r/a.xml", "r/b.info"], &["r/b.info", "r/a.xml"]] {
        assert_eq!(convert(inputs).exits(0).says("warning[no-coverage]: r/a.xml:").stdout, report);
    }
    convert(&["r/a.xml", "r/a.xml"]).exits(2).says("error[no-coverage]: r/a.xml:");
}

#[test]
fn other_formats_are_named_with_the_way_to_one_that_is_read() {
    let real = |name| std::fs::read_to_string(fixture("unread").join(name)).unwrap();
    for (report, name, way) in [
        (&*real("gcovr-summary.json"), "gcovr's summary", "`--json`"),
        (&real("gcovr-coveralls.json"), "Coveralls JSON", "--cobertura"),
        (&real("gcovr-sonarqube.xml"), "Sonar's generic coverage", "--cobertura"),
        (&real("archive.c.gcov"), "gcov's annotated source", "--json-format"),
        ("<assemblies><assembly/></assemblies>", "xUnit.net", "--logger trx"),
        ("<test-results/>", "NUnit 2", "--result"),
        ("<Root DotCoverVersion='1'><FileIndices/></Root>", "dotCover", "DetailedXML"),
        ("<results><modules/></results>", "Visual Studio", "Format=cobertura"),
        (
            r#"{"total": {"lines": {"pct": 50}}}"#,
            "Istanbul's coverage-summary.json",
            "`json` reporter",
        ),
        (r#"{"Till.dll": {"Cart.cs": {"Cart": {}}}}"#, "Coverlet's JSON", "--format cobertura"),
    ] {
        let project = Scratch::new(&[("reports/report.xml", report)]);
        for input in ["reports/report.xml", "reports"] {
            project
                .parity(&["convert", input, "--to=lcov"])
                .exits(2)
                .says(&format!("this is {name}"))
                .says(way);
        }
    }
}
