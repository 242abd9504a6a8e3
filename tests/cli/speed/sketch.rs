//! A tiny program that can be edited at random, and written out in four languages.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

use super::projects::{GO, GO_MODULE, NODE, PHP_BOOTSTRAP, PHPUNIT, PYTEST};

#[derive(Clone, Copy, Debug)]
pub enum Stack {
    Node,
    Pytest,
    Phpunit,
    Go,
}

/// Modules refer only to those with lower keys.
pub struct Sketch {
    modules: BTreeMap<usize, Module>,
    data: usize,
    /// Gives keys and names that were never used.
    counter: usize,
}

/// A source with a constant and a function, and its test.
#[derive(Clone, Default)]
struct Module {
    name: String,
    constant: usize,
    addend: usize,
    /// Statements that change nothing but the lines.
    padding: usize,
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
            module("a"),
            Module { reads_data: true, ..module("b") },
            Module { calls: Some(0), ..module("c") },
            Module { reads_constant_of: Some(1), ..module("d") },
        ];
        let mut sketch =
            Self { modules: modules.into_iter().enumerate().collect(), data: 1, counter: 4 };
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
        match random.random_range(0..14) {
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
        self.modules.iter().any(|(key, module)| module.expected != self.value(*key))
    }

    fn mend(&mut self) {
        for key in self.modules.keys().copied().collect::<Vec<_>>() {
            self.modules.get_mut(&key).unwrap().expected = self.value(key);
        }
    }

    fn value(&self, key: usize) -> usize {
        let module = &self.modules[&key];
        module.addend
            + module.calls.map_or(0, |other| self.value(other))
            + module.reads_constant_of.map_or(0, |other| self.modules[&other].constant)
            + if module.reads_data { self.data } else { 0 }
    }

    pub fn files(&self, stack: Stack) -> BTreeMap<String, String> {
        let fixed: &[_] = match stack {
            Stack::Node => &[("parity.yaml", NODE)],
            Stack::Pytest => &[("parity.yaml", PYTEST)],
            Stack::Phpunit => &[("parity.yaml", PHPUNIT), PHP_BOOTSTRAP],
            Stack::Go => &[("parity.yaml", GO), GO_MODULE],
        };
        let mut files: BTreeMap<_, _> =
            fixed.iter().map(|(path, text)| ((*path).into(), (*text).into())).collect();
        files.insert("data.txt".into(), "x".repeat(self.data));
        for (key, module) in &self.modules {
            files.extend([self.source(stack, *key), test(stack, *key, module, "")]);
            files.extend(module.has_second_test.then(|| test(stack, *key, module, "more")));
        }
        files
    }

    fn source(&self, stack: Stack, key: usize) -> (String, String) {
        let Module {
            name, constant, addend, padding, calls, reads_constant_of, reads_data, ..
        } = &self.modules[&key];
        let (mut imports, mut sum) = (Vec::new(), addend.to_string());
        for (other, is_call) in calls
            .map(|other| (other, true))
            .into_iter()
            .chain(reads_constant_of.map(|other| (other, false)))
        {
            let used = &self.modules[&other].name;
            let go = if is_call { format!("Value{used}()") } else { format!("K{used}") };
            let member = if is_call { "value()" } else { "K" };
            let (import, term) = match stack {
                Stack::Node => (
                    format!("const {used} = require('./{used}.js');\n"),
                    format!("{used}.{member}"),
                ),
                Stack::Pytest => (format!("import {used}\n"), format!("{used}.{member}")),
                Stack::Phpunit => (String::new(), format!("M{used}::{member}")),
                Stack::Go if package(other) == package(key) => (String::new(), go),
                Stack::Go => ("import \"example.com/app/base\"\n".into(), format!("base.{go}")),
            };
            imports.push(import);
            sum += &format!(" + {term}");
        }
        imports.dedup();
        if *reads_data {
            sum += match stack {
                Stack::Node => " + require('fs').readFileSync('data.txt').length",
                Stack::Pytest => " + len(open('data.txt').read())",
                Stack::Phpunit => " + filesize('data.txt')",
                Stack::Go => {
                    " + func() int { data, _ := os.ReadFile(\"../data.txt\"); return len(data) }()"
                }
            };
            imports.extend(matches!(stack, Stack::Go).then(|| "import \"os\"\n".into()));
        }
        let (imports, pad) = (imports.concat(), |line: &str| line.repeat(*padding));
        match stack {
            Stack::Node => (
                format!("src/{name}.js"),
                format!(
                    "{imports}exports.K = {constant};\nexports.value = () => {{\n{}  return {sum};\n}};\n",
                    pad("  void 0;\n")
                ),
            ),
            Stack::Pytest => (
                format!("src/{name}.py"),
                format!(
                    "{imports}K = {constant}\ndef value():\n{}    return {sum}\n",
                    pad("    _ = 0\n")
                ),
            ),
            Stack::Phpunit => (
                format!("src/M{name}.php"),
                format!(
                    "<?php\nclass M{name} {{\n  const K = {constant};\n  static function value() {{\n{}    return {sum};\n  }}\n}}\n",
                    pad("    usleep(0);\n")
                ),
            ),
            Stack::Go => (
                format!("{}/{name}.go", package(key)),
                format!(
                    "package {}\n{imports}const K{name} = {constant}\nfunc Value{name}() int {{\n{}\treturn {sum}\n}}\n",
                    package(key),
                    pad("\t_ = 0\n")
                ),
            ),
        }
    }
}

fn package(key: usize) -> &'static str {
    if key < 2 { "base" } else { "top" }
}

fn test(stack: Stack, key: usize, module: &Module, suffix: &str) -> (String, String) {
    let (Module { name, expected, .. }, package) = (module, package(key));
    let (path, text) = match stack {
        Stack::Node => (
            format!("test/{name}{suffix}.test.js"),
            format!("require('assert').equal(require('../src/{name}.js').value(), {expected});\n"),
        ),
        Stack::Pytest => (
            format!("tests/test_{name}{suffix}.py"),
            format!("import {name}\ndef test_value():\n    assert {name}.value() == {expected}\n"),
        ),
        Stack::Phpunit => (
            format!("tests/M{name}{suffix}Test.php"),
            format!(
                "<?php\nclass M{name}{suffix}Test extends PHPUnit\\Framework\\TestCase {{\n\
                 function testValue() {{ $this->assertSame({expected}, M{name}::value()); }}\n}}\n"
            ),
        ),
        Stack::Go => (
            format!("{package}/{name}{suffix}_test.go"),
            format!(
                "package {package}\nimport \"testing\"\n\
                 func Test_{name}{suffix}(t *testing.T) {{ if Value{name}() != {expected} {{ t.Fail() }} }}\n"
            ),
        ),
    };
    (path, text + &"\n".repeat(module.test_padding))
}
