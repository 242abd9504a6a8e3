//! Adds events up by package and build.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::benchmark::{self, Benchmarks};
use super::event::{Action, Event, Fields, estimate, instant};
use super::limits::{Budget, Limits};
use super::model::{Build, Package, Profile};
use super::occurrences::{Occurrences, Progress};
use super::reason::starts_a_panic;
use crate::Problems;
use crate::formats::results::{Case, Counts, Output, Status, Time};

/// Everything seen so far. A case's `suite` is its index in `packages`.
///
/// Methods that give `None` have dropped an entry, and the budget has noted it.
pub(super) struct Tally {
    pub(super) budget: Budget,
    pub(super) problems: Problems,
    pub(super) packages: Vec<Running>,
    pub(super) cases: Vec<Case>,
    /// One for each of `cases`.
    pub(super) progress: Vec<Progress>,
    pub(super) builds: BTreeMap<Box<str>, Build>,
    pub(super) unattributed: Output,
    /// The latest run of each package.
    latest: BTreeMap<Arc<str>, usize>,
    /// The package of the last event, which is mostly that of the next.
    current: usize,
    ended: Vec<usize>,
    /// The cases and the builds that a live display has yet to show.
    pub(super) failed_cases: Vec<usize>,
    failed_builds: Vec<Box<str>>,
}

/// A test or a build that has just failed.
pub(crate) struct NewFailure<'a> {
    /// For a build, its import path.
    pub(crate) package: &'a str,
    pub(crate) test: Option<&'a Case>,
    pub(crate) output: &'a Output,
}

/// A package, and what is needed to place its further events.
pub(super) struct Running {
    pub(super) package: Package,
    pub(super) output: Output,
    pub(super) benchmarks: Benchmarks,
    pub(super) is_ended: bool,
    /// Whether the test binary printed its closing `PASS` or `FAIL`, and so did not exit halfway.
    has_closed: bool,
    /// Whether a line that starts a panic has come since the closing line, or with none.
    has_panicked: bool,
    /// Whether the last event was the package's own `ok` line.
    has_said_ok: bool,
    pub(super) cases: Vec<usize>,
    /// Handed on to a later run of the same package, so that ordinals go on counting.
    pub(super) tests: BTreeMap<Box<str>, Occurrences>,
    /// The case of the last event.
    pub(super) current: Option<usize>,
    /// The latest timestamp, which is parsed only if the end is missing.
    last_seen: String,
}

/// Only Go's own forms count, since a test may print a line such as `coverage: skipped`.
fn tells_coverage(line: &str) -> bool {
    let figure =
        line.strip_prefix("coverage: ").or_else(|| Some(line.split_once("\tcoverage: ")?.1));
    figure.is_some_and(|figure| {
        figure.starts_with("[no statements]") || figure.contains("% of statements")
    })
}

impl Running {
    /// Notes what a line outside any test says of how the test binary ended.
    fn hear(&mut self, text: &str) {
        let package = &mut self.package;
        if text == "PASS\n" || text == "FAIL\n" {
            (self.has_closed, self.has_panicked) = (true, false);
        } else if tells_coverage(text) {
            package.profile = Profile::Written;
        } else if text.starts_with("ok  \t") && package.profile == Profile::Unmentioned {
            package.profile = Profile::Omitted;
        } else if text.starts_with("FAIL\t") {
            package.has_crashed = !self.has_closed;
        }
        package.is_cached |= text.starts_with("ok ") && text.contains("\t(cached)");
    }

    /// When a test ends the process with status 0, Go credits it with the package's `ok` line and
    /// the `pass` that follows. That test has not passed.
    fn is_own_end(&mut self, action: Action, Fields { test, output, .. }: &Fields<'_>) -> bool {
        let says_ok = !test.is_empty()
            && output.contains("ok  \t")
            && output.contains(&format!("ok  \t{}\t", self.package.name));
        std::mem::replace(&mut self.has_said_ok, says_ok) && action == Action::End(Status::Passed)
    }
}

