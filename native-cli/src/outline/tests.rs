use parity_core::ProjectPath;

/// Each function as `name lines body`, and then each continuation as `statement:lines`.
fn outlined(name: &str, text: &str) -> Option<String> {
    let describe = |text: &str| {
        let outline = super::parse(&ProjectPath::parse(name)?, text)?;
        let functions = outline.functions.iter().map(|one| {
            let body = one.body.map_or("-".into(), |(first, last)| format!("{first}-{last}"));
            format!("{} {}-{} {body}", one.name.as_deref().unwrap_or("?"), one.lines.0, one.lines.1)
        });
        let continuations = outline
            .continuations
            .iter()
            .map(|(start, first, last)| format!("{start}:{first}-{last}"));
        Some(functions.chain(continuations).collect::<Vec<_>>().join(", "))
    };
    assert_eq!(describe(&text.replace('\n', "\r\n")), describe(text), "with CRLF");
    describe(text)
}

#[test]
fn each_language_gives_its_functions_and_continued_statements() {
    for (name, text, expected) in [
        (
            "a.py",
            "def a(\n    n,\n):\n    # Why.\n    return round(\n        n,\n    )\ndef b(): return 1\nclass C:\n    def c(self):\n        'Only a docstring.'\nd = lambda: [lambda: 1]\n",
            "a 1-7 4-7, b 8-8 -, d 12-12 -, 1:2-3, 5:6-7",
        ),
        (
            "a.js",
            "export const a = (n) => n.map((x) => x);\nfunction b() {\n  const c = () => {\n    // Why.\n    d(`x\n    y`);\n  };\n}\nrun(() => {\n  e();\n}, 5);\nfunction empty() {}\n",
            "a 1-1 -, b 2-8 3-7, c 3-7 4-6, ? 9-11 10-10, 5:6-6, 3:7-7, 9:11-11",
        ),
        (
            "a.ts",
            "interface A { a(): void }\nclass B {\n  b(n: number): number {\n    return <number>n;\n  }\n}\n",
            "b 3-5 4-4",
        ),
        ("a.tsx", "export default () => (\n  <p>é</p>\n);\n", "default 1-3 -, 1:2-3"),
        (
            "a.go",
            "package a\nfunc (c C) A() int { return 1 }\nfunc B() {\n\tf(1,\n\t\t2)\n}\nfunc C() {}\n",
            "A 2-2 2-2, B 3-6 3-6, 4:5-5",
        ),
        (
            "a.php",
            "<?php\ninterface A { function a(); }\nclass B {\n  function b() {\n    return [\n      1,\n    ];\n  }\n}\n",
            "b 4-8 4-8, 5:6-7",
        ),
        (
            "a.rs",
            "fn a() -> u8 {\n    1\n        + 2\n}\n#[cfg(test)]\nmod tests {\n    fn b() { c() }\n}\nfn d() { e() }\n",
            "a 1-4 1-4, d 9-9 9-9, 2:3-3",
        ),
        (
            "A.java",
            "class A {\n  A() { a(); }\n  abstract void b();\n  int c() {\n    return 1\n      + 2;\n  }\n}\n",
            "A 2-2 2-2, c 4-7 4-7, 5:6-6",
        ),
    ] {
        assert_eq!(outlined(name, text).as_deref(), Some(expected), "{name}");
    }
}

#[test]
fn a_broken_deep_or_foreign_source_has_no_outline() {
    let deep = format!("a = {}1{}", "[".repeat(50_000), "]".repeat(50_000));
    for (name, text) in [
        ("a.py", "def a(:\n"),
        ("a.js", &deep),
        ("a.js", &"{(".repeat(200_000)),
        ("a.js", &format!("a = {}1", "!".repeat(2000))),
        ("a.rb", "def a; end"),
    ] {
        assert_eq!(outlined(name, text), None, "{name}");
    }
}

#[test]
fn a_body_says_what_in_it_matters_to_loading() {
    let signs = |name, text: &str| {
        let bodies = super::parse(&ProjectPath::parse(name).unwrap(), text).unwrap().bodies;
        let signs = bodies.into_iter().map(|body| Vec::from_iter(body.signs).join(" "));
        signs.collect::<Vec<_>>()
    };
    let used =
        "import { a, b } from 'c';\nfunction d() { e(a); }\nfunction f() { import('./g'); }\n";
    assert_eq!(signs("a.ts", used), ["a", "import('./g')"]);
    assert_eq!(signs("a.js", used), ["", "import('./g')"]);
    for (name, broken) in [
        ("a.js", "function a() { let b; let b; }"),
        ("a.js", "function a() { for (;;) c(() => { break; }); }"),
        ("a.rs", "const fn a() { 1 } fn b() { impl C for D {} }"),
    ] {
        assert_eq!(signs(name, broken), [""; 0], "{broken}");
    }
}
