//! The whole path from floats to labels, on generated points.

mod gaussian;
mod real;

use rand::prelude::*;
use rand_distr::StandardNormal;

use super::*;

/// Points and the class of each.
struct Sample {
    values: Vec<f32>,
    dims: usize,
    classes: Vec<Option<String>>,
}

impl Sample {
    /// Two classes N(±μ, I) with |μ|² = `snr`. The first `minority` points are one class.
    fn gaussian(count: usize, dims: usize, snr: f64, minority: usize, seed: u64) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        let size = (snr / dims as f64).sqrt() as f32;
        let mean: Vec<f32> = (0..dims)
            .map(|_| if random.random() { size } else { -size })
            .collect();
        let mut values = Vec::with_capacity(count * dims);
        for point in 0..count {
            let side = if point < minority { -1.0 } else { 1.0 };
            let noisy = |mean| side * mean + random.sample::<f32, _>(StandardNormal);
            values.extend(mean.iter().map(noisy));
        }
        let class = |point| Some((point < minority).to_string());
        Sample {
            values,
            dims,
            classes: (0..count).map(class).collect(),
        }
    }

    fn data(&self) -> Data {
        Data::of_points(&self.values, self.dims, &request(None)).unwrap()
    }

    /// The share of points in the wrong cluster.
    fn error(&self, clustering: &Clustering) -> f64 {
        let agreement = Agreement::new(&clustering.labels, &self.classes);
        1.0 - agreement.unwrap().accuracy / 100.0
    }
}

/// Two clusters, and no other flag.
fn request(recipe: Option<Recipe>) -> Request {
    Request {
        clusters: 2,
        recipe,
        sketch: None,
        standardise: false,
        centre: true,
        seed: 0,
        ram: None,
    }
}
