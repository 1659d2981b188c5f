//! Whole runs on planted data.

use anyhow::Result;
use rand::Rng;
use sneq_runtime::retrieve::{Filter, Query};

use super::*;
use crate::learn::{CodeSize, Extender, Recipe, Settings, train_with};
use crate::recommender::Recommender;
use crate::{Dataset, DatasetBuilder, Error, ModelFile, Progress};

const ITEMS: u32 = 200;

/// Histories of eight items, each of which comes from the one before by `next`.
fn histories(is_ordered: bool, mut next: impl FnMut(u32, u32) -> u32) -> Result<Dataset> {
    let (mut log, random) = (DatasetBuilder::bipartite(), &mut Seed(1).generator());
    if is_ordered {
        log.ordered();
    }
    for user in 0..3 * ITEMS {
        let mut item = user % ITEMS;
        for _ in 0..8 {
            log.edge(&user.to_string(), &item.to_string())?;
            item = next(item, random.random::<u16>().into()) % ITEMS;
        }
    }
    log.build()
}

/// No short code can describe which item follows which.
fn sequel(item: u32) -> u32 {
    (item * 41 + 7) % ITEMS
}

/// Half of the time an item is followed by its sequel, and otherwise by any.
fn sequels(is_ordered: bool) -> Result<Dataset> {
    histories(is_ordered, |item, chance| {
        if chance % 2 == 0 {
            sequel(item)
        } else {
            chance / 2
        }
    })
}

fn settings(size: CodeSize, links: LinkCount) -> Settings {
    Settings {
        size,
        links,
        items_only: true,
        steps: Some(45),
        ..Settings::default()
    }
}

fn trained(dataset: &Dataset, settings: &Settings) -> Result<ModelFile> {
    Ok(ModelFile::from_bytes(
        train_with(dataset, settings, Progress::SILENT)?.bytes,
    )?)
}

/// The share of the items for which the best answer to `history` passes `is_right`.
fn share_right(
    model: &ModelFile,
    history: impl Fn(u32) -> Vec<u32>,
    is_right: impl Fn(u32, u32) -> bool,
) -> f32 {
    let mut recommender = Recommender::new(model.view());
    let mut best = |item| {
        recommender
            .top_k(Query::History(&history(item)), &Filter::default(), 1)
            .unwrap()[0]
            .node
    };
    (0..ITEMS)
        .filter(|&item| is_right(item, best(item)))
        .count() as f32
        / ITEMS as f32
}

fn link_count(model: &ModelFile) -> usize {
    ModelParts::from(model.view())
        .links
        .map_or(0, |links| links.lists.concat().len())
}

#[test]
fn codes_alone_learn_which_way_histories_run() -> Result<()> {
    let ahead = |is_ordered| {
        let dataset = histories(is_ordered, |item, chance| item + 1 + chance % 12)?;
        let model = trained(&dataset, &settings(CodeSize::Bits(48), LinkCount::NONE))?;
        assert_eq!(
            (model.view().order().is_some(), link_count(&model)),
            (is_ordered, 0)
        );
        anyhow::Ok(share_right(
            &model,
            |item| vec![item],
            |item, best| (best + ITEMS - item) % ITEMS <= 24,
        ))
    };
    let (ordered, unordered) = (ahead(true)?, ahead(false)?);
    assert!(ordered > 0.85 && unordered < 0.65, "{ordered} {unordered}");
    Ok(())
}

#[test]
fn links_find_the_sequel_of_the_newest_item() -> Result<()> {
    let dataset = sequels(true)?;
    let found = |links| {
        let model = trained(&dataset, &settings(CodeSize::Bits(8), links))?;
        let share = share_right(
            &model,
            |item| vec![(item + 50) % ITEMS, item],
            |item, best| best == sequel(item),
        );
        anyhow::Ok((share, link_count(&model)))
    };
    let (without, with, chosen) = (
        found(LinkCount::NONE)?,
        found(LinkCount::Each(2))?,
        found(LinkCount::Auto)?,
    );
    assert!(
        without.0 < 0.3 && with.0 > 0.85 && chosen.0 > 0.85,
        "{without:?} {with:?} {chosen:?}"
    );
    assert_eq!(with.1, 400);
    assert!(chosen.1 <= 800, "{chosen:?}");
    Ok(())
}

#[test]
fn a_limit_is_kept_and_nearly_reached() -> Result<()> {
    for (is_ordered, limit, links) in [
        (true, 1500, LinkCount::Auto),
        (false, 4000, LinkCount::Auto),
        (true, 2400, LinkCount::Each(3)),
    ] {
        let model = trained(
            &sequels(is_ordered)?,
            &settings(CodeSize::FileBytes(limit), links),
        )?;
        let bytes = model.view().as_bytes().len();
        assert!(
            (limit * 3 / 4..=limit).contains(&bytes),
            "{bytes} of {limit}"
        );
        assert!(link_count(&model) > 0);
    }
    Ok(())
}

