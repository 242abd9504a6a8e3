//! `junit.xml`, which is never green when the run is not.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Report;
use super::findings::numbered;
use crate::formats::go_events::fault_of_damage;
use crate::formats::results;
use crate::formats::results::Fault;

impl Report {
    /// What is wrong with the run, and that no test or package shows.
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let causes = self.findings().into_iter().filter_map(|finding| {
            let (name, trace) = (finding.case?.into(), self.stderr.stdout.clone());
            Some(Fault { name, message: finding.text.into(), trace })
        });
        causes.chain(fault_of_damage(&self.diagnostics())).collect()
    }

    pub(crate) fn write_junit(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut results = self.run.linked_results(self.faults());
        // CI services merge cases of one name. Redaction, too, can make two names one.
        let mut seen = BTreeMap::new();
        for (case, original) in results.cases.iter_mut().zip(&self.run.results.cases) {
            let count = seen.entry((&*original.name, &*original.classname)).or_insert(0);
            *count += 1;
            if *count > 1 {
                case.name = numbered(&case.name, *count).into();
            }
        }
        results::write_junit(&results, output)
    }
}
