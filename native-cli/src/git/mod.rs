//! What the local git repository knows about a project. Nothing here contacts a remote.

mod changes;
mod checkout;

use std::path::Path;
use std::process::{Command, Stdio};

use parity_core::Diagnostic;

pub(crate) use self::changes::WorkingDiff;

/// Git, run in one folder. All paths are relative to that folder.
pub(crate) struct Git<'a>(&'a Path);

impl<'a> Git<'a> {
    pub(crate) fn new(folder: &'a Path) -> Self {
        Self(folder)
    }

    /// The full id of the local commit that `revision` names.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, Diagnostic> {
        self.run(&["rev-parse", "--git-dir"])?;
        self.require_one_meaning(revision)?;
        let found = self.line(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        found.ok().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).ok_or_else(|| {
            let is_branch = !revision.contains(['~', '^']) && !revision.bytes().all(|byte| byte.is_ascii_hexdigit());
            let advice = match revision.strip_prefix("origin/") {
                _ if revision.is_empty() => "the revision is empty: is it a variable that is not set?".to_owned(),
                _ if !is_branch => "check it, or run `git fetch origin`".to_owned(),
                Some(branch) => format!("check the name, or run `git fetch origin {branch}:refs/remotes/origin/{branch}`"),
                None => format!("check the name, or run `git fetch origin`; a remote's branch is then `origin/{revision}`"),
            };
            let help = [&*advice].into_iter().chain(self.shallow_advice()).collect::<Vec<_>>().join("; ");
            Diagnostic::error(
                "unknown-revision",
                format!("`{revision}` is no commit of this clone"),
            )
            .with_help(help)
        })
    }

    /// Git prefers a tag, so a tag named `main` on a branch's own commit would make it unchanged.
    fn require_one_meaning(&self, revision: &str) -> Result<(), Diagnostic> {
        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        let meanings = ["tags", "heads", "remotes"].map(|kind| format!("refs/{kind}/{name}"));
        let listed = self.run(&[
            "for-each-ref",
            "--format=%(refname)",
            &meanings[0],
            &meanings[1],
            &meanings[2],
        ])?;
        let found: Vec<_> =
            listed.lines().filter(|line| meanings.iter().any(|one| one == line)).collect();
        if found.len() < 2 {
            return Ok(());
        }
        let error = Diagnostic::error(
            "ambiguous-revision",
            format!("`{name}` names both {}", found.join(" and ")),
        );
        Err(error.with_help("give the whole name of the one that you mean"))
    }

    /// The commit at which the checkout's history left that of `revision`.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<String, Diagnostic> {
        self.line(&["merge-base", &self.commit(revision)?, "HEAD"]).map_err(|_| {
            Diagnostic::error(
                "no-merge-base",
                format!("`{revision}` and HEAD share no commit in this clone"),
            )
            .with_help(
                self.shallow_advice().unwrap_or("name the branch that this one started from"),
            )
        })
    }

    fn shallow_advice(&self) -> Option<&'static str> {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true").then_some(
            "the clone is shallow, so run `git fetch --unshallow`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)",
        )
    }

    /// The folder's path in the repository, with a slash after it. Empty at the top, or outside one.
    pub(crate) fn prefix(&self) -> String {
        self.line(&["rev-parse", "--show-prefix"]).unwrap_or_default()
    }

    /// As [`Self::run`], and `None` outside any checkout. Git also fails inside one, as when it
    /// belongs to another user (`safe.directory`), and that must not pass for having none.
    pub(crate) fn run_in_checkout(&self, arguments: &[&str]) -> Result<Option<String>, Diagnostic> {
        let is_top =
            |folder: &Path| folder.join(".git").is_file() || folder.join(".git/HEAD").exists();
        self.0.ancestors().any(is_top).then(|| self.run(arguments)).transpose()
    }

    fn line(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        Ok(self.run(arguments)?.trim_end_matches('\n').to_owned())
    }

    /// The output of a git command that succeeds.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        self.run_on(None, arguments)
    }

    /// As [`Self::run`], with an index in place of the checkout's own.
    fn run_on(&self, index: Option<&Path>, arguments: &[&str]) -> Result<String, Diagnostic> {
        let mut git = Command::new("git");
        git.envs(index.map(|path| ("GIT_INDEX_FILE", path)));
        // A stale answer of the file system monitor could hide an edit.
        git.args(["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]);
        git.arg("--literal-pathspecs").args(arguments).current_dir(self.0).stdin(Stdio::null());
        // A partial clone would otherwise fetch what it lacks, and GIT_DIFF_OPTS outranks --unified.
        let output = git.env("GIT_NO_LAZY_FETCH", "1").env_remove("GIT_DIFF_OPTS").output();
        let output = output.map_err(|cause| {
            Diagnostic::error("git-failed", format!("cannot run git: {cause}"))
                .with_help("install git")
        })?;
        if !output.status.success() {
            let said =
                String::from_utf8_lossy(&output.stderr).lines().collect::<Vec<_>>().join(" ");
            return Err(Diagnostic::error(
                "git-failed",
                format!("git failed in {}: {said}", self.0.display()),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
