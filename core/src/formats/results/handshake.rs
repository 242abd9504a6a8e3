//! The version handshake of the wire contract, which decides what each suite's properties mean.

use std::collections::BTreeSet;

use super::links::{self, PREFIX};
use super::{Case, Property, Results, Suite};
use crate::base::text::excerpt;
use crate::base::words::count;
use crate::{Diagnostic, Problems};

/// The version of the contract that Parity implements.
pub(super) const CURRENT: u64 = 2;
const VERSION: &str = "roboticks_schema_version";
const SUITE_PROPERTIES: [&str; 2] = ["roboticks.sdk.version", "roboticks.python.version"];

/// How closely a file must follow the wire contract.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strictness {
    /// Reads what real producers write.
    #[default]
    Lenient,
    /// No version means no links, and a case with no nodeid in version 2 is an error.
    Strict,
}

impl From<bool> for Strictness {
    fn from(is_strict: bool) -> Self {
        if is_strict { Self::Strict } else { Self::Lenient }
    }
}

/// The SDK's XSD spells the name with hyphens.
pub(super) fn is_version(name: &str) -> bool {
    name == VERSION || name == "roboticks-schema-version"
}

pub(super) fn version_property(version: &str) -> Property {
    Property::new(VERSION, version)
}

pub(super) fn parse_version(text: &str) -> Result<u64, Diagnostic> {
    let digits = text.trim();
    let fault = match digits.parse() {
        Ok(0) => "schema version 0 is not supported".into(),
        Ok(version) => return Ok(version),
        Err(_) if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Ok(u64::MAX);
        }
        Err(_) => format!("the schema version is {}, not a whole number", excerpt(text.as_bytes())),
    };
    Err(Diagnostic::error("unsupported-version", fault)
        .with_help("have the producer write version 1 or 2"))
}

/// The first version among a suite's own properties.
fn declared(suite: &Suite) -> Option<u64> {
    let property = suite.properties.iter().find(|property| is_version(&property.name))?;
    parse_version(&property.value).ok()
}

impl Results {
    /// Gives each suite that has linked cases and no version the one that keeps its links.
    pub(crate) fn declare_versions(&mut self) {
        self.declare(|case| {
            case.links.as_ref().map(|links| if links.nodeid.is_some() { CURRENT } else { 1 })
        });
    }

    /// Gives a suite with no version the highest that its cases need. Tells the first such case.
    fn declare(&mut self, needed_by: impl Fn(&Case) -> Option<u64>) -> Option<usize> {
        let (versions, mut needed) = (self.versions(), vec![None; self.suites.len()]);
        let mut first = None;
        for (index, case) in self.cases.iter().enumerate() {
            if let (None, Some(version)) = (versions[case.suite], needed_by(case)) {
                needed[case.suite] = needed[case.suite].max(Some(version));
                first.get_or_insert(index);
            }
        }
        for (suite, version) in self.suites.iter_mut().zip(needed) {
            suite.properties.extend(version.map(|version| version_property(&version.to_string())));
        }
        first
    }

    /// The version of each suite: its own, or that of the nearest around it.
    fn versions(&self) -> Vec<Option<u64>> {
        let mut versions = Vec::with_capacity(self.suites.len());
        for suite in &self.suites {
            versions.push(declared(suite).or_else(|| versions[suite.parent?]));
        }
        versions
    }
}

