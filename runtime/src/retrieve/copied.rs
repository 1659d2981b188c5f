//! Codes in another order than the model's, so that a scan can take one group of nodes at a time.

use sneq_formats::model::{BLOCK_NODES, Model, Shape};

/// The bytes of a code that a tuned scan reads.
pub(super) fn planes(shape: Shape) -> usize {
    if shape.words() == 16 {
        shape.codebooks() / 2
    } else {
        0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct CopiedCodes<'a> {
    pub nodes: &'a [u32],
    /// The [`planes`] of the codes of `nodes`.
    pub codes: &'a [u8],
}

impl<'a> CopiedCodes<'a> {
    /// `codes` has room for whole blocks.
    pub fn new(model: &Model<'_>, nodes: &'a [u32], codes: &'a mut [u8]) -> Self {
        let planes = planes(model.shape());
        let rows = codes.as_chunks_mut::<BLOCK_NODES>().0;
        for (place, &node) in nodes.iter().enumerate() {
            let mut code = model.code(node).unwrap_or_default();
            let first = place / BLOCK_NODES * planes;
            for row in rows.iter_mut().skip(first).take(planes) {
                row[place % BLOCK_NODES] = code.next().unwrap_or(0) | code.next().unwrap_or(0) << 4;
            }
        }
        CopiedCodes { nodes, codes }
    }
}
