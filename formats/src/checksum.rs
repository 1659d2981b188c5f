//! The CRC-32 of zlib and Ethernet.

#[cfg(not(target_os = "none"))]
static CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
#[cfg(target_os = "none")]
static CRC32: BySixBits = BySixBits::new();

/// The CRC-32 of frames, models and points.
#[inline(never)]
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC32.checksum(bytes)
}

/// For firmware, where the usual table takes a kilobyte of flash. This takes a quarter, and is nearly as fast.
#[cfg(any(test, target_os = "none"))]
struct BySixBits([u32; 64]);

#[cfg(any(test, target_os = "none"))]
impl BySixBits {
    const fn new() -> Self {
        let bytes = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
        let (mut table, mut bits) = ([0; 64], 0);
        while bits < 64 {
            table[bits] = bytes.table()[0][bits << 2];
            bits += 1;
        }
        BySixBits(table)
    }

    fn checksum(&self, bytes: &[u8]) -> u32 {
        let six = |crc: u32| crc >> 6 ^ self.0[crc as usize & 63];
        let two = |crc: u32| crc >> 2 ^ self.0[crc as usize % 4 * 16];
        let (words, rest) = bytes.as_chunks();
        let mut crc = !0;
        for &word in words {
            crc = two(six(six(six(six(six(crc ^ u32::from_le_bytes(word)))))));
        }
        for &byte in rest {
            crc = two(six(crc ^ u32::from(byte)));
        }
        !crc
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_bits_give_the_same_checksum_as_bytes() {
        let bytes: [u8; 600] = core::array::from_fn(|index| (index * index / 3) as u8);
        for length in 0..bytes.len() {
            let bytes = &bytes[..length];
            assert_eq!(BySixBits::new().checksum(bytes), CRC32.checksum(bytes));
        }
    }
}
