//! `parity affected`.

use std::thread::sleep;
use std::time::Duration;

use super::projects::*;
use super::sketch::{Sketch, Stack};
use crate::support::{Run, Scratch};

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
fn reports_alone_show_deleted_data_and_a_change_above_the_project() {
    for change in ["rm data/one", "echo 2 > ../lock"] {
        let project = scripted(&["a"], "");
        ["data/one", "../lock"].into_iter().for_each(|path| project.write(path, "1"));
        project.git(&["init", ".."]);
        project.commit();
        project.parity(&["test"]).exits(0);
        check(&project, &["--since=HEAD"], &[]);
        sleep(Duration::from_millis(20));
        Run::of(&mut project.command("sh", &["-c", change])).exits(0);
        check(&project, &[], &["test/a_test.sh"]);
        project.parity(&["test"]).exits(0);
        check(&project, &[], &[]);
        check(&project, &["--since=HEAD"], &["test/a_test.sh"]);
    }
}

#[test]
fn since_a_revision_tells_a_body_from_a_constant() {
    let project = Scratch::new(&[]);
    Sketch::new()
        .files(Stack::Phpunit, None)
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    let all = ["tests/MaTest.php", "tests/MbTest.php", "tests/McTest.php", "tests/MdTest.php"];
    project.git(&["init", "-q"]);
    project.commit();
    project.parity(&["test"]).exits(0);
    check(&project, &["--since=HEAD"], &[]);
    project.edit("src/Ma.php", "value() {", "value() {\n    usleep(0);");
    project.commit();
    check(&project, &["--since=HEAD~"], &[all[0], all[2]]);

    // The reports may also be those of the newer side.
    project.edit("src/Ma.php", "K = 0", "K = 1");
    project.parity(&["test"]).exits(0);
    check(&project, &[], &[]);
    check(&project, &["--since=HEAD"], &[&all[..1], &["tests/MamoreTest.php"], &all[1..]].concat());
    project.parity(&["affected", "--since=nowhere"]).exits(1).says("no commit of this clone");
}
