//! Flash images: Intel HEX and UF2.

use ihex::Record;
use sneq_formats::board::Board;
use sneq_input::message;

use crate::error::{Error, Result, require};

/// Bytes a HEX record. Every programmer reads this many.
const RECORD_BYTES: usize = 16;

const UF2_MAGIC: [u32; 3] = [0x0a32_4655, 0x9e5d_5157, 0x0ab1_6f30];
const UF2_NOT_FOR_FLASH: u32 = 0x1;
const UF2_HAS_FAMILY: u32 = 0x2000;
const UF2_BLOCK_BYTES: usize = 512;
const UF2_HEADER_WORDS: usize = 8;
/// The only payload size that the RP2040's boot ROM accepts.
const UF2_PAYLOAD_BYTES: usize = 256;
/// That ROM erases by block number, not by address, so an image that starts inside a sector is written wrongly.
const UF2_ALIGNMENT: u32 = 4096;

/// Adafruit's bootloader for the nRF52840 and the nRF52833 takes these families, and writes them from 0x1000 up.
const NRF52_FAMILIES: [u32; 2] = [0xada5_2840, 0x621e_937a];
/// It also takes its board's USB vendor and product as a family. These vendors are Adafruit and Seeed.
const NRF52_BOARD_VENDORS: [u32; 2] = [0x239a, 0x2886];
/// The end of S140 version 7, the largest radio stack that those boards come with.
const SOFTDEVICE_END: u32 = 0x2_7000;

/// Bytes for one place in flash.
pub(super) struct Piece<'a> {
    pub address: u32,
    pub bytes: &'a [u8],
}

/// `bytes` at `address`, as Intel HEX with 32-bit addresses.
pub fn hex(bytes: &[u8], address: u32) -> Result<String> {
    hex_of(&[Piece { address, bytes }])
}

