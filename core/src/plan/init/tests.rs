use proptest::prelude::*;

use super::*;
use crate::MemoryFolder;
use crate::judge::ownership::Role;
use crate::show::init::Proposal;
use crate::source::declarations::only_declares;
use crate::testing::{path, seeded};

/// Passes for logic and for a test, in every language.
const CODE: &str = "func f() {}\nfn f() {}\ndef test_it(): pass\ntest('it')\n";

struct Bare;

impl Machine for Bare {
    fn has(&self, _: &str) -> bool {
        false
    }

    fn version_of(&self, _: &str) -> Option<String> {
        None
    }
}

/// `name=text` gives a file its text, with `·` for a space.
fn project(files: &str) -> MemoryFolder {
    let file = |word: &str| {
        let (name, text) = word.split_once('=').unwrap_or((word, CODE));
        (path(name), text.replace('·', " ").into_bytes())
    };
    files.split_whitespace().map(file).collect()
}

fn propose(folder: &MemoryFolder, asked: Option<Preset>) -> Result<Proposal, Diagnostic> {
    let project = Project::new(Some("/shop"), folder)?;
    Survey::of(&project, asked)?.propose(&project, &Bare)
}

/// What a check makes of the config: `source:tests` for each source that needs a test, and `+test`
/// for other runs.
fn pairs(folder: &MemoryFolder) -> Vec<String> {
    let (text, mut problems) = (propose(folder, None).unwrap().config, Problems::default());
    let config = Config::parse("parity.yaml", text.as_bytes(), &mut problems).unwrap();
    let project = Project::new(None, folder).unwrap();
    let layout = Layout::new(&config, &project, &mut problems).unwrap();
    assert_eq!(problems.into_vec(), [], "{text}");
    let declares = |path| project.read_text(path).is_ok_and(|text| only_declares(path, &text));
    let sources = layout.sources.iter().flatten();
    let sources = sources.filter(|source| !source.tests.is_empty() || !declares(source.path));
    let sources = sources.map(|source| {
        let tests: Vec<_> = source.tests.iter().map(|test| test.as_str()).collect();
        format!("{}:{}", source.path, tests.join(","))
    });
    let included = layout.tests.iter().filter(|(_, test)| test.role == Role::Included);
    sources.chain(included.map(|(path, _)| format!("+{path}"))).collect()
}

#[track_caller]
fn assert_pairs(files: &str, expected: &str) {
    assert_eq!(pairs(&project(files)), expected.split_whitespace().collect::<Vec<_>>());
}

#[track_caller]
fn assert_writes(files: &str, parts: &[&str]) {
    assert_holds(&project(files), parts);
}

#[track_caller]
fn assert_holds(folder: &MemoryFolder, parts: &[&str]) {
    let config = propose(folder, None).unwrap().config;
    let joined = config.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(joined.contains(part), "no {part:?} in\n{config}"));
}

const MOCHA: &str = r#"package.json={"devDependencies":{"mocha":"1"}}"#;
const JEST: &str = r#"package.json={"devDependencies":{"jest":"1"}}"#;

#[test]
fn python_tests_are_found_by_prefix_or_suffix_apart_or_beside() {
    assert_pairs(
        "src/shop/a.py src/shop/x/b.py tests/test_shop/test_a.py tests/test_shop/x/test_b.py",
        "src/shop/a.py:tests/test_shop/test_a.py src/shop/x/b.py:tests/test_shop/x/test_b.py",
    );
    assert_pairs("a.py a_test.py b.py setup.py docs/conf.py", "a.py:a_test.py b.py:");
    assert_pairs(
        "shop/x/a.py shop/x/tests/test_a.py shop/x/tests/util.py shop/migrations/m.py manage.py",
        "shop/x/a.py:shop/x/tests/test_a.py",
    );
}

#[test]
fn a_test_goes_to_one_of_two_namesakes_or_to_neither() {
    assert_pairs(
        "p/util.py p/x/util.py tests/x/test_util.py",
        "p/util.py: p/x/util.py:tests/x/test_util.py",
    );
    assert_pairs(
        "p/x/util.py p/y/util.py tests/test_util.py",
        "p/x/util.py: p/y/util.py: +tests/test_util.py",
    );
    assert_pairs(
        "a/util.py b/util.py tests/a/test_util.py tests/b/test_util.py",
        "a/util.py:tests/a/test_util.py b/util.py:tests/b/test_util.py",
    );
    assert_pairs("go.mod a.go x/b.go x/a_test.go", "a.go: x/b.go:x/a_test.go");
}

