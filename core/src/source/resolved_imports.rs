//! The files that a JavaScript or Python source surely imports. Aliases and search paths are not followed.

use super::declarations::words;
use super::language::Language;
use crate::ProjectPath;

pub(crate) fn can_resolve(source: &ProjectPath) -> bool {
    matches!(Language::of(source), Language::JavaScript | Language::Python)
}

/// For each import, the files that it could mean, the likeliest first.
pub(crate) fn candidates(source: &ProjectPath, text: &str) -> Vec<Vec<ProjectPath>> {
    let (folder, lines) = (source.parent(), text.lines().map(str::trim_start));
    let paths =
        |texts: Vec<String>| texts.iter().filter_map(|text| ProjectPath::parse(text)).collect();
    match Language::of(source) {
        Language::Python => {
            let modules = lines.flat_map(|line| python_modules(&folder, line));
            modules
                .map(|module| paths(vec![format!("{module}.py"), format!("{module}/__init__.py")]))
                .collect()
        }
        _ => {
            let specifiers =
                lines.filter(|line| !line.starts_with(['/', '*'])).flat_map(relative_specifiers);
            specifiers
                .map(|specifier| paths(javascript_files(&format!("{folder}/{specifier}"))))
                .collect()
        }
    }
}

fn relative_specifiers(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split(['\'', '"']);
    pieces.clone().zip(pieces.skip(1)).filter_map(|(before, quoted)| {
        let before = before.trim_end_matches([' ', '(']);
        let is_import = ["from", "import", "require"].iter().any(|word| before.ends_with(word));
        let is_type = before.starts_with("import type ") || before.starts_with("export type ");
        (is_import && !is_type && (quoted.starts_with("./") || quoted.starts_with("../")))
            .then_some(quoted)
    })
}

/// TypeScript names a `.ts` file as `.js`.
fn javascript_files(path: &str) -> Vec<String> {
    let extensions = Language::JavaScript.extensions();
    let bare = extensions.iter().find_map(|extension| path.strip_suffix(extension));
    let with = |stem: String| extensions.iter().map(move |extension| format!("{stem}{extension}"));
    match bare {
        Some(bare) => with(bare.into()).chain([path.into()]).rev().collect(),
        None => with(path.into()).chain(with(format!("{path}/index"))).collect(),
    }
}

/// As paths with no extension. An absolute import counts from the project root and from `src/`.
fn python_modules(folder: &ProjectPath, line: &str) -> Vec<String> {
    let line = line.split('#').next().unwrap_or_default();
    let (module, names) =
        match line.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")) {
            Some(parts) => parts,
            None => (
                line.strip_prefix("import ")
                    .and_then(|rest| rest.split([' ', ',']).next())
                    .unwrap_or_default(),
                "",
            ),
        };
    let dotted = module.trim().trim_start_matches('.');
    let path = dotted.replace('.', "/");
    let bases = match module.trim().len() - dotted.len() {
        0 if dotted.is_empty() => Vec::new(),
        0 => vec![path.clone(), format!("src/{path}")],
        dots => vec![format!("{folder}/{}{path}", "../".repeat(dots - 1))],
    };
    let inner = bases.iter().flat_map(|base| {
        words(names).filter(|name| !name.is_empty()).map(move |name| format!("{base}/{name}"))
    });
    inner.chain(bases.iter().filter(|_| !dotted.is_empty()).cloned()).collect()
}
