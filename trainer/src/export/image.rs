//! Flash images: Intel HEX and UF2.

use ihex::Record;
use sneq_input::message;

use crate::error::{Error, Result, require};

/// Bytes a HEX record. Every programmer reads this many.
const RECORD_BYTES: usize = 16;

const UF2_MAGIC: [u32; 3] = [0x0a32_4655, 0x9e5d_5157, 0x0ab1_6f30];
const UF2_HAS_FAMILY: u32 = 0x2000;
const UF2_BLOCK_BYTES: usize = 512;
/// The only payload size that the RP2040's boot ROM accepts.
const UF2_PAYLOAD_BYTES: usize = 256;
/// That ROM erases by block number, not by address, so an image that starts inside a sector is written wrongly.
const UF2_ALIGNMENT: u32 = 4096;

/// `bytes` at `address`, as Intel HEX with 32-bit addresses.
pub fn hex(bytes: &[u8], address: u32) -> Result<String> {
    check_span(bytes, address)?;
    let mut records = Vec::new();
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
    records.push(Record::EndOfFile);
    Ok(ihex::create_object_file_representation(&records)
        .expect("the records are short, and have an end"))
}

/// `bytes` at `address`, as UF2 blocks for the chips of `family`.
pub fn uf2(bytes: &[u8], address: u32, family: Option<u32>) -> Result<Vec<u8>> {
    check_span(bytes, address)?;
    if !address.is_multiple_of(UF2_ALIGNMENT) {
        let why = message!("UF2 bootloaders erase whole sectors"; "choose an <address> that is a multiple of ");
        let below = address / UF2_ALIGNMENT * UF2_ALIGNMENT;
        let multiple = format!("{UF2_ALIGNMENT:#x}, such as {below:#x}");
        return Err(Error::Settings(why.followed_by(multiple)));
    }
    let payloads = bytes.chunks(UF2_PAYLOAD_BYTES);
    let blocks = payloads.len();
    let mut file = Vec::with_capacity(blocks * UF2_BLOCK_BYTES);
    for (number, payload) in payloads.enumerate() {
        let header = [
            UF2_MAGIC[0],
            UF2_MAGIC[1],
            family.map_or(0, |_| UF2_HAS_FAMILY),
            address + (number * UF2_PAYLOAD_BYTES) as u32,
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
