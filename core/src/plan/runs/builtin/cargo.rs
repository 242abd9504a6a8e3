//! Cargo. One build gives the test binaries, and each file's tests run by their exact names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::Deserialize;

use super::{BuiltInRunner, Call, Step, join, words};
use crate::base::words::some_of;
use crate::judge::ownership::Layout;
use crate::source::language::Language;
use crate::source::rust_tests::RustTests;
use crate::{Diagnostic, ProjectPath};

/// What it takes to tell the file of a test from its name.
#[derive(Default)]
pub(super) struct Crates {
    files: BTreeSet<ProjectPath>,
    /// The file of each module with a `#[path]`, by the file that declares it and its name.
    moved: BTreeMap<(ProjectPath, String), ProjectPath>,
    /// The modules whose code is in the file that declares them.
    inline: BTreeSet<(ProjectPath, String)>,
    /// The files that run, or that the config leaves out on purpose.
    tests: BTreeSet<ProjectPath>,
    built: OnceLock<Build>,
}

#[derive(Default)]
struct Build {
    profdata: String,
    cov: String,
    binaries: Vec<Binary>,
    /// The workspace's own programs, which a test may start.
    programs: Vec<String>,
}

#[derive(Default)]
struct Binary {
    path: String,
    folder: String,
    /// What Cargo adds for it.
    env: BTreeMap<String, String>,
    /// The crate's first file.
    root: Option<ProjectPath>,
    /// The flag with which Cargo builds just this binary.
    flag: String,
    /// The names of its tests, by their file. `None` if it has no harness.
    tests: Option<BTreeMap<Option<ProjectPath>, Vec<String>>>,
}

/// One of Cargo's JSON messages.
#[derive(Deserialize)]
struct Artifact {
    executable: String,
    target: Target,
    profile: Profile,
}

#[derive(Deserialize)]
struct Target {
    src_path: String,
    name: String,
    kind: Vec<String>,
}

