//! The figure of `sneq eval`: the metrics, the training curve, and a map of the nodes.

use sneq_input::SparseRows;
use std::cmp::Reverse;

use anyhow::Result;
use rand::seq::index;

use super::{Panel, Series, Titles, bars, figure, layout, lines, scatter};
use crate::eval::{self, Outcome, Run};
use crate::learn::Checkpoint;
use crate::learn::quantise::Quantised;
use crate::math::random::Seed;
use sneq_input::Dataset;

/// A map shows a sample of the nodes when there are more.
const MOST_MAPPED: usize = 4000;

/// What the figure shows of one run.
pub(crate) struct Portrait {
    curve: Vec<Checkpoint>,
    map: Vec<Series>,
}

impl Portrait {
    /// Maps the nodes that can be recommended, by what their codes decode to.
    pub fn new(dataset: &Dataset, run: &Run) -> Portrait {
        let random = &mut Seed(0).generator();
        let first = dataset.users.unwrap_or(0);
        let count = dataset.node_count() - first;
        let sample = index::sample(random, count, count.min(MOST_MAPPED));
        let nodes: Vec<u32> = sample.iter().map(|node| (first + node) as u32).collect();
        let learned = &run.trained.learned;
        let Quantised { books, codes } = &learned.quantised;
        let places = layout::in_two_dimensions(books.decode(codes).select(&nodes), random);
        Portrait {
            curve: learned.curve.clone(),
            map: by_class(dataset, &nodes, places),
        }
    }

    /// An SVG document. The bars are the mean of `runs`.
    pub fn draw(&self, dataset: &Dataset, runs: &[Vec<Outcome>]) -> Result<String> {
        let compare = |panel: &Panel<'_>, title: &str, metric: fn(&Outcome) -> Option<f64>| {
            let mean = |method: usize| {
                runs.iter()
                    .map(|run| metric(&run[method]))
                    .sum::<Option<f64>>()
                    .map(|sum| sum / runs.len() as f64)
            };
            let values = (runs[0].iter().enumerate()).map(|(index, outcome)| {
                (outcome.method.to_owned(), mean(index).unwrap_or(f64::NAN))
            });
            bars(panel, title, &values.collect::<Vec<_>>())
        };
        let follow =
            |panel: &Panel<'_>, title: &str, y: &str, value: fn(&Checkpoint) -> Option<f32>| {
                let points = self
                    .curve
                    .iter()
                    .filter_map(|point| Some((point.step as f64, value(point)?.into())));
                let series = Series {
                    name: String::new(),
                    points: points.collect(),
                };
                lines(
                    panel,
                    Titles {
                        panel: title,
                        x: "step",
                        y,
                    },
                    &[series],
                )
            };
        figure((2, 3), |panels| {
            let ranking = format!("Ranking: NDCG@{}", eval::depth(dataset));
            compare(&panels[0], &ranking, |outcome| Some(outcome.ndcg))?;
            compare(&panels[1], "Links: AUC", |outcome| Some(outcome.auc))?;
            if runs[0][0].micro_f1.is_some() {
                compare(&panels[2], "Classes: micro-F1", |outcome| outcome.micro_f1)?;
            } else {
                compare(&panels[2], "Size: bits a node", |outcome| outcome.bits)?;
            }
            follow(&panels[3], "Training", "loss", |point| Some(point.loss))?;
            follow(&panels[4], "Validation", "NDCG with no cut-off", |point| {
                point.validation
            })?;
            let panel = if dataset.users.is_some() {
                "The items: near means alike"
            } else {
                "The nodes: near means alike"
            };
            scatter(
                &panels[5],
                Titles {
                    panel,
                    x: "",
                    y: "",
                },
                &self.map,
            )
        })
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
