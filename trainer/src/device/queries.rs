//! Names on a device: its nodes', its titles and its classes'.

use sneq_formats::message::{CHUNK_BYTES, Refusal, Reply, Request};
use sneq_input::message;

use super::connection::Device;
use super::link::unexpected;
use crate::error::{Error, Result, require};
use crate::model_file::ModelFile;
use crate::names::Side;

impl Device {
    /// Looks names up in the host's `copy` of the model until the next push, which suits a device that has the model
    /// without them.
    pub fn use_names(&mut self, copy: ModelFile) -> Result<()> {
        let in_use = self.model()?.checksum;
        let is_in_use = |model: &ModelFile| model.view().checksum() == in_use;
        require!(is_in_use(&copy) || is_in_use(&copy.without_names()?), Device,
            "it uses another model than {copy}"; "push that one, or name the right one");
        self.copy = Some(copy);
        Ok(())
    }

    /// The name of the best class of a node or item.
    pub fn classify(&mut self, name: &str) -> Result<String> {
        let node = self.find(Side::Target, name)?;
        self.ask_name(Request::Classify { node })
    }

    pub(super) fn find(&mut self, side: Side, name: &str) -> Result<u32> {
        self.model()?;
        if let Some(copy) = &self.copy {
            return copy.directory().find(side, name);
        }
        require!(name.len() <= CHUNK_BYTES, Settings,
            "a request holds a name of at most {CHUNK_BYTES} bytes"; "give <names> MODEL");
        let item = self.ask_node(name, true)?;
        if let (Side::Target, Some(item)) = (side, item) {
            return Ok(item);
        }
        // This finds a user of the name, or else the item.
        let Some(first) = self.ask_node(name, false)? else {
            let why = message!("its model has no node `{name}`"; "if it has no names, give <names> MODEL");
            let index = format!(" or an index below {}", self.model()?.nodes);
            return Err(Error::UnknownName(why.followed_by(index)));
        };
        if side == Side::Target || (item == Some(first) && self.has_users()?) {
            return Err(side.mistaken(name));
        }
        Ok(first)
    }

    /// No message says so. But users come first, and the first node is a user unless it is found among the items.
    fn has_users(&mut self) -> Result<bool> {
        for node in 0..self.model()?.nodes {
            match self.ask_name(Request::Name { node }) {
                Ok(name) if name.len() <= CHUNK_BYTES => {
                    return Ok(self.ask_node(&name, true)? != Some(node));
                }
                Ok(_) | Err(Error::Refused(Refusal::NameTooLong, _)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    fn ask_node(&mut self, name: &str, item: bool) -> Result<Option<u32>> {
        match self.link.ask(Request::Find { name, item }) {
            Ok(Reply::Node(node)) => Ok(Some(node)),
            Ok(_) => Err(unexpected()),
            Err(Error::Refused(Refusal::UnknownNode, _)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn name(&mut self, node: u32) -> Result<String> {
        require!(node < self.model()?.nodes, Device, "its model has changed"; "ask again");
        match &self.copy {
            Some(copy) => Ok(copy.directory().name(node)),
            None => self.ask_name(Request::Name { node }),
        }
    }

    /// It is empty where a node has none.
    pub(super) fn title(&mut self, node: u32) -> Result<String> {
        match &self.copy {
            Some(copy) => Ok(copy.directory().display_name(node)),
            None => self.ask_name(Request::Title { node }),
        }
    }

    fn ask_name(&mut self, request: Request<'_>) -> Result<String> {
        match self.link.ask(request)? {
            Reply::Number(number) => Ok(number.to_string()),
            Reply::Text(text) => Ok(text.to_owned()),
            _ => Err(unexpected()),
        }
    }
}
