//! YAML as plain values, and the line on which each key stands.
//!
//! `serde_yaml` is unmaintained, so nothing else names it.

use std::fmt;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny};
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::base::text;
use crate::{Code, Diagnostic, Problems};

const SIZE_LIMIT: u64 = 1 << 20;
/// The parser's time grows with the square of bracket depth.
const DEPTH_LIMIT: usize = 500;
/// Each problem costs one more pass over the text.
const PROBLEM_LIMIT: usize = 100;

/// The text of a YAML file, kept to find the lines of its keys.
#[derive(Debug)]
pub(crate) struct Document {
    name: String,
    text: String,
    lookups: AtomicUsize,
}

/// The way to a value, shown as `structure[0].paths.source`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Key(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Name(String),
    Index(usize),
}

impl Document {
    pub(crate) fn parse(name: &str, input: impl Read) -> Result<(Self, Value), Diagnostic> {
        let text = text::read_to_string(input, SIZE_LIMIT).map_err(|error| error.in_file(name))?;
        Self::from_text(name, text)
    }

    pub(crate) fn from_text(name: &str, text: String) -> Result<(Self, Value), Diagnostic> {
        let invalid = |cause: &dyn fmt::Display| {
            Diagnostic::error("config-syntax", format!("not valid YAML: {cause}")).in_file(name)
        };
        let mut depths = text.bytes().scan(0_usize, |depth, byte| {
            *depth = (*depth + usize::from(b"[{".contains(&byte)))
                .saturating_sub(b"]}".contains(&byte).into());
            Some(*depth)
        });
        if depths.any(|depth| depth > DEPTH_LIMIT) {
            return Err(invalid(&format_args!("brackets nest more than {DEPTH_LIMIT} deep")));
        }
        let yaml = serde_yaml::from_str(&text)
            .and_then(|mut yaml: serde_yaml::Value| yaml.apply_merge().map(|()| yaml))
            .map_err(|cause| match cause.location() {
                Some(place) => {
                    let error = invalid(&cause).at_line(place.line() as u64);
                    match unseen_cause(&text, place.line()) {
                        Some(help) => error.with_help(help),
                        None => error,
                    }
                }
                None => invalid(&cause),
            })?;
        let document = Self { name: name.to_owned(), text, lookups: AtomicUsize::new(0) };
        let value = document.plain(yaml, &Key::default())?;
        Ok((document, value))
    }

    /// Rebuilds a YAML value as JSON, refusing what JSON would silently turn into something else.
    fn plain(&self, yaml: serde_yaml::Value, key: &Key) -> Result<Value, Diagnostic> {
        use serde_yaml::Value as Yaml;
        let refuse = |message: &str| Err(self.invalid(key, message));
        Ok(match yaml {
            Yaml::Null => Value::Null,
            Yaml::Bool(flag) => flag.into(),
            Yaml::String(text) => text.into(),
            Yaml::Number(number) => match number.to_string().parse() {
                Ok(number) => Value::Number(number),
                Err(_) => return refuse("expected a finite number"),
            },
            Yaml::Sequence(items) => (items.into_iter().enumerate())
                .map(|(index, item)| self.plain(item, &key.index(index)))
                .collect::<Result<_, _>>()?,
            Yaml::Mapping(entries) => (entries.into_iter())
                .map(|(name, value)| {
                    let name = match self.plain(name, key)? {
                        Value::String(name) => name,
                        other => other.to_string(),
                    };
                    self.plain(value, &key.child(&name)).map(|value| (name, value))
                })
                .collect::<Result<_, _>>()?,
            Yaml::Tagged(_) => return refuse("a value that starts with `!` needs quotes"),
        })
    }

