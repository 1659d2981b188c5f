//! WAV, through hound.

use std::io::{BufRead, Chain, Cursor, Read};
use std::ops::Range;

use hound::{SampleFormat, WavReader, WavSpec};

use crate::error::{Error, Result};

/// A program that writes to a pipe cannot know its data's length, and claims at least this.
const OPEN_ENDED: u32 = 0x7FFF_0000;
/// The most bytes that are searched for that claim.
const HEAD_BYTES: usize = 4096;
/// An open-ended stream is read as one file of so many rows after another, since it may outlast any claim.
const PART_ROWS: u32 = 4096;
/// The format whose samples may have fewer bits than their room.
const EXTENSIBLE: [u8; 2] = 0xFFFE_u16.to_le_bytes();

/// It reads a head that has been put right, and then the rest.
type Reader<R> = WavReader<Chain<Cursor<Vec<u8>>, R>>;

pub fn is_wav(start: &[u8]) -> bool {
    start.starts_with(b"RIFF")
}

pub struct Wav<R> {
    /// `None` at the end.
    reader: Option<Reader<R>>,
    spec: WavSpec,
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
        count_padding_as_bits(&mut head);
        let is_open_ended = is_at_samples(&head) && claim_one_part(&mut head).is_some();
        let reader = WavReader::new(Cursor::new(head).chain(source)).map_err(refusal)?;
        Ok(Wav {
            spec: reader.spec(),
            reader: Some(reader),
            is_open_ended,
        })
    }

    pub fn channels(&self) -> usize {
        self.spec.channels.into()
    }

    pub fn rate(&self) -> u32 {
        self.spec.sample_rate
    }

    /// The next `rows` rows, or all that are left. Full scale is 32,768 at any depth.
    pub fn read(&mut self, rows: usize) -> Result<Vec<f64>> {
        let (wanted, mut values) = (rows.saturating_mul(self.channels()), Vec::new());
        while values.len() < wanted
            && let Some(mut reader) = self.reader.take()
        {
            self.reader = match read_up_to(&mut reader, wanted, &mut values) {
                Ok(()) if values.len() == wanted => Some(reader),
                Ok(()) if self.is_open_ended => Some(next_part(reader).map_err(refusal)?),
                Ok(()) => None,
                Err(hound::Error::IoError(_)) if self.is_open_ended => None,
                Err(error) => return Err(refusal(error)),
            };
        }
        if let Some(value) = values.iter().find(|value| !value.is_finite()) {
            fail!("one of its samples is {value}"; "check the step that wrote it");
        }
        values.truncate(values.len() / self.channels() * self.channels());
        Ok(values)
    }
}

/// Adds to `values` until they are as many as `wanted`, or `reader` has all that it claimed.
fn read_up_to(
    reader: &mut Reader<impl Read>,
    wanted: usize,
    values: &mut Vec<f64>,
) -> hound::Result<()> {
    let spec = reader.spec();
    let gain = 2_f64.powi(16 - i32::from(spec.bits_per_sample));
    let samples: &mut dyn Iterator<Item = hound::Result<f64>> = match spec.sample_format {
        SampleFormat::Int => {
            &mut (reader.samples()).map(|sample| sample.map(|x: i32| f64::from(x) * gain))
        }
        SampleFormat::Float => {
            &mut (reader.samples()).map(|sample| sample.map(|x: f32| f64::from(x) * 32_768.0))
        }
    };
    for sample in samples.take(wanted - values.len()) {
        values.push(sample?);
    }
    Ok(())
}

fn next_part<R: Read>(reader: Reader<R>) -> hound::Result<Reader<R>> {
    let (head, rest) = reader.into_inner().into_inner();
    WavReader::new(Cursor::new(head.into_inner()).chain(rest))
}

/// The fields of the format chunk, and what follows them.
fn format_fields(head: &mut [u8]) -> Option<&mut [u8]> {
    let chunk = head.array_windows().position(|name| name == b"fmt ")?;
    head.get_mut(chunk + 8..)
}

/// A sample of 24 bits in 32 has the high ones, and hound would read the low ones.
fn count_padding_as_bits(head: &mut [u8]) {
    const ROOM: Range<usize> = 14..16;
    const VALID_BITS: Range<usize> = 18..20;
    if let Some(fields) = format_fields(head)
        && fields.starts_with(&EXTENSIBLE)
        && fields.len() >= VALID_BITS.end
    {
        fields.copy_within(ROOM, VALID_BITS.start);
    }
}

/// Makes an open-ended length at the end of `head` that of [`PART_ROWS`] rows.
fn claim_one_part(head: &mut [u8]) -> Option<()> {
    const ROW_BYTES: usize = 12;
    let row_bytes = u16::from_le_bytes(*format_fields(head)?.get(ROW_BYTES..)?.first_chunk()?);
    let length = head.last_chunk_mut()?;
    (row_bytes > 0 && u32::from_le_bytes(*length) >= OPEN_ENDED)
        .then(|| *length = (PART_ROWS * u32::from(row_bytes)).to_le_bytes())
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
