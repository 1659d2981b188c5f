//! Queries by index.

use sneq_formats::model::Model;
use sneq_input::{counted, quoted};
use sneq_runtime::retrieve::{Query, Taste};

use super::lists::NodeList;
use super::options::Queries;
use crate::cluster::PointSet;
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::{Directory, Side};
use crate::progress::Progress;
use crate::recommender::LONGEST_HISTORY;

/// The largest value of a vector whose length does not matter: fine enough, and its scores mostly fit 32 bits.
const PEAK: f64 = 2048.0;

/// One query.
pub(super) enum Asker {
    Node(u32),
    History(Option<String>, Vec<u32>),
    Vector(usize, Vec<i32>),
}

impl Asker {
    pub fn taste<'a>(&'a self, dislikes: &'a [u32]) -> Taste<'a> {
        let history = match self {
            Asker::Node(node) => std::slice::from_ref(node),
            Asker::History(_, members) => members,
            Asker::Vector(..) => &[],
        };
        Taste { history, dislikes }
    }

    /// With its own [`taste`](Self::taste).
    pub fn query<'a>(&'a self, taste: &'a Taste<'a>) -> Query<'a> {
        match self {
            Asker::Node(node) if taste.dislikes.is_empty() => Query::Node(*node),
            Asker::Vector(_, values) => Query::Vector(values),
            _ => Query::Taste(taste),
        }
    }

    fn check(&self, model: &ModelFile) -> Result<()> {
        if let Asker::History(name, items) = self {
            require!(!items.is_empty() || model.view().popular().is_some(), Model,
                "{model} does not say what is popular, as it was packed or is from an older sneq"; "give a history with <like>; an older model learns that when it is trained again");
            require!(items.len() <= LONGEST_HISTORY || !model.view().ranks_by_means(), Settings,
                "{} has {} items, and this model takes {LONGEST_HISTORY}", name.as_deref().map_or("the history".into(), quoted), items.len();
                "keep the newest");
        }
        Ok(())
    }

    pub fn name(&self, directory: &Directory<'_>) -> Option<String> {
        match self {
            Asker::Node(node) => Some(directory.name(*node)),
            Asker::History(name, _) => name.clone(),
            Asker::Vector(row, _) => Some(row.to_string()),
        }
    }
}

impl Queries {
    pub(super) fn find(&self, model: &ModelFile, progress: Progress<'_>) -> Result<Vec<Asker>> {
        let nodes = |list: &NodeList, side| list.find(model.directory(), side, progress)?.all();
        let askers: Vec<_> = match self {
            Queries::Each(list) => {
                (nodes(list, Side::Source)?.into_iter().map(Asker::Node)).collect()
            }
            Queries::Like(list) => vec![Asker::History(None, nodes(list, Side::Target)?)],
            Queries::Histories(list) => {
                let histories = list.find(model, progress)?.into_iter();
                (histories.map(|(name, items)| Asker::History(Some(name), items))).collect()
            }
            Queries::Vectors(points) => {
                let rows = whole_vectors(model, points)?.into_iter().enumerate();
                rows.map(|(row, values)| Asker::Vector(row, values))
                    .collect()
            }
        };
        askers.iter().try_for_each(|asker| asker.check(model))?;
        Ok(askers)
    }
}

/// Each of `points` in the integers that `model` takes.
pub(crate) fn whole_vectors(model: &ModelFile, points: &PointSet) -> Result<Vec<Vec<i32>>> {
    let (view, dims) = (model.view(), model.view().shape().dims());
    require!(points.dims() == dims, Settings,
        "each vector has {}, and those of {model} have {dims}", counted(points.dims(), "value");
        "give vectors of the same kind, with a row for each");
    let whole = |row: usize| {
        let peak = points
            .row(row)
            .fold(0.0, |peak: f64, value| peak.max(value.abs()));
        require!(peak > 0.0 || minds_length(view), Settings,
            "vector {row}, counted from 0, is all zeros, and so is near to nothing"; "remove it");
        let unit = if minds_length(view) {
            view.scale().into()
        } else {
            peak / PEAK
        };
        Ok(points
            .row(row)
            .map(|value| (value / unit).round() as i32)
            .collect())
    };
    (0..points.count()).map(whole).collect()
}

/// Whether a longer vector in the same direction could get other answers.
fn minds_length(model: &Model<'_>) -> bool {
    model.has_bias() && model.space().is_none_or(|space| space.length == 0)
}
