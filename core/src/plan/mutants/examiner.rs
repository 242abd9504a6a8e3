//! Tries the mutants of one function, so that a test which fails for another reason catches nothing.
//!
//! A test first passes on the unchanged project. A catch counts only once the same test has passed
//! again afterwards, on a change that does nothing. A miss counts only if the test is shown to load the file.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use super::reaction::{EnteredCases, Observation, Reaction};
use super::source::{PlannedMutant, PlannedSource, PlannedUnit};
use crate::formats::mutants::MutantStatus;
use crate::source::language::Language;
use crate::source::sites::MutantKind;
use crate::{Diagnostic, ProjectPath};

/// A mutant may take this many times as long as the unchanged code, plus a margin.
const SLOWDOWN: u32 = 4;
const MARGIN: Duration = Duration::from_secs(2);
/// A command's time may hold a build, which varies more.
const COMMAND_MARGIN: Duration = Duration::from_secs(8);
/// Catches are confirmed once there are this many and they took this long, so that Ctrl-C loses few.
const CHECKPOINT: (usize, Duration) = (3, Duration::from_secs(2));

/// One job's copy of the project.
pub trait Bench {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Observation, Diagnostic>;

    /// Throws the copy away, with whatever the runs have left in it.
    fn reset(&mut self);

    fn is_built_in(&self, test: &ProjectPath) -> bool;

    /// Takes a result that is final.
    fn settle(&mut self, finding: Finding);
}

/// One run of one test file, with one source replaced.
pub struct Trial<'a> {
    pub source: &'a ProjectPath,
    pub text: &'a [u8],
    pub test: &'a ProjectPath,
    /// In place of all its cases.
    pub cases: Option<Vec<&'a str>>,
    /// Whether to find out which cases enter which functions, where the runner can.
    pub maps_cases: bool,
    /// In place of the test's timeout. A built-in runner's build does not count.
    pub limit: Option<Duration>,
}

pub struct Finding {
    pub(super) id: String,
    pub(super) status: MutantStatus,
    pub(super) test: Option<ProjectPath>,
    pub(super) implied: bool,
}

/// The mutants of one function.
pub struct MutantTask<'p> {
    pub(super) source: &'p PlannedSource,
    pub(super) unit: &'p PlannedUnit,
}

/// What one job has learnt of its tests.
#[derive(Default)]
pub struct Examiner {
    /// `None` for a test that fails on the unchanged copy.
    habits: BTreeMap<ProjectPath, Option<Habit>>,
    /// Each source with a test that is shown to load it.
    proven: BTreeSet<(ProjectPath, ProjectPath)>,
    warnings: Vec<Diagnostic>,
}

struct Habit {
    duration: Duration,
    entered: Option<EnteredCases>,
    /// It once failed and then passed on one mutant, so each of its failures must repeat.
    is_doubted: bool,
}

/// The state of one task.
struct Session<'s, 'p> {
    known: &'s mut Examiner,
    bench: &'s mut dyn Bench,
    task: &'s MutantTask<'p>,
    /// Each run gets a new copy, since a run has left something that fails the next.
    is_careful: bool,
    has_repeated_a_failure: bool,
    unconfirmed_time: Duration,
}

/// Which cases of a test run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// Those that enter the function, if they are known.
    Entering,
    Whole,
}

/// A failure that waits for its test to pass again.
struct Catch<'p> {
    mutant: &'p PlannedMutant,
    test: &'p ProjectPath,
    scope: Scope,
    status: MutantStatus,
    /// The limit that it ran into.
    limit: Option<Duration>,
}

impl Finding {
    /// Whether it rests on a test that failed.
    pub fn is_failure(&self) -> bool {
        !matches!(self.status, MutantStatus::Survived | MutantStatus::NotCovered)
    }
}

