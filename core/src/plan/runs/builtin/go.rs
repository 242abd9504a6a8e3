//! Go. A `_test.go` file does not compile alone, so its package runs with a filter.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, Step, join, words};
use crate::base::words::is_among;
use crate::source::go_module::module_path;
use crate::source::go_tests;
use crate::{Diagnostic, Project, ProjectPath, slug};

/// The flags of `go test` that it hands to the test binary, with and without a value.
const FOR_THE_BINARY: &str = "count cpu list parallel shuffle skip timeout";
const SWITCHES: &str = "failfast fullpath short";

/// The test files that share the name of a test with another file of their folder.
pub(super) fn namesakes(project: &Project<'_>) -> BTreeSet<ProjectPath> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for path in project.files().iter().filter(|path| path.as_str().ends_with("_test.go")) {
        for name in go_tests::tests(&project.read_text(path).unwrap_or_default()) {
            files.entry((path.parent(), name)).or_default().push(path.clone());
        }
    }
    files.into_values().filter(|files| files.len() > 1).flatten().collect()
}

pub(super) fn preparations(call: &Call<'_>) -> Result<Vec<Step>, Diagnostic> {
    let mut steps = build(call)?;
    if call.runner.namesakes.contains(call.test) {
        steps.push(list_unbuilt(call)?);
    }
    Ok(steps)
}

/// Prints the files of the package that build tags leave out.
fn list_unbuilt(call: &Call<'_>) -> Result<Step, Diagnostic> {
    let mut flags: Vec<_> = words("list -e -find -f").collect();
    flags.push(r#"{{join .IgnoredGoFiles "\n"}}"#.into());
    flags.extend(chosen_flags(call, "tags", "race msan asan").into_iter().flatten());
    flags.push(package(call, call.test));
    Ok(call.step(call.program(flags)?))
}

fn build(call: &Call<'_>) -> Result<Vec<Step>, Diagnostic> {
    if !builds_once(call) {
        return Ok(Vec::new());
    }
    let tools = format!(
        "{} && {}",
        call.program(words("tool -n test2json"))?,
        call.program(words("env GOROOT"))?
    );
    let flags = words("test -c -vet=off")
        .chain(words(if call.measures() { "-coverpkg=./... -o" } else { "-ldflags=-w -o" }))
        .chain([binary(call)])
        .chain(call.args());
    // Go writes no binary if build tags leave the package no test.
    let build = format!(
        "rm -f {} && {}",
        join([binary(call)]),
        call.program(flags.chain([package(call, call.test)]))?
    );
    Ok(vec![call.step(tools), call.build_step(build)])
}

pub(super) fn command(call: &Call<'_>, prepared: &[&str]) -> Result<String, Diagnostic> {
    let (unbuilt, prepared) = match prepared.split_last() {
        Some((unbuilt, others)) if call.runner.namesakes.contains(call.test) => (*unbuilt, others),
        _ => ("", prepared),
    };
    // The names in a file that is not built would select another file's tests.
    let is_built = !unbuilt.lines().any(|name| name == call.test.file_name());
    let filter = if is_built { call.value("test_filter") } else { "^$" };
    let results = join([call.value("junit")]);
    let profile = format!("coverprofile={}", call.report());
    let mut flags: Vec<_> = words("test -count=1 -vet=off -json").collect();
    flags.extend(match call.measures() {
        true => vec!["-coverpkg=./...".into(), format!("-{profile}")],
        false => vec!["-failfast".into()],
    });
    flags.extend([format!("-run={filter}"), package(call, call.test)]);
    let alone = format!("{} > {results}", call.program(flags.into_iter().chain(call.args()))?);
    let Some((converter, root)) =
        prepared.first().and_then(|tools| tools.trim_end().split_once('\n'))
    else {
        return Ok(alone);
    };

    let folder = package(call, call.test);
    let name = format!(
        "{}{}",
        module_path(&call.runner.manifest).unwrap_or_default(),
        folder.trim_start_matches('.').trim_end_matches('/')
    );
    let mut flags = vec![converter.to_owned(), "-t".into(), "-p".into(), name, binary(call)];
    flags.extend(words("-test.v=test2json -test.paniconexit0"));
    flags.push(format!("-test.run={filter}"));
    flags.extend(match call.measures() {
        true => {
            vec![format!("-test.{profile}"), format!("-test.gocoverdir={}", call.value("coverage"))]
        }
        false => vec!["-test.failfast".into()],
    });
    flags.extend(for_the_binary(call));
    let (binary, path) = (join([binary(call)]), join([format!("{root}/bin")]));
    Ok(format!(
        "test -x {binary} || {{ {alone}; exit; }}\ncd {} && PATH={path}:$PATH {} > {results}",
        join([folder]),
        join(flags)
    ))
}

/// From Go 1.22, a package with no test is reported too.
pub(super) fn inventory(call: &Call<'_>, sources: &[&ProjectPath]) -> Result<String, Diagnostic> {
    let packages: BTreeSet<_> = sources.iter().map(|source| package(call, source)).collect();
    let flags = words("test -vet=off -run=^$").chain([format!("-coverprofile={}", call.report())]);
    call.program(flags.chain(packages).chain(call.args()))
}

/// Only `go test` knows what to do with these flags.
fn builds_once(call: &Call<'_>) -> bool {
    let needs_go = |word: String| is_among("args exec run", flag_name(&word));
    call.is_warm && !call.args().any(needs_go)
}

fn for_the_binary(call: &Call<'_>) -> Vec<String> {
    let renamed = chosen_flags(call, FOR_THE_BINARY, SWITCHES).into_iter().flat_map(|mut words| {
        words[0] =
            format!("-test.{}", words[0].trim_start_matches('-').trim_start_matches("test."));
        words
    });
    renamed.collect()
}

/// The words of each flag in `args` that is among the `options`, which have a value, or the `switches`.
fn chosen_flags(call: &Call<'_>, options: &str, switches: &str) -> Vec<Vec<String>> {
    let (mut args, mut flags) = (call.args(), Vec::new());
    while let Some(word) = args.next() {
        let name = flag_name(&word);
        if is_among(options, name) || is_among(switches, name) {
            let value = (is_among(options, name) && !word.contains('=')).then(|| args.next());
            flags.push([word].into_iter().chain(value.flatten()).collect());
        }
    }
    flags
}

/// Empty for a word that is no flag.
fn flag_name(word: &str) -> &str {
    let flag = word.strip_prefix('-').unwrap_or_default().trim_start_matches('-');
    flag.trim_start_matches("test.").split('=').next().unwrap_or_default()
}

fn package(call: &Call<'_>, file: &ProjectPath) -> String {
    format!("./{}", file.parent().beneath(&call.runner.settings.folder).unwrap_or_default())
}

fn binary(call: &Call<'_>) -> String {
    let key = format!("{} {:?}", call.test.parent(), call.runner.settings);
    format!("{}/.parity/go/{}.test", call.runner.root, slug(&key))
}
