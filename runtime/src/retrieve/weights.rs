//! How much a query's likes, its dislikes and the crowd count.

use sneq_formats::model::{BANDS, Model, Popular};

use super::error::{Error, MAX_TOTAL_WEIGHT};
use super::query::{Query, Weighted, average};

/// The crowd's values are bytes, and a node's up to so many times larger.
const NODE_TO_CROWD: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    /// The sum of the positive weights.
    pub likes: u32,
    /// The sum of the negative weights' sizes.
    pub dislikes: u32,
    /// What the bias is multiplied by: the likes and the crowd together. The dislikes never outweigh it.
    pub whole: u32,
    /// The crowd, if it has a part in this query.
    pub popular: Option<Popular<'a>>,
}

impl<'a> Weights<'a> {
    /// Checks too that every member is a node.
    #[inline]
    pub fn of(model: &Model<'a>, query: Query<'_>) -> Result<Self, Error> {
        let (mut likes, mut size) = (0, 0);
        for Weighted { node, weight } in query.members_by_age(ages(model)) {
            Error::check_node(node, model.nodes())?;
            likes += weight.max(0) as u32;
            size += u32::from(weight.unsigned_abs());
            if size > MAX_TOTAL_WEIGHT {
                return Err(Error::TooMuchWeight);
            }
        }
        let dislikes = size - likes;
        let mut weights = Weights {
            likes,
            dislikes,
            whole: likes.max(dislikes),
            popular: None,
        };
        if cfg!(feature = "taste") {
            weights.join_crowd(model, query)?;
        }
        Ok(weights)
    }

    fn join_crowd(&mut self, model: &Model<'a>, query: Query<'_>) -> Result<(), Error> {
        // A user's own code stands for a long history.
        let is_of_user = |node: &u32| *node < model.candidates().start;
        let history = query.lists().map(|[history, _]| history);
        let short = history.filter(|all| all.len() < Popular::SHORT && !all.iter().any(is_of_user));
        if short.is_some() || self.dislikes > 0 {
            self.popular = model.popular();
        }
        let lean = match (short, self.popular) {
            (Some([]), None) => return Err(Error::NothingPopular),
            (Some([]), Some(_)) => 1,
            (Some(all), Some(crowd)) => u32::from(crowd.lean) * average(self.likes, all.len()),
            _ => 0,
        };
        self.whole = self.whole.max(self.likes + lean);
        let crowd = self.popular.map_or(0, |_| self.crowd() + self.dislikes);
        match self.likes + self.dislikes + crowd.div_ceil(NODE_TO_CROWD) {
            ..=MAX_TOTAL_WEIGHT => Ok(()),
            _ => Err(Error::TooMuchWeight),
        }
    }

    /// The part of the whole that the likes leave.
    pub fn crowd(&self) -> u32 {
        self.whole - self.likes
    }
}

/// The weights of a history's ages for the codes.
#[cfg_attr(all(target_os = "none", feature = "links"), inline(never))]
pub(super) fn ages<'a>(model: &Model<'a>) -> Option<&'a [u8; BANDS]> {
    let order = cfg!(feature = "links").then(|| model.order())??;
    Some(order.age_weights)
}
