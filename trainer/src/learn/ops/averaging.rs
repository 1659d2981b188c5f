//! Averaging over neighbours, with some edges hidden.

use std::sync::Arc;

use candle_core::{DType, Result, Tensor};
use sneq_input::Sparse;

use super::attach::Output;
use super::engine::{OpForm, with_values};
use super::gathers::Gathers;
use super::lottery::{Draw, NO_TICKET};
use crate::math::dense::{Matrix, add_rows, add_scaled, warm_cache};
use crate::math::graph::Pair;

/// Added to the weight of a user's edges, so that one with none in view gets zeros.
const LEAST_WEIGHT: f32 = 1e-9;

/// A row is asked for so many edges before it is needed.
const LOOK_AHEAD: usize = 24;

/// A graph, prepared once for the averagings of every step.
pub(crate) struct Neighbourhoods {
    graph: Arc<Sparse>,
    /// Of each entry.
    tickets: Vec<u32>,
    /// In the plain form, the graph stays on the device.
    resident: Option<Arc<Gathers>>,
}

/// The edges that one step sees.
#[derive(Clone)]
pub(crate) enum EdgesInView {
    Fused(Arc<Weighted>),
    Plain(Masked),
}

/// A graph on the device, and the edges that are hidden in it.
#[derive(Clone)]
pub(crate) struct Masked {
    graph: Arc<Gathers>,
    hidden: Option<Draw>,
}

/// A graph under other weights, which are zero where an edge is hidden.
pub(crate) struct Weighted {
    graph: Arc<Sparse>,
    weights: Vec<f32>,
    degrees: Vec<f32>,
}

impl Neighbourhoods {
    /// A draw of ticket i hides the edge `hideable[i]`.
    pub fn new(graph: &Sparse, hideable: impl Iterator<Item = Pair>, form: OpForm) -> Self {
        let mut tickets = vec![NO_TICKET; graph.nnz()];
        for (ticket, pair) in (0..).zip(hideable) {
            let [a, b] = pair.map(|node| node as usize);
            for entry in [graph.nnz_index(a, b), graph.nnz_index(b, a)]
                .into_iter()
                .flatten()
            {
                tickets[entry.0] = ticket;
            }
        }
        Neighbourhoods {
            resident: (form == OpForm::Plain)
                .then(|| Arc::new(Gathers::new(graph, Some(&tickets)))),
            graph: Arc::new(graph.clone()),
            tickets,
        }
    }

    pub fn without(&self, hidden: Option<&Draw>) -> EdgesInView {
        if let Some(resident) = &self.resident {
            return EdgesInView::Plain(Masked {
                graph: resident.clone(),
                hidden: hidden.cloned(),
            });
        }
        let tosses = hidden.map_or(&[][..], Draw::tosses);
        let in_view = |(weight, &ticket): (&f32, &u32)| {
            weight * f32::from(1 - tosses.get(ticket as usize).unwrap_or(&0))
        };
        let weights = Vec::from_iter(self.graph.data().iter().zip(&self.tickets).map(in_view));
        let degree = |entries| <[f32]>::iter(&weights[entries]).sum();
        EdgesInView::Fused(Arc::new(Weighted {
            degrees: self.graph.indptr().iter_outer_sz().map(degree).collect(),
            graph: self.graph.clone(),
            weights,
        }))
    }
}

impl EdgesInView {
    /// (A + A² + … + Aʰᵒᵖˢ) `rows`, where A is the graph with a loop at each node, over the roots of its ends' degrees.
    pub fn smooth(&self, rows: &Tensor, hops: usize) -> Result<Tensor> {
        let view = self.clone();
        let smooth = move |rows: &Tensor| match &view {
            EdgesInView::Fused(graph) => {
                with_values(rows, |rows| Output::Host(graph.smoothed(rows, hops)))
            }
            EdgesInView::Plain(graph) => graph.smoothed(rows, hops).map(Output::Device),
        };
        // The map is symmetric, so a gradient goes back through the same one.
        smooth(&rows.detach())?.attach(rows, move |_, gradient| smooth(gradient))
    }

    /// `rows`, with each of the first `users` replaced by the mean of their items, as a query by history is.
    pub fn with_user_means(&self, rows: &Tensor, users: usize) -> Result<Tensor> {
        let view = self.clone();
        let means = match self {
            EdgesInView::Fused(graph) => {
                Output::Host(with_values(rows, |rows| graph.user_means(rows, users))?)
            }
            EdgesInView::Plain(graph) => Output::Device(graph.user_means(&rows.detach(), users)?),
        };
        means.attach(rows, move |_, gradient| match &view {
            EdgesInView::Fused(graph) => with_values(gradient, |slopes| {
                Output::Host(graph.item_slopes(slopes, users))
            }),
            EdgesInView::Plain(graph) => graph.item_slopes(gradient, users).map(Output::Device),
        })
    }
}

