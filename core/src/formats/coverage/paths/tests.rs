//! Where recorded paths end up.

use super::*;
use crate::formats::coverage::model::FileCoverage;
use crate::{Ratio, testing};

/// Where an artifact is read, and how its paths are meant.
#[derive(Clone, Copy)]
struct Setting {
    root: &'static str,
    recorded_root: Option<&'static str>,
    /// Where the report lies.
    location: &'static str,
    kind: fn() -> PathKind,
}

const PLAIN: Setting =
    Setting { root: "/here", recorded_root: None, location: "report", kind: || PathKind::Plain };

impl Setting {
    /// Checks the placed paths followed by the codes of the problems, or else the error's code.
    /// Lists are separated by spaces. A file's content follows `=`, with `+` for a space
    /// and `;` for a line break. Git ignores a file that starts with `!`.
    #[track_caller]
    fn check(self, files: &str, recorded: &str, expected: &str) {
        let files = files.split_whitespace().map(|file| file.split_once('=').unwrap_or((file, "")));
        let listed = files.clone().filter(|(name, _)| !name.starts_with('!'));
        let listed = listed.map(|(name, _)| testing::path(name)).collect();
        let folder: crate::MemoryFolder = files
            .map(|(name, text)| {
                (
                    testing::path(name.trim_start_matches('!')),
                    text.replace('+', " ").replace(';', "\n").into(),
                )
            })
            .collect();
        assert_eq!(self.outcome(&Ignoring(folder, listed), recorded), expected);
    }

    fn outcome(self, folder: &dyn crate::Folder, recorded: &str) -> String {
        let project = Project::new(Some(self.root), folder).unwrap();
        let files = recorded.split_whitespace().map(|name| (name.into(), FileCoverage::default()));
        let recording =
            Recording { paths: (self.kind)(), files: files.collect(), ..Recording::default() };
        let mut problems = Problems::default();
        let location = testing::path(self.location);
        let origin = Origin { recorded_root: self.recorded_root, location: Some(&location) };
        match place(recording, &project, origin, &mut problems) {
            Ok(coverage) => {
                let codes = problems.into_vec().into_iter().map(|problem| problem.code);
                coverage
                    .files
                    .keys()
                    .map(ProjectPath::as_str)
                    .chain(codes.map(|code| code as &str))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            Err(error) => error.code.into(),
        }
    }
}

/// A folder, and those of its files that are listed.
struct Ignoring(crate::MemoryFolder, Vec<ProjectPath>);

impl crate::Folder for Ignoring {
    fn open(&self, path: &ProjectPath) -> std::io::Result<Box<dyn std::io::BufRead + '_>> {
        self.0.open(path)
    }

    fn files(&self) -> std::io::Result<Vec<ProjectPath>> {
        Ok(self.1.clone())
    }
}

fn sources(folders: &[&str]) -> PathKind {
    PathKind::Sources(folders.iter().map(|folder| folder.to_string()).collect())
}

#[test]
fn one_prefix_serves_the_whole_artifact() {
    PLAIN.check("src/a.c b.c", "/ci/p/src/a.c /ci/p/gone.c /opt/x/b.c", "ambiguous-root");
    PLAIN.check(
        "src/a.c b.c c.c",
        "/ci/p/src/a.c /ci/p/c.c /ci/p/new.c /opt/x/b.c",
        "c.c new.c src/a.c outside-project",
    );
    PLAIN.check("app/Cart.php", "/app/app/Cart.php", "app/Cart.php");
    PLAIN.check("app/Cart.php Cart.php", "/app/app/Cart.php", "ambiguous-root");
    PLAIN.check(
        "app/Cart.php Cart.php app/B.php",
        "/app/app/Cart.php /app/app/B.php",
        "app/B.php app/Cart.php",
    );
    PLAIN.check("a.c", "/ci/other.c", "unplaced-paths");
    PLAIN.check("a.c", "", "no-coverage");
}

