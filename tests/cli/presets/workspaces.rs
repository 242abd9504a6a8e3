//! Workspaces as npm and pnpm install them, from their root.

use super::{figures, project};
use crate::support::Run;

/// `shop` tests with AVA and uses `money`, which tests with Node's runner and must be built.
#[track_caller]
fn works(manager: &str, (file, text): (&str, &str), version: &str) {
    let project = project("ava");
    std::fs::create_dir_all(project.path("packages/shop")).unwrap();
    for name in ["src", "test"] {
        std::fs::rename(project.path(name), project.path("packages/shop").join(name)).unwrap();
    }
    let manifest = |name: &str, rest: &str| {
        let text = format!(r#"{{"name": "{name}", "version": "1.0.0", "type": "module", {rest}}}"#);
        project.write(format!("packages/{name}/package.json"), text);
    };
    manifest(
        "shop",
        &format!(r#""scripts": {{"test": "ava"}}, "dependencies": {{"money": "{version}"}}"#),
    );
    manifest(
        "money",
        r#""main": "dist/round.js", "scripts": {"test": "node --test", "build": "cp -r src dist"}"#,
    );
    project.write(
        "packages/money/src/round.js",
        "export function round(sum) {\n  return Math.round(sum);\n}\n",
    );
    project.write("packages/money/test/round.test.js", "import test from 'node:test';\nimport { round } from '../src/round.js';\ntest('rounds', () => round(1));\n");
    project.edit("packages/shop/src/cart.js", "export", "import { round } from 'money';\nexport");
    project.edit("packages/shop/src/cart.js", "return sum", "return round(sum)");
    project.write("package.json", "{}");
    project.write(file, text);
    project.write(".gitignore", "node_modules\ndist\n");
    let shell = |command: &str| {
        let mut shell = project.command("sh", &["-c", command]);
        Run::of(shell.env("npm_config_update_notifier", "false").env("npm_config_audit", "false"))
            .exits(0)
    };
    shell(&format!("{manager} install --offline"));

    let summary = project.parity(&["init"]).exits(0).prints("Paired 3 of 3").stdout;
    let build = summary.lines().find_map(|line| line.strip_prefix("   Needs a build: "));
    shell(build.unwrap_or_else(|| panic!("{summary}")));
    let run = project.parity(&["test", "--format", "json"]).exits(0);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert_eq!(
        figures(&run.json()),
        [
            "packages/money/src/round.js 100% 100%",
            "packages/shop/src/cart.js 100% 100%",
            "packages/shop/src/pricing/tax.js 100% 71.43%",
            "100"
        ]
    );
}

#[test]
fn npm() {
    works("npm", ("package.json", r#"{"workspaces": ["packages/*"]}"#), "*");
}

#[test]
fn pnpm() {
    works("pnpm", ("pnpm-workspace.yaml", "packages: [packages/*]\n"), "workspace:*");
}
