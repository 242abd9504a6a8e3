//! The one streaming layer over XML, for every reader and writer.
//!
//! It refuses what is not one whole document, bounds memory, and never expands an entity beyond
//! the predefined ones or loads anything external. Namespace prefixes are ignored.

mod escape;
mod head;
mod plain;
mod source;

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::{BytesStart, Event};

pub(crate) use self::escape::{
    Escaped, PICTURES, is_illegal, is_plain_name, push_attribute, push_text,
};
use self::escape::{attribute_value, resolve, without_pictures};
pub(crate) use self::head::{declared_encoding, root};
use self::plain::Layout;
use self::source::Source;
use crate::Diagnostic;
use crate::base::text;

/// The first line of every document that we write.
pub(crate) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

const DEPTH_LIMIT: usize = 256;

/// A reader of one XML format.
pub(crate) trait Visitor {
    /// What an element means in this format. The default is the document around the root.
    type Place: Copy + Default;

    fn open(&mut self, parent: Self::Place, element: &Element) -> Result<Self::Place, Diagnostic>;

    fn close(&mut self, place: Self::Place) -> Result<(), Diagnostic>;

    /// Hears of each comment.
    fn comment(&mut self, _text: &str) {}

    /// Where to append the text that stands directly in `place`, if it is wanted.
    fn text(&mut self, _place: Self::Place) -> Option<&mut String> {
        None
    }
}

/// Leads `visitor` through a UTF-8 document. Any error is placed at the line that was reached.
pub(crate) fn walk(input: &mut dyn BufRead, visitor: &mut impl Visitor) -> Result<(), Diagnostic> {
    let mut reader = Reader::from_reader(Source::new(input));
    visit_all(&mut reader, visitor).map_err(|error| error.at_line(reader.get_ref().line()))
}

fn visit_all<V: Visitor>(reader: &mut Reader<Source>, visitor: &mut V) -> Result<(), Diagnostic> {
    let (mut buffer, mut open, mut has_root) = (Vec::new(), Vec::new(), false);
    let (mut has_pictures, mut character) = (false, [0; 4]);
    let (mut layout, mut is_after_tag) = (Layout::default(), false);
    loop {
        let place = open.last().copied().unwrap_or_default();
        let skips_text = visitor.text(place).is_none();
        // After text, the parser has already seen the next tag begin.
        if is_after_tag && skips_text && !has_pictures && (1..DEPTH_LIMIT).contains(&open.len()) {
            visit_plain_tags(reader.get_mut(), &mut layout, visitor, place)?;
        }
        reader.config_mut().trim_text_start = skips_text;
        reader.get_mut().start_token();
        buffer.clear();
        let event = match reader.read_event_into(&mut buffer) {
            Ok(event) => event,
            Err(error) => return Err(explain(error, reader.get_mut())),
        };
        is_after_tag = matches!(event, Event::Start(_) | Event::Empty(_) | Event::End(_));
        let text = match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                if open.is_empty() && std::mem::replace(&mut has_root, true) {
                    return Err(malformed("a second document follows the first"));
                }
                if open.len() == DEPTH_LIMIT {
                    let message = format!("elements nest deeper than the limit of {DEPTH_LIMIT}");
                    return Err(Diagnostic::error("too-deep", message));
                }
                let line = &|| reader.get_ref().line();
                let (name, tag) = (tag.local_name().into_inner(), Tag::Parsed(tag));
                let inner = visitor.open(place, &Element { name, tag, line, has_pictures })?;
                match event {
                    Event::Start(_) => open.push(inner),
                    _ => visitor.close(inner)?,
                }
                continue;
            }
            Event::End(_) => {
                open.pop();
                visitor.close(place)?;
                continue;
            }
            Event::Text(text) if has_pictures => without_pictures(text.xml10_content()),
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(reference) => {
                Cow::from(&*resolve(reference)?.encode_utf8(&mut character))
            }
            Event::Comment(comment) => {
                visitor.comment(&comment.xml10_content());
                has_pictures |= !has_root && comment.xml10_content() == PICTURES;
                continue;
            }
            Event::Decl(_) | Event::PI(_) | Event::DocType(_) => continue,
            Event::Eof if !has_root => return Err(text::cut_off("before its first element")),
            Event::Eof if !open.is_empty() => return Err(text::cut_off("before its closing tag")),
            Event::Eof => return Ok(()),
        };
        if open.is_empty() {
            let shown = text::excerpt(text.trim().as_bytes());
            return Err(malformed(format!("the text {shown} stands outside the document")));
        }
        if let Some(wanted) = visitor.text(place) {
            wanted.push_str(&text);
        }
    }
}

