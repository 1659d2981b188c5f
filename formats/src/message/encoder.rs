//! Writing postcard with no panic in reach.
//!
//! postcard 1.2 writes a varint through a bounds check that never fails, but that a build for size keeps. [`Encoder`]
//! stands in front of postcard's serialiser and hands it each varint as plain bytes.

use postcard::ser_flavors::{Flavor, Slice};
use postcard::{Error, Result};
use serde::ser::{self, Serialize, Serializer};

/// What `postcard::to_slice` writes.
pub(super) fn to_slice<'a>(value: &impl Serialize, room: &'a mut [u8]) -> Result<&'a mut [u8]> {
    let output = Slice::new(room);
    let mut encoder = Encoder(postcard::Serializer { output });
    value.serialize(&mut encoder)?;
    encoder.0.output.finalize()
}

struct Encoder<'a>(postcard::Serializer<Slice<'a>>);

impl Encoder<'_> {
    #[inline(never)]
    fn varint(&mut self, mut value: u64) -> Result<&mut Self> {
        while value >= 0x80 {
            self.0.serialize_u8(value as u8 | 0x80)?;
            value >>= 7;
        }
        self.0.serialize_u8(value as u8).map(|()| self)
    }

    fn length(&mut self, length: Option<usize>) -> Result<&mut Self> {
        self.varint(length.ok_or(Error::SerializeSeqLengthUnknown)? as u64)
    }
}

macro_rules! left_to_postcard {
    ($($method:ident($value:ty)),*) => {$(
        fn $method(self, value: $value) -> Result<()> { self.0.$method(value) }
    )*};
}

type Label = &'static str;

#[rustfmt::skip]
impl Serializer for &mut Encoder<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    left_to_postcard! {
        serialize_bool(bool), serialize_u8(u8), serialize_i8(i8), serialize_unit_struct(Label),
        // No message holds these. One that gains a wider signed or a 128-bit varint fails the footprint check.
        serialize_i32(i32), serialize_i64(i64), serialize_i128(i128), serialize_u128(u128),
        serialize_f32(f32), serialize_f64(f64), serialize_char(char)
    }

    fn collect_str<T: core::fmt::Display + ?Sized>(self, value: &T) -> Result<()> { self.0.collect_str(value) }
    fn is_human_readable(&self) -> bool { false }
    fn serialize_i16(self, value: i16) -> Result<()> { self.serialize_u16((value << 1 ^ value >> 15) as u16) }
    fn serialize_u16(self, value: u16) -> Result<()> { self.serialize_u64(value.into()) }
    #[inline(never)]
    fn serialize_u32(self, value: u32) -> Result<()> { self.serialize_u64(value.into()) }
    fn serialize_u64(self, value: u64) -> Result<()> { self.varint(value).map(drop) }
    fn serialize_str(self, text: &str) -> Result<()> { self.serialize_bytes(text.as_bytes()) }
    #[inline(never)]
    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> { self.collect_seq(bytes) }
    fn serialize_unit(self) -> Result<()> { Ok(()) }
    fn serialize_none(self) -> Result<()> { self.serialize_bool(false) }
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> { (true, value).serialize(self) }
    fn serialize_seq(self, length: Option<usize>) -> Result<Self> { self.length(length) }
    fn serialize_map(self, length: Option<usize>) -> Result<Self> { self.length(length) }
    fn serialize_tuple(self, _: usize) -> Result<Self> { Ok(self) }
    fn serialize_struct(self, _: Label, _: usize) -> Result<Self> { Ok(self) }
    fn serialize_tuple_struct(self, _: Label, _: usize) -> Result<Self> { Ok(self) }
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Label, value: &T) -> Result<()> { value.serialize(self) }
    fn serialize_unit_variant(self, _: Label, index: u32, _: Label) -> Result<()> { self.serialize_u32(index) }
    fn serialize_tuple_variant(self, _: Label, index: u32, _: Label, _: usize) -> Result<Self> { self.varint(index.into()) }
    fn serialize_struct_variant(self, _: Label, index: u32, _: Label, _: usize) -> Result<Self> { self.varint(index.into()) }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Label, index: u32, _: Label, value: &T) -> Result<()> {
        value.serialize(self.varint(index.into())?)
    }
}

/// The parts of a compound value follow each other, with nothing between or after them.
macro_rules! parts_in_turn {
    ($($compound:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl ser::$compound for &mut Encoder<'_> {
            type Ok = ();
            type Error = Error;
            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Result<()> {
                part.serialize(&mut **self)
            })*
            fn end(self) -> Result<()> { Ok(()) }
        }
    )*};
}

parts_in_turn! {
    SerializeSeq { serialize_element() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(Label) }
    SerializeStructVariant { serialize_field(Label) }
}
