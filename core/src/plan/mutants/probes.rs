//! Two changes to a source whose right result is known. They show that a run can be trusted.

use super::source::PlannedSource;
use crate::source::language::Language;

impl PlannedSource {
    /// No language can load this, so every test that uses the file must fail.
    pub(super) fn sabotaged(&self) -> Vec<u8> {
        self.with("\n)(\n")
    }

    /// Behaves as the source does, so every test must pass. A `test.command` may hold a linter, a type
    /// checker or a coverage minimum, so for one it has more of what those would hold against a mutant:
    /// odd layout, a wrong type, and so much code that never runs that little of the file does.
    pub(super) fn harmless(&self, is_built_in: bool) -> Vec<u8> {
        let lines = if is_built_in {
            1
        } else {
            2 * self.bytes.iter().filter(|byte| **byte == b'\n').count().clamp(10, 1000)
        };
        let unrun = |code: &str| {
            (0..lines).map(|number| code.replace('#', &number.to_string())).collect::<String>()
        };
        self.with(&match Language::of(&self.path) {
            Language::Python => format!(
                "\nif not ( __name__):\n{}",
                unrun("    def _unrun#() -> int:\n        return None if __name__ else 0\n")
            ),
            Language::Php => format!(
                ";\nif ( !$GLOBALS) {{\n{}}}\n",
                unrun("(function (): int {\nreturn $GLOBALS ? 'a' : #;\n})();\n")
            ),
            Language::Go => {
                format!("\nfunc init() {{ if false {{\n{}}} }}\n", unrun("println(#)\nprintln()\n"))
            }
            Language::Rust => format!(
                "\nconst _: fn() = || {{ if false {{\n{}}} }};\n",
                unrun("let _ = u32::pow(#, 0);\nlet _ = u32::pow(0, 0);\n")
            ),
            _ => {
                let cast = if Language::is_typescript(&self.path) { " as boolean" } else { "" };
                format!(
                    "\n;if ( false{cast}) {{\n{}}}\n",
                    unrun("(function () {\nif (Date.now()) throw #;\n})();\n")
                )
            }
        })
    }

    fn with(&self, addition: &str) -> Vec<u8> {
        [&self.bytes[..self.end], addition.as_bytes(), &self.bytes[self.end..]].concat()
    }
}
