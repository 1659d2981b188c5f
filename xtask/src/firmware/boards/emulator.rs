//! A board's emulator, as a process that takes commands a line at a time.
//!
//! A command is `board NAME ARGUMENTS`, as Renode's monitor wants it, and its reply is the line that has `answer:`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use anyhow::{Context, Result, bail};

use crate::firmware::qemu::PATIENCE;

/// What RAM holds when the power comes.
pub const PAINT: u8 = 0xa5;
const ANSWER: &str = "answer:";
/// Renode carries on after either.
const COMPLAINTS: [&str; 2] = ["There was an error", "No such command"];

/// It runs until it is dropped.
pub struct Emulator {
    process: Child,
    commands: ChildStdin,
    lines: Receiver<String>,
}

impl Emulator {
    /// The board starts with erased flash, and no power.
    pub fn start(mut command: Command) -> Result<Emulator> {
        let (printed, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        let mut process = (command.stdin(Stdio::piped()).spawn())
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let commands = process.stdin.take().context("it has no input")?;
        let (sender, lines) = channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(printed).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Ok(Emulator {
            process,
            commands,
            lines,
        })
    }

    /// Writes an image to flash, as its bootloader or a probe would.
    pub fn program(&mut self, image: &Path) -> Result<()> {
        self.order(&format!("Program \"{}\"", image.display()))
    }

    /// Starts afresh, with only what the flash holds.
    pub fn power_on(&mut self) -> Result<()> {
        self.order(&format!("PowerOn {PAINT}"))
    }

    /// Lets the flash finish so many erases and writes. It does half of the next, and then nothing until `power_on`.
    pub fn cut_power_after(&mut self, changes: usize) -> Result<()> {
        self.order(&format!("CutPowerAfter {changes}"))
    }

    /// Whether that next change has come.
    pub fn was_cut(&mut self) -> Result<bool> {
        Ok(self.ask("WasCut")? == "True")
    }

    /// Reads whole words.
    pub fn peek(&mut self, address: u32, length: u32) -> Result<Vec<u8>> {
        let digits = self.ask(&format!("Peek {address:#x} {length}"))?;
        let pairs = digits.as_bytes().chunks(2);
        pairs
            .map(|pair| Ok(u8::from_str_radix(str::from_utf8(pair)?, 16)?))
            .collect()
    }

    pub fn peek_word(&mut self, address: u32) -> Result<u32> {
        Ok(u32::from_le_bytes(self.peek(address, 4)?[..].try_into()?))
    }

    pub fn poke(&mut self, address: u32, word: u32) -> Result<()> {
        self.order(&format!("Poke {address:#x} {word:#x}"))
    }

    pub fn order(&mut self, command: &str) -> Result<()> {
        self.ask(command).map(drop)
    }

    /// What it has printed since its last answer.
    pub fn last_words(&self) -> String {
        Vec::from_iter(self.lines.try_iter()).join("\n")
    }

    fn ask(&mut self, command: &str) -> Result<String> {
        // If it has ended, what it printed says why.
        let _ = self
            .commands
            .write_all(format!("board {command}\n").as_bytes());
        let mut printed = String::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            if let Some((_, answer)) = line.split_once(ANSWER) {
                return Ok(answer.trim().to_owned());
            }
            printed += &format!("\n{line}");
            if COMPLAINTS.iter().any(|words| line.contains(words)) {
                break;
            }
        }
        bail!("the emulator did not carry out `{command}`:{printed}")
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // These fail only if the process has already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