impl Tally {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            budget: Budget::new(limits),
            problems: Problems::default(),
            packages: Vec::new(),
            cases: Vec::new(),
            progress: Vec::new(),
            builds: BTreeMap::new(),
            unattributed: Output::default(),
            latest: BTreeMap::new(),
            current: 0,
            ended: Vec::new(),
            failed_cases: Vec::new(),
            failed_builds: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, event: &Event<'_>) {
        match event.action {
            Action::BuildOutput | Action::BuildFail => self.add_to_build(event),
            _ => self.add_to_package(event),
        };
    }

    pub(super) fn add_text(&mut self, line: &str) {
        if line.trim_ascii().is_empty() && self.unattributed.stdout.is_empty() {
            return;
        }
        self.budget.keep(&mut self.unattributed, line);
        self.budget.keep(&mut self.unattributed, "\n");
        // Before Go 1.24 this line is all that tells of a package that does not build.
        let unbuilt = line.strip_prefix("FAIL\t").and_then(|rest| {
            rest.strip_suffix(" [build failed]").or_else(|| rest.strip_suffix(" [setup failed]"))
        });
        if let Some(name) = unbuilt
            && let Some(package) = self.package_for(name, Action::End(Status::Failed))
        {
            self.packages[package].package.failed_build = Some(name.into());
            self.end_package(package, Status::Failed, None);
        }
    }

    pub(super) fn newly_ended(&mut self) -> impl Iterator<Item = &Package> {
        self.ended.drain(..).map(|index| &self.packages[index].package)
    }

    pub(super) fn newly_failed(&mut self) -> impl Iterator<Item = NewFailure<'_>> {
        let builds = self.failed_builds.drain(..).filter_map(|path| self.builds.get(&path));
        let builds = builds.map(|build| NewFailure {
            package: &build.import_path,
            test: None,
            output: &build.output,
        });
        let cases = self.failed_cases.drain(..).map(|index| &self.cases[index]);
        builds.chain(cases.map(|case| NewFailure {
            package: &case.classname,
            test: Some(case),
            output: &case.output,
        }))
    }

    fn add_to_build(&mut self, Event { action, fields }: &Event<'_>) -> Option<()> {
        let path = &*fields.import_path;
        if !self.builds.contains_key(path) {
            self.budget.admit(path.len())?;
            let (status, output) = (Status::Incomplete, Output::default());
            self.builds.insert(path.into(), Build { import_path: path.into(), status, output });
        }
        let build = self.builds.get_mut(path)?;
        self.budget.keep(&mut build.output, &fields.output);
        if *action == Action::BuildFail && build.status != Status::Failed {
            build.status = Status::Failed;
            self.failed_builds.push(path.into());
        }
        Some(())
    }

    fn add_to_package(&mut self, Event { action, fields }: &Event<'_>) -> Option<()> {
        let package = self.package_for(&fields.package, *action)?;
        let running = &mut self.packages[package];
        // A timestamp is 35 bytes at most.
        if (1..=40).contains(&fields.time.len()) {
            if running.last_seen.is_empty() {
                running.package.started = instant(&fields.time);
            }
            running.last_seen.clear();
            running.last_seen.push_str(&fields.time);
        }
        // If `TestMain` prints text with no line break, its panic starts in the middle of a line.
        running.has_panicked |= starts_a_panic(&fields.output)
            || (running.has_closed && fields.output.contains("panic: "));
        if !running.is_own_end(*action, fields) {
            if *action == Action::Output && self.add_benchmark_output(package, fields) {
                return Some(());
            }
            if !fields.test.is_empty() {
                return self.add_to_test(package, *action, fields);
            }
        }
        let running = &mut self.packages[package];
        match *action {
            Action::Output => {
                running.hear(&fields.output);
                self.budget.keep(&mut running.output, &fields.output);
            }
            Action::End(status) => {
                if !fields.failed_build.is_empty() {
                    self.budget.admit(fields.failed_build.len())?;
                    running.package.failed_build = Some(fields.failed_build.as_ref().into());
                }
                let time = fields.time_since(running.package.started);
                self.end_package(package, status, time);
            }
            _ => {}
        }
        Some(())
    }

    /// The run of a package that an event is about. A log may hold the same package again.
    fn package_for(&mut self, name: &str, action: Action) -> Option<usize> {
        let is_current =
            self.packages.get(self.current).is_some_and(|last| &*last.package.name == name);
        let known = if is_current { Some(self.current) } else { self.latest.get(name).copied() };
        let goes_on = |&index: &usize| match action {
            Action::Start => false,
            Action::Output => true,
            _ => !self.packages[index].is_ended,
        };
        self.current = match known.filter(goes_on) {
            Some(index) => index,
            None => self.start_package(name, known)?,
        };
        Some(self.current)
    }

    pub(super) fn start_package(&mut self, name: &str, earlier: Option<usize>) -> Option<usize> {
        self.budget.admit(name.len())?;
        let (mut ordinal, mut tests) = (1, BTreeMap::new());
        if let Some(earlier) = earlier {
            self.abandon(earlier);
            ordinal += self.packages[earlier].package.ordinal;
            tests = std::mem::take(&mut self.packages[earlier].tests);
        }
        let name: Arc<str> = name.into();
        let package = Package {
            import_path: name.clone(),
            name,
            ordinal,
            status: Status::Incomplete,
            time: None,
            started: None,
            is_cached: false,
            failed_build: None,
            has_crashed: false,
            profile: Profile::Unmentioned,
            counts: Counts::default(),
            cases: 0..0,
        };
        self.current = self.packages.len();
        self.latest.insert(package.name.clone(), self.current);
        self.packages.push(Running {
            package,
            output: Output::default(),
            benchmarks: Benchmarks::default(),
            is_ended: false,
            has_closed: false,
            has_panicked: false,
            has_said_ok: false,
            cases: Vec::new(),
            tests,
            current: None,
            last_seen: String::new(),
        });
        Some(self.current)
    }

    /// Ends a package that no event has ended.
    pub(super) fn abandon(&mut self, package: usize) {
        let running = &self.packages[package];
        if !running.is_ended {
            let time = estimate(running.package.started, instant(&running.last_seen));
            self.end_package(package, Status::Incomplete, time);
        }
    }

    fn end_package(&mut self, package: usize, status: Status, time: Option<Time>) {
        let running = &mut self.packages[package];
        (running.package.status, running.package.time, running.is_ended) = (status, time, true);
        running.package.has_crashed = status == Status::Failed
            && running.package.failed_build.is_none()
            && (running.package.has_crashed || running.has_panicked);
        let now = instant(&running.last_seen);
        for index in std::mem::take(&mut running.cases) {
            let (case, progress) = (&mut self.cases[index], &mut self.progress[index]);
            let is_open = case.status == Status::Incomplete;
            // When `-bench` matches none of a benchmark's children, Go prints nothing for it.
            progress.is_container = is_open
                && benchmark::is_name(&case.name)
                && (progress.is_container || running.has_closed);
            if progress.is_container {
                running.output.clipped |= case.output.clipped;
                self.budget.keep(&mut running.output, &case.output.stdout);
                continue;
            }
            if is_open {
                case.time = estimate(progress.started, now);
            }
            running.package.counts.add(case.status);
        }
        self.ended.push(package);
    }
}
