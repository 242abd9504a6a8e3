//! Django's ways to start tests, and its databases.

use super::{figures, project};
use crate::support::Scratch;

const FIGURES: [&str; 3] = ["shop/models.py 100% 100%", "shop/tax.py 100% 80%", "100"];

#[track_caller]
fn passes(project: &Scratch, found: &str) {
    project.parity(&["init"]).exits(0).prints(&format!("Found {found},"));
    let run = project.parity(&["test", "--jobs", "3", "--format", "json"]).exits(0);
    assert_eq!(figures(&run.json()), FIGURES, "{}", run.stderr);
}

/// Each file that uses the database notes its name, in a file that only one may create.
fn note_databases(project: &Scratch) {
    let note =
        "open(connection.settings_dict['NAME'] + '.used', 'x').close()\n        Item.objects";
    for test in ["shop/tests/test_checkout.py", "shop/tests/test_models.py"] {
        project.edit(test, "Item.objects", note);
        project.edit(
            test,
            "from django.test",
            "from django.db import connection\nfrom django.test",
        );
    }
}

#[test]
fn each_job_has_its_own_database_and_replaces_one_that_was_left() {
    let project = project("django");
    note_databases(&project);
    project.write("test.db", "left by a run that was ended");
    passes(&project, "django");
    assert!(project.path("test.db.used").exists() && project.path("test_job2.db.used").exists());
}

#[test]
fn so_has_each_job_of_pytest_django() {
    let project = project("django");
    note_databases(&project);
    project.write("requirements.txt", "pytest-django\n");
    passes(&project, "pytest");
}

#[test]
fn the_project_s_own_database_is_never_replaced() {
    let project = project("django");
    project.edit("config/settings.py", "test.db", "shop.db");
    project.write("shop.db", "precious");
    project.parity(&["init"]).exits(0);
    project.parity(&["test", "shop/models.py"]).exits(1);
    assert_eq!(project.read("shop.db"), "precious");
}

#[test]
fn a_script_that_asks_for_all_tests_runs_one_file() {
    let project = project("django");
    std::fs::remove_file(project.path("manage.py")).unwrap();
    let script = "import django, os\nfrom django.test.runner import DiscoverRunner\n\
        os.environ['DJANGO_SETTINGS_MODULE'] = 'config.settings'\ndjango.setup()\n";
    project.write("runtests.py", format!("{script}DiscoverRunner().run_tests(['shop'])\n"));
    passes(&project, "django");
    // That script also drops the runner's status.
    project.edit("shop/tax.py", "20", "21");
    project.parity(&["test", "shop/tax.py"]).exits(1).says("121 != 120");
    project.write("runtests.py", script);
    project.parity(&["test", "shop/tax.py"]).exits(1).says("did not start Django's DiscoverRunner");
}

#[test]
fn an_app_s_tests_py_runs_also_if_it_was_empty_at_first() {
    let project = project("django");
    project.write("shop/tests.py", project.read("shop/tests/test_checkout.py"));
    std::fs::remove_dir_all(project.path("shop/tests")).unwrap();
    project
        .write("blog/tests.py", "from django.test import TestCase\n\n# Create your tests here.\n");
    project.parity(&["init"]).exits(0).prints("Found django,");
    project.parity(&["test", "--no-check"]).exits(0).says("2 test files passed");
    let failing = "class T(TestCase):\n    def test_it(self):\n        self.fail('new')";
    project.edit("blog/tests.py", "# Create your tests here.", failing);
    project.parity(&["test", "--no-check"]).exits(1).says("blog/tests.py");
}
