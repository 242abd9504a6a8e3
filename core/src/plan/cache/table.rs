//! Values that many tests share, held once.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Distinct values, each known by its position. Stored as a list.
pub(super) struct Table<T> {
    values: Vec<Rc<T>>,
    positions: BTreeMap<Rc<T>, usize>,
}

impl<T: Ord> Table<T> {
    pub(super) fn add(&mut self, value: T) -> usize {
        self.positions.get(&value).copied().unwrap_or_else(|| {
            let value = Rc::new(value);
            self.positions.insert(value.clone(), self.values.len());
            self.values.push(value);
            self.values.len() - 1
        })
    }

    pub(super) fn into_values(self) -> Vec<T>
    where
        T: Clone,
    {
        drop(self.positions);
        self.values.into_iter().map(Rc::unwrap_or_clone).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.iter().map(|value| &**value)
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: Vec::new(), positions: BTreeMap::new() }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.values[position]
    }
}

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.values.serialize(output)
    }
}

impl<'de, T: Deserialize<'de> + Ord> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let values = Vec::<Rc<T>>::deserialize(input)?;
        Ok(Self { positions: values.iter().cloned().zip(0..).collect(), values })
    }
}
