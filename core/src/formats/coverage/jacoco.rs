//! JaCoCo XML, which counts instructions and not runs: a line that ran has one hit.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::mem;

use super::fields::Fields;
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
                let line = line.and_then(|line| self.fields.number(element, "line", Some(&line)));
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
        let [number, ran, taken, missed] = element.attributes(["nr", "ci", "cb", "mb"])?;
        let number = fields.line(element, "nr", number.as_deref());
        let (Some(number), Some((_, file))) = (number, package.files.last_mut()) else {
            return Ok(());
        };
        // The DTD makes each of these counts optional.
        let line =
            Line { number, hits: fields.hits(element, "ci", ran.as_deref().or(Some("0"))).min(1) };
        let [taken, missed] = [("cb", taken), ("mb", missed)].map(|(name, value)| {
            value.and_then(|value| fields.number(element, name, Some(&value))).unwrap_or(0)
        });
        file.lines.push(line);
        fields.add_branches(&mut file.branches, line, taken, missed)
    }

    fn read_counter(&mut self, owner: Place, element: &Element) -> Result<(), Diagnostic> {
        let [kind, covered, missed] = element.attributes(["type", "covered", "missed"])?;
        let [covered, missed] = [("covered", covered), ("missed", missed)].map(|(name, value)| {
            u64::from(self.fields.number(element, name, value.as_deref()).unwrap_or(0))
        });
        match (owner, &mut self.package.method, self.package.files.last_mut()) {
            (Place::Method, Some(method), _) => method.hits |= covered.min(1),
            // Code that was compiled without line numbers is still code that needs a test.
            (Place::File, _, Some((_, file)))
                if file.lines.is_empty()
                    && matches!(kind.as_deref(), Some("INSTRUCTION" | "LINE")) =>
            {
                file.stated = Ratio::new(covered, covered + missed);
            }
            _ => {}
        }
        Ok(())
    }
}
