//! Writes the model as JUnit XML that any XML 1.0 parser reads.

use std::io::{self, Write};

use super::time;
use crate::base::xml;
use crate::base::xml::{push_attribute, push_text};
use crate::formats::results::links::PREFIX;
use crate::formats::results::{
    Case, Counts, Fault, Note, NoteKind, Output, Property, Results, Status, Suite, TimeSource,
};

/// How much markup is gathered before it is written, in bytes.
const CHUNK: usize = 64 << 10;

/// Writes JUnit XML. An incomplete case is an error there, and a benchmarked one has passed.
pub(crate) fn write(results: &Results, output: &mut dyn Write) -> io::Result<()> {
    let tree = Tree::of(results);
    let markup = format!("{}<!--{}-->\n<testsuites", xml::DECLARATION, xml::PICTURES);
    let mut writer = Writer { results, tree: &tree, markup, flushed: 0, output };
    writer.totals(tree.root.counts);
    writer.markup.push_str(">\n");
    writer.children(&tree.root, 1)?;
    writer.markup.push_str("</testsuites>\n");
    writer.flush()
}

/// The model as elements. Go interleaves its packages, so the cases of a suite are gathered.
struct Tree {
    root: Branch,
    suites: Vec<Branch>,
}

#[derive(Clone, Default)]
struct Branch {
    children: Vec<Child>,
    counts: Counts,
    is_placed: bool,
}

#[derive(Clone, Copy)]
enum Child {
    Suite(usize),
    Case(usize),
}

impl Tree {
    fn of(results: &Results) -> Self {
        let suites = vec![Branch::default(); results.suites.len()];
        let mut tree = Self { root: Branch::default(), suites };
        for (index, case) in results.cases.iter().enumerate() {
            tree.place(results, case.suite);
            tree.suites[case.suite].children.push(Child::Case(index));
            tree.count(results, case.suite, case.status);
        }
        for (index, suite) in results.suites.iter().enumerate() {
            tree.place(results, index);
            suite.faults.iter().for_each(|_| tree.count(results, index, Status::Error));
        }
        tree
    }

    fn place(&mut self, results: &Results, suite: usize) {
        for index in results.lineage(suite) {
            if std::mem::replace(&mut self.suites[index].is_placed, true) {
                return;
            }
            let parent = results.suites[index].parent;
            let parent = parent.map_or(&mut self.root, |parent| &mut self.suites[parent]);
            parent.children.push(Child::Suite(index));
        }
    }

    fn count(&mut self, results: &Results, suite: usize, status: Status) {
        results.lineage(suite).for_each(|index| self.suites[index].counts.add(status));
        self.root.counts.add(status);
    }
}

struct Writer<'a> {
    results: &'a Results,
    tree: &'a Tree,
    markup: String,
    /// How many bytes have gone to `output`.
    flushed: u64,
    output: &'a mut dyn Write,
}

