//! A ReqIF file as it is written: objects, relations and definitions, which name each other by identifier.

use std::collections::BTreeMap;
use std::mem::take;

use crate::Diagnostic;
use crate::base::words::is_among;
use crate::base::xml::{self, Element, Visitor};

/// The XHTML elements that part words.
const BLOCKS: &str = "p div br li ul ol dl dt dd table tr td th pre blockquote h1 h2 h3 h4 h5 h6";

#[derive(Default)]
pub(super) struct Document {
    pub(super) objects: Vec<Object>,
    pub(super) relations: Vec<Relation>,
    /// The object of each `SPEC-HIERARCHY`, and the index of the one around it.
    hierarchy: Vec<(String, Option<usize>)>,
    /// The `LONG-NAME` of each type, attribute definition and enumerated value.
    names: BTreeMap<String, String>,
    /// The indexes of those that are open.
    open: Vec<usize>,
    /// The text of the open reference.
    reference: String,
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) line: u64,
    pub(super) identifier: String,
    pub(super) long_name: Option<String>,
    pub(super) kind: String,
    values: Vec<AttributeValue>,
}

#[derive(Default)]
struct AttributeValue {
    definition: String,
    text: String,
    /// The enumerated values that are chosen.
    choices: Vec<String>,
}

#[derive(Default)]
pub(super) struct Relation {
    pub(super) kind: String,
    pub(super) source: String,
    pub(super) target: String,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Place {
    #[default]
    Document,
    Outside,
    Within(Part),
    Reference(Slot),
    Markup {
        is_block: bool,
    },
    Hierarchy,
    Ignored,
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Object,
    Value,
    Relation,
    Source,
    Target,
    Hierarchy,
}

/// What a reference names.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    ObjectType,
    Definition,
    Choice,
    RelationType,
    Source,
    Target,
    Nested,
}

impl Document {
    pub(super) fn read(text: &str) -> Result<Self, Diagnostic> {
        let mut document = Self::default();
        xml::walk(&mut text.as_bytes(), &mut document)?;
        Ok(document)
    }

    pub(super) fn name<'s>(&'s self, identifier: &'s str) -> &'s str {
        self.names.get(identifier).map_or(identifier, String::as_str)
    }

    /// Each object that stands beneath another in a specification, with that one.
    pub(super) fn nestings(&self) -> impl Iterator<Item = (&String, &String)> {
        self.hierarchy
            .iter()
            .filter_map(|(inner, outer)| Some((inner, &self.hierarchy[(*outer)?].0)))
    }

