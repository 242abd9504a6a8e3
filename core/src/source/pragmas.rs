//! Comments and attributes that take code out of a coverage report.

/// In lower case, with no white space and no colon.
const SIGNS: [&str; 13] = [
    "pragmanocover",
    "pragmanobranch",
    "istanbulignore",
    "c8ignore",
    "v8ignore",
    "nodecoveragedisable",
    "nodecoverageignore",
    "codecoverageignore",
    "coverage(off)",
    "lcov_excl",
    "gcovr_excl",
    "coverageignore",
    "#nocov",
];

pub(crate) fn hides_code(line: &str) -> bool {
    let kept = line.chars().filter(|c| !c.is_whitespace() && *c != ':');
    let squeezed: String = kept.map(|c| c.to_ascii_lowercase()).collect();
    SIGNS.iter().any(|sign| squeezed.contains(sign))
}
