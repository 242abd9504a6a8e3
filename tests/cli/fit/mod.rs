//! Projects as people lay them out reach a fair verdict.

mod owning;
mod pair;
mod recipes;
mod running;

use crate::support::Scratch;

/// `more` goes on in the structure. Each test is a script that says which sources it runs.
fn scripted(settings: &str, more: &str, tests: &[(&str, &str)]) -> Scratch {
    let config = format!(
        "settings: {{source_extension: .js, test_pattern: '{{dir}}/{{name}}.test.sh', {settings}}}
test:
  command: sh {{test}} > {{coverage}}
  coverage: .parity/tmp/{{slug}}.info
  include: [test]
structure:
  - name: Shop
    paths: {{source: src, test: test}}
    {more}
"
    );
    let project = Scratch::new(&[("parity.yaml", &config)]);
    for (test, sources) in tests {
        let record = |source| {
            project.write(format!("src/{source}.js"), "run();\n");
            format!("printf 'SF:src/{source}.js\\nDA:1,1\\nend_of_record\\n'\n")
        };
        project.write(
            format!("test/{test}.test.sh"),
            sources.split_whitespace().map(record).collect::<String>(),
        );
    }
    project
}

/// `source:test,test` for each source, by their file names.
#[track_caller]
fn owners(project: &Scratch, arguments: &[&str], status: i32) -> String {
    let verdict = project.parity(&[arguments, &["--format=json"]].concat()).exits(status).json();
    let name = |path: &serde_json::Value| {
        path.as_str().unwrap().rsplit('/').next().unwrap().split('.').next().unwrap().to_owned()
    };
    let files = verdict["structures"]
        .as_array()
        .unwrap_or_else(|| panic!("{verdict}"))
        .iter()
        .flat_map(|one| one["files"].as_array().unwrap());
    let rows = files.map(|file| {
        format!(
            "{}:{}",
            name(&file["source"]),
            file["tests"].as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(",")
        )
    });
    rows.collect::<Vec<_>>().join(" ")
}