impl Target {
    fn flag(&self) -> String {
        let named =
            self.kind.iter().find(|kind| ["bin", "test", "example", "bench"].contains(&&***kind));
        named.map_or("--lib".into(), |kind| format!("--{kind}={}", self.name))
    }
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

pub(super) fn preparations(call: &Call<'_>) -> Result<Vec<Step>, Diagnostic> {
    let (runner, script) = (call.runner, call.runner.adapter("cargo.sh"));
    let target =
        format!("{}/{}", runner.root, if call.measures() { ".parity/cargo" } else { "target" });
    let mut flags = vec!["test".to_owned(), format!("--target-dir={target}")];
    let picks = call
        .args()
        .any(|word| ["-p", "--package", "--workspace"].iter().any(|flag| word.starts_with(flag)));
    flags.extend((runner.manifest.contains("[workspace") && !picks).then(|| "--workspace".into()));
    let command = match runner.crates.built.get().filter(|_| !call.measures()) {
        // For a mutant, only the binaries of this test are linked again.
        Some(build) => {
            let test = Some(call.test.clone());
            let needed = build.binaries.iter().filter(|binary| binary.holds(&test));
            let needed: BTreeSet<_> = needed.map(|binary| binary.flag.clone()).collect();
            flags.extend(needed.into_iter().filter(|flag| !call.args().any(|word| word == *flag)));
            call.program(flags.into_iter().chain(words("--no-run")).chain(call.args()))?
        }
        None => {
            flags.extend(words("--tests --message-format=json-render-diagnostics --config"));
            // Cargo starts the adapter in place of each binary, so that it shows their environment.
            flags.push(format!(
                "target.'cfg(all())'.runner={}",
                serde_json::json!(["sh", script, "describe"])
            ));
            format!(
                "{} >/dev/null && sh {} tools && {}",
                call.program(["--version"])?,
                join([script]),
                call.program(flags.into_iter().chain(call.args()))?
            )
        }
    };
    let mut step = call.build_step(command);
    if call.measures() {
        step.env.insert("RUSTC_WORKSPACE_WRAPPER".into(), runner.adapter("rustc.sh"));
        // Build scripts and macros are measured too, and would leave their profiles among the sources.
        step.env.insert("LLVM_PROFILE_FILE".into(), format!("{target}/unused/%m.profraw"));
    } else {
        step.env.insert("CARGO_PROFILE_TEST_DEBUG".into(), "false".into());
    }
    Ok(vec![step])
}

impl Binary {
    fn holds(&self, test: &Option<ProjectPath>) -> bool {
        self.tests.as_ref().map_or(self.root == *test, |tests| tests.contains_key(test))
    }
}

pub(super) fn command(call: &Call<'_>, prepared: &[&str]) -> Result<Step, Diagnostic> {
    let (runner, test) = (call.runner, Some(call.test.clone()));
    let build = runner.crates.built.get_or_init(|| Build::read(runner, &prepared.concat()));
    if build.binaries.is_empty() {
        let error = Diagnostic::error("cannot-run", "Cargo showed no test binary");
        return Err(error.with_help("if .cargo/config.toml names a `runner`, use `test.command`"));
    }
    build.binaries.iter().try_for_each(|binary| runner.crates.require_owners(binary))?;
    let (results, coverage) = (join([call.value("junit")]), call.value("coverage"));
    let options: Vec<_> = call.args().skip_while(|word| word != "--").skip(1).collect();
    let (mut runs, mut objects, mut env) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for binary in build.binaries.iter().filter(|binary| binary.holds(&test)) {
        let start = format!(
            "cd {} && {}",
            join([&binary.folder]),
            join([&binary.path].into_iter().chain(&options))
        );
        runs.push(match &binary.tests {
            // Its exit status is all that it tells.
            None => {
                format!("{start} && printf 'running 1 test\\ntest main ... ok\\ntest result: ok.\\n' >> {results}")
            }
            Some(tests) => {
                let names = tests.get(&test).filter(|_| tests.len() > 1).map(|names| format!(" --exact {}", join(names)));
                format!("{start}{} >> {results}", names.unwrap_or_default())
            }
            });
        objects.insert(&binary.path);
        // The linker may drop code that a test does not use. The library's own test binary has all of it.
        let is_library = |other: &&Binary| other.flag == "--lib" && other.folder == binary.folder;
        objects.extend(build.binaries.iter().filter(is_library).map(|library| &library.path));
        env.clone_from(&binary.env);
    }
    if runs.is_empty() {
        let none = format!("printf 'running 0 tests\\ntest result: ok. 0 passed;\\n' > {results}");
        return Ok(call.step(none));
    } else if !call.measures() {
        return Ok(Step { command: runs.join(" &&\n"), env, is_build: false });
    }
    env.insert("LLVM_PROFILE_FILE".into(), format!("{coverage}/%4m.profraw"));
    let mut report =
        vec!["sh".into(), runner.adapter("cargo.sh"), "report".into(), coverage.into()];
    report.extend([build.profdata.clone(), build.cov.clone()]);
    report.extend(objects.into_iter().chain(&build.programs).map(|path| format!("-object={path}")));
    report.push(r"-ignore-filename-regex=^/rustc/|/\.cargo/(registry|git)/|/lib/rustlib/".into());
    runs.push(join(report));
    Ok(Step { command: runs.join(" &&\n"), env, is_build: false })
}

impl Crates {
    pub(super) fn of(layout: &Layout<'_>) -> Self {
        let project = layout.project;
        let files: BTreeSet<_> = project
            .files()
            .iter()
            .filter(|path| Language::of(path) == Language::Rust)
            .cloned()
            .collect();
        let (mut moved, mut inline) = (BTreeMap::new(), BTreeSet::new());
        for file in &files {
            let RustTests { modules, inline_modules, .. } =
                RustTests::of(&project.read_text(file).unwrap_or_default());
            inline.extend(inline_modules.into_iter().map(|name| (file.clone(), name)));
            for module in modules.into_iter().filter(|module| module.path.is_some()) {
                moved.extend(
                    module.files(file).pop().map(|path| ((file.clone(), module.name), path)),
                );
            }
        }
        let is_test = |path: &&ProjectPath| {
            layout.runs(path)
                || layout.excludes(path)
                || layout.config.ignore.matches(path.as_str())
        };
        Self {
            tests: files.iter().filter(is_test).cloned().collect(),
            files,
            moved,
            inline,
            built: OnceLock::new(),
        }
    }

