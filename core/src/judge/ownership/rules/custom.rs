//! `custom`: a team's own rule, which is a program that reads every source's figures.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Outcome, Value};
use crate::base::words::some_of;
use crate::config::{Rule, RuleName, Structure};
use crate::judge::ownership::verdict::number;
use crate::judge::ownership::{FileVerdict, Layout};
use crate::judge::tools::RuleCall;
use crate::{Diagnostic, ProjectPath, Ratio};

/// One source, as the rule reads it. Each figure is a percentage, or null where there is none.
#[derive(Serialize)]
struct Input<'a> {
    source: &'a ProjectPath,
    tests: &'a [ProjectPath],
    coverage: Option<serde_json::Number>,
    matched_coverage: Option<serde_json::Number>,
    matched_functions: Option<serde_json::Number>,
    matched_branches: Option<serde_json::Number>,
    changed_coverage: Option<serde_json::Number>,
    missed_lines: &'a [u32],
}

#[derive(Deserialize)]
struct Answer {
    source: String,
    passed: bool,
    message: Option<String>,
    value: Option<serde_json::Value>,
}

/// Runs each custom rule once, over the sources of all structures that list it.
pub(in crate::judge::ownership) fn run(
    layout: &Layout<'_>,
    judged: &mut [(&Structure, Vec<FileVerdict>)],
) -> Result<(), Diagnostic> {
    let listed =
        judged.iter().flat_map(|(structure, _)| &structure.rules).filter_map(|rule| match rule {
            Rule::Custom { id, command } => Some((id, command)),
            _ => None,
        });
    for (id, command) in listed.collect::<BTreeSet<_>>() {
        let name = RuleName::Custom(id.clone());
        let lists_it = |structure: &Structure| matches!(structure.rule(&name), Some(Rule::Custom { command: own, .. }) if own == command);
        let parts: Vec<_> =
            judged.iter_mut().filter(|(structure, _)| lists_it(structure)).collect();
        let timeout =
            parts.iter().map(|(structure, _)| structure.runner.timeout).max().unwrap_or_default();
        let mut files: Vec<_> = parts.into_iter().flat_map(|(_, files)| files).collect();
        let inputs: BTreeMap<_, _> =
            files.iter().map(|file| (&file.source, Input::of(file))).collect();
        let input = serde_json::json!({ "files": inputs.values().collect::<Vec<_>>() }).to_string();
        let call = RuleCall { id, command, timeout, input };
        let answers = read(&layout.tools.run_rule(&call)?, &call, &inputs)?;
        for file in &mut files {
            let own = file.rules.iter_mut().find(|(rule, _)| *rule == name);
            if let Some(((_, outcome), answer)) = own.zip(answers.get(file.source.as_str())) {
                *outcome = answer.outcome(id);
            }
        }
    }
    Ok(())
}

/// Requires one answer for each source, and no other.
fn read(
    output: &[u8],
    call: &RuleCall<'_>,
    inputs: &BTreeMap<&ProjectPath, Input<'_>>,
) -> Result<BTreeMap<String, Answer>, Diagnostic> {
    let error = |what: String| {
        call.error(what).with_help(
            r#"have it print [{"source": …, "passed": …}], with one entry for each file"#,
        )
    };
    let text = crate::base::text::decode(output, None);
    let list: Vec<Answer> = crate::base::json::read(text)
        .map_err(|cause| error(format!("printed no valid answer: {cause}")))?;
    let mut answers = BTreeMap::new();
    for answer in list {
        let source = answer.source.clone();
        if !ProjectPath::try_from(source.clone()).is_ok_and(|path| inputs.contains_key(&path)) {
            return Err(error(format!("answered for `{source}`, which it was not given")));
        } else if answers.insert(source.clone(), answer).is_some() {
            return Err(error(format!("answered twice for `{source}`")));
        }
    }
    match some_of(inputs.keys().filter(|source| !answers.contains_key(source.as_str()))) {
        missing if missing.is_empty() => Ok(answers),
        missing => Err(error(format!("gave no answer for {missing}"))),
    }
}

impl<'a> Input<'a> {
    fn of(file: &'a FileVerdict) -> Self {
        let percent = |ratio: Option<Ratio>| number(ratio?.percent(None));
        let of_rule = |rule| percent(file.outcome(&rule).and_then(Outcome::ratio));
        Self {
            source: &file.source,
            tests: &file.tests,
            coverage: percent(file.measure.all),
            matched_coverage: percent(file.measure.own),
            matched_functions: of_rule(RuleName::MatchedFunctions),
            matched_branches: of_rule(RuleName::MatchedBranches),
            changed_coverage: percent(file.measure.changed.as_ref().map(|changed| changed.ratio)),
            missed_lines: &file.measure.missed,
        }
    }
}

impl Answer {
    fn outcome(&self, id: &str) -> Outcome {
        let value = match &self.value {
            None if self.passed => Value::Yes,
            None => Value::No,
            Some(value) => {
                Value::Text(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            }
        };
        match self.passed {
            true => Outcome::pass(value),
            false => Outcome::fail(
                value,
                self.message.clone().unwrap_or_else(|| format!("The rule {id} fails")),
            ),
        }
    }
}