impl Masked {
    fn sums(&self, rows: &Tensor) -> Result<Tensor> {
        self.graph.times(rows, self.hidden.as_ref())
    }

    /// A column, on the device of `rows`.
    fn degrees(&self, rows: &Tensor) -> Result<Tensor> {
        self.sums(&Tensor::ones((rows.dim(0)?, 1), DType::F32, rows.device())?)
    }

    fn smoothed(&self, rows: &Tensor, hops: usize) -> Result<Tensor> {
        let shares = (self.degrees(rows)? + 1.0)?.sqrt()?.recip()?;
        let hop = |rows: &Tensor| {
            let sent = rows.broadcast_mul(&shares)?;
            (self.sums(&sent)? + sent)?.broadcast_mul(&shares)
        };
        (1..hops).try_fold(hop(rows)?, |sums, _| hop(&(sums + rows)?))
    }

    fn over_degrees(&self, rows: &Tensor) -> Result<Tensor> {
        rows.broadcast_div(&self.degrees(rows)?.affine(1.0, LEAST_WEIGHT.into())?)
    }

    fn user_means(&self, rows: &Tensor, users: usize) -> Result<Tensor> {
        joined(&self.over_degrees(&self.sums(rows)?)?, rows, users)
    }

    /// The gradient of the rows, from that of their [`Self::user_means`].
    fn item_slopes(&self, slopes: &Tensor, users: usize) -> Result<Tensor> {
        let of_items = (self.sums(&self.over_degrees(slopes)?)? + slopes)?;
        joined(&slopes.zeros_like()?, &of_items, users)
    }
}

/// The rows of the first `users` from one tensor, and the others from another.
fn joined(of_users: &Tensor, of_items: &Tensor, users: usize) -> Result<Tensor> {
    let items = of_items.dim(0)? - users;
    Tensor::cat(
        &[
            of_users.narrow(0, 0, users)?,
            of_items.narrow(0, users, items)?,
        ],
        0,
    )
}

impl Weighted {
    /// Adds to `sum` the row of each neighbour of `node`, times their edge's weight and that neighbour's `share`.
    #[inline(always)]
    fn add_neighbours(
        &self,
        sum: &mut [f32],
        node: usize,
        rows: &[f32],
        share: impl Fn(usize) -> f32,
    ) {
        let entries = self.graph.indptr().outer_inds_sz(node);
        // In a large graph, waiting for rows to come from memory is most of the work.
        let coming = entries.start + LOOK_AHEAD..entries.end + LOOK_AHEAD;
        for &other in self.graph.indices().get(coming).unwrap_or_default() {
            warm_cache(&rows[other as usize * sum.len()..][..sum.len()]);
        }
        let edges = self.graph.indices()[entries.clone()]
            .iter()
            .zip(&self.weights[entries]);
        add_rows(
            sum,
            rows,
            edges.map(|(&other, weight)| (other, weight * share(other as usize))),
        );
    }

    fn smoothed(&self, rows: &[f32], hops: usize) -> Matrix {
        let shares = Vec::from_iter(
            self.degrees
                .iter()
                .map(|degree| (1.0 + degree).sqrt().recip()),
        );
        let dims = rows.len() / shares.len();
        let hop = |from: &[f32], is_last: bool| {
            Matrix::from_rows(
                shares.len(),
                dims,
                #[inline(always)]
                |node, sum| {
                    let (own, share) = (node * dims..(node + 1) * dims, shares[node]);
                    self.add_neighbours(sum, node, from, |other| share * shares[other]);
                    add_scaled(sum, share * share, &from[own.clone()]);
                    if !is_last {
                        add_scaled(sum, 1.0, &rows[own]);
                    }
                },
            )
        };
        (2..=hops).fold(hop(rows, hops == 1), |sums, taken| {
            hop(sums.values(), taken == hops)
        })
    }

    fn share_of(&self, user: usize) -> f32 {
        (self.degrees[user] + LEAST_WEIGHT).recip()
    }

    fn user_means(&self, rows: &[f32], users: usize) -> Matrix {
        let dims = rows.len() / self.degrees.len();
        Matrix::from_rows(
            self.degrees.len(),
            dims,
            #[inline(always)]
            |node, row| match node < users {
                true => self.add_neighbours(row, node, rows, |_| self.share_of(node)),
                false => row.copy_from_slice(&rows[node * dims..][..dims]),
            },
        )
    }

    fn item_slopes(&self, slopes: &[f32], users: usize) -> Matrix {
        let dims = slopes.len() / self.degrees.len();
        Matrix::from_rows(
            self.degrees.len(),
            dims,
            #[inline(always)]
            |node, row| {
                if node >= users {
                    row.copy_from_slice(&slopes[node * dims..][..dims]);
                    self.add_neighbours(row, node, slopes, |user| self.share_of(user));
                }
            },
        )
    }
}
