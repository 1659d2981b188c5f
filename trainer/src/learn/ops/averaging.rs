//! Averaging over neighbours, with some edges hidden.

use std::sync::OnceLock;

use candle_core::{Result, Tensor};
use sneq_input::{Sparse, SparseRows};

use super::attach::Output;
use super::engine::OpForm;
use super::sparse_map::SparseMap;
use crate::math::graph::{self, Pair};

/// A graph, prepared once for the averagings of every step.
pub(crate) struct Neighbourhoods<'a> {
    graph: &'a Sparse,
    degrees: Vec<f32>,
    /// In the plain form the graph stays on the device, and a step sends only the edges that it hides.
    resident: Option<SparseMap>,
}

/// The map from x to the rows own(i) · xᵢ + into(i) · Σⱼ wᵢⱼ · from(j) · xⱼ, over the edges in view.
pub(crate) struct Averaging(Steps);

enum Steps {
    Fused(SparseMap),
    Plain {
        graph: SparseMap,
        hidden: Option<SparseMap>,
        shares: Vec<Shares>,
        uploaded: OnceLock<[Tensor; 3]>,
    },
}

/// How one node takes part in an [`Averaging`].
#[derive(Clone, Copy)]
pub(crate) struct Shares {
    pub own: f32,
    pub into: f32,
    pub from: f32,
}

impl<'a> Neighbourhoods<'a> {
    pub fn new(graph: &'a Sparse, form: OpForm) -> Self {
        let resident = (form == OpForm::Plain).then(|| SparseMap::symmetric(graph.clone(), form));
        Neighbourhoods {
            graph,
            degrees: graph::degrees(graph),
            resident,
        }
    }

    /// `shares` takes a node and the weight of its edges that are in view.
    pub fn averaging(
        &self,
        hidden: &[(Pair, f32)],
        shares: impl Fn(usize, f32) -> Shares,
    ) -> Averaging {
        let hidden = graph::from_edges(self.graph.rows(), hidden.iter().copied());
        let in_view = |node: usize| {
            let has_edges = hidden.columns(node).len() < self.graph.columns(node).len();
            if has_edges {
                self.degrees[node] - hidden.values(node).iter().sum::<f32>()
            } else {
                0.0
            }
        };
        let shares: Vec<Shares> = (0..self.graph.rows())
            .map(|node| shares(node, in_view(node)))
            .collect();
        let Some(graph) = self.resident.clone() else {
            let matrix = self.folded(&hidden, &shares);
            let is_symmetric = shares.iter().all(|shares| shares.into == shares.from);
            let map = if is_symmetric {
                SparseMap::symmetric
            } else {
                SparseMap::new
            };
            return Averaging(Steps::Fused(map(matrix, OpForm::Fused)));
        };
        let hidden = (hidden.nnz() > 0).then(|| SparseMap::symmetric(hidden, OpForm::Plain));
        Averaging(Steps::Plain {
            graph,
            hidden,
            shares,
            uploaded: OnceLock::new(),
        })
    }

    fn folded(&self, hidden: &Sparse, shares: &[Shares]) -> Sparse {
        let row = |(node, &Shares { own, into, .. }): (u32, _)| {
            let mut hidden = hidden.columns(node as usize).iter().peekable();
            let weighted = move |(other, weight): (u32, f32)| {
                (other, into * shares[other as usize].from * weight)
            };
            let edges = self.graph.row(node as usize).map(weighted);
            let earlier =
                (self.graph.columns(node as usize)).partition_point(|&other| other < node);
            (edges.clone().take(earlier).chain([(node, own)]))
                .chain(edges.skip(earlier))
                .filter(move |(other, value)| hidden.next_if_eq(&other).is_none() && *value != 0.0)
        };
        Sparse::from_rows(self.graph.cols(), (0..).zip(shares).map(row))
    }
}

impl Averaging {
    pub fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        match &self.0 {
            Steps::Fused(map) => map.apply(rows),
            Steps::Plain {
                graph,
                hidden,
                shares,
                uploaded,
            } => {
                let column = |share: fn(&Shares) -> f32| {
                    Tensor::from_vec(
                        shares.iter().map(share).collect(),
                        (shares.len(), 1),
                        rows.device(),
                    )
                };
                let [own, into, from] = match uploaded.get() {
                    Some(columns) => columns,
                    None => {
                        let columns = [
                            column(|shares| shares.own)?,
                            column(|shares| shares.into)?,
                            column(|shares| shares.from)?,
                        ];
                        uploaded.get_or_init(|| columns)
                    }
                }
                .clone();
                let sent = scale_rows(rows, from)?;
                let mut sums = graph.apply(&sent)?;
                if let Some(hidden) = hidden {
                    sums = (sums - hidden.apply(&sent)?)?;
                }
                scale_rows(&sums, into)? + scale_rows(rows, own)?
            }
        }
    }
}

/// Candle would also find the constant's gradient, which costs more than the product.
fn scale_rows(rows: &Tensor, scales: Tensor) -> Result<Tensor> {
    let scale = move |rows: &Tensor| rows.broadcast_mul(&scales).map(Output::Device);
    scale(&rows.detach())?.attach(rows, move |_, gradient| scale(gradient))
}