// JavaScript engines optimise a function only between its calls, so this stays one of its own.
#[inline(never)]
fn visit_plain_tags<V: Visitor>(
    source: &mut Source,
    layout: &mut Layout,
    visitor: &mut V,
    parent: V::Place,
) -> Result<(), Diagnostic> {
    while let Some(start) = source.take_plain_tag(layout) {
        let text = match str::from_utf8(source.since(start)) {
            Ok(text) => text,
            Err(cause) => return Err(malformed(cause)),
        };
        let (name, tag) = (&text[1..layout.name_end], Tag::Plain(text, layout));
        let element = Element { name, tag, line: &|| source.line(), has_pictures: false };
        let place = visitor.open(parent, &element)?;
        visitor.close(place)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Tag<'a> {
    Parsed(&'a BytesStart<'a>),
    Plain(&'a str, &'a Layout),
}

type Other<'a, 'f> = dyn FnMut(&'a str, Value<'a>) -> Result<(), Diagnostic> + 'f;

/// A start tag.
pub(crate) struct Element<'a> {
    name: &'a str,
    tag: Tag<'a>,
    line: &'a dyn Fn() -> u64,
    has_pictures: bool,
}

impl<'a> Element<'a> {
    pub(crate) fn name(&self) -> &'a str {
        self.name
    }

    /// The line on which the tag ends.
    pub(crate) fn line(&self) -> u64 {
        (self.line)()
    }

    /// The values of the named attributes, found in one pass.
    #[inline]
    pub(crate) fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N], Diagnostic> {
        let mut values = [const { None }; N];
        self.find_attributes(&names, &mut values, None)?;
        Ok(values)
    }

    /// As [`Self::attributes`], and each of the others goes to `other`, which may ask for its value.
    #[inline]
    pub(crate) fn attributes_and_others<const N: usize>(
        &self,
        names: [&str; N],
        mut other: impl FnMut(&'a str, Value<'a>) -> Result<(), Diagnostic>,
    ) -> Result<[Option<Cow<'a, str>>; N], Diagnostic> {
        let mut values = [const { None }; N];
        self.find_attributes(&names, &mut values, Some(&mut other))?;
        Ok(values)
    }

    fn find_attributes(
        &self,
        names: &[&str],
        values: &mut [Option<Cow<'a, str>>],
        mut other: Option<&mut Other<'a, '_>>,
    ) -> Result<(), Diagnostic> {
        let value = |raw| Value { raw, has_pictures: self.has_pictures };
        match self.tag {
            Tag::Plain(text, layout) => {
                for &[start, equals, quote] in layout.attributes() {
                    let raw = || Cow::Borrowed(&text[equals + 2..quote]);
                    match (position(names, text.as_bytes(), start, equals), &mut other) {
                        (Some(index), _) if values[index].is_some() => {
                            return Err(repeated(names[index]));
                        }
                        (Some(index), _) => values[index] = Some(raw()),
                        (None, Some(other)) => other(&text[start..equals], value(raw()))?,
                        (None, None) => {}
                    }
                }
            }
            Tag::Parsed(tag) => {
                for attribute in tag.attributes().with_checks(false) {
                    let attribute = attribute.map_err(malformed)?;
                    let key = attribute.key.into_inner();
                    match (position(names, key.as_bytes(), 0, key.len()), &mut other) {
                        (Some(index), _) if values[index].is_some() => return Err(repeated(key)),
                        (Some(index), _) => values[index] = Some(value(attribute.value).text()?),
                        (None, Some(other)) => other(key, value(attribute.value))?,
                        (None, None) => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// The error for an attribute that the format requires.
    pub(crate) fn lacks(&self, attribute: &str) -> Diagnostic {
        let message = format!("<{}> has no `{attribute}` attribute", self.name());
        Diagnostic::error("missing-attribute", message).at_line(self.line())
    }

    /// The error for an element that shows the document not to be in `format`.
    pub(crate) fn is_not(&self, format: &str) -> Diagnostic {
        let message = format!("this is not {format}, which has no <{}> here", self.name());
        Diagnostic::error("wrong-format", message)
    }
}

/// Which of `names` stands in `text` from `start` to `end`. Names are too short to be worth a call.
#[inline(always)]
fn position(names: &[&str], text: &[u8], start: usize, end: usize) -> Option<usize> {
    let mut index = 0;
    while index < names.len() {
        let (name, mut same) = (names[index].as_bytes(), 0);
        if name.len() == end - start {
            while same < name.len() && name[same] == text[start + same] {
                same += 1;
            }
            if same == name.len() {
                return Some(index);
            }
        }
        index += 1;
    }
    None
}

/// An attribute's value, which is decoded only on demand.
pub(crate) struct Value<'a> {
    raw: Cow<'a, str>,
    has_pictures: bool,
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn text(self) -> Result<Cow<'a, str>, Diagnostic> {
        attribute_value(if self.has_pictures { without_pictures(self.raw) } else { self.raw })
    }
}

pub(crate) fn repeated(attribute: &str) -> Diagnostic {
    malformed(format!("the attribute `{attribute}` is repeated"))
}

fn explain(error: Error, source: &mut Source) -> Diagnostic {
    match error {
        Error::Io(cause) => source.passed_limit().unwrap_or_else(|| text::unreadable(&cause)),
        Error::Syntax(SyntaxError::InvalidBangMarkup) if !source.is_at_end() => malformed(error),
        Error::Syntax(_) => text::cut_off("inside a tag"),
        _ if source.is_at_end() => text::cut_off("before its closing tag"),
        _ => malformed(error),
    }
}

fn malformed(cause: impl std::fmt::Display) -> Diagnostic {
    // The cause can quote a name of any length.
    Diagnostic::error("malformed-xml", format!("the XML is malformed: {:.300}", cause.to_string()))
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufReader, Read};

    use super::*;

    /// Writes down the `a` attributes and the text of a document.
    struct Transcript(String);

    impl Visitor for Transcript {
        type Place = bool;

        fn open(&mut self, _: bool, element: &Element) -> Result<bool, Diagnostic> {
            let [value] = element.attributes(["a"])?;
            self.0 += &value.unwrap_or_default();
            Ok(true)
        }

        fn close(&mut self, _: bool) -> Result<(), Diagnostic> {
            Ok(())
        }

        fn text(&mut self, is_inside: bool) -> Option<&mut String> {
            is_inside.then_some(&mut self.0)
        }
    }

    fn transcript(input: impl Read) -> Result<String, Diagnostic> {
        let mut visitor = Transcript(String::new());
        walk(&mut BufReader::new(input), &mut visitor).map(|()| visitor.0)
    }

    #[test]
    fn text_keeps_its_spaces_and_control_characters() {
        let document = "<r a='&#xE9;&#0;&#xD83D;\r\n&lt;'> x &amp; \x1b&#0;\r\n<![CDATA[<&>]]></r>\n<!-- -->\n";
        assert_eq!(transcript(document.as_bytes()).unwrap(), "é\0\u{fffd} < x & \x1b\0\n<&>");
    }

    #[test]
    fn only_one_whole_document_is_read() {
        let deep = "<r>".repeat(DEPTH_LIMIT + 1);
        for (document, code, line) in [
            ("", "truncated", 1),
            ("<r>\n<s>\n", "truncated", 3),
            ("<r>\n<s a='", "truncated", 2),
            ("<r>&am", "truncated", 1),
            ("<r>\n</s>", "malformed-xml", 2),
            ("<r/>\n<r/>", "malformed-xml", 2),
            ("<r/>tail", "malformed-xml", 1),
            ("<r a='1' a='2'/>", "malformed-xml", 1),
            ("<!DOCTYPE r [<!ENTITY e 'x'>]><r>&e;</r>", "malformed-xml", 1),
            ("<!DOCTYPE r [<!ENTITY e 'x'>]><r a='&e;'/>", "malformed-xml", 1),
            (&deep, "too-deep", 1),
        ] {
            let error = transcript(document.as_bytes()).unwrap_err();
            let expected = (code, Some(crate::Location::Line(line)));
            assert_eq!((error.code, error.location), expected, "{document}");
        }
    }

    #[test]
    fn plain_tags_read_as_the_parser_reads_them() {
        let many =
            format!("<s{} a=\"1\"/>", String::from_iter((0..20).map(|n| format!(" b{n}=\"\""))));
        for tags in [
            "<s a=\"é>'/\"/>\r\n\t<s b=\"\" a=\"2\" /><s/><x:s a=\"3\"/><s  a = '4'/>",
            "<s a=\"&lt;\n\"/>text<s a=\"2\"/><!-- --><s a=\"3\"/><s a=\"4\"></s>",
            "<s/>\n<s a=\"1\" a=\"2\"/>",
            "<s a=\"1\"b/>",
            "<s a=\"1",
            &many,
        ] {
            // No tag is whole in a buffer of one byte.
            let [parsed, plain] = [1, 4096].map(|capacity| {
                let (document, mut visitor) = (format!("<r>{tags}</r>"), Attributes(Vec::new()));
                walk(&mut BufReader::with_capacity(capacity, document.as_bytes()), &mut visitor)
                    .map(|()| visitor.0)
            });
            assert_eq!(plain, parsed, "{tags}");
        }
    }

    /// Writes down each element's name, line and `a` attribute, and wants no text.
    struct Attributes(Vec<String>);

    impl Visitor for Attributes {
        type Place = ();

        fn open(&mut self, (): (), element: &Element) -> Result<(), Diagnostic> {
            self.0.push(format!(
                "{} {} {:?}",
                element.name(),
                element.line(),
                element.attributes(["a"])?
            ));
            Ok(())
        }

        fn close(&mut self, (): ()) -> Result<(), Diagnostic> {
            Ok(())
        }
    }

    #[test]
    fn an_endless_token_is_refused() {
        assert_eq!(transcript(b"<r>".chain(io::repeat(b'x'))).unwrap_err().code, "too-large");
    }

    #[test]
    fn escaped_text_reads_back_as_itself() {
        let text = Escaped("<a b=\"c\" d='e'>&amp;\t\r\n]]>é");
        let document = format!("<r a=\"{text}\">{text}</r>");
        assert_eq!(transcript(document.as_bytes()).unwrap(), text.0.repeat(2));
    }

    #[test]
    fn control_characters_are_pictures_that_only_a_marked_document_turns_back() {
        let text = Escaped("\0\x1b␛\u{ffff}␦→");
        assert_eq!(text.to_string(), "␀␛&#9243;␦&#9254;→");
        let document = format!("<r a=\"{text}\">{text}</r>");
        assert_eq!(transcript(document.as_bytes()).unwrap(), "␀␛␛␦␦→".repeat(2));
        let marked = format!("<!--{PICTURES}-->{document}");
        assert_eq!(transcript(marked.as_bytes()).unwrap(), text.0.repeat(2));
    }
}
