//! Field values that JSON has no plain form for: leaf keys, and opaque JSON.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::MAX_RECORD_BYTES;

/// The name of an object in the tree. Numbers sort before names, and `7` is not `"7"`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub enum Key {
    /// A whole number, wide enough for any signed or unsigned 64-bit id.
    Number(i128),
    /// Any text.
    Name(String),
}

impl Key {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Key>() + if let Key::Name(name) = self { name.len() } else { 0 }
    }
}

impl From<i64> for Key {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            _ if !serializer.is_human_readable() => Key::serialize(self, serializer),
            Key::Number(number) => serializer.serialize_i128(*number),
            Key::Name(name) => serializer.serialize_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrName;
        impl de::Visitor<'_> for NumberOrName {
            type Value = Key;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number or a name")
            }

            fn visit_i64<E>(self, number: i64) -> Result<Key, E> {
                Ok(number.into())
            }

            fn visit_u64<E>(self, number: u64) -> Result<Key, E> {
                Ok(Key::Number(number.into()))
            }

            fn visit_i128<E>(self, number: i128) -> Result<Key, E> {
                Ok(Key::Number(number))
            }

            fn visit_str<E>(self, name: &str) -> Result<Key, E> {
                Ok(name.into())
            }
        }
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(NumberOrName)
        } else {
            Key::deserialize(deserializer)
        }
    }
}

/// Any JSON value, kept as text so that its numbers and the order of its keys reach the user's engine
/// untouched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(String);

impl Json {
    pub(super) const SERDE_NAME: &str = "redig::Json";

    /// Takes JSON text, or gives `None` if it is not one value that a log can hold.
    pub fn new(text: &str) -> Option<Json> {
        super::text::compact(text).map(Json)
    }

    /// The value, on one line.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Json {
    fn default() -> Self {
        Json("null".to_owned())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serde_json::from_str::<&RawValue>(&self.0).map_err(ser::Error::custom)?.serialize(serializer)
        } else {
            serializer.serialize_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn checked<E: de::Error>(json: Option<Json>) -> Result<Json, E> {
            json.ok_or_else(|| E::custom("the text is not a single JSON value within a log's limits"))
        }

        struct Newtype;
        impl<'de> de::Visitor<'de> for Newtype {
            type Value = Json;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("JSON")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Json, E> {
                checked(Json::new(text))
            }

            /// Only a deserializer that knows the newtype's name comes this way, with text that is compact already.
            fn visit_string<E: de::Error>(self, text: String) -> Result<Json, E> {
                checked((text.len() <= MAX_RECORD_BYTES).then_some(Json(text)))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Json, D::Error> {
                self.visit_str(Box::<RawValue>::deserialize(inner)?.get())
            }
        }

        if deserializer.is_human_readable() {
            deserializer.deserialize_newtype_struct(Self::SERDE_NAME, Newtype)
        } else {
            checked(Json::new(&String::deserialize(deserializer)?))
        }
    }
}
