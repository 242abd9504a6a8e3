//! `parity affected`.

use std::thread::sleep;
use std::time::Duration;

use super::projects::*;
use super::sketch::{Sketch, Stack};
use crate::support::Scratch;

#[track_caller]
fn check(project: &Scratch, arguments: &[&str], expected: &[&str]) {
    let run = project.parity(&[&["affected"], arguments].concat()).exits(0);
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected, "{}", run.stderr);
}

#[test]
fn it_answers_from_the_reports_or_from_the_cache() {
    let (a, b) = ("test/a_test.sh", "test/b_test.sh");
    for config in ["", "  cache: true"] {
        let project = scripted(&["a", "b"], config);
        script(&project, "b", "covers='a b'");
        project.write("data", "");
        project.parity(&["affected"]).exits(0).prints(b).says("run `parity test` once");
        project.parity(&["test"]).exits(0);
        check(&project, &[], &[]);
        check(&project, &["src/a.sh"], &[a, b]);
        check(&project, &["./src/b.sh"], &[b]);
        check(&project, &[a], &[a]);
        check(&project, &["test"], &[a, b]);
        check(&project, &["data"], &[a, b]);
        project.parity(&["affected", "src/typo.sh"]).exits(0).prints(a).says("no such file");
        append(&project, "src/b.sh", "true\n");
        check(&project, &[], &[b]);
        let json = project.parity(&["affected", "--format=json"]).exits(0).json();
        assert_eq!(json["tests"][0]["reason"], "it covers src/b.sh, which changed");
        // File times are coarse.
        sleep(Duration::from_millis(20));
        project.write("data", "new");
        check(&project, &[], &[a, b]);
    }
}

#[test]
fn since_a_revision_tells_a_body_from_a_constant() {
    let project = Scratch::new(&[]);
    Sketch::new().files(Stack::Phpunit).iter().for_each(|(path, text)| project.write(path, text));
    let commit = || [&["add", "."][..], &["commit", "-qm", "Edit"]].map(|arguments| git(&project, arguments));
    let all = ["tests/MaTest.php", "tests/MbTest.php", "tests/McTest.php", "tests/MdTest.php"];
    git(&project, &["init", "-q"]);
    commit();
    project.parity(&["test"]).exits(0);
    check(&project, &["--since=HEAD"], &[]);
    project.edit("src/Ma.php", "return 0", "usleep(0);\n    return 0");
    commit();
    check(&project, &["--since=HEAD~"], &[all[0], all[2]]);

    // The reports may also be those of the newer side.
    project.edit("src/Ma.php", "K = 0", "K = 1");
    project.parity(&["test"]).exits(0);
    check(&project, &[], &[]);
    check(&project, &["--since=HEAD"], &all);
    project.parity(&["affected", "--since=nowhere"]).exits(1).says("no commit of this clone");
}
