//! How coverage stands against each minimum. Statements that are missing never meet one.

use super::Report;
use super::statements::package_of;
use super::status::Policy;
use super::verdict::Gate;
use crate::base::json::Object;
use crate::base::words::count;
use crate::formats::go_events::{Package, Profile};
use crate::{Ratio, Threshold};

/// The kinds of issue by which `run.json` records a minimum that is not met.
const TOTAL_UNMET: &str = "threshold";
const CHANGED_UNMET: &str = "changed-threshold";
const CHANGED_UNMEASURED: &str = "changed-coverage";

impl Report {
    /// Each minimum, with a sentence on how the run stands against it.
    pub(crate) fn gates(&self) -> Vec<(Gate, String)> {
        let mut gates: Vec<_> = self.total_gate().into_iter().chain(self.changed_gate()).collect();
        // A flag of a later report cannot excuse what the run itself missed.
        for Object(issue) in self.status.iter().flat_map(|status| &status.issues) {
            let gate = match &*issue.kind {
                CHANGED_UNMET => Gate::Unmet,
                CHANGED_UNMEASURED => Gate::Unmeasured,
                _ => continue,
            };
            if !gates.iter().any(|(_, text)| *text == issue.message) {
                gates.push((gate, issue.message.clone()));
            }
        }
        gates
    }

    /// Brings this run's `run.json` up to date with what is now known of its coverage.
    #[doc(hidden)]
    pub fn record_gates(&mut self) {
        let (total, changed) = (self.whole_coverage(), self.changed_gate());
        let Some(status) = &mut self.status else { return };
        let kinds = [TOTAL_UNMET, CHANGED_UNMET, CHANGED_UNMEASURED];
        status.issues.retain(|issue| !kinds.contains(&&*issue.0.kind));
        if let Some(minimum) = &self.settings.minimum {
            status.coverage_policy = Some(Object(Policy::of(minimum, total)));
            if !total.is_some_and(|ratio| ratio.meets(minimum)) {
                status.note(TOTAL_UNMET, format!("the minimum coverage of {minimum}% is not met"));
            }
        }
        match changed {
            Some((Gate::Unmet, text)) => status.note(CHANGED_UNMET, text),
            Some((Gate::Unmeasured, text)) => status.note(CHANGED_UNMEASURED, text),
            Some((Gate::Met, _)) | None => {}
        }
    }

    fn total_gate(&self) -> Option<(Gate, String)> {
        let minimum = self.minimum()?;
        // What the run itself met stays met. A minimum that is asked for now is about today's sources.
        let is_outdated = self.settings.minimum.is_some() && !self.sources.edited.is_empty();
        let outdated = is_outdated.then(|| "sources were edited after the run".to_owned());
        Some(match (self.coverage_gap().or(outdated), self.coverage()) {
            (Some(gap), _) => {
                (Gate::Unmeasured, format!("The minimum of {minimum}% is not met: {gap}"))
            }
            (None, Some(total)) => held_against("Coverage", total, &minimum),
            (None, None) => (
                Gate::Unmeasured,
                format!("No statement was measured against the minimum of {minimum}%"),
            ),
        })
    }

    pub(super) fn changed_gate(&self) -> Option<(Gate, String)> {
        let minimum = self.settings.changed_minimum.as_ref()?;
        // Without the digests, the profile may be of other text than the changes are.
        let measured = self.changed.as_ref().filter(|changed| {
            changed.unmeasured.is_empty()
                && (changed.files.is_empty() || !self.sources.are_unverified)
        });
        Some(match measured.map(|changed| changed.ratio) {
            Some(Some(ratio)) => held_against("Changed coverage", ratio, minimum),
            Some(None) => {
                (Gate::Met, format!("The minimum of {minimum}% has no changed statement to judge"))
            }
            None => (
                Gate::Unmeasured,
                format!(
                    "The minimum of {minimum}% is not met: changed statements are not measured"
                ),
            ),
        })
    }

    /// The total, unless statements are missing from it.
    pub(crate) fn whole_coverage(&self) -> Option<Ratio> {
        self.coverage().filter(|_| self.coverage_gap().is_none())
    }

    /// Why the profile may lack statements.
    pub(crate) fn coverage_gap(&self) -> Option<String> {
        self.statements.as_ref()?;
        match self.unmeasured_packages().count() {
            0 if self.has_flag("failfast") && self.run.has_failure() => {
                Some("-failfast may have left packages out".into())
            }
            0 => None,
            1 => Some("1 package is not measured".into()),
            number => Some(format!("{} are not measured", count(number, "package"))),
        }
    }

    /// The packages that ended without writing their part of the profile.
    pub(crate) fn unmeasured_packages(&self) -> impl Iterator<Item = &Package> {
        self.run.packages.iter().filter(|package| match package.profile {
            Profile::Written => false,
            Profile::Unmentioned => {
                package.has_crashed || package.failed_build.is_some() || !package.has_ended()
            }
            Profile::Omitted => {
                let name = &*package.import_path;
                !self.sources.without_statements.contains(name)
                    && !self.measured_files().any(|file| package_of(file) == name)
            }
        })
    }

    /// Whether `go test` was given this flag, and not as `-flag=false`.
    pub(crate) fn has_flag(&self, name: &str) -> bool {
        let words = self.status.iter().flat_map(|status| &status.command);
        words.filter(|word| word.starts_with('-')).any(|word| {
            let flag = word.trim_start_matches('-').trim_start_matches("test.");
            flag.split('=').next() == Some(name) && !flag.ends_with("=false")
        })
    }

    /// Whether the run was meant for the whole module. With flags alone, Go tests just one folder.
    pub(crate) fn is_of_whole_module(&self) -> bool {
        let words = self.status.iter().flat_map(|status| status.command.iter().skip(1));
        let mut packages = words.filter(|word| !word.starts_with('-') && word.contains(['.', '/']));
        packages.clone().next().is_none() || packages.any(|word| word == "./...")
    }

    /// The files of the profile, as it names them.
    pub fn measured_files(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(|statements| statements.files.keys()).map(String::as_str)
    }
}

fn held_against(subject: &str, ratio: Ratio, minimum: &Threshold) -> (Gate, String) {
    let (gate, relation) =
        if ratio.meets(minimum) { (Gate::Met, "meets") } else { (Gate::Unmet, "is below") };
    let percent = ratio.percent(Some(minimum));
    (gate, format!("{subject} of {percent}% {relation} the minimum of {minimum}%"))
}
