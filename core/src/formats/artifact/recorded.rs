//! Where an artifact was written, as far as its own paths tell.

use super::Artifact;
use super::request::{Request, Subject};
use super::visit::{Parsed, visit};
use crate::Problems;
use crate::base::path;
use crate::formats::coverage::recording::{PathKind, Recording};
use crate::formats::results::Strictness;

/// A recorded root for coverage that comes with no project: the deepest folder that holds all its
/// absolute paths, or Go import paths. `None` if there is none.
///
/// This is a guess that is good enough to show the files. No verdict may rest on it.
pub(crate) fn recorded_folder(artifact: Artifact<'_>) -> Option<String> {
    let request =
        Request { subject: Subject::Coverage, from: None, strictness: Strictness::default() };
    let mut common: Option<Vec<String>> = None;
    visit(artifact, request, &mut Problems::default(), &mut |_, _, parsed, _| {
        let Parsed::Recording(recording) = parsed else { return Ok(()) };
        for path in whole_paths(&recording) {
            let mut folder: Vec<_> = path.split(['/', '\\']).map(String::from).collect();
            folder.pop();
            let common = common.get_or_insert_with(|| folder.clone());
            common.truncate(
                common.iter().zip(&folder).take_while(|(one, other)| one == other).count(),
            );
        }
        Ok(())
    });
    let mut common = common.filter(|segments| !segments.is_empty())?;
    // These name a part of a project, and are worth seeing in each path.
    if common.len() > 1 {
        common.pop_if(|last| matches!(&**last, "src" | "lib" | "app"));
    }
    Some(if common == [""] { "/".into() } else { common.join("/") })
}

fn whole_paths(recording: &Recording) -> Vec<String> {
    let is_whole = |path: &String| path::is_absolute(path) || path.starts_with("file://");
    let names = recording.files.iter().map(|(name, _)| name.clone());
    match &recording.paths {
        PathKind::GoImports => names.collect(),
        PathKind::Plain | PathKind::Packages => names.filter(is_whole).collect(),
        PathKind::Sources(sources) => {
            let under_each = |name: String| match is_whole(&name) {
                true => vec![name],
                false => sources.iter().map(|source| format!("{source}/{name}")).collect(),
            };
            names.flat_map(under_each).filter(is_whole).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::artifact::read_coverage;
    use crate::{MemoryFolder, Project};

    #[test]
    fn the_folder_places_every_file_in_an_empty_project() {
        let lcov = |one, other| {
            format!("SF:{one}\nDA:1,1\nend_of_record\nSF:{other}\nDA:1,1\nend_of_record\n")
        };
        let cobertura = r#"<coverage><sources><source>/ci/shop/src</source></sources><packages><package>
            <classes><class filename="a.py"><lines><line number="1" hits="1"/></lines></class></classes>
            </package></packages></coverage>"#;
        for (text, placed) in [
            (lcov("/ci/shop/src/a.js", "/ci/shop/src/b/c.js"), "src/a.js src/b/c.js"),
            (lcov(r"C:\ci\a.js", r"C:\ci\b\c.js"), "a.js b/c.js"),
            (lcov("/a/b.c", "/usr/d.h"), "a/b.c usr/d.h"),
            (cobertura.into(), "src/a.py"),
            (
                "mode: set\nx.org/m/a.go:1.1,2.1 1 1\nx.org/m/b/c.go:1.1,2.1 1 0\n".into(),
                "a.go b/c.go",
            ),
        ] {
            let (artifact, nothing) =
                (|| Artifact::file("a", text.as_bytes()), MemoryFolder::new());
            let (root, project) =
                (recorded_folder(artifact()), Project::new(None, &nothing).unwrap());
            let read =
                read_coverage(artifact(), &project, root.as_deref(), &mut Problems::default());
            let paths: Vec<_> =
                read.unwrap().coverage.files.keys().map(ToString::to_string).collect();
            assert_eq!(paths.join(" "), placed);
        }
        assert_eq!(
            recorded_folder(Artifact::file("a", lcov("src/a.js", "src/b.js").as_bytes())),
            None
        );
    }
}
