//! What a pull request shows.

use super::project;
use crate::support::Run;

const ODD: &str = "a|b,<i>_*@ops::%0A[x](y)";

#[test]
fn markdown_puts_failures_first_and_folds_the_rest() {
    let scratch = project(&[("a", &[1, 2, 3, 4]), ("b", &[1])]);
    let expected = "\
## ❌ Parity failed: 1 of 2 files fails

Global coverage: **62.5%**

### App

| Source | ∃ | Match | # | Other | Notes |
| --- | --: | --: | --: | --: | --- |
| src/b.js | Y | **25%** ❌ | 1 | - | Matched coverage 25% is below minimum 75%<br>Its own test misses lines 2-4 |

<details><summary>1 passing file</summary>

### App

| Source | ∃ | Match | # | Other | Notes |
| --- | --: | --: | --: | --: | --- |
| src/a.js | Y | 100% | 1 | - |  |

</details>
";
    assert_eq!(scratch.parity(&["check", "--format=markdown"]).exits(1).stdout, expected);
}

#[test]
fn markdown_fits_a_comment() {
    let names: Vec<_> = (0..1500).map(|number| format!("module{number}")).collect();
    let sources: Vec<_> = names.iter().map(|name| (name.as_str(), &[1_u32][..])).collect();
    let run = project(&sources)
        .parity(&["check", "--format=markdown"])
        .exits(1)
        .prints("1500 of 1500 files fail")
        .prints("did not fit here");
    assert!((40_000..65_000).contains(&run.stdout.len()), "{}", run.stdout.len());
}

#[test]
fn github_annotates_the_first_missed_line_and_appends_a_summary() {
    let scratch = project(&[("a", &[1, 2, 3, 4]), ("b", &[1])]);
    scratch.write("../summary.md", "An earlier step\n");
    let run = Run::of(
        scratch
            .parity_command(&["check", "--format=github"])
            .env("GITHUB_STEP_SUMMARY", "../summary.md"),
    )
    .exits(1);
    let expected = "\
::error title=Parity failed::1 of 2 files fails; global coverage is 62.5%25
::error file=src/b.js,line=2,title=Parity%3A src/b.js::Matched coverage 25%25 is below minimum 75%25%0AIts own test misses lines 2-4
";
    assert_eq!(run.stdout, expected);
    assert!(scratch.read("../summary.md").starts_with("An earlier step\n## ❌ Parity failed"));
}

#[test]
fn a_file_name_stays_text() {
    let scratch = project(&[("a", &[1, 2, 3, 4])]);
    scratch.write(format!("src/{ODD}\n::notice::\u{1b}[2J.js"), "");
    let markdown = scratch.parity(&["check", "--format=markdown"]).exits(1);
    markdown.prints(r"| src/a\|b,&lt;i&gt;\_\*\@<!---->ops\:\:%0A\[x\](y)\\n\:\:notice");
    let github = scratch
        .parity(&["check", "--format=github"])
        .exits(1)
        .prints("file=src/a|b%2C<i>_*@ops%3A%3A%250A[x](y)%0A%3A%3Anotice");
    assert_eq!(github.stdout.lines().count(), 2);
    let table = Run::of(
        scratch.parity_command(&["check"]).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"),
    )
    .exits(1);
    assert!(
        table.stdout.contains("\u{1b}[")
            && !table.stdout.contains("\u{1b}[2J")
            && !table.stdout.contains("\n::notice")
    );
}

#[test]
fn a_check_that_cannot_run_still_writes_its_comment() {
    let scratch = project(&[("a", &[1, 2, 3, 4])]);
    scratch.write("coverage.lcov", "");
    scratch.parity(&["check", "--format=markdown"]).exits(1).prints("## ❌ Parity could not check");
    scratch
        .parity(&["check", "--format=github"])
        .exits(1)
        .prints("::error title=Parity could not check::coverage.lcov");
}
