//! Users' text inside XML, in both directions.
//!
//! XML 1.0 cannot hold most control characters in any form. We write their Unicode pictures, such
//! as `␛`, so that other tools can read the document. A picture that was in the text is written
//! as a character reference, so a document that starts with [`PICTURES`] reads back exactly.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::malformed;
use crate::Diagnostic;
use crate::base::text;

/// The text of the comment which says that a document's pictures stand for control characters.
pub(crate) const PICTURES: &str = " parity: control characters are shown as Unicode pictures ";

const FIRST_PICTURE: u32 = 0x2400;
/// The two other characters that XML lacks, each with the symbol that stands for it.
const NONCHARACTERS: [(char, char); 2] = [('\u{fffe}', '␥'), ('\u{ffff}', '␦')];

/// Shows text so that it stays text, in an element or in a double-quoted attribute.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        escape(self.0, &[], f)
    }
}

/// Appends ` name="value"`. The name must be one that [`is_plain_name`] accepts.
pub(crate) fn push_attribute(markup: &mut String, name: &str, value: &str) {
    markup.extend([" ", name, "=\""]);
    // A string takes every write.
    let _ = escape(value, &[], markup);
    markup.push('"');
}

/// Appends the content of an element, with its lines left as lines.
pub(crate) fn push_text(markup: &mut String, text: &str) {
    let _ = escape(text, b"\t\n\"", markup);
}

fn escape(mut text: &str, kept: &[u8], output: &mut impl Write) -> fmt::Result {
    // The pictures start with the byte E2, and the noncharacters with EF.
    let may_be_special = |byte| {
        matches!(byte, ..b' ' | b'<' | b'>' | b'&' | b'"' | 0xe2 | 0xef) && !kept.contains(&byte)
    };
    while let Some(index) = text.bytes().position(may_be_special) {
        output.write_str(&text[..index])?;
        let mut rest = text[index..].chars();
        match rest.next().unwrap_or_default() {
            '<' => output.write_str("&lt;")?,
            '>' => output.write_str("&gt;")?,
            '&' => output.write_str("&amp;")?,
            '"' => output.write_str("&quot;")?,
            other if is_illegal(other) => output.write_char(picture(other))?,
            other if other < ' ' || pictured(other) != other => {
                write!(output, "&#{};", u32::from(other))?;
            }
            other => output.write_char(other)?,
        }
        text = rest.as_str();
    }
    output.write_str(text)
}

/// Whether XML 1.0 has no way to hold a character.
pub(crate) fn is_illegal(character: char) -> bool {
    matches!(character, ..' ' | '\u{fffe}' | '\u{ffff}') && !matches!(character, '\t' | '\n' | '\r')
}

/// Whether every parser takes this as an attribute's name, with no namespace to declare.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && name != "xmlns"
}

fn picture(illegal: char) -> char {
    let listed = NONCHARACTERS.iter().find(|(noncharacter, _)| *noncharacter == illegal);
    let control = || char::from_u32(FIRST_PICTURE + u32::from(illegal));
    listed.map(|(_, symbol)| *symbol).or_else(control).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The character that a picture stands for. Any other stands for itself.
fn pictured(character: char) -> char {
    let listed = NONCHARACTERS.iter().find(|(_, symbol)| *symbol == character);
    let control = u32::from(character).checked_sub(FIRST_PICTURE).and_then(char::from_u32);
    let control = control.filter(|control| *control < ' ' && is_illegal(*control));
    listed.map(|(noncharacter, _)| *noncharacter).or(control).unwrap_or(character)
}

/// Turns the pictures in raw text back into what they stand for.
pub(super) fn without_pictures(raw: Cow<'_, str>) -> Cow<'_, str> {
    if raw.is_ascii() { raw } else { raw.chars().map(pictured).collect() }
}

/// The value of an attribute. quick-xml's own function refuses `&#0;`, which runners do write.
#[inline]
pub(super) fn attribute_value(raw: Cow<'_, str>) -> Result<Cow<'_, str>, Diagnostic> {
    // With no early exit, this loop takes many bytes at once.
    match raw.bytes().fold(false, |found, byte| found | (byte == b'&') | (byte < b' ')) {
        true => unescaped(&raw).map(Cow::Owned),
        false => Ok(raw),
    }
}

fn unescaped(raw: &str) -> Result<String, Diagnostic> {
    let is_special = |byte| matches!(byte, b'&' | b'\t' | b'\n' | b'\r');
    let (mut value, mut rest) = (String::with_capacity(raw.len()), raw);
    while let Some(index) = rest.bytes().position(is_special) {
        value.push_str(&rest[..index]);
        let (character, after) = match rest[index..].strip_prefix('&') {
            Some(reference) => {
                let (name, after) = (reference.split_once(';'))
                    .ok_or_else(|| malformed("an attribute holds `&` in place of `&amp;`"))?;
                (resolve(name)?, after)
            }
            None => (' ', rest[index..].strip_prefix("\r\n").unwrap_or(&rest[index + 1..])),
        };
        value.push(character);
        rest = after;
    }
    Ok(value + rest)
}

/// The character that `&name;` stands for.
pub(super) fn resolve(name: &str) -> Result<char, Diagnostic> {
    let predefined = quick_xml::escape::resolve_xml_entity(name);
    let code = || match name.strip_prefix("#x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => name.strip_prefix('#')?.parse().ok(),
    };
    // Test runners copy any output into their reports, NUL and half a surrogate pair included.
    let numbered = || Some(char::from_u32(code()?).unwrap_or(char::REPLACEMENT_CHARACTER));
    predefined.and_then(|text| text.chars().next()).or_else(numbered).ok_or_else(|| {
        let name = text::excerpt(name.as_bytes());
        malformed(format!("the entity {name} is not predefined, and no other is expanded"))
    })
}
