//! What a clustering says of itself, in words and in JSON.

use serde_json::{Value, json};

use crate::cli::terminal::with_flags;
use crate::cluster::{Agreement, Clustering, PointSet};

/// The most sizes and eigenvalues on a line.
const MOST_LISTED: usize = 12;

pub(super) fn json(
    found: &Clustering,
    points: &PointSet,
    sketch: Option<usize>,
    agreement: Option<Agreement>,
) -> Value {
    let summary = &found.summary;
    json!({
        "points": points.count(),
        "dims": points.dims(),
        "sketch_bits": sketch,
        "kernel": found.kernel.family.to_string(),
        "kernel_bits": found.kernel.bits(),
        "threshold": threshold(found),
        "density": found.density(),
        "kernel_bytes": summary.kernel_bytes,
        "workspace_bytes": found.ram_bytes,
        "eigenvalues": found.eigenvalues(),
        "eigenvectors": summary.axes,
        "products": summary.products,
        "converged": summary.converged,
        "stands_clear": summary.stands_clear,
        "clusters": summary.clusters,
        "sizes": found.sizes(),
        "accuracy": agreement.map(|agreement| agreement.accuracy),
        "nmi": agreement.map(|agreement| agreement.nmi),
    })
}

fn threshold(found: &Clustering) -> Option<f64> {
    (found.summary.threshold).map(|thousandths| f64::from(thousandths) / 1e3)
}

pub(super) fn text(found: &Clustering, points: &PointSet, sketch: Option<usize>) -> String {
    let (kernel, mut used) = (found.kernel, found.eigenvalues());
    let next = used.split_off(found.summary.axes);
    let [sketched, cut, thin, reason, next, warning] = [
        sketch.map(|bits| format!(", as {bits}-bit sketches")),
        threshold(found).map(|threshold| format!(", s = {threshold}")),
        (kernel.family.thins()).then(|| format!(", {:.1}% non-zero", 100.0 * found.density())),
        found.reason.as_ref().map(|reason| format!(" ({reason})")),
        next.first().map(|value| format!("; next {value:.3}")),
        (found.doubt()).map(|doubt| format!("\nwarning: {}", with_flags(&doubt))),
    ]
    .map(Option::unwrap_or_default);
    let (count, dims) = (points.count(), points.dims());
    let ram = ram(found.ram_bytes, found.summary.kernel_bytes);
    let used = listed(used.iter().map(|value| format!("{value:.3}")));
    let sizes = listed(found.sizes().iter().map(usize::to_string));
    format!(
        "points       {count} of {dims} values{sketched}\n\
         kernel       {kernel}{cut}{thin}{reason}\n\
         {ram}\n\
         eigenvalues  {used}{next}\n\
         sizes        {sizes}{warning}"
    )
}

pub(in crate::cli) fn ram(bytes: usize, kernel_bytes: usize) -> String {
    format!("device RAM   {bytes} bytes, of which the kernel is {kernel_bytes}")
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > MOST_LISTED).then(|| "…".to_owned());
    let shown: Vec<_> = items.take(MOST_LISTED).chain(more).collect();
    shown.join(", ")
}

pub(super) fn agreement(agreement: Agreement, count: usize) -> String {
    let (accuracy, nmi, points) = (agreement.accuracy, agreement.nmi, agreement.points);
    let among = (points < count).then(|| format!(", on the {points} points with a class"));
    let among = among.unwrap_or_default();
    format!("accuracy     {accuracy:.2}%, NMI {nmi:.2}{among}")
}
