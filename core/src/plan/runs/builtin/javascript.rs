//! Node's own runner, Jest, Vitest, and Mocha and AVA with c8.

use super::{Call, words};
use crate::config::preset::Preset;
use crate::{Diagnostic, ProjectPath};

/// A pattern for the names of cases that matches none.
const NO_CASE: &str = "$^.";

/// `start: c8 node` has c8 measure Node's runner. Node's own report misses lines of a module that is
/// loaded twice, and ignores c8's comments.
pub(super) fn without_c8(start: &str) -> &str {
    start.strip_prefix("c8 ").unwrap_or(start)
}

pub(super) fn command(call: &Call<'_>, prepared: &[&str]) -> Result<String, Diagnostic> {
    let (test, coverage) = (call.test(), call.value("coverage"));
    let words = match (call.runner.settings.preset, measured_by_c8(call)) {
        (Preset::Node, _) if !call.measures() => node(call),
        (_, Some(words)) if !call.measures() => words,
        (_, Some(measured)) => [
            launch(call, "c8"),
            c8(source_globs(call), false),
            c8_folders(call),
            vec!["node".into()],
            measured,
        ]
        .concat(),
        (Preset::Jest, _) => [launch(call, "jest"), jest(call, coverage), jest_file(call)].concat(),
        (Preset::Vitest, _) => {
            // The name is a filter, and `a.test.ts` would also run `data.test.ts` and `a.test.tsx`.
            let name = as_glob(test.trim_start_matches("./"));
            let namesakes =
                [format!("**/?*{name}"), format!("*/**/{name}"), format!("**/*{name}?*")];
            let file = [test].into_iter().chain(namesakes.map(|glob| format!("--exclude={glob}")));
            let flags = vitest(call, coverage, call.value("junit"), source_globs(call));
            [launch(call, "vitest"), flags, file.collect()].concat()
        }
        _ => {
            let mut flags: Vec<_> =
                words("--experimental-test-coverage --enable-source-maps --test-reporter=lcov")
                    .collect();
            flags.push(format!("--test-reporter-destination={}", call.report()));
            // Any pattern replaces the usual ones, which also take `test-mode.js` for a test.
            let version = prepared.concat();
            let version = version.trim().split('.').map(|part| part.parse().unwrap_or(0));
            flags.extend(
                version
                    .ge([22_u32, 5])
                    .then(|| "--test-coverage-exclude=**/node_modules/**".into()),
            );
            [flags, node(call)].concat()
        }
    };
    call.program(words)
}

pub(super) fn server(call: &Call<'_>) -> Option<Vec<String>> {
    let folder = call.job_folder();
    let (adapter, flags) = match call.runner.settings.preset {
        Preset::Jest => ("jest.cjs", jest(call, &folder)),
        Preset::Vitest => {
            let (coverage, results) =
                (format!("{folder}/coverage"), format!("{folder}/results.xml"));
            ("vitest.cjs", vitest(call, &coverage, &results, source_globs(call)))
        }
        _ if !call.measures() => return None,
        _ => ("c8.cjs", measured_by_c8(call).map(|_| c8(source_globs(call), false))?),
    };
    Some([vec![call.runner.adapter(adapter)], flags].concat())
}

pub(super) fn inventory(
    call: &Call<'_>,
    sources: &[&ProjectPath],
) -> Result<Option<String>, Diagnostic> {
    let globs: Vec<_> = sources
        .iter()
        .map(|path| as_glob(call.runner.relative(path).trim_start_matches("./")))
        .collect();
    let coverage = call.value("coverage");
    let words = match call.runner.settings.preset {
        Preset::Jest => {
            // With no test file, Jest reports nothing.
            let listed = globs.iter().map(|glob| format!("--collectCoverageFrom={glob}"));
            let listed =
                listed.chain([format!("--testNamePattern={NO_CASE}"), "--forceExit".into()]);
            [launch(call, "jest"), jest(call, coverage), listed.collect(), jest_file(call)].concat()
        }
        Preset::Vitest => {
            let mut flags = vitest(call, coverage, call.value("junit"), globs);
            flags.retain(|flag| flag != "--coverage.all=false");
            [launch(call, "vitest"), flags, vec![".parity/no-test".into()]].concat()
        }
        _ if measured_by_c8(call).is_some() => {
            let nothing = words("node --eval=0").collect();
            [launch(call, "c8"), c8(globs, true), c8_folders(call), nothing].concat()
        }
        _ => return Ok(None),
    };
    call.program(words).map(Some)
}

