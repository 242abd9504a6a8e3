//! What each reader makes of the ways in which producers write.

use super::Read;
use crate::formats::coverage::recording::Recording;
use crate::formats::coverage::{
    clover, cobertura, coveragepy, gcovr, go_profile, istanbul, jacoco, lcov, opencover,
    phpunit_xml, simplecov,
};
use crate::{Diagnostic, Problems, testing};

#[track_caller]
fn check(read: Read, input: &str, expected: &str) {
    assert_eq!(outline(|problems| read(&mut input.as_bytes(), problems)), expected);
}

/// Each file with its `line=hits`, branches, functions and tests, then each problem.
fn outline(read: impl FnOnce(&mut Problems) -> Result<Recording, Diagnostic>) -> String {
    let (mut problems, mut words) = (Problems::default(), Vec::new());
    let recording = read(&mut problems).unwrap_or_else(|error| {
        problems.push(error);
        Recording::default()
    });
    for (path, mut file) in recording.files {
        file.normalize();
        words.push(path);
        words.extend(file.lines.iter().map(|line| format!("{}={}", line.number, { line.hits })));
        words.extend(file.branches.iter().map(|branch| {
            let taken = branch.taken.map_or("-".into(), |hits| hits.to_string());
            format!("{}.{}.{}={taken}", branch.line, branch.block, branch.index)
        }));
        words
            .extend(file.functions.iter().map(|it| format!("{}@{}={}", it.name, it.line, it.hits)));
        words.extend(file.tests.iter().map(|(test, lines)| format!("{test}{lines:?}")));
        words.extend(file.executable.map(|count| format!("of {count}")));
        words.extend(file.stated.map(|ratio| ratio.to_string()));
    }
    words.extend(problems.into_vec().into_iter().map(|problem| {
        let place = problem.file.map(String::from).or(problem.location.map(|at| at.to_string()));
        format!("{}({})", problem.code, place.unwrap_or_default())
    }));
    words.join(" ")
}

#[test]
fn lcov_records() {
    for (records, expected) in [
        ("DA:2,1e+06,sum\r\nDA:1,0\nDA:2,1\nVER:x", "a 1=0 2=1000001"),
        (
            "DA:1,-4\nDA:x,1\nDA:0,1\nwhat",
            "a 1=0 negative-count(line 2) invalid-record(line 3) line-zero(line 4) invalid-record(line 5)",
        ),
        ("BRDA:1,e2,1,-\nBRDA:3,0,f(a, b),0\nBRDA:3,0,exit,5", "a 1.2.1=- 3.0.0=0 3.0.1=5"),
        ("FN:1,f\nFN:5,9,f\nFNDA:2,f\nFNDA:0,f", "a f@1=2 f@5=0"),
        ("FNDA:3,g\nFN:1,f\nFN:2,g\nFN:3,f\nFNDA:1,f\nFNDA:2,f", "a f@1=1 g@2=3 f@3=2"),
        ("FNL:7,4,8\nFNA:7,2,f(a,b)", "a f(a,b)@4=2"),
        ("LF:4\nLH:1", "a of 4 25%"),
        ("LF:4", "missing-totals(line 3)"),
        ("DA:1,18446744073709551615", "a 1=0 negative-count(line 2)"),
        (
            "DA:1,1\nBRDA:1,None,1,0\nBRDA:x\nFN:x,f\nFN:1,g\nFNDA:x,g",
            "a 1=1 1.0.1=0 g@1=0 invalid-detail(line 3)",
        ),
        ("b {\n}\nDA:1,1", "a\nb {\n} 1=1"),
        ("DA:1,1\nSF:b", "b 1=1 truncated(line 3)"),
    ] {
        check(lcov::read, &format!("SF:a\n{records}\nend_of_record"), expected);
    }
    check(
        lcov::read,
        "TN:t\nSF:a\nDA:1,1\nDA:2,0\nend_of_record\nSF:b\nDA:3,1\nend_of_record\n",
        "a 1=1 2=0 t[1] b 3=1 t[3]",
    );
    check(lcov::read, "SF:a\nDA:1,1\n", "truncated(line 2)");
    check(lcov::read, "SF:a.js\nwhat\nend_of_record", "a.js invalid-record(line 2)");
    check(lcov::read, "SF:data:,f() {\n}\n", "truncated(line 2)");
    check(lcov::read, "SF:a\nend_of_record\nS", "truncated(line 3)");
}

