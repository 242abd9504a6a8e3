//! JaCoCo XML, which counts instructions and not runs: a line that ran has one hit.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::mem;

use super::fields::{Fields, no_hit_data};
use super::model::{FileCoverage, Function, Line};
use super::recording::{PathKind, Recording};
use crate::base::xml;
use crate::base::xml::{Element, Visitor};
use crate::{Diagnostic, Problems, Ratio};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let (files, package) = Default::default();
    let mut reader = Reader { fields: Fields::new(problems), files, package };
    xml::walk(input, &mut reader)?;
    Ok(Recording { paths: PathKind::Packages, files: reader.files, ..Recording::default() })
}

struct Reader<'a> {
    fields: Fields<'a>,
    files: Vec<(String, FileCoverage)>,
    package: Package,
}

/// The open package. Its classes hold the methods, and its source files the lines.
#[derive(Default)]
struct Package {
    name: String,
    files: Vec<(String, FileCoverage)>,
    functions: BTreeMap<String, Vec<Function>>,
    class: String,
    class_file: String,
    method: Option<Function>,
    /// The lines of the open file that count no instructions, covered or missed. gcovr writes them.
    unknown: Vec<u32>,
    /// The open file's own counts of covered and missed lines.
    line_totals: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Document,
    Group,
    Package,
    Class,
    Method,
    File,
    Other,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        let package = &mut self.package;
        Ok(match (parent, element.name()) {
            (Place::Document, "report") | (Place::Group, "group") => Place::Group,
            (Place::Document, _) => return Err(element.is_not("JaCoCo XML")),
            (Place::Group, "package") => {
                let [name] = element.attributes(["name"])?;
                package.name = name.ok_or_else(|| element.lacks("name"))?.into();
                Place::Package
            }
            (Place::Package, "class") => {
                let [name, file] = element.attributes(["name", "sourcefilename"])?;
                package.class =
                    name.unwrap_or_default().rsplit('/').next().unwrap_or_default().into();
                package.class_file = file.unwrap_or_default().into();
                Place::Class
            }
            (Place::Class, "method") => {
                let [name, types, line] = element.attributes(["name", "desc", "line"])?;
                let line =
                    self.fields.detail(|fields| fields.number(element, "line", Some(&line?)));
                let name = format!(
                    "{}.{}{}",
                    package.class,
                    name.unwrap_or_default(),
                    types.unwrap_or_default()
                );
                package.method = line.map(|line| Function { line, name: name.into(), hits: 0 });
                Place::Method
            }
            (Place::Package, "sourcefile") => {
                let [name] = element.attributes(["name"])?;
                package.files.push((
                    name.ok_or_else(|| element.lacks("name"))?.into(),
                    FileCoverage::default(),
                ));
                Place::File
            }
            (Place::File, "line") => {
                self.read_line(element)?;
                Place::Other
            }
            (Place::Method | Place::File, "counter") => {
                self.read_counter(parent, element)?;
                Place::Other
            }
            _ => Place::Other,
        })
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        let package = &mut self.package;
        match place {
            Place::Method => {
                package
                    .functions
                    .entry(package.class_file.clone())
                    .or_default()
                    .extend(package.method.take());
            }
            Place::File => self.close_file(),
            Place::Package => {
                let Package { name: folder, files, mut functions, .. } = mem::take(package);
                for (name, mut file) in files {
                    file.functions = functions.remove(&name).unwrap_or_default();
                    let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
                    self.files.push((path, file));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn read_line(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let Self { fields, package, .. } = self;
        let [number, ran, rest, taken, missed] =
            element.attributes(["nr", "ci", "mi", "cb", "mb"])?;
        let number = fields.line(element, "nr", number.as_deref());
        let (Some(number), Some((_, file))) = (number, package.files.last_mut()) else {
            return Ok(());
        };
        // The DTD makes each of these counts optional.
        let hits = fields.hits(element, "ci", ran.as_deref().or(Some("0"))).min(1);
        let line = Line { number, hits };
        match (ran.as_deref(), rest.as_deref()) {
            (None, None) => package.unknown.push(number),
            // Kover lists lines that have no instruction.
            (Some("0") | None, Some("0")) => return Ok(()),
            _ => file.lines.push(line),
        }
        let [taken, missed] = [("cb", taken), ("mb", missed)].map(|(name, value)| {
            fields.detail(|fields| fields.number(element, name, Some(&value?))).unwrap_or(0)
        });
        fields.add_branches(file, line, taken, missed)
    }

    fn read_counter(&mut self, owner: Place, element: &Element) -> Result<(), Diagnostic> {
        let Self { fields, package, .. } = self;
        let [kind, covered, missed] = element.attributes(["type", "covered", "missed"])?;
        let counts = |fields: &mut Fields| {
            [("covered", &covered), ("missed", &missed)]
                .map(|(name, value)| fields.number(element, name, value.as_deref()).unwrap_or(0))
        };
        match (owner, kind.as_deref(), &mut package.method, package.files.last_mut()) {
            (Place::Method, _, Some(method), _) => {
                method.hits |= u64::from(fields.detail(counts)[0] > 0)
            }
            (Place::File, Some(kind @ ("INSTRUCTION" | "LINE")), _, Some((_, file))) => {
                let [covered, missed] = counts(fields);
                file.stated = Ratio::new(covered.into(), u64::from(covered) + u64::from(missed));
                if kind == "LINE" {
                    package.line_totals = Some((covered, missed));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The counters stand in for lines that are unknown, or that the compiler did not number.
    fn close_file(&mut self) {
        let Package { files, unknown, line_totals, .. } = &mut self.package;
        let (unknown, line_totals) = (mem::take(unknown), line_totals.take());
        let Some((name, file)) = files.last_mut() else { return };
        let known = (file.covered_lines().count(), file.lines.len());
        let all_with = |hits| unknown.iter().map(move |&number| Line { number, hits });
        match line_totals.map(|(covered, missed)| (covered as usize, missed as usize)) {
            _ if unknown.is_empty() => {}
            Some(totals) if totals == (known.0 + unknown.len(), known.1 - known.0) => {
                file.lines.extend(all_with(1));
            }
            Some((covered, _)) if covered == known.0 => file.lines.extend(all_with(0)),
            _ if file.stated.is_none() => self.fields.problems.push(no_hit_data(name)),
            _ => file.lines.clear(),
        }
        if file.lines.is_empty() && file.stated.is_some() {
            file.executable = line_totals.map(|(covered, missed)| covered.saturating_add(missed));
        }
        file.stated = file.stated.filter(|_| file.lines.is_empty());
    }
}
