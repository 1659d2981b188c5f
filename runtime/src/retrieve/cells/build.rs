//! Grouping a model's candidates into cells, by k-means in one pass.

use sneq_formats::model::{BLOCK_NODES, Model};

use super::Cells;
use super::centres::{Centres, FULL_LENGTH, MOST_CELLS, Rescaler, take_best};
use crate::retrieve::copied::{CopiedCodes, planes};
use crate::retrieve::error::Error;

/// The nodes that are drawn to place each centre.
const DRAWS_A_CELL: usize = 256;
/// A centre never moves by less than one part in this many, so that it forgets its first draws.
const REMEMBERED_DRAWS: u32 = 64;
/// The members from which a cell's offset is averaged.
const SAMPLED_MEMBERS: usize = 32;
/// A prime, so that its multiples go through every node before they repeat.
const STRIDE: u64 = 4_294_967_311;

impl<'a> Cells<'a> {
    /// The memory that [`new`](Self::new) needs: a little over 10 bytes a node at 48 bits.
    pub fn bytes(model: &Model<'_>) -> usize {
        Lengths::of(model, MOST_CELLS).bytes()
    }

    /// Builds the cells in `memory`, at any alignment. This takes as long as some ten thousand full scans.
    pub fn new(model: &Model<'_>, memory: &'a mut [u8]) -> Result<Self, Error> {
        Cells::at_most(MOST_CELLS, model, memory)
    }

    /// [`new`](Self::new) with no more than `count` cells, and at least one.
    pub fn at_most(count: usize, model: &Model<'_>, memory: &'a mut [u8]) -> Result<Self, Error> {
        let lengths = Lengths::of(model, count.clamp(1, MOST_CELLS));
        let needed = lengths.bytes();
        build(model, lengths, memory).ok_or(Error::Workspace { needed })
    }
}

/// The lengths of the arrays that the cells of one model take.
struct Lengths {
    cells: usize,
    candidates: usize,
    dims: usize,
    /// Until the codes are copied in, their place holds each node's cell, in two bytes.
    code_bytes: u64,
}

impl Lengths {
    fn of(model: &Model<'_>, most_cells: usize) -> Self {
        let candidates = model.candidates().len();
        let padded = (candidates as u64).next_multiple_of(BLOCK_NODES as u64);
        Lengths {
            cells: (2 * candidates.isqrt())
                .next_multiple_of(64)
                .min(most_cells),
            candidates,
            dims: model.shape().dims(),
            code_bytes: padded * planes(model.shape()).max(2) as u64,
        }
    }

    fn halves(&self) -> usize {
        (self.cells * self.dims + self.cells + self.dims).next_multiple_of(2)
    }

    fn bytes(&self) -> usize {
        // One more word lets the memory start at any address.
        let words = 1 + (self.cells + self.halves() / 2) as u64 + self.candidates as u64;
        usize::try_from(4 * words + self.code_bytes).unwrap_or(usize::MAX)
    }
}

/// `None` if `memory` is too small.
fn build<'a>(model: &Model<'_>, lengths: Lengths, memory: &'a mut [u8]) -> Option<Cells<'a>> {
    let (_, words, _) = bytemuck::pod_align_to_mut::<u8, u32>(memory.get_mut(..lengths.bytes())?);
    let (ends, words) = words.split_at_mut_checked(lengths.cells)?;
    let (nodes, words) = words.split_at_mut_checked(lengths.candidates)?;
    let (halves, words) = words.split_at_mut_checked(lengths.halves() / 2)?;
    let halves: &mut [i16] = bytemuck::cast_slice_mut(halves);
    let (values, halves) = halves.split_at_mut_checked(lengths.cells * lengths.dims)?;
    let (offsets, vector) = halves.split_at_mut_checked(lengths.cells)?;
    let codes: &mut [u8] = bytemuck::cast_slice_mut(words);

    let mut vectors = Decoder::new(model, vector.get_mut(..lengths.dims)?);
    let mut centres = Centres { values, offsets };
    place_centres(&mut centres, &mut vectors, ends);
    sort_nodes(&centres, &mut vectors, codes.as_chunks_mut().0, ends, nodes);
    let mut cells = Cells {
        checksum: model.checksum(),
        longest: vectors.longest,
        centres,
        ends,
        copied: CopiedCodes::new(model, nodes, codes),
    };
    add_biases(&mut cells, &mut vectors);
    Some(cells)
}

/// Decodes one node at a time.
struct Decoder<'a> {
    model: &'a Model<'a>,
    room: &'a mut [i16],
    /// No node's vector is longer.
    longest: u64,
    scale: Rescaler,
}

