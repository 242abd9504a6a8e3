//! A runner that stays started gives the answers of one fresh process for each file.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::projects::{CARGO, CARGO_PACKAGE, NODE, PYTEST, built_in, contract_files, tests_where};
use crate::runs::processes::{eventually, has_ended};
use crate::support::{Run, Scratch, fixture, repository};

fn with_packages(project: Scratch) -> Scratch {
    symlink(repository().join("tests/node_modules"), project.path("../node_modules")).unwrap();
    project
}

/// Each test is named, and runs the given code in a case.
fn project(runner: &str, tests: &[(&str, &str)]) -> Scratch {
    let project = with_packages(Scratch::new(&[("package.json", "{}")]));
    project.write("parity.yaml", built_in(if runner == "pytest" { PYTEST } else { NODE }, runner));
    project.write("src/a.py", "STATE = []\n");
    project.write("src/a.js", "exports.state = [];\n");
    for (name, code) in tests {
        let (python, javascript) =
            (format!("tests/test_{name}.py"), format!("test/{name}.test.js"));
        match runner {
            "pytest" => {
                project.write(python, format!("import a, os\ndef test_it():\n    {code}\n"))
            }
            _ => project.write(
                javascript,
                format!(
                    "const fs = require('fs');\nit('works', async () => {{ {code} }}, 600000);\n"
                ),
            ),
        }
    }
    project
}

fn one_at_a_time(project: &Scratch, flags: &[&str]) -> Run {
    project.parity(
        &[&["test", "--no-check", "--keep-going", "--jobs=1", "--format=json"], flags].concat(),
    )
}

#[test]
fn the_reports_are_those_of_no_warm() {
    for name in ["pytest", "jest", "vitest", "mocha", "go"] {
        let project = with_packages(Scratch::copy_of(&fixture("runners").join(name)));
        project.parity(&["init"]).exits(0);
        let run = one_at_a_time(&project, &[]).exits(0);
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        let warm = contract_files(&project);
        project.parity(&["test", "--no-warm"]).exits(0);
        assert_eq!(contract_files(&project), warm, "{name}");
    }
}

#[test]
fn a_crash_or_a_hang_is_one_file_s_failure_and_a_leaked_process_is_ended() {
    let leak = "fs.writeFileSync('id', require('child_process').execSync('sleep 600 >/dev/null 2>&1 & echo $!'));";
    let gone = "if (/^\\s*[^Z\\s]/.test(require('child_process').execSync('ps -o stat= -p $(cat id) || true'))) throw new Error('left');";
    let javascript = ["process.kill(process.pid, 9);", "for (;;);", leak, gone];
    let python = [
        "os.kill(os.getpid(), 9)",
        "while True: pass",
        "os.system('sleep 600 & echo $! > id')",
        "assert os.popen('ps -o stat= -p $(cat id)').read().strip()[:1] in 'Z'",
    ];
    for runner in ["pytest", "jest", "vitest", "mocha"] {
        let codes = if runner == "pytest" { python } else { javascript };
        let project = project(runner, &Vec::from_iter(["a", "b", "c", "d"].into_iter().zip(codes)));
        let run = one_at_a_time(&project, &["--timeout=10"]).exits(1);
        let statuses: Vec<_> = run.json()["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test["status"].clone())
            .collect();
        assert_eq!(
            statuses,
            ["failed", "timed-out", "passed", "passed"],
            "{runner}: {}",
            run.stderr
        );
    }
}

#[test]
fn no_file_sees_what_another_left() {
    let python = "assert not a.STATE and 'LEFT' not in os.environ; a.STATE.append(1); os.environ['LEFT'] = '1'";
    let javascript = "if (fs.readFile.left || globalThis.left || process.env.LEFT) throw new Error('left');\
        fs.readFile = Object.assign(fs.readFile.bind(fs), { left: 1 }); globalThis.left = process.env.LEFT = '1';";
    for (runner, code) in [
        ("pytest", python),
        ("jest", javascript),
        ("jest", "if (Buffer.left) throw new Error('left'); Buffer.left = 1;"),
        ("vitest", javascript),
    ] {
        let project = project(runner, &[("a", code), ("b", code)]);
        let run = one_at_a_time(&project, &[]).exits(0);
        assert_eq!(tests_where(&run, |test| test["status"] == "passed").len(), 2);
    }
}

#[test]
fn what_fails_after_the_last_case_is_that_file_s_failure() {
    for (runner, code) in [
        ("jest", "fs.stat('.', () => console.log('late'));"),
        ("pytest", "import atexit; atexit.register(os._exit, 3)"),
        ("jest", "require('timers').setTimeout(() => { throw new Error('late'); }, 1500);"),
        (
            "vitest",
            "Promise.reject(new Error('late')); await new Promise((done) => setTimeout(done, 50));",
        ),
    ] {
        let project = project(runner, &[("a", code), ("b", "1")]);
        let run = one_at_a_time(&project, &[]).exits(1);
        let failed = tests_where(&run, |test| test["status"] != "passed");
        assert_eq!(failed.concat().replace("test_", ""), "a", "{runner}: {}", run.stderr);
    }
}

#[test]
fn a_signal_to_parity_ends_a_forked_test() {
    for signal in [Signal::TERM, Signal::KILL] {
        let project = project(
            "pytest",
            &[("a", "os.system(f'echo {os.getpid()} > new; mv new id; sleep 600')")],
        );
        let mut parity = project.parity_command(&["test"]).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| project.path("id").exists());
        kill_process(Pid::from_child(&parity), signal).unwrap();
        assert!(!parity.wait().unwrap().success());
        eventually(|| has_ended(&project));
    }
}

