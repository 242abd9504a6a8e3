//! Writes the config, with the comments that a new user needs.

use std::collections::BTreeMap;

use super::Preset;
use super::pairing::{BY_FOLDER, Pairing};
use super::recipe::Recipe;
use super::unknown::PlainLayout;
use crate::ProjectPath;
use crate::config::edit::{is_unprintable, scalar};

const WIDTH: usize = 100;

/// All that is written for one source folder.
pub(super) struct Structure<'a> {
    pub(super) preset: Preset,
    pub(super) source_folder: &'a ProjectPath,
    pub(super) extensions: Vec<&'static str>,
    pub(super) pairing: Pairing,
    pub(super) exclude: Vec<String>,
    pub(super) recipe: &'a Recipe,
    /// The package's tests, in the first of its structures.
    pub(super) include: Vec<String>,
}

/// What structures share goes to the top, and the rest into each.
pub(super) fn config(
    structures: &[Structure<'_>],
    ignore: &[String],
    left_out: &[String],
) -> String {
    let sharing = |lines: fn(&Structure<'_>) -> Vec<String>| {
        let all: Vec<_> = structures.iter().map(lines).collect();
        let count = |one: &Vec<String>| all.iter().filter(|other| *other == one).count();
        all.iter().rev().map(|one| (count(one), one.clone())).max_by_key(|(count, _)| *count)
    };
    let is_single = structures.len() == 1;
    let shared_settings =
        sharing(naming).filter(|(count, _)| is_single || *count > 1).map(|(_, lines)| lines);
    let shared_runner =
        sharing(runner).filter(|(count, _)| *count == structures.len()).map(|(_, lines)| lines);
    let mut lines = gate();
    lines.push(String::new());
    let excluded = structures.iter().filter(|_| is_single).flat_map(exclude);
    lines.extend(block(
        "settings:",
        shared_settings.iter().flatten().cloned().chain(excluded).chain(covers()).collect(),
    ));
    let mut test = shared_runner.clone().unwrap_or_default();
    if shared_runner.is_some() {
        test.extend(include(structures.iter().flat_map(|structure| &structure.include)));
    }
    test.push(
        "# Test files that run side by side. Use 1 if tests share a database or a port.".into(),
    );
    test.push("jobs: auto".into());
    test.push("# Skips a test while it and the files that it covers are unchanged:".into());
    test.push("# cache: true".into());
    lines.push(String::new());
    lines.extend(block("test:", test));

    lines.extend([String::new(), "structure:".into()]);
    for structure in structures {
        let (source, Pairing { test_folder, file_map, .. }) =
            (structure.source_folder, &structure.pairing);
        let name = if source.is_root() { "root" } else { source.as_str() };
        let mut body = vec![format!(
            "paths: {{source: {}, test: {}}}",
            scalar(&source.to_string()),
            scalar(&test_folder.to_string())
        )];
        if matches!(structure.preset, Preset::Phpunit | Preset::Pest) {
            body.push(
                "enforce_coverage_link: false # true: each test must declare the class it covers"
                    .into(),
            );
        }
        body.extend(block("file_map: # tests that break the pattern", mapping(file_map)));
        if !is_single {
            let own = Some(naming(structure)).filter(|own| Some(own) != shared_settings.as_ref());
            body.extend(block("settings:", [own.unwrap_or_default(), exclude(structure)].concat()));
        }
        if shared_runner.is_none() {
            body.extend(block("test:", [runner(structure), include(&structure.include)].concat()));
        }
        lines.push(format!("  - name: {}", scalar(name)));
        lines.extend(body.iter().map(|line| format!("    {line}")));
    }
    if !left_out.is_empty() || !ignore.is_empty() {
        lines.extend([String::new(), "# Left out on purpose, so neither run nor checked:".into()]);
        lines.extend(
            left_out.iter().map(|what| format!("#   {}", what.replace(is_unprintable, "?"))),
        );
    }
    lines.extend((!ignore.is_empty()).then(|| list("ignore", ignore)).into_iter().flatten());
    lines.join("\n") + "\n"
}

/// For a runner that Parity does not know.
pub(super) fn without_runner(layout: &PlainLayout) -> String {
    let mut settings = one_or_list("source_extension", &layout.extensions);
    settings.extend(one_or_list("test_pattern", &[&layout.pattern]).into_iter().chain(covers()));
    let mut test = vec![
"# FILL IN: a command that runs the one file {test}, and writes its coverage to {coverage}.".to_owned(),
"# command: ...".into(),
"coverage: .parity/tmp/{slug}.coverage".into(),
];
    test.extend(include(&layout.include));
    let (source, tests) =
        (scalar(&layout.source_folder.to_string()), scalar(&layout.test_folder.to_string()));
    let mut structure =
        vec![format!("- name: {source}"), format!("  paths: {{source: {source}, test: {tests}}}")];
    let file_map = block("file_map: # tests that break the pattern", mapping(&layout.file_map));
    structure.extend(file_map.iter().map(|line| format!("  {line}")));
    let blocks = [
        gate(),
        block("settings:", settings),
        block("test:", test),
        block("structure:", structure),
    ];
    blocks.map(|lines| lines.join("\n") + "\n").join("\n")
}

fn gate() -> Vec<String> {
    [
        "# Least coverage of each source: by all tests together, and by its own tests alone.",
        "min_coverage: 80",
        "min_matched_coverage: 60",
        "# Least share of a source's functions that its own tests call.",
        "min_matched_functions: 60",
        "# With --since: least share of its changed lines that they run.",
        "min_changed_coverage: 80",
        "# Code that no structure judges, or a test that never runs, fails the check.",
        "strict: true",
        "# A source needs no test while it only declares or re-exports.",
        "skip_declarations: true",
    ]
    .map(Into::into)
    .into()
}

fn covers() -> [String; 2] {
    ["# A test also owns a source that it names in a comment, as `covers: PATH`, or by PHP's @covers.", "pair_by_covers: true"].map(Into::into)
}

fn naming(structure: &Structure<'_>) -> Vec<String> {
    let mut lines = one_or_list("source_extension", &structure.extensions);
    lines.push(match structure.pairing.patterns == [BY_FOLDER] {
true => "# All tests of a package own its sources. With {name} in place of the *, only namesakes do.",
false => "# Where a source's own tests are, under the test folder.",
}.into());
    lines.extend(one_or_list("test_pattern", &structure.pairing.patterns));
    lines
}

fn exclude(structure: &Structure<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if !structure.exclude.is_empty() {
        lines.push("# These never need a test.".into());
        lines.extend(list("exclude", &structure.exclude));
    }
    lines
}

fn runner(structure: &Structure<'_>) -> Vec<String> {
    let Recipe { folder, start, args, env, remark, .. } = structure.recipe;
    let remark = remark.map(|remark| format!(" # {remark}")).unwrap_or_default();
    let mut lines = vec![format!("runner: {}{remark}", structure.preset)];
    lines.extend((!folder.is_root()).then(|| format!("folder: {}", scalar(folder.as_str()))));
    lines.extend(start.map(|start| format!("start: {start}")));
    lines.extend((!args.is_empty()).then(|| list("args", args)).into_iter().flatten());
    let variables = env.iter().map(|(name, value)| format!("{}: {}", scalar(name), scalar(value)));
    lines.extend(block("env:", variables.collect()));
    lines
}

fn include<'a>(globs: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let globs: Vec<_> = globs.into_iter().collect();
    if globs.is_empty() {
        return Vec::new();
    }
    let comment = "# These run even if they are no source's own test.".to_owned();
    [vec![comment], list("include", &globs)].concat()
}

fn mapping(map: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    map.iter().flat_map(|(source, tests)| one_or_list(&scalar(source), tests)).collect()
}

/// Nothing, if there is nothing to put under the heading.
fn block(heading: &str, body: Vec<String>) -> Vec<String> {
    let heading = (!body.is_empty()).then(|| heading.to_owned());
    heading.into_iter().chain(body.iter().map(|line| format!("  {line}"))).collect()
}

fn one_or_list(key: &str, items: &[impl AsRef<str>]) -> Vec<String> {
    match items {
        [one] => vec![format!("{key}: {}", scalar(one.as_ref()))],
        _ => list(key, items),
    }
}

fn list(key: &str, items: &[impl AsRef<str>]) -> Vec<String> {
    let inline: Vec<_> = items.iter().map(|item| scalar(item.as_ref())).collect();
    let line = format!("{key}: [{}]", inline.join(", "));
    match line.len() < WIDTH - 10 {
        true => vec![line],
        false => block(&format!("{key}:"), inline.iter().map(|item| format!("- {item}")).collect()),
    }
}
