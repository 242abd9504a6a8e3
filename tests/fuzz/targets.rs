//! The fuzz targets. Each feeds bytes to a reader, and what it accepts to whatever comes next.

use parity_core::artifact::{
    Artifact, Conversion, Format, Options, Output, read_coverage, validate,
};
use parity_core::config::{Config, LinkBy};
use parity_core::ownership::{self, CheckOptions, Layout};
use parity_core::per_test::{SetWriter, TestRun};
use parity_core::results::Strictness;
use parity_core::{
    Diagnostic, MemoryFolder, Problems, Project, ProjectPath, Snapshot, TraceOptions, Workspace,
    render, trace,
};

/// Starts a file in an input that stands for a folder. The rest of its line is the path.
pub const MARKER: &[u8] = b"\n\x1c";

/// Gives the error, if the input was refused. A target is a format's name, `project`, `comments` or a requirements file's name.
pub fn run(target: &str, input: &[u8]) -> Result<(), Diagnostic> {
    match target {
        "project" => project(&unpack(input)),
        "comments" => comments(input),
        listed if listed.starts_with("requirements.") => requirements(listed, input),
        "go-run" | "go-bundle" => validated(artifact(target.parse()?, input)),
        format => convert(format.parse()?, input),
    }
}

fn unpack(mut input: &[u8]) -> MemoryFolder {
    let mut folder = MemoryFolder::new();
    while !input.is_empty() {
        let end = input.windows(MARKER.len()).position(|window| window == MARKER);
        let mut parts = input[..end.unwrap_or(input.len())].splitn(2, |byte| *byte == b'\n');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        if let Some(path) = ProjectPath::parse(&name).filter(|_| !name.is_empty()) {
            folder.insert(path, parts.next().unwrap_or_default().to_vec());
        }
        input = end.map_or(&[], |end| &input[end + MARKER.len()..]);
    }
    folder
}

fn artifact(format: Format, input: &[u8]) -> Artifact<'_> {
    match format.is_folder() {
        true => Artifact::folder("input", unpack(input)),
        false => Artifact::file("input", input),
    }
}

fn validated(artifact: Artifact<'_>) -> Result<(), Diagnostic> {
    let problems = validate(artifact, Strictness::default()).problems;
    problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)
}

/// Whatever is written from an accepted input must itself be valid.
fn convert(from: Format, input: &[u8]) -> Result<(), Diagnostic> {
    let verdict = validated(artifact(from, input));
    let files = MemoryFolder::new();
    let project = Project::new(None, &files)?;
    let writers: Vec<_> =
        Format::writable().filter(|to| to.holds_results() == from.holds_results()).collect();
    let to = writers[input.len() % writers.len()];
    let mut options = Options::default();
    options.from = Some(from);
    options.test = (!from.holds_results()).then_some("test");
    options.recorded_root = Some("/home/dev");
    let mut conversion = Conversion::new(to, &project, options)?;
    conversion.add(artifact(from, input), &mut Problems::default())?;
    let mut bytes = Vec::new();
    let written = match conversion.finish()? {
        Output::Folder(files) => Artifact::folder("output", MemoryFolder::from_iter(files)),
        Output::File(document) => {
            document.write(&mut bytes).expect("memory takes every write");
            Artifact::file("output", &bytes[..])
        }
    };
    if let Err(error) = validated(written) {
        panic!("the {to} that was written is invalid: {error}");
    }
    verdict
}

/// The config, the baseline, links in tests, and the outlines of sources.
fn project(files: &MemoryFolder) -> Result<(), Diagnostic> {
    let problems = &mut Problems::default();
    let file = |name: &str| files.get(name).map_or(&[][..], Vec::as_slice);
    let config = Config::parse("parity.yaml", file("parity.yaml"), problems)?;
    let project = Project::new(None, files)?;
    let layout = Layout::new(&config, &project, problems)?;
    let coverage = config.find_coverage(|name| project.contains(name))?;
    let reading =
        read_coverage(Artifact::file(coverage, file(coverage)), &project, None, problems)?;
    let verdict = ownership::check(&layout, &reading, &CheckOptions::default(), problems)?;
    render::verdict::text(&verdict);
    render::verdict::markdown(&verdict);

    let (mut writer, mut snapshot) = (SetWriter::new(), Snapshot::default());
    let run = TestRun {
        test: "test".into(),
        file: ProjectPath::parse("test").expect("it is a path"),
        duration_ms: 0,
    };
    writer.add(run, &reading.coverage)?;
    snapshot.record(&project, files.keys())?;
    writer.outline(&project, &snapshot);
    Ok(())
}

fn requirements(name: &str, input: &[u8]) -> Result<(), Diagnostic> {
    let results = include_bytes!("../../fixtures/requirements/mixed/junit.xml");
    let mut request = trace::Request::default();
    request.results = vec![Artifact::file("junit.xml", &results[..])];
    request.requirements = Some((name, input));
    let matrix = trace::trace(request, &mut Problems::default())?;
    trace::render::text(&matrix);
    trace::render::markdown(&matrix);
    Ok(())
}

/// The input is a test file, in each language in turn.
fn comments(input: &[u8]) -> Result<(), Diagnostic> {
    let results = include_bytes!("../../fixtures/requirements/mixed/junit.xml");
    let names =
        ["rs", "py", "js", "go", "rb", "php", "cc"].map(|extension| format!("src/a.{extension}"));
    let files: MemoryFolder =
        names.iter().filter_map(|name| Some((ProjectPath::parse(name)?, input.into()))).collect();
    let mut options = TraceOptions::default();
    options.results = vec![Artifact::file("junit.xml", &results[..])];
    options.link_by = vec![LinkBy::Comment];
    let problems = &mut Problems::default();
    Workspace::with_config(&files, None, problems)?
        .trace(Default::default(), options, problems)
        .map(drop)
}
