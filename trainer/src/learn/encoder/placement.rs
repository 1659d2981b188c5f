//! Where training would have put an item, judged from who has it.
//!
//! The mean of an item's users lies in the middle of their tastes, where it would outscore every trained item. So a
//! regression, fitted on the trained items, turns that mean into a vector and a bias. What it cannot tell stays short.

use sneq_input::{Dataset, Sparse, SparseRows};

use crate::learn::embedding::FloatModel;
use crate::learn::order::Sequences;
use crate::learn::ridge;
use crate::math::dense::{Matrix, add_scaled, dot, normalise};

/// The features are so many vectors and so many numbers.
const VECTORS: usize = 6;
const NUMBERS: usize = 7;
/// With this many edges an item is half trusted, and half established. Its mean is corrected by degrees in between.
const HALF_TRUSTED: f32 = 8.0;
const HALF_ESTABLISHED: f32 = 50.0;
/// In a history, items up to so many steps away say what an item goes with.
const WIDEST_GAP: usize = 10;
const MOST_EXAMPLES: usize = 1 << 15;
/// An example counts for its edges, up to so many.
const HEAVIEST: f32 = 256.0;
/// What a user who is known only by their code is taken to have.
const USUAL_HISTORY: f32 = 32.0;

/// A row for each feature: what it adds to the vector and to the bias, then its least and greatest value in the fit.
#[derive(Debug, PartialEq)]
pub(super) struct Placement(pub Matrix);

/// Who has which items, and what is known of those.
pub(super) struct Owners<'a> {
    graph: &'a Sparse,
    /// The vector of each node that is settled.
    known: &'a [Option<Vec<f32>>],
    /// What each node's attributes suggest.
    suggested: &'a [Option<Vec<f32>>],
    /// For each user, the weighted sum of their known items, and last the sum of the weights.
    tastes: Matrix,
    /// For each item, the sum of the known items near it in time.
    nearby: Matrix,
    lateness: Vec<f32>,
    /// The bias of an item of this degree at its users' mean, which the regression corrects.
    first_bias: &'a (dyn Fn(f32) -> f32 + Sync),
}

/// An item's features, and the vector and bias that they correct.
struct Example {
    features: Vec<f32>,
    guess: Vec<f32>,
    degree: f32,
}

