//! `decode-log PROGRAM`: prints the defmt log of PROGRAM that arrives on standard input, a line a message.

use std::io::{self, BufRead, Write};
use std::{env, fs};

use anyhow::{Context, Result};
use defmt_decoder::{DecodeError, Table};

fn main() -> Result<()> {
    let program = env::args_os().nth(1).context("name the program")?;
    let table = Table::parse(&fs::read(program)?)?.context("the program has no defmt table")?;
    let mut decoder = table.new_stream_decoder();
    let mut log = io::stdin().lock();
    loop {
        let arrived = log.fill_buf()?;
        let length = arrived.len();
        if length == 0 {
            return Ok(());
        }
        decoder.received(arrived);
        log.consume(length);
        loop {
            match decoder.decode() {
                Ok(frame) => writeln!(io::stdout(), "{}", frame.display_message())?,
                Err(DecodeError::UnexpectedEof) => break,
                // A reset cuts a message short, and the decoder finds the next.
                Err(DecodeError::Malformed) => {}
            }
        }
    }
}
