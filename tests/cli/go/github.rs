//! `--format github`.

use super::{CART, shop};
use crate::support::Run;

#[test]
fn each_failure_is_annotated_at_its_line_in_the_repository() {
    let project = shop(&[
        CART,
        (
            "wrong",
            "func TestWrong(t *testing.T) {\nt.Log(\"start\")\nt.Error(\"got 1%, want 2\") }",
        ),
        ("panics", "func TestPanics(t *testing.T) {\nt.Log(\"start\")\npanic(\"no\") }"),
        ("broken", CART.1),
    ]);
    project.edit("broken/a.go", "n + 1", "missing");
    let project = project.committed();
    project.edit("cart/a.go", "b\n}\n", "b\n}\n\nfunc Refund() int {\n\treturn 1\n}\n");
    let words = "go -C cart --format=github --coverage-diff-base=HEAD -- -vet=off ../...";
    let mut command = project.parity_command(&words.split(' ').collect::<Vec<_>>());
    let run = Run::of(command.env("GITHUB_STEP_SUMMARY", project.path("summary.md"))).exits(1);
    let heads: Vec<_> = run.stdout.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    assert_eq!(
        heads,
        [
            "error title=Parity go failed",
            "error file=broken/a.go,line=4,title=shop/broken [shop/broken.test]",
            "error file=panics/a_test.go,line=5,title=shop/panics TestPanics",
            "error file=wrong/a_test.go,line=5,title=shop/wrong TestWrong",
            "warning title=Parity go",
            "warning file=cart/a.go,line=10,title=Changed code is not covered",
        ]
    );
    run.prints("start%0A    a_test.go:5: got 1%25, want 2\n").says("FAILED");
    assert!(project.read("summary.md").starts_with("## ❌ Failed: cart\n"));
}
