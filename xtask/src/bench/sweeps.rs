//! Quality as one thing changes: the bits, the share of labels, or a part of the recipe.

use anyhow::Result;
use sneq_chart::{Panel, figure};

use super::evaluation::{
    AUC, EMBEDDERS, Evaluation, MACRO_F1, MICRO_F1, Metric, NDCG, Results, Scores,
};
use super::graphs::Graph;
use super::{Bench, page};

/// Each sweep trains many times, so it leaves out the larger graphs.
const GRAPHS: [Graph; 2] = [Graph::CoraMl, Graph::Citeseer];

/// One method's scores at each setting of a sweep.
struct Curve {
    title: String,
    scores: Vec<Scores>,
}

struct Sweep<'a> {
    /// The name of the figure's file.
    name: &'a str,
    /// What the settings are.
    axis: &'a str,
    settings: &'a [u32],
    /// The flags of `sneq eval` at a setting, and the peers' bits.
    at: fn(u32) -> (String, u32),
    /// The last of them is drawn.
    quantisers: &'a [&'a str],
    metrics: [Metric; 2],
}

pub fn bits(bench: &Bench) -> Result<String> {
    let sweep = Sweep {
        name: "bits",
        axis: "bytes a node",
        settings: &[4, 6, 8, 16, 32],
        at: |bytes| (format!("--bits {}", 8 * bytes), 8 * bytes),
        quantisers: &["OPQ"],
        metrics: [AUC, NDCG],
    };
    sweep.run(bench)
}

pub fn labels(bench: &Bench) -> Result<String> {
    let sweep = Sweep {
        name: "labels",
        axis: "% of the labels",
        settings: &[2, 4, 6, 8, 10],
        at: |percent| (format!("--label-share {}", f64::from(percent) / 100.0), 48),
        quantisers: &["OPQ", "LSQ"],
        metrics: [MICRO_F1, MACRO_F1],
    };
    sweep.run(bench)
}

impl Sweep<'_> {
    /// A figure with a panel for each graph and metric, and a table of sneq's own curves.
    fn run(&self, bench: &Bench) -> Result<String> {
        let graphs: Vec<_> = GRAPHS
            .iter()
            .map(|&graph| self.curves(bench, graph))
            .collect::<Result<_>>()?;
        let mut panels = Vec::new();
        for (y, metric) in self.metrics {
            let series = |Curve { title, scores }: &Curve| {
                let points = self.settings.iter().zip(scores);
                let points = points.filter_map(|(&x, scores)| Some((x.into(), metric(scores)?)));
                (title.clone(), points.collect())
            };
            for (graph, curves) in GRAPHS.iter().zip(&graphs) {
                let series = curves.iter().map(series).collect();
                panels.push(Panel::Lines([graph.title(), self.axis, y], series));
            }
        }
        let [(first, _), (second, _)] = self.metrics;
        let description = format!("{first} and {second} against {}", self.axis);
        let figure = bench.figure(self.name, &description, &figure(GRAPHS.len(), &panels))?;
        let header = page::row(
            &format!("sneq's {first} / {second}, by {}", self.axis),
            self.settings.iter().map(u32::to_string),
        );
        let row = |(graph, curves): (&Graph, &Vec<Curve>)| {
            page::row(
                graph.title(),
                curves[0]
                    .scores
                    .iter()
                    .map(|scores| scores.cell(&self.metrics)),
            )
        };
        let rows: Vec<_> = GRAPHS.iter().zip(&graphs).map(row).collect();
        Ok(format!("{figure}\n\n{}", page::table(&header, &rows)))
    }

    /// sneq's curve, then each peer's.
    fn curves(&self, bench: &Bench, graph: Graph) -> Result<Vec<Curve>> {
        let quantiser = self.quantisers[self.quantisers.len() - 1];
        let peers = EMBEDDERS.map(|(_, title)| format!("{title}, then {quantiser}"));
        let titles = ["sneq".to_owned()].into_iter().chain(peers);
        let mut curves: Vec<_> = titles
            .map(|title| Curve {
                title,
                scores: Vec::new(),
            })
            .collect();
        for &setting in self.settings {
            let (flags, bits) = (self.at)(setting);
            let evaluation = Evaluation::new(bench, graph, &format!("--no-baselines {flags}"))?;
            curves[0].scores.push(evaluation.ours.of("codes")?);
            for (curve, embedder) in curves[1..].iter_mut().zip(EMBEDDERS) {
                let results = evaluation.embedder(embedder, self.quantisers, bits)?;
                curve.scores.push(results.of(quantiser)?);
            }
        }
        Ok(curves)
    }
}

/// The tuned recipe, and the same with each part left out in turn.
pub fn parts(bench: &Bench) -> Result<String> {
    const RECIPES: [(&str, &str); 8] = [
        ("The tuned recipe", ""),
        ("without the prior from a node's degree", "--without prior"),
        (
            "without hiding a batch's edges from the averaging",
            "--without masking",
        ),
        ("without averaging over neighbours", "--without averaging"),
        ("without the attributes", "--without attributes"),
        (
            "without the attributes and the long walks",
            "--without attributes,walks",
        ),
        ("without the semantic-margin loss", "--without labels"),
        ("without fitting each node's prior", "--without prior-fit"),
    ];
    variants(bench, "", &RECIPES, &[AUC, NDCG, MICRO_F1])
}

/// The codes' `metrics` under the `common` flags, with a row for each title and its further flags.
pub fn variants(
    bench: &Bench,
    common: &str,
    variants: &[(&str, &str)],
    metrics: &[Metric],
) -> Result<String> {
    let runs = variants
        .iter()
        .flat_map(|(_, flags)| GRAPHS.map(|graph| (graph, format!("{common} {flags}"))));
    let results = Results::side_by_side(bench, &Vec::from_iter(runs))?;
    let mut rows = Vec::new();
    for ((title, _), results) in variants.iter().zip(results.chunks(GRAPHS.len())) {
        let cells = results
            .iter()
            .map(|results| Ok(results.of("codes")?.cell(metrics)));
        rows.push(page::row(title, cells.collect::<Result<Vec<_>>>()?));
    }
    let corner = Vec::from_iter(metrics.iter().map(|metric| metric.0)).join(" / ");
    let header = page::row(&corner, GRAPHS.map(|graph| graph.title().to_owned()));
    Ok(page::table(&header, &rows))
}
