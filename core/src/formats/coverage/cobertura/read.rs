//! Reads Cobertura. A file's lines are those of its classes, and any more that their methods list.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::mem;

use compact_str::CompactString;

use crate::base::xml::{Element, Visitor};
use crate::base::{text, xml};
use crate::formats::coverage::count;
use crate::formats::coverage::fields::{Fields, no_hit_data};
use crate::formats::coverage::model::{FileCoverage, Function, Line};
use crate::formats::coverage::recording::{PathKind, Recording};
use crate::{Diagnostic, Problems, Ratio};

/// Each file is looked for under each source.
const SOURCE_LIMIT: usize = 1000;

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut reader = Reader { fields: Fields::new(problems), report: Gathered::default() };
    xml::walk(input, &mut reader)?;
    Ok(reader.report.finish(reader.fields.problems))
}

struct Reader<'a> {
    fields: Fields<'a>,
    report: Gathered,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Document,
    /// The root, and the packages in it.
    Report,
    Source,
    Class,
    ClassLines,
    Methods,
    Method,
    MethodLines,
    Other,
}

#[derive(Default)]
struct Gathered {
    rate: Option<Ratio>,
    states_no_lines: bool,
    /// Whether its producer gives a method only its first line.
    lists_declarations: bool,
    sources: Vec<String>,
    source: String,
    files: Vec<(String, FileCoverage)>,
    /// The latest record of each file name, and the classes in it.
    records: BTreeMap<String, (usize, BTreeSet<String>)>,
    /// The classes that list no line, by record.
    unlisted: Vec<(usize, Summary)>,
    class: Class,
    method: Method,
}

#[derive(Default)]
struct Class {
    name: String,
    path: String,
    file: FileCoverage,
    summary: Summary,
    /// The lines of its methods, and what is wrong with them.
    under_methods: FileCoverage,
    faults: Problems,
    /// The lines that only say where a method starts, and need not be executable.
    declarations: Vec<u32>,
}

#[derive(Default)]
struct Summary {
    rate: Option<Ratio>,
    has_line_list: bool,
    has_methods: bool,
}

#[derive(Default)]
struct Method {
    name: CompactString,
    hits: Option<u64>,
    first: Option<Line>,
    has_run: bool,
    line_count: usize,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        let Self { fields, report } = self;
        Ok(match (parent, element.name()) {
            (Place::ClassLines, "line") => {
                read_line(fields, element, &mut report.class.file)?;
                Place::Other
            }
            (Place::MethodLines, "line") => {
                let Class { under_methods, faults, .. } = &mut report.class;
                let line = read_line(&mut Fields::new(faults), element, under_methods)?;
                line.into_iter().for_each(|line| report.method.add(line));
                Place::Other
            }
            (Place::Document, "coverage") => {
                let [rate, valid, version] =
                    element.attributes(["line-rate", "lines-valid", "version"])?;
                // The second is what lcov_cobertura writes.
                report.lists_declarations = matches!(version.as_deref(), Some("parity" | "2.0.3"));
                report.rate = rate.as_deref().and_then(parse_rate);
                report.states_no_lines = valid.as_deref() == Some("0");
                Place::Report
            }
            (Place::Document, _) | (Place::Report, "project") => {
                return Err(element.is_not("Cobertura"));
            }
            (Place::Report, "source") => Place::Source,
            (Place::Report, "class") => {
                let [name, path, rate] = element.attributes(["name", "filename", "line-rate"])?;
                let Some(path) = path else {
                    fields.problems.push(element.lacks("filename"));
                    return Ok(Place::Other);
                };
                let summary =
                    Summary { rate: rate.as_deref().and_then(parse_rate), ..Summary::default() };
                let (name, path) = (name.unwrap_or_default().into(), path.into());
                report.class = Class { name, path, summary, ..Class::default() };
                Place::Class
            }
            (Place::Report, _) => Place::Report,
            (Place::Class, "lines") => {
                report.class.summary.has_line_list = true;
                Place::ClassLines
            }
            (Place::Class, "methods") => Place::Methods,
            (Place::Methods, "method") => {
                let [name, hits] = element.attributes(["name", "hits"])?;
                let hits = hits
                    .map(|hits| fields.detail(|fields| fields.hits(element, "hits", Some(&hits))));

                report.method =
                    Method { name: name.unwrap_or_default().into(), hits, ..Method::default() };
                report.class.summary.has_methods = true;
                Place::Method
            }
            (Place::Method, "lines") => Place::MethodLines,
            _ => Place::Other,
        })
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        let report = &mut self.report;
        match place {
            Place::Source => report.close_source()?,
            Place::Method => {
                let method = mem::take(&mut report.method);
                // istanbul, which counts a method's calls, gives it only its first line too.
                if method.line_count == 1 && (report.lists_declarations || method.hits.is_some()) {
                    report.class.declarations.extend(method.first.map(|line| line.number));
                }
                report.class.file.functions.extend(method.finish());
            }
            Place::Class => {
                report.class.add_lines_of_methods(&mut self.fields)?;
                report.close_class();
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        (place == Place::Source).then_some(&mut self.report.source)
    }
}

#[inline]
fn read_line(
    fields: &mut Fields,
    element: &Element,
    file: &mut FileCoverage,
) -> Result<Option<Line>, Diagnostic> {
    let [number, hits, conditions] =
        element.attributes(["number", "hits", "condition-coverage"])?;
    let Some(number) = fields.line(element, "number", number.as_deref()) else { return Ok(None) };
    let line = Line { number, hits: fields.hits(element, "hits", hits.as_deref()) };
    file.lines.push(line);
    // A bare percentage does not say how many branches there are.
    let written = conditions.as_deref().unwrap_or_default().as_bytes();
    let Some((_, counts)) = text::split_at(written, b'(') else { return Ok(Some(line)) };
    match parse_conditions(counts) {
        Some((taken, missed)) => fields.add_branches(file, line, taken, missed)?,
        None => {
            let shown = text::excerpt(written);
            let message = format!("`condition-coverage` must be like `50% (1/2)`, not {shown}");
            fields.detail(|fields| fields.invalid(element, message));
        }
    }
    Ok(Some(line))
}

/// The branches taken and missed, from `1/2)`.
fn parse_conditions(text: &[u8]) -> Option<(u32, u32)> {
    let (taken, total) = text::split_at(text::split_at(text, b')')?.0, b'/')?;
    let [taken, total] = [taken, total].map(|part| count::number(part.trim_ascii()));
    Some((taken?, total?.checked_sub(taken?)?))
}

/// A share from 0 to 1, which some locales write with a comma.
fn parse_rate(text: &str) -> Option<Ratio> {
    // The exponent shifts the digits exactly, where multiplying would turn 0.57 into 56.99….
    let text = text.trim().replace(',', ".");
    let percent =
        format!("{text}e2").parse().or_else(|_| text.parse().map(|rate: f64| rate * 100.0));
    Ratio::from_percent(percent.ok()?)
}

impl Class {
    fn add_lines_of_methods(&mut self, fields: &mut Fields) -> Result<(), Diagnostic> {
        let FileCoverage { lines, counted_branches, .. } = &mut self.under_methods;
        if lines.is_empty() && !self.file.lines.is_empty() {
            return Ok(());
        }
        if self.summary.has_line_list && !lines.is_empty() {
            let mut known = mem::take(&mut self.declarations);
            known.extend(self.file.lines.iter().map(|line| line.number));
            known.sort();
            let is_new = |line: Line| known.binary_search(&{ line.number }).is_err();
            lines.retain(|line| is_new(*line));
            if lines.is_empty() {
                return Ok(());
            }
            counted_branches.retain(|branches| is_new(branches.line));
        }
        fields.problems.extend(mem::take(&mut self.faults).into_vec());
        self.file.lines.append(lines);
        counted_branches.iter().try_for_each(|one| {
            fields.add_branches(&mut self.file, one.line, one.taken, one.missed)
        })
    }
}

impl Method {
    fn add(&mut self, line: Line) {
        self.first = self.first.filter(|first| first.number <= line.number).or(Some(line));
        self.has_run |= line.hits > 0;
        self.line_count += 1;
    }

