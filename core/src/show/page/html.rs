//! A page as one self-contained HTML file.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use super::Page;
use crate::base::xml::Escaped;

/// Each module follows those that it imports. They share one scope, so top-level names are unique.
const MODULES: &[&str] = &[
    include_str!("renderer/dom.js"),
    include_str!("renderer/route.js"),
    include_str!("renderer/format.js"),
    include_str!("renderer/parts.js"),
    include_str!("renderer/table.js"),
    include_str!("renderer/lines.js"),
    include_str!("renderer/plot.js"),
    include_str!("renderer/syntax.js"),
    include_str!("renderer/source.js"),
    include_str!("renderer/problems.js"),
    include_str!("renderer/files.js"),
    include_str!("renderer/results.js"),
    include_str!("renderer/tests.js"),
    include_str!("renderer/requirements.js"),
    include_str!("renderer/printing.js"),
    include_str!("renderer/overview.js"),
    include_str!("renderer/app.js"),
    include_str!("renderer/report.js"),
];

/// Custom properties for light and dark, and no rule for any element.
pub(crate) const THEME: &str = include_str!("renderer/theme.css");

const STYLES: &[&str] = &[
    THEME,
    include_str!("renderer/layout.css"),
    include_str!("renderer/table.css"),
    include_str!("renderer/plot.css"),
    include_str!("renderer/source.css"),
    include_str!("renderer/print.css"),
];

impl Page {
    /// Writes a file that needs no other, and whose policy lets nothing run or load but its own
    /// script and styles.
    pub fn write_html(&self, output: &mut dyn Write) -> io::Result<()> {
        let (script, style) = (joined(MODULES), joined(STYLES));
        let title = Escaped(&self.title);
        let (script_hash, style_hash) = (hash(&script), hash(&style));
        write!(
            output,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{script_hash}'; style-src '{style_hash}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Parity</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<div id="report"><main class="view">
<h1>{title}</h1>
"#
        )?;
        // A CI service may serve the page under a policy that stops its script.
        for finding in &self.findings {
            writeln!(output, "<p>{:?}: {}</p>", finding.status, Escaped(&finding.text))?;
        }
        output.write_all(
            br#"<p class="muted">The rest needs JavaScript. If it does not appear, download this file and open it.</p>
</main></div>
<script type="application/json" id="page">"#,
        )?;
        serde_json::to_writer(Inert(output), self)?;
        write!(output, "</script>\n<script type=\"module\">{script}</script>\n</body>\n</html>\n")
    }
}

/// Writes JSON with no `<`, so that it can neither end its element nor open a comment in it.
struct Inert<'a>(&'a mut dyn Write);

impl Write for Inert<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (index, piece) in bytes.split(|byte| *byte == b'<').enumerate() {
            if index > 0 {
                self.0.write_all(br"\u003c")?;
            }
            self.0.write_all(piece)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A page on `file://` cannot import, so the files become one, less their imports. Each of those runs
/// to its semicolon, on however many lines. ESLint forbids an import that renames.
/// Line ends become what a browser hashes, however the files were checked out.
fn joined(files: &[&str]) -> String {
    let lines = files.iter().flat_map(|file| file.lines());
    let mut is_in_import = false;
    let is_code = |line: &&str| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.contains(';');
        !is_import
    };
    lines.filter(is_code).flat_map(|line| [line, "\n"]).collect()
}

/// How a content security policy names an inline script or style.
pub(crate) fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_import_is_left_out_however_it_is_wrapped() {
        let files = [
            "import {\r\n  a,\r\n} from \"./a.js\";\r\nb();",
            "import { c } from \"./c.js\"; // why\nd();",
        ];
        assert_eq!(super::joined(&files), "b();\nd();\n");
    }
}
