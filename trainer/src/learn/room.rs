//! Fitting a model in a size, and saying what takes the room that its codes do not get.

use sneq_formats::model::{ModelParts, Shape};
use sneq_input::{Message, message};

use crate::error::{Error, Result};
use crate::progress::Progress;

/// A limit on a file's size, and the models that might fit it.
pub(super) struct Room<'a> {
    pub limit: usize,
    /// From the fewest bits to the most.
    pub shapes: &'a [Shape],
    /// A model of a shape, with any values. A file's size does not depend on them.
    pub blank: &'a dyn Fn(Shape) -> ModelParts,
}

/// A part that a model can do without: its name, how to leave it out, and what to tell the user.
type Extra = (&'static str, fn(&mut ModelParts), &'static str);

const TITLES: Extra = (
    "titles",
    |model| model.display_names = None,
    "drop <name_column>, raise <max_size>, or choose <bits> and send the model with <no_names>",
);
const EXTRAS: [Extra; 4] = [
    TITLES,
    (
        "names",
        |model| model.names = None,
        "raise <max_size>, number the nodes from 0, or choose <bits> and send the model with <no_names>",
    ),
    (
        "edges",
        |model| model.edges = None,
        "drop <with_edges>, or raise <max_size>",
    ),
    (
        "classes",
        |model| model.classes.clear(),
        "drop <labels>, or raise <max_size>",
    ),
];

impl Room<'_> {
    /// The shape with the most bits whose file fits beside so many `other` bytes.
    pub fn longest(&self, other: usize) -> Result<Shape> {
        if let Some(shape) = self.longest_after(|_| (), other) {
            return Ok(shape);
        }
        let (limit, shortest) = (self.limit, self.shapes[0]);
        let smallest = self.bytes(shortest, |_| ())?;
        if smallest <= limit {
            return Err(Error::DoesNotFit(message!(
                "the links would take {other} of the {limit} bytes, and the shortest codes need {smallest}";
                "raise <max_size>, lower <links>, or let it be auto")));
        }
        let fact = format!(
            "no model fits in {limit} bytes: the smallest, at {} bits a node, takes {smallest}",
            shortest.code_bits()
        );
        let mut heaviest = (0, Message::new(&fact).advise("raise <max_size>"));
        for (name, leave_out, advice) in EXTRAS {
            let bytes = smallest - self.bytes(shortest, leave_out)?;
            if bytes > heaviest.0 && 10 * bytes > smallest {
                heaviest = (
                    bytes,
                    message!("{fact}, of which {bytes} are {name}"; advice),
                );
            }
        }
        Err(Error::DoesNotFit(heaviest.1))
    }

    /// Says what has shortened the codes: titles by any amount, or another part by a quarter.
    pub fn account(&self, progress: Progress) -> Result<()> {
        let chosen = self.longest(0)?;
        let (limit, bits, whole) = (self.limit, chosen.code_bits(), self.bytes(chosen, |_| ())?);
        for (name, leave_out, advice) in EXTRAS {
            let bytes = whole - self.bytes(chosen, leave_out)?;
            let longer = (bytes > 0).then(|| self.longest_after(leave_out, 0));
            let more = longer.flatten().map_or(bits, Shape::code_bits);
            let cost = message!(
                "{name} take {bytes} of the {limit} bytes, which leaves room for {bits} bits a node in place of {more}";
                advice);
            if 4 * bits <= 3 * more {
                progress.warn(cost);
            } else if bits < more && name == TITLES.0 {
                progress.note(cost);
            }
        }
        Ok(())
    }

    fn longest_after(&self, change: fn(&mut ModelParts), other: usize) -> Option<Shape> {
        let fits =
            |&shape: &Shape| (self.bytes(shape, change)).is_ok_and(|own| own + other <= self.limit);
        self.shapes[..self.shapes.partition_point(fits)]
            .last()
            .copied()
    }

    fn bytes(&self, shape: Shape, change: fn(&mut ModelParts)) -> Result<usize> {
        let mut model = (self.blank)(shape);
        change(&mut model);
        Ok(model.to_bytes()?.len())
    }
}

/// Zeros for the words and for the codes of so many `nodes`, and for the biases if it `has_bias`.
pub(super) fn blank_codes(shape: Shape, nodes: usize, has_bias: bool) -> ModelParts {
    let words = vec![0; shape.total_words() * shape.dims()];
    let mut model = ModelParts::new(shape, 1.0, words, vec![0; nodes * shape.codebooks()]);
    model.bias = has_bias.then(|| vec![0; shape.total_words()]);
    model
}
