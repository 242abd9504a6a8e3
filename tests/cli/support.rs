//! A scratch project, and the real binary run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

pub fn fixture(path: &str) -> PathBuf {
    repository().join("fixtures").join(path)
}

/// The folders directly inside a fixture folder, in name order. There is at least one.
pub fn cases(path: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(fixture(path)).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    cases.sort();
    assert!(!cases.is_empty(), "no case in {path}");
    cases
}

/// A project in a temporary folder.
pub struct Scratch {
    pub root: PathBuf,
    _guard: TempDir,
}

impl Scratch {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let guard = TempDir::new().unwrap();
        // One level down, so that a test can put things beside the project.
        let root = guard.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let scratch = Self { root, _guard: guard };
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::new(&[]);
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".parity");
        for path in
            walk.build().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
        {
            scratch.write(path.strip_prefix(folder).unwrap(), fs::read(&path).unwrap());
        }
        scratch
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, path: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.write(path, text.replace(old, new));
    }

    /// Any program, in the project root.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env("NO_COLOR", "1");
        // The CI job that runs these tests has a summary of its own.
        command.env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    /// Runs git, whatever this machine's settings for it are.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let mut git = self
            .command("git", &["-c", "user.name=Parity", "-c", "user.email=parity@example.invalid"]);
        Run::of(
            git.args(arguments)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .env("GIT_CONFIG_NOSYSTEM", "1"),
        )
        .exits(0);
    }

    #[track_caller]
    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=Change"]);
    }

    pub fn parity_command(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_parity"), arguments)
    }

    pub fn parity(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.parity_command(arguments))
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        let output = command.output();
        output.unwrap_or_else(|cause| panic!("{program:?}: {cause}; tests/run installs it")).into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Requires `text` on stdout.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in\n{}", self.stdout);
        self
    }

    /// Requires `text` on stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in\n{}", self.stderr);
        self
    }

    /// Requires `text` on either stream.
    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}
