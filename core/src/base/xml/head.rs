//! What the first bytes of a document tell, before a reader is chosen.

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::events::Event;

/// The encoding that the XML declaration at the start of these raw bytes names.
pub(crate) fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    match Reader::from_reader(head.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => {
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
        }
        _ => None,
    }
}

/// The names of the root element and of its first child, as far as a decoded head holds them.
pub(crate) fn root(head: &[u8]) -> Option<(String, Option<String>)> {
    let mut reader = Reader::from_reader(head);
    reader.config_mut().trim_text_start = true;
    let mut names = std::iter::from_fn(|| {
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) | Event::Empty(tag) => {
                    return Some(tag.local_name().into_inner().to_owned());
                }
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
                _ => return None,
            }
        }
    });
    Some((names.next()?, names.next()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_head_gives_its_encoding_and_first_elements() {
        let head =
            b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<!DOCTYPE a><a>\n<!-- --><x:b><c d";
        assert_eq!(declared_encoding(head), Some(encoding_rs::WINDOWS_1252));
        assert_eq!(root(head), Some(("a".into(), Some("b".into()))));
        assert_eq!((declared_encoding(b"SF:<a>"), root(b"SF:<a>")), (None, None));
    }
}
