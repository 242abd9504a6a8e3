//! Streams test-result JSON into the model, one object at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use serde_json::value::RawValue;

use super::{Message, Printed, Record, SuiteDetails, Text, check};
use crate::base::json;
use crate::base::json::Each;
use crate::formats::results::handshake::CURRENT;
use crate::formats::results::{
    Attachment, Case, Links, Mcap, NESTING_LIMIT, Note, Output, Results, Strictness, Suite, Time,
    handshake, too_deep,
};
use crate::{Diagnostic, Problems};

/// The links were decided when the JSON was written, so strictness changes nothing.
pub(crate) fn read(
    input: &mut dyn BufRead,
    _: Strictness,
    problems: &mut Problems,
) -> Result<Results, Diagnostic> {
    let mut reader = Reader::default();
    let mut take = |index: String, text: Box<RawValue>| {
        let pointer = format!("/{index}");
        if let Some(record) = check::record(&text, &pointer, problems) {
            problems.extend(reader.add(record).err().map(|error| error.at_pointer(pointer)));
        }
    };
    json::read_with(input, Each::item(&mut take))?;
    if reader.newest > CURRENT {
        problems.push(handshake::newer_version(reader.newest, &BTreeSet::new()));
    }
    reader.results.declare_versions();
    Ok(reader.results)
}

#[derive(Default)]
struct Reader {
    results: Results,
    /// The latest suite of each name within each parent.
    latest: BTreeMap<(Option<usize>, Box<str>), usize>,
    newest: u64,
}

impl Reader {
    fn add(&mut self, mut record: Record<'_>) -> Result<(), Diagnostic> {
        self.results.check_room()?;
        if record.parent_suites.len() > NESTING_LIMIT {
            return Err(too_deep());
        }
        self.newest = self.newest.max(record.schema_version);
        let own = self.suite(&mut record);
        let failed = record.failed_suites.drain(..);
        self.results.suites.extend(failed.map(|one| suite(&one.name, None, one.details)));
        self.results.cases.push(case(record, own));
        Ok(())
    }

    /// Finds or adds the record's suites. They need not have been opened: an array may be filtered.
    fn suite(&mut self, record: &mut Record<'_>) -> usize {
        let names = record.parent_suites.iter().chain([&record.suite]);
        let continued = (record.parent_suites.len() + 1).saturating_sub(record.opens_suites.len());
        let mut opened = record.opens_suites.drain(..);
        let mut parent = None;
        for (depth, name) in names.enumerate() {
            let key = (parent, Box::from(&**name));
            let details = if depth < continued { None } else { opened.next() };
            parent = self.latest.get(&key).copied().filter(|_| details.is_none()).or_else(|| {
                self.results.suites.push(suite(name, parent, details.unwrap_or_default()));
                self.latest.insert(key, self.results.suites.len() - 1);
                Some(self.results.suites.len() - 1)
            });
        }
        parent.unwrap_or_default()
    }
}

fn case(record: Record<'_>, suite: usize) -> Case {
    let (classname, name) = record.names().unwrap_or_default();
    let mut case = Case::new(suite, classname, name, record.result);
    let whole = record.duration_ms.map(|milliseconds| milliseconds.saturating_mul(1_000_000));
    let source = record.duration_source.unwrap_or_default();
    case.time = record.duration_ns.or(whole).map(|nanoseconds| Time { nanoseconds, source });
    case.ordinal = record.ordinal.unwrap_or(1);
    (case.file, case.line) = (owned(record.file), record.line);
    case.notes = record.messages.into_iter().map(note).collect();
    case.output = output(record.output);
    (case.properties, case.attributes) = (record.properties.into(), record.attributes.into());

    // Where another producer gives only a file's key, that is also the best name for the file.
    let attachments = record.artifacts.attachments.into_iter().map(|attached| Attachment {
        kind: attached.kind.into(),
        path: owned(attached.path.or(attached.key.clone())).unwrap_or_default(),
        key: owned(attached.key),
    });
    let key = owned(record.artifacts.mcap);
    let mcap = owned(record.mcap_path).or(key.clone());
    let links = Links {
        nodeid: owned(record.nodeid),
        confirms: record.confirms.into(),
        tags: record.tags.into(),
        deadline_ms: record.deadline_ms,
        requires_sim: owned(record.requires_sim),
        fault_injection: record.fault_injection.map(Into::into),
        mcap: mcap.map(|path| Box::new(Mcap { key: key.filter(|key| *key != path), path })),
        attachments: attachments.collect(),
        stdout_key: owned(record.artifacts.stdout),
        stderr_key: owned(record.artifacts.stderr),
    };
    case.links = (links != Links::default()).then(|| Box::new(links));
    case
}

fn suite(name: &str, parent: Option<usize>, details: SuiteDetails<'_>) -> Suite {
    let source = details.duration_source.unwrap_or_default();
    Suite {
        name: name.into(),
        parent,
        started: None,
        uncounted: 0,
        time: details.duration_ns.map(|nanoseconds| Time { nanoseconds, source }),
        properties: details.properties.into(),
        attributes: details.attributes.into(),
        notes: details.messages.into_iter().map(note).collect(),
        output: output(details.output),
        faults: details.faults.into(),
    }
}

fn note(message: Message<'_>) -> Note {
    Note {
        kind: message.kind,
        message: owned(message.message),
        cause: owned(message.cause),
        text: message.text.into(),
        attributes: message.attributes.into(),
        output: output(message.output),
    }
}

fn output(printed: Option<Printed<'_>>) -> Output {
    let Printed { stdout, stderr, clipped } = printed.unwrap_or_default();
    Output { stdout: stdout.into(), stderr: stderr.into(), clipped }
}

fn owned(text: Option<Text<'_>>) -> Option<Box<str>> {
    text.map(Into::into)
}