#[test]
fn a_setting_that_rules_it_out_is_named_once() {
    for (runner, file, text, reason) in [
        (
            "vitest",
            "vitest.config.mjs",
            "export default { test: { isolate: false } };",
            "`isolate: false`",
        ),
        ("jest", "package.json", r#"{"jest": {"globalSetup": "./setup.js"}}"#, "`globalSetup`"),
    ] {
        let project = project(runner, &[("a", ""), ("b", "")]);
        project.write(file, text);
        project.write("setup.js", "module.exports = () => {};");
        assert_eq!(one_at_a_time(&project, &[]).exits(0).stderr.matches(reason).count(), 1);
    }
    let project = project(
        "pytest",
        &[
            ("a", "assert os.environ['OWN'] == 'test_a'"),
            ("b", "assert os.environ['OWN'] == 'test_b'"),
        ],
    );
    project.edit("parity.yaml", "PYTHONPATH:", "OWN: '{test_name}'\n    PYTHONPATH:");
    one_at_a_time(&project, &[]).exits(0).says("its settings hold {test_name}");
}

#[test]
fn what_addopts_sets_up_for_the_suite_does_not_join_a_run() {
    let project = project("pytest", &[("a", "pass"), ("b", "assert False")]);
    project.edit("parity.yaml", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "OTHER");
    project.write(
        "pytest.ini",
        "[pytest]\naddopts = tests --cov=src --cov-fail-under=100 --junitxml=all.xml\n",
    );
    let run = one_at_a_time(&project, &[]).exits(1);
    assert_eq!(tests_where(&run, |test| test["status"] == "passed"), ["test_a"], "{}", run.stderr);
}

#[test]
fn the_keys_of_a_runner() {
    let project = project("pytest", &[("a", "assert os.environ['VIA'] == \"it's\"")]);
    project.edit(
        "parity.yaml",
        "  args: [--cov-branch]",
        "  start: env VIA=\"it's\" python3\n  args: -k 'it or other'",
    );
    project.parity(&["test"]).exits(0);
    project.edit("parity.yaml", "it or other", "other");
    project.parity(&["check"]).exits(1).says("stale-reports");
    project.edit("parity.yaml", "  start:", "  folder: nope\n  start:");
    project.parity(&["test"]).exits(1).says("`test.folder`: the project has no folder `nope`");
    project.edit("parity.yaml", "  start:", "  command: pytest\n  start:");
    project.parity(&["test"]).exits(1).says("`test.runner`: cannot stand beside `command`");
    project.edit("parity.yaml", "runner: pytest", "runner: nose");
    project.parity(&["test"]).exits(1).says("`nose` is none of node, jest");
}

#[test]
fn each_rust_test_counts_for_the_file_that_holds_it() {
    let function = |name: &str| format!("pub fn {name}() -> u8 {{\n    1\n}}\n");
    let test = |call: &str| format!("#[test]\nfn works() {{\n    assert_eq!({call}(), 1);\n}}\n");
    let project = Scratch::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"app\", \"base\"]\nresolver = \"2\"\n"),
        (
            "app/Cargo.toml",
            &format!("{}[dependencies]\nbase = {{ path = \"../base\" }}\n", CARGO_PACKAGE.1),
        ),
        ("app/src/lib.rs", "pub mod a;\n#[path = \"odd/c.rs\"]\npub mod c;\npub mod d;\n"),
        ("app/src/a.rs", &format!("pub mod b;\n{}#[cfg(test)]\nmod tests;\n", function("a"))),
        ("app/src/a/tests.rs", &test("super::a")),
        (
            "app/src/a/b.rs",
            &format!(
                "{}{}#[cfg(test)]\nmod tests {{\n{}}}\n",
                function("b"),
                function("missed"),
                test("super::b")
            ),
        ),
        ("app/src/odd/c.rs", &(function("c") + &test("base::e"))),
        ("app/src/d.rs", &function("d")),
        ("app/tests/other.rs", &format!("mod empty {{\n{}}}\n", test("1u8.clone"))),
        ("app/tests/empty.rs", ""),
        ("app/tests/d/main.rs", "mod inner;\n"),
        ("app/tests/d/inner.rs", &test("app::d::d")),
        ("base/Cargo.toml", &CARGO_PACKAGE.1.replace("app", "base")),
        ("base/src/lib.rs", &(function("e") + &test("e"))),
    ]);
    project.parity(&["init"]).exits(0).prints("Paired 5 of 5");
    let run = project.parity(&["test", "--format=json"]).exits(1);
    let idle: Vec<_> = run.stderr.lines().filter(|line| line.contains("no case ran")).collect();
    assert!(idle.len() == 1 && idle[0].contains("empty.rs"), "{}", run.stderr);
    let verdict = run.json();
    assert_eq!(
        crate::presets::figures(&verdict),
        [
            "app/src/a.rs 100% 100%",
            "app/src/a/b.rs 50% 50%",
            "app/src/d.rs 100% 100%",
            "app/src/odd/c.rs 0% 0%",
            "base/src/lib.rs 100% 100%",
            "66.67"
        ]
    );
    assert_eq!(verdict["notices"], serde_json::json!([]));
    project.edit("app/src/a/tests.rs", ", 1)", ", 2)");
    project.parity(&["check"]).exits(1).says("stale-reports");
    project
        .parity(&["test"])
        .exits(1)
        .says("app/src/a.rs: failed with exit status 101: a::tests::works");
}

#[test]
fn a_rust_test_that_belongs_to_no_file_is_not_passed_over() {
    let project = Scratch::new(&[
        ("parity.yaml", CARGO),
        CARGO_PACKAGE,
        ("src/lib.rs", "pub mod a;\ninclude!(\"more.in\");\n"),
        ("src/more.in", "#[test]\nfn hidden() { panic!() }\n"),
        ("src/a.rs", "pub fn a() {}\n"),
        ("tests/a.rs", "#[test]\nfn works() { app::a::a() }\n"),
    ]);
    project.parity(&["test"]).exits(1).says("tests that Parity finds in no file: hidden");
    project.edit("parity.yaml", "include: [", "include: [src/lib.rs, ");
    project.parity(&["test"]).exits(1).says("src/lib.rs: failed with exit status 101: hidden");
}
