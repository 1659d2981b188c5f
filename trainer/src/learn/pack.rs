//! Coding vectors that were made elsewhere, for a search of their nearest neighbours.

use std::collections::HashSet;
use std::time::Instant;

use sneq_formats::model::{ModelParts, Shape, SpaceParts};
use sneq_input::quoted;

use super::quantise::{self, AdditiveCodes, Codebooks, Targets};
use super::room::{Room, blank_codes};
use super::settings::{CodeSize, Settings};
use super::training::TrainedModel;
use crate::catalogue;
use crate::cluster::PointSet;
use crate::error::{Result, fail, require};
use crate::math::dense::{Matrix, dot};
use crate::math::random::Seed;
use crate::math::ranking::best;
use crate::progress::Progress;

/// What makes two vectors near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Metric {
    /// A small angle, as for sentence models
    #[default]
    Cosine,
    /// A large dot product, as for ALS
    Dot,
    /// A short Euclidean distance
    Distance,
}

/// The settings of [`pack`]. Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackSettings {
    /// Cosine by default.
    pub metric: Metric,
    /// 48 bits by default.
    pub size: CodeSize,
    /// One seed gives the same bytes on any number of threads.
    pub seed: u64,
}

impl Default for PackSettings {
    fn default() -> Self {
        PackSettings {
            metric: Metric::default(),
            size: CodeSize::Bits(CodeSize::DEFAULT_BITS),
            seed: 0,
        }
    }
}

/// A model whose node i is row i of `vectors`, with their names and titles if they have any.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let compass = sneq::cluster::PointSet::new(vec![0.0, 1.0, 1.0, 0.0, 0.1, 2.0, -1.0, 0.0], 2)?;
/// let packed = sneq::learn::pack(&compass, &Default::default(), sneq::Progress::SILENT)?;
/// let model = sneq::ModelFile::from_bytes(packed.bytes)?;
/// assert_eq!(model.recommend_for("0", 1)?[0].name, "2");
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// [`Error::Settings`](crate::Error::Settings) when the vectors are too long, share a name, or have no direction for
/// a cosine; [`Error::DoesNotFit`](crate::Error::DoesNotFit) when no model fits the file's size.
pub fn pack(
    vectors: &PointSet,
    settings: &PackSettings,
    progress: Progress<'_>,
) -> Result<TrainedModel> {
    let (start, metric) = (Instant::now(), settings.metric);
    check(vectors, metric)?;
    let shape = choose_shape(vectors, settings, progress)?;
    let frame = Frame::of(vectors, metric);
    let targets = frame.targets(vectors);
    let books = quantise::fit_books(&targets, shape, Seed(settings.seed).of("codes"), progress)?;
    let mut model = AdditiveCodes {
        books,
        codes: Vec::new(),
    }
    .into_parts();
    // Codes that are chosen for the rounded words make up for the rounding.
    model.codes = quantise::encode(&Codebooks::of_model(&model), &targets, progress)?;
    frame.describe(&mut model)?;
    let model = named(model, vectors);
    Ok(TrainedModel {
        bytes: model.to_bytes()?,
        encoder: None,
        nodes: model.nodes(),
        code_bits: shape.code_bits(),
        links: 0,
        time: start.elapsed(),
    })
}

fn check(vectors: &PointSet, metric: Metric) -> Result<()> {
    let (count, dims) = (vectors.count(), vectors.dims());
    require!(count > 0, Settings, "there are no vectors to pack"; "check the step that made them");
    require!(dims <= Shape::MAX_DIMS, Settings, "a vector has at most {} values, and these have {dims}", Shape::MAX_DIMS;
        "shorten them, as PCA does");
    for names in [&vectors.names, &vectors.display_names]
        .into_iter()
        .flatten()
    {
        require!(names.len() == count, Settings, "there are {} names for {count} vectors", names.len(); "give one for each, in their order");
    }
    let mut seen = HashSet::new();
    if let Some(name) = vectors
        .names
        .iter()
        .flatten()
        .find(|&name| !seen.insert(name))
    {
        fail!(Settings, "two vectors have the id {}", quoted(name); "keep one of them");
    }
    if metric == Metric::Cosine
        && let Some(row) = vectors
            .rows()
            .position(|mut row| row.all(|value| value == 0.0))
    {
        fail!(Settings, "row {row}, counted from 0, is all zeros, and so has no cosine"; "remove it, or choose another <metric>");
    }
    Ok(())
}

fn choose_shape(vectors: &PointSet, settings: &PackSettings, progress: Progress) -> Result<Shape> {
    let lengths = Settings {
        size: settings.size,
        ..Settings::default()
    };
    let with_dims = |shape: Shape| Shape::new(shape.codebooks(), shape.words(), vectors.dims());
    let shapes = &lengths
        .shapes()?
        .into_iter()
        .map(with_dims)
        .collect::<Result<Vec<_>, _>>()?;
    let CodeSize::FileBytes(limit) = settings.size else {
        return Ok(shapes[0]);
    };
    let blank = &|shape: Shape| {
        let is_centred = settings.metric != Metric::Dot;
        let mut model = blank_codes(shape, vectors.count(), is_centred);
        model.space = is_centred.then(|| SpaceParts {
            length: 0,
            centre: vec![0; shape.dims()],
        });
        named(model, vectors)
    };
    let room = Room {
        limit,
        shapes,
        blank,
    };
    room.account(progress)?;
    room.longest(0)
}

