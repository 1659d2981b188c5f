//! The figure of `sneq eval`: the metrics, the training curve, and a map of the nodes.

use std::cmp::Reverse;

use rand::seq::index;
use sneq_input::{Dataset, SparseRows};

use super::chart::{Panel, Series, Titles, bars, figure, lines, scatter};
use super::layout;
use crate::error::{Error, Result};
use crate::eval::{Evaluation, Measurement, MethodFigures};
use crate::learn::embedding::Checkpoint;
use crate::math::random::Seed;

/// A map shows a sample of the nodes when there are more.
const MOST_MAPPED: usize = 4000;

impl Evaluation<'_> {
    /// An SVG document: the metrics' means, the first run's training curve, and a map of its nodes.
    pub fn plot(&self) -> Result<String> {
        let compare =
            |panel: &Panel<'_>, title: &str, metric: fn(&MethodFigures) -> &Measurement| {
                let bar = |row: &MethodFigures| {
                    (
                        row.method.to_owned(),
                        metric(row).mean().unwrap_or(f64::NAN),
                    )
                };
                bars(
                    panel,
                    title,
                    &self.methods().iter().map(bar).collect::<Vec<_>>(),
                )
            };
        let follow =
            |panel: &Panel<'_>, title: &str, y: &str, value: fn(&Checkpoint) -> Option<f32>| {
                let place = |point: &Checkpoint| Some((point.step as f64, value(point)?.into()));
                let (name, points) = (String::new(), self.curve.iter().filter_map(place).collect());
                let titles = Titles {
                    panel: title,
                    x: "step",
                    y,
                };
                lines(panel, titles, &[Series { name, points }])
            };
        let page = figure((2, 3), |panels| {
            let ranking = format!("Ranking: NDCG@{}", self.depth());
            compare(&panels[0], &ranking, |row| &row.ndcg)?;
            compare(&panels[1], "Links: AUC", |row| &row.auc)?;
            match self.methods()[0].micro_f1.mean() {
                Some(_) => compare(&panels[2], "Classes: micro-F1", |row| &row.micro_f1)?,
                None => compare(&panels[2], "Size: bits a node", |row| &row.bits)?,
            }
            follow(&panels[3], "Training", "loss", |point| Some(point.loss))?;
            follow(&panels[4], "Validation", "NDCG with no cut-off", |point| {
                point.validation
            })?;
            let panel = match self.dataset.users {
                Some(_) => "The items: near means alike",
                None => "The nodes: near means alike",
            };
            let (x, y) = ("", "");
            scatter(&panels[5], Titles { panel, x, y }, &self.map())
        });
        page.map_err(Error::failed)
    }

    /// Maps the nodes that can be recommended, by what their codes decode to.
    fn map(&self) -> Vec<Series> {
        let random = &mut Seed(0).generator();
        let first = self.dataset.users.unwrap_or(0);
        let count = self.dataset.node_count() - first;
        let sample = index::sample(random, count, count.min(MOST_MAPPED));
        let nodes: Vec<u32> = sample.iter().map(|node| (first + node) as u32).collect();
        let vectors = self.codes.books.decode(&self.codes.codes).select(&nodes);
        by_class(
            self.dataset,
            &nodes,
            layout::in_two_dimensions(vectors, random),
        )
    }
}

/// A series for each class, the largest first. A node with several classes is in its first.
fn by_class(dataset: &Dataset, nodes: &[u32], places: Vec<(f64, f64)>) -> Vec<Series> {
    let Some(labels) = &dataset.labels else {
        return vec![Series {
            name: String::new(),
            points: places,
        }];
    };
    let names = labels
        .classes
        .iter()
        .map(String::as_str)
        .chain(["no class"]);
    let mut series: Vec<_> = names
        .map(|name| Series {
            name: name.to_owned(),
            points: Vec::new(),
        })
        .collect();
    for (&node, place) in nodes.iter().zip(places) {
        let class = labels.membership.columns(node as usize).first();
        series[class.map_or(labels.classes.len(), |&class| class as usize)]
            .points
            .push(place);
    }
    series.retain(|series| !series.points.is_empty());
    series.sort_by_key(|series| Reverse(series.points.len()));
    series
}
