//! The CRC-32 of zlib and Ethernet.

#[cfg(not(target_os = "none"))]
static CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
#[cfg(target_os = "none")]
static CRC32: ByNibbles = ByNibbles::new();

/// The CRC-32 of frames, models and points.
#[inline(never)]
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC32.checksum(bytes)
}

/// For firmware, where the usual table takes a kilobyte of flash and no table is three times slower.
#[cfg(any(test, target_os = "none"))]
struct ByNibbles([u32; 16]);

#[cfg(any(test, target_os = "none"))]
impl ByNibbles {
    const fn new() -> Self {
        let bytes = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
        let (mut table, mut nibble) = ([0; 16], 0);
        while nibble < 16 {
            table[nibble] = bytes.table()[0][nibble << 4];
            nibble += 1;
        }
        ByNibbles(table)
    }

    fn checksum(&self, bytes: &[u8]) -> u32 {
        let step = |crc: u32| crc >> 4 ^ self.0[crc as usize & 0x0F];
        !(bytes.iter()).fold(!0, |crc, &byte| step(step(crc ^ u32::from(byte))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nibbles_give_the_same_checksum_as_bytes() {
        let bytes: [u8; 600] = core::array::from_fn(|index| (index * index / 3) as u8);
        for length in 0..bytes.len() {
            let bytes = &bytes[..length];
            assert_eq!(ByNibbles::new().checksum(bytes), CRC32.checksum(bytes));
        }
    }
}
