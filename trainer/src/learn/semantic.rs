//! The semantic-margin loss, by which labels shape the embedding in both recipes.

use candle_core::{Result, Tensor};
use candle_nn::loss::mse;
use rand::seq::IndexedRandom;
use sneq_input::{Labels, Sparse, SparseRows};

use super::ops::send;
use super::settings::RecipePart;
use super::task::TrainingTask;
use crate::math::random::Generator;

/// Draws labelled nodes.
pub(super) struct LabelSampler<'a> {
    classes_of: &'a Sparse,
    members_of: Sparse,
    labelled: Vec<u32>,
}

/// Labelled nodes, and for each pair of them 0 if they share a class, else 1.
pub(super) struct LabelBatch {
    pub nodes: Vec<u32>,
    differ: Vec<f32>,
}

impl<'a> LabelSampler<'a> {
    /// `None` when no label is to shape the embedding.
    pub fn of(task: &TrainingTask<'a>) -> Option<Self> {
        let labels = task.dataset.labels.as_ref();
        Self::new(labels.filter(|_| task.settings.has(RecipePart::Labels))?)
    }

    fn new(labels: &'a Labels) -> Option<Self> {
        let labelled = labels.labelled_nodes();
        let classes_of = &labels.membership;
        (!labelled.is_empty()).then(|| LabelSampler {
            classes_of,
            members_of: classes_of.transposed(),
            labelled,
        })
    }

    /// A random member of one of the classes of `node`, if it has any.
    pub fn classmate(&self, node: u32, random: &mut Generator) -> Option<u32> {
        let class = *self.classes_of.columns(node as usize).choose(random)?;
        self.members_of
            .columns(class as usize)
            .choose(random)
            .copied()
    }

    /// Nodes come in twos from one class: among thousands of classes, random nodes would never share one.
    pub fn draw(&self, count: usize, random: &mut Generator) -> LabelBatch {
        let mut two_of_a_class = || {
            let first = *self.labelled.choose(random)?;
            Some([first, self.classmate(first, random)?])
        };
        let nodes: Vec<u32> = (0..count / 2)
            .filter_map(|_| two_of_a_class())
            .flatten()
            .collect();
        let differ = |a: u32, b: u32| {
            !self
                .classes_of
                .columns(a as usize)
                .iter()
                .any(|&class| self.classes_of.contains(b, class))
        };
        let differ = nodes
            .iter()
            .flat_map(|&a| nodes.iter().map(move |&b| f32::from(differ(a, b))))
            .collect();
        LabelBatch { nodes, differ }
    }
}

impl LabelBatch {
    /// Eq. 3 and 4, with `margin` as M_c, averaged over all pairs. `vectors` has a row for each of the nodes.
    pub fn loss(&self, vectors: &Tensor, margin: f64) -> Result<Tensor> {
        let count = self.nodes.len();
        let wanted = (send(self.differ.clone(), (count, count), vectors.device())? * margin)?;
        let squares = vectors.sqr()?.sum_keepdim(1)?;
        let products = (vectors.matmul(&vectors.t()?)? * -2.0)?;
        let distances = root(
            &products
                .broadcast_add(&squares)?
                .broadcast_add(&squares.t()?)?,
        )?;
        mse(&distances, &wanted)
    }
}

/// The square root of squared distances, softened because its gradient at zero is infinite.
fn root(squares: &Tensor) -> Result<Tensor> {
    (squares + 1e-3)?.sqrt()
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn nodes_that_share_any_label_belong_together_and_unlabelled_ones_are_never_drawn() {
        // Node 1 has both classes, and node 3 has none.
        let membership = Sparse::from_entries(
            4,
            2,
            vec![(0, 0, 1.0), (1, 0, 1.0), (1, 1, 1.0), (2, 1, 1.0)],
            f32::max,
        );
        let labels = Labels {
            classes: vec!["a".into(), "b".into()],
            membership,
        };
        let batch = LabelSampler::new(&labels)
            .unwrap()
            .draw(40, &mut Seed(0).generator());
        assert!(batch.nodes.iter().all(|&node| node < 3));

        // On a line at 0, 1 and 2 with a margin of 2, only the pairs with node 1 are misplaced, each by one.
        let places: Vec<f32> = batch.nodes.iter().map(|&node| node as f32).collect();
        let middles = batch.nodes.iter().filter(|&&node| node == 1).count() as f32;
        let loss = batch
            .loss(
                &Tensor::from_vec(places, (40, 1), &Device::Cpu).unwrap(),
                2.0,
            )
            .unwrap();
        assert!(
            (loss.to_scalar::<f32>().unwrap() - 2.0 * middles * (40.0 - middles) / 1600.0).abs()
                < 2e-3
        );
    }
}
