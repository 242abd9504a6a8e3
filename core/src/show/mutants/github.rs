//! The score as GitHub Actions annotations.

use super::{Miss, advice, failure, headline, misses_of, notes};
use crate::judge::ownership::score::Score;
use crate::show::verdict::github::{data, property};

/// One annotation for each failing file, and one for each miss. `prefix` leads from the
/// repository's root to the project's.
pub fn github(score: &Score, prefix: &str) -> String {
    let (level, title) = if score.passed { ("notice", "passed") } else { ("error", "failed") };
    let mut commands =
        format!("::{level} title=Parity mutate {title}::{}\n", data(&headline(score)));
    commands.extend(
        notes(score).iter().map(|note| format!("::notice title=Parity mutate::{}\n", data(note))),
    );
    for file in &score.files {
        let (path, misses) = (property(&format!("{prefix}{}", file.source)), misses_of(file));
        if !file.passed {
            let line = misses.first().map_or(1, |miss| miss.mutant.line);
            let message = data(&failure(file).collect::<Vec<_>>().join("\n"));
            commands +=
                &format!("::error file={path},line={line},title=Parity mutate::{message}\n");
        }
        for Miss { mutant, sentence } in misses {
            let message = data(&format!(
                "{sentence}\n- {}\n+ {}\n{}",
                mutant.before,
                mutant.after,
                advice(file)
            ));
            commands += &format!(
                "::warning file={path},line={},title=Parity%3A a fault goes unnoticed::{message}\n",
                mutant.line
            );
        }
    }
    commands
}
