//! Appending new nodes to a model. No old code or index changes.

use anyhow::{Result, ensure};
use sneq_formats::model::{Model, ModelParts};
use sneq_input::SparseRows;

use super::Encoder;
use crate::learn::quantise::Codebooks;
use crate::learn::tempered;
use crate::math::dense::Matrix;
use crate::math::graph;
use crate::query::{Directory, Side};
use sneq_input::Dataset;
use sneq_input::{listed, quoted};

pub(crate) struct Extended {
    pub model: ModelParts,
    pub added: usize,
    /// The users that a model with users lacks. Their places would come before the items', which must not move.
    pub users_left_out: usize,
}

pub(crate) fn extend(
    model: &Model<'_>,
    encoder: &Encoder,
    additions: &Dataset,
) -> Result<Extended> {
    let (directory, mut parts) = (Directory::new(model), ModelParts::from(model));
    let (users, books, length) = (
        additions.users.unwrap_or(0),
        Codebooks::of_model(&parts),
        parts.shape.codebooks(),
    );
    let place = |(node, name): (usize, &String)| match node < users {
        true => directory
            .get(Side::Source, name)
            .filter(|_| directory.is_bipartite()),
        false => directory.get(Side::Target, name),
    };
    let mut places: Vec<Option<u32>> = additions.names.iter().enumerate().map(place).collect();
    let decoded = |place: &Option<u32>| {
        place.map(|place| {
            books
                .decode(&parts.codes[place as usize * length..][..length])
                .into_values()
        })
    };
    let graph = tempered(&additions.adjacency);
    let vectors = encoder.vectors(
        additions,
        &graph,
        &places.iter().map(decoded).collect::<Vec<_>>(),
    );

    let new: Vec<usize> = (users..places.len())
        .filter(|&node| places[node].is_none())
        .collect();
    let mut blank = new
        .iter()
        .filter(|&&node| vectors[node].is_none())
        .map(|&node| quoted(&additions.names[node]))
        .peekable();
    ensure!(
        blank.peek().is_none(),
        "there is nothing to code {} from: no attribute that training saw, and no path to a node that has one or is in the model; \
         add such an edge or attribute, or leave them out",
        listed(blank)
    );
    let values = new
        .iter()
        .filter_map(|&node| vectors[node].as_ref())
        .flatten()
        .copied()
        .collect();
    let degrees = graph::degrees(&graph);
    let targets = encoder.targets(
        Matrix::new(values, parts.shape.dims()),
        new.iter().map(|&node| degrees[node]),
    );
    parts.codes.extend(books.encode(&targets));

    let old = 0..model.nodes();
    new.iter()
        .zip(old.end..)
        .for_each(|(&node, place)| places[node] = Some(place));
    let names = old.clone().map(|node| directory.name(node));
    parts.names = Some(
        names
            .chain(new.iter().map(|&node| additions.names[node].clone()))
            .collect(),
    );
    if directory.has_display_names() || additions.display_names.is_some() {
        let of_new = |&node: &usize| {
            additions
                .display_names
                .as_ref()
                .map(|names| names[node].clone())
                .unwrap_or_default()
        };
        parts.display_names = Some(
            old.clone()
                .map(|node| directory.display_name(node))
                .chain(new.iter().map(of_new))
                .collect(),
        );
    }
    if let Some(edges) = &mut parts.edges {
        edges.neighbours.resize(old.len() + new.len(), Vec::new());
        for (a, b) in graph
            .entries()
            .filter_map(|(a, b, _)| places[a as usize].zip(places[b as usize]))
        {
            edges.neighbours[a as usize].push(b);
        }
        for list in &mut edges.neighbours {
            list.sort_unstable();
            list.dedup();
        }
    }
    let users_left_out = places[..users]
        .iter()
        .filter(|place| directory.is_bipartite() && place.is_none())
        .count();
    Ok(Extended {
        model: parts,
        added: new.len(),
        users_left_out,
    })
}
