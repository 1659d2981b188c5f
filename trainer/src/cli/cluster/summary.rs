//! What a clustering says of itself, in words and in JSON.

use serde_json::json;

use crate::cluster::{Agreement, Clustering, Data, Family, Request};

/// The most sizes and eigenvalues on a line.
const MOST_LISTED: usize = 12;

pub(super) fn json(
    clustering: &Clustering,
    data: &Data,
    request: &Request,
    agreement: Option<&Agreement>,
) -> serde_json::Value {
    let summary = &clustering.summary;
    let bits = match clustering.recipe.family {
        Family::Quantised(bits) => Some(bits),
        _ => None,
    };
    json!({
        "points": data.points.count(),
        "dims": data.points.dims,
        "sketch_bits": request.sketch,
        "kernel": clustering.recipe.family.name(),
        "kernel_bits": bits,
        "threshold": threshold(clustering),
        "density": clustering.density(),
        "kernel_bytes": summary.kernel_bytes,
        "workspace_bytes": clustering.ram_bytes,
        "eigenvalues": clustering.eigenvalues,
        "eigenvectors": summary.axes,
        "products": summary.products,
        "converged": summary.converged,
        "stands_clear": summary.stands_clear,
        "clusters": summary.clusters,
        "sizes": clustering.sizes(),
        "accuracy": agreement.map(|agreement| agreement.accuracy),
        "nmi": agreement.map(|agreement| agreement.nmi),
    })
}

fn threshold(clustering: &Clustering) -> Option<f64> {
    (clustering.summary.threshold).map(|thousandths| f64::from(thousandths) / 1e3)
}

pub(super) fn text(clustering: &Clustering, data: &Data, request: &Request) -> String {
    let summary = &clustering.summary;
    let sketched = request
        .sketch
        .map(|bits| format!(", as {bits}-bit sketches"));
    let cut = threshold(clustering).map(|threshold| format!(", s = {threshold}"));
    let thin = (clustering.recipe.family.thins())
        .then(|| format!(", {:.1}% non-zero", 100.0 * clustering.density()));
    let reason = clustering
        .reason
        .as_ref()
        .map(|reason| format!(" ({reason})"));
    let [sketched, cut, thin, reason] =
        [sketched, cut, thin, reason].map(Option::unwrap_or_default);
    let (used, next) = clustering.eigenvalues.split_at(summary.axes);
    let next: String = next
        .iter()
        .map(|value| format!("; next {value:.3}"))
        .collect();
    let mut lines = vec![
        format!(
            "points       {} of {} values{sketched}",
            data.points.count(),
            data.points.dims
        ),
        format!("kernel       {}{cut}{thin}{reason}", clustering.recipe),
        format!(
            "device RAM   {} bytes, of which the kernel is {}",
            clustering.ram_bytes, summary.kernel_bytes
        ),
        format!(
            "eigenvalues  {}{next}",
            listed(used.iter().map(|value| format!("{value:.3}")))
        ),
        format!(
            "sizes        {}",
            listed(clustering.sizes().iter().map(usize::to_string))
        ),
    ];
    lines.extend(diagnosis(clustering, request).map(|warning| format!("warning: {warning}")));
    lines.join("\n") + "\n"
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > MOST_LISTED).then(|| "…".to_owned());
    items
        .take(MOST_LISTED)
        .chain(more)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The most specific reason to doubt the labels, if there is one.
fn diagnosis(clustering: &Clustering, request: &Request) -> Option<String> {
    let (summary, wanted) = (&clustering.summary, request.clusters);
    let pieces = clustering.pieces.unwrap_or(1);
    let found = match summary.clusters {
        1 => format!("found only 1 cluster of the {wanted} asked for"),
        found => format!("found only {found} clusters of the {wanted} asked for"),
    };
    Some(if summary.clusters < wanted && summary.nonzero_pairs == 0 {
        format!(
            "{found}: no inner product passes the cut; lower --threshold, unless the points are identical"
        )
    } else if summary.clusters < wanted {
        format!("{found}: the other points are identical to these, or too alike for this kernel")
    } else if pieces > wanted {
        format!(
            "the points fall into {pieces} separate groups, with no neighbours in common, so some \
             share a cluster; try --clusters {pieces}"
        )
    } else if !summary.converged {
        "the eigenvectors did not converge, so the labels are rough; try another kernel or number of clusters".to_owned()
    } else if !summary.stands_clear {
        format!(
            "the eigenvalues used do not stand clear of the next: the points may hold more or fewer \
             than {wanted} groups, or only noise"
        )
    } else {
        return None;
    })
}

pub(super) fn agreement(agreement: &Agreement, points: usize) -> String {
    let Agreement { accuracy, nmi, .. } = agreement;
    let among = (agreement.points < points)
        .then(|| format!(", on the {} points with a class", agreement.points));
    format!(
        "accuracy     {accuracy:.2}%, NMI {nmi:.2}{}",
        among.unwrap_or_default()
    )
}
