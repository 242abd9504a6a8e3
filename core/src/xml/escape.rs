//! Users' text inside the XML that we write.

use std::fmt::{self, Write};

/// Shows text so that it stays text, in an element or in a double-quoted attribute.
///
/// XML 1.0 cannot hold most control characters in any form. They become their Unicode pictures,
/// such as `␛`, so that other tools can still read the document.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = |c| matches!(c, ..' ' | '<' | '>' | '&' | '"') || is_illegal(c);
        for piece in self.0.split_inclusive(is_special) {
            let plain = piece.strip_suffix(is_special).unwrap_or(piece);
            f.write_str(plain)?;
            match piece[plain.len()..].chars().next() {
                None => {}
                Some('<') => f.write_str("&lt;")?,
                Some('>') => f.write_str("&gt;")?,
                Some('&') => f.write_str("&amp;")?,
                Some('"') => f.write_str("&quot;")?,
                Some(space @ ('\t' | '\n' | '\r')) => write!(f, "&#{};", u32::from(space))?,
                Some(control @ ..' ') => {
                    f.write_char(char::from_u32(0x2400 + u32::from(control)).unwrap_or('\u{fffd}'))?
                }
                Some(_) => f.write_char('\u{fffd}')?,
            }
        }
        Ok(())
    }
}

/// Whether XML 1.0 has no way to hold a character.
pub(crate) fn is_illegal(character: char) -> bool {
    matches!(character, ..' ' | '\u{fffe}' | '\u{ffff}') && !matches!(character, '\t' | '\n' | '\r')
}