impl<'a> Owners<'a> {
    pub fn new(
        dataset: &Dataset,
        graph: &'a Sparse,
        dims: usize,
        [known, suggested]: [&'a [Option<Vec<f32>>]; 2],
        first_bias: &'a (dyn Fn(f32) -> f32 + Sync),
    ) -> Self {
        let tastes = Matrix::from_rows(dataset.users.unwrap_or(0), dims + 1, |user, sum| {
            for (item, weight) in graph.row(user) {
                if let Some(vector) = &known[item as usize] {
                    add_scaled(&mut sum[..dims], weight, vector);
                    sum[dims] += weight;
                }
            }
        });
        let (mut nearby, sequences) = (
            Matrix::zeros(graph.rows(), dims),
            Sequences::within(dataset, graph),
        );
        for history in sequences.iter().flat_map(|sequences| &sequences.0) {
            for gap in 1..=WIDEST_GAP {
                let pairs = history
                    .iter()
                    .zip(history.iter().skip(gap))
                    .filter(|(a, b)| a != b);
                for (&item, &other) in pairs.flat_map(|(a, b)| [(a, b), (b, a)]) {
                    if let Some(vector) = &known[other as usize] {
                        add_scaled(nearby.row_mut(item as usize), 1.0 / gap as f32, vector);
                    }
                }
            }
        }
        let lateness = sequences.map_or(vec![0.0; graph.rows()], |all| all.lateness(graph.rows()));
        Owners {
            graph,
            known,
            suggested,
            tastes,
            nearby,
            lateness,
            first_bias,
        }
    }

    /// The mean of what `user` has beside `item`, and the weight of that.
    fn taste(&self, user: usize, item: usize, weight: f32) -> Option<(Vec<f32>, f32)> {
        let (mut total, sum) = self
            .tastes
            .row(user)
            .split_last()
            .map(|(total, sum)| (*total, sum))?;
        let mut mean = sum.to_vec();
        if let Some(own) = &self.known[item] {
            add_scaled(&mut mean, -weight, own);
            total -= weight;
        }
        if total < 1e-3 {
            return Some((self.known[user].clone()?, USUAL_HISTORY));
        }
        mean.iter_mut().for_each(|value| *value /= total);
        Some((mean, total))
    }

    /// `None` if nothing is known of any of its users.
    fn example(&self, item: usize) -> Option<Example> {
        let (mut mean, mut shares, mut lengths, mut weights) =
            (vec![0.0; self.nearby.width()], 0.0, 0.0, 0.0);
        for (user, weight) in self.graph.row(item) {
            if let Some((taste, length)) = self.taste(user as usize, item, weight) {
                // Someone who has everything says little about any one thing.
                let share = weight / length.max(1.0).sqrt();
                add_scaled(&mut mean, share, &taste);
                (shares, weights) = (shares + share, weights + weight);
                lengths += weight * length.ln_1p();
            }
        }
        let agreement = (shares > 0.0).then(|| dot(&mean, &mean).sqrt() / shares)?;
        normalise(&mut mean);
        let degree: f32 = self.graph.values(item).iter().sum();
        let trust = degree / (degree + HALF_TRUSTED);
        // A witness that is missing agrees with the mean.
        let dissent = |witness: Option<&[f32]>| {
            let witness = witness.filter(|vector| dot(vector, vector) > 0.0);
            let mut difference = witness.unwrap_or(&mean).to_vec();
            normalise(&mut difference);
            add_scaled(&mut difference, -1.0, &mean);
            difference
        };
        let (by_time, by_attributes) = (
            dissent(Some(self.nearby.row(item))),
            dissent(self.suggested[item].as_deref()),
        );
        let vectors: [_; VECTORS] = [
            (&mean, 1.0),
            (&mean, trust),
            (&mean, degree / (degree + HALF_ESTABLISHED)),
            (&by_time, 1.0),
            (&by_time, trust),
            (&by_attributes, 1.0 - trust),
        ];
        let numbers: [_; NUMBERS] = [
            1.0,
            degree.ln_1p(),
            degree.ln_1p().powi(2) / 8.0,
            1.0 / (1.0 + degree),
            lengths / weights,
            agreement,
            self.lateness[item],
        ];
        let vectors = vectors
            .into_iter()
            .flat_map(|(vector, times)| vector.iter().map(move |value| value * times));
        Some(Example {
            features: vectors.chain(numbers).collect(),
            guess: [&mean[..], &[(self.first_bias)(degree)]].concat(),
            degree,
        })
    }
}

impl Placement {
    pub fn shape(dims: usize) -> [usize; 2] {
        [VECTORS * dims + NUMBERS, dims + 3]
    }

    /// Fitted on the items that `owners` knows, whose biases are `biases`. With few, it corrects little.
    pub fn fit(owners: &Owners, biases: &[f32]) -> Self {
        let (dims, users) = (owners.nearby.width(), owners.tastes.height());
        let stride = (biases.len() - users).div_ceil(MOST_EXAMPLES).max(1);
        let (mut features, mut misses, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for item in (users..biases.len()).step_by(stride) {
            if let Some(vector) = &owners.known[item]
                && let Some(example) = owners.example(item)
            {
                let trained = vector.iter().chain([&biases[item]]);
                misses.extend(
                    trained
                        .zip(example.guess)
                        .map(|(trained, guess)| trained - guess),
                );
                features.extend(example.features);
                weights.push(HEAVIEST.min(1.0 + example.degree));
            }
        }
        let [height, width] = Self::shape(dims);
        if weights.is_empty() {
            return Placement(Matrix::zeros(height, width));
        }
        let features = Matrix::new(features, height);
        let effects = ridge::solve_dense(&features, &Matrix::new(misses, dims + 1), &weights);
        Placement(Matrix::from_rows(height, width, |feature, row| {
            let values = || features.rows().map(|example| example[feature]);
            row[..=dims].copy_from_slice(effects.row(feature));
            row[dims + 1] = values().fold(f32::MAX, f32::min);
            row[dims + 2] = values().fold(f32::MIN, f32::max);
        }))
    }

    /// Moves each of `items` whose users are known to its place. It is the row of `floats` at its own place among them.
    pub fn place(&self, owners: &Owners, items: &[usize], floats: &mut FloatModel) {
        let dims = floats.vectors.width();
        for (row, &item) in items.iter().enumerate() {
            let Some(Example {
                features,
                mut guess,
                ..
            }) = owners.example(item)
            else {
                continue;
            };
            for (value, feature) in features.iter().zip(self.0.rows()) {
                let within = value.max(feature[dims + 1]).min(feature[dims + 2]);
                add_scaled(&mut guess, within, &feature[..=dims]);
            }
            floats.vectors.row_mut(row).copy_from_slice(&guess[..dims]);
            floats.bias[row] = guess[dims];
        }
    }
}
