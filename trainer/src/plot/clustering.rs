//! The figure of `sneq cluster`.

use std::collections::HashMap;

use sneq_chart::{Panel, Series, figure};

use crate::cluster::{Clustering, Family};

impl Clustering {
    /// An SVG document: the points in eigenvector space, by cluster and by any true `classes`, and the eigenvalues.
    pub fn plot(&self, classes: Option<&[Option<String>]>) -> String {
        // The first eigenvector of a graph in one piece shows only each point's degree.
        let is_trivial = self.kernel.family == Family::Neighbours && self.pieces == Some(1);
        let axis = |index| self.axis(index);
        let (xs, ys, x, y) = match self.summary.axes {
            1 => {
                let rows = (0..self.labels().len()).map(|row| row as f64);
                (rows.collect(), axis(0), "point", "eigenvector 1")
            }
            3.. if is_trivial => (axis(1), axis(2), "eigenvector 2", "eigenvector 3"),
            _ => (axis(0), axis(1), "eigenvector 1", "eigenvector 2"),
        };
        let places = || xs.iter().copied().zip(ys.iter().copied());

        let title = format!("Clusters, by the {} kernel", self.kernel);
        let clusters = self.labels().iter().map(|label| format!("cluster {label}"));
        let by_cluster = grouped(clusters.zip(places()));
        let mut panels = vec![Panel::Scatter([&title, x, y], by_cluster)];
        if let Some(classes) = classes {
            let name = |class: &Option<String>| class.as_deref().unwrap_or("no class").to_owned();
            let by_class = grouped(classes.iter().map(name).zip(places()));
            panels.push(Panel::Scatter(["True classes", x, y], by_class));
        }
        let mut values = (1..).map(f64::from).zip(self.eigenvalues());
        let used = values.by_ref().take(self.summary.axes).collect();
        panels.push(Panel::Scatter(
            ["Largest eigenvalues", "rank", "eigenvalue"],
            vec![("used".into(), used), ("the next".into(), values.collect())],
        ));
        figure(panels.len(), &panels)
    }
}

/// One series for each name, in order of first appearance, as clusters are numbered.
fn grouped(points: impl Iterator<Item = (String, (f64, f64))>) -> Vec<Series> {
    let (mut series, mut indices) = (Vec::<Series>::new(), HashMap::new());
    for (name, place) in points {
        let index = *indices.entry(name.clone()).or_insert(series.len());
        match series.get_mut(index) {
            Some((_, places)) => places.push(place),
            None => series.push((name, vec![place])),
        }
    }
    series
}
