//! OpenCover XML, as OpenCover, Coverlet and AltCover write it.
//!
//! A line is executable when a sequence point starts on it, and its highest count wins.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::mem;

use super::fields::Fields;
use super::model::{Branch, FileCoverage, Function, Line};
use super::recording::Recording;
use crate::base::xml::{self, Element, Visitor};
use crate::{Diagnostic, Problems};

/// The line that .NET's compilers give to code which is on none.
const HIDDEN_LINE: u32 = 0xfe_efee;

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let (files, module, method) = Default::default();
    let mut reader = Reader { fields: Fields::new(problems), files, module, method };
    xml::walk(input, &mut reader)?;
    Ok(Recording { files: reader.files, ..Recording::default() })
}

struct Reader<'a> {
    fields: Fields<'a>,
    files: Vec<(String, FileCoverage)>,
    module: Module,
    method: Method,
}

/// An assembly. It refers to its files by number.
#[derive(Default)]
struct Module {
    paths: BTreeMap<u32, String>,
    files: BTreeMap<u32, FileCoverage>,
}

#[derive(Default)]
struct Method {
    name: String,
    file: Option<u32>,
    /// The file and the line of its first sequence point.
    first: Option<(u32, Line)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Document,
    /// The root, and the list of modules.
    Session,
    Module,
    /// A list of files, classes or methods, or a class.
    WithinModule,
    Method,
    Name,
    Points,
    Other,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        use Place::{Document, Module, Other, Points, Session, WithinModule};
        match (parent, element.name()) {
            (Points, "SequencePoint") => self.read_sequence_point(element)?,
            (Points, "BranchPoint") => self.read_branch_point(element)?,
            (Document, "CoverageSession") | (Session, "Modules") => return Ok(Session),
            (Document, _) => return Err(element.is_not("OpenCover XML")),
            // What a filter or an attribute excludes is listed, but was not measured.
            (_, "Module" | "Class" | "Method")
                if element.attributes(["skippedDueTo"])? != [None] => {}
            (Session, "Module") => return Ok(Module),
            (Module, "Files" | "Classes") | (WithinModule, "Class" | "Methods") => {
                return Ok(WithinModule);
            }
            (WithinModule, "File") => {
                let [id, path] = element.attributes(["uid", "fullPath"])?;
                let path = path.ok_or_else(|| element.lacks("fullPath"))?;
                let id = self.fields.number(element, "uid", id.as_deref());
                self.module.paths.extend(id.map(|id| (id, path.into())));
            }
            (WithinModule, "Method") => return Ok(Place::Method),
            (Place::Method, "Name") => return Ok(Place::Name),
            (Place::Method, "FileRef") => {
                let [id] = element.attributes(["uid"])?;
                self.method.file = self.fields.number(element, "uid", id.as_deref());
            }
            (Place::Method, "SequencePoints" | "BranchPoints") => return Ok(Points),
            _ => {}
        }
        Ok(Other)
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        match place {
            Place::Method => self.close_method(),
            Place::Module => self.close_module(),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        (place == Place::Name).then_some(&mut self.method.name)
    }
}

impl Reader<'_> {
    fn read_sequence_point(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let Some((id, line)) = read_point(&mut self.fields, element, self.method.file)? else {
            return Ok(());
        };
        self.method.first.get_or_insert((id, line));
        self.module.files.entry(id).or_default().lines.push(line);
        Ok(())
    }

    fn read_branch_point(&mut self, element: &Element) -> Result<(), Diagnostic> {
        let point = self.fields.detail(|fields| read_point(fields, element, self.method.file))?;
        if let Some((id, Line { number: line, hits })) = point {
            let branch = Branch { line, block: 0, index: 0, taken: Some(hits) };
            self.module.files.entry(id).or_default().branches.push(branch);
        }
        Ok(())
    }

    fn close_method(&mut self) {
        let Method { name, first: Some((id, line)), .. } = mem::take(&mut self.method) else {
            return;
        };
        // The name starts with the return type.
        let typed = name.split_once(' ').filter(|(start, _)| !start.contains("::"));
        let name = typed.map_or(&*name, |(_, name)| name).into();
        let function = Function { line: line.number, name, hits: line.hits };
        self.module.files.entry(id).or_default().functions.push(function);
    }

    fn close_module(&mut self) {
        let Module { mut paths, files } = mem::take(&mut self.module);
        for (id, mut file) in files {
            file.lines.sort_by_key(|line| (line.number, u64::MAX - line.hits));
            file.lines.dedup_by_key(|line| line.number);
            // Methods that share a line repeat each other's offsets, so its branches are numbered anew.
            file.branches.sort_by_key(|branch| branch.line);
            for branches in file.branches.chunk_by_mut(|one, next| one.line == next.line) {
                (0..).zip(branches).for_each(|(index, branch)| branch.index = index);
            }
            match paths.remove(&id) {
                Some(path) => self.files.push((path, file)),
                None => {
                    let message = format!("a module refers to file {id}, which it does not list");
                    self.fields.problems.push(Diagnostic::error("invalid-attribute", message));
                }
            }
        }
    }
}

/// The file, the line and the count of a point that has a line.
fn read_point(
    fields: &mut Fields,
    element: &Element,
    method_file: Option<u32>,
) -> Result<Option<(u32, Line)>, Diagnostic> {
    let [line, hits, file] = element.attributes(["sl", "vc", "fileid"])?;
    let Some(number) =
        fields.line(element, "sl", line.as_deref()).filter(|line| *line != HIDDEN_LINE)
    else {
        return Ok(None);
    };
    let file = match file.as_deref() {
        None | Some("0") if method_file.is_some() => method_file,
        file => fields.number(element, "fileid", file),
    };
    Ok(file.map(|file| (file, Line { number, hits: fields.hits(element, "vc", hits.as_deref()) })))
}
