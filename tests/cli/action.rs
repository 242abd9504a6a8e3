//! The script with which the GitHub action installs Parity.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Scratch, repository};

#[test]
fn it_installs_a_sound_release_refuses_a_damaged_one_and_builds_where_there_is_none() {
    let name = format!(
        "parity-v1-{}-{}",
        std::env::consts::OS,
        std::env::consts::ARCH.replace("aarch64", "arm64")
    );
    let scratch = Scratch::new(&[
        (&format!("v1/{name}/parity"), "the binary"),
        ("tools/cargo", "#!/bin/sh\necho cargo $1"),
    ]);
    std::fs::set_permissions(scratch.path("tools/cargo"), PermissionsExt::from_mode(0o700))
        .unwrap();
    let pack = format!("cd v1 && tar -czf {name}.tar.gz {name} && sha256sum *.gz > SHA256SUMS");
    Run::of(&mut scratch.command("sh", &["-c", &pack])).exits(0);
    let install = |version: &str, folder: &str| {
        let (script, releases) =
            (repository().join(".github/install"), format!("file://{}", scratch.root.display()));
        let path =
            format!("{}:{}", scratch.path("tools").display(), std::env::var("PATH").unwrap());
        Run::of(
            scratch
                .command(script.to_str().unwrap(), &[&releases, version, folder])
                .env("PATH", path),
        )
    };
    install("v1", "sound").exits(0);
    assert_eq!(scratch.read("sound/bin/parity"), "the binary");
    install("main", "built").exits(0).prints("cargo install");
    scratch.write(format!("v1/{name}.tar.gz"), "damaged");
    install("v1", "damaged").exits(1).prints("FAILED");
}
