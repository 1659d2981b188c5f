//! Lists in messages. They are little-endian records in a borrowed slice, so that reading one takes no RAM.

/// A node and its weight, as one record of a query.
pub fn pack_member(node: u32, weight: i16) -> [u8; 6] {
    let ([a, b, c, d], [e, f]) = (node.to_le_bytes(), weight.to_le_bytes());
    [a, b, c, d, e, f]
}

/// The nodes and weights of a query.
pub fn unpack_members(bytes: &[u8]) -> impl ExactSizeIterator<Item = (u32, i16)> {
    (bytes.as_chunks::<6>().0.iter()).map(|&[a, b, c, d, weight @ ..]| {
        (u32::from_le_bytes([a, b, c, d]), i16::from_le_bytes(weight))
    })
}

/// A node and its score, as one record of an answer.
pub fn pack_hit(node: u32, score: i64) -> [u8; 12] {
    let mut record = [0; 12];
    record[..4].copy_from_slice(&node.to_le_bytes());
    record[4..].copy_from_slice(&score.to_le_bytes());
    record
}

/// The nodes and scores of an answer.
pub fn unpack_hits(bytes: &[u8]) -> impl ExactSizeIterator<Item = (u32, i64)> {
    (bytes.as_chunks::<12>().0.iter()).map(|&[a, b, c, d, score @ ..]| {
        (u32::from_le_bytes([a, b, c, d]), i64::from_le_bytes(score))
    })
}
