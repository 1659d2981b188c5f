//! Choosing a kernel from the data and the RAM, without labels.

use std::sync::Arc;

use sneq_formats::message::Cut;
use sneq_runtime::cluster::Settings;

use super::clustering::Clustering;
use super::fast::FastPoints;
use super::kernels::{Family, KernelChoice};
use super::options::ClusterOptions;
use super::points::PointSet;
use super::run::Runner;
use super::scaled::Scaled;
use crate::error::{Result, fail};
use crate::progress::Progress;

/// The closure from which a neighbour graph is trusted. Images, speech and sensor data reach 0.3
/// and more. Noise in more than about ten dimensions stays below, and in fewer either kernel does.
const LEAST_CLOSURE: f64 = 0.2;
/// No k clusters have a modularity above 1 − 1 / k. Labels that come this near it need no second opinion.
const NEAR_BEST: f64 = 0.01;
/// A larger triangle takes far longer than the linear kernel, and no device holds it.
const MOST_BYTES_STORED: usize = 64 << 20;

const NEIGHBOURS: KernelChoice = KernelChoice::of(Family::Neighbours);
const LINEAR: KernelChoice = KernelChoice::of(Family::Linear);
/// The kernels that weigh all pairs. The stored ones are in the theory's order; the linear one is
/// last because a device must read every point again for each product.
const GLOBAL: [KernelChoice; 5] = [
    KernelChoice::quantised(4),
    KernelChoice::quantised(3),
    KernelChoice::quantised(2),
    KernelChoice::of(Family::Sign),
    LINEAR,
];

/// Groups `points` by spectral clustering, on the threads of the current rayon pool.
pub fn cluster(
    points: &PointSet,
    options: &ClusterOptions,
    progress: Progress<'_>,
) -> Result<Clustering> {
    let points = Arc::new(Scaled::new(points, options, progress)?);
    cluster_scaled(&points, options, progress)
}

pub(crate) fn cluster_scaled(
    points: &Arc<Scaled>,
    options: &ClusterOptions,
    progress: Progress<'_>,
) -> Result<Clustering> {
    let runner = &mut Runner {
        options,
        points,
        source: FastPoints::new(points.compared()),
        progress,
        graph: None,
    };
    let takes_all = |kernel: KernelChoice| points.count <= kernel.runtime().max_points();
    match (points.named_kernel(options)?, options.ram) {
        (Some(kernel), Some(ram)) if takes_all(kernel) => within_ram(runner, kernel, ram),
        (Some(kernel), _) => runner.run(kernel),
        (None, ram) if takes_all(LINEAR) => with_best_kernel(runner, ram.unwrap_or(usize::MAX)),
        (None, _) => runner.run(LINEAR),
    }
}

fn with_best_kernel(runner: &mut Runner<'_>, ram: usize) -> Result<Clustering> {
    let is_modest =
        |kernel: &KernelChoice| kernel.runtime().bytes(runner.points.count) <= MOST_BYTES_STORED;
    let needs = |kernel| runner.ram_bytes(kernel, usize::MAX);
    let fits = |kernel: &KernelChoice| is_modest(kernel) && needs(*kernel) <= ram;
    let (mut clustering, mut reason) = match (fits(&NEIGHBOURS), GLOBAL.into_iter().find(fits)) {
        (true, Some(global)) => graph_or_global(runner, global)?,
        (true, None) => (runner.run(NEIGHBOURS)?, "nothing else fits".into()),
        (false, Some(global)) => (runner.run(global)?, "a neighbour graph does not fit".into()),
        (false, None) => {
            let kernels = GLOBAL.into_iter().chain([NEIGHBOURS]).filter(is_modest);
            let least = kernels.map(needs).min().unwrap_or(0);
            fail!(
                DoesNotFit, "no kernel fits {ram} bytes of RAM: the smallest needs {least}";
                "raise <ram>, or use fewer points or clusters"
            )
        }
    };
    match clustering.kernel {
        NEIGHBOURS => {}
        LINEAR => reason += "; every stored triangle is too large",
        best if best == GLOBAL[0] => {}
        _ => reason += "; more bits an entry do not fit",
    }
    clustering.reason = Some(reason);
    Ok(clustering)
}

/// A graph follows curved clusters, and fails in two ways that need no labels to see.
///
/// Where noise picks the nearest neighbours, they are not each other's, and only a sum over all
/// pairs finds the signal. Where the graph has more near-separate parts than there are clusters, its
/// eigenvalues tie and it cuts off any of them, however small. Then the graph itself judges both
/// clusterings, by a measure that counts a cluster's size.
fn graph_or_global(runner: &mut Runner<'_>, global: KernelChoice) -> Result<(Clustering, String)> {
    let built = runner.build(NEIGHBOURS)?;
    let closure = runner.graph.as_ref().map_or(0.0, |graph| graph.closure);
    let percent = 100.0 * closure;
    let closed = format!("{percent:.0}% of neighbours' neighbours are neighbours");
    if closure < LEAST_CLOSURE {
        return Ok((runner.run(global)?, format!("only {closed}")));
    }
    let by_graph = runner.solve(NEIGHBOURS, built)?;
    // Among many clusters one trifle costs little, and a second clustering much.
    let clusters = usize::from(runner.options.clusters);
    let has_room = clusters > Settings::MANY_CLUSTERS && by_graph.pieces <= Some(clusters);
    if by_graph.summary.stands_clear || has_room {
        return Ok((by_graph, closed));
    }
    let modularity = |runner: &Runner, found: &Clustering| {
        let graph = runner.graph.as_ref().expect("it was built above");
        graph.modularity(found.labels())
    };
    let ours = modularity(runner, &by_graph);
    if clusters > 1 && ours > 1.0 - 1.0 / clusters as f64 - NEAR_BEST {
        return Ok((by_graph, closed));
    }
    let by_all_pairs = runner.run(global)?;
    let theirs = modularity(runner, &by_all_pairs);
    Ok(if theirs > ours {
        let reason = format!("modularity {theirs:.2}, against {ours:.2} by the neighbours kernel");
        (by_all_pairs, reason)
    } else {
        (by_graph, closed)
    })
}

/// A kernel that thins, and whose cut was left open, is thinned until it fits.
fn within_ram(runner: &mut Runner<'_>, kernel: KernelChoice, ram: usize) -> Result<Clustering> {
    let mut needed = runner.ram_bytes(kernel, usize::MAX);
    if runner.ram_bytes(kernel, 0) <= ram {
        let mut clustering = runner.run(kernel)?;
        needed = clustering.ram_bytes;
        let mut millionths = (clustering.density() * 1e6) as u32;
        while clustering.ram_bytes > ram && kernel.cut == Cut::Default && millionths >= 20 {
            millionths = millionths / 20 * 19;
            let expected = (kernel.runtime()).bytes_at_density(runner.points.count, millionths);
            if runner.ram_bytes(kernel, expected) <= ram {
                clustering = runner.run(kernel.with_cut(Cut::Density(millionths)))?;
                clustering.reason = Some("thinned to fit the RAM".to_owned());
            }
        }
        if clustering.ram_bytes <= ram {
            return Ok(clustering);
        }
    }
    let advice = if kernel.family.thins() && kernel.cut != Cut::Default {
        "raise <ram>, lower its density, or leave the choice to <kernel> auto"
    } else {
        "raise <ram>, or leave the choice to <kernel> auto"
    };
    fail!(DoesNotFit, "the {kernel} kernel needs {needed} bytes of RAM and there are {ram}"; advice)
}
