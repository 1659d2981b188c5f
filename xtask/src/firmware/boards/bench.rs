//! An emulated board with its firmware, and what a probe would see of it.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};
use sneq_formats::board::Board;

use super::emulator::{Emulator, PAINT};
use crate::firmware::serving::Rig;
use crate::firmware::toolchain::Toolchain;
use crate::shell::output;

/// The words of the log's channel, from the start of RTT's control block.
const LOG_BUFFER: u32 = 28;
const LOG_WRITTEN: u32 = 36;
const LOG_READ: u32 = 40;
const LOG_MODE: u32 = 44;
const BLOCK_IF_FULL: u32 = 2;

pub struct Bench<'a> {
    pub board: Board,
    /// The ELF file.
    pub firmware: PathBuf,
    /// What `sneq export --as` writes for this board.
    pub form: &'static str,
    pub emulator: Emulator,
    pub rig: Rig<'a>,
    /// The most that the stack has held beside the workspace, in any run that has ended. `None` until one starts.
    pub deepest_stack: Option<u32>,
}

impl Bench<'_> {
    /// Puts the firmware and `model` on the board as one image, and starts it.
    pub fn install(&mut self, model: &str) -> Result<()> {
        let name = format!("{}.elf", self.board.name);
        fs::copy(&self.firmware, self.rig.inputs.path(&name))?;
        self.flash(&format!("{model} --firmware {name}"))
    }

    /// Puts what `sneq export` makes of `arguments` on the board, and starts it.
    pub fn flash(&mut self, arguments: &str) -> Result<()> {
        let (board, form) = (self.board.name, self.form);
        let image = format!("{board}.{form}");
        (self.rig).host(&format!(
            "export {arguments} --as {form} --board {board} -o {image}"
        ))?;
        self.note_stack()?;
        self.emulator.program(&self.rig.inputs.path(&image))?;
        self.emulator.power_on()
    }

    pub fn restart(&mut self) -> Result<()> {
        self.note_stack()?;
        self.emulator.power_on()
    }

    /// The log since the start, if that has not filled its buffer.
    pub fn log(&mut self, toolchain: &Toolchain) -> Result<String> {
        let control = self.address_of("_SEGGER_RTT")?;
        let buffer = self.emulator.peek_word(control + LOG_BUFFER)?;
        let length = self.emulator.peek_word(control + LOG_WRITTEN)?;
        let bytes = self.emulator.peek(buffer, length.next_multiple_of(4))?;
        let file = self.rig.inputs.path("board-log.bin");
        fs::write(&file, &bytes[..length as usize])?;
        let mut decoder = toolchain.tool("decode-log")?;
        output(decoder.arg(&self.firmware).stdin(File::open(file)?))
    }

    /// Leaves the log as a probe that was unplugged does: full, and told to wait for room.
    pub fn abandon_log(&mut self) -> Result<()> {
        let control = self.address_of("_SEGGER_RTT")?;
        [(LOG_WRITTEN, 0), (LOG_READ, 1), (LOG_MODE, BLOCK_IF_FULL)]
            .into_iter()
            .try_for_each(|(field, word)| self.emulator.poke(control + field, word))
    }

    fn note_stack(&mut self) -> Result<()> {
        self.deepest_stack = Some(match self.deepest_stack {
            Some(before) => before.max(self.stack_bytes()?),
            None => 0,
        });
        Ok(())
    }

    /// The stack starts at the top of RAM with the workspace, and grows down over the paint to the variables.
    fn stack_bytes(&mut self) -> Result<u32> {
        let bottom = self.address_of("__sheap")?;
        let room = self.address_of("_stack_start")? - self.board.workspace_bytes - bottom;
        let ram = self.emulator.peek(bottom, room)?;
        let untouched = ram.iter().take_while(|&&byte| byte == PAINT).count() as u32;
        ensure!(untouched > 0, "the stack has reached the variables");
        Ok(room - untouched)
    }

    fn address_of(&self, name: &str) -> Result<u32> {
        let bytes = fs::read(&self.firmware)?;
        let elf = object::File::parse(&*bytes)?;
        let symbol = elf.symbol_by_name(name);
        Ok(symbol
            .with_context(|| format!("the firmware has no {name}"))?
            .address() as u32)
    }
}
