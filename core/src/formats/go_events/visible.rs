//! A text as a terminal shows it: without colour codes and other control sequences.

use std::ops::Range;

/// An escape character, and how `%q`, JSON and shells spell one.
const ESCAPES: [&str; 6] = ["\x1b", r"\x1b", r"\x1B", r"\033", r"\u001b", r"\u001B"];

/// What is left of a text, and where each part of it came from.
pub(super) struct Visible {
    pub(super) text: String,
    /// Where each unbroken part starts in `text`, and in the original.
    parts: Vec<(usize, usize)>,
}

impl Visible {
    /// `None` if all of `original` is visible.
    pub(super) fn of(original: &str) -> Option<Self> {
        let mut visible = Self { text: String::new(), parts: Vec::new() };
        let mut done = 0;
        for (at, _) in original.match_indices(|c| c == '\\' || is_hidden(c)) {
            if at >= done
                && let Some(length) = hidden_length(&original[at..])
            {
                visible.keep(original, done..at);
                done = at + length;
            }
        }
        (done > 0).then(|| {
            visible.keep(original, done..original.len());
            visible
        })
    }

    /// The place in the original of a place in `text` that is not empty.
    pub(super) fn origin(&self, place: Range<usize>) -> Range<usize> {
        let origin = |at: usize| {
            let following = self.parts.partition_point(|(start, _)| *start <= at);
            self.parts[..following].last().map_or(at, |(start, origin)| origin + at - start)
        };
        origin(place.start)..origin(place.end - 1) + 1
    }

    fn keep(&mut self, original: &str, part: Range<usize>) {
        self.parts.push((self.text.len(), part.start));
        self.text.push_str(&original[part]);
    }
}

fn is_hidden(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
}

/// How many bytes at the start of `text` a terminal would not show.
fn hidden_length(text: &str) -> Option<usize> {
    let rest = match ESCAPES.iter().find_map(|escape| text.strip_prefix(escape)) {
        Some(sequence) => after_escape(sequence),
        None => text.strip_prefix('\u{9b}').and_then(after_parameters),
    };
    Some(text.len() - rest.or_else(|| text.strip_prefix(is_hidden))?.len())
}

fn after_escape(sequence: &str) -> Option<&str> {
    if let Some(parameters) = sequence.strip_prefix('[') {
        after_parameters(parameters)
    } else if let Some(command) = sequence.strip_prefix(']') {
        // A link or a window's title.
        let end = &command[command.find(['\x07', '\x1b', '\n'])?..];
        end.strip_prefix('\x07').or_else(|| end.strip_prefix("\x1b\\"))
    } else {
        // Such as the `ESC ( B` of `tput sgr0`.
        let last = sequence.trim_start_matches(|c| matches!(c, ' '..='/'));
        last.strip_prefix(|c| matches!(c, '0'..='~'))
    }
}

fn after_parameters(parameters: &str) -> Option<&str> {
    let last = parameters.trim_start_matches(|c| matches!(c, ' '..='?'));
    last.strip_prefix(|c| matches!(c, '@'..='~'))
}
