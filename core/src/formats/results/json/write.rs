//! Writes the model as test-result JSON, one case to a line.

use std::io::{self, Write};

use serde_json::value::RawValue;

use super::{
    Artifacts, Attached, FailedSuite, Message, Printed, Record, SuiteDetails, Text, plain,
};
use crate::formats::results::handshake::CURRENT;
use crate::formats::results::{Case, Note, Output, Results, Suite, Time, TimeSource};

/// Writes the array of test-result objects. A suite with no case is kept only if it failed.
pub(crate) fn write(results: &Results, output: &mut dyn Write) -> io::Result<()> {
    let mut is_opened = vec![false; results.suites.len()];
    let (mut line, mut test_id) = (Vec::new(), String::new());
    output.write_all(b"[")?;
    for (index, case) in results.cases.iter().enumerate() {
        test_id.clear();
        test_id.extend([&*case.classname, "::", &case.name]);
        line.clear();
        line.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        let (suite, is_last) = (&results.suites[case.suite], index + 1 == results.cases.len());
        if is_opened[case.suite] && !is_last && plain::suits(case, suite) {
            plain::write(&mut line, case, &test_id, suite)?;
            output.write_all(&line)?;
            continue;
        }

        let mut record = record(case, &test_id);
        let lineage = || results.lineage(case.suite);
        record.suite = Text::from(&*suite.name);
        let name = |suite: usize| Text::from(&*results.suites[suite].name);
        record.parent_suites.extend(lineage().skip(1).map(name));
        record.parent_suites.reverse();
        let opened = lineage().take_while(|&suite| !std::mem::replace(&mut is_opened[suite], true));
        record.opens_suites.extend(opened.map(|suite| details(&results.suites[suite])));
        record.opens_suites.reverse();
        if is_last {
            record.failed_suites = failed_suites(results, &is_opened);
        }
        serde_json::to_writer(&mut line, &record)?;
        output.write_all(&line)?;
    }
    output.write_all(if results.cases.is_empty() { b"]\n" } else { b"\n]\n" })
}

fn failed_suites<'a>(results: &'a Results, is_opened: &[bool]) -> Vec<FailedSuite<'a>> {
    let suites = results.suites.iter().zip(is_opened);
    let mut failed: Vec<_> = suites
        .filter(|(suite, is_opened)| !**is_opened && suite.has_failed())
        .map(|(suite, _)| FailedSuite { name: Text::from(&*suite.name), details: details(suite) })
        .collect();
    // Their own order would not survive JUnit, in which we write empty suites last.
    failed.sort_by_cached_key(|suite| serde_json::to_string(suite).unwrap_or_default());
    failed
}

fn record<'a>(case: &'a Case, test_id: &'a str) -> Record<'a> {
    let links = case.links();
    let attachments = links.attachments.iter().map(|attachment| Attached {
        kind: Text::from(&*attachment.kind),
        key: text(&attachment.key),
        path: Some(Text::from(&*attachment.path)),
    });
    let mcap_path = links.mcap.as_ref().map(|mcap| Text::from(&*mcap.path));
    let is_split_plainly = !case.classname.contains("::") && !case.classname.ends_with(':');
    Record {
        schema_version: CURRENT,
        test_id: test_id.into(),
        nodeid: text(&links.nodeid),
        nodeid_slug: links.nodeid_slug(),
        result: case.status,
        duration_ms: case.duration_ms(),
        confirms: links.confirms[..].into(),
        tags: links.tags[..].into(),
        deadline_ms: links.deadline_ms,
        requires_sim: text(&links.requires_sim),
        artifacts: Artifacts {
            mcap: links.mcap.as_ref().and_then(|mcap| text(&mcap.key)).or(mcap_path.clone()),
            stdout: text(&links.stdout_key),
            stderr: text(&links.stderr_key),
            attachments: attachments.collect(),
        },
        fault_injection: (links.fault_injection.as_deref())
            .and_then(|faults| RawValue::from_string(faults.into()).ok()),
        mcap_path,
        classname: (!is_split_plainly).then(|| Text::from(&*case.classname)),
        ordinal: Some(case.ordinal).filter(|ordinal| *ordinal != 1),
        duration_ns: case.time.map(|time| time.nanoseconds).filter(|exact| exact % 1_000_000 != 0),
        duration_source: estimated(case.time),
        file: text(&case.file),
        line: case.line,
        messages: case.notes.iter().map(message).collect(),
        output: printed(&case.output),
        properties: case.properties[..].into(),
        attributes: case.attributes[..].into(),
        suite: Text::default(),
        parent_suites: Vec::new(),
        opens_suites: Vec::new(),
        failed_suites: Vec::new(),
    }
}

fn details(suite: &Suite) -> SuiteDetails<'_> {
    SuiteDetails {
        duration_ns: suite.time.map(|time| time.nanoseconds),
        duration_source: estimated(suite.time),
        properties: suite.properties[..].into(),
        attributes: suite.attributes[..].into(),
        messages: suite.notes.iter().map(message).collect(),
        output: printed(&suite.output),
        faults: suite.faults[..].into(),
    }
}

fn message(note: &Note) -> Message<'_> {
    Message {
        kind: note.kind,
        message: text(&note.message),
        cause: text(&note.cause),
        text: Text::from(&note.text),
        attributes: note.attributes[..].into(),
        output: printed(&note.output),
    }
}

fn printed(output: &Output) -> Option<Printed<'_>> {
    let Output { stdout, stderr, clipped } = output;
    (*clipped || !output.is_empty()).then(|| Printed {
        stdout: stdout.into(),
        stderr: stderr.into(),
        clipped: *clipped,
    })
}

fn estimated(time: Option<Time>) -> Option<TimeSource> {
    time.map(|time| time.source).filter(|source| *source == TimeSource::Estimated)
}

fn text(text: &Option<Box<str>>) -> Option<Text<'_>> {
    text.as_deref().map(Text::from)
}
