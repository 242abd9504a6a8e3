//! The shape of `parity.yaml` as it is written. The comments here become its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::RuleName;
use super::rule_entry::RuleEntry;
use super::speed::{CacheEntry, Jobs};
use super::values::{Flag, Percent, RunnerName, Scalar, Seconds, Text, Texts, Words};
use crate::Threshold;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a mapping with a `structure` key")]
#[schemars(title = "parity.yaml")]
pub(super) struct File {
    pub(super) settings: Option<SettingsBlock>,
    /// Where `parity check` looks for coverage, in any format. The first that exists is read.
    pub(super) coverage_xml: Option<Texts>,
    /// Least coverage by all tests, for structures without `rules`. Default: 80.
    pub(super) min_coverage: Option<Percent>,
    /// Least coverage by a file's own tests, for structures without `rules`.
    pub(super) min_matched_coverage: Option<Percent>,
    /// Least share of a file's functions that its own tests enter, for structures without `rules`.
    pub(super) min_matched_functions: Option<Percent>,
    /// Least share of a file's branches that its own tests take, for structures without `rules`.
    pub(super) min_matched_branches: Option<Percent>,
    /// With `--since`: least share of a file's changed lines that its own tests run, for structures without `rules`.
    pub(super) min_changed_coverage: Option<Percent>,
    /// For `parity mutate`: least share of a file's mutants that its own tests catch, for structures without `rules`.
    pub(super) min_caught_mutants: Option<Percent>,
    /// Makes each notice fail the check, and an unknown key an error. Default: false.
    pub(super) strict: Option<Flag>,
    /// Project-relative globs of code that no structure judges, and of tests that never run, on purpose.
    pub(super) ignore: Option<Texts>,
    /// A source with no test needs none while it only declares or re-exports. Default: false.
    pub(super) skip_declarations: Option<Flag>,
    /// Least coverage of the whole project.
    pub(super) min_coverage_global: Option<Percent>,
    pub(super) test: Option<TestBlock>,
    /// For `parity trace`: the files that list the requirements, as paths or globs.
    pub(super) requirements: Option<Texts>,
    /// For `parity trace`: where tests name requirements beside the property, as `name`, `comment` or both.
    pub(super) link_by: Option<Texts>,
    /// The folders to check.
    pub(super) structure: Option<Vec<StructureBlock>>,
}

/// How files are named and paired.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
pub(super) struct SettingsBlock {
    /// The namespace of each folder. Default: `{app: App, tests: Tests}`.
    pub(super) namespace_roots: Option<BTreeMap<String, String>>,
    /// Default: `.php`.
    pub(super) source_extension: Option<Texts>,
    /// Added to a source's name to give its test's. Default: `Test`.
    pub(super) test_suffix: Option<String>,
    /// Default: `source_extension`.
    pub(super) test_extension: Option<Texts>,
    /// Default: a backslash.
    pub(super) namespace_separator: Option<String>,
    /// Replaces the suffix: paths under the test folder, built from `{dir}`, `{name}` and `*`.
    pub(super) test_pattern: Option<Texts>,
    /// Project-relative globs of sources that need no test.
    pub(super) exclude: Option<Texts>,
    /// A test also owns the sources that it declares: by `covers: PATH` in a comment, or in PHP by `@covers` or `CoversClass`. Default: false.
    pub(super) pair_by_covers: Option<Flag>,
}

