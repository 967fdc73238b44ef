//! Lists with a value for each sample, in which a run of equal values costs little.

use std::{collections::HashMap, fmt, iter, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
};

use super::{MAX_MATERIALS, MAX_VALUES, real::Real};
use crate::space::cast;

/// In one list, with room for the operation's other fields in either encoding.
pub(super) const MAX_SAMPLES: usize = MAX_VALUES - 64;
/// A deserializer that can tell `[count, value]` from a value knows an item by this newtype name.
pub(super) const SERDE_NAME: &str = "redig::Run";

const RUN: &str = "a run is [count, value], with a count of 1 or more";

/// A material for each sample of a `base` or a `write`.
///
/// ```
/// use redig::log::MaterialList;
///
/// let list = MaterialList::from_iter(["stone", "air", "stone"]);
/// assert_eq!((list.len(), list.get(1)), (3, Some("air")));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MaterialList {
    /// In the order of their first use.
    names: Vec<String>,
    /// For each sample, the place of its name.
    places: Vec<u32>,
}

impl MaterialList {
    /// The number of samples.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The material of the sample in that place.
    pub fn get(&self, at: usize) -> Option<&str> {
        Some(&self.names[cast::index(*self.places.get(at)?)])
    }

    /// The material of each sample.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.places.iter().map(|place| &*self.names[cast::index(*place)])
    }

    /// Each name that it has, once.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// What `convert` gives for each sample's material. It is called once for each name.
    pub(crate) fn map<T: Copy>(&self, convert: impl FnMut(&str) -> T) -> Vec<T> {
        let converted = Vec::from_iter(self.names().map(convert));
        self.places.iter().map(|place| converted[cast::index(*place)]).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.places[..])
            + self.names().map(|name| size_of::<String>() + name.len()).sum::<usize>()
    }

    /// For text.
    pub(super) fn in_runs(&self) -> Vec<Run<&str>> {
        let name = |place: u32| &*self.names[cast::index(place)];
        runs(&self.places, PartialEq::eq).map(|(count, place)| Run(count, name(place))).collect()
    }

    pub(super) fn stored(&self) -> StoredMaterials {
        StoredMaterials { names: self.names.join("\n"), runs: runs(&self.places, PartialEq::eq).collect() }
    }
}

impl<S: AsRef<str>> FromIterator<S> for MaterialList {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut builder = MaterialListBuilder::default();
        for name in names {
            builder.push(1, name.as_ref());
        }
        builder.list
    }
}

impl Serialize for MaterialList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for MaterialList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = MaterialListBuilder::default();
        read(deserializer, |count, name: String| builder.push(count, &name))?;
        Ok(builder.list)
    }
}

#[derive(Default)]
struct MaterialListBuilder {
    list: MaterialList,
    places: HashMap<String, u32>,
}

impl MaterialListBuilder {
    fn push(&mut self, count: usize, name: &str) {
        let place = self.places.get(name).copied().unwrap_or_else(|| {
            let place = cast::place(self.list.names.len());
            self.list.names.push(name.to_owned());
            self.places.insert(name.to_owned(), place);
            place
        });
        self.list.places.extend(iter::repeat_n(place, count));
    }
}

/// A [`MaterialList`] in a binary log.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredMaterials {
    /// One a line. A list of strings could take many times its record's size in memory.
    names: String,
    /// A count, and the place of a name.
    runs: Vec<(u32, u32)>,
}

impl StoredMaterials {
    pub(super) fn load(&self) -> Option<MaterialList> {
        let names = Vec::from_iter(self.names.split('\n').take(MAX_MATERIALS + 1));
        let mut builder = MaterialListBuilder::default();
        for (count, place) in within_limit(&self.runs)? {
            builder.push(count, names.get(cast::index(place))?);
        }
        Some(builder.list)
    }
}

/// Each run's count and value.
pub(super) fn runs<T: Copy>(
    values: &[T],
    same: impl FnMut(&T, &T) -> bool,
) -> impl Iterator<Item = (u32, T)> {
    values.chunk_by(same).map(|run| (cast::place(run.len()), run[0]))
}

/// Stored runs, unless they hold more samples than a list may.
pub(super) fn within_limit<T: Copy>(runs: &[(u32, T)]) -> Option<impl Iterator<Item = (usize, T)>> {
    let total: u64 = runs.iter().map(|(count, _)| u64::from(*count)).sum();
    (cast::index(total) <= MAX_SAMPLES)
        .then(|| runs.iter().map(|(count, value)| (cast::index(*count), *value)))
}

/// An item of a list in text: `[count, value]`, or for a count of 1 the value alone.
pub(crate) struct Run<T>(pub u32, pub T);

impl<T: Serialize> Serialize for Run<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Run(1, value) => value.serialize(serializer),
            Run(count, value) => (count, value).serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Run<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ValueOrPair<T>(PhantomData<T>);

        impl<'de, T: DeserializeOwned> de::Visitor<'de> for ValueOrPair<T> {
            type Value = Run<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value, or a run as [count, value]")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Run<T>, D::Error> {
                T::deserialize(inner).map(|value| Run(1, value))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut pair: A) -> Result<Run<T>, A::Error> {
                let Ok(Some(count @ 1..)) = pair.next_element() else { return Err(de::Error::custom(RUN)) };
                match (pair.next_element()?, pair.next_element()?) {
                    (Some(value), None::<de::IgnoredAny>) => Ok(Run(count, value)),
                    _ => Err(de::Error::custom(RUN)),
                }
            }
        }

        deserializer.deserialize_newtype_struct(SERDE_NAME, ValueOrPair(PhantomData))
    }
}

/// Gives `push` each run of a list in text. It stops before the list has outgrown the limit.
fn read<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
    push: impl FnMut(usize, T),
) -> Result<(), D::Error> {
    struct Items<T, F>(F, PhantomData<T>);

    impl<'de, T: DeserializeOwned, F: FnMut(usize, T)> de::Visitor<'de> for Items<T, F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
            let mut total = 0_u64;
            while let Some(Run(count, value)) = items.next_element()? {
                total += u64::from(count);
                if cast::index(total) <= MAX_SAMPLES {
                    self.0(cast::index(count), value);
                }
            }
            if cast::index(total) <= MAX_SAMPLES { Ok(()) } else { Err(de::Error::custom(too_long(total))) }
        }
    }

    deserializer.deserialize_seq(Items(push, PhantomData))
}

pub(super) fn too_long(count: u64) -> String {
    format!("a list may hold {MAX_SAMPLES} samples, and this one has {count}: split it into several")
}

/// A list of densities: with runs in text, and plain in postcard.
pub(super) fn densities<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<f64>>, D::Error> {
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer).map(Some);
    }
    let mut all = Vec::new();
    read(deserializer, |count, Real(density)| all.extend(iter::repeat_n(density, count)))?;
    Ok(Some(all))
}