#[test]
fn a_dependency_is_never_taken_for_the_project() {
    let project = "utils.py config.py main.py";
    for folder in [
        "/v/lib/site-packages/x",
        "/usr/lib/python3.12",
        "/ci/node_modules/x",
        "/ci/vendor/x",
        "/go/pkg/mod/x",
    ] {
        let theirs = format!("{folder}/utils.py {folder}/config.py");
        PLAIN.check(project, &theirs, "unplaced-paths");
        PLAIN.check(project, &format!("{theirs} /ci/p/main.py"), "main.py outside-project");
    }
    PLAIN.check(project, "/opt/x/utils.py /opt/x/a.py /opt/x/b.py", "unplaced-paths");
    PLAIN.check(project, "/ci/main.py /ci/ext/utils.py /ci/ext/config.py", "ambiguous-root");
    PLAIN.check(
        project,
        "/here/main.py /opt/x/utils.py /opt/x/config.py",
        "main.py outside-project",
    );
    PLAIN.check(project, "/here/vendor/x/utils.py", "vendor/x/utils.py");
    PLAIN.check(project, "other/utils.py", "other/utils.py");
    PLAIN.check("vendor/x/utils.py", "utils.py", "utils.py");
}

#[test]
fn the_recorded_root_may_lie_above_or_below_the_local_one() {
    Setting { root: "/app/app", ..PLAIN }.check(
        "app/Cart.php",
        "/app/app/Cart.php",
        "app/Cart.php",
    );
    Setting { root: "/app", ..PLAIN }.check("src/a.c", "/app/build/src/a.c", "src/a.c");
    PLAIN.check("", "/here/src/a.c /usr/include/b.h", "src/a.c outside-project");
}

#[test]
fn an_ignored_copy_is_not_its_original() {
    PLAIN.check("a.js !dist/a.js", "/here/dist/a.js", "dist/a.js");
}

#[test]
fn relative_paths_start_where_the_tool_ran() {
    PLAIN.check("", r"./a.js src\b.js ../c.js webpack://d.js", "a.js src/b.js outside-project");
    PLAIN.check("web/src/a.js api/src/b.js", "src/a.js", "web/src/a.js");
    PLAIN.check("web/src/a.js api/src/a.js", "src/a.js", "ambiguous-root");
    PLAIN.check("src/a.js web/src/a.js", "src/a.js", "src/a.js assumed-root");
    PLAIN.check(
        "src/a.js web/src/a.js web/src/b.js",
        "src/a.js src/b.js",
        "web/src/a.js web/src/b.js",
    );
    PLAIN.check("lib/a.js", "a.js b.js c.js", "a.js b.js c.js");
    PLAIN.check("src/a.c", "../src/a.c made.c", "src/a.c outside-project");
    PLAIN.check("a.c b.c", "a.c ../b.c", "a.c outside-project");
    Setting { root: "/repo/web", ..PLAIN }.check(
        "src/a.js",
        "web/src/a.js api/src/a.js",
        "src/a.js outside-project",
    );
    Setting { recorded_root: Some("web"), ..PLAIN }.check(
        "",
        "web/a.js api/a.js",
        "a.js outside-project",
    );
    Setting { recorded_root: Some("."), ..PLAIN }.check("web/a.js", "a.js", "a.js");
}

