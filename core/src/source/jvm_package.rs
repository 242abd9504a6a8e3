//! The package that a Java, Kotlin, Scala or Groovy source declares.

/// Whether a file of this name starts with a `package` line.
pub(crate) fn has_packages(name: &str) -> bool {
    [".java", ".kt", ".kts", ".scala", ".groovy"].iter().any(|extension| name.ends_with(extension))
}

/// The package as a folder, such as `com/acme`. Scala may spread it over several lines.
pub(crate) fn declared(text: &str) -> Option<String> {
    let (mut parts, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
            continue;
        }
        let (line, after) = rest.split_once(['\n', '\r']).unwrap_or((rest, ""));
        let mut words = line.split([' ', '\t', ';', '{', '/']).filter(|word| !word.is_empty());
        match words.next() {
            _ if rest.is_empty() => break,
            _ if line.starts_with("//") => {}
            Some("package") => match words.next() {
                Some("object") | None => break,
                Some(name) => parts.extend(name.split('.').map(|part| part.trim_matches('`'))),
            },
            // Annotations of the file come first, and may take several lines.
            Some(word)
                if parts.is_empty() && !matches!(word, "import" | "class" | "fun" | "public") => {}
            _ => break,
        }
        rest = after;
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_package_follows_comments_and_annotations() {
        for (text, expected) in [
            ("/* a\r\npackage no */ package a.b;\r\nclass C {}", Some("a/b")),
            ("// package no\n@file:Suppress(\n\"x\"\n)\npackage a.`in` // why", Some("a/in")),
            ("package a.b\npackage c\n\npackage object d {}", Some("a/b/c")),
            ("import a.B\nval s = \"\"\"\npackage no\n\"\"\"", None),
            ("", None),
        ] {
            assert_eq!(super::declared(text).as_deref(), expected, "{text}");
        }
    }
}
