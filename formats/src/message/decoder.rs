//! Reading postcard in little flash.
//!
//! postcard inlines its varint loop at every field, even in a build for size. [`Decoder`] stands in front of postcard's
//! deserialiser, and has it read each width of integer in one place.

use postcard::de_flavors::Slice;
use postcard::{Error, Result};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

/// What `postcard::from_bytes` reads.
pub(super) fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    T::deserialize(&mut Decoder(postcard::Deserializer::from_bytes(bytes)))
}

struct Decoder<'a>(postcard::Deserializer<'a, Slice<'a>>);

impl<'a> Decoder<'a> {
    #[inline(never)]
    fn take<T: Deserialize<'a>>(&mut self) -> Result<T> {
        T::deserialize(&mut self.0)
    }
}

macro_rules! in_one_place {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> { visitor.$visit(self.take()?) }
    )*};
}

macro_rules! left_to_postcard {
    ($($method:ident($($label:ident)?)),*) => {$(
        fn $method<V: Visitor<'a>>(self, $($label: Label,)? visitor: V) -> Result<V::Value> {
            self.0.$method($($label,)? visitor)
        }
    )*};
}

type Label = &'static str;
type Labels = &'static [Label];

#[rustfmt::skip]
impl<'a> Deserializer<'a> for &mut Decoder<'a> {
    type Error = Error;

    in_one_place! {
        deserialize_bool => visit_bool, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_str => visit_borrowed_str, deserialize_bytes => visit_borrowed_bytes
    }

    left_to_postcard! {
        deserialize_u8(), deserialize_u64(), deserialize_u128(), deserialize_i8(), deserialize_i16(), deserialize_i32(),
        deserialize_i64(), deserialize_i128(), deserialize_f32(), deserialize_f64(), deserialize_char(),
        deserialize_string(), deserialize_byte_buf(), deserialize_option(), deserialize_seq(), deserialize_map(),
        deserialize_unit(), deserialize_unit_struct(name), deserialize_newtype_struct(name),
        deserialize_any(), deserialize_identifier(), deserialize_ignored_any()
    }

    fn is_human_readable(&self) -> bool { false }
    fn deserialize_tuple<V: Visitor<'a>>(self, left: usize, visitor: V) -> Result<V::Value> { visitor.visit_seq(Fields(self, left)) }
    fn deserialize_tuple_struct<V: Visitor<'a>>(self, _: Label, left: usize, visitor: V) -> Result<V::Value> { self.deserialize_tuple(left, visitor) }
    fn deserialize_struct<V: Visitor<'a>>(self, _: Label, fields: Labels, visitor: V) -> Result<V::Value> { self.deserialize_tuple(fields.len(), visitor) }
    fn deserialize_enum<V: Visitor<'a>>(self, _: Label, _: Labels, visitor: V) -> Result<V::Value> { visitor.visit_enum(self) }
}

/// The fields of a compound value, and how many are left.
struct Fields<'d, 'a>(&'d mut Decoder<'a>, usize);

impl<'a> de::SeqAccess<'a> for Fields<'_, 'a> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.1.checked_sub(1) else {
            return Ok(None);
        };
        self.1 = left;
        seed.deserialize(&mut *self.0).map(Some)
    }
}

impl<'a> de::EnumAccess<'a> for &mut Decoder<'a> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self)> {
        let number = self.take::<u32>()?.into_deserializer();
        Ok((seed.deserialize(number)?, self))
    }
}

#[rustfmt::skip]
impl<'a> de::VariantAccess<'a> for &mut Decoder<'a> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> { Ok(()) }
    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> { seed.deserialize(self) }
    fn tuple_variant<V: Visitor<'a>>(self, left: usize, visitor: V) -> Result<V::Value> { self.deserialize_tuple(left, visitor) }
    fn struct_variant<V: Visitor<'a>>(self, fields: Labels, visitor: V) -> Result<V::Value> { self.deserialize_tuple(fields.len(), visitor) }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use proptest::prelude::*;

    use crate::message::{Reply, Request};

    proptest! {
        #[test]
        fn any_bytes_are_read_as_postcard_reads_them(
            bytes in proptest::collection::vec(prop_oneof![4 => 0..3_u8, 2 => 0..24_u8, 1 => any::<u8>()], 0..40),
        ) {
            prop_assert_eq!(super::from_bytes::<Request>(&bytes), postcard::from_bytes(&bytes));
            prop_assert_eq!(super::from_bytes::<Reply>(&bytes), postcard::from_bytes(&bytes));
        }
    }
}
