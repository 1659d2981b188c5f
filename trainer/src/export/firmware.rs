//! Firmware and a model in one flash image.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use object::LittleEndian;
use object::elf::{ELFMAG, PT_LOAD};
use object::read::elf::{ElfFile32, ProgramHeader};
use sneq_formats::board::Board;
use sneq_formats::model::Model;
use sneq_formats::monitor::Monitor;
use sneq_formats::signature::{KEY_BYTES, KEY_MARK};

use super::image::{Piece, hex_of, uf2_of, uf2_pieces};
use crate::error::{Result, fail, require};
use crate::signing::PublicKey;

const ERASED: u8 = 0xff;
/// Far more than a program with its debugging information takes.
const MOST_FILE_BYTES: u64 = 256 << 20;
const BUILD: &str =
    "give the ELF file that cargo built for the board, or a UF2 that holds its firmware";

/// A board's program, from which one image can make a working device.
#[derive(Clone, Debug)]
pub struct Firmware {
    board: Board,
    /// All the flash before slot A.
    program: Vec<u8>,
}

impl Firmware {
    /// Reads a program for `board` from its ELF file, or from a UF2. A model in that UF2 is left out.
    pub fn read(path: impl AsRef<Path>, board: &Board) -> Result<Firmware> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read =
            File::open(path).and_then(|file| file.take(MOST_FILE_BYTES).read_to_end(&mut bytes));
        if let Err(error) = read {
            fail!(Settings, "cannot read the firmware {}: {error}", path.display(); BUILD);
        }
        Firmware::new(&bytes, board).map_err(|why| why.at(path.display()))
    }

    /// Intel HEX of the program, with `file`, a model or a monitor, in slot A.
    pub fn hex(&self, file: &[u8]) -> Result<String> {
        self.image(file, hex_of)
    }

    /// The same as UF2 blocks for the chips of `family`.
    pub fn uf2(&self, file: &[u8], family: Option<u32>) -> Result<Vec<u8>> {
        self.image(file, |pieces| uf2_of(pieces, family))
    }

    /// The image also erases the start of slot B, so that nothing of what the board held can outrank `file`.
    fn image<T>(&self, file: &[u8], encode: impl Fn(&[Piece<'_>]) -> Result<T>) -> Result<T> {
        let Firmware { board, program } = self;
        let (length, slot, page) = (file.len(), board.slot_bytes, board.page_bytes as usize);
        require!(
            length <= slot as usize,
            DoesNotFit,
            "it takes {length} bytes of flash and a slot holds {slot}"
        );
        if let Some(key) = self.key() {
            let place = format!("the firmware runs only files that {key} signed");
            key.verify(file).map_err(|why| why.at(place))?;
        }
        let mut front = [program, file].concat();
        front.resize(front.len().next_multiple_of(page), ERASED);
        let (slot_b, erased) = (board.model_address() + slot, vec![ERASED; page]);
        let pieces = [(board.flash_address, &front), (slot_b, &erased)];
        encode(&pieces.map(|(address, bytes)| Piece { address, bytes }))
    }

    /// The key that it was built with, if any.
    fn key(&self) -> Option<PublicKey> {
        let mut places = self.program.windows(2 * KEY_BYTES);
        let key = places.find_map(|place| place.strip_prefix(&KEY_MARK))?;
        Some(PublicKey::from(*key.first_chunk::<KEY_BYTES>()?))
    }

    fn new(file: &[u8], board: &Board) -> Result<Firmware> {
        let is_elf = file.starts_with(&ELFMAG);
        let pieces = match is_elf {
            true => elf_pieces(file),
            false => uf2_pieces(file),
        };
        let Some(pieces) = pieces else {
            fail!(Settings, "it is not a whole UF2 or 32-bit ELF file"; BUILD);
        };
        let (name, start) = (board.name, board.flash_address);
        let Some(first) = pieces.iter().map(|piece| piece.address).min() else {
            fail!(Settings, "it holds no program"; BUILD);
        };
        require!(first == start, Settings, "it starts at {first:#x}, and a program for {name} at {start:#x}"; BUILD);

        let mut flash = vec![ERASED; board.flash_bytes as usize];
        let mut end = 0;
        for Piece { address, bytes } in pieces {
            let offset = (address - start) as usize;
            let place = (flash.get_mut(offset..)).and_then(|rest| rest.get_mut(..bytes.len()));
            let Some(place) = place else {
                fail!(Settings, "it has bytes at {address:#x}, outside the flash of {name}"; BUILD);
            };
            place.copy_from_slice(bytes);
            end = end.max(offset + bytes.len());
        }
        let (program, slot) = flash.split_at(board.program_bytes as usize);
        let holds_a_model = Model::open(slot).is_ok() || Monitor::open(slot).is_ok();
        require!(
            end <= program.len() || holds_a_model && !is_elf, Settings,
            "it takes {end} bytes of flash, and {name} has {} before the model", program.len();
            "give a program that was linked for sneq's memory map"
        );
        let (board, program) = (*board, program.to_vec());
        Ok(Firmware { board, program })
    }
}

/// What a programmer would write. Initial values of RAM go by their place in flash.
fn elf_pieces(file: &[u8]) -> Option<Vec<Piece<'_>>> {
    let elf = ElfFile32::<LittleEndian>::parse(file).ok()?;
    let loaded = (elf.elf_program_headers().iter()).filter(|header| {
        header.p_type(LittleEndian) == PT_LOAD && header.p_filesz(LittleEndian) > 0
    });
    loaded
        .map(|header| {
            let address = header.p_paddr(LittleEndian);
            let bytes = header.data(LittleEndian, file).ok()?;
            Some(Piece { address, bytes })
        })
        .collect()
}