/// How `parity test` runs one test file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
pub(super) struct TestBlock {
    /// A built-in runner, in place of `command`.
    pub(super) runner: Option<RunnerName>,
    /// With `runner`: further arguments for it.
    pub(super) args: Option<Words>,
    /// With `runner`: how the program of its language is started, such as `uv run python`.
    pub(super) start: Option<Text>,
    /// With `runner`: the folder in which it runs. Default: the project root.
    pub(super) folder: Option<Text>,
    /// Run by `sh -c` in the project root, once for each test file.
    pub(super) command: Option<Text>,
    /// Where that run leaves its coverage. A last segment with no dot means a folder.
    pub(super) coverage: Option<Text>,
    /// Where that run leaves a JUnit file, to be kept for `parity trace`. Gives `{junit}`.
    pub(super) junit: Option<Text>,
    /// The per-test folder to write. Default: `.parity/per-test`.
    pub(super) reports: Option<Text>,
    /// Seconds for each test file. Default: 300.
    pub(super) timeout: Option<Seconds>,
    /// Project-relative globs of further test files. They run, and own nothing.
    pub(super) include: Option<Texts>,
    /// Project-relative globs of test files that never run, and own nothing.
    pub(super) exclude: Option<Texts>,
    /// Environment variables. Values may hold placeholders.
    pub(super) env: Option<BTreeMap<String, Scalar>>,
    /// How many test files run side by side. Default: 1.
    pub(super) jobs: Option<Jobs>,
    /// Reuses a passing test's report while nothing that it depends on changes. Default: false.
    pub(super) cache: Option<CacheEntry>,
}

/// A folder of sources, the folder of their tests, and the rules between them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a mapping with `name` and `paths`")]
pub(super) struct StructureBlock {
    pub(super) name: Option<Scalar>,
    pub(super) paths: Option<Paths>,
    /// The older spelling of `paths.source`.
    pub(super) source_path: Option<Text>,
    /// The older spelling of `paths.test`.
    pub(super) test_path: Option<Text>,
    /// The own tests of sources that break the pattern, relative to the two folders. Both sides may be globs.
    pub(super) file_map: Option<BTreeMap<String, Texts>>,
    pub(super) rules: Option<Vec<RuleEntry>>,
    pub(super) settings: Option<SettingsBlock>,
    pub(super) test: Option<TestBlock>,
    /// Without `rules`: `false` turns `enforce-coverage-link` off.
    pub(super) enforce_coverage_link: Option<Flag>,
    /// Without `rules`: the `attribute` of `enforce-coverage-link`.
    pub(super) enforce_attribute: Option<Text>,
    /// Without `rules`: the `linkers` of `enforce-coverage-link`.
    pub(super) linkers: Option<Texts>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_coverage: Option<Percent>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_matched_coverage: Option<Percent>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_matched_functions: Option<Percent>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_matched_branches: Option<Percent>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_changed_coverage: Option<Percent>,
    /// Without `rules`: replaces the top-level value.
    pub(super) min_caught_mutants: Option<Percent>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a mapping with `source` and `test`")]
pub(super) struct Paths {
    pub(super) source: Option<Text>,
    pub(super) test: Option<Text>,
}

impl File {
    /// The value of the rule's [`RuleName::key`].
    pub(super) fn minimum(&self, rule: &RuleName) -> Option<&Threshold> {
        pick(
            rule,
            [
                &self.min_coverage,
                &self.min_matched_coverage,
                &self.min_matched_functions,
                &self.min_matched_branches,
                &self.min_changed_coverage,
                &self.min_caught_mutants,
            ],
        )
    }
}

impl StructureBlock {
    /// The value of the rule's [`RuleName::key`].
    pub(super) fn minimum(&self, rule: &RuleName) -> Option<&Threshold> {
        pick(
            rule,
            [
                &self.min_coverage,
                &self.min_matched_coverage,
                &self.min_matched_functions,
                &self.min_matched_branches,
                &self.min_changed_coverage,
                &self.min_caught_mutants,
            ],
        )
    }
}

fn pick<'a>(rule: &RuleName, minimums: [&'a Option<Percent>; 6]) -> Option<&'a Threshold> {
    use RuleName::{
        CaughtMutants, ChangedCoverage, MatchedBranches, MatchedCoverage, MatchedFunctions,
        MinimumCoverage,
    };
    let rules = [
        MinimumCoverage,
        MatchedCoverage,
        MatchedFunctions,
        MatchedBranches,
        ChangedCoverage,
        CaughtMutants,
    ];
    Some(&rules.iter().zip(minimums).find(|(one, _)| *one == rule)?.1.as_ref()?.0)
}
