//! A tiny program that can be edited at random, and written out in five languages.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

use super::projects::{
    CARGO, CARGO_PACKAGE, GO, GO_MODULE, NODE, PHP_BOOTSTRAP, PHPUNIT, PYTEST, built_in,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stack {
    Node,
    Pytest,
    Phpunit,
    Go,
    Cargo,
}

/// An edit inside a function that keeps its file from loading, or changes what a call gives.
#[derive(Clone, Copy)]
enum Fault {
    Generator,
    StrayBreak,
    /// One that only the language's own compiler finds.
    Subtle,
}

/// Modules refer only to those with lower keys.
pub struct Sketch {
    modules: BTreeMap<usize, Module>,
    data: usize,
    threshold: usize,
    /// Gives keys and names that were never used.
    counter: usize,
}

/// A source with a constant and two functions, and its test. Only a second test calls `spare`.
#[derive(Clone, Default)]
struct Module {
    name: String,
    constant: usize,
    addend: usize,
    /// Statements that change nothing but the lines.
    padding: usize,
    spare_padding: usize,
    has_branch: bool,
    has_other_signature: bool,
    is_decorated: bool,
    fault: Option<Fault>,
    calls: Option<usize>,
    reads_constant_of: Option<usize>,
    reads_data: bool,
    expected: usize,
    test_padding: usize,
    has_second_test: bool,
}

impl Sketch {
    pub fn new() -> Self {
        let module = |name: &str| Module { name: name.into(), ..Module::default() };
        let modules = [
            Module { has_second_test: true, ..module("a") },
            Module { reads_data: true, ..module("b") },
            Module { calls: Some(0), ..module("c") },
            Module { reads_constant_of: Some(1), ..module("d") },
        ];
        let mut sketch = Self {
            modules: modules.into_iter().enumerate().collect(),
            data: 1,
            threshold: 0,
            counter: 4,
        };
        sketch.mend();
        sketch
    }

    /// Makes one edit, and names it. Those that change a result leave the tests failing until mended.
    pub fn edit(&mut self, random: &mut TestRng) -> &'static str {
        if self.is_broken() && random.random_bool(0.7) {
            self.mend();
            return "tests mended";
        }
        let keys: Vec<_> = self.modules.keys().copied().collect();
        let key = keys[random.random_range(0..keys.len())];
        let earlier =
            keys.iter().copied().filter(|other| *other < key).nth(random.random_range(0..2));
        self.counter += 1;
        let (name, module) = (format!("m{}", self.counter), self.modules.get_mut(&key).unwrap());
        match random.random_range(0..22) {
            0..=3 => module.padding = (module.padding + random.random_range(1..3)) % 3,
            4 => module.addend += 1,
            5 => {
                module.calls = if module.calls.is_some() { None } else { earlier }.or_else(|| {
                    module.addend += 1;
                    None
                })
            }
            6 => return (module.constant += 1, "constant").1,
            7 => return (self.data += 1, "data").1,
            8 | 9 => return (module.test_padding += 1, "test").1,
            10 => return (module.has_second_test ^= true, "test added or deleted").1,
            11 => return (module.name = name, "rename").1,
            12 | 13 => module.spare_padding = (module.spare_padding + 1) % 3,
            14 | 15 => module.has_branch ^= true,
            16 => return (module.has_other_signature ^= true, "signature").1,
            17 => return (module.is_decorated ^= true, "decorator").1,
            18 => return (self.threshold += 1, "threshold").1,
            19 => {
                module.fault = Some(
                    [Fault::Generator, Fault::StrayBreak, Fault::Subtle][random.random_range(0..3)],
                );
                return "fault";
            }
            _ if keys.len() > 4 || (keys.len() > 3 && random.random_bool(0.5)) => {
                self.modules.remove(&key);
                for module in self.modules.values_mut() {
                    module.calls.take_if(|other| *other == key);
                    module.reads_constant_of.take_if(|other| *other == key);
                }
                return "deletion";
            }
            _ => {
                let module = Module {
                    name,
                    calls: earlier,
                    reads_constant_of: Some(key),
                    ..Module::default()
                };
                self.modules.insert(self.counter, module);
                self.modules.get_mut(&self.counter).unwrap().expected = self.value(self.counter);
                return "addition";
            }
        }
        "body"
    }

    pub fn is_broken(&self) -> bool {
        self.modules
            .iter()
            .any(|(key, module)| module.fault.is_some() || module.expected != self.value(*key))
    }

    fn mend(&mut self) {
        for key in self.modules.keys().copied().collect::<Vec<_>>() {
            self.modules.get_mut(&key).unwrap().expected = self.value(key);
            self.modules.get_mut(&key).unwrap().fault = None;
        }
    }

    fn value(&self, key: usize) -> usize {
        let module = &self.modules[&key];
        module.addend
            + module.calls.map_or(0, |other| self.value(other))
            + module.reads_constant_of.map_or(0, |other| self.modules[&other].constant)
            + if module.reads_data { self.data } else { 0 }
    }

    /// With `runner`, for that built-in one, and else for a command.
    pub fn files(&self, stack: Stack, runner: Option<&str>) -> BTreeMap<String, String> {
        let (config, fixed): (_, &[_]) = match stack {
            Stack::Node => (NODE, &[]),
            Stack::Pytest => (PYTEST, &[]),
            Stack::Phpunit => (PHPUNIT, &[PHP_BOOTSTRAP]),
            Stack::Go => (GO, &[GO_MODULE]),
            Stack::Cargo => (CARGO, &[CARGO_PACKAGE]),
        };
        let mut files: BTreeMap<_, _> =
            fixed.iter().map(|(path, text)| ((*path).into(), (*text).into())).collect();
        let rules = format!(
            "[matched-coverage, matched-functions, matched-branches, {{minimum-coverage: 0.{}}}]",
            self.threshold
        );
        let config = runner.map_or(config.into(), |runner| built_in(config, runner));
        files.insert("parity.yaml".into(), config.replace("[matched-coverage]", &rules));
        files.insert("data.txt".into(), "x".repeat(self.data));
        files.insert(".gitignore".into(), "Cargo.lock\n".into());
        if runner == Some("jest") {
            files.insert("package.json".into(), "{}".into());
        }
        for (key, module) in &self.modules {
            let (path, mut text) = self.source(stack, *key);
            let mut tests = vec![test(stack, *key, module, "")];
            if stack == Stack::Cargo {
                text += &tests.remove(0).1;
                *files.entry("src/lib.rs".into()).or_default() +=
                    &format!("pub mod {};\n", module.name);
            }
            tests.extend(module.has_second_test.then(|| test(stack, *key, module, "more")));
            files.extend(
                tests.into_iter().chain([(path, text)]).map(|file| in_dialect(file, runner)),
            );
        }
        files
    }

    fn source(&self, stack: Stack, key: usize) -> (String, String) {
        let module = &self.modules[&key];
        let Module { name, constant, addend, calls, reads_constant_of, reads_data, .. } = module;
        let (mut imports, mut sum) = (Vec::new(), addend.to_string());
        // Where loading runs a file, each module loads all before it, as in most packages.
        for (other, used) in self.modules.range(..key).map(|(other, used)| (*other, &used.name)) {
            let members = [
                (*calls, "value()", format!("Value{used}()")),
                (*reads_constant_of, "K", format!("K{used}")),
            ];
            let members = members.into_iter().filter(|(target, ..)| *target == Some(other));
            for (_, member, go) in members {
                sum += &match stack {
                    Stack::Node | Stack::Pytest => format!(" + {used}.{member}"),
                    Stack::Phpunit => format!(" + M{used}::{member}"),
                    Stack::Cargo => format!(" + crate::{used}::{member}"),
                    Stack::Go if package(other) == package(key) => format!(" + {go}"),
                    Stack::Go => {
                        (
                            imports.push("import \"example.com/app/base\"\n".into()),
                            format!(" + base.{go}"),
                        )
                            .1
                    }
                };
            }
            imports.extend(match stack {
                Stack::Node => Some(format!("const {used} = require('./{used}.js');\n")),
                Stack::Pytest => Some(format!("import {used}\n")),
                _ => None,
            });
        }
        imports.dedup();
        if *reads_data {
            sum += match stack {
                Stack::Node => " + process.getBuiltinModule('fs').readFileSync('data.txt').length",
                Stack::Pytest => " + len(open('data.txt').read())",
                Stack::Phpunit => " + filesize('data.txt')",
                Stack::Cargo => " + std::fs::read(\"data.txt\").unwrap().len()",
                Stack::Go => {
                    " + func() int { data, _ := os.ReadFile(\"../data.txt\"); return len(data) }()"
                }
            };
            imports.extend(matches!(stack, Stack::Go).then(|| "import \"os\"\n".into()));
        }
        let [pad, branch, subtle, decorator, parameter] = match stack {
            Stack::Node => [
                "  void 0;\n",
                "  if (Math.PI < 0) {\n    void 1;\n  }\n",
                "  const z;\n",
                "/** @pure */\n",
                "_ = 0",
            ],
            Stack::Pytest => [
                "    _ = 0\n",
                "    if K < 0:\n        _ = 1\n",
                "    def z(a, a): pass\n",
                "@(lambda f: f)\n",
                "_=0",
            ],
            Stack::Phpunit => [
                "    usleep(0);\n",
                "    if (time() < 0) {\n      usleep(1);\n    }\n",
                "    $this = 1;\n",
                "  #[Pure]\n",
                "$_ = 0",
            ],
            Stack::Go => [
                "\t_ = 0\n",
                "\tif false {\n\t\t_ = 1\n\t}\n",
                "\tz := 1\n",
                "//go:noinline\n",
                "_ ...int",
            ],
            Stack::Cargo => [
                "    std::hint::black_box(0);\n",
                "    if std::hint::black_box(false) {\n        panic!();\n    }\n",
                "    let _: u8 = \"\";\n",
                "#[inline(never)]\n",
                " ",
            ],
        };
        let fault = module.fault.map_or("", |fault| match fault {
            Fault::Generator => "    yield 1;\n",
            Fault::StrayBreak => "    break;\n",
            Fault::Subtle => subtle,
        });
        let only = |is_wanted, text| if is_wanted { text } else { "" };
        let body = [&pad.repeat(module.padding), only(module.has_branch, branch), fault].concat();
        let spare = pad.repeat(module.spare_padding) + branch;
        let (decorator, parameter) =
            (only(module.is_decorated, decorator), only(module.has_other_signature, parameter));
        let (imports, package) = (imports.concat(), package(key));
        match stack {
            Stack::Node => (
                format!("src/{name}.js"),
                format!(
                    "{imports}exports.K = {constant};\n{decorator}exports.value = ({parameter}) => {{\n{body}  return {sum};\n}};\n\
                    exports.spare = () => {{\n{spare}  return 0;\n}};\n"
                ),
            ),
            Stack::Pytest => (
                format!("src/{name}.py"),
                format!(
                    "{imports}K = {constant}\n{decorator}def value({parameter}):\n{body}    return {sum}\n\
                    def spare():\n{spare}    return 0\n"
                ),
            ),
            Stack::Phpunit => (
                format!("src/M{name}.php"),
                format!(
                    "<?php\nclass M{name} {{\n  const K = {constant};\n{decorator}  static function value({parameter}) {{\n{body}    return {sum};\n  }}\n\
                    \x20 static function spare() {{\n{spare}    return 0;\n  }}\n}}\n"
                ),
            ),
            Stack::Go => (
                format!("{package}/{name}.go"),
                format!(
                    "package {package}\n{imports}const K{name} = {constant}\n{decorator}func Value{name}({parameter}) int {{\n{body}\treturn {sum}\n}}\n\
                    func Spare{name}() int {{\n{spare}\treturn 0\n}}\n"
                ),
            ),
            Stack::Cargo => (
                format!("src/{name}.rs"),
                format!(
                    "pub const K: usize = {constant};\n{decorator}pub fn value({parameter}) -> usize {{\n{body}    {sum}\n}}\n\
                    pub fn spare() -> usize {{\n{spare}    0\n}}\n"
                ),
            ),
        }
    }
}

