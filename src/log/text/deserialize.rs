//! Feeds serde from a parsed tree, strictly: a list is never a struct, and an unknown field is never passed
//! over.

#![expect(clippy::wildcard_enum_match_arm, reason = "over JSON values")]

use std::{borrow::Cow, fmt::Display, str::FromStr};

use serde::de::{
    self, DeserializeSeed, IntoDeserializer, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};

use super::{
    number::{self, NotWhole},
    parse::{brief, duplicate},
    tree::{Kind, Member, Node},
};
use crate::{
    log::{
        Json,
        error::{Problem, suggest},
        real, runs,
    },
    space::{Coord, cast},
};

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Problem::new(message.to_string())
    }

    fn invalid_type(found: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Problem::new(format!("invalid type: {}, expected {wanted}", brief(&found.to_string())))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Problem::new(format!("unknown value `{}`", brief(name))).help(suggest(name, known))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    node: Node<'a>,
    /// The operation or field that this is the value of.
    name: &'a str,
}

impl<'a> Value<'a> {
    pub(super) fn new(node: Node<'a>) -> Self {
        Self { node, name: "" }
    }

    #[inline]
    fn place<T>(self, result: Result<T, Problem>) -> Result<T, Problem> {
        result.map_err(|problem| problem.at(self.node.start()))
    }

    #[cold]
    fn wrong(self, wanted: &str) -> Problem {
        let found = match self.node.kind() {
            Kind::List(items) => format!("a list of {}", items.count()),
            Kind::Object(_) => "an object".to_owned(),
            Kind::Number(digits) => brief(digits),
            _ => brief(&self.node.compact()),
        };
        let subject =
            if self.name.is_empty() { "expected".to_owned() } else { format!("`{}` takes", self.name) };
        Problem::new(format!("{subject} {wanted}, not {found}")).at(self.node.start())
    }

    /// A number's text, quoted or bare, and its nearest f64.
    fn number(self, wanted: &str) -> Result<(Cow<'a, str>, f64), Problem> {
        let digits = match self.node.kind() {
            Kind::Number(digits) => Cow::Borrowed(digits),
            Kind::Text(text) => Cow::Owned(text.trim().to_owned()),
            _ => return Err(self.wrong(wanted)),
        };
        match number::float(&digits) {
            Some(value) => Ok((digits, value)),
            None if digits.contains(',') => Err(self.wrong(wanted).help("write 2.5, not 2,5")),
            None => Err(self.wrong(wanted)),
        }
    }

    fn whole<T: TryFrom<i128> + Display + FromStr>(self, min: T, max: T) -> Result<T, Problem> {
        if let Some(digits) = self.node.digits()
            && let Ok(plain) = digits.parse()
        {
            return Ok(plain);
        }
        match number::whole(&self.number("a whole number")?.0).map(T::try_from) {
            Ok(Ok(value)) => Ok(value),
            Err(NotWhole::Fraction) => Err(self.wrong("a whole number")),
            _ => Err(self.wrong(&format!("a whole number from {min} to {max}"))),
        }
    }

    /// The members of an object under the names in `fields`, whatever their letter case.
    fn fields(self, fields: &'static [&'static str]) -> Result<Vec<(&'static str, Value<'a>)>, Problem> {
        let Kind::Object(members) = self.node.kind() else { return Err(self.wrong("an object")) };
        let mut found: Vec<(&str, Value<'_>)> = Vec::with_capacity(fields.len());
        for member in members {
            let Some(field) = find(fields, &member.key) else {
                let within =
                    if self.name.is_empty() { String::new() } else { format!(" in `{}`", self.name) };
                let message = format!("unknown field `{}`{within}", brief(&member.key));
                return Err(Problem::new(message).help(suggest(&member.key, fields)).at(member.start));
            };
            if found.iter().any(|(earlier, _)| *earlier == field) {
                return Err(duplicate(&member.key, member.start));
            }
            found.push((field, Value { node: member.value, name: field }));
        }
        Ok(found)
    }
}

fn find(names: &'static [&'static str], name: &str) -> Option<&'static str> {
    names.iter().copied().find(|known| known.eq_ignore_ascii_case(name))
}