    /// The name and the text of each attribute that has a value.
    pub(super) fn values<'s>(
        &'s self,
        object: &'s Object,
    ) -> impl Iterator<Item = (&'s str, String)> {
        object.values.iter().filter_map(|value| {
            let lines =
                value.text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
            let mut text = Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n");
            text +=
                &Vec::from_iter(value.choices.iter().map(|choice| self.name(choice))).join(", ");
            (!text.is_empty()).then(|| (self.name(&value.definition), text))
        })
    }

    fn value(&mut self) -> Option<&mut AttributeValue> {
        self.objects.last_mut()?.values.last_mut()
    }

    fn open_outside(&mut self, element: &Element) -> Result<Place, Diagnostic> {
        let [identifier, long_name] = element.attributes(["IDENTIFIER", "LONG-NAME"])?;
        let long_name = long_name.map(String::from).filter(|name| !name.trim().is_empty());
        Ok(match element.name() {
            "SPEC-OBJECT" => {
                let identifier = identifier.ok_or_else(|| element.lacks("IDENTIFIER"))?.into();
                let line = element.line();
                self.objects.push(Object { line, identifier, long_name, ..Object::default() });
                Place::Within(Part::Object)
            }
            "SPEC-RELATION" => {
                self.relations.push(Relation::default());
                Place::Within(Part::Relation)
            }
            "SPEC-HIERARCHY" => {
                self.hierarchy.push((String::new(), self.open.last().copied()));
                self.open.push(self.hierarchy.len() - 1);
                Place::Hierarchy
            }
            "TOOL-EXTENSIONS" => Place::Ignored,
            _ => {
                self.names.extend(identifier.map(String::from).zip(long_name));
                Place::Outside
            }
        })
    }

    fn open_within(&mut self, part: Part, element: &Element) -> Result<Place, Diagnostic> {
        let name = element.name();
        Ok(match (part, name) {
            (Part::Object, "SPEC-OBJECT-TYPE-REF") => Place::Reference(Slot::ObjectType),
            (Part::Object, _) if name.starts_with("ATTRIBUTE-VALUE-") => {
                let [text] = element.attributes(["THE-VALUE"])?;
                let value =
                    AttributeValue { text: text.unwrap_or_default().into(), ..Default::default() };
                if let Some(object) = self.objects.last_mut() {
                    object.values.push(value);
                }
                Place::Within(Part::Value)
            }
            (Part::Value, "THE-VALUE") => Place::Markup { is_block: false },
            (Part::Value, "THE-ORIGINAL-VALUE") => Place::Ignored,
            (Part::Value, "ENUM-VALUE-REF") => Place::Reference(Slot::Choice),
            (Part::Value, _) if name.ends_with("-REF") => Place::Reference(Slot::Definition),
            (Part::Relation, "SPEC-RELATION-TYPE-REF") => Place::Reference(Slot::RelationType),
            (Part::Relation, "SOURCE") => Place::Within(Part::Source),
            (Part::Relation, "TARGET") => Place::Within(Part::Target),
            (Part::Source, "SPEC-OBJECT-REF") => Place::Reference(Slot::Source),
            (Part::Target, "SPEC-OBJECT-REF") => Place::Reference(Slot::Target),
            (Part::Hierarchy, "SPEC-OBJECT-REF") => Place::Reference(Slot::Nested),
            (Part::Hierarchy, "SPEC-HIERARCHY") => return self.open_outside(element),
            _ => Place::Within(part),
        })
    }

    fn fill(&mut self, slot: Slot, identifier: String) -> Option<()> {
        match slot {
            Slot::ObjectType => self.objects.last_mut()?.kind = identifier,
            Slot::Definition => self.value()?.definition = identifier,
            Slot::Choice => self.value()?.choices.push(identifier),
            Slot::RelationType => self.relations.last_mut()?.kind = identifier,
            Slot::Source => self.relations.last_mut()?.source = identifier,
            Slot::Target => self.relations.last_mut()?.target = identifier,
            Slot::Nested => self.hierarchy[*self.open.last()?].0 = identifier,
        }
        Some(())
    }

    fn write(&mut self, sign: &str) {
        self.value().into_iter().for_each(|value| value.text.push_str(sign));
    }
}

impl Visitor for Document {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        match parent {
            Place::Document if element.name() == "REQ-IF" => Ok(Place::Outside),
            Place::Document => Err(element.is_not("ReqIF")),
            Place::Outside => self.open_outside(element),
            Place::Within(part) => self.open_within(part, element),
            Place::Hierarchy => self.open_within(Part::Hierarchy, element),
            Place::Markup { .. } => {
                let is_block = is_among(BLOCKS, element.name());
                // Markup that changes the meaning leaves a sign, so that `10<sup>3</sup>` is not 103.
                self.write(match element.name() {
                    "del" | "s" | "strike" => return Ok(Place::Ignored),
                    "sup" => "^",
                    "sub" => "_",
                    "object" | "img" => " [attachment] ",
                    _ if is_block => "\n",
                    _ => "",
                });
                Ok(Place::Markup { is_block })
            }
            Place::Reference(_) | Place::Ignored => Ok(Place::Ignored),
        }
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        match place {
            Place::Reference(slot) => {
                let identifier = take(&mut self.reference).trim().to_owned();
                self.fill(slot, identifier);
            }
            Place::Markup { is_block: true } => self.write("\n"),
            Place::Hierarchy => drop(self.open.pop()),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        match place {
            Place::Reference(_) => Some(&mut self.reference),
            Place::Markup { .. } => Some(&mut self.value()?.text),
            _ => None,
        }
    }
}
