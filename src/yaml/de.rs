//! Reads Rust types out of the tree with serde. An error carries the origin of its value.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Deref;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::{Error, Node, Type, Value};
use crate::finding::Origin;
use crate::finding::wording::{nearest, one_of};

impl Node {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(self)
    }
}

/// A typed view of a node, with the node itself: rules read the view, and output gets the node
/// untouched.
#[derive(Debug, Clone, Default)]
pub struct Sourced<T> {
    view: T,
    pub node: Node,
}

impl<T> Sourced<T> {
    /// `None` where it is unset or empty, which the charts treat alike.
    pub fn non_empty(&self) -> Option<&T> {
        (!self.node.is_empty()).then_some(&self.view)
    }
}

impl<T> Deref for Sourced<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.view
    }
}

impl<T> Serialize for Sourced<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.node.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Sourced<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let node = Node::deserialize(deserializer)?;
        let view = node.read().map_err(|error| de::Error::custom(error.cause))?;
        Ok(Self { view, node })
    }
}

// serde's data model has no place for an origin, so a node is handed over beside it.
const WHOLE_NODE: &str = "$Node";
thread_local!(static HANDED_OVER: Cell<Option<Node>> = const { Cell::new(None) });

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_unit_struct(WHOLE_NODE, de::IgnoredAny)?;
        HANDED_OVER.take().ok_or_else(|| de::Error::custom("only a tree holds nodes"))
    }
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause.to_string(), "correct this value", Origin::Default)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("{field} is missing"), format!("add {field}"), Origin::Default)
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("{field} is not a key here"), choose(field, known), Origin::Default)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("{word} is not a choice here"), choose(word, known), Origin::Default)
    }
}

fn choose(word: &str, known: &[&str]) -> String {
    let slip = nearest(word, known.iter().copied());
    format!("write {}", slip.map_or_else(|| one_of(known), str::to_owned))
}

impl Node {
    fn locate<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| match error.origin {
            Origin::Default => Error { origin: self.origin.clone(), ..error },
            Origin::Written(_) => error,
        })
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        &self,
        visitor: V,
        keep: fn(&Node) -> bool,
    ) -> Result<V::Value, Error> {
        if !(self.is_map() || self.is_unknown() || self.is_null()) {
            return Err(Error::expected("a map", self));
        }
        let entries = self.entries().iter().filter(|entry| keep(&entry.node));
        let entries = entries.map(|entry| (Name(entry), &entry.node));
        self.locate(visitor.visit_map(MapDeserializer::new(entries)))
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.as_int() {
                Some(number) => self.locate(visitor.visit_i64(number)),
                None if self.is_unknown() => visitor.visit_i64(0),
                None => Err(Error::expected("a whole number", self)),
            }
        }
    )*};
}

/// An unknown value reads as unset, or as its type's zero where it cannot be unset.
impl<'de> Deserializer<'de> for &Node {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.locate(match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Unknown(written) => written.deserialize_any(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.visit_entries(visitor, |node| !node.is_null()),
            Value::Scalar(scalar) => match (scalar.whole(), scalar.kind) {
                (Some(number), _) => visitor.visit_i64(number),
                (_, Type::Float(number)) => visitor.visit_f64(number),
                (_, Type::Bool(flag)) => visitor.visit_bool(flag),
                _ => visitor.visit_str(&scalar.text),
            },
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_null() || self.is_unknown() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.as_bool() {
            Some(flag) => visitor.visit_bool(flag),
            None if self.is_unknown() => visitor.visit_bool(false),
            None => Err(Error::expected("true or false", self)),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.as_str() {
            Some(text) => self.locate(visitor.visit_str(text)),
            None if self.is_unknown() => visitor.visit_str(""),
            None => Err(Error::expected("text", self)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if !(self.is_list() || self.is_unknown() || self.is_null()) {
            return Err(Error::expected("a list", self));
        }
        visitor.visit_seq(SeqDeserializer::new(self.items().iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit_entries(visitor, |node| !node.is_null() && !node.is_unknown())
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.visit_entries(visitor, |node| !node.is_null())
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let word = self.as_str().ok_or_else(|| Error::expected("a word", self))?;
        self.locate(visitor.visit_enum(word.into_deserializer()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == WHOLE_NODE {
            HANDED_OVER.set(Some(self.clone()));
        }
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    whole_numbers!(deserialize_i32 deserialize_i64 deserialize_u32);

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 u64 f32 f64 char str bytes byte_buf unit tuple tuple_struct identifier
    }
}

impl IntoDeserializer<'_, Error> for &Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An entry's name, so that an unknown one is reported where it stands.
struct Name<'a>(&'a super::Entry);

impl<'de> Deserializer<'de> for Name<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let located = |error| Error { origin: self.0.origin.clone(), ..error };
        visitor.visit_str(&self.0.name).map_err(located)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Name<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
