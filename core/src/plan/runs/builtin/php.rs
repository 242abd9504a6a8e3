//! PHPUnit, and Pest, which takes the same flags.

use super::{Call, Step, join, words};
use crate::Diagnostic;
use crate::config::preset::Preset;

/// Prints the runner's script, which is the nearest in `vendor/bin` or else on PATH, and its version.
pub(super) fn preparations(call: &Call<'_>) -> Result<Vec<Step>, Diagnostic> {
    let name = call.runner.name();
    let depth = call.runner.settings.folder.ancestors().count();
    let places = join((0..=depth).map(|up| format!("{}vendor/bin/{name}", "../".repeat(up))));
    let search = format!(
        "for script in {places} \"$(command -v {name})\" vendor/bin/{name}; do test -f \"$script\" && break; done"
    );
    let php = call.program([""; 0])?;
    Ok(vec![call.step(format!("{search}; echo \"$script\"; {php}\"$script\" --version"))])
}

pub(super) fn command(call: &Call<'_>, prepared: &[&str]) -> Result<String, Diagnostic> {
    let (runner, prepared) = (call.runner, prepared.concat());
    let (script, version) = prepared.split_once('\n').unwrap_or_default();
    if !call.measures() {
        let flags =
            words("-d pcov.enabled=0").chain([script.into(), call.test()]).chain(call.args());
        let flags = flags
            .chain(words("--no-coverage --do-not-cache-result --stop-on-failure --stop-on-error"));
        let results = format!("--log-junit={}", call.value("junit"));
        return Ok(format!("XDEBUG_MODE=off {}", call.program(flags.chain([results]))?));
    }
    let folders: Vec<_> =
        runner.measured.iter().map(|(folder, _)| runner.relative(folder)).collect();
    let mut flags: Vec<_> = words("-d pcov.enabled=1 -d xdebug.mode=coverage -d").collect();
    // PCOV watches one folder, and left to itself takes the first of `src`, `lib` and `app`.
    match &folders[..] {
        [one] if one != "." => flags.push(format!("pcov.directory=\"{one}\"")),
        _ => flags.extend(words("pcov.directory=. -d pcov.exclude=@/vendor/@")),
    }
    flags.extend([script.into(), call.test()].into_iter().chain(call.args()));
    // The runner's own folder would take in `vendor/` too. Pest drops a repeated flag that has no `=`.
    let loose = runner.loose_sources.iter().map(|source| runner.relative(source));
    let filters = folders.into_iter().filter(|folder| folder != ".").chain(loose);
    flags.extend(filters.map(|filter| format!("--coverage-filter={filter}")));
    flags.extend([
        format!("--coverage-clover={}", call.report()),
        format!("--log-junit={}", call.value("junit")),
    ]);
    // With no cache, each run parses every source again.
    let major =
        version.split(|c: char| !c.is_ascii_digit() && c != '.').find(|word| word.contains('.'));
    let is_nine = version.contains("PHPUnit 9.")
        || (runner.settings.preset == Preset::Pest
            && major.is_some_and(|number| number.starts_with("1.")));
    match is_nine {
        true => flags.extend([
            "--do-not-cache-result".into(),
            format!("--coverage-cache={}", call.job_folder()),
        ]),
        false => flags.push(format!("--cache-directory={}", call.job_folder())),
    }
    Ok(format!("XDEBUG_MODE=coverage {}", call.program(flags)?))
}