fn package(key: usize) -> &'static str {
    if key < 2 { "base" } else { "top" }
}

fn test(stack: Stack, key: usize, module: &Module, suffix: &str) -> (String, String) {
    let (name, package) = (&module.name, package(key));
    let (function, go, expected) =
        if suffix.is_empty() { ("value", "Value", module.expected) } else { ("spare", "Spare", 0) };
    let (path, text) = match stack {
        Stack::Node => (
            format!("test/{name}{suffix}.test.js"),
            format!(
                "const {name} = require('../src/{name}.js');\nconst {{ it }} = require('node:test');\n\
                it('works', () => {{ if ({name}.{function}() !== {expected}) throw new Error('wrong'); }});\n"
            ),
        ),
        Stack::Pytest => (
            format!("tests/test_{name}{suffix}.py"),
            format!(
                "import {name}\ndef test_value():\n    assert {name}.{function}() == {expected}\n"
            ),
        ),
        Stack::Phpunit => (
            format!("tests/M{name}{suffix}Test.php"),
            format!(
                "<?php\nclass M{name}{suffix}Test extends PHPUnit\\Framework\\TestCase {{\n\
                 function testValue() {{ $this->assertSame({expected}, M{name}::{function}()); }}\n}}\n"
            ),
        ),
        Stack::Go => (
            format!("{package}/{name}{suffix}_test.go"),
            format!(
                "package {package}\nimport \"testing\"\n\
                 func Test_{name}{suffix}(t *testing.T) {{ if {go}{name}() != {expected} {{ t.Fail() }} }}\n"
            ),
        ),
        Stack::Cargo => {
            let place = if suffix.is_empty() { "self".into() } else { format!("app::{name}") };
            (
                format!("tests/{name}{suffix}.rs"),
                format!(
                    "#[test]\nfn works() {{\n    assert_eq!({place}::{function}(), {expected});\n}}\n"
                ),
            )
        }
    };
    (path, text + &"\n".repeat(module.test_padding))
}

/// The other JavaScript runners have a global `it`, and Vitest measures only what is imported.
fn in_dialect((path, mut text): (String, String), runner: Option<&str>) -> (String, String) {
    if matches!(runner, Some("jest" | "mocha" | "vitest")) {
        text = text.replace("const { it } = require('node:test');\n", "");
    }
    if runner == Some("vitest") {
        let as_import = |line: &str| match line
            .strip_prefix("const ")
            .and_then(|rest| rest.split_once(" = require("))
        {
            Some((name, file)) => format!("import * as {name} from {}\n", file.replace(')', "")),
            None => format!("{}\n", line.replace("exports.", "export const ")),
        };
        text = text.lines().map(as_import).collect();
    }
    (path, text)
}
