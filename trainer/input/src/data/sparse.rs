//! Graphs and attributes as `sprs` matrices, read a row at a time.

use sprs::CsMatI;

/// A matrix of compressed rows, whose columns are 32-bit node or attribute indices.
pub type Sparse = CsMatI<f32, u32, usize>;

/// A [`Sparse`] matrix in the 32-bit indices that nodes go by.
pub trait SparseRows: Sized {
    /// Builds from `(row, column, value)` in any order. Where `sprs` would add repeats, this joins them with `merge`.
    fn from_entries(
        height: usize,
        width: usize,
        entries: Vec<(u32, u32, f32)>,
        merge: impl Fn(f32, f32) -> f32,
    ) -> Self;

    /// Builds from rows whose columns are distinct and ascending. Zeros stay stored.
    fn from_rows<Row>(width: usize, rows: impl IntoIterator<Item = Row>) -> Self
    where
        Row: IntoIterator<Item = (u32, f32)>;

    /// The columns that a row stores.
    fn columns(&self, row: usize) -> &[u32];

    /// The values that a row stores.
    fn values(&self, row: usize) -> &[f32];

    /// The `(column, value)` entries of a row.
    fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone {
        std::iter::zip(self.columns(row), self.values(row)).map(|(&column, &value)| (column, value))
    }

    /// Every `(row, column, value)`, row by row.
    fn entries(&self) -> impl Iterator<Item = (u32, u32, f32)>;

    /// The entries for which `change(row, column, value)` gives a new value.
    fn filter_map(&self, change: impl FnMut(u32, u32, f32) -> Option<f32>) -> Self;

    /// The transpose, compressed by rows again.
    fn transposed(&self) -> Self;

    /// The larger of each entry of a square matrix and its mirror, in both places.
    fn undirected(&self) -> Self;

    /// Whether this place is stored.
    fn contains(&self, row: u32, column: u32) -> bool {
        self.columns(row as usize).binary_search(&column).is_ok()
    }
}

/// Sorts `entries` by place, and joins those of one place in the order that they had.
pub fn merge_repeats(entries: &mut Vec<(u32, u32, f32)>, merge: impl Fn(f32, f32) -> f32) {
    entries.sort_by_key(|&(row, column, _)| (row, column));
    entries.dedup_by(|repeat, first| {
        let is_repeat = (repeat.0, repeat.1) == (first.0, first.1);
        if is_repeat {
            first.2 = merge(first.2, repeat.2);
        }
        is_repeat
    });
}

impl SparseRows for Sparse {
    fn from_entries(
        height: usize,
        width: usize,
        mut entries: Vec<(u32, u32, f32)>,
        merge: impl Fn(f32, f32) -> f32,
    ) -> Self {
        merge_repeats(&mut entries, merge);
        let mut rest = entries.as_slice();
        let rows = (0..height as u32).map(|row| {
            let length = rest.iter().take_while(|entry| entry.0 == row).count();
            let own = rest.split_off(..length).unwrap_or_default();
            own.iter().map(|&(_, column, value)| (column, value))
        });
        Sparse::from_rows(width, rows)
    }

    fn from_rows<Row>(width: usize, rows: impl IntoIterator<Item = Row>) -> Self
    where
        Row: IntoIterator<Item = (u32, f32)>,
    {
        let (mut starts, mut stored) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            stored.extend(row);
            starts.push(stored.0.len());
        }
        Sparse::new((starts.len() - 1, width), starts, stored.0, stored.1)
    }

    #[inline]
    fn columns(&self, row: usize) -> &[u32] {
        &self.indices()[self.indptr().outer_inds_sz(row)]
    }

    #[inline]
    fn values(&self, row: usize) -> &[f32] {
        &self.data()[self.indptr().outer_inds_sz(row)]
    }

    fn entries(&self) -> impl Iterator<Item = (u32, u32, f32)> {
        (self.iter()).map(|(&value, (row, column))| (row, column, value))
    }

    fn filter_map(&self, mut change: impl FnMut(u32, u32, f32) -> Option<f32>) -> Self {
        let (mut starts, mut stored) = (vec![0], (Vec::new(), Vec::new()));
        for row in 0..self.rows() {
            let changed = |(column, value)| Some((column, change(row as u32, column, value)?));
            stored.extend(self.row(row).filter_map(changed));
            starts.push(stored.0.len());
        }
        Sparse::new(self.shape(), starts, stored.0, stored.1)
    }

    fn transposed(&self) -> Self {
        self.transpose_view().to_csr()
    }

    fn undirected(&self) -> Self {
        let both_ways = self
            .entries()
            .flat_map(|(a, b, value)| [(a, b, value), (b, a, value)]);
        Sparse::from_entries(self.rows(), self.cols(), both_ways.collect(), f32::max)
    }
}
