//! The score in the format of `mutation-testing-report-schema`, which Stryker's viewers read.

use serde_json::{Map, Value, json};

use crate::formats::mutants::{Mutant, MutantStatus};
use crate::judge::ownership::score::Score;
use crate::plan::mutants::{MutationPlan, PlacedMutant};
use crate::source::language::Language;

/// A viewer computes the same share as Parity, so a catch by another file's test counts as survived.
pub fn stryker(score: &Score, plan: &MutationPlan) -> Value {
    let files = score.files.iter().filter_map(|file| {
        let (text, places) = plan.places(&file.source)?;
        let mutants = file.mutants.iter().filter_map(|mutant| Some(entry(mutant, places.get(&*mutant.id)?)));
        let language = match Language::of(&file.source) {
            Language::JavaScript if Language::is_typescript(&file.source) => "typescript".into(),
            language => format!("{language:?}").to_lowercase(),
        };
        let mutants: Vec<_> = mutants.collect();
        Some((file.source.to_string(), json!({ "language": language, "source": String::from_utf8_lossy(text), "mutants": mutants })))
    });
    json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Parity", "version": env!("CARGO_PKG_VERSION") },
        "files": files.collect::<Map<_, _>>(),
    })
}

fn entry(mutant: &Mutant, PlacedMutant { place, replacement }: &PlacedMutant<'_>) -> Value {
    let [start, end] = place.map(|(line, column)| json!({ "line": line, "column": column }));
    let status = match mutant.status {
        MutantStatus::Caught => "Killed",
        MutantStatus::Timeout => "Timeout",
        MutantStatus::CaughtByOthers | MutantStatus::Survived => "Survived",
        MutantStatus::NotCovered => "NoCoverage",
        MutantStatus::Unbuildable => "CompileError",
    };
    let mut entry = json!({
        "id": mutant.id,
        "mutatorName": mutant.kind,
        "replacement": replacement,
        "location": { "start": start, "end": end },
        "status": status,
    });
    match &mutant.test {
        Some(test) if mutant.status.is_caught() => {
            entry["statusReason"] = format!("Caught by {test}").into()
        }
        Some(test) => {
            entry["statusReason"] = format!("Caught only by {test}, which is no own test").into()
        }
        None if mutant.implied => {
            entry["statusReason"] = "Not run: no test notices when its function does nothing".into()
        }
        None => {}
    }
    entry
}
