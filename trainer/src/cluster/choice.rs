//! Choosing a kernel from the data and the RAM, without labels.

use anyhow::{Result, bail};
use sneq_runtime::cluster::Cut;

use super::run::Runner;
use super::{Clustering, Data, Family, Recipe, Request};

/// The closure from which a neighbour graph is trusted. Images, speech and sensor data reach 0.3
/// and more. Noise in more than about ten dimensions stays below, and in fewer either kernel does.
const LEAST_CLOSURE: f64 = 0.2;
/// A larger triangle takes far longer than the linear kernel, and no device holds it.
const MOST_BYTES_STORED: usize = 64 << 20;

const NEIGHBOURS: Recipe = Recipe::of(Family::Neighbours);
const LINEAR: Recipe = Recipe::of(Family::Linear);
/// The kernels that weigh all pairs. The stored ones are in the theory's order; the linear one is
/// last because a device must read every point again for each product.
const GLOBAL: [Recipe; 5] = [
    Recipe::of(Family::Quantised(4)),
    Recipe::of(Family::Quantised(3)),
    Recipe::of(Family::Quantised(2)),
    Recipe::of(Family::Sign),
    LINEAR,
];

/// Clusters `data`, and labels `new_points`, which are in its original units.
pub(crate) fn cluster(data: &Data, request: &Request, new_points: &[f32]) -> Result<Clustering> {
    let runner = &mut Runner::new(data, request, new_points)?;
    match request.recipe {
        Some(recipe) => with_named_kernel(runner, recipe),
        None => with_best_kernel(runner),
    }
}

fn with_best_kernel(runner: &mut Runner<'_>) -> Result<Clustering> {
    let ram = runner.request.ram.unwrap_or(usize::MAX);
    let count = runner.count();
    if count > LINEAR.kernel().max_points() {
        return runner.run(LINEAR);
    }
    let takes = |recipe: &Recipe| recipe.kernel().bytes(count) <= MOST_BYTES_STORED;
    let fits = |recipe: &Recipe| takes(recipe) && runner.ram_bytes(*recipe, None) <= ram;
    let (mut clustering, mut reason) = match (fits(&NEIGHBOURS), GLOBAL.into_iter().find(fits)) {
        (true, Some(global)) => graph_or_global(runner, global)?,
        (true, None) => (runner.run(NEIGHBOURS)?, "nothing else fits".to_owned()),
        (false, Some(global)) => (
            runner.run(global)?,
            "a neighbour graph does not fit".to_owned(),
        ),
        (false, None) => {
            let sizes = GLOBAL.into_iter().chain([NEIGHBOURS]).filter(takes);
            let least = sizes
                .map(|recipe| runner.ram_bytes(recipe, None))
                .min()
                .unwrap_or(0);
            bail!(
                "no kernel fits {ram} bytes of RAM: the smallest needs {least}; raise --ram, or use fewer points or clusters"
            )
        }
    };
    match clustering.recipe {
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
fn graph_or_global(runner: &mut Runner<'_>, global: Recipe) -> Result<(Clustering, String)> {
    let by_graph = runner.run_if(NEIGHBOURS, |graph| graph.closure >= LEAST_CLOSURE)?;
    let closure = 100.0 * runner.graph().closure;
    let closed = format!("{closure:.0}% of neighbours' neighbours are neighbours");
    let Some(by_graph) = by_graph else {
        return Ok((runner.run(global)?, format!("only {closed}")));
    };
    if by_graph.summary.stands_clear {
        return Ok((by_graph, closed));
    }
    let by_all_pairs = runner.run(global)?;
    let [ours, theirs] =
        [&by_graph, &by_all_pairs].map(|found| runner.graph().modularity(&found.labels));
    Ok(if theirs > ours {
        let reason = format!("modularity {theirs:.2}, against {ours:.2} by the neighbours kernel");
        (by_all_pairs, reason)
    } else {
        (by_graph, closed)
    })
}

/// A kernel that thins, and whose cut was left open, is thinned until it fits.
fn with_named_kernel(runner: &mut Runner<'_>, recipe: Recipe) -> Result<Clustering> {
    let Some(ram) = runner
        .request
        .ram
        .filter(|_| runner.count() <= recipe.kernel().max_points())
    else {
        return runner.run(recipe);
    };
    let mut needed = runner.ram_bytes(recipe, None);
    if runner.ram_bytes(recipe, Some(0)) <= ram {
        let mut clustering = runner.run(recipe)?;
        needed = clustering.ram_bytes;
        // In millionths.
        let mut density = (clustering.density() * 1e6) as u32;
        while clustering.ram_bytes > ram && recipe.cut == Cut::Default {
            let expected = |density| recipe.kernel().bytes_at_density(runner.count(), density);
            let thinner = |&density: &u32| Some(density / 20 * 19).filter(|&thinner| thinner > 0);
            let mut ladder = std::iter::successors(thinner(&density), thinner);
            let Some(next) =
                ladder.find(|&density| runner.ram_bytes(recipe, Some(expected(density))) <= ram)
            else {
                break;
            };
            density = next;
            clustering = runner.run(Recipe {
                cut: Cut::Density(density),
                ..recipe
            })?;
            clustering.reason = Some("thinned to fit the RAM".to_owned());
        }
        if clustering.ram_bytes <= ram {
            return Ok(clustering);
        }
    }
    let thin = if recipe.family.thins() && recipe.cut != Cut::Default {
        ", lower its density"
    } else {
        ""
    };
    bail!(
        "the {recipe} kernel needs {needed} bytes of RAM and there are {ram}; raise --ram{thin}, or leave the choice to --kernel auto"
    )
}
