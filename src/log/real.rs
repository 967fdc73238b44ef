//! Floats that may not be finite, for `#[serde(with = "real")]`. Text has "nan", "inf" and "-inf" for those.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::space::cast;

/// A deserializer that reads every spelling of a number knows one by these newtype names.
pub(super) const SERDE_NAME: &str = "redig::Real";
pub(super) const SERDE_NAME_F32: &str = "redig::Single";
/// And by this one, a list of numbers that may be packed into a string.
pub(crate) const SERDE_NAME_LIST: &str = "redig::List";

#[derive(Clone, Copy)]
pub(crate) struct Real(pub(super) f64);

#[derive(Clone, Copy)]
pub(crate) struct Single(f32);

/// A float, or some shape of them.
pub(crate) trait Reals {
    type Stored: Serialize + de::DeserializeOwned;

    fn store(&self) -> Self::Stored;
    fn load(stored: Self::Stored) -> Self;
}

impl Reals for f64 {
    type Stored = Real;

    fn store(&self) -> Real {
        // One NaN, so that equal logs have equal bytes.
        Real(if self.is_nan() { f64::NAN } else { *self })
    }

    fn load(stored: Real) -> f64 {
        stored.0
    }
}

impl<T: Reals, const N: usize> Reals for [T; N]
where
    [T::Stored; N]: Serialize + de::DeserializeOwned,
{
    type Stored = [T::Stored; N];

    fn store(&self) -> Self::Stored {
        self.each_ref().map(T::store)
    }

    fn load(stored: Self::Stored) -> Self {
        stored.map(T::load)
    }
}

impl Reals for f32 {
    type Stored = Single;

    fn store(&self) -> Single {
        Single(*self)
    }

    fn load(stored: Single) -> f32 {
        stored.0
    }
}

impl<T: Reals> Reals for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }

    fn load(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::load).collect()
    }
}

impl<T: Reals> Reals for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn load(stored: Self::Stored) -> Self {
        stored.map(T::load)
    }
}

pub(crate) fn serialize<T: Reals, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.store().serialize(serializer)
}

pub(crate) fn deserialize<'de, T: Reals, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::Stored::deserialize(deserializer).map(T::load)
}

impl Serialize for Real {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if value.is_finite() || !serializer.is_human_readable() => serializer.serialize_f64(value),
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            _ => serializer.serialize_str("nan"),
        }
    }
}

impl<'de> Deserialize<'de> for Real {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_newtype_struct(SERDE_NAME, NumberOrName).map(Real)
        } else {
            f64::deserialize(deserializer).map(Real)
        }
    }
}

impl Serialize for Single {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() || !serializer.is_human_readable() {
            serializer.serialize_f32(self.0)
        } else {
            Real(self.0.into()).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Single {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer
                .deserialize_newtype_struct(SERDE_NAME_F32, NumberOrName)
                .map(cast::single)
                .map(Single)
        } else {
            f32::deserialize(deserializer).map(Single)
        }
    }
}

struct NumberOrName;

impl<'de> de::Visitor<'de> for NumberOrName {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<f64, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }
}