impl<'de> IntoDeserializer<'de, Problem> for Value<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::Deserializer<'de> for Value<'_> {
    type Error = Problem;

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u128 char bytes byte_buf unit unit_struct tuple_struct identifier
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.place(match self.node.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool(value) => visitor.visit_bool(value),
            Kind::Text(text) => visitor.visit_str(&text),
            Kind::List(_) => self.deserialize_seq(visitor),
            Kind::Object(_) => Err(de::Error::invalid_type(de::Unexpected::Other("an object"), &visitor)),
            Kind::Number(_) => {
                let (digits, rough) = self.number("a number")?;
                match number::whole(&digits).map(|whole| (u64::try_from(whole), i64::try_from(whole), whole))
                {
                    Ok((Ok(unsigned), ..)) => visitor.visit_u64(unsigned),
                    Ok((_, Ok(signed), _)) => visitor.visit_i64(signed),
                    Ok((.., wide)) => visitor.visit_i128(wide),
                    Err(_) => visitor.visit_f64(rough),
                }
            }
        })
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Kind::Bool(value) = self.node.kind() else { return Err(self.wrong("true or false")) };
        visitor.visit_bool(value)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_i64(self.whole(i64::MIN, i64::MAX)?)
    }

    fn deserialize_u16<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_u16(self.whole(0, u16::MAX)?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_u32(self.whole(0, u32::MAX)?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        // A budget past u64 is as good as the largest, but a seed must be exact.
        let unlimited = self.name != "seed" && self.number("a whole number")?.1 > u64::MAX as f64;
        visitor.visit_u64(if unlimited { u64::MAX } else { self.whole(0, u64::MAX)? })
    }

    /// Only the protocol has these. Most JSON writers give `null` for one that is not finite.
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_f32(match self.node.digits() {
            Some(digits) if let Ok(whole) = digits.parse::<u16>() => whole.into(),
            Some(digits) if let Ok(value) = digits.parse() => value,
            None if self.node.is_null() => f32::NAN,
            _ => self
                .number("a number")
                .map(|(digits, value)| digits.parse().unwrap_or(cast::single(value)))?,
        })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Kind::Object(members) = self.node.kind() else { return Err(self.wrong("an object")) };
        let entries = members.map(|member| (member.key, Value { node: member.value, ..self }));
        visitor.visit_map(MapDeserializer::new(entries))
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_f64(self.number("a number")?.1)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Kind::Text(text) = self.node.kind() else { return Err(self.wrong("a string")) };
        self.place(visitor.visit_str(&text))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    // Inlined, the name is a constant.
    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        self.place(match name {
            real::SERDE_NAME => self.deserialize_f64(visitor),
            real::SERDE_NAME_F32 => self.deserialize_f32(visitor),
            real::SERDE_NAME_LIST => match self.node.kind() {
                Kind::Text(text) => visitor.visit_str(&text),
                _ => self.deserialize_seq(visitor),
            },
            runs::SERDE_NAME if self.node.items().is_some() => self.deserialize_seq(visitor),
            Json::SERDE_NAME => visitor.visit_string(self.node.compact()),
            Coord::SERDE_NAME => match self.number("a number")? {
                (digits, rough) if rough.is_finite() => visitor.visit_str(&digits),
                (_, rough) => visitor.visit_f64(rough),
            },
            _ => visitor.visit_newtype_struct(self),
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Some(items) = self.node.items() else { return Err(self.wrong("a list")) };
        self.place(visitor.visit_seq(SeqDeserializer::new(items.map(|node| Value { node, ..self }))))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        let wrong = || self.wrong(&format!("a list of {length} numbers"));
        match self.node.kind() {
            Kind::List(items) if items.clone().count() == length => self.deserialize_seq(visitor),
            Kind::List(items) if items.clone().count() > length => {
                Err(wrong().help("is there a decimal comma? Write 2.5, not 2,5"))
            }
            _ => Err(wrong()),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        self.place(visitor.visit_map(MapDeserializer::new(self.fields(fields)?.into_iter())))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let is_field = !self.name.is_empty();
        let (key, start, fields) = match self.node.kind() {
            Kind::Text(key) => (key, self.node.start(), None),
            _ if is_field => return Err(self.wrong(&format!("one of {}", variants.join(", ")))),
            Kind::Object(mut members) => match (members.next(), members.next()) {
                (Some(Member { key, start, value }), None) => (key, start, Some(value)),
                (None, _) => return Err(Problem::new("the object names no operation").at(self.node.start())),
                (_, Some(second)) => {
                    let message = format!("a second key, `{}`, beside the operation", brief(&second.key));
                    let help = "write one operation per line, with its fields inside it";
                    return Err(Problem::new(message).help(help).at(second.start));
                }
            },
            _ => return Err(self.wrong("an operation such as {\"settle\": {}}")),
        };
        let Some(variant) = find(variants, &key) else {
            let what = if is_field { self.name } else { name };
            return Err(Problem::new(format!("unknown {what} `{}`", brief(&key)))
                .help(suggest(&key, variants))
                .at(start));
        };
        // A bare name has no fields to point at.
        let bare = fields.is_none();
        let result = visitor.visit_enum(Value { node: fields.unwrap_or(Node::EMPTY_OBJECT), name: variant });
        result.map_err(|problem| if bare { Problem { at: Some(start), ..problem } } else { problem })
    }
}

impl<'de> de::EnumAccess<'de> for Value<'_> {
    type Error = Problem;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Problem> {
        Ok((seed.deserialize(de::value::StrDeserializer::<Problem>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Value<'_> {
    type Error = Problem;

    fn unit_variant(self) -> Result<(), Problem> {
        self.fields(&[]).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        de::Deserializer::deserialize_tuple(self, length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
