//! No runner passes a case that failed or never ran, or credits a file with the run of another.

use super::{figures, project};
use crate::support::Scratch;

fn configured(name: &str) -> Scratch {
    let project = project(name);
    project.parity(&["init"]).exits(0);
    project
}

/// The test owns no source, so nothing but its own result can fail the run.
#[test]
fn a_test_that_exits_with_0_before_a_failing_case_fails() {
    let python = "import sys, unittest\nclass A(unittest.TestCase):\n def test_a(self): pass\n\
        class B(unittest.TestCase):\n setUpClass = sys.exit\n def test_b(self): self.fail()\n";
    let ruby = "RSpec.describe('a') { it('a') {}; it('b') { exit }; it('c') { raise } }\n";
    for (name, test, text, cause) in [
        ("unittest", "tests/test_checkout.py", python, "SystemExit"),
        ("django", "shop/tests/test_checkout.py", python, "SystemExit"),
        ("rspec", "spec/checkout_spec.rb", ruby, "called `exit`"),
    ] {
        let project = configured(name);
        project.write(test, text);
        project.parity(&["test", test, "--no-check"]).exits(1).says(cause);
    }
}

#[test]
fn a_failing_case_of_ava_may_be_named_like_its_notice_of_an_empty_file() {
    let project = configured("ava");
    project.write(
        "test/checkout.js",
        "import test from 'ava';\ntest('No tests found in a', (t) => t.fail());\n",
    );
    project
        .parity(&["test", "test/checkout.js", "--no-check"])
        .exits(1)
        .says("No tests found in a");
}

#[test]
fn a_script_that_starts_django_twice_runs_one_file_each_time() {
    let project = project("django");
    let script = "import django, os\nfrom django.test.runner import DiscoverRunner\n\
        os.environ['DJANGO_SETTINGS_MODULE'] = 'config.settings'\ndjango.setup()\n\
        for _ in 1, 2: DiscoverRunner().run_tests(['shop'])\n";
    project.write("runtests.py", script);
    project.parity(&["init"]).exits(0);
    let verdict = project.parity(&["test", "--format=json"]).exits(0).json();
    assert_eq!(figures(&verdict)[1], "shop/tax.py 100% 80%");
}

#[test]
fn a_go_file_that_is_not_built_gets_no_credit_for_a_test_of_the_same_name() {
    let project = configured("go");
    let test = project.read("pricing/tax_test.go");
    project.write("pricing/other_test.go", format!("//go:build !slow\n\n{test}"));
    project.write("pricing/tax_test.go", format!("//go:build slow\n\n{test}"));
    for flags in [&["test"][..], &["test", "--no-warm"]] {
        project.parity(flags).exits(1).prints("No case ran in pricing/tax_test.go");
    }
    project.edit("parity.yaml", "runner: go", "runner: go\n  args: [-tags, slow]");
    project.parity(&["test"]).exits(0);
}

#[test]
fn cargo_runs_no_test_of_an_excluded_file() {
    let project = configured("cargo");
    let failing = "#[test]\nfn fails() { panic!() }\n";
    project.write("tests/live.rs", failing);
    project.write("src/live.rs", failing);
    project
        .write("src/lib.rs", project.read("src/lib.rs") + "mod live;\n#[test]\nfn passes() {}\n");
    project.edit("parity.yaml", "  jobs:", "  exclude: ['*/live.rs']\n  jobs:");
    project.parity(&["test", "--no-check"]).exits(0).says("pass src/lib.rs");
}

#[test]
fn an_edit_of_django_s_settings_makes_the_reports_stale() {
    let project = configured("django");
    project.parity(&["test"]).exits(0);
    project.edit("config/settings.py", "test.db", "other.db");
    project.parity(&["check"]).exits(1).says("config/settings.py has changed");
}

#[test]
fn a_case_of_ava_that_is_expected_to_fail_is_no_pass() {
    let project = configured("ava");
    project.edit("test/cart.js", "test(", "test.failing(");
    project.edit("test/cart.js", "t.is(", "t.not(");
    project.parity(&["test", "src/cart.js"]).exits(1).prints("No case ran in test/cart.js");
}

#[test]
fn rust_code_that_no_test_links_counts_as_missed() {
    let project = configured("cargo");
    project.write("src/lib.rs", project.read("src/lib.rs") + "pub fn spare() {}\n");
    let verdict = project.parity(&["test", "--format=json"]).exits(1).json();
    assert_eq!(figures(&verdict)[3], "90.91");
}
