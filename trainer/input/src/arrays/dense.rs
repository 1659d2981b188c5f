//! Dense arrays: NumPy's `.npy` and MNIST's IDX.
//!
//! The header's claims are checked against the bytes present before anything is allocated.

use std::borrow::Cow;

use crate::error::{Result, fail, fault, require};

use crate::{limits, quoted};

pub(super) const NPY_MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MOST_AXES: usize = 64;

/// An array of any element type, left as the bytes it was stored in.
pub(crate) struct Array<'a> {
    shape: Vec<usize>,
    element: Element,
    is_fortran: bool,
    data: Cow<'a, [u8]>,
}

#[derive(Clone, Copy)]
struct Element {
    kind: Kind,
    bytes: usize,
    is_big_endian: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Bytes,
    Unicode,
}

impl Element {
    /// From NumPy's spelling, such as `<f4`.
    fn parse(descr: &str) -> Result<Self> {
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let size = code
            .get(1..)
            .and_then(|size| size.parse::<u16>().ok())
            .map(usize::from);
        let (kind, bytes) = match (code.chars().next(), size) {
            (Some('i'), Some(size @ (1 | 2 | 4 | 8))) => (Kind::Signed, size),
            (Some('u' | 'b'), Some(size @ (1 | 2 | 4 | 8))) => (Kind::Unsigned, size),
            (Some('f'), Some(size @ (2 | 4 | 8))) => (Kind::Float, size),
            (Some('S'), Some(size @ 1..)) => (Kind::Bytes, size),
            (Some('U'), Some(size @ 1..)) => (Kind::Unicode, 4 * size),
            (Some('O'), _) => fail!(
                "it is a Python pickle, which can run code and is never opened. Load it in Python and save it again: a sparse matrix with scipy.sparse.save_npz, an array with numpy.save after .astype(float) or .astype(str)"
            ),
            _ => {
                fail!("its type {} is not supported", quoted(descr); "save it after .astype(float)")
            }
        };
        Ok(Element {
            kind,
            bytes,
            is_big_endian: descr.starts_with('>'),
        })
    }

    fn bits(self, bytes: &[u8]) -> u64 {
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.is_big_endian {
            bytes.iter().fold(0, shift_in)
        } else {
            bytes.iter().rev().fold(0, shift_in)
        }
    }

    fn signed(self, bytes: &[u8]) -> i64 {
        let unused = 64 - 8 * self.bytes;
        (self.bits(bytes) << unused) as i64 >> unused
    }

    fn number(self, bytes: &[u8]) -> f64 {
        match (self.kind, self.bytes) {
            (Kind::Signed, _) => self.signed(bytes) as f64,
            (Kind::Unsigned, _) => self.bits(bytes) as f64,
            (Kind::Float, 2) => half(self.bits(bytes) as u16),
            (Kind::Float, 4) => f32::from_bits(self.bits(bytes) as u32).into(),
            (Kind::Float, _) => f64::from_bits(self.bits(bytes)),
            (Kind::Bytes | Kind::Unicode, _) => f64::NAN,
        }
    }

    fn text(self, bytes: &[u8]) -> String {
        let padded: String = match self.kind {
            Kind::Signed => return self.signed(bytes).to_string(),
            Kind::Unsigned => return self.bits(bytes).to_string(),
            Kind::Float => return self.number(bytes).to_string(),
            Kind::Bytes => String::from_utf8_lossy(bytes).into_owned(),
            Kind::Unicode => (bytes.chunks(4))
                .map(|unit| {
                    char::from_u32(self.bits(unit) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
                })
                .collect(),
        };
        padded.trim_end_matches('\0').trim().to_owned()
    }
}

/// The value of an IEEE 754 binary16.
fn half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let magnitude = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction / 16384.0,
        31 => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

impl<'a> Array<'a> {
    pub fn from_npy(bytes: Cow<'a, [u8]>) -> Result<Self> {
        let damaged = || fault!("its .npy header is damaged"; "save it again with numpy.save");
        let (header, start) = npy_header(&bytes).ok_or_else(damaged)?;
        let field = |key: &str| Some(header.split_once(key)?.1.split_once(':')?.1.trim_start());
        let descr = field("descr").ok_or_else(damaged)?;
        require!(!descr.starts_with('['), "it holds records"; "save their numbers as a plain array");
        let element = Element::parse(descr.split(['\'', '"']).nth(1).ok_or_else(damaged)?)?;
        let is_fortran = field("fortran_order")
            .ok_or_else(damaged)?
            .starts_with("True");
        let shape = field("shape").and_then(|shape| {
            let axes = shape
                .strip_prefix('(')?
                .split_once(')')?
                .0
                .split(',')
                .map(str::trim);
            axes.filter(|axis| !axis.is_empty())
                .map(|axis| axis.trim_end_matches('L').parse().ok())
                .collect()
        });
        let shape = shape.ok_or_else(damaged)?;
        let data = match bytes {
            Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[start..]),
            Cow::Owned(mut bytes) => {
                bytes.drain(..start);
                Cow::Owned(bytes)
            }
        };
        Array {
            shape,
            element,
            is_fortran,
            data,
        }
        .checked()
    }

