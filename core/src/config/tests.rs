use super::*;
use crate::testing::path;

const STRUCTURE: &str = "structure:\n  - name: App\n    paths: {source: app, test: tests}\n";

fn problems(yaml: &str) -> Vec<String> {
    let mut problems = Problems::default();
    let error = Config::parse("parity.yaml", yaml.as_bytes(), &mut problems).err();
    let shown =
        |problem: Diagnostic| format!("{problem} | {}", problem.help.as_deref().unwrap_or(""));
    error.into_iter().chain(problems.into_vec()).map(shown).collect()
}

fn parse(yaml: &str) -> Config {
    Config::parse("parity.yaml", yaml.as_bytes(), &mut Problems::default()).unwrap()
}

#[test]
fn each_fault_is_named_with_its_key_and_line() {
    let cases = [
        ("min_coverage: 101", "parity.yaml:4: `min_coverage`: expected a percentage"),
        (
            "min_coverage_global: .nan",
            "parity.yaml:4: `min_coverage_global`: expected a finite number",
        ),
        (
            "min_coverge: 90",
            ":4: `min_coverge`: unknown key, which is ignored | did you mean `min_coverage`?",
        ),
        ("test:\n  command: ' '", ":5: `test.command`: expected a string that is not empty"),
        ("test:\n  command: x\n  timeout: 0", ":6: `test.timeout`: expected a positive number"),
        ("test:\n  coverage: '{coverage}.xml'", ":5: `test.coverage`: `{coverage}` stands for"),
        ("test:\n  coverage: {slug}", "needs quotes"),
        ("settings:\n  test_pattern: '{dirs}/{name}.js'", ":5: `settings.test_pattern`: "),
        (
            "    rules:\n      - test-exists\n      - minimum-coverge",
            ":6: `structure[0].rules[1]`: unknown rule",
        ),
        (
            "    rules:\n      - matched-coverage:\n          minimum: 8",
            ":6: `structure[0].rules[0].matched-coverage.minimum`",
        ),
        (
            "    rules:\n      - minimum-coverage:\n        min: 8",
            ":5: `structure[0].rules[0]`: expected one rule",
        ),
        ("    rules: [minimum-coverage]", "needs `min`"),
        ("    rules: [{test-exists: {min: 1}}]", "unknown rule option"),
        ("    rules: [minimum-coverage: 1, minimum-coverage: 2]", "is given twice"),
        ("    rules: []\n    min_coverage: 90", ":5: `structure[0].min_coverage`: has no effect"),
        ("    linkers: [pest]", "did you mean `pest-covers`?"),
        ("    file_map: {A.php: ../../B.php}", "not a relative path inside the project"),
        (
            "  - name: Second\n    source_path: lib",
            ":4: `structure[1].paths.test`: the test folder is missing",
        ),
        ("  - just text", ":4: `structure[1]`: invalid type"),
        ("structure: []", "duplicate entry"),
        ("\tbad: tab", "parity.yaml:4: not valid YAML"),
    ];
    for (more, expected) in cases {
        let found = problems(&format!("{STRUCTURE}{more}\n"));
        assert!(found.len() == 1 && found[0].contains(expected), "{more}: {found:#?}");
    }
}

#[test]
fn all_faults_are_listed_at_once() {
    assert_eq!(
        problems(&format!("min_coverage: x\ntest: {{timeout: -1, comand: y}}\n{STRUCTURE}")).len(),
        3
    );
}

#[test]
fn a_file_with_nothing_to_check_is_refused() {
    for yaml in ["", "# soon\n", "structure: []", "structure:"] {
        assert!(problems(yaml)[0].contains("there is no structure"), "{yaml}");
    }
}

#[test]
fn limits_hold() {
    assert!(problems(&"[".repeat(100_000))[0].contains("nest more than"));
    assert!(problems(&"# comment\n".repeat(110_000))[0].contains("limit of 1 MiB"));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text =
        "\u{feff}structure:\r\n  - paths:\r\n      source: .\\app\\Café\\\r\n      test: tests\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let config = Config::parse("parity.yaml", bytes, &mut Problems::default()).unwrap();
        assert_eq!(config.structures[0].source_folder, path("app/Café"));
    }
}

#[test]
fn a_structure_inherits_what_it_does_not_say() {
    let config = parse(&format!(
        "settings: {{source_extension: js, test_extension: .mjs, test_suffix: .test}}\n\
         test: {{command: top, coverage: a.xml, timeout: 0.5, env: {{A: 1, B: top}}}}\n{STRUCTURE}    \
         settings: {{source_extension: .py}}\n    test: {{command: own, reports: out, env: {{B: own}}}}\n"
    ));
    let Structure { settings, runner, .. } = &config.structures[0];
    assert_eq!(settings.test_patterns, [TestPattern::with_ending(".test.py")]);
    assert_eq!(
        (runner.command.as_deref(), runner.coverage.as_deref()),
        (Some("own"), Some("a.xml"))
    );
    assert_eq!(runner.timeout, Duration::from_millis(500));
    assert_eq!(runner.env.values().collect::<Vec<_>>(), ["1", "own"]);
    assert_eq!((config.reports(), &*config.coverage_paths[0]), ("out", "out"));
}

#[test]
fn anchors_and_merges_work() {
    let config = parse(
        "structure:\n- &a {paths: {source: a, test: t}, min_coverage: 5}\n- {<<: *a, name: B}\n",
    );
    assert_eq!(config.structures[1].source_folder, path("a"));
}
