//! `junit.xml`, which is never green when the run is not.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Report;
use super::findings::numbered;
use crate::go_events::fault_of_damage;
use crate::results::{self, Fault};

impl Report {
    pub(super) fn write_junit(&self, output: &mut dyn Write) -> io::Result<()> {
        let causes = self.findings().into_iter().filter_map(|finding| {
            let (name, trace) = (finding.case?.into(), self.stderr.stdout.clone());
            Some(Fault { name, message: finding.text.into(), trace })
        });
        let mut results =
            self.run.linked_results(causes.chain(fault_of_damage(&self.diagnostics())));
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
