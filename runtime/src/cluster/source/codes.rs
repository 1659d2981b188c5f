//! A model's nodes as points.

use sneq_formats::model::Model;

use super::interface::{Source, Strip};
use super::reader::StripCache;
use crate::cluster::error::Error;

/// The nodes of a model as points. Their inner product is SDC, without the bias.
pub struct Codes<'a> {
    nodes: Nodes<'a>,
    cache: StripCache<'a>,
}

struct Nodes<'a> {
    model: &'a Model<'a>,
    subset: Option<&'a [u32]>,
}

impl Nodes<'_> {
    fn decode(&self, index: usize, values: &mut [i16]) {
        let node = self
            .subset
            .map_or(Some(index as u32), |nodes| nodes.get(index).copied());
        if node
            .and_then(|node| self.model.decode(node, values))
            .is_none()
        {
            values.fill(0);
        }
    }
}

impl<'a> Codes<'a> {
    /// All nodes, in order. `buffer` holds [`Reader::buffer_len`](super::Reader::buffer_len) of the
    /// model's dimensions.
    pub fn new(model: &'a Model<'a>, buffer: &'a mut [i16]) -> Result<Self, Error> {
        let cache = StripCache::new(model.shape().dims(), buffer)?;
        let subset = None;
        let nodes = Nodes { model, subset };
        Ok(Self { nodes, cache })
    }

    /// Only `nodes`: point i is node `nodes[i]`.
    pub fn subset(mut self, nodes: &'a [u32]) -> Result<Self, Error> {
        if nodes.iter().any(|&node| node >= self.nodes.model.nodes()) {
            return Err(Error::NoSuchPoint);
        }
        self.nodes.subset = Some(nodes);
        self.cache.forget();
        Ok(self)
    }
}

impl Source for Codes<'_> {
    fn count(&self) -> usize {
        let all = self.nodes.model.nodes() as usize;
        self.nodes.subset.map_or(all, <[u32]>::len)
    }

    fn dims(&self) -> usize {
        self.nodes.model.shape().dims()
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        self.nodes.decode(index, values);
    }

    fn products(&mut self, strip: Strip, other: usize) -> [i64; Strip::POINTS] {
        let count = self.count();
        let decode = &mut |index, values: &mut [i16]| self.nodes.decode(index, values);
        self.cache.products(strip, other, count, decode)
    }
}
