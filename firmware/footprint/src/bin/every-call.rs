//! Every public call of the runtime, on unknown arguments.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, keep, learn, unknown, watch};
use sneq_formats::message::{Frame, Receiver, Reply, Request};
use sneq_runtime::cluster::{Clusterer, Codes, Kernel, Points, Reader, Settings, Sketches, Source};
use sneq_runtime::model::{Cursor, Links, Model, Name, Shape, band, stated_length};
use sneq_runtime::monitor::{Framing, Hold, Learner, Monitor, Verdict, Watcher, judge};
use sneq_runtime::retrieve::{Cells, Filter, Hubs, Retriever, Scan, Variety};
use sneq_runtime::serve::{Link, serve};
use sneq_runtime::signal::{Extractor, features};
use sneq_runtime::signature::Signature;
use sneq_runtime::store::{RamFlash, Store, Trust};

#[entry]
fn main() -> ! {
    keep(Shape::new(unknown(), unknown(), unknown()));
    if let Ok(model) = Model::open(unknown()) {
        read(&model);
        retrieve(&model);
        if let Ok(codes) = Codes::new(&model, unknown()) {
            let subset = codes.subset(unknown());
            keep(subset.map(|mut codes| read_points(&mut codes)));
        }
    }
    make_sources();
    cluster();
    watch();
    learn();
    monitor();
    exchange();
    update_and_serve();
    halt()
}

fn read(model: &Model<'_>) {
    keep((model.as_bytes(), model.checksum(), model.candidates()));
    keep((model.is_items_only(), model.is_gone(unknown())));
    keep((model.stamp(), model.keeps(unknown()), model.bias(unknown())));
    keep((
        model.title(unknown()),
        model.packed_words(),
        model.packed_biases(),
    ));
    (model.cells().iter()).for_each(|cells| cells.members(unknown()).for_each(keep));
    if let Some(popular) = model.popular() {
        keep(popular.boosts.of(unknown()));
        popular.boosts.iter().for_each(keep);
    }
    (model.space().iter()).for_each(|space| space.centre().for_each(keep));
    model.for_each_section(keep);
    keep(model.word(unknown(), unknown()));
    keep(model.word_bias(unknown(), unknown()));
    keep(model.decode(unknown(), unknown()));
    model.code(unknown()).into_iter().flatten().for_each(keep);
    let class_names = model.classes().map(|classes| classes.names());
    let lists = [Some(model.names()), model.display_names(), class_names];
    for names in lists.into_iter().flatten() {
        keep(names.get(unknown()));
        keep(names.find(Name::from(unknown::<&str>()), unknown()));
        names.iter().for_each(keep);
    }
    if let Some(edges) = model.edges() {
        keep((edges.beam(), edges.degree(unknown())));
        keep((edges.first(unknown()), edges.next(unknown::<Cursor>())));
        edges.weights().for_each(keep);
        edges.neighbours(unknown()).for_each(keep);
    }
    keep((model.order(), model.ranks_by_means(), band(unknown())));
    keep(Links::section_bytes(unknown(), unknown(), unknown()));
    if let Some(links) = model.links() {
        keep((
            links.strengths(),
            links.age_weights(),
            links.gain(unknown()),
        ));
        links.of(unknown()).for_each(keep);
    }
}

fn retrieve(model: &Model<'_>) -> Option<()> {
    keep(unknown::<Scan>().workspace_bytes_for(unknown()));
    keep(unknown::<Scan>().workspace_bytes_with_links(unknown()));
    let mut retriever = Retriever::new(model, unknown(), unknown()).ok()?;
    let filter = Filter::default()
        .only(unknown())
        .except(unknown())
        .allow_seen(unknown());
    keep(retriever.top_k(unknown(), &filter.matching(unknown()), unknown()));
    keep(retriever.top_k(unknown(), unknown(), unknown()));
    if let Ok(mut search) = retriever.search(unknown(), unknown(), unknown()) {
        keep(search.advance(unknown()));
        keep(search.finish());
    }
    keep(Cells::new(model, unknown()));
    keep(Cells::at_most(unknown(), model, unknown()));
    unknown::<&Cells>().members().for_each(keep);
    keep(retriever.top_k_in_cells(unknown(), unknown(), unknown(), unknown()));
    keep(Hubs::new(model, unknown()));
    let mut retriever = retriever.with_hubs(unknown());
    keep(retriever.approximate_top_k(unknown(), unknown(), unknown(), unknown(), unknown()));
    keep(retriever.score(unknown(), unknown()));
    keep(retriever.for_each_reached(unknown(), |node, bonus| keep((node, bonus))));
    keep(retriever.explain(unknown(), unknown()));
    let variety = Variety::percent(unknown());
    keep(retriever.diversify(unknown(), variety.pool(unknown()), variety));
    keep(retriever.classify(unknown()));
    retriever.class_scores(unknown()).ok()?.for_each(keep);
    Some(())
}

