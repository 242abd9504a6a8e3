//! Ways to slip untested code past the gate. Each fails it or is told to the reviewer.

use crate::support::{Run, Scratch};

const CONFIG: &str = "\
strict: true
skip_declarations: true
min_coverage: 0
min_changed_coverage: 80
coverage_xml: coverage.lcov
settings: {source_extension: .py, test_pattern: 'test_{name}.py'}
test: {include: ['tests/test_*.py']}
structure:
  - {name: shop, paths: {source: shop, test: tests}, enforce_coverage_link: false}
";
const CART: &str = "def total(a):\n    return a\n";

fn branch(cart: &str) -> Scratch {
    let scratch = Scratch::new(&[
        ("parity.yaml", CONFIG),
        (".gitignore", "coverage.lcov\n"),
        ("shop/cart.py", cart),
        ("tests/test_cart.py", "import shop\n"),
    ]);
    scratch.git(&["init", "--initial-branch=main"]);
    scratch.commit();
    scratch.git(&["switch", "--create", "feature"]);
    scratch
}

/// The comment, where the own test runs `lines` of the cart and the coverage lists no other.
fn comment(scratch: &Scratch, lines: &[u32]) -> Run {
    let lines: String = lines.iter().map(|line| format!("DA:{line},1\n")).collect();
    let lcov = format!("TN:tests/test_cart.py\nSF:shop/cart.py\n{lines}end_of_record\n");
    scratch.write("coverage.lcov", lcov + "SF:shop/odd.py\nLF:0\nend_of_record\n");
    scratch.parity(&["check", "--since=main", "--format=markdown"])
}

#[test]
fn defining_a_function_of_one_line_does_not_cover_it() {
    let scratch = branch(CART);
    scratch.write("shop/cart.py", format!("{CART}def fee(a): return a * 2\n"));
    comment(&scratch, &[1, 2, 3]).exits(1).prints("fee (coverage cannot show it");
}

#[test]
fn a_statement_that_the_settings_exclude_is_told_and_one_that_does_nothing_is_not() {
    let scratch = branch(CART);
    let idle = "    '''Why,\n    and how.'''\n    global b\n    c: int\n    d = {\n        'e': lambda: 1,\n    }\n";
    scratch.edit("shop/cart.py", "    return", &format!("{idle}    return"));
    assert!(!comment(&scratch, &[1, 6, 9]).exits(0).stdout.contains("loosens"));
    scratch.edit("shop/cart.py", "    return", "    if a:\n        a = 0\n    return");
    comment(&scratch, &[1, 6, 11]).exits(0).prints("the coverage leaves out").prints("lines 9");
}

#[test]
fn deleting_one_pragma_does_not_pay_for_another() {
    let scratch = branch(&format!("a = 1  # pragma: no cover\n{CART}"));
    scratch.write("shop/cart.py", format!("{CART}b = 1  # pragma: no cover\n"));
    comment(&scratch, &[1, 2]).exits(0).prints("`b = 1  # pragma: no cover`");
}

#[test]
fn what_a_source_imports_is_product_code_wherever_it_lies() {
    for (path, import) in [
        ("tests/billing.py", "from tests.billing import pay"),
        ("tests/test_cart.py", "from tests import test_cart"),
        ("billing/conftest.py", "import billing.conftest as pay"),
        ("shop/node_modules/pay.py", "from .node_modules.pay import pay"),
    ] {
        let scratch = branch(CART);
        scratch.write(path, "def pay():\n    return 1\n");
        scratch.write("shop/__init__.py", format!("{import}\nVERSION = '1'\n"));
        comment(&scratch, &[1, 2]).exits(1).prints("1 notice").prints("imports it");
    }
    let scratch = super::project(&[("a", &[1, 2, 3])]);
    scratch.write("src/.b.ts", "f();\n");
    scratch.write("src/a.js", "export * from './.b.js';\n// import '../test/a.test.js';\n\n\n");
    scratch.parity(&["check"]).prints("1 notice").prints("src/.b.ts is code that no structure");
}

#[test]
fn new_code_that_the_config_comes_to_excuse_is_told() {
    let structure =
        "structure:\n  - {paths: {source: billing, test: tests}, settings: {exclude: '**/pay.py'}}";
    for (old, new) in [("structure:", structure), ("include: [", "include: ['billing/p*.py', ")] {
        let scratch = branch(CART);
        scratch.write("billing/pay.py", CART);
        scratch.write("billing/__init__.py", "");
        scratch.edit("parity.yaml", old, new);
        comment(&scratch, &[1, 2]).prints("needs no test for billing/pay.py");
    }
}

#[test]
fn logic_that_passes_for_a_declaration_or_cannot_be_parsed_fails() {
    for (path, text) in [
        ("shop/__init__.py", "__import__('os').environ['A'] = '1'\n"),
        ("shop/odd.py", "def pay(:\n"),
    ] {
        let scratch = branch(CART);
        scratch.write(path, text);
        comment(&scratch, &[1, 2]).exits(1).prints(".py");
    }
}