impl<'a> Decoder<'a> {
    fn new(model: &'a Model<'a>, room: &'a mut [i16]) -> Self {
        let squares = (0..model.nodes()).map(|node| decode(model, node, room));
        let longest = squares.fold(0, u64::max).isqrt() + 1;
        let scale = Rescaler::new(longest);
        Decoder {
            model,
            room,
            longest,
            scale,
        }
    }

    fn scaled(&mut self, node: u32) -> &[i16] {
        decode(self.model, node, self.room);
        (self.room.iter_mut()).for_each(|value| *value = self.scale.of((*value).into()));
        self.room
    }

    /// What is left of a node's bias when its score is written as a distance: bias + |x|².
    fn prior(&mut self, node: u32) -> i64 {
        let code = self.model.code(node).unwrap_or_default().enumerate();
        let biases = code.map(|(codebook, word)| i64::from(self.model.word_bias(codebook, word)));
        biases.sum::<i64>() + decode(self.model, node, self.room) as i64
    }
}

/// Returns the vector's squared length.
fn decode(model: &Model<'_>, node: u32, vector: &mut [i16]) -> u64 {
    model.decode(node, vector);
    let square = |&value: &i16| u64::from(i32::from(value).pow(2).cast_unsigned());
    vector.iter().map(square).sum()
}

/// MacQueen's k-means: each draw pulls the nearest centre towards it.
fn place_centres(centres: &mut Centres<'_>, vectors: &mut Decoder<'_>, pulls: &mut [u32]) {
    let candidates = vectors.model.candidates();
    let draws = (centres.count() * DRAWS_A_CELL).min(4_usize.saturating_mul(candidates.len()));
    let room = &mut [0; MOST_CELLS];
    pulls.fill(0);
    for draw in 0..draws.max(centres.count()) {
        let place = (draw as u64 * STRIDE).checked_rem(candidates.len() as u64);
        let vector = vectors.scaled(candidates.start + place.unwrap_or(0) as u32);
        let cell = if draw < centres.count() {
            draw
        } else {
            nearest(centres, vector, room)
        };
        if let Some(pulls) = pulls.get_mut(cell) {
            *pulls += 1;
            centres.pull(cell, vector, REMEMBERED_DRAWS.min(*pulls));
        }
    }
}

fn nearest(centres: &Centres<'_>, vector: &[i16], room: &mut [i16; MOST_CELLS]) -> usize {
    take_best(centres.score(vector.iter().copied(), 1 << 14, room)).unwrap_or(0)
}

/// Lists the candidates cell by cell, by a counting sort.
fn sort_nodes(
    centres: &Centres<'_>,
    vectors: &mut Decoder<'_>,
    homes: &mut [[u8; 2]],
    ends: &mut [u32],
    nodes: &mut [u32],
) {
    let room = &mut [0; MOST_CELLS];
    ends.fill(0);
    for (node, home) in vectors.model.candidates().zip(&mut *homes) {
        let cell = nearest(centres, vectors.scaled(node), room);
        *home = (cell as u16).to_le_bytes();
        ends.get_mut(cell).into_iter().for_each(|size| *size += 1);
    }
    let mut start = 0;
    for size in &mut *ends {
        start += core::mem::replace(size, start);
    }
    for (node, &home) in vectors.model.candidates().zip(&*homes) {
        if let Some(end) = ends.get_mut(usize::from(u16::from_le_bytes(home)))
            && let Some(place) = nodes.get_mut(*end as usize)
        {
            (*place, *end) = (node, *end + 1);
        }
    }
}

/// Adds the mean prior of its members to each cell's offset.
fn add_biases(cells: &mut Cells<'_>, vectors: &mut Decoder<'_>) {
    // Only differences matter, and they fit 16 bits where the priors might not.
    let typical = vectors.prior(vectors.model.candidates().start);
    let unit = (vectors.longest * vectors.longest) as i64;
    for cell in 0..cells.centres.count() {
        let members = cells
            .copied
            .nodes
            .get(cells.places(cell))
            .unwrap_or_default();
        let sampled = members
            .iter()
            .step_by((members.len() / SAMPLED_MEMBERS).max(1));
        let (sum, count) = sampled.fold((0, 0), |(sum, count), &node| {
            (sum + vectors.prior(node) - typical, count + 1)
        });
        // Half a score, on the scale of the centres' products.
        let prior = (sum * (FULL_LENGTH.pow(2) >> 17))
            .checked_div(count * unit)
            .unwrap_or(0);
        if let Some(offset) = cells.centres.offsets.get_mut(cell) {
            *offset = (i64::from(*offset) + prior).clamp(-(1 << 13) - (1 << 12), 1 << 13) as i16;
        }
    }
}
