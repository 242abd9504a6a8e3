//! The member names near the top of a document, from as much of it as there is.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// No format needs a deeper look to be told from the others.
const DEPTH: usize = 3;

/// The ways into a document, such as `files`, `[]`, `path`.
pub(crate) struct Outline(BTreeSet<Vec<String>>);

impl Outline {
    pub(crate) fn of(head: &str) -> Self {
        let mut ways = BTreeSet::new();
        // A head is usually cut off. What came before the fault is all that is wanted.
        let _ = Walk { ways: &mut ways, way: Vec::new() }
            .deserialize(&mut serde_json::Deserializer::from_str(head));
        Self(ways)
    }

    /// Whether there is a way like `files [] path`, where `[]` is an array and `*` any step.
    pub(crate) fn has(&self, pattern: &str) -> bool {
        let pattern: Vec<_> = pattern.split(' ').collect();
        self.0.iter().any(|way| {
            way.len() == pattern.len()
                && way.iter().zip(&pattern).all(|(step, wanted)| *wanted == "*" || step == wanted)
        })
    }
}

struct Walk<'w> {
    ways: &'w mut BTreeSet<Vec<String>>,
    way: Vec<String>,
}

impl Walk<'_> {
    fn enter(&mut self, step: &str) -> Walk<'_> {
        let way = [&self.way[..], &[step.to_owned()]].concat();
        self.ways.insert(way.clone());
        Walk { ways: self.ways, way }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.way.len() {
            DEPTH => input.deserialize_ignored_any(IgnoredAny).map(drop),
            _ => input.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            map.next_value_seed(self.enter(&name))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.enter("[]"))?.is_some() {}
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}