#[test]
fn go_blocks() {
    for (profile, expected) in [
        (
            "count\nm/a: b.go:1.5,2.3 1 2\nm/a: b.go:2.4,3.1 1 0\nm/a: b.go:5.1,5.1 0 1\n",
            "m/a: b.go 1=2 2=2 3=0",
        ),
        ("count\na:1.1,1.9 1 2\nb:1.1,1.9 1 0\nmode: atomic\na:1.1,1.9 1 3\n", "a 1=5 b 1=0"),
        ("set\na:1.1,1.9 1 1\na:1.1,1.9 1 1\n", "a 1=1"),
        ("count\na:1.1,4.1 1 0\na:2.1,2.9 1 7\n", "a 1=0 2=7 3=0 4=0"),
        ("set\nmode: count\n", "invalid-record(line 2)"),
        ("set\na:3.1,2.1 1 1\na:9.1,1.1 1 1\na:4.1,4.9 1 0\n", "a 4=0 reversed-block(line 2)"),
        ("count\na:1.1,1.9 1 1", "truncated(line 2)"),
        ("set\na:1.1,4000000000.1 1 1\n", "too-large(line 2)"),
        ("set\na:1.1,15000000.1 1 1\nb:1.1,15000000.1 1 1\n", "too-large()"),
    ] {
        check(go_profile::read, &format!("mode: {profile}"), expected);
    }
}

#[test]
fn clover_lines() {
    let methods = "<line num='1' type='method' name='f' count='1'/><line num='3' type='method' name='g' count='0'/><line num='4' type='stmt' count='0'/>";
    for (content, expected) in [
        (
            &*format!("{methods}<metrics statements='2' coveredstatements='1'/>"),
            "a 1=1 4=0 f@1=1 g@3=0 50%",
        ),
        (
            &format!("{methods}<metrics statements='1' coveredstatements='0'/>"),
            "a 4=0 f@1=1 g@3=0 0%",
        ),
        (
            "<line num='1' type='cond' count='4' truecount='1' falsecount='2'/>",
            "a 1=4 1.0.0=1 1.0.1=0 1.0.2=0",
        ),
        (
            "<line num='1' type='cond' count='1' truecount='1' falsecount='0' conditionals='3' coveredconditionals='2'/>",
            "a 1=1 1.0.0=1 1.0.1=1 1.0.2=0",
        ),
        (
            "<line num='x' type='method'/><line num='1' type='method' name='f'/><line num='2' type='cond' count='1' truecount='x' falsecount='1'/>",
            "a 2=1 2.0.0=0 f@1=0 invalid-detail(line 1)",
        ),
        (
            "<metrics><line num='1' count='1'/></metrics><class><line num='2' count='0'/></class>",
            "a 1=1 2=0",
        ),
        ("<metrics statements='4'/>", "a of 4 missing-totals()"),
        ("<line num='1' type='cond' truecount='3'  falsecount='2'/>", "a 1=5 1.0.0=3 1.0.1=2"),
        (
            "<metrics statements='4' coveredstatements='3'/><class><metrics statements='1' coveredstatements='1'/></class>",
            "a of 4 75%",
        ),
        (
            "<line num='x' count='1'/>\n<line num='2'/>",
            "a 2=0 invalid-attribute(line 1) missing-attribute(line 2)",
        ),
        ("<line num='1' type='cond' count='1' truecount='4000000000'/>", "too-large(line 1)"),
    ] {
        check(
            clover::read,
            &format!(
                "<coverage><project><file name='x' path='a'>{content}</file></project></coverage>"
            ),
            expected,
        );
    }
    check(clover::read, "<coverage><packages/></coverage>", "wrong-format(line 1)");
}

