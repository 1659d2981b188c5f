//! WAV, through hound.

use std::io::{BufRead, Chain, Cursor, Read};

use hound::{SampleFormat, WavReader};

use crate::error::{Error, Result};

/// A program that writes to a pipe cannot know its data's length, and claims at least this.
const OPEN_ENDED: u32 = 0x7FFF_0000;
/// The most bytes that are searched for that claim.
const HEAD_BYTES: usize = 4096;

pub fn is_wav(start: &[u8]) -> bool {
    start.starts_with(b"RIFF")
}

pub struct Wav<R> {
    reader: WavReader<Chain<Cursor<Vec<u8>>, R>>,
    is_open_ended: bool,
}

impl<R: BufRead> Wav<R> {
    pub fn open(mut source: R) -> Result<Self> {
        let (mut head, mut bytes) = (Vec::new(), source.by_ref().bytes());
        let is_at_samples = |head: &[u8]| {
            head.last_chunk::<8>()
                .is_some_and(|last| last.starts_with(b"data"))
        };
        while !is_at_samples(&head)
            && head.len() < HEAD_BYTES
            && let Some(byte) = bytes.next()
        {
            head.push(byte.map_err(|why| fault!(Unreadable, "{why}"))?);
        }
        let is_open_ended = is_at_samples(&head) && round_open_length(&mut head).is_some();
        let reader = WavReader::new(Cursor::new(head).chain(source)).map_err(refusal)?;
        Ok(Wav {
            reader,
            is_open_ended,
        })
    }

    pub fn channels(&self) -> usize {
        self.reader.spec().channels.into()
    }

    pub fn rate(&self) -> u32 {
        self.reader.spec().sample_rate
    }

    /// The next `rows` rows, or all that are left. Full scale is 32,768 at any depth.
    pub fn read(&mut self, rows: usize) -> Result<Vec<f64>> {
        let (spec, channels) = (self.reader.spec(), self.channels());
        let gain = 2_f64.powi(16 - i32::from(spec.bits_per_sample));
        let samples: &mut dyn Iterator<Item = hound::Result<f64>> = match spec.sample_format {
            SampleFormat::Int => {
                &mut (self.reader.samples()).map(|sample| sample.map(|x: i32| f64::from(x) * gain))
            }
            SampleFormat::Float => &mut (self.reader.samples())
                .map(|sample| sample.map(|x: f32| f64::from(x) * 32_768.0)),
        };
        let mut values = Vec::new();
        for sample in samples.take(rows.saturating_mul(channels)) {
            match sample {
                Ok(value) if value.is_finite() => values.push(value),
                Ok(value) => fail!("one of its samples is {value}"; "check the step that wrote it"),
                Err(hound::Error::IoError(_)) if self.is_open_ended => break,
                Err(error) => return Err(refusal(error)),
            }
        }
        values.truncate(values.len() / channels * channels);
        Ok(values)
    }
}

/// Makes an open-ended length at the end of `head` one of whole rows, as hound requires.
fn round_open_length(head: &mut [u8]) -> Option<()> {
    let format = head.array_windows().position(|name| name == b"fmt ")?;
    let row_bytes = u16::from_le_bytes(*head.get(format + 20..)?.first_chunk()?);
    let length = head.last_chunk_mut()?;
    let claimed = Some(u32::from_le_bytes(*length)).filter(|&claimed| claimed >= OPEN_ENDED)?;
    *length = (claimed - claimed.checked_rem(row_bytes.into())?).to_le_bytes();
    Some(())
}

fn refusal(error: hound::Error) -> Error {
    match error {
        hound::Error::IoError(_) => {
            fault!("it is a WAV file that is cut short"; "fetch or save it again")
        }
        _ => {
            fault!("it cannot be read as WAV ({error})"; "save it as PCM of 8 to 32 bits, or as 32-bit floats")
        }
    }
}