/// The arguments of the Node process that runs the test, if c8 measures it.
pub(super) fn measured_by_c8(call: &Call<'_>) -> Option<Vec<String>> {
    let settings = &call.runner.settings;
    match settings.preset {
        Preset::Node if settings.start.as_ref().is_some_and(|start| without_c8(start) != start) => {
            Some(node(call))
        }
        Preset::Mocha => {
            let mut flags = launch(call, "mocha");
            flags.extend(call.args().chain((!call.measures()).then(|| "--bail".into())));
            flags.extend(words("--reporter xunit --reporter-option"));
            // Mocha adds the `spec` of its config to the files that it is given. Its globs have no escape.
            let test = call.test();
            let glob = test.trim_start_matches("./").replace(|c| SPECIAL.contains(c), "?");
            flags.extend([
                format!("output={}", call.value("junit")),
                test,
                format!("--ignore=!{glob}"),
            ]);
            Some(flags)
        }
        Preset::Ava => {
            // AVA reads the name as a glob.
            let test = as_glob(&call.test());
            let mut flags = vec![call.runner.adapter("ava.cjs"), call.value("junit").into(), test];
            flags.extend((!call.measures()).then(|| "--fail-fast".into()));
            Some(flags.into_iter().chain(call.args()).collect())
        }
        _ => None,
    }
}

fn launch(call: &Call<'_>, name: &str) -> Vec<String> {
    vec![call.runner.adapter("launch.cjs"), name.into()]
}

fn node(call: &Call<'_>) -> Vec<String> {
    let test = call.test();
    let mut flags: Vec<_> = call.args().collect();
    // From Node 21, `--test` reads `[id]` as a glob and runs nothing. A test file also runs without it,
    // and then in one process, which is quicker for a mutant.
    flags.extend(
        (call.measures() && !test.contains(|c| SPECIAL.contains(c))).then(|| "--test".into()),
    );
    flags.extend(words(
        "--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit",
    ));
    flags.extend([format!("--test-reporter-destination={}", call.value("junit")), test]);
    flags
}

fn c8(globs: Vec<String>, lists_unloaded: bool) -> Vec<String> {
    let flags = words("--reporter=lcovonly --check-coverage=false")
        .chain([format!("--all={lists_unloaded}")]);
    flags.chain(globs.iter().map(|glob| format!("--include={glob}"))).collect()
}

/// c8 adds up all that it finds in its temporary folder.
fn c8_folders(call: &Call<'_>) -> Vec<String> {
    let coverage = call.value("coverage");
    vec![format!("--reports-dir={coverage}"), format!("--temp-directory={coverage}/raw")]
}

fn jest(call: &Call<'_>, coverage: &str) -> Vec<String> {
    if !call.measures() {
        return call
            .args()
            .chain(words("--runInBand --coverage=false --reporters=default"))
            .collect();
    }
    // The project's thresholds are for the whole suite.
    let flags = "--runInBand --coverage --coverageReporters=json --coverageThreshold={} --reporters=default";
    call.args().chain(words(flags)).chain([format!("--coverageDirectory={coverage}")]).collect()
}

/// A bare name would be a pattern, and may match other files.
fn jest_file(call: &Call<'_>) -> Vec<String> {
    vec![
        "--json".into(),
        format!("--outputFile={}", call.value("junit")),
        "--runTestsByPath".into(),
        call.test(),
    ]
}

fn vitest(call: &Call<'_>, coverage: &str, results: &str, globs: Vec<String>) -> Vec<String> {
    let mut flags: Vec<_> = words("run").chain(call.args()).collect();
    flags.extend(words("--passWithNoTests --reporter=default --reporter=junit"));
    flags.push(format!("--outputFile.junit={results}"));
    if !call.measures() {
        return flags.into_iter().chain(words("--coverage.enabled=false --bail=1")).collect();
    }
    flags.extend(words(
        "--coverage.enabled --coverage.reporter=json \
         --coverage.all=false --coverage.cleanOnRerun --coverage.thresholds.100=false --coverage.thresholds.autoUpdate=false",
    ));
    flags.extend(
        words("lines statements functions branches")
            .map(|kind| format!("--coverage.thresholds.{kind}=0")),
    );
    flags.extend(globs.iter().map(|glob| format!("--coverage.include={glob}")));
    flags.push(format!("--coverage.reportsDirectory={coverage}"));
    flags
}

/// What has a meaning in some runner's globs.
const SPECIAL: &str = "[]{}()*?!+@";

fn as_glob(path: &str) -> String {
    path.chars().flat_map(|c| SPECIAL.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn source_globs(call: &Call<'_>) -> Vec<String> {
    let globs = call.runner.measured.iter().flat_map(|(folder, extensions)| {
        let folder = as_glob(&call.runner.relative(folder));
        extensions
            .iter()
            .map(move |end| format!("{folder}/**/*{end}").trim_start_matches("./").to_owned())
    });
    globs.collect()
}
