use std::ops::ControlFlow;
use std::sync::Mutex;

use sneq_formats::model::{ModelParts, Shape};

use super::{NodeList, PairList, Queries, RecommendOptions};
use crate::{Error, Event, ModelFile, Progress};

/// Nodes `n0`, `n1` and so on, whose vectors are 1, 2, 3, 4, 1, 2 and so on. So a→b scores 2ab.
fn line(nodes: usize) -> ModelFile {
    let codes = (0..nodes).map(|node| node as u8 % 4).collect();
    let mut parts = ModelParts::new(Shape::new(1, 4, 1).unwrap(), 1.0, vec![1, 2, 3, 4], codes);
    parts.names = Some((0..nodes).map(|node| format!("n{node}")).collect());
    ModelFile::from_bytes(parts.to_bytes().unwrap()).unwrap()
}

fn pair(a: &str, b: &str) -> PairList {
    PairList::Names(vec![[a.to_owned(), b.to_owned()]])
}

#[test]
fn a_model_answers_by_name_on_any_thread() {
    let model = line(4);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let best = model.recommend_like(&["n0", "n1"], 1).unwrap();
            assert_eq!((&*best[0].name, best[0].score), ("n3", 24));
        });
    });
    assert_eq!(
        model.score(&pair("n1", "n2"), Progress::SILENT),
        Ok(vec![([1, 2], 12)])
    );
    assert!(matches!(
        model.recommend_for("n9", 1),
        Err(Error::UnknownName(_))
    ));
    assert!(matches!(
        model.classify(&NodeList::All, Progress::SILENT),
        Err(Error::Model(_))
    ));
}

#[test]
fn lists_in_memory_filter_and_warn_of_unknown_names() {
    let warnings = Mutex::new(Vec::new());
    let hear = |event: Event<'_>| {
        if let Event::Warning(warning) = event {
            warnings.lock().unwrap().push(warning.to_string());
        }
        ControlFlow::Continue(())
    };
    let mut options = RecommendOptions::top(9);
    options.exclude = Some(pair("n3", "n0"));
    options.only = Some(NodeList::of(["n1", "n3", "sold-out"]));
    let (model, queries) = (line(4), Queries::Each(NodeList::of(["n0"])));
    let mut lists = (model.recommend(&queries, &options, Progress::new(&hear))).unwrap();
    let best = lists.next().unwrap().unwrap().best;
    assert!(best.iter().map(|found| &found.name).eq(["n1"]));
    assert!(warnings.lock().unwrap().concat().contains("`sold-out`"));
}

#[test]
fn cancelling_ends_the_lists_after_a_whole_batch() {
    let stop_later = |event: Event<'_>| match event {
        Event::Step { done: 1000, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let (model, all, long) = (
        line(1000),
        Queries::Each(NodeList::All),
        RecommendOptions::top(128),
    );
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let lists = threads.install(|| model.recommend(&all, &long, Progress::new(&stop_later)));
    let lists: Vec<_> = lists.unwrap().collect();
    assert_eq!(lists[511].as_ref().unwrap().query.as_deref(), Some("n511"));
    assert_eq!(lists[512..], [Err(Error::Cancelled)]);
}
