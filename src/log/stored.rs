//! Reading an operation's fields from postcard. A record that ends before an optional field lacks it, so a later
//! version can add one at the end of any operation.

use std::iter;

use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, IntoDeserializer, SeqAccess,
    value::{MapAccessDeserializer, MapDeserializer, SeqAccessDeserializer},
};

/// The bytes that are still to be read.
struct Fields<'a, 'de>(&'a mut &'de [u8]);

impl<'de> SeqAccess<'de> for Fields<'_, 'de> {
    type Error = postcard::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> postcard::Result<Option<S::Value>> {
        if self.0.is_empty() {
            // An `Option` takes the unit for `None`, and any other type refuses it.
            return seed.deserialize(().into_deserializer()).map(Some);
        }
        let mut input = postcard::Deserializer::from_bytes(self.0);
        let value = seed.deserialize(&mut input)?;
        *self.0 = input.finalize()?;
        Ok(Some(value))
    }
}

/// The struct that takes all of `bytes`.
pub(crate) fn fields<T: DeserializeOwned>(mut bytes: &[u8]) -> Option<T> {
    let value = T::deserialize(SeqAccessDeserializer::new(Fields(&mut bytes))).ok();
    value.filter(|_| bytes.is_empty())
}

/// The same for an enum, of the variant that `key` names or numbers.
pub(crate) fn variant<'de, T: Deserialize<'de>>(
    key: impl IntoDeserializer<'de, postcard::Error>,
    mut bytes: &'de [u8],
) -> Option<T> {
    let entry = iter::once((key, SeqAccessDeserializer::new(Fields(&mut bytes))));
    let value = T::deserialize(MapAccessDeserializer::new(MapDeserializer::new(entry))).ok();
    value.filter(|_| bytes.is_empty())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::{
        log::{Encoding, Op, Reader, Writer},
        space::Cell,
    };

    /// A `block` as a later version may have it.
    #[derive(Debug, PartialEq, Deserialize)]
    struct LaterBlock {
        cell: Cell,
        solid: bool,
        material: Option<String>,
        light: Option<u8>,
    }

    /// The body of each record of the golden log, with the operation that it is read as.
    fn golden() -> Vec<(&'static [u8], Op)> {
        let file = include_bytes!("../../tests/golden/every-operation.redig");
        let mut rest = &file[16..];
        let records = Reader::new(&file[..], "golden").map(|record| {
            let length = usize::try_from(u32::from_le_bytes(*rest.first_chunk().unwrap())).unwrap();
            let body = &rest[8..][..length];
            rest = &rest[8 + length + 4..];
            (body, record.unwrap().op)
        });
        records.collect()
    }

    #[test]
    fn a_golden_record_lacks_the_fields_that_a_later_version_adds() {
        let blocks = Vec::from_iter(golden().into_iter().filter(|(_, op)| matches!(op, Op::Block(_))));
        assert!(!blocks.is_empty());
        for (body, op) in blocks {
            let Op::Block(block) = op else { unreachable!() };
            let lacking = LaterBlock { cell: block.cell, solid: block.solid, material: None, light: None };
            let longer = [&body[1..], b"\x01\x04sand"].concat();
            assert_eq!(fields::<LaterBlock>(&longer).unwrap().material.unwrap(), "sand");
            assert_eq!(fields(&body[1..]), Some(lacking));
            assert_eq!(fields::<LaterBlock>(&longer[..longer.len() - 1]), None);
            let lit = [&longer[..], b"\x01\x0f"].concat();
            assert_eq!(variant::<Op>("block", &lit), None, "this version is too old for that");
        }
    }

    #[test]
    fn a_golden_record_can_lose_only_optional_fields_at_its_end() {
        let mut shortened = Vec::new();
        for (body, op) in golden() {
            for end in 1..body.len() {
                let Some(read) = variant::<Op>(op.name(), &body[1..end]) else { continue };
                assert!(matches!(op, Op::Leaf(_) | Op::Tile(_) | Op::Expect(_) | Op::Saw(_)), "{op:?}");
                if body[end..].iter().all(|byte| *byte == 0) {
                    assert_eq!(format!("{read:?}"), format!("{op:?}"));
                    shortened.push(op.name());
                }
            }
        }
        assert!(["leaf", "expect", "saw"].iter().all(|name| shortened.contains(name)), "{shortened:?}");
    }

    #[test]
    fn every_golden_record_starts_with_the_tag_of_its_row() {
        let mut writer = Writer::new(Vec::new(), Encoding::Binary).unwrap();
        let mut tags = std::collections::BTreeSet::new();
        for (body, op) in golden() {
            assert_eq!(body[0], op.tag());
            tags.insert(op.tag());
            writer.write(&op).unwrap();
        }
        assert!(tags.into_iter().eq(0..28));
        assert_eq!(writer.finish().unwrap(), include_bytes!("../../tests/golden/every-operation.redig"));
    }
}