#[test]
fn cobertura_classes() {
    let listed = "<class name='A' filename='a'><lines><line number='1' hits='1'/></lines></class>";
    let method =
        "<methods><method name='f'><lines><line number='1' hits='2'/></lines></method></methods>";
    for (classes, expected) in [
        (
            &*format!(
                "<class filename='a'>{method}<lines><line number='1' hits='2' condition-coverage='50% (1/2)'/></lines></class>"
            ),
            "a 1=2 1.0.0=1 1.0.1=0 f@1=2",
        ),
        (&format!("{listed}{}", listed.replace("'A'", "'B'")), "a 1=2"),
        (&listed.repeat(2), "a 1=1 a 1=1"),
        (&format!("<class filename='b'>{method}<lines/></class>{listed}"), "b 1=2 f@1=2 a 1=1"),
        (
            &format!(
                "<class filename='b'>{}<lines/></class>{listed}",
                method.replace("name=", "hits='2' name=")
            ),
            "b f@1=2 a 1=1",
        ),
        (
            &format!("<class filename='b'>{}</class>", method.replace("'2'", "'x'")),
            "b 1=0 f@1=0 invalid-count(line 1)",
        ),
        (
            &listed.replace("hits=", "condition-coverage='(3/2)' hits="),
            "a 1=1 invalid-detail(line 1)",
        ),
        ("<class filename='a'/>", "a missing-totals()"),
        (
            "<class filename='a' line-rate='0,57'/><class filename='b' line-rate='0'><lines/></class>",
            "a 57% b 0%",
        ),
        (&format!("{listed}<class name='B' filename='a' line-rate='0.5'/>"), "a 1=1"),
        (&format!("{listed}<class filename='empty' line-rate='1'><lines/></class>"), "a 1=1 empty"),
        (
            &format!(
                "{listed}<class filename='echo' line-rate='0.6'><methods><method/></methods><lines/></class>"
            ),
            "a 1=1 echo",
        ),
    ] {
        check(
            cobertura::read,
            &format!("<coverage><packages>{classes}</packages></coverage>"),
            expected,
        );
    }
}

#[test]
fn cobertura_lines_under_a_method_join_those_of_the_class() {
    let one = "<line number='3' hits='0' condition-coverage='(0/1)'/>";
    let two = &*format!("<line number='1' hits='1' condition-coverage='(1/1)'/>{one}");
    for (root, method, lines, expected) in [
        ("", "", one, "a 1=1 3=0 3.0.0=- f@3=0"),
        ("", "", two, "a 1=1 3=0 3.0.0=- f@1=1"),
        ("", "hits='1'", two, "a 1=1 3=0 3.0.0=- f@1=1"),
        ("", "hits='0'", one, "a 1=1 f@3=0"),
        ("version='parity'", "", one, "a 1=1 f@3=0"),
    ] {
        let report = format!(
            "<coverage {root}><class filename='a'><methods><method name='f' {method}><lines>{lines}</lines></method></methods>\
            <lines><line number='1' hits='1'/></lines></class></coverage>"
        );
        check(cobertura::read, &report, expected);
    }
}

#[test]
fn jacoco_packages() {
    let report = "<report><group><package name='p'>\
        <class name='p/A' sourcefilename='A.java'><method name='f' desc='()V' line='1'>\
        <counter type='METHOD' missed='0' covered='1'/></method></class>\
        <sourcefile name='A.java'><line nr='1' mi='2' ci='3' mb='1' cb='1'/><line nr='2' mi='1' ci='0'/></sourcefile>\
        <sourcefile name='B.java'><counter type='INSTRUCTION' missed='3' covered='1'/></sourcefile>\
        </package></group></report>";
    check(jacoco::read, report, "p/A.java 1=1 2=0 1.0.0=1 1.0.1=0 A.f()V@1=1 p/B.java 25%");
}

#[test]
fn phpunit_folders() {
    let whole = "<phpunit><file name='A.php' path='/x'><totals><lines executable='4' executed='1'/></totals>\
        <class><method name='f' start='2' executable='4' executed='1'/></class>\
        <coverage><line nr='3'><covered by='S'/><covered by='T'/></line></coverage></file></phpunit>";
    for (href, document, expected) in [
        ("A.xml", whole, "x/A.php 3=2 f@2=1 S[3] T[3] of 4 25%"),
        ("A.xml", &whole[..80], "truncated(A.xml)"),
        ("A.xml", "<phpunit><file/></phpunit>", "missing-totals(A.xml)"),
        ("B.xml", whole, "unreadable(B.xml)"),
        ("../A.xml", whole, "unsafe-path(index.xml)"),
    ] {
        let index = format!(
            "<phpunit><project><directory><file href='{href}'/></directory></project></phpunit>"
        );
        let folder = testing::folder(&[("index.xml", &index), ("A.xml", document)]);
        assert_eq!(outline(|problems| phpunit_xml::read(&folder, problems)), expected);
    }
}

#[test]
fn jacoco_lines_with_no_instructions() {
    let totals = |covered, missed| {
        format!(
            "<line nr='1'/><line nr='2'/><counter type='LINE' covered='{covered}' missed='{missed}'/>"
        )
    };
    for (content, expected) in [
        (&*totals(2, 0), "a 1=1 2=1"),
        (&totals(0, 2), "a 1=0 2=0"),
        (&totals(1, 1), "a of 2 50%"),
        ("<counter type='LINE' covered='1' missed='3'/>", "a of 4 25%"),
        ("<line nr='1'/>", "a missing-totals()"),
        (
            "<line nr='1' mi='0' ci='0'/><line nr='2' mi='1' ci='0' cb='x' mb='1'/>",
            "a 2=0 2.0.0=- invalid-detail(line 1)",
        ),
    ] {
        let report = format!(
            "<report><package name=''><sourcefile name='a'>{content}</sourcefile></package></report>"
        );
        check(jacoco::read, &report, expected);
    }
}

