//! What a `run.json` must hold beyond its shape, so that it cannot contradict itself.

use chrono::DateTime;

use super::{Cancellation, Policy, RunStatus, cancelled_status, invalid};
use crate::base::json::Object;
use crate::formats::bundle::BundleFile;
use crate::{Diagnostic, Threshold};

/// Whether a rule is broken, the pointer to blame, and the rule.
type Rule = (bool, &'static str, &'static str);

impl RunStatus {
    pub(super) fn faults(&self) -> Vec<Diagnostic> {
        let policy = self.coverage_policy.iter().flat_map(|policy| self.policy_rules(&policy.0));
        let rules = self.process_rules().into_iter().chain(self.time_rules()).chain(policy);
        let broken = rules.filter(|rule| rule.0).map(|(_, pointer, rule)| invalid(pointer, rule));
        broken.chain(self.binding_faults()).collect()
    }

    fn process_rules(&self) -> [Rule; 6] {
        let is_cancelled = self.cancellation.is_some();
        let recommended = Some(cancelled_status(self.cancellation_signal));
        [
            (
                self.exit_code.is_some() && !self.child_started,
                "/exit_code",
                "a process that did not start has no exit code",
            ),
            (
                self.duration_ns.is_some() && !self.child_started,
                "/duration_ns",
                "a process that did not start has no duration",
            ),
            (
                self.signal.is_some() && self.exit_code.unwrap_or(0) == 0,
                "/signal",
                "a process that was killed needs an `exit_code` other than 0",
            ),
            (
                self.interrupted != is_cancelled,
                "/interrupted",
                "`interrupted` must be true exactly when `cancellation` is set",
            ),
            (
                self.cancellation_signal.is_some()
                    && self.cancellation != Some(Cancellation::Signal),
                "/cancellation_signal",
                "only a `cancellation` by `signal` can name one",
            ),
            (
                is_cancelled && self.recommended_exit_code != recommended,
                "/recommended_exit_code",
                "it must be 143 for `terminated`, and 130 for every other cancellation",
            ),
        ]
    }

    fn time_rules(&self) -> [Rule; 3] {
        const MALFORMED: &str = "expected an RFC 3339 time, such as 2025-01-06T10:00:00Z";
        let parse = |time: &Option<String>| time.as_deref().map(DateTime::parse_from_rfc3339);
        let (start, finish) = (parse(&self.started_at), parse(&self.finished_at));
        let is_reversed =
            matches!((start, finish), (Some(Ok(start)), Some(Ok(end))) if end < start);
        [
            (matches!(start, Some(Err(_))), "/started_at", MALFORMED),
            (matches!(finish, Some(Err(_))), "/finished_at", MALFORMED),
            (is_reversed, "/finished_at", "the run finishes before it starts"),
        ]
    }

    fn policy_rules(&self, policy: &Policy) -> [Rule; 5] {
        let minimum = policy.minimum.parse::<Threshold>();
        let is_percent = |text: &String| text.parse::<Threshold>().is_ok();
        let has_figures =
            policy.coverage().is_some() && policy.actual.as_ref().is_some_and(is_percent);
        let meets = |minimum| policy.coverage().is_some_and(|ratio| ratio.meets(minimum));
        [
            (minimum.is_err(), "/coverage_policy/minimum", "expected a percentage from 0 to 100"),
            (
                policy.covered.unwrap_or(0) > policy.statements.unwrap_or(0),
                "/coverage_policy/covered",
                "more statements are covered than there are",
            ),
            (
                policy.available && !has_figures,
                "/coverage_policy/available",
                "available coverage needs `statements`, and a percentage as `actual`",
            ),
            (
                policy.available && !self.binds(BundleFile::Profile),
                "/coverage_policy/available",
                "available coverage needs coverage.out among `files`",
            ),
            (
                minimum.as_ref().is_ok_and(|minimum| meets(minimum) != policy.satisfied),
                "/coverage_policy/satisfied",
                "this is not what the counts and the minimum give",
            ),
        ]
    }

    fn binding_faults(&self) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if !self.binds(BundleFile::Events) {
            faults.push(invalid("/files", "test_output.jsonl must be among the files"));
        }
        let mut unseen = BundleFile::BOUND.to_vec();
        for (index, Object(bound)) in self.files.iter().enumerate() {
            match unseen.iter().position(|file| file.name() == bound.name) {
                Some(found) => drop(unseen.remove(found)),
                None => faults.push(invalid(
                    &format!("/files/{index}/name"),
                    "only test_output.jsonl, stderr.log and coverage.out can be bound, each once",
                )),
            }
        }
        faults
    }
}