#[test]
fn links_of_a_plain_graph_lead_to_the_edges_that_it_lacks() -> Result<()> {
    // Cliques of eight, each without the pairs of an even node and the next.
    let mut graph = DatasetBuilder::new();
    for (a, b) in (0..ITEMS).flat_map(|b| (b - b % 8..b).map(move |a| (a, b))) {
        if a ^ 1 != b {
            graph.edge(&a.to_string(), &b.to_string())?;
        }
    }
    let settings = Settings {
        items_only: false,
        ..settings(CodeSize::Bits(8), LinkCount::Each(1))
    };
    let model = trained(&graph.build()?, &settings)?;
    let links = model.view().links().unwrap();
    assert!((0..ITEMS).all(|node| links.of(node).map(|link| link.target).eq([node ^ 1])));
    assert!(share_right(&model, |node| vec![node], |node, best| best == node ^ 1) > 0.9);
    Ok(())
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads() -> Result<()> {
    let (dataset, settings) = (
        sequels(true)?,
        settings(CodeSize::FileBytes(3000), LinkCount::Auto),
    );
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?
            .install(|| crate::train(&dataset, &settings))
    };
    assert_eq!(on(1)?, on(3)?);
    Ok(())
}

#[test]
fn a_log_too_small_to_validate_on_is_learned_and_can_grow() -> Result<()> {
    let (mut log, mut news) = (DatasetBuilder::bipartite(), DatasetBuilder::bipartite());
    log.ordered()
        .edge("ann", "tea")?
        .edge("ann", "milk")?
        .edge("bo", "jam")?
        .edge("bo", "bread")?;
    news.edge("cy", "tea")?.edge("cy", "lemon")?;
    let (log, news) = (log.build()?, news.build()?);
    for items_only in [true, false] {
        let settings = Settings {
            items_only,
            with_encoder: true,
            ..settings(CodeSize::Bits(16), LinkCount::Each(2))
        };
        let run = train_with(&log, &settings, Progress::SILENT)?;
        let (model, encoder) = (ModelFile::from_bytes(run.bytes)?, run.encoder.unwrap());
        let grown = ModelFile::from_bytes(
            Extender::new(&model, &encoder)?
                .add(&news, Progress::SILENT)?
                .bytes,
        )?;
        assert_eq!(model.recommend_like(&["tea"], 1)?[0].name, "milk");
        assert_eq!(
            grown.recommend_like(&["jam"], 1)?,
            model.recommend_like(&["jam"], 1)?
        );
        assert_eq!(
            (grown.view().nodes(), link_count(&grown)),
            (model.view().nodes() + 1, 4)
        );
    }
    Ok(())
}

#[test]
fn what_cannot_be_had_is_refused_with_its_reason() -> Result<()> {
    let (mut singles, mut plain) = (DatasetBuilder::bipartite(), DatasetBuilder::new());
    singles.ordered().edge("ann", "tea")?.edge("bo", "jam")?;
    plain.ordered().edge("tea", "milk")?;
    let (log, singles, plain, usual) = (
        sequels(true)?,
        singles.build()?,
        plain.build()?,
        Settings::default,
    );
    let cases = [
        (
            &log,
            Settings {
                recipe: Recipe::Paper,
                ..usual()
            },
            "no account of order",
        ),
        (
            &log,
            Settings {
                with_edges: true,
                ..usual()
            },
            "no account of order",
        ),
        (
            &log,
            Settings {
                with_edges: true,
                links: LinkCount::Auto,
                ..usual()
            },
            "links or edges",
        ),
        (
            &log,
            settings(CodeSize::Bits(8), LinkCount::Each(65)),
            "at most 64",
        ),
        (
            &log,
            settings(CodeSize::FileBytes(1500), LinkCount::Each(9)),
            "the links would take",
        ),
        (
            &log,
            settings(CodeSize::FileBytes(100), LinkCount::Auto),
            "no model fits in 100 bytes",
        ),
        (&singles, usual(), "no order to learn"),
        (&plain, usual(), "has no users"),
    ];
    for (dataset, settings, reason) in cases {
        let error = train_with(dataset, &settings, Progress::SILENT).unwrap_err();
        assert!(
            matches!(error, Error::Settings(_) | Error::DoesNotFit(_))
                && error.to_string().contains(reason),
            "{error}"
        );
    }
    Ok(())
}
