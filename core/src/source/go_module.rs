//! What a `go.mod` says.

/// The path in `module x`, which may be quoted, or stand in parentheses on a later line.
pub(crate) fn module_path(go_mod: &str) -> Option<&str> {
    let lines = go_mod.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let is_gap = |character: char| character.is_whitespace() || "()\"`".contains(character);
    let mut words = lines.flat_map(|line| line.split(is_gap)).filter(|word| !word.is_empty());
    words.find(|word| *word == "module")?;
    words.next()
}