/// Turns the raw properties of freshly read cases into links. `lines` has the line of each case.
pub(super) fn apply(
    results: &mut Results,
    lines: &[u64],
    strictness: Strictness,
    problems: &mut Problems,
) {
    let unversioned = match strictness {
        Strictness::Lenient => results.declare(implied_version),
        Strictness::Strict => {
            let versions = results.versions();
            let is_ignored =
                |case: &Case| versions[case.suite].is_none() && implied_version(case).is_some();
            results.cases.iter().position(is_ignored)
        }
    };
    problems.extend(unversioned.map(|case| no_version(strictness).at_line(lines[case])));

    let versions = results.versions();
    let (mut dropped, mut nameless) = (BTreeSet::new(), Vec::new());
    for (suite, version) in results.suites.iter_mut().zip(&versions) {
        problems.extend(misplaced(suite));
        if *version > Some(CURRENT) {
            let is_known = |name: &str| SUITE_PROPERTIES.contains(&name);
            drop_unknown(&mut suite.properties, is_known, &mut dropped);
        }
    }
    for (index, (case, &line)) in results.cases.iter_mut().zip(lines).enumerate() {
        let Some(version) = versions[case.suite] else { continue };
        if version > CURRENT {
            drop_unknown(&mut case.properties, links::is_known, &mut dropped);
        }
        for property in std::mem::take(&mut case.properties) {
            match &*property.name {
                "roboticks.nodeid" if version == 1 => case.properties.push(property),
                _ => problems.extend(case.add_property(property).map(|fault| fault.at_line(line))),
            }
        }
        if version >= CURRENT && case.links().nodeid.is_none() {
            if version == CURRENT && strictness == Strictness::Strict {
                problems.push(no_nodeid(Diagnostic::error, case, 0).at_line(line));
            } else {
                nameless.push(index);
            }
        }
    }
    if let [first, others @ ..] = &nameless[..] {
        let warning = no_nodeid(Diagnostic::warning, &results.cases[*first], others.len());
        problems.push(warning.at_line(lines[*first]));
    }
    let newest = versions.into_iter().flatten().max().filter(|version| *version > CURRENT);
    problems.extend(newest.map(|version| newer_version(version, &dropped)));
}

fn implied_version(case: &Case) -> Option<u64> {
    let names = case.properties.iter().filter_map(|property| property.name.strip_prefix(PREFIX));
    names.map(|name| if name == "nodeid" { CURRENT } else { 1 }).max()
}

fn drop_unknown(
    properties: &mut Vec<Property>,
    is_known: impl Fn(&str) -> bool,
    dropped: &mut BTreeSet<Box<str>>,
) {
    let is_unknown =
        |property: &mut Property| property.name.starts_with(PREFIX) && !is_known(&property.name);
    dropped.extend(properties.extract_if(.., is_unknown).map(|property| property.name));
}

fn misplaced(suite: &Suite) -> Option<Diagnostic> {
    let Property { name, .. } = suite.properties.iter().find(|one| links::is_known(&one.name))?;
    let message = format!("{name} is on the suite `{}`, where it has no effect", suite.name);
    Some(Diagnostic::warning("misplaced-property", message).with_help("put it on each <testcase>"))
}

fn no_version(strictness: Strictness) -> Diagnostic {
    let effect = match strictness {
        Strictness::Lenient => "it is inferred from them",
        Strictness::Strict => "with --strict they link nothing",
    };
    let message = format!("there are roboticks.* properties and no {VERSION}, so {effect}");
    Diagnostic::warning("missing-version", message)
        .with_help(format!("give the <testsuite> a {VERSION} property: 2 with nodeids, else 1"))
}

fn no_nodeid(
    new: fn(&'static str, String) -> Diagnostic,
    case: &Case,
    others: usize,
) -> Diagnostic {
    let subject = match others {
        0 => format!("{} has", case.test_id()),
        _ => format!("{} and {} have", case.test_id(), count(others, "other case")),
    };
    new("missing-nodeid", format!("{subject} no roboticks.nodeid, which version 2 requires"))
        .with_help("add one; without it, a case's files are stored under the run's own prefix")
}

pub(super) fn newer_version(version: u64, dropped: &BTreeSet<Box<str>>) -> Diagnostic {
    let effect = match dropped.is_empty() {
        true => format!("it is read as version {CURRENT}"),
        false => format!("dropped: {}", crate::base::words::some_of(dropped)),
    };
    let message = format!("schema version {version} is newer than this Parity knows; {effect}");
    Diagnostic::warning("newer-version", message).with_help("upgrade Parity")
}
