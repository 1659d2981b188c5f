//! A linear classifier over the decoded vectors.

use super::container::take;
use super::names::Names;

/// A model's classes, read in place. Class c scores `vector(c) · x + intercept(c)` on a node's vector x.
#[derive(Clone, Copy, Debug)]
pub struct Classes<'a> {
    dims: usize,
    intercepts: &'a [[u8; 4]],
    vectors: &'a [u8],
    names: &'a [u8],
}

impl<'a> Classes<'a> {
    pub(super) fn read(dims: usize, bytes: &'a [u8]) -> Option<Self> {
        let (count, rest) = take::<u32>(bytes).filter(|&(count, _)| count > 0)?;
        let (intercepts, rest) = rest.split_at_checked((count as usize).checked_mul(4)?)?;
        let (vectors, names) = rest.split_at_checked((count as usize).checked_mul(dims)?)?;
        Some(Classes {
            dims,
            intercepts: intercepts.as_chunks().0,
            vectors,
            names,
        })
    }

    /// The number of classes: one or more.
    pub fn count(&self) -> u32 {
        self.intercepts.len() as u32
    }

    /// The classes' names.
    pub fn names(&self) -> Names<'a> {
        Names::new(self.count(), self.names)
    }

    /// Each class's vector and intercept, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a [i8], i32)> + use<'a> {
        let (dims, mut vectors) = (self.dims, self.vectors);
        self.intercepts.iter().map_while(move |&intercept| {
            let vector;
            (vector, vectors) = vectors.split_at_checked(dims)?;
            Some((bytemuck::cast_slice(vector), i32::from_le_bytes(intercept)))
        })
    }
}
