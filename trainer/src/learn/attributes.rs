//! Putting attribute columns on one scale, whatever units they came in.

use sneq_input::{Attributes, Sparse, SparseRows};

/// For each column, a stored value v becomes (v − shift) · factor.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AttributeScaling {
    pub shifts: Vec<f32>,
    pub factors: Vec<f32>,
}

impl AttributeScaling {
    /// A column that most nodes have is a measurement, and is standardised. Any other is a word or a tag:
    /// it stays sparse, and weighs more the rarer it is.
    pub fn fit(attributes: &Attributes) -> Self {
        let matrix = &attributes.matrix;
        let described = (0..matrix.rows())
            .filter(|&node| !matrix.columns(node).is_empty())
            .count() as f64;
        let columns = matrix.transposed();
        let (shifts, factors) = (0..columns.rows())
            .map(|column| {
                let values = columns.values(column).iter().map(|&value| f64::from(value));
                let stored = values.len() as f64;
                let (shift, count, weight) = if stored > described / 2.0 {
                    (values.clone().sum::<f64>() / described, described, 1.0)
                } else {
                    (0.0, stored, ((described / stored).ln() / 4.0).sqrt())
                };
                let squares = values.map(|value| (value - shift).powi(2)).sum::<f64>()
                    + (count - stored) * shift * shift;
                let spread = (squares / count).sqrt();
                let factor = if spread > 1e-7 * shift.abs() {
                    (weight / spread).min(f32::MAX.into())
                } else {
                    0.0
                };
                (shift as f32, factor as f32)
            })
            .unzip();
        AttributeScaling { shifts, factors }
    }

    /// The scaled rows, each of unit length. A node with no attributes stays empty.
    pub fn apply(&self, matrix: &Sparse) -> Sparse {
        let shifted: Vec<u32> = (0..)
            .zip(&self.shifts)
            .filter(|(_, shift)| **shift != 0.0)
            .map(|(column, _)| column)
            .collect();
        let scaled = |node: usize| {
            let mut row: Vec<(u32, f64)> = matrix
                .row(node)
                .map(|(column, value)| (column, value.into()))
                .collect();
            if !row.is_empty() {
                row.extend(
                    shifted
                        .iter()
                        .filter(|&&column| !matrix.contains(node as u32, column))
                        .map(|&column| (column, 0.0)),
                );
                row.sort_unstable_by_key(|entry| entry.0);
            }
            for (column, value) in &mut row {
                *value = (*value - f64::from(self.shifts[*column as usize]))
                    * f64::from(self.factors[*column as usize]);
            }
            row.retain(|entry| entry.1 != 0.0);
            let length = row
                .iter()
                .map(|entry| entry.1 * entry.1)
                .sum::<f64>()
                .sqrt();
            row.into_iter()
                .map(move |(column, value)| (column, (value / length) as f32))
        };
        Sparse::from_rows(matrix.cols(), (0..matrix.rows()).map(scaled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(units: [f32; 4], offset: f32) -> Sparse {
        let entries = (0..20u32).flat_map(|node| {
            let values = [
                (node % 7) as f32 + offset,
                (node % 3) as f32,
                1.0,
                f32::from(node % 5 == 0),
            ];
            (0..4).map(move |column| (node, column as u32, values[column] * units[column]))
        });
        let matrix = Sparse::from_entries(
            21,
            4,
            entries.filter(|entry| entry.2 != 0.0).collect(),
            f32::max,
        );
        let attributes = Attributes {
            notation: Default::default(),
            matrix,
            columns: Vec::new(),
        };
        AttributeScaling::fit(&attributes).apply(&attributes.matrix)
    }

    #[test]
    fn units_offsets_and_constant_columns_change_nothing() {
        let (plain, wild) = (scaled([1.0; 4], 0.0), scaled([1.0, 1e-6, 3e30, 1e6], 1e6));
        assert_eq!(plain.nnz(), wild.nnz());
        assert!(
            plain
                .entries()
                .zip(wild.entries())
                .all(|(a, b)| a.1 == b.1 && a.1 != 2 && (a.2 - b.2).abs() < 0.03)
        );
        assert!(plain.columns(20).is_empty());
    }
}
