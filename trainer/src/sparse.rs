//! Compressed sparse rows: the host's form for graphs and attributes.

/// A sparse matrix whose rows hold distinct columns in ascending order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Csr {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
    width: usize,
}

impl Csr {
    /// A matrix of `width` columns and no rows yet.
    pub fn with_width(width: usize) -> Self {
        Csr {
            starts: vec![0],
            columns: Vec::new(),
            values: Vec::new(),
            width,
        }
    }

    /// Builds from `(row, column, value)` in any order, joining repeated places with `merge`.
    pub fn from_entries(
        height: usize,
        width: usize,
        mut entries: Vec<(u32, u32, f32)>,
        merge: impl Fn(f32, f32) -> f32,
    ) -> Self {
        entries.sort_by_key(|&(row, column, _)| (row, column));
        let mut matrix = Csr::with_width(width);
        matrix.starts.resize(height + 1, 0);
        for repeats in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (row, column, first) = repeats[0];
            matrix.starts[row as usize + 1] += 1;
            matrix.columns.push(column);
            matrix.values.push(
                repeats[1..]
                    .iter()
                    .fold(first, |joined, entry| merge(joined, entry.2)),
            );
        }
        for row in 0..height {
            matrix.starts[row + 1] += matrix.starts[row];
        }
        matrix
    }

    /// Appends a row, whose columns must be distinct and ascending.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, f32)>) {
        for (column, value) in entries {
            self.columns.push(column);
            self.values.push(value);
        }
        self.starts.push(self.columns.len());
    }

    pub fn height(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of stored entries.
    pub fn stored(&self) -> usize {
        self.columns.len()
    }

    pub fn columns(&self, row: usize) -> &[u32] {
        &self.columns[self.starts[row]..self.starts[row + 1]]
    }

    pub fn values(&self, row: usize) -> &[f32] {
        &self.values[self.starts[row]..self.starts[row + 1]]
    }

    /// The `(column, value)` entries of a row.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone + '_ {
        self.columns(row)
            .iter()
            .copied()
            .zip(self.values(row).iter().copied())
    }

    /// Every `(row, column, value)`, row by row.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, f32)> + '_ {
        (0..self.height()).flat_map(|row| {
            self.row(row)
                .map(move |(column, value)| (row as u32, column, value))
        })
    }

    /// The entries for which `change(row, column, value)` gives a new value.
    #[cfg(feature = "train")]
    pub fn filter_map(&self, mut change: impl FnMut(u32, u32, f32) -> Option<f32>) -> Self {
        let mut changed = Csr::with_width(self.width);
        changed.columns.reserve(self.stored());
        changed.values.reserve(self.stored());
        for row in 0..self.height() {
            let entries = self.row(row);
            changed.push_row(
                entries.filter_map(|(column, value)| {
                    Some((column, change(row as u32, column, value)?))
                }),
            );
        }
        changed
    }

    #[cfg(feature = "train")]
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.width + 1];
        self.columns
            .iter()
            .for_each(|&column| starts[column as usize + 1] += 1);
        (0..self.width).for_each(|column| starts[column + 1] += starts[column]);
        let (mut columns, mut values) = (vec![0; self.stored()], vec![0.0; self.stored()]);
        let mut next = starts.clone();
        for (row, column, value) in self.entries() {
            let place = &mut next[column as usize];
            (columns[*place], values[*place]) = (row, value);
            *place += 1;
        }
        Csr {
            starts,
            columns,
            values,
            width: self.height(),
        }
    }

    pub fn contains(&self, row: u32, column: u32) -> bool {
        self.columns(row as usize).binary_search(&column).is_ok()
    }
}
