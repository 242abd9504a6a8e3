//! Reads Clover as PHPUnit, istanbul and OpenClover write it.

use std::io::BufRead;
use std::mem;

use crate::base::xml;
use crate::base::xml::{Element, Visitor};
use crate::formats::coverage::count;
use crate::formats::coverage::fields::{Fields, no_hit_data};
use crate::formats::coverage::merge::tidy;
use crate::formats::coverage::model::{Branch, FileCoverage, Function, Line};
use crate::formats::coverage::recording::Recording;
use crate::{Diagnostic, Problems, Ratio};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let (recording, path, file) = Default::default();
    let mut reader = Reader { fields: Fields::new(problems), recording, projects: 0, path, file };
    xml::walk(input, &mut reader)?;
    let stated = reader.recording.stated.filter(|_| reader.projects == 1);
    Ok(Recording { stated, ..reader.recording })
}

struct Reader<'a> {
    fields: Fields<'a>,
    recording: Recording,
    projects: usize,
    path: String,
    /// Until the file closes, `executable` holds the statements that its metrics state.
    file: FileCoverage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Document,
    Root,
    Project,
    Package,
    File,
    /// A class or the metrics of a file. Lines may stand in them.
    WithinFile,
    Other,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        match (parent, element.name()) {
            (Place::File | Place::WithinFile, "line") => self.read_line(element)?,
            (Place::Document, "coverage") => return Ok(Place::Root),
            (Place::Document, _) | (Place::Root, "packages") => {
                return Err(element.is_not("Clover"));
            }
            (Place::Root, "project") => {
                self.projects += 1;
                return Ok(Place::Project);
            }
            // Old releases of istanbul wrap the packages or files in the metrics.
            (Place::Project | Place::Package, "package") | (Place::Package, "metrics") => {
                return Ok(Place::Package);
            }
            (Place::Project | Place::Package, "file") => {
                let [path, name] = element.attributes(["path", "name"])?;
                if let Some(path) = path.filter(|path| !path.is_empty()).or(name) {
                    self.path = path.into();
                    return Ok(Place::File);
                }
                self.fields.problems.push(element.lacks("name"));
            }
            (Place::Project, "metrics") => {
                self.recording.stated = self.read_metrics(element)?.1;
                return Ok(Place::Package);
            }
            (Place::File, "metrics") => {
                (self.file.executable, self.file.stated) = self.read_metrics(element)?;
                return Ok(Place::WithinFile);
            }
            (Place::File, "class") => return Ok(Place::WithinFile),
            _ => {}
        }
        Ok(Place::Other)
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        if place == Place::File {
            let mut file = mem::take(&mut self.file);
            add_one_line_methods(&mut file);
            // Beside listed lines, the metrics are only the producer's figure.
            file.executable = file.executable.filter(|_| file.lines.is_empty());
            if file.executable > Some(0) && file.stated.is_none() {
                self.fields.problems.push(no_hit_data(&self.path));
            }
            file.lines.shrink_to_fit();
            self.recording.files.push((mem::take(&mut self.path), file));
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn read_line(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let Self { fields, file, .. } = self;
        let [number, kind, count] = element.attributes(["num", "type", "count"])?;
        if kind.as_deref() == Some("method") {
            let [name, signature] = element.attributes(["name", "signature"])?;
            let name = name.or(signature).unwrap_or_default().into();
            file.functions.extend(fields.detail(|fields| {
                let line = fields.line(element, "num", number.as_deref())?;
                Some(Function { line, name, hits: fields.hits(element, "count", count.as_deref()) })
            }));
            return Ok(());
        }
        let Some(number) = fields.line(element, "num", number.as_deref()) else { return Ok(()) };
        match kind.as_deref() {
            Some("stmt") | None => {
                file.lines
                    .push(Line { number, hits: fields.hits(element, "count", count.as_deref()) });
            }
            Some("cond") => self.read_condition(element, number, count.as_deref())?,
            Some(_) => fields.invalid(element, "`type` must be `stmt`, `cond` or `method`".into()),
        }
        Ok(())
    }

    fn read_condition(
        &mut self,
        element: &Element,
        number: u32,
        count: Option<&str>,
    ) -> Result<(), Diagnostic> {
        let Self { fields, file, .. } = self;
        let [yes, no, covered, total] = element.attributes([
            "truecount",
            "falsecount",
            "coveredconditionals",
            "conditionals",
        ])?;
        let outcomes = [("truecount", yes.as_deref()), ("falsecount", no.as_deref())];
        if count.is_some() {
            let line = Line { number, hits: fields.hits(element, "count", count) };
            file.lines.push(line);
            let [taken, missed] = fields.detail(|fields| {
                let mut read = |(name, value): (_, Option<_>)| {
                    fields.number(element, name, value.or(Some("0"))).unwrap_or(0)
                };
                // istanbul gives the branches taken and missed as the two outcomes, and we apart.
                let Some(total) = total.as_deref() else { return outcomes.map(read) };
                let taken = read(("coveredconditionals", covered.as_deref()));
                [taken, read(("conditionals", Some(total))).saturating_sub(taken)]
            });
            return fields.add_branches(file, line, taken, missed);
        }
        // OpenClover gives how often the condition was true and how often false.
        let [yes, no] =
            fields.detail(|fields| outcomes.map(|(name, value)| fields.hits(element, name, value)));
        let hits = count::sum(yes, no);
        let previous = file.branches.last().filter(|branch| branch.line == number);
        let block = previous.map_or(0, |branch| branch.block + 1);
        let branch = |index, taken| Branch {
            line: number,
            block,
            index,
            taken: (hits > 0).then_some(taken),
        };
        file.branches.extend([branch(0, yes), branch(1, no)]);
        // The statement that holds the condition has counted these runs already.
        if file.lines.last().is_none_or(|line| line.number != number) {
            file.lines.push(Line { number, hits });
        }
        Ok(())
    }

    /// The number of statements, and the share of them that is covered.
    fn read_metrics(
        &mut self,
        element: &Element,
    ) -> Result<(Option<u32>, Option<Ratio>), Diagnostic> {
        let [total, covered] = element.attributes(["statements", "coveredstatements"])?;
        let total = total.and_then(|total| self.fields.number(element, "statements", Some(&total)));
        let covered = covered
            .and_then(|covered| self.fields.number(element, "coveredstatements", Some(&covered)));
        Ok((
            total,
            total
                .zip(covered)
                .and_then(|(total, covered)| self.fields.ratio(element, covered, total)),
        ))
    }
}

/// PHPUnit writes a one-line method only as a `method` line. Methods with no statement before
/// the next method are taken for such, if that makes the count equal the metrics.
fn add_one_line_methods(file: &mut FileCoverage) {
    tidy(&mut file.lines);
    tidy(&mut file.functions);
    let mut bare = Vec::new();
    for (index, method) in file.functions.iter().enumerate() {
        let end = file.functions.get(index + 1).map_or(u32::MAX, |next| next.line);
        let first = file.lines.partition_point(|line| line.number < method.line);
        if end > method.line && file.lines.get(first).is_none_or(|line| line.number >= end) {
            bare.push(Line { number: method.line, hits: method.hits });
        }
    }
    if file.executable.is_some_and(|stated| stated as usize == file.lines.len() + bare.len()) {
        file.lines.append(&mut bare);
    }
}