    fn finish(self) -> Option<Function> {
        let first = self.first?;
        let hits = self.hits.unwrap_or(first.hits.max(self.has_run.into()));
        Some(Function { line: first.number, name: self.name, hits })
    }
}

impl Gathered {
    fn close_source(&mut self) -> Result<(), Diagnostic> {
        let source = mem::take(&mut self.source).trim().to_owned();
        // The Maven plugin lets its own flag slip into the list.
        if source != "--source" && !self.sources.contains(&source) {
            self.sources.push(source);
        }
        if self.sources.len() > SOURCE_LIMIT {
            let message = format!("the file has more sources than the limit of {SOURCE_LIMIT}");
            return Err(Diagnostic::error("too-large", message));
        }
        Ok(())
    }

    /// The classes of a file make one record. A class that comes again starts another, because it
    /// may be a namesake under another source.
    fn close_class(&mut self) {
        let Class { name, path, mut file, summary, .. } = mem::take(&mut self.class);
        let next = self.files.len();
        let (index, classes) = self.records.entry(path.clone()).or_insert((next, BTreeSet::new()));
        if !classes.insert(name.clone()) {
            (*index, *classes) = (next, BTreeSet::from([name]));
        }
        if file.lines.is_empty() {
            self.unlisted.push((*index, summary));
        }
        match self.files.get_mut(*index) {
            Some((_, record)) => {
                record.lines.append(&mut file.lines);
                record.counted_branches.append(&mut file.counted_branches);
                record.functions.append(&mut file.functions);
            }
            None => {
                file.lines.shrink_to_fit();
                self.files.push((path, file));
            }
        }
    }

    fn finish(mut self, problems: &mut Problems) -> Recording {
        let is_summary =
            !self.states_no_lines && self.files.iter().all(|(_, file)| file.lines.is_empty());
        for (index, Summary { rate, has_line_list, has_methods, .. }) in self.unlisted {
            let (path, file) = &mut self.files[index];
            // Tools that do list lines give an empty file the rate 0 or 1, and PHPUnit gives it
            // the methods and the rate of an earlier file's functions.
            let is_partial = rate.is_some_and(|rate| (1..rate.total()).contains(&rate.covered()));
            let is_real = !has_line_list || is_summary || (is_partial && !has_methods);
            if is_real && file.lines.is_empty() {
                if rate.is_none() && !has_line_list {
                    problems.push(no_hit_data(path));
                }
                // The sizes of the classes are unknown, so only the lowest rate is sure to be met.
                let rates = file.stated.into_iter().chain(rate);
                file.stated = rates.min_by(|one, other| one.compare(*other));
            }
        }
        let (paths, stated) = (PathKind::Sources(self.sources), self.rate.filter(|_| is_summary));
        Recording { paths, files: self.files, stated, ..Recording::default() }
    }
}
