//! Styled text for a terminal. The caller strips the styles where they are not wanted.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::{Diagnostic, Severity};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Users' text in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", inert(&text.to_string()))
}

/// Spells out control characters, so that users' text can neither move the cursor nor forge a line.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

pub fn diagnostic(problem: &Diagnostic) -> String {
    let label = match problem.severity {
        Severity::Error => paint(BAD, format_args!("error[{}]", problem.code)),
        Severity::Warning => paint(CAUTION, format_args!("warning[{}]", problem.code)),
    };
    let help =
        problem.help.as_ref().map(|help| format!("\n  {} {}", paint(STRONG, "help:"), inert(help)));
    format!("{label}: {}{}", inert(&problem.to_string()), help.unwrap_or_default())
}
