//! Reading the reply to `whole.read`, whose lists may be plain, in runs or packed.

use std::{fmt, iter, marker::PhantomData};

use serde::{Deserialize, Deserializer, de};

use super::{MATERIAL, Voxels, packed};
use crate::{
    log::{
        Run,
        real::{self, Reals, Single},
    },
    space::cast,
};

/// In all the lists of one reply, since a run of any length takes a few bytes.
const MAX_ITEMS: usize = 1 << 26;

impl<'de> Deserialize<'de> for Voxels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Lists)
    }
}

struct Lists;

impl<'de> de::Visitor<'de> for Lists {
    type Value = Voxels;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of lists")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut lists: A) -> Result<Voxels, A::Error> {
        let (mut voxels, room) = (Voxels::default(), &mut { MAX_ITEMS });
        while let Some(name) = lists.next_key::<String>()? {
            match &*name {
                MATERIAL => voxels.material = lists.next_value_seed(List(room, PhantomData))?,
                "density" => voxels.density = lists.next_value_seed(List(room, PhantomData))?,
                _ => _ = voxels.lists.insert(name, lists.next_value_seed(List(room, PhantomData))?),
            }
        }
        Ok(voxels)
    }
}

/// What a list has for a cell that is loaded.
trait Value: packed::Item {
    fn of(number: f32) -> Result<Self, String>;
}

impl Value for f32 {
    fn of(number: f32) -> Result<f32, String> {
        Ok(number)
    }
}

impl Value for u16 {
    fn of(number: f32) -> Result<u16, String> {
        let whole =
            u16::try_from(cast::truncate(number.into())).ok().filter(|whole| f32::from(*whole) == number);
        whole.ok_or_else(|| format!("`material` contains {number}, which is not a valid material number"))
    }
}

/// With the number of items that there is still room for.
struct List<'a, T>(&'a mut usize, PhantomData<T>);

impl<'de, T: Value> de::DeserializeSeed<'de> for List<'_, T> {
    type Value = Vec<Option<T>>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_newtype_struct(real::SERDE_NAME_LIST, self)
    }
}

impl<'de, T: Value> de::Visitor<'de> for List<'_, T> {
    type Value = Vec<Option<T>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        packed::unpack(text)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Run(count, number)) = items.next_element::<Run<Option<Single>>>()? {
            let count = cast::index(count);
            let too_long = || de::Error::custom(format!("its lists have more than {MAX_ITEMS} items"));
            *self.0 = self.0.checked_sub(count).ok_or_else(too_long)?;
            let value = number.map(f32::load).map(T::of).transpose().map_err(de::Error::custom)?;
            list.extend(iter::repeat_n(value, count));
        }
        Ok(list)
    }
}
