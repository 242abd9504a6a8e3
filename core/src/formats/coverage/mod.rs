//! Coverage: the model, where its paths belong, and one module for each format.

pub(crate) mod clover;
pub(crate) mod cobertura;
pub(crate) mod count;
pub(crate) mod coveragepy;
mod detail;
mod fields;
pub(crate) mod gcovr;
pub(crate) mod go_profile;
pub(crate) mod istanbul;
pub(crate) mod jacoco;
pub(crate) mod lcov;
mod limits;
mod merge;
pub(crate) mod model;
pub(crate) mod opencover;
pub(crate) mod parity_json;
pub(crate) mod paths;
pub(crate) mod phpunit_xml;
pub(crate) mod recording;
pub(crate) mod simplecov;
pub(crate) mod test_lines;
#[cfg(test)]
mod tests;
mod writing;

pub use model::Coverage;
