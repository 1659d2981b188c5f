//! The figure of `sneq eval`: the metrics, the training curve, and a map of the nodes.

use std::cmp::Reverse;

use rand::seq::index;
use sneq_chart::{Panel, Series, figure};
use sneq_input::{Dataset, SparseRows};

use super::layout;
use crate::eval::{Evaluation, Measurement, MethodFigures};
use crate::learn::embedding::CurvePoint;
use crate::math::random::Seed;

/// A map shows a sample of the nodes when there are more.
const MOST_MAPPED: usize = 4000;

impl Evaluation<'_> {
    /// An SVG document: the metrics' means, the first run's training curve, and a map of its nodes.
    pub fn plot(&self) -> String {
        let compare = |title, metric: fn(&MethodFigures) -> &Measurement| {
            let mean = |row| metric(row).mean().unwrap_or(f64::NAN);
            let bars = (self.methods().iter()).map(|row| (row.method.to_owned(), mean(row)));
            Panel::Bars(title, bars.collect())
        };
        let follow = |title, y, value: fn(&CurvePoint) -> Option<f32>| {
            let place = |point: &CurvePoint| Some((point.step as f64, value(point)?.into()));
            let points = self.curve.iter().filter_map(place).collect();
            Panel::Lines([title, "step", y], vec![(String::new(), points)])
        };
        let ranking = format!("Ranking: NDCG@{}", self.depth());
        let recall = format!("Ranking: recall@{}", self.depth());
        let mapped = match self.dataset.users {
            Some(_) => "The items: near means alike",
            None => "The nodes: near means alike",
        };
        let panels = [
            compare(&ranking, |row| &row.ndcg),
            match self.dataset.users {
                Some(_) => compare(&recall, |row| &row.recall),
                None => compare("Links: AUC", |row| &row.auc),
            },
            match self.methods()[0].micro_f1.mean() {
                Some(_) => compare("Classes: micro-F1", |row| &row.micro_f1),
                None => compare("Size: bits a node", |row| &row.bits),
            },
            follow("Training", "loss", |at| Some(at.loss)),
            follow("Validation", "NDCG with no cut-off", |at| at.validation),
            Panel::Scatter([mapped, "", ""], self.map()),
        ];
        figure(3, &panels)
    }

    /// Maps the nodes that can be recommended, by what their codes decode to.
    fn map(&self) -> Vec<Series> {
        let random = &mut Seed(0).generator();
        let first = self.dataset.users.unwrap_or(0);
        let count = self.dataset.node_count() - first;
        let sample = index::sample(random, count, count.min(MOST_MAPPED));
        let nodes: Vec<u32> = sample.iter().map(|node| (first + node) as u32).collect();
        let vectors = self.codes.books.decode(&self.codes.codes).select(&nodes);
        let places = layout::in_two_dimensions(vectors, random);
        by_class(self.dataset, &nodes, places)
    }
}

/// A series for each class, the largest first. A node with several classes is in its first.
fn by_class(dataset: &Dataset, nodes: &[u32], places: Vec<(f64, f64)>) -> Vec<Series> {
    let Some(labels) = &dataset.labels else {
        return vec![(String::new(), places)];
    };
    let names = labels.classes.iter().cloned().chain(["no class".into()]);
    let mut series: Vec<Series> = names.map(|name| (name, Vec::new())).collect();
    for (&node, place) in nodes.iter().zip(places) {
        let class = labels.membership.columns(node as usize).first();
        let (_, points) = &mut series[class.map_or(labels.classes.len(), |&class| class as usize)];
        points.push(place);
    }
    series.retain(|(_, points)| !points.is_empty());
    series.sort_by_key(|(_, points)| Reverse(points.len()));
    series
}
