//! Every public call of the runtime, on unknown arguments.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, keep, unknown};
use sneq_runtime::model::{Model, Shape};
use sneq_runtime::retrieve::{Filter, Retriever, Scan};

#[entry]
fn main() -> ! {
    keep(Shape::new(unknown(), unknown(), unknown()));
    if let Ok(model) = Model::open(unknown()) {
        read(&model);
        retrieve(&model);
    }
    halt()
}

fn read(model: &Model<'_>) {
    keep((model.as_bytes(), model.checksum(), model.candidates()));
    model.for_each_section(keep);
    keep(model.word(unknown(), unknown()));
    keep(model.word_bias(unknown(), unknown()));
    keep(model.decode(unknown(), unknown()));
    model.code(unknown()).into_iter().flatten().for_each(keep);
    let class_names = model.classes().map(|classes| classes.names());
    let lists = [Some(model.names()), model.display_names(), class_names];
    for names in lists.into_iter().flatten() {
        keep(names.get(unknown()));
        names.iter().for_each(keep);
    }
}

fn retrieve(model: &Model<'_>) -> Option<()> {
    keep(unknown::<Scan>().workspace_bytes_for(unknown()));
    let mut retriever = Retriever::new(model, unknown(), unknown()).ok()?;
    let filter = Filter::default().only(unknown()).except(unknown());
    keep(retriever.top_k(unknown(), &filter.matching(unknown()), unknown()));
    keep(retriever.top_k(unknown(), unknown(), unknown()));
    keep(retriever.score(unknown(), unknown()));
    keep(retriever.classify(unknown()));
    retriever.class_scores(unknown()).ok()?.for_each(keep);
    Some(())
}