    /// Reads `value` as a `T` whose fields are all optional and which denies unknown ones.
    ///
    /// serde stops at the first fault, so each one is reported and taken out, and it starts again.
    pub(crate) fn read<T: DeserializeOwned + Default>(
        &self,
        mut value: Value,
        problems: &mut Problems,
    ) -> T {
        let read = |value: &Value| serde_path_to_error::deserialize::<_, T>(value);
        // serde names a struct's fields only in refusing another.
        let refusal =
            read(&serde_json::json!({ "": null })).err().map(|fault| fault.inner().to_string());
        let top_level: Vec<String> = refusal
            .as_deref()
            .and_then(known_fields)
            .into_iter()
            .flatten()
            .map(Into::into)
            .collect();
        for _ in 0..PROBLEM_LIMIT {
            if value.is_null() {
                return T::default();
            }
            let fault = match read(&value) {
                Ok(read) => return read,
                Err(fault) => fault,
            };
            let key = fault.path().iter().fold(Key::default(), |key, segment| match segment {
                Segment::Seq { index } => key.index(*index),
                Segment::Map { key: name } | Segment::Enum { variant: name } => key.child(name),
                Segment::Unknown => key,
            });
            let message = fault.inner().to_string();
            let taken = key.take_from(&mut value);
            if let Some(known) = known_fields(&message) {
                let name = key.last_name();
                let belongs_above = key.0.len() > 1 && top_level.contains(&name.to_owned());
                let help = if belongs_above {
                    "move it to the top level".to_owned()
                } else {
                    nearest(name, &known)
                };
                let warning = Code::ConfigUnknownKey.warning("unknown key, which is ignored");
                problems.push(self.blame(&key, warning.with_help(help)));
            } else if taken != Value::Array(Vec::new()) {
                // PHP writes an empty mapping as `[]`, so that one passes for absent.
                problems.push(self.invalid(&key, message.replace("sequence", "list")));
            }
        }
        problems
            .push(self.invalid(&Key::default(), format!("gave up after {PROBLEM_LIMIT} problems")));
        T::default()
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn invalid(&self, key: &Key, message: impl Into<String>) -> Diagnostic {
        self.blame(key, Diagnostic::error("config-invalid", message))
    }

    pub(crate) fn blame(&self, key: &Key, mut problem: Diagnostic) -> Diagnostic {
        if !key.0.is_empty() {
            problem.message = format!("`{key}`: {}", problem.message).into();
        }
        // A key that is missing, or comes from a merge, is placed at the nearest block around it.
        let affordable = self.lookups.fetch_add(1, Ordering::Relaxed) < PROBLEM_LIMIT;
        let mut depths = (1..=key.0.len()).rev().filter(|_| affordable);
        match depths.find_map(|depth| self.line_of(&key.0[..depth])) {
            Some(line) => problem.in_file(&self.name).at_line(line),
            None => problem.in_file(&self.name),
        }
    }

    fn line_of(&self, steps: &[Step]) -> Option<u64> {
        self.place_of(steps).map(|(line, _)| line as u64)
    }

    /// The line and the column of a key, both from 1.
    pub(super) fn place(&self, key: &Key) -> Option<(usize, usize)> {
        self.place_of(&key.0)
    }

    /// `serde_yaml` tells a position only in an error, so this fails on purpose at the key.
    fn place_of(&self, steps: &[Step]) -> Option<(usize, usize)> {
        let error =
            Seek(steps).deserialize(serde_yaml::Deserializer::from_str(&self.text)).err()?;
        error.location().map(|place| (place.line(), place.column()))
    }
}

/// The names that serde lists after an unknown field. `None` for any other message.
pub(crate) fn known_fields(message: &str) -> Option<Vec<&str>> {
    let expected = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ");
    Some(expected.map_or("", |(_, list)| list).split('`').skip(1).step_by(2).collect())
}

/// Suggests the one of `known` that is most like `written`.
pub(crate) fn nearest(written: &str, known: &[&str]) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&written.to_lowercase(), name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.8 => format!("did you mean `{name}`?"),
        Some(name) => format!("the nearest is `{name}`; known here: {}", known.join(", ")),
        None => "nothing may be set here".to_owned(),
    }
}

/// What an editor shows as plain space, on the line of a syntax error or the one before it.
fn unseen_cause(text: &str, line: usize) -> Option<&'static str> {
    text.lines().take(line).skip(line.saturating_sub(2)).find_map(|line| {
        if line.trim_start_matches(' ').starts_with('\t') {
            return Some("indent with spaces, not tabs");
        }
        line.contains('\u{a0}').then_some("replace the no-break space near here with a plain one")
    })
}

impl Key {
    pub(crate) fn child(&self, name: &str) -> Self {
        Self([&self.0[..], &[Step::Name(name.to_owned())]].concat())
    }

    pub(crate) fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    fn last_name(&self) -> &str {
        if let Some(Step::Name(name)) = self.0.last() { name } else { "" }
    }

    /// Removes a member. An item of a list is emptied instead, so that later ones keep their index.
    fn take_from(&self, root: &mut Value) -> Value {
        let Some((last, way)) = self.0.split_last() else { return root.take() };
        let parent = way.iter().try_fold(root, |value, step| match step {
            Step::Name(name) => value.get_mut(name),
            Step::Index(index) => value.get_mut(index),
        });
        let empty = Value::Object(serde_json::Map::new());
        let taken = match (parent, last) {
            (Some(Value::Object(members)), Step::Name(name)) => members.remove(name),
            (Some(list), Step::Index(index)) if list.get(index) == Some(&empty) => {
                Some(list.take())
            }
            (Some(list), Step::Index(index)) => {
                list.get_mut(index).map(|item| std::mem::replace(item, empty))
            }
            _ => None,
        };
        taken.unwrap_or_default()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Name(name) if depth == 0 => f.write_str(name),
            Step::Name(name) => write!(f, ".{name}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Follows these steps through a document, and fails where they end.
struct Seek<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the key")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [Step::Index(index), rest @ ..] = self.0 else { return Err(de::Error::custom("here")) };
        for _ in 0..*index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest))?;
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [Step::Name(name), rest @ ..] = self.0 else { return Err(de::Error::custom("here")) };
        while let Some(found) = entries.next_key_seed(IsName { name, fail: rest.is_empty() })? {
            if found {
                entries.next_value_seed(Seek(rest))?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// Tells whether a key has this name, or fails there so that the error carries the key's own line.
struct IsName<'a> {
    name: &'a str,
    fail: bool,
}

impl<'de> DeserializeSeed<'de> for IsName<'_> {
    type Value = bool;

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        input.deserialize_str(self)
    }
}

impl de::Visitor<'_> for IsName<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<bool, E> {
        if name == self.name && self.fail { Err(E::custom("here")) } else { Ok(name == self.name) }
    }
}