    /// The array in `bytes`, or `None` if they do not start as IDX.
    pub fn from_idx(bytes: &'a [u8]) -> Result<Option<Self>> {
        let [0, 0, code, axes @ 1..=8, rest @ ..] = bytes else {
            return Ok(None);
        };
        let descr = match code {
            0x08 => ">u1",
            0x09 => ">i1",
            0x0b => ">i2",
            0x0c => ">i4",
            0x0d => ">f4",
            0x0e => ">f8",
            _ => return Ok(None),
        };
        let element = Element::parse(descr)?;
        let (sizes, data) = rest
            .split_at_checked(4 * usize::from(*axes))
            .ok_or_else(|| fault!("its IDX header is cut short"; "fetch it again"))?;
        let shape = sizes
            .chunks(4)
            .map(|size| element.bits(size) as usize)
            .collect();
        Array {
            shape,
            element,
            is_fortran: false,
            data: data.into(),
        }
        .checked()
        .map(Some)
    }

    fn checked(self) -> Result<Self> {
        require!(
            self.shape.len() <= MOST_AXES,
            "it claims more than {MOST_AXES} axes"; "save it again"
        );
        let needed = (self.shape.iter().rev())
            .try_fold(self.element.bytes, |bytes, &axis| bytes.checked_mul(axis));
        // No bytes vouch for the other axes of an empty array.
        let is_hollow = self.data.is_empty()
            && self.height().max(self.width_of_rows().unwrap_or(0)) > limits::COLUMNS;
        let fits = needed == Some(self.data.len()) && !is_hollow;
        require!(
            fits && self.width_of_rows().is_some(),
            "its header claims the shape {:?}, and {} bytes of data follow", self.shape, self.data.len();
            "it is damaged or cut short, so fetch or save it again"
        );
        Ok(self)
    }

    fn width_of_rows(&self) -> Option<usize> {
        self.shape
            .iter()
            .skip(1)
            .try_fold(1usize, |width, &axis| width.checked_mul(axis))
    }

    pub fn axes(&self) -> usize {
        self.shape.len()
    }

    pub fn height(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The values in a row: every axis after the first, flattened.
    pub fn width(&self) -> usize {
        self.width_of_rows().expect("checked on opening")
    }

    pub fn len(&self) -> usize {
        self.data.len() / self.element.bytes
    }

    pub fn is_text(&self) -> bool {
        matches!(self.element.kind, Kind::Bytes | Kind::Unicode)
    }

    /// The bytes of the element at `index`, counting with the last axis fastest.
    fn element(&self, mut index: usize) -> &[u8] {
        if self.is_fortran {
            let mut rest = std::mem::take(&mut index);
            for &axis in self.shape.iter().rev() {
                index = index * axis + rest % axis;
                rest /= axis;
            }
        }
        &self.data[index * self.element.bytes..][..self.element.bytes]
    }

    /// The element at `index`, which is NaN if it is text.
    pub fn number(&self, index: usize) -> f64 {
        self.element.number(self.element(index))
    }

    pub fn text(&self, index: usize) -> String {
        self.element.text(self.element(index))
    }

    /// The element at `index` as a position or a size, if there is one and it is one.
    pub fn index(&self, index: usize) -> Option<usize> {
        let value = (index < self.len()).then(|| self.number(index))?;
        (value >= 0.0 && value.fract() == 0.0).then_some(value as usize)
    }
}

/// The header's text, and where the data starts.
fn npy_header(bytes: &[u8]) -> Option<(&str, usize)> {
    let (length, rest) = match bytes.strip_prefix(NPY_MAGIC)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, bytes.len() - data.len()))
}
