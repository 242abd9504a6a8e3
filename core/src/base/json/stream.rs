//! Reads the one large collection of a document entry by entry, so that it is never held whole.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Json;

/// Hands each entry of a collection, with its name or index, to a function.
pub(crate) struct Each<'f, T> {
    is_array: bool,
    take: &'f mut dyn FnMut(String, T),
    entry: PhantomData<T>,
}

impl<'f, T> Each<'f, T> {
    pub(crate) fn member(take: &'f mut dyn FnMut(String, T)) -> Self {
        Self { is_array: false, take, entry: PhantomData }
    }

    pub(crate) fn item(take: &'f mut dyn FnMut(String, T)) -> Self {
        Self { is_array: true, take, entry: PhantomData }
    }
}

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Each<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        if self.is_array { input.deserialize_seq(self) } else { input.deserialize_map(self) }
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Each<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_array { "an array" } else { "an object" })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((name, entry)) = map.next_entry()? {
            (self.take)(name, entry);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut index = 0_usize;
        while let Some(entry) = items.next_element()? {
            (self.take)(index.to_string(), entry);
            index += 1;
        }
        Ok(())
    }
}

/// Streams one required member of an object, and gives the object's other members as a tree.
pub(crate) struct Within<'f, T>(pub(crate) &'static str, pub(crate) Each<'f, T>);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Within<'_, T> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Json, D::Error> {
        input.deserialize_map(self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Within<'_, T> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object with `{}`", self.0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let (wanted, mut each, mut others) = (self.0, Some(self.1), Vec::new());
        while let Some(name) = map.next_key::<String>()? {
            if name == wanted {
                map.next_value_seed(each.take().ok_or(de::Error::duplicate_field(wanted))?)?;
            } else {
                others.push((name, map.next_value()?));
            }
        }
        match each {
            Some(_) => Err(de::Error::missing_field(wanted)),
            None => Ok(Json::Object(others)),
        }
    }
}