#[test]
fn a_bad_branch_or_function_in_json_leaves_the_rest() {
    let at = r#"{"start": {"line": 1}}"#;
    let report = format!(
        r#"{{"a": {{"statementMap": {{"0": {at}}}, "s": {{"0": 1}},
        "fnMap": {{"0": {{"name": "f", "loc": {at}}}, "1": {{"loc": {{"start": {{"line": -1}}}}}}}}, "f": {{"0": "x", "1": 1}},
        "branchMap": {{"0": {{"loc": {at}}}}}, "b": {{"0": [2, "x"], "1": []}}}}}}"#
    );
    check(istanbul::read, &report, "a 1=1 1.0.0=2 1.0.1=0 f@1=0 invalid-detail(/a/f)");
    let report = r#"{"files": {"a": {"executed_lines": [1], "missing_lines": [],
        "executed_branches": [[-1, 2], [1, 2]], "functions": []}}}"#;
    check(coveragepy::read, report, "a 1=1 1.0.0=1 invalid-detail(/files/a)");
    let report = r#"{"t": {"coverage": {"a": {"lines": [1], "methods": 3,
        "branches": {"[:if, 0, 1, 0, 1, 9]": {"[:then, 1, 1, 0, 1, 9]": null, "x": 1}}}}}}"#;
    check(simplecov::read, report, "a 1=1 1.0.0=0 invalid-detail(/t/coverage/a)");
}

#[test]
fn gcovr_lines() {
    let report = r#"{"files": [{"file": "a", "lines": [
        {"line_number": 1, "count": 2, "branches": [{"count": 2}, {"count": 0, "gcovr/excluded": true}]},
        {"line_number": 2, "count": 0, "gcovr/noncode": true}, {"line_number": 3, "count": 0, "gcovr/excluded": true},
        {"line_number": 1, "count": 0, "branches": [{}]}],
        "functions": [{"name": "_Z1f", "demangled_name": "f()", "lineno": 1, "execution_count": 2}, {}]}]}"#;
    check(gcovr::read, report, "a 1=2 1.0.0=2 1.1.0=- f()@1=2 invalid-detail(/files/0)");
    check(
        gcovr::read,
        r#"{"files": [{"file": "a", "lines": [{"line_number": 1}]}]}"#,
        "invalid-value(/files/0/lines/0)",
    );
}

#[test]
fn opencover_points() {
    for (methods, expected) in [
        (
            "<Method><Name>System.Void A::F(B, C)</Name><FileRef uid='1'/><SequencePoints>\
            <SequencePoint vc='2' sl='3' el='4'/><SequencePoint vc='5' sl='3'/><SequencePoint vc='0' sl='16707566'/>\
            <SequencePoint vc='0' sl='7' fileid='2'/></SequencePoints>\
            <BranchPoints><BranchPoint vc='1' sl='3'/><BranchPoint vc='0' sl='3'/><BranchPoint vc='0'/></BranchPoints>\
            <MethodPoint vc='2' sl='9'/></Method>",
            "a 3=5 3.0.0=1 3.0.1=0 A::F(B, C)@3=2 b 7=0 invalid-detail(line 1)",
        ),
        (
            "<Method skippedDueTo='Attribute'><SequencePoints><SequencePoint vc='0' sl='1' fileid='1'/></SequencePoints></Method>",
            "",
        ),
        (
            "<Method><SequencePoints><SequencePoint sl='1' fileid='1'/></SequencePoints></Method>",
            "a 1=0 @1=0 missing-attribute(line 1)",
        ),
        (
            "<Method><SequencePoints><SequencePoint vc='1' sl='1' fileid='9'/></SequencePoints></Method>",
            "invalid-attribute()",
        ),
    ] {
        let report = format!(
            "<CoverageSession><Modules><Module><Files><File uid='1' fullPath='a'/><File uid='2' fullPath='b'/></Files>\
            <Classes><Class><Methods>{methods}</Methods></Class></Classes></Module></Modules></CoverageSession>"
        );
        check(opencover::read, &report, expected);
    }
}