impl<'p> MutantTask<'p> {
    pub fn source(&self) -> &'p ProjectPath {
        &self.source.path
    }

    pub fn mutant_count(&self) -> usize {
        self.due().count()
    }

    pub fn tests(&self) -> impl Iterator<Item = &'p ProjectPath> {
        self.due().flat_map(|one| &one.tests).map(|at| &self.source.tests[*at].0)
    }

    pub(super) fn due(&self) -> impl Iterator<Item = &'p PlannedMutant> + use<'p> {
        self.unit.mutants.iter().filter(|one| one.is_chosen && !one.is_settled)
    }
}

impl Examiner {
    /// The code of an error which says that a test fails for reasons of its own.
    pub const UNRELIABLE: &str = "unreliable-test";

    /// After an error, no result for the source can be trusted, unless the run was cancelled.
    pub fn examine(
        &mut self,
        task: &MutantTask<'_>,
        bench: &mut dyn Bench,
    ) -> Result<(), Diagnostic> {
        Session {
            known: self,
            bench,
            task,
            is_careful: false,
            has_repeated_a_failure: false,
            unconfirmed_time: Duration::ZERO,
        }
        .run()
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }
}

impl<'p> Session<'_, 'p> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        let is_emptying = |one: &PlannedMutant| one.site.kind == MutantKind::EmptiedFunction;
        let mut can_do_nothing = (self.task.unit.mutants.iter()).any(|one| {
            is_emptying(one) && one.is_settled && one.mutant.status == MutantStatus::Survived
        });
        let (mut waiting, mut catches) = (VecDeque::from_iter(self.task.due()), Vec::new());
        while let Some(mutant) = waiting.pop_front() {
            match if can_do_nothing { None } else { self.first_catch(mutant)? } {
                Some(catch) => catches.push(catch),
                None => {
                    let id = mutant.mutant.id.clone();
                    self.bench.settle(Finding {
                        id,
                        status: MutantStatus::Survived,
                        test: None,
                        implied: can_do_nothing,
                    });
                    can_do_nothing |= is_emptying(mutant);
                }
            }
            let is_due = waiting.is_empty()
                || self.is_careful
                || catches.iter().any(|catch| catch.limit.is_some())
                || (catches.len() >= CHECKPOINT.0 && self.unconfirmed_time >= CHECKPOINT.1);
            if is_due {
                self.confirm(std::mem::take(&mut catches))?
                    .into_iter()
                    .rev()
                    .for_each(|again| waiting.push_front(again));
            }
        }
        Ok(())
    }

    fn first_catch(&mut self, mutant: &'p PlannedMutant) -> Result<Option<Catch<'p>>, Diagnostic> {
        let source = self.task.source;
        let text = mutant.site.apply(&source.bytes);
        for (position, (test, is_own)) in
            mutant.tests.iter().map(|at| &source.tests[*at]).enumerate()
        {
            let must_load = *is_own || position == 0;
            let Some(limit) = self.prepare(test, must_load)? else { continue };
            let mut scope = Scope::Entering;
            let mut reaction = self.trial(&text, (test, scope), Some(limit))?.reaction;
            // Another case may see the function's result through shared state, or in a child process.
            if reaction == Reaction::Passed && entering(self.known, self.task, test).is_some() {
                scope = Scope::Whole;
                reaction = self.trial(&text, (test, scope), Some(limit))?.reaction;
            }
            if let Reaction::Failed { has_case } = reaction
                && (!has_case
                    || self.is_careful
                    || !self.has_repeated_a_failure
                    || self.habit(test).is_some_and(|habit| habit.is_doubted))
            {
                reaction = self.trial(&text, (test, scope), Some(limit))?.reaction;
                self.has_repeated_a_failure = true;
                self.habit(test)
                    .into_iter()
                    .for_each(|habit| habit.is_doubted |= reaction == Reaction::Passed);
            }
            let status = match reaction {
                Reaction::Passed | Reaction::Objected => continue,
                Reaction::Unbuildable => MutantStatus::Unbuildable,
                _ if !is_own => MutantStatus::CaughtByOthers,
                Reaction::Exhausted => MutantStatus::Timeout,
                Reaction::Failed { .. } => MutantStatus::Caught,
            };
            return Ok(Some(Catch {
                mutant,
                test,
                scope,
                status,
                limit: (reaction == Reaction::Exhausted).then_some(limit),
            }));
        }
        Ok(None)
    }

    /// Settles the catches whose tests still pass, and gives the mutants that must run again.
    fn confirm(&mut self, catches: Vec<Catch<'p>>) -> Result<Vec<&'p PlannedMutant>, Diagnostic> {
        let mut durations = BTreeMap::new();
        for (test, scope) in
            catches.iter().map(|catch| (catch.test, catch.scope)).collect::<BTreeSet<_>>()
        {
            let control = self.trial(
                &self.task.source.harmless(self.bench.is_built_in(test)),
                (test, scope),
                None,
            )?;
            if control.reaction != Reaction::Passed {
                self.recover(test, scope, &control)?;
                return Ok(catches.iter().map(|catch| catch.mutant).collect());
            }
            self.habit(test)
                .into_iter()
                .for_each(|habit| habit.duration = habit.duration.max(control.duration));
            durations.insert(test, control.duration);
        }
        self.unconfirmed_time = Duration::ZERO;
        let mut again = Vec::new();
        for Catch { mutant, test, status, limit, .. } in catches {
            // The machine has become slower, and the limit has grown with it.
            if limit.zip(durations.get(test)).is_some_and(|(limit, duration)| *duration * 2 > limit)
            {
                again.push(mutant);
                continue;
            }
            let test = (status != MutantStatus::Unbuildable).then(|| test.clone());
            self.bench.settle(Finding {
                id: mutant.mutant.id.clone(),
                status,
                test,
                implied: false,
            });
        }
        Ok(again)
    }

    /// After a failure on the harmless change: finds a way to run the test that can be trusted.
    fn recover(
        &mut self,
        test: &ProjectPath,
        scope: Scope,
        failure: &Observation,
    ) -> Result<(), Diagnostic> {
        let source = self.task.source;
        if self.trial(&source.harmless(self.bench.is_built_in(test)), (test, scope), None)?.reaction
            == Reaction::Passed
        {
            return Err(unreliable(test, "fails now and then with no fault in the code", failure));
        } else if self.trial(&source.bytes, (test, scope), None)?.reaction == Reaction::Passed {
            return Err(fails_on_any_change(test, failure));
        } else if self.is_careful {
            return Err(unreliable(test, "has begun to fail with no fault in the code", failure));
        }
        // Its cases may depend on each other.
        let ran_some_cases = entering(self.known, self.task, test).is_some();
        self.habit(test).into_iter().for_each(|habit| habit.entered = None);
        self.is_careful = !ran_some_cases;
        self.bench.reset();
        Ok(())
    }

    /// Gives the test's limit on a mutant. `None` for another file's test that fails as it is.
    fn prepare(
        &mut self,
        test: &ProjectPath,
        must_load: bool,
    ) -> Result<Option<Duration>, Diagnostic> {
        if self.known.habits.get(test).is_none_or(|habit| habit.is_none() && must_load) {
            let habit = match self.learn(test)? {
                Ok(habit) => Some(habit),
                Err(error) if must_load => return Err(error),
                Err(error) => {
                    self.known.warnings.push(Diagnostic::warning(
                        error.code,
                        format!("{}, so it catches nothing", error.message),
                    ));
                    None
                }
            };
            self.known.habits.insert(test.clone(), habit);
        }
        let pair = (self.task.source.path.clone(), test.clone());
        if must_load && !self.known.proven.contains(&pair) {
            self.prove_loading(test)?;
            self.known.proven.insert(pair);
        }
        let margin = if self.bench.is_built_in(test) { MARGIN } else { COMMAND_MARGIN };
        Ok(self.habit(test).map(|habit| habit.duration * SLOWDOWN + margin))
    }

    /// Runs the test on the unchanged copy. The inner error says that it fails there.
    fn learn(&mut self, test: &ProjectPath) -> Result<Result<Habit, Diagnostic>, Diagnostic> {
        let source = self.task.source;
        let trial = Trial {
            source: &source.path,
            text: &source.bytes,
            test,
            cases: None,
            maps_cases: true,
            limit: None,
        };
        // Only a copy that has been used can hold something that an earlier run left.
        let is_used = !self.known.habits.is_empty();
        let mut unchanged = self.bench.run(&trial)?;
        let is_doubted = unchanged.reaction != Reaction::Passed;
        if is_doubted && is_used {
            self.bench.reset();
            unchanged = self.bench.run(&trial)?;
        }
        Ok(match unchanged.reaction {
            Reaction::Passed => {
                Ok(Habit { duration: unchanged.duration, entered: unchanged.entered, is_doubted })
            }
            _ => Err(unreliable(
                test,
                "fails in a copy of the project, with no change to the code",
                &unchanged,
            )),
        })
    }

    fn prove_loading(&mut self, test: &ProjectPath) -> Result<(), Diagnostic> {
        let source = self.task.source;
        let trial = Trial {
            source: &source.path,
            text: &source.sabotaged(),
            test,
            cases: None,
            maps_cases: false,
            limit: None,
        };
        let is_compiled = matches!(Language::of(&source.path), Language::Go | Language::Rust);
        match self.bench.run(&trial)?.reaction {
            Reaction::Passed => {
                let message = format!(
                    "the mutant was not loaded: {test} passes with a syntax error in this file"
                );
                Err(Diagnostic::error("mutant-not-loaded", message).with_help(
                    "have the test load the source by a path inside the project, not an installed, built or absolute one",
                ))
            }
            Reaction::Failed { .. } | Reaction::Objected if is_compiled => {
                let message = format!(
                    "a mutant that does not compile cannot be told from one that {test} catches"
                );
                Err(Diagnostic::error("mutant-not-loaded", message)
                    .with_help("let `test.command` print the compiler's errors"))
            }
            _ => Ok(()),
        }
    }

    fn trial(
        &mut self,
        text: &[u8],
        (test, scope): (&ProjectPath, Scope),
        limit: Option<Duration>,
    ) -> Result<Observation, Diagnostic> {
        if self.is_careful {
            self.bench.reset();
        }
        let cases = entering(self.known, self.task, test).filter(|_| scope == Scope::Entering);
        let trial =
            Trial { source: &self.task.source.path, text, test, cases, maps_cases: false, limit };
        self.bench.run(&trial).inspect(|observation| self.unconfirmed_time += observation.duration)
    }

    fn habit(&mut self, test: &ProjectPath) -> Option<&mut Habit> {
        self.known.habits.get_mut(test)?.as_mut()
    }
}

/// The only cases of a test that enter the task's function, if that is known.
fn entering<'k>(
    known: &'k Examiner,
    task: &MutantTask<'_>,
    test: &ProjectPath,
) -> Option<Vec<&'k str>> {
    let entered = known.habits.get(test)?.as_ref()?.entered.as_ref()?;
    entered.entering(&task.source.path, task.unit.lines?)
}

fn unreliable(test: &ProjectPath, what: &str, failure: &Observation) -> Diagnostic {
    Diagnostic::error(Examiner::UNRELIABLE, format!("{test} {what}: {}", failure.detail)).with_help(
        "a test must pass each time, in any folder; if runs side by side collide, pass --jobs 1",
    )
}

fn fails_on_any_change(test: &ProjectPath, failure: &Observation) -> Diagnostic {
    let message = format!(
        "{test} fails on a change that does nothing, so it would seem to catch every mutant: {}",
        failure.detail
    );
    Diagnostic::error("oversensitive-test", message)
        .with_help("take linters, type checkers, coverage minimums and checks of the source's text out of the test and its command")
}
