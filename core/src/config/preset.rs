//! The test runners that are built in.

use std::fmt;
use std::str::FromStr;

use crate::source::language::Language;

/// A test runner that `parity init` can detect and `test.runner` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Preset {
    Node,
    Jest,
    Vitest,
    Mocha,
    Pytest,
    Phpunit,
    Pest,
    Go,
    Cargo,
    Ava,
    Django,
    Unittest,
    Rspec,
}

impl Preset {
    pub const ALL: &[Self] = &[
        Self::Node,
        Self::Jest,
        Self::Vitest,
        Self::Mocha,
        Self::Ava,
        Self::Pytest,
        Self::Django,
        Self::Unittest,
        Self::Rspec,
        Self::Phpunit,
        Self::Pest,
        Self::Go,
        Self::Cargo,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::Pytest => "pytest",
            Self::Phpunit => "phpunit",
            Self::Pest => "pest",
            Self::Go => "go",
            Self::Cargo => "cargo",
            Self::Ava => "ava",
            Self::Django => "django",
            Self::Unittest => "unittest",
            Self::Rspec => "rspec",
        }
    }

    pub(crate) fn language(self) -> Language {
        match self {
            Self::Node | Self::Jest | Self::Vitest | Self::Mocha | Self::Ava => {
                Language::JavaScript
            }
            Self::Pytest | Self::Django | Self::Unittest => Language::Python,
            Self::Rspec => Language::Ruby,
            Self::Phpunit | Self::Pest => Language::Php,
            Self::Go => Language::Go,
            Self::Cargo => Language::Rust,
        }
    }

    pub(crate) fn names() -> String {
        Self::ALL.iter().map(|preset| preset.name()).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Preset {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|preset| preset.name() == name);
        known.ok_or_else(|| format!("`{name}` is none of {}", Self::names()))
    }
}
