//! Labelling a new point from a finished clustering.

use super::embedding::RADIUS;
use super::job::Job;
use super::kernel::{Form, vote};
use super::source::Source;
use crate::fixed::{at, bits, divide, mul_div, put, root, row, shift};

/// A point's reach is the distance to this many others.
const REACH: usize = 5;

/// The cluster that a new point belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment {
    /// A label, as the clustered points have them.
    pub cluster: u8,
    /// From 0 to 100. It is low for a point between two clusters, and for an outlier: one that is
    /// farther from its nearest point than that is from its own neighbours. It is no probability.
    pub confidence: u8,
}

/// What a kernel makes of a new point.
pub(super) struct Verdict {
    pub cluster: u8,
    /// The lead over the next cluster, from 0 to [`Self::CERTAIN`].
    pub margin: i64,
}

impl Verdict {
    pub const CERTAIN: i64 = 1 << 16;
}

/// The point in `Groups::probe`, while it is compared with the clustered ones.
pub(super) struct Newcomer<'s> {
    source: &'s mut dyn Source,
    /// Centred, in the scale of the products.
    pub squared_length: i64,
    /// The largest magnitude among its values and the clustered points'.
    peak: i32,
    /// The least raw squared distance so far, and to which point.
    nearest: (i64, usize),
    clusters: usize,
}

/// In the scale of the centred products.
pub(super) struct Comparison {
    pub product: i64,
    pub squared_distance: i64,
}

impl Newcomer<'_> {
    pub fn compare(&mut self, job: &mut Job, other: usize) -> Comparison {
        let raw = distance_from_probe(job, self.source, other, self.peak);
        if raw < self.nearest.0 {
            self.nearest = (raw, other);
        }
        let squared_distance = job.centring.scaled(raw, 0);
        let squared_lengths = self.squared_length + i64::from(at(job.memory.wide, other));
        Comparison {
            product: (squared_lengths - squared_distance) / 2,
            squared_distance,
        }
    }
}

fn probe<'j>(job: &'j mut Job) -> &'j mut [i16] {
    job.layout
        .groups(job.layout.spectrum(job.memory.scratch).rest)
        .probe
}

/// The raw squared distance to point `other`, given that no value's magnitude passes `peak`.
#[inline(never)]
fn distance_from_probe(job: &mut Job, source: &mut dyn Source, other: usize, peak: i32) -> i64 {
    source.read(other, job.memory.point);
    let probe = job
        .layout
        .groups(job.layout.spectrum(job.memory.scratch).rest)
        .probe;
    let pairs = probe.iter().zip(&*job.memory.point);
    if 2 * bits(2 * i64::from(peak)) + bits(job.layout.dims as i64) <= 31 {
        let differences = pairs.map(|(x, y)| i32::from(x.wrapping_sub(*y)));
        differences
            .fold(0_i32, |sum, gap| sum.wrapping_add(gap.wrapping_mul(gap)))
            .into()
    } else {
        let differences = pairs.map(|(x, y)| u32::from(x.abs_diff(*y)));
        differences.fold(0, |sum: i64, gap| {
            sum.wrapping_add(gap.wrapping_mul(gap).into())
        })
    }
}

/// Whether point `other` has the values of the one last read.
pub(super) fn are_identical(job: &mut Job, source: &mut dyn Source, other: usize) -> bool {
    let probe = job
        .layout
        .groups(job.layout.spectrum(job.memory.scratch).rest)
        .probe;
    source.read(other, probe);
    probe == job.memory.point
}

/// One step of keeping each point's squared length, for comparisons with new points, and of giving
/// identical points one label. Returns whether it was the last.
pub(super) fn prepare(job: &mut Job, source: &mut dyn Source, form: &dyn Form) -> bool {
    for point in job.cursor.advance(job.layout.points) {
        source.read(point, job.memory.point);
        let squared_length = job
            .centring
            .squared_length(job.memory.point, job.memory.mean);
        put(job.memory.wide, point, squared_length as i32);
        form.join_twin(job, source, point);
    }
    job.cursor.outer == 1
}

/// Labels point `index` of `new`, with one of `clusters` labels.
pub(super) fn assign(
    job: &mut Job,
    (form, is_graph): (&dyn Form, bool),
    clusters: usize,
    source: &mut dyn Source,
    (new, index): (&mut dyn Source, usize),
) -> Assignment {
    let point = job
        .layout
        .groups(job.layout.spectrum(job.memory.scratch).rest)
        .probe;
    new.read(index, point);
    let peak = point.iter().map(|value| value.unsigned_abs().into());
    let mut newcomer = Newcomer {
        source,
        squared_length: job.centring.squared_length(point, job.memory.mean),
        peak: peak.fold(job.centring.peak, i32::max),
        nearest: (i64::MAX, 0),
        clusters,
    };
    let verdict = if clusters > 1 && is_graph {
        vote(job, &mut newcomer)
    } else if clusters > 1 {
        extend_eigenvectors(job, form, &mut newcomer)
    } else {
        for other in 0..job.layout.points {
            newcomer.compare(job, other);
        }
        let (cluster, margin) = (0, Verdict::CERTAIN);
        Verdict { cluster, margin }
    };
    let (distance, nearest) = newcomer.nearest;
    let reach = reach(job, source, nearest);
    // The fourth power of the ratio of the distances, because in many dimensions all are alike.
    let mut confidence = verdict.margin;
    if distance > reach {
        confidence = mul_div(mul_div(confidence, reach, distance), reach, distance);
    }
    Assignment {
        cluster: verdict.cluster,
        confidence: divide(100 * confidence + Verdict::CERTAIN / 2, Verdict::CERTAIN) as u8,
    }
}