#[test]
fn other_spellings_and_further_tests_are_paired() {
    assert_pairs(
        "p/a.py p/_json.py p/cart/__init__.py tests/test_a.py tests/test_json.py tests/test_cart.py",
        "p/_json.py:tests/test_json.py p/a.py:tests/test_a.py p/cart/__init__.py:tests/test_cart.py",
    );
    assert_pairs(
        "go.mod a.go a_b.go a_test.go a_b_test.go a_more_test.go",
        "a.go:a_test.go,a_more_test.go a_b.go:a_b_test.go",
    );
}

#[test]
fn tests_that_are_all_split_by_subject_are_paired() {
    let files = format!("{JEST} lib/a.js lib/b.js test/a.one.test.js test/a.two.test.js");
    assert_pairs(&files, "lib/a.js:test/a.one.test.js,test/a.two.test.js lib/b.js:");
    assert_writes(&files, &[r#"["{dir}/{name}.test.js", "{dir}/{name}.*.test.js"]"#]);
}

#[test]
fn test_js_is_for_index_js() {
    assert_pairs(&format!("{MOCHA} index.js test.js"), "index.js:test.js");
    assert_pairs(
        &format!("{MOCHA} index.js lib/index.js test/test.js test/esm/test.js types/index.tst.ts"),
        "index.js:test/test.js lib/index.js: +test/esm/test.js",
    );
}

#[test]
fn only_files_with_no_logic_are_exempt() {
    assert_pairs(
        "p/__init__.py=from·.a·import·(b,c) p/x/__init__.py=import·a;a.run() p/a.py test_a.py",
        "p/a.py:test_a.py p/x/__init__.py:",
    );
    assert_pairs(
        "go.mod doc.go=//·func·f(){} types.go=type·F·func(int)·int hook.go=var·f·=·func()·{·g()·} \
         a_windows.go windows.go vendor/v.go _old/o.go x/testdata/t.go",
        "hook.go: windows.go:",
    );
    assert_pairs(
        &format!(
            "{JEST} src/a.ts src/a.test.ts src/a.d.ts src/index.ts=export·*·from·'./a'; \
             src/types.ts=export·interface·A·{{a:string}} src/run.ts=import·a·from·'a';a() \
             src/open.ts=import·{{a·from·'a';run()"
        ),
        "src/a.ts:src/a.test.ts src/open.ts: src/run.ts:",
    );
}

#[test]
fn helpers_fixtures_and_other_runners_tests_do_not_run() {
    assert_pairs(
        &format!(
            "{MOCHA} index.js eslint.config.js lib/a.js test/a.js test/flow.js \
             test/util.js=exports.x=1 test/fixtures/f.js e2e/home.spec.js='@playwright/test'"
        ),
        "index.js: lib/a.js:test/a.js +test/flow.js",
    );
    assert_pairs(
        &format!("{JEST} src/a.ts test/a.test.ts test/shared.ts test/a.test-d.ts"),
        "src/a.ts:test/a.test.ts",
    );
    assert_pairs(
        "src/A.php tests/ATest.php tests/BaseTest.php=abstract·class·BaseTest config/app.php",
        "src/A.php:tests/ATest.php",
    );
    assert_pairs(
        "Cargo.toml build.rs src/common/mod.rs src/a.rs tests/a.rs tests/common/mod.rs",
        "src/a.rs:tests/a.rs src/common/mod.rs:",
    );
}

#[test]
fn each_package_of_a_monorepo_keeps_its_own_runner() {
    let files = r#"web/package.json={"scripts":{"test":"vitest"}} web/src/a.ts web/src/a.test.ts
        api/pyproject.toml api/app/a.py api/tests/test_a.py api/tests/test_flow.py
        go.mod a.go a_test.go tool/go.mod tool/a.go tool/a_test.go examples/go.mod examples/a.go"#;
    assert_pairs(
        files,
        "web/src/a.ts:web/src/a.test.ts api/app/a.py:api/tests/test_a.py,api/tests/test_flow.py a.go:a_test.go \
         tool/a.go:tool/a_test.go",
    );
    assert_writes(files, &["vitest folder: web", "pytest folder: api", "go folder: tool"]);
    let config = propose(&project(files), Some(Preset::Pytest)).unwrap().config;
    assert!(!config.contains("vitest") && !config.contains("runner: go"), "{config}");
}

#[test]
fn a_workspace_with_one_runner_has_one_test_block() {
    let files = r#"package.json={"scripts":{"test":"jest"}} p/a/package.json={} p/b/package.json={}
        p/a/src/x.js p/a/src/x.test.js p/b/src/y.js p/b/src/y.test.js p/c/package.json={} p/c/z.js"#;
    assert_pairs(files, "p/a/src/x.js:p/a/src/x.test.js p/b/src/y.js:p/b/src/y.test.js");
    assert_writes(files, &["test: runner: jest # These run", "checked: # p/c (no tests)"]);
}

#[test]
fn the_test_script_outranks_other_signs_and_lends_its_flags() {
    let script =
        r#"package.json={"scripts":{"test":"lint·&&·TZ='A·B'·c8·-r·html·mocha·-r·tsx·--watch"}}"#;
    assert_writes(
        &format!("{script} jest.config.js a.js test/a.js"),
        &[r#"runner: mocha args: ["-r", tsx]"#, "TZ: \"A B\""],
    );
    assert_writes("a.js test/a.test.js=require('node:test')", &["runner: node"]);
    assert_writes(
        r#"composer.json={"pestphp/pest":1} app/A.php tests/ATest.php"#,
        &["runner: pest"],
    );
}

#[test]
fn node_keeps_the_loader_and_the_coverage_tool_of_the_script() {
    let files =
        |script| format!(r#"package.json={{"scripts":{{"test":"{script}"}}}} a.ts a.test.ts"#);
    assert_writes(&files("tsx·--test"), &[r#"args: ["--import=tsx"]"#]);
    assert_writes(&files("node·--import·tsx·--test"), &[r#"args: ["--import", tsx]"#]);
    assert_writes(
        &files("node_modules/.bin/c8·-r·html·node·--test"),
        &["runner: node start: c8 node #"],
    );
}

#[test]
fn only_what_is_not_installed_is_asked_for() {
    let summary = |installed| {
        let folder = project(&format!("{MOCHA} a.js test/a.js {installed}"));
        propose(&folder, None).unwrap().summary
    };
    assert!(summary("node_modules/mocha/package.json").contains("c8: npm install -D c8\n"));
    assert!(
        !summary("node_modules/mocha/package.json node_modules/c8/package.json").contains("Needs")
    );
}

#[test]
fn with_nothing_to_go_by_the_presets_are_named() {
    for files in ["README.md", "package.json={} a.js", "script.py"] {
        let error = propose(&project(files), None).err().unwrap();
        assert_eq!(error.code, "nothing-detected");
        assert!(error.help.unwrap().contains("node, jest, vitest"));
    }
    let summary = propose(&project("lib/a.js"), Some(Preset::Node)).unwrap().summary;
    assert!(summary.contains("write a first test, such as tests/a.test.js"), "{summary}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn whatever_the_names_every_test_runs_and_every_source_is_checked(
        top in "[a-c1é #:'\"$,&!\\[\\]{}*\n-]{1,4}|true|null|1e3",
        files in prop::collection::btree_map(("(x/|x/y/|\\[id\\]/)?", "[a-cé '#]{1,2}"), 0..4_usize, 1..8),
    ) {
        prop_assume!(!crate::base::path::is_absolute(&format!("{top}/")));
        let (mut folder, mut expected) = (project("pyproject.toml"), Vec::new());
        for ((dir, name), place) in files {
            let tests = [format!("{top}/{dir}"), format!("tests/{dir}"), "tests/".to_owned()];
            expected.push(format!("{top}/{dir}{name}.py"));
            expected.extend(tests.get(place).map(|dir| format!("{dir}test_{name}.py")));
        }
        folder.extend(expected.iter().map(|name| (path(name), CODE.into())));
        let found = pairs(&folder).concat();
        for name in expected {
            prop_assert!(found.contains(&name), "no {name} in {found}");
        }
    }
}

#[test]
fn a_go_package_whose_names_pair_under_half_is_paired_by_folder() {
    assert_pairs(
        "go.mod a.go b.go c.go a_test.go x/d.go",
        "a.go:a_test.go b.go:a_test.go c.go:a_test.go x/d.go:",
    );
    assert_pairs("go.mod a.go b.go a_test.go", "a.go:a_test.go b.go:");
}

#[test]
fn the_one_source_of_a_package_gets_all_its_tests() {
    let files = format!("{JEST} src/index.js test/a.test.js test/b.test.js");
    assert_pairs(&files, "src/index.js:test/a.test.js,test/b.test.js");
    assert_writes(&files, &[r#"index.js: "*.test.js""#]);
}

#[test]
fn no_test_goes_to_two_sources_by_accident() {
    assert_pairs(
        &format!("{MOCHA} src/index.ts src/a.ts checker/index.ts test/index.ts test/a.ts"),
        "checker/index.ts: src/a.ts:test/a.ts src/index.ts:test/index.ts",
    );
    assert_pairs(
        "go.mod a.go a_b.go a_test.go a_b_test.go a_x_test.go a_b_x_test.go",
        "a.go:a_test.go,a_x_test.go a_b.go:a_b_test.go,a_b_x_test.go",
    );
}

#[test]
fn an_unknown_runner_gets_the_layout_and_a_place_for_its_command() {
    let files = "package.json={} lib/a.js lib/x/b.js lib/c.js test/a.js test/x/b.js test/all.js";
    assert_pairs(files, "lib/a.js:test/a.js lib/c.js: lib/x/b.js:test/x/b.js +test/all.js");
    assert!(
        propose(&project(files), None)
            .unwrap()
            .summary
            .contains("no test runner that Parity knows")
    );
    assert_pairs("lib/a.ex test/a_test.exs mix.exs", "lib/a.ex:test/a_test.exs");
}

#[test]
fn a_go_source_behind_a_tag_of_the_project_s_own_needs_no_test() {
    let mut folder = project("go.mod a.go a_test.go");
    let tags = ["debug", "unix && debug", "!debug", "debug || linux", "linux && go1.22"];
    for (number, tag) in tags.iter().enumerate() {
        folder.extend([(
            path(&format!("x/t{number}.go")),
            format!("//go:build {tag}\n{CODE}").into(),
        )]);
    }
    assert_holds(&folder, &["exclude: [x/t0.go, x/t1.go]"]);
}

#[test]
fn what_two_packages_need_is_said_once() {
    let files = r#"a/package.json={"scripts":{"test":"jest"}} a/x.js a/x.test.js
        b/package.json={"main":"dist/x.js","scripts":{"test":"jest","pretest":"build","build":"cp"}} b/x.js b/x.test.js"#;
    let summary = propose(&project(files), None).unwrap().summary;
    assert_eq!(summary.matches("npm install -D jest").count(), 1, "{summary}");
    assert!(summary.contains("a build: "), "{summary}");
}

#[test]
fn a_test_on_one_line_is_no_helper() {
    let files = r#"package.json={"scripts":{"test":"ava"}} src/a.js src/b.js test/a.test.js
        test/e2e/flow.js=t=require('ava');t('a',f)"#;
    assert_pairs(files, "src/a.js:test/a.test.js src/b.js: +test/e2e/flow.js");
}

#[test]
fn pytest_s_own_patterns_decide_on_other_names() {
    let files = "p/a.py p/b.py tests/test_a.py tests/check_x.py=def·test_x():assert·1";
    assert_writes(files, &["tests/check_x.py (has cases that the runner does not find)"]);
    assert_pairs(
        &format!("{files} pytest.ini=python_files=check_*.py"),
        "p/a.py:tests/test_a.py p/b.py: +tests/check_x.py",
    );
    assert_writes("p/a.py tests/test_a.py=class·TestA():#unittest", &["runner: pytest"]);
}

#[test]
fn a_package_with_no_test_is_not_ignored_whole() {
    let files = format!("{JEST} a/package.json={{}} a/src/x.js c/package.json={{}} c/src/z.js");
    assert_writes(&format!("{files} a/test/x.test.js"), &["ignore: [c/src]"]);
    assert_writes(&format!("{files} a/src/x.test.js"), &["ignore: [c/src/z.js]"]);
}

#[test]
fn the_one_source_gets_all_tests_under_an_unknown_runner() {
    assert_pairs("package.json={} index.js test/basic.js", "index.js:test/basic.js");
}

#[test]
fn a_type_test_needs_no_place_in_ignore() {
    let folder = project(&format!("{JEST} src/a.ts test/a.test.ts test/a.test-d.ts"));
    assert!(!propose(&folder, None).unwrap().config.contains("test-d"));
}