fn named(mut model: ModelParts, vectors: &PointSet) -> ModelParts {
    (model.names, model.display_names) = (vectors.names.clone(), vectors.display_names.clone());
    catalogue::stamp(&mut model);
    model
}

/// How the user's vectors become the ones that are coded, which have a mean squared length of one.
struct Frame {
    metric: Metric,
    /// Distances do not depend on it, and words need not describe it.
    centre: Vec<f64>,
    spread: f64,
}

impl Frame {
    fn of(vectors: &PointSet, metric: Metric) -> Self {
        let mut frame = Frame {
            metric,
            centre: vec![0.0; vectors.dims()],
            spread: 1.0,
        };
        let (rows, count) = (0..vectors.count(), vectors.count() as f64);
        let mut sums = frame.centre.clone();
        for row in rows.clone().filter(|_| metric != Metric::Dot) {
            (sums.iter_mut().zip(frame.row(vectors, row))).for_each(|(sum, value)| *sum += value);
        }
        frame.centre = sums.iter().map(|sum| sum / count).collect();
        let squares: f64 = (rows.flat_map(|row| frame.row(vectors, row)))
            .map(|value| value * value)
            .sum();
        // Vectors that are all alike have no spread of their own.
        let size = (frame.centre.iter()).fold(0.0, |peak: f64, value| peak.max(value.abs()));
        let spreads = [(squares / count).sqrt(), size];
        frame.spread = (spreads.into_iter().find(|&spread| spread > 1e-12 * size)).unwrap_or(1.0);
        frame
    }

    fn row(&self, vectors: &PointSet, row: usize) -> impl Iterator<Item = f64> {
        let length = match self.metric {
            Metric::Cosine => vectors
                .row(row)
                .map(|value| value * value)
                .sum::<f64>()
                .sqrt(),
            _ => 1.0,
        };
        (vectors.row(row).zip(&self.centre))
            .map(move |(value, centre)| (value / length - centre) / self.spread)
    }

    fn targets(&self, vectors: &PointSet) -> Targets {
        let coded = Matrix::from_rows(vectors.count(), vectors.dims(), |row, values| {
            (values.iter_mut().zip(self.row(vectors, row)))
                .for_each(|(value, own)| *value = own as f32);
        });
        let squares = Vec::from_iter(coded.rows().map(|row| dot(row, row)));
        let (priors, weights, length_penalty) = match self.metric {
            // The largest products are those of long vectors.
            Metric::Dot => (
                vec![0.0; squares.len()],
                squares.iter().map(|square| square + 1e-3).collect(),
                0.0,
            ),
            // A neighbour shares only so much of what a code misses. For the rest, the true length is the better guess.
            _ => {
                let shared = kinship(&coded, &squares);
                (
                    squares
                        .iter()
                        .map(|square| (shared - 1.0) * square)
                        .collect(),
                    vec![1.0; squares.len()],
                    shared,
                )
            }
        };
        Targets {
            vectors: coded,
            priors,
            weights,
            length_penalty,
        }
    }

    /// Puts `model` on the user's scale, with what a query needs to reach its nodes.
    fn describe(&self, model: &mut ModelParts) -> Result<()> {
        let unit = f64::from(model.scale) * self.spread;
        model.scale = unit as f32;
        let unit = f64::from(model.scale);
        let stored = |value: f64| i32::try_from((value / unit).round() as i64).ok();
        let centre: Option<Vec<_>> = self.centre.iter().map(|&value| stored(value)).collect();
        let length = stored(f64::from(self.metric == Metric::Cosine));
        let (true, Some(centre), Some(length)) = (model.scale.is_normal(), centre, length) else {
            fail!(Settings, "the vectors differ too little for their size"; "subtract their mean, or scale them to about 1");
        };
        model.space = (self.metric != Metric::Dot).then_some(SpaceParts {
            length: length as u32,
            centre,
        });
        Ok(())
    }
}

/// How much of a vector its ten nearest neighbours share, up to one, by a sample.
fn kinship(vectors: &Matrix, squares: &[f32]) -> f32 {
    let sample = |most: usize| {
        Vec::from_iter((0..squares.len() as u32).step_by(squares.len().div_ceil(most)))
    };
    let (askers, pool) = (sample(128), sample(1 << 16));
    let products = vectors
        .select(&askers)
        .product(&vectors.select(&pool).transposed());
    let (mut shared, mut whole) = (0.0, f32::MIN_POSITIVE);
    for (&asker, products) in askers.iter().zip(products.rows()) {
        let nearness = products
            .iter()
            .zip(&pool)
            .map(|(product, &other)| 2.0 * product - squares[other as usize]);
        for place in best(&Vec::from_iter(nearness), 10, |place| {
            pool[place as usize] != asker
        }) {
            shared += products[place as usize];
            whole += squares[pool[place as usize] as usize];
        }
    }
    (shared / whole).clamp(0.25, 1.0)
}