/// The raw squared distance from `point` to the farthest of its [`REACH`] nearest, copies aside.
fn reach(job: &mut Job, source: &mut dyn Source, point: usize) -> i64 {
    source.read(point, probe(job));
    let mut nearest = [i64::MAX; REACH];
    for other in 0..job.layout.points {
        let mut distance = distance_from_probe(job, source, other, job.centring.peak);
        for held in nearest.iter_mut().filter(move |_| distance > 0) {
            (*held, distance) = (distance.min(*held), distance.max(*held));
        }
    }
    // Where clusters are tiny, the fifth nearest is in another.
    let count = job
        .layout
        .points
        .checked_div(2 * job.layout.clusters)
        .unwrap_or(0)
        .max(1);
    let within = nearest
        .into_iter()
        .take(count)
        .rfind(|&distance| distance < i64::MAX);
    within.unwrap_or(0)
}

/// Nyström's extension: the new point's kernel row, times the eigenvectors and over their
/// eigenvalues, is its place in the embedding.
fn extend_eigenvectors(job: &mut Job, form: &dyn Form, newcomer: &mut Newcomer) -> Verdict {
    let layout = job.layout;
    layout
        .groups(layout.spectrum(job.memory.scratch).rest)
        .sums
        .fill(0);
    let mut total_distance = 0;
    for other in 0..layout.points {
        let product = newcomer.compare(job, other).product;
        let entry = form.new_entry(
            job,
            product.clamp(-(i32::MAX as i64), i32::MAX as i64) as i32,
            other,
        );
        let spectrum = layout.spectrum(job.memory.scratch);
        let distance = i64::from(at(spectrum.residual, other));
        total_distance += distance;
        let sums = layout
            .groups(spectrum.rest)
            .sums
            .iter_mut()
            .take(layout.axes);
        for (axis, sum) in sums.enumerate() {
            let on_sphere = i64::from(at(spectrum.vectors, axis * layout.points + other));
            *sum += entry * (on_sphere * distance / RADIUS);
        }
    }
    let spectrum = layout.spectrum(job.memory.scratch);
    let groups = layout.groups(spectrum.rest);
    let place = groups.sums.get_mut(..layout.axes).unwrap_or_default();
    for (coordinate, &value) in place.iter_mut().zip(&*spectrum.values) {
        *coordinate = divide(*coordinate, value).clamp(-(1 << 24), 1 << 24);
    }
    let mut strength = Verdict::CERTAIN;
    if layout.axes > 1 {
        let distance = root(place.iter().map(|coordinate| coordinate * coordinate).sum());
        for coordinate in place.iter_mut() {
            *coordinate = mul_div(*coordinate, RADIUS, distance);
        }
        // Nearer the origin than half the usual, its direction says little.
        let doubled = shift(distance * layout.points as i64, 1);
        strength = mul_div(strength, doubled.min(total_distance), total_distance);
    }
    let verdict = nearest_centre(place, groups.centres, newcomer.clusters);
    let margin = mul_div(verdict.margin, strength, Verdict::CERTAIN);
    Verdict { margin, ..verdict }
}

/// The margin is 0 halfway between the two nearest centres, and certain from the nearest's own place on.
fn nearest_centre(place: &[i64], centres: &[i16], clusters: usize) -> Verdict {
    let centre = |cluster| {
        row(centres, cluster, place.len())
            .iter()
            .map(|&value| i64::from(value))
    };
    let (mut nearest, mut next) = ((i64::MAX, 0), (i64::MAX, 0));
    for cluster in 0..clusters {
        let distance = centre(cluster)
            .zip(place)
            .map(|(x, y)| (x - y).pow(2))
            .sum();
        if distance < nearest.0 {
            (nearest, next) = ((distance, cluster), nearest);
        } else if distance < next.0 {
            next = (distance, cluster);
        }
    }
    let apart = centre(nearest.1)
        .zip(centre(next.1))
        .map(|(x, y)| (x - y).pow(2))
        .sum();
    Verdict {
        cluster: nearest.1 as u8,
        margin: mul_div(Verdict::CERTAIN, (next.0 - nearest.0).min(apart), apart),
    }
}