pub(super) fn hex_of(pieces: &[Piece<'_>]) -> Result<String> {
    let mut records = Vec::new();
    for piece in pieces {
        check_span(piece.bytes, piece.address)?;
        add_records(&mut records, piece);
    }
    records.push(Record::EndOfFile);
    Ok(ihex::create_object_file_representation(&records)
        .expect("the records are short, and have an end"))
}

fn add_records(records: &mut Vec<Record>, &Piece { address, bytes }: &Piece<'_>) {
    let mut done = 0;
    while done < bytes.len() {
        let at = address + done as u32;
        let (upper, offset) = ((at >> 16) as u16, at as u16);
        if done == 0 || offset == 0 {
            records.push(Record::ExtendedLinearAddress(upper));
        }
        // Aligned records never cross a 64 KiB boundary, where some readers wrap around.
        let length = (RECORD_BYTES - usize::from(offset) % RECORD_BYTES).min(bytes.len() - done);
        let value = bytes[done..done + length].to_vec();
        records.push(Record::Data { offset, value });
        done += length;
    }
}

/// `bytes` at `address`, as UF2 blocks for the chips of `family`. Fails where that would damage an nRF52 board.
pub fn uf2(bytes: &[u8], address: u32, family: Option<u32>) -> Result<Vec<u8>> {
    uf2_of(&[Piece { address, bytes }], family)
}

/// Every piece but the last must fill whole sectors.
pub(super) fn uf2_of(pieces: &[Piece<'_>], family: Option<u32>) -> Result<Vec<u8>> {
    let mut payloads = Vec::new();
    for &Piece { address, bytes } in pieces {
        check_span(bytes, address)?;
        check_softdevice(address, family)?;
        check_sector(address)?;
        let addresses = (address..=u32::MAX).step_by(UF2_PAYLOAD_BYTES);
        payloads.extend(addresses.zip(bytes.chunks(UF2_PAYLOAD_BYTES)));
    }
    let blocks = payloads.len();
    let mut file = Vec::with_capacity(blocks * UF2_BLOCK_BYTES);
    for (number, (address, payload)) in payloads.into_iter().enumerate() {
        let header: [u32; UF2_HEADER_WORDS] = [
            UF2_MAGIC[0],
            UF2_MAGIC[1],
            family.map_or(0, |_| UF2_HAS_FAMILY),
            address,
            UF2_PAYLOAD_BYTES as u32,
            number as u32,
            blocks as u32,
            family.unwrap_or(0),
        ];
        file.extend(header.into_iter().flat_map(u32::to_le_bytes));
        file.extend(payload);
        file.resize((number + 1) * UF2_BLOCK_BYTES - size_of::<u32>(), 0);
        file.extend(UF2_MAGIC[2].to_le_bytes());
    }
    Ok(file)
}

/// What the UF2 `file` writes to flash, unless it is damaged or blocks are missing.
pub(super) fn uf2_pieces(file: &[u8]) -> Option<Vec<Piece<'_>>> {
    let (blocks @ [_, ..], []) = file.as_chunks::<UF2_BLOCK_BYTES>() else {
        return None;
    };
    let mut pieces = Vec::new();
    for block in blocks {
        let (header, rest) = block
            .as_chunks()
            .0
            .split_first_chunk::<UF2_HEADER_WORDS>()?;
        let (&last, payload) = rest.split_last()?;
        let [first, second, flags, address, length, _, total, _] = header.map(u32::from_le_bytes);
        if [first, second, u32::from_le_bytes(last)] != UF2_MAGIC || total as usize > blocks.len() {
            return None;
        }
        let bytes = payload.as_flattened().get(..length as usize)?;
        if flags & UF2_NOT_FOR_FLASH == 0 {
            pieces.push(Piece { address, bytes });
        }
    }
    Some(pieces)
}

/// Fails if a UF2 for `board`'s first slot would damage a board with that chip, whichever family it names.
pub fn check_uf2_board(board: &Board) -> Result<()> {
    check_softdevice(board.model_address(), board.uf2_family)
}

fn check_sector(address: u32) -> Result<()> {
    if !address.is_multiple_of(UF2_ALIGNMENT) {
        let why = message!("UF2 bootloaders erase whole sectors"; "choose an <address> that is a multiple of ");
        let below = address / UF2_ALIGNMENT * UF2_ALIGNMENT;
        let multiple = format!("{UF2_ALIGNMENT:#x}, such as {below:#x}");
        return Err(Error::Settings(why.followed_by(multiple)));
    }
    Ok(())
}

fn check_softdevice(address: u32, family: Option<u32>) -> Result<()> {
    let is_nrf52 = family.is_some_and(|family| {
        NRF52_FAMILIES.contains(&family) || NRF52_BOARD_VENDORS.contains(&(family >> 16))
    });
    if is_nrf52 && address < SOFTDEVICE_END {
        let why = message!(
            "a UF2 for {address:#x} would damage an nRF52 board, whose bootloader writes it over the SoftDevice";
            "use <as> hex and a probe, or for firmware of your own an <address> of at least "
        );
        return Err(Error::Settings(
            why.followed_by(format!("{SOFTDEVICE_END:#x}")),
        ));
    }
    Ok(())
}

/// Fails if `bytes` at `address` would pass the end of flash that 32 bits can address.
pub fn check_span(bytes: &[u8], address: u32) -> Result<()> {
    require!(
        u64::from(address) + bytes.len() as u64 <= 1 << 32, Settings,
        "{} bytes at {address:#x} pass the end of a 32-bit address space",
        bytes.len(); "choose a lower <address>"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_records_stop_at_a_64_kib_boundary() {
        let expected =
            ":020000041001E9\n:02FFFE000102FE\n:020000041002E8\n:0100000003FC\n:00000001FF\n";
        assert_eq!(hex(&[1, 2, 3], 0x1001_fffe).unwrap(), expected);
    }

    #[test]
    fn an_image_may_end_at_the_last_address_and_no_later() {
        assert!(hex(&[0; 2], 0xffff_fffe).is_ok());
        assert!(hex(&[0; 3], 0xffff_fffe).is_err());
        assert!(uf2(&[0; 4096], 0xffff_f000, None).is_ok());
        assert!(uf2(&[0; 4097], 0xffff_f000, None).is_err());
    }

    #[test]
    fn uf2_blocks_have_the_specified_layout() {
        let file = uf2(&[7; 257], 0x1002_0000, Some(0xe48b_ff56)).unwrap();
        assert_eq!(file.len(), 1024);
        let last = &file[512..];
        let header = b"UF2\n\x57\x51\x5d\x9e\0\x20\0\0\0\x01\x02\x10\0\x01\0\0\x01\0\0\0\x02\0\0\0\x56\xff\x8b\xe4";
        assert_eq!(&last[..32], header);
        assert_eq!(last[32], 7);
        assert_eq!(last[33..508], [0; 475]);
        assert_eq!(&last[508..], b"\x30\x6f\xb1\x0a");
    }
}
