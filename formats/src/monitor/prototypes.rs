//! The table of prototypes.

/// A typical window of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prototype<'a> {
    /// The number of its state.
    pub state: u8,
    /// Whether a user gave it that state, which no refit then changes.
    pub accepted: bool,
    /// How many windows it had when it got its state, up to 255.
    pub weight: u8,
    /// How far refits may still move its centre, in all.
    pub leeway: u8,
    /// The squared distance beyond which a window that is nearest to it is novel: 1 to
    /// [`MAX_REACH`](Self::MAX_REACH).
    pub reach: u32,
    /// Its features.
    pub centre: &'a [i8],
}

impl Prototype<'_> {
    /// The bytes of a row before its centre.
    pub const HEAD_BYTES: usize = 6;
    /// No two windows are farther apart.
    pub const MAX_REACH: u32 = (1 << 24) - 1;

    /// The bytes of its row before its centre.
    pub fn head(&self) -> [u8; Prototype::HEAD_BYTES] {
        let state = self.state | u8::from(self.accepted) << 7;
        let [r0, r1, r2, _] = self.reach.min(Self::MAX_REACH).to_le_bytes();
        [state, self.weight, self.leeway, r0, r1, r2]
    }
}

/// The rows of a `prototypes` section, in order.
#[derive(Clone, Debug)]
pub struct Prototypes<'a> {
    rows: &'a [u8],
    features: usize,
}

impl<'a> Prototypes<'a> {
    /// The prototypes in `rows`, of `features` features each.
    pub const fn new(rows: &'a [u8], features: usize) -> Self {
        Self { rows, features }
    }

    /// The rows that are left.
    pub const fn as_bytes(&self) -> &'a [u8] {
        self.rows
    }
}

impl<'a> Iterator for Prototypes<'a> {
    type Item = Prototype<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Prototype<'a>> {
        let (&[state, weight, leeway, r0, r1, r2], rest) = self.rows.split_first_chunk()?;
        let (centre, rest) = rest.split_at_checked(self.features)?;
        self.rows = rest;
        Some(Prototype {
            state: state & 0x7F,
            accepted: state >> 7 != 0,
            weight,
            leeway,
            reach: u32::from_le_bytes([r0, r1, r2, 0]),
            centre: bytemuck::cast_slice(centre),
        })
    }

    fn nth(&mut self, index: usize) -> Option<Prototype<'a>> {
        let skipped = index.saturating_mul(self.features.saturating_add(Prototype::HEAD_BYTES));
        self.rows = self.rows.get(skipped..).unwrap_or_default();
        self.next()
    }
}
