//! Dense arrays: NumPy's `.npy` and MNIST's IDX.
//!
//! The header's claims are checked against the bytes present before anything is allocated.

use std::borrow::Cow;
use std::io::Read;

use npyz::half::f16;
use npyz::{DType, Deserialize, NpyHeader, Order, TypeChar, TypeRead, TypeStr};

use crate::error::Result;
use crate::limits;
use crate::message::quoted;

pub const NPY_MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const MOST_AXES: usize = 64;
const MOST_HEADER_BYTES: usize = 10_000;

/// An array of any element type, left as the bytes it was stored in.
pub struct Array<'a> {
    shape: Vec<usize>,
    order: Order,
    decode: Decoder,
    element_bytes: usize,
    /// The elements are at the end of this.
    file: Cow<'a, [u8]>,
    pub len: usize,
    pub is_text: bool,
}

enum Element {
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Text(String),
}

impl Element {
    fn number(self) -> f64 {
        match self {
            Element::Signed(value) => value as f64,
            Element::Unsigned(value) => value as f64,
            Element::Real(value) => value,
            Element::Text(_) => f64::NAN,
        }
    }
}

type Decoder = Box<dyn Fn(&[u8]) -> Element>;

fn decoder(dtype: &DType) -> Option<Decoder> {
    use Element::{Real, Signed, Text, Unsigned};
    fn of<T: Deserialize + 'static>(dtype: &DType, element: fn(T) -> Element) -> Option<Decoder> {
        let reader = T::reader(dtype).ok()?;
        let decode = move |bytes: &[u8]| reader.read_one(bytes).map_or(Real(f64::NAN), element);
        Some(Box::new(decode))
    }
    of(dtype, Real)
        .or(of(dtype, |value: f32| Real(value.into())))
        .or(of(dtype, |value: f16| Real(value.into())))
        .or(of(dtype, Signed))
        .or(of(dtype, |value: i32| Signed(value.into())))
        .or(of(dtype, |value: i16| Signed(value.into())))
        .or(of(dtype, |value: i8| Signed(value.into())))
        .or(of(dtype, Unsigned))
        .or(of(dtype, |value: u32| Unsigned(value.into())))
        .or(of(dtype, |value: u16| Unsigned(value.into())))
        .or(of(dtype, |value: u8| Unsigned(value.into())))
        .or(of(dtype, |value: bool| Unsigned(value.into())))
        .or(of(dtype, |bytes: Vec<u8>| {
            Text(String::from_utf8_lossy(&bytes).into())
        }))
        .or(of(dtype, Text))
}

/// The header of an `.npy` file, and its length.
///
/// `npyz` trusts a header: it allocates its length, recurses on its brackets and multiplies its axes.
fn npy_header(file: &[u8]) -> Result<(NpyHeader, usize)> {
    let damaged = || fault!("its .npy header is damaged"; "save it again with numpy.save");
    let (start, length) = match file.strip_prefix(NPY_MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0]) as usize),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(damaged()),
    };
    let text = (file[start..].get(..length)).filter(|_| length <= MOST_HEADER_BYTES);
    // Python 2 wrote `3L`.
    let text = String::from_utf8_lossy(text.ok_or_else(damaged)?).replace('L', " ");
    require!(!text.contains("[("), "it holds records"; "save their numbers as a plain array");
    require!(
        !text.contains("|O"),
        "it is a Python pickle, which can run code and is never opened. Load it in Python and save it again: \
         a sparse matrix with scipy.sparse.save_npz, an array with numpy.save after .astype(float) or .astype(str)"
    );
    let is_flat = text.matches(['{', '(', '[']).count() <= 3;
    let shape = text.split(['(', ')']).nth(1).filter(|_| is_flat);
    let shape = shape.ok_or_else(damaged)?;
    let mut axes = shape.split([',', ' ']).filter(|axis| !axis.is_empty());
    let times = |size: usize, axis: &str| size.checked_mul(axis.parse::<usize>().ok()?.max(1));
    require!(
        axes.try_fold(1, times).is_some(),
        "its header claims the shape ({shape})"; "it is damaged, so fetch or save it again"
    );
    let header = NpyHeader::from_reader(file[..start].chain(text.as_bytes()));
    Ok((header.map_err(|_| damaged())?, start + length))
}

impl<'a> Array<'a> {
    pub fn from_npy(file: Cow<'a, [u8]>) -> Result<Self> {
        let (header, start) = npy_header(&file)?;
        let DType::Plain(element) = header.dtype() else {
            fail!("it holds records"; "save their numbers as a plain array");
        };
        let shape = header.shape().iter().map(|&axis| axis as usize).collect();
        Self::new(file, start, element, shape, header.order())
    }

