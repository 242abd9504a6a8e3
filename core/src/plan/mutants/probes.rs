//! Two changes to a source whose right result is known. They show that a run can be trusted.

use super::source::PlannedSource;
use crate::source::language::Language;

impl PlannedSource {
    /// No language can load this, so every test that uses the file must fail.
    pub(super) fn sabotaged(&self) -> Vec<u8> {
        self.with("\n)(\n")
    }

    /// Behaves as the source does, so every test must pass. It has what a linter or a coverage
    /// minimum would hold against a mutant: a constant condition, odd layout, and lines that never run.
    pub(super) fn harmless(&self) -> Vec<u8> {
        self.with(match Language::of(&self.path) {
            Language::Python => "\nif not ( __name__):\n    raise SystemExit\n    pass\n",
            Language::Php => ";\nif ( !__FILE__) {\nreturn;\n}\n",
            Language::Go => "\nfunc init() { if false {\npanic(0)\n} }\n",
            Language::Rust => "\nconst _: fn() = || { if false {\npanic!()\n} };\n",
            _ if Language::is_typescript(&self.path) => {
                "\n;if ( false as boolean) {\nthrow 0;\n}\n"
            }
            _ => "\n;if ( false) {\nthrow 0;\n}\n",
        })
    }

    fn with(&self, addition: &str) -> Vec<u8> {
        [&self.bytes[..self.end], addition.as_bytes(), &self.bytes[self.end..]].concat()
    }
}
