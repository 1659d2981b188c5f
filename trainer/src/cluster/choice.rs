//! Choosing a kernel from the data and the RAM, without labels.

use anyhow::{Result, bail};
use sneq_runtime::cluster::Cut;

use super::run::Runner;
use super::{Clustering, Data, Family, Recipe, Request};

/// The closure from which a neighbour graph is trusted. Images, speech and sensor data reach 0.3
/// and more. Noise in more than about ten dimensions stays below, and in fewer either kernel does.
const LEAST_CLOSURE: f64 = 0.2;
/// With more points, a stored triangle takes over 64 MiB and far longer than the linear kernel.
const MOST_POINTS_STORED: usize = 1 << 14;

const NEIGHBOURS: Recipe = Recipe::of(Family::Neighbours);
const LINEAR: Recipe = Recipe::of(Family::Linear);
/// The kernels that weigh all pairs, in order of preference. The linear one is last because a device
/// must read every point again for each product.
const GLOBAL: [Recipe; 3] = [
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

/// A graph follows curved clusters, but only if the nearest neighbours are more than noise, which
/// shows in their being each other's neighbours. Otherwise only a sum over all pairs finds the signal.
fn with_best_kernel(runner: &mut Runner<'_>) -> Result<Clustering> {
    let ram = runner.request.ram.unwrap_or(usize::MAX);
    let count = runner.count();
    if count > LINEAR.kernel().max_points() {
        return runner.run(LINEAR);
    }
    let takes = |recipe: &Recipe| match recipe.family {
        Family::Neighbours | Family::Linear => count <= recipe.kernel().max_points(),
        _ => count <= MOST_POINTS_STORED,
    };
    let fits = |recipe: &Recipe| takes(recipe) && runner.ram_bytes(*recipe, None) <= ram;
    let (graph_fits, global) = (fits(&NEIGHBOURS), GLOBAL.into_iter().find(fits));

    let mut closure = 0.0;
    let graph = match graph_fits {
        true => runner.run_if(NEIGHBOURS, |shape| {
            closure = 100.0 * shape.closure;
            shape.closure >= LEAST_CLOSURE || global.is_none()
        })?,
        false => None,
    };
    let (mut clustering, mut reason) = match (graph, global) {
        (Some(clustering), _) => (
            clustering,
            format!("{closure:.0}% of neighbours' neighbours are neighbours"),
        ),
        (None, Some(recipe)) if graph_fits => (
            runner.run(recipe)?,
            format!("only {closure:.0}% of neighbours' neighbours are neighbours"),
        ),
        (None, Some(recipe)) => (
            runner.run(recipe)?,
            "a neighbour graph does not fit".to_owned(),
        ),
        (None, None) => {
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
    if ![NEIGHBOURS, GLOBAL[0]].contains(&clustering.recipe) {
        reason += &format!(", and the {} kernel is too large", GLOBAL[0]);
    }
    clustering.reason = Some(reason);
    Ok(clustering)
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