/// Keeps every method of `source`, since the compiler cannot tell which will be called.
fn read_points(source: &mut dyn Source) {
    keep(source);
}

fn make_sources() -> Option<()> {
    read_points(&mut Points::<i8>::new(unknown(), unknown()));
    read_points(&mut Points::<u8>::new(unknown(), unknown()));
    read_points(&mut Points::<i16>::new(unknown(), unknown()));
    keep((
        Reader::buffer_len(unknown()),
        Sketches::bytes(unknown(), unknown()),
    ));
    let fetch = |index, values: &mut [i16]| keep((index, values));
    read_points(&mut Reader::new(unknown(), unknown(), unknown(), fetch).ok()?);
    let mut sketches = Sketches::new(unknown(), unknown()).ok()?;
    keep(sketches.push::<i8>(unknown()));
    keep(sketches.push::<u8>(unknown()));
    keep(sketches.push::<i16>(unknown()));
    read_points(&mut sketches);
    Some(())
}

fn cluster() -> Option<()> {
    keep([
        Kernel::sign(),
        Kernel::binary(unknown()),
        Kernel::quantised(unknown(), unknown()),
        Kernel::sparse(unknown()),
        Kernel::neighbours(),
        Kernel::nearest(Kernel::suitable_neighbours(unknown())),
        Kernel::linear(),
    ]);
    let kernel = unknown::<Kernel>();
    keep(kernel.bytes_at_density(unknown(), unknown()));
    let settings = Settings::new(kernel, unknown())
        .centre(unknown())
        .seed(unknown());
    keep(Settings::up_to(kernel, unknown()));
    keep(Settings::asked(kernel, unknown(), unknown()));
    keep(settings.workspace_bytes_with(unknown(), unknown(), unknown()));
    let mut clusterer = Clusterer::new(settings, unknown(), unknown()).ok()?;
    keep(clusterer.step(unknown()));
    keep(clusterer.step_with(unknown(), unknown()));
    keep(clusterer.run(unknown()));
    keep((clusterer.labels(), clusterer.summary()));
    keep((clusterer.stage(), clusterer.eigenvectors_found()));
    clusterer.eigenvalues().for_each(keep);
    keep(clusterer.coordinate(unknown(), unknown()));
    keep(clusterer.neighbours(unknown()));
    keep(clusterer.assign(unknown(), unknown(), unknown()));
    Some(())
}

/// What `watch` and `learn` leave out.
fn monitor() -> Option<()> {
    keep(Framing::points(unknown()));
    keep(Framing::windows(unknown(), unknown(), unknown()));
    keep(unknown::<Framing>().feature(unknown()));
    keep(features(unknown(), unknown(), unknown()));
    let mut extractor = Extractor::new(unknown(), unknown())?;
    keep(extractor.push(unknown()));
    extractor.restart();
    let monitor: &Monitor = unknown();
    monitor.for_each_section(keep);
    monitor.prototypes().for_each(keep);
    keep((monitor.checksum(), judge(monitor, unknown())));
    keep(monitor.parts().write(unknown()));
    keep(Verdict::from_finding(unknown(), unknown()));
    keep(unknown::<&mut Hold>().apply(unknown()));
    unknown::<&mut Watcher>().restart();
    keep(Learner::memory_bytes(unknown(), unknown()));
    let learner: &mut Learner = unknown();
    keep(learner.observe(unknown()));
    keep(learner.accept_windows(unknown(), unknown()));
    keep((learner.parts(), learner.stored(), learner.description()));
    learner.restart();
    Some(())
}

/// The host's side of the protocol, which `serve` does not reach.
fn exchange() {
    keep(Frame::new(unknown(), unknown::<&Request<'_>>()));
    keep(unknown::<&Receiver>().message::<Reply<'_>>());
}

struct AnyLink;

impl Link for AnyLink {
    fn receive(&mut self) -> Option<u8> {
        unknown()
    }

    fn send(&mut self, frame: &[u8]) {
        keep(frame);
    }
}

/// Stands in for `Anyone`, and for `PublicKey`, whose arithmetic `verify` links.
struct AnyKey;

impl Trust for AnyKey {
    fn key(&self) -> Option<&[u8; 32]> {
        unknown()
    }

    fn verifies(&self, signature: &Signature<'_>) -> bool {
        keep(signature);
        unknown()
    }
}

fn update_and_serve() -> Option<()> {
    keep(Store::new(RamFlash(unknown()), unknown()));
    let mut store = Store::trusting(AnyKey, RamFlash(unknown()), unknown()).ok()?;
    keep((store.key(), store.release(), stated_length(unknown())));
    keep((store.model(), store.monitor()));
    keep(store.save(unknown()));
    let mut update = store.update(unknown()).ok()?;
    keep(update.write(unknown()));
    keep(update.commit());
    serve(unknown(), &mut AnyLink, &mut store, unknown());
    Some(())
}
