//! Cosines and the Hann window, worked out at compile time.

use sneq_formats::monitor::FRAME;

/// The cosine and the sine of k / [`FRAME`] of a turn, for half a turn, in Q31.
pub(super) static TURNS: [[i32; 2]; FRAME / 2] = {
    let (mut table, mut k) = ([[0; 2]; FRAME / 2], 0);
    while k < table.len() {
        let half_steps = 2 * k as i128;
        table[k] = [cosine(half_steps), cosine(half_steps - FRAME as i128 / 2)];
        k += 1;
    }
    table
};

/// sin² (π (i + ½) / [`FRAME`]), in Q15 and below 1.
pub(super) static HANN: [i16; FRAME] = {
    let (mut table, mut i) = ([0; FRAME], 0);
    while i < table.len() {
        table[i] = (((1 << 31) + (1 << 16) - cosine(2 * i as i128 + 1) as i64) >> 17) as i16;
        i += 1;
    }
    table
};

/// cos (π · `half_steps` / [`FRAME`]) in Q31, within ±(2³¹ − 1), by Taylor's series in Q48.
const fn cosine(half_steps: i128) -> i32 {
    const PI: i128 = 884_279_719_003_555;
    let angle = PI * half_steps / FRAME as i128;
    let (mut sum, mut term, mut power) = (0, 1_i128 << 48, 0);
    while term != 0 {
        sum += term;
        power += 2;
        term = -term * (angle * angle / (1 << 48)) / (1 << 48) / (power * (power - 1));
    }
    (sum * i32::MAX as i128 / (1 << 48)) as i32
}