#[test]
fn other_systems_spell_paths_their_own_way() {
    let windows = Setting { recorded_root: Some(r"C:\Build\"), ..PLAIN };
    windows.check(
        "",
        r"c:\build\a.cs file:///C:/Build/b%20c.cs \\?\C:\Build\d.cs C:\Builds\e.cs",
        "a.cs b c.cs d.cs outside-project",
    );
    Setting { recorded_root: Some(r"\\host\share"), ..PLAIN }.check(
        "",
        r"//host/share/a.cs \\?\UNC\host\share\b.cs",
        "a.cs b.cs",
    );
    PLAIN.check("src/a.cs src/b.cs", r"c:\ci\src\a.cs C:\ci\src\b.cs", "src/a.cs src/b.cs");
    PLAIN.check("src/café.c", "/ci/src/cafe\u{301}.c", "src/café.c");
    PLAIN.check("web/cafe\u{301}.c", "café.c", "web/cafe\u{301}.c");
    PLAIN.check("a.c café.c", "a.c caf\u{fffd}.c", "a.c undecodable-path");
}

#[test]
fn the_project_decides_between_sources() {
    let two = Setting { kind: || sources(&["/ci/src", "/ci/lib"]), ..PLAIN };
    two.check("src/a.py lib/b.py", "a.py b.py", "lib/b.py src/a.py");
    two.check(
        "src/a.py src/b.py lib/b.py",
        "a.py b.py b.py gone.py",
        "src/a.py ambiguous-path ambiguous-path",
    );
    let mixed = Setting { kind: || sources(&["/ci/src", "/v/site-packages/x"]), ..PLAIN };
    mixed.check("src/a.py src/utils.py", "a.py utils.py utils.py", "src/a.py ambiguous-path");
    Setting { kind: || sources(&["/ci", "/ci/src"]), ..PLAIN }
        .check("src/a.py", "src/a.py", "src/a.py");
    Setting { kind: || sources(&["app"]), ..PLAIN }.check(
        "",
        "a.php /here/b.php",
        "app/a.php b.php",
    );
    Setting { kind: || sources(&[""]), ..PLAIN }.check("", "app/a.php", "app/a.php");
    Setting { kind: || sources(&["C:"]), ..PLAIN }.check("src/a.cpp", r"ci\src\a.cpp", "src/a.cpp");
}

#[test]
fn the_longest_module_path_wins() {
    let go = Setting { kind: || PathKind::GoImports, ..PLAIN };
    let project =
        r#"go.mod=//+module+no;module+x.io/m+//+why tools/go.mod=module+(;"x.io/m/lint";) a.go"#;
    go.check(
        project,
        "x.io/m/a.go x.io/m/lint/b.go x.io/more/a.go",
        "a.go tools/b.go outside-project",
    );
    go.check(project, "_/ci/a.go /ci/a.go", "a.go");
    go.check(
        "a/go.mod=module+m b/go.mod=module+m b/x.go",
        "m/x.go m/y.go",
        "b/x.go ambiguous-path",
    );
    go.check("", "x.io/m/a.go", "x.io/m/a.go no-go-module");
    Setting { recorded_root: Some("x.io/m"), ..go }.check("", "x.io/m/a.go", "a.go");
    PLAIN.check(project, "x.io/m/a.go", "a.go");
}

#[test]
fn packages_are_found_under_source_roots() {
    let java = Setting { kind: || PathKind::Packages, ..PLAIN };
    java.check(
        "a/src/main/java/p/A.java b/src/p/B.java",
        "p/A.java p/B.java",
        "a/src/main/java/p/A.java b/src/p/B.java",
    );
    java.check(
        "src/main/java/p/A.java src/test/java/p/A.java",
        "p/A.java",
        "src/main/java/p/A.java",
    );
    java.check("a/p/A.java a/p/U.java b/p/U.java", "p/A.java p/U.java", "a/p/A.java a/p/U.java");
    java.check(
        "a/p/A.java a/p/U.java b/p/U.java",
        "p/A.java p/U.java p/U.java",
        "a/p/A.java ambiguous-path",
    );
    java.check("src/main/java/com/p/A.java", "p/A.java", "p/A.java");
}

#[test]
fn the_overall_figure_goes_with_any_dropped_file() {
    let folder = testing::folder(&[]);
    let project = Project::new(None, &folder).unwrap();
    for (other, expected) in [("b.c", Ratio::new(1, 2)), ("/b.c", None)] {
        let files = ["a.c", other].map(|name| (name.into(), FileCoverage::default())).into();
        let recording = Recording { files, stated: Ratio::new(1, 2), ..Recording::default() };
        assert_eq!(
            place(recording, &project, Origin::default(), &mut Problems::default()).unwrap().stated,
            expected
        );
    }
}

#[test]
fn a_folder_that_lacks_the_folders_of_many_paths_is_a_look_alike() {
    let files = "web/src/a.js web/src/b.js";
    PLAIN.check(files, "src/a.js src/b.js lib/c.js", "lib/c.js src/a.js src/b.js");
    PLAIN.check(
        files,
        "src/a.js src/b.js src/gone.js",
        "web/src/a.js web/src/b.js web/src/gone.js",
    );
}

#[test]
fn a_report_is_about_the_package_that_it_lies_in() {
    let project = "lib/a.js lib/b.js lib/c.js pay/lib/a.js pay/lib/b.js tax/lib/a.js tax/lib/b.js";
    for location in ["pay/lcov.info", "pay/coverage/unit/lcov.info", "coverage/pay/lcov.info"] {
        let pay = Setting { location, ..PLAIN };
        for recorded in
            ["lib/a.js", "pay/lib/a.js", "/ci/pay/lib/a.js", "/app/lib/a.js", r"C:\ci\pay\lib\a.js"]
        {
            pay.check(project, recorded, "pay/lib/a.js");
        }
        pay.check(
            project,
            "lib/a.js lib/new.js ../tax/lib/a.js",
            "pay/lib/a.js pay/lib/new.js tax/lib/a.js",
        );
        pay.check(
            project,
            "/ci/pay/lib/a.js /ci/pay/lib/b.js /ci/lib/c.js",
            "lib/c.js pay/lib/a.js pay/lib/b.js",
        );
        // What the report itself shows outranks where it lies.
        pay.check(project, "/here/lib/a.js", "lib/a.js");
        pay.check(project, "lib/a.js pay/lib/b.js", "lib/a.js pay/lib/b.js");
        pay.check("a.js b.js c.js pay/a.js", "a.js b.js c.js", "a.js b.js c.js");
        // The package may have lost a file since.
        pay.check(project, "lib/a.js lib/c.js", "ambiguous-root");
        pay.check(project, "/ci/tax/lib/a.js", "ambiguous-root");
        pay.check(project, "/v/site-packages/x/lib/a.js", "unplaced-paths");
        pay.check(project, "lib/a.js lib/b.js lib/c.js", "ambiguous-root");
        Setting { recorded_root: Some("."), ..pay }.check(project, "lib/a.js", "lib/a.js");
        Setting { kind: || sources(&["/app"]), ..pay }.check(project, "lib/a.js", "pay/lib/a.js");
        Setting { kind: || sources(&["lib"]), ..pay }.check(project, "a.js", "pay/lib/a.js");
        Setting { kind: || PathKind::Packages, ..pay }.check(project, "lib/a.js", "pay/lib/a.js");
        Setting { kind: || PathKind::GoImports, ..pay }.check(
            "go.mod=module+m a.go pay/go.mod=module+m pay/a.go",
            "m/a.go",
            "pay/a.go",
        );
    }
    Setting { location: ".parity/pay/lcov.info", ..PLAIN }.check(project, "lib/a.js", "lib/a.js");
}

#[test]
fn a_recorded_root_rules_out_the_sources_beyond_it() {
    let two =
        Setting { kind: || sources(&["/libs", "/ci"]), recorded_root: Some("/ci/shop"), ..PLAIN };
    two.check("", "shop/a.c", "a.c");
    two.check("a.c b.c", "shop/a.c shop/a.c shop/b.c", "b.c ambiguous-path");
}

#[test]
fn a_web_address_is_placed_only_under_a_recorded_root() {
    let linked = Setting { recorded_root: Some("https://host/shop/0a1b/"), ..PLAIN };
    let recorded = "https://host/shop/0a1b/src/a%20b.cs?at=1 https://host/other/src/c.cs";
    linked.check("", recorded, "src/a b.cs outside-project");
    Setting { kind: || sources(&["https://host/shop/0a1b/src"]), ..linked }
        .check("", "c.cs", "src/c.cs");
    Setting { recorded_root: Some("https://host/items?v=1&path="), ..PLAIN }.check(
        "",
        "https://host/items?v=1&path=/src/c.cs",
        "src/c.cs",
    );
    PLAIN.check("src/c.cs", recorded, "unplaced-paths");
}

#[test]
fn a_query_is_not_part_of_a_path() {
    PLAIN.check("src/A.vue", "/ci/src/A.vue?vue&src=./x/y.js /ci/src/A.vue", "src/A.vue");
    PLAIN.check("a.b?.js", "a.b?.js what?.js c.js?v=1", "a.b?.js c.js what?.js");
}

#[test]
fn the_package_line_decides() {
    let java = Setting { kind: || PathKind::Packages, ..PLAIN };
    let project = "src/main/kotlin/A.kt=package+p.q src/main/kotlin/p/q/A.kt=package+r src/test/kotlin/A.kt=package+p.q";
    java.check(project, "p/q/A.kt", "src/main/kotlin/A.kt");
    java.check(project, "r/A.kt", "src/main/kotlin/p/q/A.kt");
    java.check("s/B.kt=package+p s/p/A.kt=package+r", "p/A.kt p/B.kt", "s/B.kt outside-project");
    java.check(
        "a/A.kt=package+p b/A.kt=package+p b/B.kt=package+p",
        "p/A.kt p/B.kt",
        "b/A.kt b/B.kt",
    );
    java.check("s/p/q/A.scala=package+p", "p/q/A.scala", "s/p/q/A.scala");
    java.check("src/adc/util.c", "src.adc/util.c", "src/adc/util.c");
    PLAIN.check("src/A.kt=package+p.q", "p/q/A.kt", "src/A.kt");
}

#[test]
fn a_file_that_is_imported_as_data_did_not_run() {
    for query in ["raw", "url", "inline", "worker", "import&raw", "raw#x", "raw=true"] {
        PLAIN.check("a.js b.js", &format!("a.js?{query} b.js?worker_file"), "b.js");
    }
    PLAIN.check("a.js", "a.js?raw", "no-coverage");
    PLAIN.check("a.js?raw", "a.js?raw", "a.js?raw");
}

#[test]
fn a_packages_ignored_file_is_not_its_namesake() {
    let project = "lib/a.js tax/lib/b.js p/pay/package.json !p/pay/lib/a.js !p/pay/lib/b.js !p/pay/lib/c.js !p/pay/lib/d.js";
    for location in ["p/pay/coverage/lcov.info", "coverage-pay/lcov.info"] {
        let pay = Setting { location, ..PLAIN };
        for start in ["", "/app/", "/ci/p/pay/", "/here/p/pay/"] {
            pay.check(project, &format!("{start}lib/a.js"), "p/pay/lib/a.js");
            pay.check(project, &format!("{start}lib/b.js"), "p/pay/lib/b.js");
            pay.check(
                project,
                &format!("{start}lib/a.js {start}lib/c.js {start}lib/d.js"),
                "p/pay/lib/a.js p/pay/lib/c.js p/pay/lib/d.js",
            );
        }
    }
}

#[test]
fn a_modules_report_does_not_credit_another_modules_namesake() {
    let at = |location| Setting { location, kind: || PathKind::Packages, ..PLAIN };
    let project = "a/s/x/A.java b/s/x/V.java b/s/x/W.java all/pom.xml";
    at("a/target/jacoco.xml").check(project, "x/A.java x/V.java", "a/s/x/A.java ambiguous-path");
    at("all/target/jacoco.xml").check(project, "x/V.java", "unplaced-paths");
    for location in ["jacoco.xml", "all/target/site/jacoco-aggregate/jacoco.xml"] {
        at(location).check(project, "x/A.java x/V.java", "a/s/x/A.java b/s/x/V.java");
    }
    for location in ["a/target/jacoco.xml", "all/target/jacoco.xml"] {
        at(location).check(
            project,
            "x/A.java x/V.java x/W.java",
            "a/s/x/A.java b/s/x/V.java b/s/x/W.java",
        );
    }
}

#[test]
fn a_reports_path_may_name_its_package() {
    let project = "src/a.js p/pay/src/a.js p/pay-api/src/a.js p/coverage/src/a.js docs/pay/a.md p/tax/src/a.js q/tax/src/a.js";
    for (location, expected) in [
        ("coverage/pay/lcov.info", "p/pay/src/a.js"),
        ("coverage-pay/lcov.info", "p/pay/src/a.js"),
        ("artifacts/pay/coverage/lcov.info", "p/pay/src/a.js"),
        ("lcov.pay.info", "p/pay/src/a.js"),
        ("artifacts/coverage-pay-api/lcov.info", "p/pay-api/src/a.js"),
        ("coverage-q-tax/lcov.info", "q/tax/src/a.js"),
        ("coverage-tax/lcov.info", "ambiguous-root"),
        ("coverage/lcov.info", "src/a.js assumed-root"),
        ("coverage-payment/lcov.info", "src/a.js assumed-root"),
    ] {
        for recorded in ["src/a.js", "/app/src/a.js"] {
            Setting { location, ..PLAIN }.check(project, recorded, expected);
        }
        Setting { location, ..PLAIN }.check(project, "/here/src/a.js", "src/a.js");
        Setting { location, recorded_root: Some("."), ..PLAIN }
            .check(project, "src/a.js", "src/a.js");
    }
    PLAIN.check("a.c b.c src/a.c", "a.c b.c", "a.c b.c");
    PLAIN.check("a.c src/a.c !src/report", "a.c", "a.c");
}

#[test]
fn a_recorded_root_may_be_that_of_each_package() {
    let project = "src/a.js src/b.js pay/src/a.js";
    let pay = Setting { location: "pay/cov/l.info", recorded_root: Some("/app"), ..PLAIN };
    pay.check(project, "/app/src/a.js", "pay/src/a.js");
    pay.check(project, "/app/pay/src/a.js", "pay/src/a.js");
    pay.check(project, "/app/src/a.js /app/src/b.js", "src/a.js src/b.js");
    Setting { location: "cov/l.info", ..pay }.check(project, "/app/src/a.js", "src/a.js");
}
