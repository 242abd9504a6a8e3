//! What the viewer is given to show of a bundle.

use std::io::{self, BufRead};

use parity_core::{Folder, ProjectPath};
use serde_json::{Value, json};

use super::scripted;
use crate::support::Scratch;

struct Bundle<'a>(&'a Scratch);

impl Folder for Bundle<'_> {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        let file = std::fs::File::open(self.0.path(".coverage").join(path.as_str()))?;
        Ok(Box::new(io::BufReader::new(file)))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        Ok(self.0.bundle().keys().map(|name| ProjectPath::parse(name).unwrap()).collect())
    }
}

fn page(project: &Scratch) -> Value {
    json!(parity_core::page::inspect(&Bundle(project)))["page"].take()
}

#[test]
fn a_secret_that_was_redacted_stays_hidden() {
    let failing = r"event output TestA 'token s3cret\n'; event fail TestA; event fail";
    for script in
        [format!("{failing}; profile; exit 1"), "passing; profile; echo s3cret >&2".into()]
    {
        let project = scripted(&script);
        project.run_script(&["--redact", r"s3cret|a\.go", "--", "-token=s3cret"]);
        let page = page(&project);
        assert!(!page.to_string().contains("s3cret"), "{page}");
        assert_eq!(page["status"], project.summary()["outcome"]);
        assert_eq!(page["results"]["cases"][0]["name"], "TestA");
        assert_eq!(page["statements"]["files"][0]["name"], "m/[REDACTED]");
    }
}

#[test]
fn no_figure_is_taken_from_an_altered_file() {
    for (name, old, new, has_figures) in [
        ("coverage.out", "1 0\n", "1 1\n", false),
        ("test_output.jsonl", "TestA", "TestB", false),
        ("run.json", "\"exit_code\": 0", "\"exit_code\": 1", false),
        ("index.html", "<html", "<HTML", true),
    ] {
        let project = scripted("passing; profile");
        project.run_script(&[]).exits(0);
        project.edit(&format!(".coverage/{name}"), old, new);
        let page = page(&project);
        assert_eq!(page["status"], "error");
        let shown =
            [!page["statements"].is_null(), !page["results"].is_null(), page["facts"] != json!([])];
        assert_eq!(shown, [has_figures; 3], "{name}");
    }
}
