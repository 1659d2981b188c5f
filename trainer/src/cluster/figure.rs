//! The points in eigenvector space, and the eigenvalues.

use anyhow::Result;

use super::{Clustering, Family};
use crate::plot::{self, Series, Titles};

/// An SVG document. With `classes`, a second panel shows the same points coloured by class.
pub(crate) fn figure(
    clustering: &Clustering,
    classes: Option<&[Option<String>]>,
) -> Result<String> {
    // The first eigenvector of a graph in one piece shows only each point's degree.
    let is_trivial = clustering.recipe.family == Family::Neighbours && clustering.pieces == Some(1);
    let (axes, x, y) = match clustering.axes.as_slice() {
        [_, rest @ ..] if is_trivial && rest.len() == 2 => (rest, "eigenvector 2", "eigenvector 3"),
        only @ [_] => (only, "point", "eigenvector 1"),
        all => (all, "eigenvector 1", "eigenvector 2"),
    };
    let by_cluster = coloured(
        axes,
        clustering
            .labels
            .iter()
            .map(|label| format!("cluster {label}")),
    );
    let class_name =
        |class: &Option<String>| class.clone().unwrap_or_else(|| "no class".to_owned());
    let by_class = classes.map(|classes| coloured(axes, classes.iter().map(class_name)));

    let mut values = (1..)
        .map(f64::from)
        .zip(clustering.eigenvalues.iter().copied());
    let used = values.by_ref().take(clustering.summary.axes).collect();
    let eigenvalues =
        [("used", used), ("the next", values.collect())].map(|(name, points)| Series {
            name: name.to_owned(),
            points,
        });

    plot::figure((1, 2 + u32::from(by_class.is_some())), |panels| {
        let panel = &format!("Clusters, by the {} kernel", clustering.recipe);
        plot::scatter(&panels[0], Titles { panel, x, y }, &by_cluster)?;
        if let Some(by_class) = &by_class {
            plot::scatter(
                &panels[1],
                Titles {
                    panel: "True classes",
                    x,
                    y,
                },
                by_class,
            )?;
        }
        let titles = Titles {
            panel: "Largest eigenvalues",
            x: "rank",
            y: "eigenvalue",
        };
        plot::scatter(&panels[panels.len() - 1], titles, &eigenvalues)
    })
}

/// One series for each name, in order of first appearance, as clusters are numbered.
fn coloured(axes: &[Vec<f64>], names: impl Iterator<Item = String>) -> Vec<Series> {
    let mut series: Vec<Series> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for (index, name) in names.enumerate() {
        let place = *places.entry(name.clone()).or_insert_with(|| {
            series.push(Series {
                name,
                points: Vec::new(),
            });
            series.len() - 1
        });
        series[place].points.push(match axes {
            [first, second, ..] => (first[index], second[index]),
            only => (index as f64, only[0][index]),
        });
    }
    series
}
