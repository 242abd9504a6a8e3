//! PHPUnit's XML folder: `index.xml`, and a document for each source file that names the tests
//! of its covered lines. Of the missed lines it gives only the number.

use std::collections::BTreeSet;

use super::fields::Fields;
use super::model::{Attribution, FileCoverage, Function, Line, TestName};
use super::recording::{PathKind, Recording};
use crate::base::xml::{Element, Visitor};
use crate::base::{text, xml};
use crate::{Diagnostic, Folder, Problems, ProjectPath};

const INDEX: &str = "index.xml";

pub(crate) fn read(folder: &dyn Folder, problems: &mut Problems) -> Result<Recording, Diagnostic> {
    let mut index = Index::default();
    let path = ProjectPath::parse(INDEX).unwrap_or_default();
    walk(folder, &path, &mut index).map_err(|error| error.in_file(INDEX))?;
    let Index { source, mut tests, documents } = index;
    let mut files = Vec::new();
    for path in documents {
        let file = problems.in_file(&path, |problems| {
            let fields = Fields::new(problems);
            // Older versions give a file's folder only in the name of its document.
            let name = path.as_str().strip_suffix(".xml").unwrap_or(path.as_str()).to_owned();
            let mut document =
                Document { fields, tests: &mut tests, name, file: FileCoverage::default() };
            walk(folder, &path, &mut document)?;
            match document.file.executable {
                Some(_) => Ok((document.name, document.file)),
                None => Err(Diagnostic::error(
                    "missing-totals",
                    "the number of executable lines is missing",
                )),
            }
        });
        match file {
            Ok(file) => files.push(file),
            Err(error) => problems.push(error),
        }
    }
    let paths = PathKind::Sources(Vec::from_iter(source));
    Ok(Recording { paths, files, tests, attribution: Attribution::Tests, stated: None })
}

fn walk(
    folder: &dyn Folder,
    path: &ProjectPath,
    visitor: &mut impl Visitor,
) -> Result<(), Diagnostic> {
    let unreadable = |cause| text::unreadable(&cause);
    let mut input = folder.open(path).map_err(unreadable)?;
    let declared = xml::declared_encoding(input.fill_buf().map_err(unreadable)?);
    xml::walk(&mut text::decode_buffered(input, declared), visitor)
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Document,
    Root,
    /// The project or a directory in it.
    Tree,
    Tests,
    File,
    Totals,
    Class,
    Coverage,
    Line,
    Other,
}

#[derive(Default)]
struct Index {
    source: Option<String>,
    tests: BTreeSet<TestName>,
    documents: BTreeSet<ProjectPath>,
}

impl Visitor for Index {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        match (parent, element.name()) {
            (Place::Document, "phpunit") => return Ok(Place::Root),
            (Place::Document, _) => return Err(element.is_not("PHPUnit's coverage index")),
            (Place::Root, "project") => {
                let [source, name] = element.attributes(["source", "name"])?;
                self.source = source.or(name).map(String::from);
                return Ok(Place::Tree);
            }
            (Place::Tree, "directory") => return Ok(Place::Tree),
            (Place::Tree, "tests") => return Ok(Place::Tests),
            (Place::Tests, "test") => {
                let [name] = element.attributes(["name"])?;
                self.tests.extend(name.map(TestName::from));
            }
            (Place::Tree, "file") => {
                let [href] = element.attributes(["href"])?;
                let href = href.ok_or_else(|| element.lacks("href"))?;
                let path = ProjectPath::parse(&href).ok_or_else(|| {
                    Diagnostic::error(
                        "unsafe-path",
                        format!("the document `{href}` lies outside the folder"),
                    )
                })?;
                self.documents.insert(path);
            }
            _ => {}
        }
        Ok(Place::Other)
    }

    fn close(&mut self, _: Place) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// The document of one source file.
struct Document<'a> {
    fields: Fields<'a>,
    tests: &'a mut BTreeSet<TestName>,
    name: String,
    file: FileCoverage,
}

impl Visitor for Document<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        match (parent, element.name()) {
            (Place::Document, "phpunit") => return Ok(Place::Root),
            (Place::Document, _) => return Err(element.is_not("PHPUnit's coverage XML")),
            (Place::Root, "file") => {
                if let [Some(folder), Some(name)] = element.attributes(["path", "name"])? {
                    self.name = format!("{folder}/{name}").trim_start_matches(['/', '\\']).into();
                }
                return Ok(Place::File);
            }
            (Place::File, "totals") => return Ok(Place::Totals),
            (Place::File, "class" | "trait") => return Ok(Place::Class),
            (Place::File, "coverage") => return Ok(Place::Coverage),
            (Place::Totals, "lines") => {
                let (executable, executed) = read_counts(&mut self.fields, element)?;
                self.file.executable = Some(executable);
                self.file.stated = self.fields.ratio(element, executed, executable);
            }
            (Place::Class, "method") | (Place::File, "function") => self.read_function(element)?,
            (Place::Coverage, "line") => {
                let [number] = element.attributes(["nr"])?;
                if let Some(number) = self.fields.line(element, "nr", number.as_deref()) {
                    self.file.lines.push(Line { number, hits: 0 });
                    return Ok(Place::Line);
                }
            }
            (Place::Line, "covered") => self.read_test(element)?,
            _ => {}
        }
        Ok(Place::Other)
    }

    fn close(&mut self, _: Place) -> Result<(), Diagnostic> {
        Ok(())
    }
}

fn read_counts(fields: &mut Fields, element: &Element) -> Result<(u32, u32), Diagnostic> {
    let [executable, executed] = element.attributes(["executable", "executed"])?;
    let mut number = |name, value: Option<&str>| fields.number(element, name, value).unwrap_or(0);
    Ok((number("executable", executable.as_deref()), number("executed", executed.as_deref())))
}

impl Document<'_> {
    fn read_function(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let [name, start] = element.attributes(["name", "start"])?;
        let (executable, executed) = self.fields.detail(|fields| read_counts(fields, element))?;
        let start = self.fields.detail(|fields| fields.number(element, "start", start.as_deref()));
        // An abstract method has nothing to run.
        if let Some(line) = start.filter(|_| executable > 0) {
            let (name, hits) = (name.unwrap_or_default().into(), executed.min(1).into());
            self.file.functions.push(Function { line, name, hits });
        }
        Ok(())
    }

    /// Each test is one hit, as in PHPUnit's other reports.
    fn read_test(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let [name] = element.attributes(["by"])?;
        let name = name.ok_or_else(|| element.lacks("by"))?;
        let test = self.tests.get(&*name).cloned().unwrap_or_else(|| {
            let test = TestName::from(name);
            self.tests.insert(test.clone());
            test
        });
        if let Some(line) = self.file.lines.last_mut() {
            line.hits += 1;
            self.file.tests.open().entry(test).or_default().push(line.number);
        }
        Ok(())
    }
}