    /// No test of the project's is left out in silence.
    fn require_owners(&self, binary: &Binary) -> Result<(), Diagnostic> {
        let Some(root) = &binary.root else { return Ok(()) };
        let strays = match &binary.tests {
            Some(tests) => tests.get(&None).map(some_of),
            None => (!self.tests.contains(root)).then(|| "main".into()),
        };
        strays.map_or(Ok(()), |names| {
            let message =
                format!("the crate of {root} has tests that Parity finds in no file: {names}");
            let help =
                "name the file that holds them in `test.include`, or in `ignore` to leave them out";
            Err(Diagnostic::error("cannot-run", message).with_help(help))
        })
    }

    /// The innermost of `tests` on the way from the crate's first file to the module of a test.
    fn owner(&self, root: &ProjectPath, name: &str) -> Option<ProjectPath> {
        let (mut file, mut folder) = (root.clone(), root.parent());
        let mut owner = self.tests.get(root);
        let modules =
            name.rsplit_once("::").into_iter().flat_map(|(modules, _)| modules.split("::"));
        for module in modules.map(|module| module.trim_start_matches("r#")) {
            let place = |rest: String| ProjectPath::parse(&format!("{folder}/{rest}"));
            let usual =
                [format!("{module}.rs"), format!("{module}/mod.rs")].into_iter().filter_map(place);
            let key = (file.clone(), module.to_owned());
            let (moved, usual) =
                (self.moved.get(&key), usual.filter(|_| !self.inline.contains(&key)));
            let found = moved.or(usual.filter_map(|path| self.files.get(&path)).next());
            folder = moved.map(ProjectPath::parent).or(place(module.into()))?;
            if let Some(found) = found {
                file = found.clone();
                owner = self.tests.get(found).or(owner);
            }
        }
        owner.cloned()
    }
}

impl Build {
    /// From the records of `cargo.sh`, with Cargo's messages between them.
    fn read(runner: &BuiltInRunner, output: &str) -> Self {
        let (mut build, mut roots, mut outer) = (Self::default(), BTreeMap::new(), BTreeSet::new());
        for record in output.split('\0') {
            let (word, value) = record.split_once(' ').unwrap_or_default();
            match (word, build.binaries.last_mut()) {
                ("llvm-profdata", _) => build.profdata = value.into(),
                ("llvm-cov", _) => build.cov = value.into(),
                ("binary", _) => {
                    let (root, flag) = roots.get(value).cloned().unwrap_or_default();
                    build.binaries.push(Binary {
                        path: value.into(),
                        root,
                        flag,
                        ..Binary::default()
                    });
                }
                ("folder", Some(binary)) => binary.folder = value.into(),
                ("tests", Some(binary)) => {
                    let tests = binary.tests.insert(BTreeMap::new());
                    for name in value.lines().filter_map(|line| line.strip_suffix(": test")) {
                        let owner =
                            binary.root.as_ref().and_then(|root| runner.crates.owner(root, name));
                        tests.entry(owner).or_default().push(name.into());
                    }
                }
                _ if record.starts_with('{') => {
                    for Artifact { executable, target, profile } in
                        record.lines().flat_map(serde_json::from_str)
                    {
                        let root = target
                            .src_path
                            .strip_prefix(&runner.root)
                            .and_then(|rest| ProjectPath::parse(rest.strip_prefix('/')?));
                        build.programs.extend((!profile.test).then(|| executable.clone()));
                        roots.insert(executable, (root, target.flag()));
                    }
                }
                (_, None) => _ = outer.insert(record),
                (_, Some(binary)) => {
                    let added = record.split_once('=').filter(|(name, _)| {
                        !outer.contains(record) && !["_", "OLDPWD", "PWD", "SHLVL"].contains(name)
                    });
                    binary.env.extend(added.map(|(name, value)| (name.into(), value.into())));
                }
            }
        }
        build
    }
}
