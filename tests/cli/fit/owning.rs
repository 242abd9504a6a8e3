//! The ways in which a test owns a source.

use super::{owners, scripted};
use crate::support::Scratch;

#[test]
fn a_glob_adds_to_the_pattern_and_a_name_replaces_it() {
    let map = "file_map: {'in/*.js': api.test.sh, in/c.js: 'x*.test.sh', 'in/[d].js': x1.test.sh}";
    let project = scripted(
        "",
        map,
        &[("api", "api in/a in/b"), ("in/b", "in/b"), ("x1", "in/c in/[d]"), ("x2", "in/c")],
    );
    assert_eq!(owners(&project, &["test"], 0), "api:api [d]:x1 a:api b:b,api c:x1,x2");

    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    project.git(&["rm", "test/x2.test.sh"]);
    assert_eq!(owners(&project, &["test", "--since=main"], 0), "c:x1");
}

#[test]
fn a_wide_glob_turns_no_source_into_a_test() {
    let project = scripted("", "file_map: {a.js: '../**'}", &[("all", "a b")]);
    assert_eq!(owners(&project, &["test"], 1), "a:all b:");
}

#[test]
fn a_file_that_is_mapped_to_itself_is_an_error() {
    let project = scripted("", "file_map: {a.js: ../src/a.js}", &[("b", "a b")]);
    project.parity(&["test"]).exits(1).says("`src/a.js` is mapped to itself");
}

#[test]
fn a_test_declares_its_sources_once_the_key_is_set() {
    let project = scripted("pair_by_covers: false", "", &[("all", "a b c")]);
    project.edit("test/all.test.sh", "printf 'SF:src/a", "# covers: src/a.js, b.js, edge cases\r\n  # @covers ..\\src\\c.js\n# covers: gone.js\nprintf 'SF:src/a");
    assert_eq!(owners(&project, &["test"], 1), "a: b: c:");
    project.edit("parity.yaml", "covers: false", "covers: true");
    assert_eq!(owners(&project, &["check"], 0), "a:all b:all c:all");
    project.parity(&["check"]).says("all.test.sh:3: says that it covers `gone.js`");

    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    project.edit("test/all.test.sh", "# @covers ..\\src\\c.js", "");
    assert_eq!(owners(&project, &["test", "--since=main"], 1), "a:all b:all c:");
}

#[test]
fn a_php_test_owns_the_class_that_it_covers() {
    let class = |space, name| {
        format!(
            "<?php\nnamespace {space};\nclass {name} {{\n  function run() {{\n    return 1;\n  }}\n}}\n"
        )
    };
    let test = "<?php\nrequire 'src/Cart.php';\n/** @covers \\Shop\\Cart */\nclass OrderTest extends PHPUnit\\Framework\\TestCase {\n\
        function testRuns() { $this->assertSame(1, (new Shop\\Cart)->run()); }\n}\n";
    let project = Scratch::new(&[
        ("composer.json", "{}"),
        ("src/Cart.php", &class("Shop", "Cart")),
        ("src/Old/Cart.php", &class("Shop\\Old", "Cart")),
        ("tests/OrderTest.php", test),
    ]);
    project.parity(&["init"]).exits(0);
    assert_eq!(owners(&project, &["test"], 1), "Cart:OrderTest Cart:");
}

#[test]
fn the_link_rule_is_a_default_only_for_php_sources() {
    let project = scripted("", "", &[("a", "a")]);
    assert!(!project.parity(&["test"]).exits(0).stdout.contains("Link"));
    project.edit("parity.yaml", "extension: .js", "extension: [.js, .php]");
    project.parity(&["check"]).exits(0).prints("Link");
    scripted("", "enforce_coverage_link: true", &[("a", "a")])
        .parity(&["test"])
        .exits(1)
        .prints("Only PHP tests");
}

#[test]
fn a_namesake_that_an_entry_passes_over_is_named() {
    let project = scripted("", "file_map: {a.js: all.test.sh}", &[("all", "a"), ("a", "a")]);
    project.parity(&["test"]).exits(0).says("so test/a.test.sh is not its own test");
    project.edit("parity.yaml", "all.test.sh", "[all.test.sh, a.test.sh]");
    assert!(!project.parity(&["check"]).exits(0).stderr.contains("warning"));
}

#[test]
fn a_glob_does_not_fail_a_file_that_only_declares() {
    let project = scripted(
        "",
        "file_map: {'*.js': a.test.sh}\nskip_declarations: true\nmin_coverage: 80",
        &[("a", "a")],
    );
    project.write("src/index.js", "export * from './a.js';\n");
    assert_eq!(owners(&project, &["test"], 0), "a:a");
    project.write("src/index.js", "run();\n");
    assert_eq!(owners(&project, &["test"], 1), "a:a index:a");
}

#[test]
fn a_declared_name_is_the_source_of_the_test_s_own_package() {
    let other =
        "  - {name: Web, paths: {source: web/src, test: web/test}, test: {include: [web/test]}}";
    let project = scripted("pair_by_covers: true", &format!("\n{other}"), &[("b", "a b")]);
    project.write("web/src/a.js", "run();\n");
    project.write("web/test/a.js", "a helper");
    for name in ["a.js", "src/../web/src/a.js"] {
        let record = "printf 'SF:web/src/a.js\\nDA:1,1\\nend_of_record\\n'";
        project.write("web/test/all.test.sh", format!("\u{feff}# covers: {name}\n{record}"));
        assert_eq!(owners(&project, &["test"], 1), "a: b:b a:all");
    }
}
