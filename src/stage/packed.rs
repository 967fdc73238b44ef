//! Long lists of numbers, for `#[serde(with = "packed")]`. The protocol may have one as a string: the base64 of its
//! little-endian bytes.

use std::{cell::Cell, collections::BTreeMap, fmt, io, marker::PhantomData, sync::LazyLock};

use base64::{Engine, engine::general_purpose::PAD_INDIFFERENT};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, de::DeserializeOwned};

use crate::log::real::{self, Reals, Single};

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<base64::engine::Simd> =
    LazyLock::new(|| base64::engine::Simd::standard(PAD_INDIFFERENT));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD_INDIFFERENT));

thread_local! {
    // A serializer has no other way to tell the fields of a derived `Serialize`.
    static IS_PACKING: Cell<bool> = const { Cell::new(false) };
}

/// Appends JSON, with its lists packed or plain.
#[cfg_attr(not(feature = "replay"), expect(dead_code))]
pub(crate) fn write_json(line: &mut Vec<u8>, value: &(impl Serialize + ?Sized), is_packed: bool) {
    IS_PACKING.set(is_packed);
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(line, BytesInBase64));
    IS_PACKING.set(false);
    written.expect("the protocol has only string keys");
}

struct BytesInBase64;

impl serde_json::ser::Formatter for BytesInBase64 {
    fn write_byte_array<W: io::Write + ?Sized>(&mut self, writer: &mut W, bytes: &[u8]) -> io::Result<()> {
        write!(writer, "\"{}\"", BASE64.encode(bytes))
    }
}

/// An item of a list.
pub(crate) trait Item: Copy {
    /// How it is written in a plain list.
    type Plain: Serialize + DeserializeOwned;
    /// For messages.
    const NAME: &str;
    const BYTES: usize;

    fn to_plain(self) -> Self::Plain;
    fn from_plain(plain: Self::Plain) -> Self;
    fn put(self, bytes: &mut [u8]);
    fn get(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($type:ty: $plain:ty, $to_plain:expr, $from_plain:expr;)*) => {$(
        impl Item for $type {
            type Plain = $plain;
            const NAME: &str = stringify!($type);
            const BYTES: usize = size_of::<Self>();

            fn to_plain(self) -> $plain {
                $to_plain(&self)
            }

            fn from_plain(plain: $plain) -> Self {
                $from_plain(plain)
            }

            fn put(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            fn get(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("it is given one item"))
            }
        }
    )*};
}
numbers! {
    f32: Single, f32::store, f32::load;
    u16: u16, u16::clone, u16::from;
    u32: u32, u32::clone, u32::from;
}

impl Item for [f32; 3] {
    type Plain = [Single; 3];
    const NAME: &str = "three f32";
    const BYTES: usize = 12;

    fn to_plain(self) -> [Single; 3] {
        self.store()
    }

    fn from_plain(plain: [Single; 3]) -> Self {
        Self::load(plain)
    }

    fn put(self, bytes: &mut [u8]) {
        bytes.chunks_exact_mut(4).zip(self).for_each(|(bytes, number)| number.put(bytes));
    }

    fn get(bytes: &[u8]) -> Self {
        [f32::get(&bytes[..4]), f32::get(&bytes[4..8]), f32::get(&bytes[8..])]
    }
}

/// `None` has every bit set, which is no material's number, and a NaN that arithmetic does not make.
impl<T: Item> Item for Option<T> {
    type Plain = Option<T::Plain>;
    const NAME: &str = T::NAME;
    const BYTES: usize = T::BYTES;

    fn to_plain(self) -> Self::Plain {
        self.map(T::to_plain)
    }

    fn from_plain(plain: Self::Plain) -> Self {
        plain.map(T::from_plain)
    }

    fn put(self, bytes: &mut [u8]) {
        match self {
            Some(item) => item.put(bytes),
            None => bytes.fill(u8::MAX),
        }
    }

    fn get(bytes: &[u8]) -> Self {
        (bytes != &[u8::MAX; 12][..Self::BYTES]).then(|| T::get(bytes))
    }
}

/// A list, or some by name.
pub(crate) trait Lists: Sized {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

impl<T: Item> Lists for Vec<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !IS_PACKING.get() {
            return serializer.collect_seq(self.iter().map(|item| item.to_plain()));
        }
        let mut bytes = vec![0; self.len() * T::BYTES];
        bytes.chunks_exact_mut(T::BYTES).zip(self).for_each(|(bytes, item)| item.put(bytes));
        serializer.serialize_bytes(&bytes)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_newtype_struct(real::SERDE_NAME_LIST, PackedOrPlain(PhantomData))
        } else {
            deserializer.deserialize_seq(PackedOrPlain(PhantomData))
        }
    }
}

impl<T: Lists> Lists for BTreeMap<String, T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, list)| (name, Packed(list))))
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lists = BTreeMap::<String, Packed<T>>::deserialize(deserializer)?;
        Ok(lists.into_iter().map(|(name, Packed(list))| (name, list)).collect())
    }
}

/// For lists that are no field of a struct.
pub(crate) struct Packed<T>(pub T);

impl<T: Lists> Serialize for Packed<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.write(serializer)
    }
}

impl<'de, T: Lists> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(deserializer).map(Packed)
    }
}

pub(super) fn serialize<T: Lists, S: Serializer>(lists: &T, serializer: S) -> Result<S::Ok, S::Error> {
    lists.write(serializer)
}

pub(super) fn deserialize<'de, T: Lists, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::read(deserializer)
}

pub(super) fn unpack<T: Item, E: de::Error>(text: &str) -> Result<Vec<T>, E> {
    let bytes = BASE64.decode(text).map_err(|_| E::custom("a packed list is not valid base64"))?;
    if bytes.len() % T::BYTES != 0 {
        let (count, size, name) = (bytes.len(), T::BYTES, T::NAME);
        return Err(E::custom(format!(
            "a packed list has {count} bytes, which is not a multiple of {size}, the size of {name}"
        )));
    }
    Ok(bytes.chunks_exact(T::BYTES).map(T::get).collect())
}

struct PackedOrPlain<T>(PhantomData<T>);

impl<'de, T: Item> de::Visitor<'de> for PackedOrPlain<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Vec<T>, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        unpack(text)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            list.push(T::from_plain(item));
        }
        Ok(list)
    }
}
