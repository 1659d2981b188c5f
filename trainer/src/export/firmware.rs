//! A board's program, to go into one image with a model.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use object::LittleEndian;
use object::elf::{ELFMAG, PT_LOAD};
use object::read::elf::{ElfFile32, ProgramHeader};
use sneq_formats::board::Board;
use sneq_formats::model::Model;
use sneq_formats::monitor::Monitor;

use super::image::{Piece, uf2_pieces};
use crate::error::{Result, fail, require};

const ERASED: u8 = 0xff;
/// Far more than a program with its debugging information takes.
const MOST_FILE_BYTES: u64 = 256 << 20;
const BUILD: &str =
    "give the ELF file that cargo built for the board, or a UF2 that holds its firmware";

/// The flash of a board before its first model slot.
#[derive(Clone, Debug)]
pub struct Firmware(Vec<u8>);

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

    /// The board's flash from its first byte on, with `file`, a model or a monitor, in slot A.
    ///
    /// That slot outranks the other, so what the board held before does not matter. The image has no gap, because the
    /// RP2040's boot ROM would not erase the sectors after one.
    pub fn followed_by(&self, file: &[u8]) -> Vec<u8> {
        [&self.0, file].concat()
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
        Ok(Firmware(program.to_vec()))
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