impl Writer<'_> {
    fn children(&mut self, branch: &Branch, depth: usize) -> io::Result<()> {
        let (results, tree) = (self.results, self.tree);
        for child in &branch.children {
            match *child {
                Child::Case(index) => self.case(&results.cases[index], depth),
                Child::Suite(index) => {
                    self.suite(&results.suites[index], &tree.suites[index], depth)?
                }
            }
            if self.markup.len() >= CHUNK {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn suite(&mut self, suite: &Suite, branch: &Branch, depth: usize) -> io::Result<()> {
        self.start("testsuite", depth);
        push_attribute(&mut self.markup, "name", &suite.name);
        self.totals(branch.counts);
        suite.time.into_iter().for_each(|time| time::push(&mut self.markup, time));
        self.attributes(&suite.attributes);
        let content = self.open();
        self.properties(depth + 1, &suite.properties, |_| {});
        self.children(branch, depth + 1)?;
        for Fault { name, message, trace } in &suite.faults {
            let mut case = Case::new(0, &*suite.name, &**name, Status::Error);
            case.notes.push(Note::new(NoteKind::Error, Some(message), trace));
            self.case(&case, depth + 1);
        }
        suite.notes.iter().for_each(|note| self.note(note, depth + 1));
        self.streams(&suite.output, depth + 1);
        self.close("testsuite", depth, content);
        Ok(())
    }

    fn case(&mut self, case: &Case, depth: usize) {
        self.start("testcase", depth);
        push_attribute(&mut self.markup, "classname", &case.classname);
        push_attribute(&mut self.markup, "name", &case.name);
        case.time.into_iter().for_each(|time| time::push(&mut self.markup, time));
        case.file.iter().for_each(|file| push_attribute(&mut self.markup, "file", file));
        if let Some(line) = case.line {
            push_attribute(&mut self.markup, "line", itoa::Buffer::new().format(line));
        }
        self.attributes(&case.attributes);
        let content = self.open();
        self.properties(depth + 1, &case.properties, |take| {
            if let Some(links) = &case.links {
                links.for_each_property(|name, value| take(&[PREFIX, name].concat(), value));
            }
            if case.time.is_some_and(|time| time.source == TimeSource::Estimated) {
                take("duration_source", "estimated");
            }
            if case.output.clipped {
                take("output_clipped", "true");
            }
        });
        let shown = Status::of(&case.notes).note_kind();
        if let Some(kind) = case.status.note_kind().filter(|kind| Some(*kind) != shown) {
            let message = (case.status == Status::Incomplete).then_some("the test did not finish");
            self.note(&Note::new(kind, message, ""), depth + 1);
        }
        case.notes.iter().for_each(|note| self.note(note, depth + 1));
        self.streams(&case.output, depth + 1);
        self.close("testcase", depth, content);
    }

    /// Writes those that `derived` hands over, then the `plain` ones.
    fn properties(
        &mut self,
        depth: usize,
        plain: &[Property],
        derived: impl FnOnce(&mut dyn FnMut(&str, &str)),
    ) {
        let mut content = None;
        let mut take = |name: &str, value: &str| {
            if content.is_none() {
                self.start("properties", depth);
                content = Some(self.open());
            }
            self.start("property", depth + 1);
            push_attribute(&mut self.markup, "name", name);
            push_attribute(&mut self.markup, "value", value);
            self.markup.push_str("/>\n");
        };
        derived(&mut take);
        plain.iter().for_each(|property| take(&property.name, &property.value));
        if let Some(content) = content {
            self.close("properties", depth, content);
        }
    }

    fn note(&mut self, note: &Note, depth: usize) {
        let name = note.kind.name();
        self.start(name, depth);
        note.message.iter().for_each(|text| push_attribute(&mut self.markup, "message", text));
        note.cause.iter().for_each(|cause| push_attribute(&mut self.markup, "type", cause));
        self.attributes(&note.attributes);
        if !note.kind.is_retry() && note.output.is_empty() {
            return self.end_with_text(name, &note.text);
        }
        // Surefire's form, in which the trace is apart from the attempt's output.
        let content = self.open();
        self.text_element("stackTrace", &note.text, depth + 1);
        self.streams(&note.output, depth + 1);
        self.close(name, depth, content);
    }

    fn streams(&mut self, output: &Output, depth: usize) {
        self.text_element("system-out", &output.stdout, depth);
        self.text_element("system-err", &output.stderr, depth);
    }

    fn text_element(&mut self, name: &str, text: &str, depth: usize) {
        if !text.is_empty() {
            self.start(name, depth);
            self.end_with_text(name, text);
        }
    }

    fn totals(&mut self, counts: Counts) {
        let Counts { total, failed, error, incomplete, skipped, .. } = counts;
        let errors = error + incomplete;
        for (name, count) in
            [("tests", total), ("failures", failed), ("errors", errors), ("skipped", skipped)]
        {
            push_attribute(&mut self.markup, name, itoa::Buffer::new().format(count));
        }
    }

    fn attributes(&mut self, attributes: &[Property]) {
        for Property { name, value } in attributes {
            push_attribute(&mut self.markup, name, value);
        }
    }

    fn start(&mut self, name: &str, depth: usize) {
        self.indent(depth);
        self.markup.push('<');
        self.markup.push_str(name);
    }

    /// Ends a start tag, and tells where the content begins.
    fn open(&mut self) -> u64 {
        self.markup.push_str(">\n");
        self.position()
    }

    fn position(&self) -> u64 {
        self.flushed + self.markup.len() as u64
    }

    fn close(&mut self, name: &str, depth: usize, content: u64) {
        if content == self.position() {
            self.markup.truncate(self.markup.len() - ">\n".len());
            self.markup.push_str("/>\n");
        } else {
            self.indent(depth);
            self.markup.extend(["</", name, ">\n"]);
        }
    }

    fn end_with_text(&mut self, name: &str, text: &str) {
        if text.is_empty() {
            return self.markup.push_str("/>\n");
        }
        self.markup.push('>');
        push_text(&mut self.markup, text);
        self.markup.extend(["</", name, ">\n"]);
    }

    fn indent(&mut self, depth: usize) {
        (0..depth).for_each(|_| self.markup.push_str("  "));
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.write_all(self.markup.as_bytes())?;
        self.flushed += self.markup.len() as u64;
        self.markup.clear();
        Ok(())
    }
}