    /// The array in `file`, or `None` if it does not start as IDX.
    pub fn from_idx(file: &'a [u8]) -> Result<Option<Self>> {
        let &[0, 0, code @ (8 | 9 | 11..=14), axes @ 1..=8, ..] = file else {
            return Ok(None);
        };
        let element = [">u1", ">i1", "", ">i2", ">i4", ">f4", ">f8"][usize::from(code) - 8];
        let element = element.parse().expect("NumPy has each of these types");
        let start = 4 + 4 * usize::from(axes);
        require!(start <= file.len(), "its IDX header is cut short"; "fetch it again");
        let sizes = file[4..start].as_chunks().0.iter();
        let shape = sizes.map(|&size| u32::from_be_bytes(size) as usize);
        Self::new(file.into(), start, element, shape.collect(), Order::C).map(Some)
    }

    fn new(
        file: Cow<'a, [u8]>,
        start: usize,
        element: TypeStr,
        shape: Vec<usize>,
        order: Order,
    ) -> Result<Self> {
        let (kind, element_bytes) = (element.type_char(), element.num_bytes().unwrap_or(0));
        let is_plain = kind != TypeChar::RawData && element.time_units().is_none();
        let decode = decoder(&DType::Plain(element.clone()));
        let Some(decode) = decode.filter(|_| is_plain && element_bytes > 0) else {
            fail!("its type {} is not supported", quoted(&element.to_string()); "save it after .astype(float)");
        };
        require!(shape.len() <= MOST_AXES, "it claims more than {MOST_AXES} axes"; "save it again");
        let present = file.len() - start;
        let product =
            |first, axes: &[usize]| axes.iter().copied().try_fold(first, usize::checked_mul);
        let (&height, row) = shape.split_first().unwrap_or((&1, &[]));
        // No bytes vouch for the other axes of an empty array.
        let is_vouched = |width: usize| present > 0 || height.max(width) <= limits::COLUMNS;
        require!(
            product(element_bytes, &shape) == Some(present) && product(1, row).is_some_and(is_vouched),
            "its header claims the shape {shape:?}, and {present} bytes of data follow";
            "it is damaged or cut short, so fetch or save it again"
        );
        Ok(Array {
            shape,
            order,
            decode,
            element_bytes,
            file,
            len: present / element_bytes,
            is_text: matches!(kind, TypeChar::ByteStr | TypeChar::UnicodeStr),
        })
    }

    pub fn axes(&self) -> usize {
        self.shape.len()
    }

    /// The rows, and the values in a row: every axis after the first, flattened.
    pub fn shape(&self) -> (usize, usize) {
        let mut axes = self.shape.iter().copied();
        (axes.next().unwrap_or(1), axes.product())
    }

    /// The element at `index`, counting with the last axis fastest.
    fn element(&self, mut index: usize) -> Element {
        if self.order == Order::Fortran {
            let mut rest = std::mem::take(&mut index);
            for &axis in self.shape.iter().rev() {
                index = index * axis + rest % axis;
                rest /= axis;
            }
        }
        (self.decode)(&self.file[self.file.len() - (self.len - index) * self.element_bytes..])
    }

    /// The element at `index`, which is NaN if it is text.
    pub fn number(&self, index: usize) -> f64 {
        self.element(index).number()
    }

    pub fn text(&self, index: usize) -> String {
        match self.element(index) {
            Element::Signed(value) => value.to_string(),
            Element::Unsigned(value) => value.to_string(),
            Element::Real(value) => value.to_string(),
            Element::Text(text) => text.trim().to_owned(),
        }
    }

    /// Every element as a [`number`](Self::number).
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        // Images are millions of bytes, and there are only 256 to decode.
        let is_bytes = self.element_bytes == 1 && self.order == Order::C;
        let (bytes, others) = match is_bytes {
            true => (&self.file[self.file.len() - self.len..], 0..0),
            false => (&[][..], 0..self.len),
        };
        let decoded: [f64; 256] = std::array::from_fn(|byte| match is_bytes {
            true => (self.decode)(&[byte as u8]).number(),
            false => 0.0,
        });
        let bytes = bytes.iter().map(move |&byte| decoded[usize::from(byte)]);
        bytes.chain(others.map(|index| self.number(index)))
    }

    /// Every element as text.
    pub fn texts(&self) -> Result<Vec<String>> {
        limits::check_rows(self.len, self.len)?;
        Ok((0..self.len).map(|index| self.text(index)).collect())
    }

    /// Every element as a position or a size, where it is one.
    pub fn indices(&self) -> impl Iterator<Item = Option<usize>> {
        self.numbers()
            .map(|value| (value >= 0.0 && value.fract() == 0.0).then_some(value as usize))
    }
}
